//! One component type, or one archetype with its chunks.

use dotwork_describe::Shape;
use dotwork_ecs::ComponentType;
use egui::{RichText, Ui};

use super::{
    counted_section, entity_list, fact, heading, link_section, scrolled, short_list, subtitle,
};
use crate::model::{self, ArchetypeKey, ArchetypeView, QueryView};
use crate::ui::context::{Link, PanelContext};
use crate::ui::storage::{kind, percent, type_names};
use crate::ui::table::{Column, Table};
use crate::ui::widgets::{self, bytes, count};

const CHUNKS: Table = Table(&[
    Column::number("Chunk", 36.0),
    Column::text("Rows", 72.0),
    Column::wide("Shared values", 1.0),
]);

pub(super) fn component(ui: &mut Ui, cx: &mut PanelContext<'_>, component: ComponentType) {
    let name = component.name();
    heading(ui, cx, name);
    let links = vec![
        ("Its entities", Link::Search(format!("c:{name}"))),
        ("Its journal", Link::JournalOfText(name.into())),
    ];
    subtitle(ui, cx, "Component type", links);
    let view = model::component_types(cx.world).into_iter().find(|it| it.component == component);
    scrolled(ui, "component", |ui| {
        match &view {
            Some(view) => {
                fact(ui, "Kind", kind(view));
                fact(ui, "Size", bytes(view.size));
                fact(ui, "Entities", count(view.entities));
                fact(ui, "Memory", bytes(view.bytes));
            }
            None => widgets::note(ui, "No entity has it."),
        }
        if let Shape::Struct(record) = component.shape()
            && !record.fields.is_empty()
        {
            widgets::section(ui, "Fields", |ui| {
                record
                    .fields
                    .iter()
                    .for_each(|field| fact(ui, &field.name, field.shape.to_string()));
            });
        }
        systems_where(ui, cx, |query| match query.writes.contains(&component) {
            true => Some(true),
            false => query.reads.contains(&component).then_some(false),
        });
        let mut archetypes = model::archetypes(cx.world);
        archetypes.retain(|view| view.entities > 0 && view.types.contains(&component));
        let row = |it: &ArchetypeView| {
            (type_names(&it.types), count(it.entities), Link::Archetype(it.key))
        };
        link_section(ui, cx, "Archetypes", archetypes.iter().map(row).collect());
    });
}

pub(super) fn archetype(ui: &mut Ui, cx: &mut PanelContext<'_>, key: ArchetypeKey) {
    heading(ui, cx, "Archetype");
    let Some(view) = model::archetypes(cx.world).into_iter().find(|view| view.key == key) else {
        return widgets::note(ui, "It no longer exists.");
    };
    scrolled(ui, "archetype", |ui| {
        cx.component_links(ui, "", &view.types);
        if view.is_remnant {
            widgets::note(ui, "Its entities are destroyed, but for their cleanup components.");
        }
        fact(ui, "Rows in a chunk", count(view.rows_per_chunk));
        widgets::field_row(ui, "Full", |ui| widgets::meter(ui, view.fill(), &percent(view.fill())));
        fact(ui, "Memory", bytes(view.bytes));
        counted_section(ui, "Chunks", count(view.chunks), |ui| chunks(ui, cx, &view));
        counted_section(ui, "Entities", count(view.entities), |ui| {
            entity_list(ui, cx, &[key], view.entities)
        });
        systems_where(ui, cx, |query| {
            query.archetypes.contains(&key).then_some(!query.writes.is_empty())
        });
    });
}

fn chunks(ui: &mut Ui, cx: &mut PanelContext<'_>, archetype: &ArchetypeView) {
    CHUNKS.header(ui, None);
    short_list(ui, "chunks", archetype.chunks, |ui, range| {
        for (index, chunk) in range.clone().zip(model::chunk_rows(cx.world, archetype.key, range)) {
            let row = CHUNKS.row(ui, index, false, |cells| {
                cells.text(index.to_string());
                let (full, rows) = (chunk.entities, chunk.capacity);
                cells.add(|ui| {
                    widgets::meter(ui, full as f32 / rows as f32, &format!("{full} of {rows}"))
                });
                let shared = chunk.shared.iter().map(|(_, value)| value.to_string());
                cells.text(RichText::new(shared.collect::<Vec<_>>().join(", ")).weak());
            });
            if row.clicked() {
                cx.go(Link::Entity(chunk.first));
            }
        }
    });
}

/// The systems with a query for which `writes` has an answer.
fn systems_where(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    writes: impl Fn(&QueryView) -> Option<bool>,
) {
    let rows = model::systems(cx.world).into_iter().filter_map(|system| {
        let access =
            if system.queries.iter().filter_map(&writes).max()? { "writes" } else { "reads" };
        Some((system.name.to_string(), access.to_owned(), Link::System(system.id)))
    });
    let rows = rows.collect();
    link_section(ui, cx, "Systems", rows);
}
