//! The layout: a status bar, and three docks of tabs around the scene.

use egui::{Align, Frame, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use super::context::PanelContext;
use super::entities::EntitiesPanel;
use super::journal::JournalPanel;
use super::navigation::{Link, Selection};
use super::panels::{Dock, Panel, Tabs};
use super::profiler::ProfilerPanel;
use super::storage::{ArchetypesPanel, ComponentsPanel};
use super::systems::SystemsPanel;
use super::{SceneArea, details, list, theme, widgets};
use crate::model;

const TAB_HEIGHT: f32 = 24.0;

#[derive(Default)]
pub(super) struct Docks {
    entities: EntitiesPanel,
    details: details::DetailsPanel,
    #[cfg(feature = "bake")]
    pub authoring: super::authoring::AuthoringPanel,
    systems: SystemsPanel,
    components: ComponentsPanel,
    archetypes: ArchetypesPanel,
    profiler: ProfilerPanel,
    journal: JournalPanel,
}

impl Docks {
    /// `is_picking` says whether a click in the scene selects.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, is_picking: bool) -> SceneArea {
        let whole = ui.available_size();
        egui::Panel::bottom("status").frame(theme::bar()).show(ui, |ui| status_bar(ui, cx));

        let was_fresh = cx.navigation.is_fresh;
        let docks = [
            (Dock::Right, egui::Panel::right("right"), 350.0, whole.x * 0.45),
            (Dock::Bottom, egui::Panel::bottom("bottom"), 250.0, whole.y * 0.7),
            (Dock::Left, egui::Panel::left("left"), 240.0, whole.x * 0.4),
        ];
        for (side, dock, size, most) in docks {
            let (panels, front) =
                (&cx.navigation.tabs.in_dock(side), cx.navigation.tabs.front(side));
            let dock = dock.resizable(true).default_size(size).size_range(most.min(90.0)..=most);
            dock.frame(Frame::new().fill(theme::PANEL)).show(ui, |ui| {
                // The contents go in a child, so that nothing in them can widen the dock.
                let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
                let (tabs, body) = rect.split_top_bottom_at_y(rect.top() + TAB_HEIGHT);
                ui.painter().rect_filled(tabs, 0.0, theme::BAR);
                tab_bar(&mut list::strip(ui, "tabs", tabs, Align::Min), cx, panels, front);
                let builder = UiBuilder::new().id_salt(front.to_string());
                let mut inside = ui.new_child(builder.max_rect(body.shrink(6.0)));
                inside.shrink_clip_rect(body);
                self.panel(&mut inside, cx, front);
            });
        }
        cx.navigation.is_fresh &= !was_fresh;

        let rect = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(rect, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Scene"));
        let click = response.interact_pointer_pos().filter(|_| is_picking && response.clicked());
        let click = click.map(|at| <[f32; 2]>::from((at - rect.min) / rect.size()).into());
        SceneArea { rect, is_picking, click }
    }

    fn panel(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, panel: Panel) {
        match panel {
            Panel::Entities => self.entities.show(ui, cx),
            Panel::Inspector => self.details.show(ui, cx),
            #[cfg(feature = "bake")]
            Panel::Authoring => self.authoring.show(ui, cx),
            Panel::Systems => self.systems.show(ui, cx),
            Panel::Components => self.components.show(ui, cx),
            Panel::Archetypes => self.archetypes.show(ui, cx),
            Panel::Profiler => self.profiler.show(ui, cx),
            Panel::Journal => self.journal.show(ui, cx),
            Panel::Custom(_) => Tabs::show_custom(panel, ui, cx),
        }
    }

    pub fn follow(&mut self, cx: &mut PanelContext<'_>, link: Link) {
        let navigation = &mut *cx.navigation;
        match link {
            Link::Entity(entity) => navigation.select(Selection::Entity(entity)),
            Link::System(system) => navigation.select(Selection::System(system)),
            Link::SystemNamed(name) => {
                match model::systems(cx.world).iter().find(|system| system.name == name) {
                    Some(system) => navigation.select(Selection::System(system.id)),
                    None => cx.fail(format_args!("`{name}` is not one of the world's systems")),
                }
            }
            Link::Component(component) => navigation.select(Selection::Component(component)),
            Link::Archetype(key) => navigation.select(Selection::Archetype(key)),
            Link::Search(text) => self.entities.search_for(text),
            Link::JournalOfEntity(entity) => {
                self.journal.filter(Some(entity), String::new());
                navigation.tabs.bring_forward(Panel::Journal);
            }
            Link::JournalOfText(text) => {
                self.journal.filter(None, text);
                navigation.tabs.bring_forward(Panel::Journal);
            }
            Link::ProfileOfSystem(name) => {
                self.profiler.search = name;
                navigation.tabs.bring_forward(Panel::Profiler);
            }
            Link::ProfileOfFrame(frame) => {
                if self.profiler.choose(&mut cx.probe.profiler, frame) {
                    navigation.tabs.bring_forward(Panel::Profiler);
                } else {
                    cx.fail(format_args!("the profiler no longer has frame {frame}"));
                }
            }
        }
    }

    /// Frees what grows with the world.
    pub fn release(&mut self) {
        self.entities = EntitiesPanel::default();
    }
}

fn tab_bar(ui: &mut Ui, cx: &mut PanelContext<'_>, panels: &[Panel], front: Panel) {
    ui.spacing_mut().item_spacing.x = 0.0;
    for &panel in panels {
        let text = ui.painter().layout_no_wrap(tab_title(cx, panel), theme::font(), theme::TEXT);
        let size = vec2(text.size().x + 22.0, TAB_HEIGHT);
        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Tab, true, panel == front, panel));
        if panel == front {
            ui.painter().rect_filled(rect, 0.0, theme::PANEL);
            ui.painter().hline(rect.x_range(), rect.top() + 1.0, (2.0, theme::ACCENT));
        }
        let is_lit = panel == front || response.hovered() || response.has_focus();
        let (corner, color) =
            (rect.center() - text.size() / 2.0, if is_lit { theme::TEXT } else { theme::WEAK });
        ui.painter().galley_with_override_text_color(corner, text, color);
        if response.clicked() {
            cx.navigation.tabs.bring_forward(panel);
            // The list that comes forward scrolls to the selection.
            cx.navigation.is_fresh = true;
        }
    }
}

