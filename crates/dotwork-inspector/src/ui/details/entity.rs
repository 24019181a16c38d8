//! One entity: its components, to read and edit, and the systems that match it.

use dotwork_describe::{FieldPath, Shape, Value};
use dotwork_ecs::{ComponentType, Entity};
use egui::{RichText, Ui};

use super::{heading, link_section, scrolled, subtitle};
use crate::model::{self, ComponentView, Contents, EntityView, JournalFilter};
use crate::ui::context::{self, Link, PanelContext};
use crate::ui::fields::{self, Slot, ValueEditor};
use crate::ui::storage::is_common;
use crate::ui::widgets::{self, named};
use crate::ui::{journal, theme};

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, entity: Entity, search: &mut String) {
    let Ok(view) = EntityView::of(cx.world, entity) else { return destroyed(ui, cx, entity) };
    heading(ui, cx, &context::title(&view.row));
    let states = [
        (view.row.is_prefab, ", a prefab"),
        (view.row.is_disabled, ", disabled"),
        (view.row.is_remnant, ", destroyed but for its cleanup components"),
    ];
    let states: String = states.iter().filter(|state| state.0).map(|state| state.1).collect();
    let links = vec![
        ("Its archetype", Link::Archetype(view.archetype)),
        ("Its journal", Link::JournalOfEntity(entity)),
    ];
    subtitle(ui, cx, &format!("Handle {entity}{states}"), links);
    widgets::search_box(ui, search, "Search this entity's components");

    let mut components = view.components;
    components.retain(|view| widgets::matches(view.component.name(), search));
    components
        .sort_by_key(|view| (view.component.name() != "LocalTransform", is_common(view.component)));
    scrolled(ui, "entity", |ui| {
        components.into_iter().for_each(|view| component(ui, cx, entity, view));
        let systems = view.systems.iter();
        let systems =
            systems.map(|(id, name)| (name.to_string(), String::new(), Link::System(*id)));
        link_section(ui, cx, "Matching systems", systems.collect());
    });
}

fn destroyed(ui: &mut Ui, cx: &mut PanelContext<'_>, entity: Entity) {
    let filter = JournalFilter::about(entity).with_text("destroyed");
    let entries = model::journal(cx.world, &filter, 0..1).entries;
    let name = entries.first().and_then(|entry| entry.name.as_deref());
    heading(ui, cx, &name.map_or_else(|| format!("Entity {entity}"), String::from));
    let links = vec![("Its journal", Link::JournalOfEntity(entity))];
    subtitle(ui, cx, &format!("Handle {entity}"), links);
    let Some(entry) = entries.first() else {
        return widgets::note(ui, "It does not exist now, and the journal does not say why.");
    };
    ui.colored_label(theme::ERROR, format!("Destroyed in frame {}", entry.frame));
    ui.horizontal(|ui| journal::author(ui, cx, entry));
}

fn component(ui: &mut Ui, cx: &mut PanelContext<'_>, entity: Entity, view: ComponentView) {
    let ComponentView { component, kind, enabled, contents, read_only, .. } = view;
    let (name, mut switched, mut is_followed) = (component.name(), None, false);
    let header = |ui: &mut Ui| {
        if let Some(mut is_on) = enabled {
            let switch = named(ui.checkbox(&mut is_on, ""), format!("Enable {name}"));
            switched = switch.on_hover_text("Enabled").changed().then_some(is_on);
        }
        let cleanup = if component.is_cleanup() { ", cleanup" } else { "" };
        let note = if read_only.is_some() { ", read-only" } else { "" };
        let right = |ui: &mut Ui| {
            let link =
                named(widgets::link(ui, format!("{kind}{cleanup}{note}")), format!("Type {name}"));
            let help = read_only.as_deref().unwrap_or("Show the component type");
            is_followed = link.on_hover_text(help).clicked();
        };
        widgets::split_line(ui, right, |ui| _ = widgets::cut(ui, RichText::new(name).strong()));
    };
    // What the library keeps for itself would push the game's own data out of sight.
    if is_common(component) && !["LocalTransform", "Name", "Parent", "Child"].contains(&name) {
        widgets::start_folded(ui, name);
    }
    widgets::section_with(ui, name, header, |ui| {
        // The widgets stay alive, since links and folds must work. An edit is refused with its reason.
        let edit = match contents {
            Contents::Value(mut value) => {
                fields::show(ui, cx, name, &component.shape(), &mut value).then_some(value)
            }
            Contents::Buffer { len } => buffer(ui, cx, entity, component, len),
            Contents::Unreadable(reason) => return widgets::note(ui, reason),
        };
        match (edit, &read_only) {
            (Some(_), Some(reason)) => cx.fail(format_args!("`{name}` is read-only: {reason}")),
            (Some(value), None) => cx.change(|world| world.set_value(entity, component, &value)),
            (None, _) => {}
        }
    });
    if let Some(is_on) = switched {
        cx.change(|world| world.set_enabled_by_type(entity, component, is_on));
    }
    if is_followed {
        cx.go(Link::Component(component));
    }
}

/// Reads one page of a buffer. Only an edit reads all of it, and gives its new value.
fn buffer(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    entity: Entity,
    component: ComponentType,
    len: usize,
) -> Option<Value> {
    let (name, shape) = (component.name(), component.shape());
    let element = if let Shape::List(element) = &shape { element } else { &shape };
    let added = widgets::field_row(ui, "length", |ui| {
        ui.label(widgets::count(len));
        fields::add_button(ui, name, element)
    });
    let page = fields::pages(ui, name, len);
    let shown = cx.world.buffer_values(entity, component, page.clone());
    let mut shown = shown.inspect_err(|error| widgets::note(ui, error.to_string())).ok()?;
    let (path, list) = (FieldPath::new(name), Shape::List(Box::new(element.clone())));
    let mut editor = ValueEditor::new(cx, None);
    let removed = editor.elements(ui, Slot::new(name, &path, &list), page.start, &mut shown);
    if added.is_none() && editor.action.is_none() {
        return None;
    }
    let all = cx.world.buffer_values(entity, component, 0..len);
    let mut all = all.inspect_err(|error| cx.fail(error)).ok()?;
    all[page].swap_with_slice(&mut shown);
    removed.map(|index| all.remove(index));
    all.extend(added);
    Some(Value::List(all))
}
