//! The inspector in an app.

mod overlay;
mod painter;

use dotwork_app::{App, RunningApp, Stage};
use dotwork_ecs::{Result, World};
use dotwork_input::Input;
use dotwork_window::AppOverlays;

use crate::ui::{Inspector, Panel, SceneArea, Subject};

/// The flags of the inspector.
#[derive(clap::Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct InspectorFlags {
    /// Open the inspector, as F12 does, with these panels in front
    #[arg(long, value_name = "PANEL", num_args = 0.., value_delimiter = ',', require_equals = true)]
    pub inspect: Option<Vec<Panel>>,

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
        let shown = self.with_state(|app, inspector: &mut Inspector| {
            let mut subject = subject_of(app)?;
            subject.read_only = read_only.as_deref();
            Ok(inspector.show(ui, subject))
        });
        shown.expect(NEEDS_PLUGIN)
    }
}

const NEEDS_PLUGIN: &str = "the app has the inspector's plugin";

fn parts(app: &mut RunningApp) -> (&mut Inspector, &mut World) {
    app.state_and_world().expect(NEEDS_PLUGIN)
}

#[cfg(feature = "bake")]
fn subject_of(app: &mut RunningApp) -> Result<Subject<'_>> {
    let (scene, world) = dotwork_editor::RunningAppBaking::editable_scene(app)?;
    Ok(Subject { scene: Some(scene), ..Subject::new(world) })
}

#[cfg(not(feature = "bake"))]
fn subject_of(app: &mut RunningApp) -> Result<Subject<'_>> {
    Ok(Subject::new(app.world_mut()))
}

/// Does what `--inspect` and `--select` ask.
fn follow_flags(app: &mut RunningApp) -> Result {
    let InspectorFlags { inspect: Some(panels), select } = app.flags() else { return Ok(()) };
    app.set_inspecting(true);
    panels.into_iter().for_each(|panel| app.inspector_mut().bring_forward(panel));
    select.into_iter().for_each(|name| app.inspector_mut().select_named(name));
    Ok(())
}
