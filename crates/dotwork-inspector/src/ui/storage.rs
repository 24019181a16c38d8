//! The tables of component types and of archetypes.

use dotwork_ecs::ComponentType;
use egui::{RichText, Ui};

use super::context::{Link, PanelContext};
use super::list::List;
use super::navigation::Selection;
use super::table::{Column, Sort, Table};
use super::widgets::{self, bytes, count, counted};
use crate::model::{self, TypeView};

const COMPONENTS: Table = Table(&[
    Column::wide("Component", 1.0),
    Column::wide("Kind", 1.0),
    Column::number("Size", 70.0),
    Column::number("Entities", 80.0),
    Column::number("Archetypes", 84.0),
    Column::number("Memory", 80.0),
]);

const ARCHETYPES: Table = Table(&[
    Column::wide("Types", 1.0),
    Column::number("Entities", 70.0),
    Column::number("Chunks", 62.0),
    Column::number("Full", 70.0),
    Column::number("Memory", 74.0),
]);

pub(super) struct ComponentsPanel {
    search: String,
    sort: Sort,
}

pub(super) struct ArchetypesPanel {
    search: String,
    sort: Sort,
    shows_empty: bool,
}

impl Default for ComponentsPanel {
    fn default() -> Self {
        Self { search: String::new(), sort: Sort { column: 5, is_descending: true } }
    }
}

impl Default for ArchetypesPanel {
    fn default() -> Self {
        let sort = Sort { column: 1, is_descending: true };
        Self { search: String::new(), sort, shows_empty: false }
    }
}

impl ComponentsPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let mut types = model::component_types(cx.world);
        let text = |view: &TypeView| format!("{} {}", view.component.name(), kind(view));
        types.retain(|view| widgets::matches(&text(view), &self.search));
        let memory = bytes(types.iter().map(|view| view.bytes).sum());
        let total = format!("{}, {memory}", counted(types.len(), "type", "types"));
        widgets::split_line(
            ui,
            |ui| _ = ui.weak(total),
            |ui| {
                widgets::search_box(ui, &mut self.search, "Search components by name or kind");
            },
        );
        COMPONENTS.header(ui, Some(&mut self.sort));
        types.sort_by(|a, b| {
            self.sort.directed(match self.sort.column {
                0 => a.component.cmp(&b.component),
                1 => kind(a).cmp(&kind(b)),
                2 => a.size.cmp(&b.size),
                3 => a.entities.cmp(&b.entities),
                4 => a.archetypes.len().cmp(&b.archetypes.len()),
                _ => a.bytes.cmp(&b.bytes),
            })
        });
        let selected =
            types.iter().position(|it| cx.is_showing(Selection::Component(it.component)));
        let list = List::new(ui, "components", types.len());
        list.reveal(selected.filter(|_| cx.navigation.is_fresh)).show(ui, |ui, range| {
            for (index, view) in range.clone().zip(&types[range]) {
                let row = COMPONENTS.row(ui, index, selected == Some(index), |cells| {
                    cells.text(view.component.name());
                    cells.text(RichText::new(kind(view)).weak());
                    cells.text(bytes(view.size));
                    cells.text(count(view.entities));
                    cells.text(count(view.archetypes.len()));
                    cells.text(bytes(view.bytes));
                });
                if row.clicked() {
                    cx.go(Link::Component(view.component));
                }
            }
        });
    }
}

impl ArchetypesPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let mut all = model::archetypes(cx.world);
        all.retain(|view| self.shows_empty || view.entities > 0);
        if !self.search.is_empty() {
            all.retain(|view| widgets::matches(&type_names(&view.types), &self.search));
        }
        let memory = bytes(all.iter().map(|view| view.bytes).sum());
        let total = format!("{}, {memory}", counted(all.len(), "archetype", "archetypes"));
        let right = |ui: &mut Ui| {
            ui.weak(total);
            ui.checkbox(&mut self.shows_empty, "Empty ones");
        };
        widgets::split_line(ui, right, |ui| {
            widgets::search_box(ui, &mut self.search, "Search archetypes by component");
        });
        ARCHETYPES.header(ui, Some(&mut self.sort));
        all.sort_by(|a, b| {
            self.sort.directed(match self.sort.column {
                0 => a.types.cmp(&b.types),
                1 => a.entities.cmp(&b.entities),
                2 => a.chunks.cmp(&b.chunks),
                3 => a.fill().total_cmp(&b.fill()),
                _ => a.bytes.cmp(&b.bytes),
            })
        });
        let selected = all.iter().position(|it| cx.is_showing(Selection::Archetype(it.key)));
        let list = List::new(ui, "archetypes", all.len());
        list.reveal(selected.filter(|_| cx.navigation.is_fresh)).show(ui, |ui, range| {
            for (index, view) in range.clone().zip(&all[range]) {
                let row = ARCHETYPES.row(ui, index, selected == Some(index), |cells| {
                    cells.text(type_names(&view.types));
                    cells.text(count(view.entities));
                    cells.text(count(view.chunks));
                    cells.add(|ui| widgets::meter(ui, view.fill(), &percent(view.fill())));
                    cells.text(bytes(view.bytes));
                });
                if row.clicked() {
                    cx.go(Link::Archetype(view.key));
                }
            }
        });
    }
}

/// Such as `buffer, enableable`.
pub(super) fn kind(view: &TypeView) -> String {
    let enableable = if view.component.is_enableable() { ", enableable" } else { "" };
    let cleanup = if view.component.is_cleanup() { ", cleanup" } else { "" };
    format!("{}{enableable}{cleanup}", view.kind)
}

/// Whether it is one of the library's types that most entities have, such as a transform.
pub(super) fn is_common(component: ComponentType) -> bool {
    const COMMON: &[&str] = &[
        "Child",
        "DrawSettings",
        "DrawTable",
        "Drawn",
        "FromSection",
        "Linked",
        "LocalBounds",
        "LocalToWorld",
        "LocalTransform",
        "Name",
        "Parent",
    ];
    COMMON.contains(&component.name())
}

/// The names of the types, with the [common](is_common) ones last, since the end may be cut off.
pub(super) fn type_names(types: &[ComponentType]) -> String {
    let mut types = types.to_vec();
    types.sort_by_key(|&component| is_common(component));
    let names: Vec<_> = types.iter().map(|component| component.name()).collect();
    if names.is_empty() { "No components".into() } else { names.join(", ") }
}

pub(super) fn percent(share: f32) -> String {
    if share > 0.0 && share < 0.005 { "<1%".into() } else { format!("{:.0}%", share * 100.0) }
}
