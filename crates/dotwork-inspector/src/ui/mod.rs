//! The editor windows, in egui. They only draw: all their data comes from the [model].

#[cfg(feature = "bake")]
mod authoring;
mod context;
mod details;
mod docks;
mod entities;
mod fields;
mod journal;
mod list;
mod navigation;
mod outline;
mod panels;
mod profiler;
mod storage;
mod systems;
mod table;
mod theme;
mod toolbar;
mod widgets;

use std::fmt;

use dotwork_ecs::{Entity, Result, World};
#[cfg(feature = "bake")]
use dotwork_editor::edit::EditableScene;
use dotwork_graphics::{DebugLines, View};
pub use egui;
use egui::{Rect, Shape, Ui};

pub use self::context::PanelContext;
use self::docks::Docks;
use self::navigation::{Link, Navigation, Selection};
use self::outline::Projector;
pub use self::panels::{Dock, Panel};
use self::toolbar::Toolbar;
use crate::model::{self, Probe, Search};

/// Docked panels around a scene. While it is closed it holds nothing of the world and does nothing.
///
/// An `App` has one. A loop of your own calls it like this:
///
/// ```
/// use dotwork_ecs::World;
/// use dotwork_inspector::ui::{Inspector, Subject, egui};
///
/// let (mut world, mut inspector, egui) = (World::new(), Inspector::default(), egui::Context::default());
/// inspector.open(&mut world);
/// for _ in 0..3 {
///     let output = egui.run_ui(Default::default(), |ui| _ = inspector.show(ui, Subject::new(&mut world)));
///     if inspector.take_turn() {
///         inspector.record(&mut world, 0.02, |world| world.update(0.02));
///     }
///     // Draw the scene, and then the output.
///     # output.drop_without_applying_deltas();
/// }
/// assert_eq!(world.time().tick(), 3);
/// ```
#[derive(Default)]
pub struct Inspector {
    probe: Option<Probe>,
    /// The probe of an app's local world, while the panels show that world.
    local_probe: Option<Probe>,
    navigation: Navigation,
    toolbar: Toolbar,
    docks: Docks,
    error: Option<String>,
    /// The name of what to select when the panels are next shown.
    wanted: Option<String>,
    gizmos: DebugLines,
}

pub use crate::plugin::{AppInspector, InspectorFlags, RunningAppInspector, inspector_plugin};

/// What an [`Inspector`] shows.
#[non_exhaustive]
pub struct Subject<'a> {
    /// The world that it was opened on.
    pub world: &'a mut World,
    /// The scene that the world was baked from, for the panel Authoring.
    #[cfg(feature = "bake")]
    pub scene: Option<&'a mut EditableScene>,
    /// If this is set, fields and systems cannot be changed, and it says why.
    pub read_only: Option<&'a str>,
}

impl<'a> Subject<'a> {
    /// A world that can be edited, with no scene file.
    pub fn new(world: &'a mut World) -> Self {
        Self {
            world,
            #[cfg(feature = "bake")]
            scene: None,
            read_only: None,
        }
    }
}

/// The room that the panels leave for the scene, and what the pointer does there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneArea {
    /// Where to draw the scene, in points.
    pub rect: Rect,
    /// Whether the left button selects. If so, the game should not see it.
    pub is_picking: bool,
    /// Where it was clicked to select, from (0, 0) at the top left to (1, 1).
    pub click: Option<dotwork_math::Vec2>,
}

impl Inspector {
    /// Starts to record the world's journal, profile and history, unless it is open already.
    pub fn open(&mut self, world: &mut World) -> &mut Probe {
        self.probe.get_or_insert_with(|| Probe::attach(world))
    }

    /// Stops recording and frees the records. A paused world runs again.
    pub fn close(&mut self, world: &mut World) {
        if let Some(probe) = self.probe.take() {
            probe.detach(world);
            self.docks.release();
        }
    }

