//! Which system created, destroyed or changed which entities, newest first.

use dotwork_ecs::Entity;
use egui::{RichText, Ui};

use super::context::{self, Link, PanelContext};
use super::list::List;
use super::table::{Column, Table};
use super::widgets::{self, named};
use crate::model::{self, EntityRow, JournalEntry, JournalFilter};

const TABLE: Table = Table(&[
    Column::number("Frame", 44.0),
    Column::wide("System", 1.0),
    Column::wide("Change", 1.2),
    Column::wide("Entity", 1.0),
]);

#[derive(Default)]
pub(super) struct JournalPanel {
    filter: JournalFilter,
}

impl JournalPanel {
    pub fn filter(&mut self, entity: Option<Entity>, text: String) {
        (self.filter.entity, self.filter.text) = (entity, text);
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let total = model::journal(cx.world, &self.filter, 0..0).total;
        let JournalFilter { entity, text, .. } = &mut self.filter;
        let right = |ui: &mut Ui| {
            ui.weak(widgets::counted(total, "entry", "entries"));
            let mut is_on = cx.world.is_journaling();
            if ui.checkbox(&mut is_on, "Record").changed() {
                cx.probe.set_journaling(cx.world, is_on);
            }
            entity_filter(ui, cx, entity);
        };
        widgets::split_line(ui, right, |ui| {
            widgets::search_box(ui, text, "Search the journal");
        });
        TABLE.header(ui, None);
        if total == 0 {
            return widgets::note(
                ui,
                "Nothing matches. The journal starts when the inspector opens.",
            );
        }
        List::new(ui, "journal", total).show(ui, |ui, range| {
            let entries = model::journal(cx.world, &self.filter, range.clone()).entries;
            range.zip(&entries).for_each(|(index, entry)| row(ui, cx, index, entry));
        });
    }
}

fn entity_filter(ui: &mut Ui, cx: &PanelContext<'_>, filter: &mut Option<Entity>) {
    let Some(entity) = filter.or(cx.selected()) else { return };
    let mut is_on = filter.is_some();
    let text = format!("Only {}", context::title(&EntityRow::of(cx.world, entity)));
    let text: String = text.chars().take(32).collect();
    if named(ui.checkbox(&mut is_on, text), "Only this entity").changed() {
        *filter = is_on.then_some(entity);
    }
}

fn row(ui: &mut Ui, cx: &mut PanelContext<'_>, index: usize, entry: &JournalEntry) {
    TABLE.row(ui, index, false, |cells| {
        cells.add(|ui| cx.link(ui, entry.frame.to_string(), || Link::ProfileOfFrame(entry.frame)));
        cells.add(|ui| author(ui, cx, entry));
        cells.text(entry.change.to_string());
        cells.add(|ui| {
            let name = EntityRow::of(cx.world, entry.first).name;
            let name = entry.name.as_deref().or(name.as_deref()).unwrap_or("Entity");
            cx.link(ui, format!("{name} {}", entry.first), || Link::Entity(entry.first));
            if entry.count > 1 {
                let more = format!("and {} more", widgets::count(entry.count - 1));
                widgets::cut(ui, RichText::new(more).weak());
            }
        });
    });
}

/// Who made a change.
pub(super) fn author(ui: &mut Ui, cx: &mut PanelContext<'_>, entry: &JournalEntry) {
    match entry.system {
        Some(system) => cx.system_link(ui, system),
        None => _ = ui.weak("outside any system"),
    }
    if entry.is_deferred {
        widgets::cut(ui, RichText::new("by command").weak());
    }
}
