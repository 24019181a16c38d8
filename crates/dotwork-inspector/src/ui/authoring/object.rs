//! One source object: its settings, its components, and the entities that they were baked to.

use dotwork_bake::field::Value;
use dotwork_bake::schema::Schema;
use dotwork_bake::{Location, Position};
use dotwork_editor::LiveBake;
use dotwork_editor::edit::{Edit, FieldPath, SourceComponent, SourceObject, Storage, ValueKind};
use egui::{Button, RichText, ScrollArea, Ui};

use super::values::Values;
use super::{Request, file_name};
use crate::ui::context::{Cx, Link};
use crate::ui::navigation::Panel;
use crate::ui::theme;
use crate::ui::widgets::{self, named};

pub(super) fn show(
    ui: &mut Ui,
    cx: &mut Cx<'_>,
    live: &LiveBake,
    object: &SourceObject,
) -> Option<Request> {
    let mut values = Values { request: None };
    heading(ui, live, object, &mut values.request);
    widgets::section(ui, "Baked to", |ui| baked(ui, cx, object));
    let can_edit = !matches!(object.storage, Storage::ReadOnly(_));
    ui.add_enabled_ui(can_edit, |ui| {
        let (transform, flags) = object.settings.split_at(3);
        widgets::section(ui, "Object", |ui| {
            transform.iter().for_each(|value| values.row(ui, value, false));
            values.group(ui, "flags", false, flags);
        });
        object.components.iter().for_each(|each| component(ui, each, &mut values));
        if let Some(name) = add_menu(ui, live, object) {
            values.ask(Edit::Add(FieldPath::new(name)));
        }
    });
    values.request
}

fn heading(ui: &mut Ui, live: &LiveBake, object: &SourceObject, request: &mut Option<Request>) {
    let Location { file, position, .. } = &object.location;
    let place = match position {
        Position::Text { line, .. } => format!("{}:{line}", file_name(file)),
        _ => file_name(file),
    };
    widgets::split_line(
        ui,
        |ui| _ = ui.weak(place).on_hover_text(object.location.to_string()),
        |ui| _ = widgets::cut(ui, RichText::new(&object.path).heading().strong()),
    );
    match &object.storage {
        Storage::ReadOnly(reason) => {
            let text = RichText::new(format!("Read-only. {reason}")).color(theme::WARNING);
            ui.add(egui::Label::new(text).wrap());
        }
        &Storage::Override(placer) => {
            let name = live.scene().index_of(placer).map(|at| &*live.scene().objects()[at].name);
            ui.horizontal(|ui| {
                ui.weak("Edits are saved as overrides on");
                if widgets::link(ui, name.unwrap_or_default()).clicked() {
                    *request = Some(Request::Choose(placer));
                }
            });
        }
        _ => {}
    }
}

fn component(ui: &mut Ui, component: &SourceComponent, values: &mut Values) {
    let (value, mut edit) = (&component.value, None);
    let header = |ui: &mut Ui| {
        if let Some(mut is_on) = component.is_enabled {
            let switch = named(ui.checkbox(&mut is_on, ""), format!("{} is enabled", value.name));
            let path = value.path.key("enabled");
            if switch.on_hover_text("Whether it is baked").changed() {
                // Being enabled is the default, so an object's own table need not say it.
                edit = Some(match is_on && !component.is_inherited {
                    true => Edit::Remove(path),
                    false => Edit::Set(path, Value::Bool(is_on)),
                });
            }
        }
        let remove = |ui: &mut Ui| {
            let button = ui.add_enabled(!component.is_inherited, Button::new("Remove").small());
            let button = button.on_disabled_hover_text("It comes with the prefab or model");
            if named(button, format!("Remove {}", value.name)).clicked() {
                edit = Some(Edit::Remove(value.path.clone()));
            }
        };
        widgets::split_line(ui, remove, |ui| {
            let title = widgets::cut(ui, RichText::new(&value.name).strong());
            if !value.docs.is_empty() {
                title.on_hover_text(value.docs);
            }
        });
    };
    widgets::section_with(ui, &value.name, header, |ui| match value.kind {
        ValueKind::Struct => value.children.iter().for_each(|field| values.row(ui, field, false)),
        _ => values.row(ui, value, false),
    });
    if let Some(edit) = edit {
        values.ask(edit);
    }
}

fn add_menu(ui: &mut Ui, live: &LiveBake, object: &SourceObject) -> Option<&'static str> {
    let mut chosen = None;
    ui.menu_button("Add component", |ui| {
        let has = |name| object.components.iter().any(|component| component.value.name == name);
        let types = live.registry().types().iter();
        let mut types: Vec<_> = types.filter(|ty| ty.is_writable() && !has(ty.name())).collect();
        types.sort_by_key(|ty| ty.name());
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            for ty in types {
                let mut button = named(ui.button(ty.name()), format!("Add {}", ty.name()));
                if let Schema::Type(_, describe) = ty.schema()
                    && button.hovered()
                    && !describe().docs.is_empty()
                {
                    button = button.on_hover_text(describe().docs);
                }
                chosen = chosen.or(button.clicked().then(|| ty.name()));
            }
        });
    });
    chosen
}

fn baked(ui: &mut Ui, cx: &mut Cx<'_>, object: &SourceObject) {
    if object.entities.is_empty() {
        widgets::note(ui, "Nothing: no baker asks for its entity, or it is baking-only.");
    }
    for baked in &object.entities {
        ui.horizontal(|ui| {
            cx.entity_link(ui, baked.entity);
            // The entity is often selected already, so the link also turns to its running values.
            if matches!(cx.link, Some(Link::Entity(to)) if to == baked.entity)
                && ui.ui_contains_pointer()
            {
                cx.navigation.bring_forward(Panel::Inspector);
            }
            ui.label(RichText::new(baked.entity.to_string()).small().weak());
        });
        widgets::indented(ui, baked.entity, widgets::FOLD_WIDTH, |ui| {
            for group in baked.components.chunk_by(|a, b| a.baker == b.baker) {
                let types: Vec<_> = group.iter().map(|baked| baked.component).collect();
                let by = group[0].baker.map_or("automatic:".into(), |name| format!("by {name}:"));
                cx.component_links(ui, &by, &types);
            }
        });
    }
}