    /// Adds a panel as a tab of a dock. `show` draws it in each frame in which it is in front.
    ///
    /// ```
    /// use dotwork_inspector::ui::{Dock, Inspector, Panel};
    ///
    /// let mut inspector = Inspector::default();
    /// inspector.add_panel("Census", Dock::Bottom, |ui, cx| {
    ///     ui.label(format!("{} entities", cx.world().entity_count()));
    /// })?;
    /// inspector.bring_forward(Panel::Custom("Census"));
    /// # Ok::<(), dotwork_ecs::Failure>(())
    /// ```
    ///
    /// # Errors
    /// If another panel has the title, in any case, or it is empty or has a comma.
    pub fn add_panel(
        &mut self,
        title: &'static str,
        dock: Dock,
        show: impl FnMut(&mut Ui, &mut PanelContext<'_>) + 'static,
    ) -> Result {
        self.navigation.tabs.add(title, dock, Box::new(show))
    }

    /// The panel with this title, in any case.
    pub(crate) fn panel_named(&self, title: &str) -> Result<Panel> {
        self.navigation.tabs.named(title)
    }

    /// Whether it is open.
    pub fn is_open(&self) -> bool {
        self.probe.is_some()
    }

    /// Whether the world should be updated in this frame. Ask once a frame: it uses up a step.
    pub fn take_turn(&mut self) -> bool {
        self.probe.as_mut().is_none_or(|probe| probe.history.take_turn())
    }

    /// What it records into, while it is open.
    pub(crate) fn probe_mut(&mut self) -> Option<&mut Probe> {
        self.probe.as_mut()
    }

    /// What it records the local world into, while the panels show that world.
    pub(crate) fn local_probe_mut(&mut self) -> Option<&mut Probe> {
        self.local_probe.as_mut()
    }

    /// Has the panels show an app's local world, or else its simulation.
    pub(crate) fn show_world(&mut self, local: &mut World, is_local: bool) {
        self.toolbar.shows_local = is_local;
        if is_local == self.local_probe.is_some() {
            return;
        }
        match self.local_probe.take() {
            Some(probe) => probe.detach(local),
            None => self.local_probe.insert(Probe::attach(local)).history.set_enabled(false),
        }
        self.navigation.clear();
        self.docks = Docks::default();
    }

    /// Selects an entity of the world that the panels show.
    pub(crate) fn select_shown(&mut self, entity: Entity) {
        self.navigation.select(Selection::Entity(entity));
    }

    /// Runs an update of `dt` seconds, and records it if the inspector is open.
    pub fn record<R>(
        &mut self,
        world: &mut World,
        dt: f64,
        update: impl FnOnce(&mut World) -> R,
    ) -> R {
        let Some(probe) = &mut self.probe else { return update(world) };
        probe.before_update(world, dt);
        let outcome = update(world);
        probe.after_update(world);
        outcome
    }

    /// Puts a panel in front of the others in its dock.
    pub fn bring_forward(&mut self, panel: Panel) {
        self.navigation.tabs.bring_forward(panel);
    }

    /// Selects an entity of the simulation, as a click on it does.
    pub fn select(&mut self, entity: Entity) {
        self.toolbar.shows_local = false;
        match self.local_probe {
            // The panels must turn to the simulation first, and a handle is a name to search for.
            Some(_) => self.select_named(entity.to_string()),
            None => self.select_shown(entity),
        }
    }

    /// When the panels are next shown, selects the system or component type of this name, or else
    /// the first entity that a search for it finds.
    pub fn select_named(&mut self, name: impl Into<String>) {
        (self.wanted, self.toolbar.shows_local) = (Some(name.into()), false);
    }

    /// The entity of the simulation that was last selected. It may have been destroyed since.
    pub fn selected(&self) -> Option<Entity> {
        self.navigation.entity.filter(|_| self.local_probe.is_none())
    }

    /// Fills `ui` with the panels, if it is open, and does what was clicked. It sets the style of
    /// the `ui`'s context.
    pub fn show(&mut self, ui: &mut Ui, subject: Subject<'_>) -> SceneArea {
        self.show_with_local(ui, subject, None)
    }

    /// As [`show`](Self::show), with a switch in the toolbar between the subject and `local`.
    pub(crate) fn show_with_local(
        &mut self,
        ui: &mut Ui,
        subject: Subject<'_>,
        mut local: Option<&mut World>,
    ) -> SceneArea {
        if let Some(local) = &mut local {
            self.show_world(local, self.toolbar.shows_local && self.is_open());
        }
        let Some(probe) = &mut self.probe else {
            return SceneArea { rect: ui.max_rect(), is_picking: false, click: None };
        };
        theme::apply(ui);
        let mut cx = PanelContext {
            world: subject.world,
            is_local: false,
            #[cfg(feature = "bake")]
            scene: subject.scene,
            probe,
            navigation: &mut self.navigation,
            read_only: subject.read_only,
            link: None,
            error: &mut self.error,
        };
        let toolbar = egui::Panel::top("toolbar").frame(theme::bar());
        toolbar.show(ui, |ui| self.toolbar.show(ui, &mut cx, local.as_deref_mut()));
        if let (Some(local), Some(probe)) = (local, &mut self.local_probe) {
            (cx.world, cx.is_local, cx.probe, cx.read_only) = (local, true, probe, None);
            #[cfg(feature = "bake")]
            cx.scene.take();
        }
        if let Some(name) = self.wanted.take() {
            match find(cx.world, &name) {
                Some(link) => self.docks.follow(&mut cx, link),
                None => cx.fail(format_args!("nothing is named `{name}`")),
            }
        }
        let area = self.docks.show(ui, &mut cx, !self.toolbar.game_has_clicks);
        self.gizmos.clear();
        #[cfg(feature = "bake")]
        self.docks.authoring.gizmos(&mut cx, &mut self.gizmos);
        if let Some(link) = cx.link.take() {
            self.docks.follow(&mut cx, link);
        }
        area
    }

    /// The gizmos and the selection's outline, to draw over a picture of `view` that fills `scene`.
    pub fn marks(&self, world: &World, view: &View, scene: Rect) -> Vec<Shape> {
        let projector = Projector { view, scene };
        let gizmos = self.gizmos.lines().iter().filter_map(|line| projector.gizmo(line));
        let outline = self.navigation.entity.map(|entity| projector.outline(world, entity));
        gizmos.chain(outline.into_iter().flatten()).collect()
    }
}

fn find(world: &World, name: &str) -> Option<Link> {
    if let Some(system) = model::systems(world).iter().find(|system| system.name == name) {
        return Some(Link::System(system.id));
    }
    let types = model::component_types(world);
    if let Some(found) = types.iter().find(|view| view.component.name() == name) {
        return Some(Link::Component(found.component));
    }
    let mut search = Search::new(name);
    while search.is_empty() && !search.is_done() {
        search.advance(world);
    }
    search.rows(world, 0..1).first().map(|row| Link::Entity(row.entity))
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").field("is_open", &self.is_open()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subject").field("world", &self.world).finish_non_exhaustive()
    }
}
