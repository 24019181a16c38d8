//! The panel Inspector: all about the one thing that is selected.

mod entity;
mod storage;
mod system;

use egui::{Button, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};

use super::context::{Link, PanelContext};
use super::list::{self, List};
use super::navigation::Selection;
use super::theme::ROW;
use super::widgets::{self, named};
use crate::model::{self, ArchetypeKey};

/// A list among other things is this many rows tall at most.
const MOST_ROWS: usize = 8;

#[derive(Default)]
pub(super) struct DetailsPanel {
    search: String,
}

impl DetailsPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let Some(selection) = cx.navigation.selection().cloned() else {
            return widgets::note(
                ui,
                "Click an entity in the scene or in the list, or a system, component or archetype.",
            );
        };
        match selection {
            Selection::Entity(entity) => entity::show(ui, cx, entity, &mut self.search),
            Selection::System(id) => system::show(ui, cx, id),
            Selection::Component(component) => storage::component(ui, cx, component),
            Selection::Archetype(key) => storage::archetype(ui, cx, key),
        }
    }
}

/// The title, with the buttons that retrace the selections.
fn heading(ui: &mut Ui, cx: &mut PanelContext<'_>, title: &str) {
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (by, text, name) in [(1, ">", "Forward"), (-1, "<", "Back")] {
            let button = Button::new(text).min_size(vec2(22.0, 0.0));
            let button = named(ui.add_enabled(cx.navigation.can_go(by), button), name);
            if button.on_hover_text(name).clicked() {
                cx.navigation.go(by);
            }
        }
    };
    let title = RichText::new(title).heading().strong();
    widgets::split_line(ui, buttons, |ui| _ = widgets::cut(ui, title));
}

/// A line under the heading: what the thing is, and links to other views of it.
fn subtitle(ui: &mut Ui, cx: &mut PanelContext<'_>, text: &str, links: Vec<(&str, Link)>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 10.0;
        ui.weak(text);
        links.into_iter().for_each(|(text, link)| cx.link(ui, text, || link));
    });
}

fn scrolled(ui: &mut Ui, salt: &str, body: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().id_salt(salt).auto_shrink(false).show(ui, body);
}

fn fact(ui: &mut Ui, name: &str, value: impl Into<String>) {
    widgets::field_row(ui, name, |ui| widgets::cut(ui, value.into()));
}

/// A list of any length that takes only a few rows of the panel.
fn short_list(
    ui: &mut Ui,
    salt: &str,
    rows: usize,
    show: impl FnOnce(&mut Ui, std::ops::Range<usize>),
) {
    if rows == 0 {
        return widgets::note(ui, "None.");
    }
    let size = vec2(ui.available_width(), rows.min(MOST_ROWS) as f32 * ROW);
    let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
    if ui.is_rect_visible(rect) {
        let mut ui = ui.new_child(UiBuilder::new().id_salt(salt).max_rect(rect));
        List::new(&ui, salt, rows).show(&mut ui, show);
    }
}

/// The entities of some archetypes.
fn entity_list(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    archetypes: &[ArchetypeKey],
    entities: usize,
) {
    short_list(ui, "entities", entities, |ui, range| {
        let rows = model::entity_rows(cx.world, archetypes, range);
        rows.iter().for_each(|row| cx.entity_row(ui, row, |_| {}));
    });
}

/// A section of rows that each lead somewhere, with a remark at the right. A long one has a search.
fn link_section(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    name: &str,
    mut rows: Vec<(String, String, Link)>,
) {
    let total = rows.len();
    counted_section(ui, name, widgets::count(total), |ui| {
        if total > MOST_ROWS {
            let id = ui.make_persistent_id("search");
            let mut search: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
            widgets::search_box(ui, &mut search, &format!("Search these {}", name.to_lowercase()));
            rows.retain(|(text, ..)| widgets::matches(text, &search));
            ui.data_mut(|data| data.insert_temp(id, search));
        }
        short_list(ui, "rows", rows.len(), |ui, range| {
            for index in range {
                let (text, remark, link) = &rows[index];
                list::row(ui, index, false, |ui| {
                    let left = |ui: &mut Ui| cx.link(ui, text, || link.clone());
                    widgets::split_line(ui, |ui| _ = ui.weak(remark), left);
                });
            }
        });
    });
}

fn counted_section(ui: &mut Ui, name: &str, count: String, body: impl FnOnce(&mut Ui)) {
    let header = |ui: &mut Ui| {
        let left = |ui: &mut Ui| _ = widgets::cut(ui, RichText::new(name).strong());
        widgets::split_line(ui, |ui| _ = ui.weak(count), left);
    };
    widgets::section_with(ui, name, header, body);
}