#[cfg_attr(not(feature = "bake"), expect(unused_variables, reason = "only a scene can be unsaved"))]
fn tab_title(cx: &mut PanelContext<'_>, panel: Panel) -> String {
    #[cfg(feature = "bake")]
    if panel == Panel::Authoring
        && let Some(live) = cx.scene.as_mut().and_then(|scene| scene.opened())
        && live.unsaved().next().is_some()
    {
        return format!("{panel} (unsaved)");
    }
    panel.to_string()
}

fn status_bar(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    ui.horizontal(|ui| {
        if let Some(error) = cx.error.clone() {
            if ui.button("Dismiss").clicked() {
                *cx.error = None;
            }
            ui.add(egui::Label::new(RichText::new(error).color(theme::ERROR)).wrap());
            return;
        }
        ui.spacing_mut().item_spacing.x = 18.0;
        ui.weak(widgets::counted(cx.world.entity_count(), "entity", "entities"));
        let recent = cx.probe.profiler.frames().iter().rev().take(30).map(|frame| frame.duration);
        let count = recent.len() as u32;
        if let Some(mean) = recent.sum::<std::time::Duration>().checked_div(count) {
            ui.weak(format!("Update: {}", widgets::duration(mean)));
        }
        let history = &cx.probe.history;
        match cx.read_only.or(history.problem()) {
            Some(problem) => widgets::cut(ui, RichText::new(problem).color(theme::WARNING)),
            None if cx.is_local => ui.weak("The local world has no history"),
            None => ui.weak(format!("History: {}", widgets::bytes(history.bytes()))),
        };
    });
}
