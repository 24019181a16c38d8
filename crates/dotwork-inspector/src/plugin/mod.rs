//! The inspector in an app.

mod overlay;
mod painter;

use dotwork_app::{App, RunningApp, Stage};
use dotwork_ecs::{Result, World};
#[cfg(feature = "bake")]
use dotwork_editor::{RunningAppBaking, edit::EditableScene};
use dotwork_input::Input;
use dotwork_window::AppOverlays;

use crate::ui::{Dock, Inspector, PanelContext, SceneArea, Subject};

/// The flags of the inspector.
#[derive(clap::Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct InspectorFlags {
    /// Open the inspector, as F12 does, with these panels in front
    #[arg(long, value_name = "PANEL", num_args = 0.., value_delimiter = ',', require_equals = true)]
    pub inspect: Option<Vec<String>>,

    /// With --inspect, select the system, component type or entity of this name
    #[arg(long, value_name = "NAME", requires = "inspect")]
    pub select: Option<String>,
}

/// Gives an app an [`Inspector`], which F12 and `--inspect` open.
pub fn inspector_plugin(app: App) -> App {
    app.flags::<InspectorFlags>()
        .configure(|inspector: Inspector| inspector)
        .overlay(overlay::InspectorOverlay::default())
        .on(Stage::BeforeSetup, |app| {
            // This goes after the hooks that load a save, so that the history starts from it.
            app.once(Stage::AfterSetup, follow_flags);
            // And this after the one that takes a screenshot, which shows the panels.
            app.once(Stage::BeforeFinish, |app| {
                app.set_inspecting(false);
                Ok(())
            });
            Ok(())
        })
        .on(Stage::BeforeUpdate, |app| {
            let seconds = app.tick_seconds();
            let (inspector, world) = parts(app);
            inspector.probe_mut().into_iter().for_each(|probe| probe.before_update(world, seconds));
            Ok(())
        })
        .on(Stage::AfterUpdate, |app| {
            let (inspector, world) = parts(app);
            inspector.probe_mut().into_iter().for_each(|probe| probe.after_update(world));
            Ok(())
        })
        .on(Stage::BeforeLocalUpdate, |app| {
            app.inspector_mut()
                .local_probe_mut()
                .into_iter()
                .for_each(|it| it.profiler.before_update());
            Ok(())
        })
        .on(Stage::AfterLocalUpdate, |app| {
            if app.inspector_mut().local_probe_mut().is_some() {
                with_worlds(app, |inspector, _, local| {
                    inspector.local_probe_mut().map(|probe| probe.profiler.after_update(local))
                });
            }
            Ok(())
        })
}

/// Adds panels to the inspector of an [`App`].
pub trait AppInspector {
    /// Adds a panel as a tab of a dock, which `--inspect=TITLE` also opens. See
    /// [`Inspector::add_panel`].
    #[must_use]
    fn inspector_panel(
        self,
        title: &'static str,
        dock: Dock,
        show: impl FnMut(&mut egui::Ui, &mut PanelContext<'_>) + 'static,
    ) -> Self;
}

impl AppInspector for App {
    fn inspector_panel(
        self,
        title: &'static str,
        dock: Dock,
        show: impl FnMut(&mut egui::Ui, &mut PanelContext<'_>) + 'static,
    ) -> Self {
        self.configure(|inspector: Inspector| inspector)
            .change(|app| app.inspector_mut().add_panel(title, dock, show))
    }
}

/// The inspector of a [`RunningApp`]. Each method panics if the app does not have [`inspector_plugin`].
pub trait RunningAppInspector {
    /// The app's inspector, open or closed.
    fn inspector_mut(&mut self) -> &mut Inspector;

    /// Opens or closes the inspector, as F12 does in a window. While it is open, screenshots show
    /// it and each frame is recorded.
    fn set_inspecting(&mut self, is_open: bool);

    /// Shows the inspector, if it is open, in an egui of your own, such as that of a test.
    fn show_inspector(&mut self, ui: &mut egui::Ui) -> SceneArea;
}

impl RunningAppInspector for RunningApp {
    fn inspector_mut(&mut self) -> &mut Inspector {
        parts(self).0
    }

    fn set_inspecting(&mut self, is_open: bool) {
        let can_rewind = self.driver().is_none();
        let (inspector, world) = parts(self);
        if !is_open {
            inspector.close(world);
            with_worlds(self, |inspector, _, local| inspector.show_world(local, false));
        } else if !inspector.is_open() {
            let history = &mut inspector.open(world).history;
            history.replay_resource::<Input>();
            history.set_enabled(can_rewind);
        }
    }

    fn show_inspector(&mut self, ui: &mut egui::Ui) -> SceneArea {
        let why =
            |name| format!("The world can be looked at, but not edited or rewound, in {name}");
        let read_only = self.driver().map(|driver| why(driver.name()));
        // The scene is stored in the local world, so it is taken out while that world is lent.
        #[cfg(feature = "bake")]
        let mut scene = swap_scene(self, EditableScene::unavailable(""));
        let area = with_worlds(self, |inspector, world, local| {
            let subject = Subject {
                world,
                #[cfg(feature = "bake")]
                scene: scene.as_mut(),
                read_only: read_only.as_deref(),
            };
            inspector.show_with_local(ui, subject, Some(local))
        });
        #[cfg(feature = "bake")]
        scene.map(|scene| swap_scene(self, scene));
        area
    }
}

const NEEDS_PLUGIN: &str = "the app has the inspector's plugin";

fn parts(app: &mut RunningApp) -> (&mut Inspector, &mut World) {
    app.state_and_world().expect(NEEDS_PLUGIN)
}

/// Lends the inspector, the simulation and the local world, which holds the inspector otherwise.
fn with_worlds<R>(
    app: &mut RunningApp,
    work: impl FnOnce(&mut Inspector, &mut World, &mut World) -> R,
) -> R {
    let outcome = app.with_state(|app, inspector: &mut Inspector| {
        let (world, local) = app.worlds_mut();
        Ok(work(inspector, world, local))
    });
    outcome.expect(NEEDS_PLUGIN)
}

/// Gives the app another scene and returns the one that it had, unless it has no editor.
#[cfg(feature = "bake")]
fn swap_scene(app: &mut RunningApp, scene: EditableScene) -> Option<EditableScene> {
    Some(std::mem::replace(app.editable_scene().ok()?.0, scene))
}

/// Does what `--inspect` and `--select` ask.
fn follow_flags(app: &mut RunningApp) -> Result {
    let InspectorFlags { inspect: Some(panels), select } = app.flags() else { return Ok(()) };
    app.set_inspecting(true);
    for title in panels {
        let panel = app.inspector_mut().panel_named(&title)?;
        app.inspector_mut().bring_forward(panel);
    }
    select.into_iter().for_each(|name| app.inspector_mut().select_named(name));
    Ok(())
}
