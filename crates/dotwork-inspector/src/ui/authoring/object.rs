//! One source object: its settings, its components, and the entities that they were baked to.

use dotwork_bake::{AuthoringScene, Location, ObjectId, Position};
use dotwork_describe::{FieldPath, Value};
use dotwork_editor::LiveBake;
use dotwork_editor::edit::{Edit, SourceComponent, SourceObject, SourceValue, Storage};
use egui::{Button, RichText, ScrollArea, Ui};

use super::{Request, file_name};
use crate::ui::context::{Link, PanelContext};
use crate::ui::fields::{self, Action, SceneFileInfo, Slot, ValueEditor};
use crate::ui::panels::Panel;
use crate::ui::theme;
use crate::ui::widgets::{self, named};

pub(super) fn show(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    live: &LiveBake,
    object: &SourceObject,
) -> Option<Request> {
    let mut request = None;
    heading(ui, live, object, &mut request);
    widgets::section(ui, "Baked to", |ui| baked(ui, cx, object));
    let source = Written { scene: live.scene(), object };
    let mut editor = ValueEditor::new(cx, Some(&source));
    ui.add_enabled_ui(!matches!(object.storage, Storage::ReadOnly(_)), |ui| {
        widgets::section(ui, "Object", |ui| settings(ui, object, &mut editor));
        object.components.iter().for_each(|each| component(ui, each, &mut editor));
        if let Some(name) = add_menu(ui, live, object) {
            editor.action = Some((FieldPath::new(name), Action::Add));
        }
    });
    let Some((path, action)) = editor.action else { return request };
    Some(Request::Edit(match action {
        Action::Set(value) => Edit::Set(path, value),
        Action::Add => Edit::Add(path),
        Action::Choose(variant) => Edit::Choose(path, variant),
        Action::Remove | Action::Clear => Edit::Remove(path),
        Action::Show(reference) => return ObjectId::from_value(&reference).map(Request::Choose),
    }))
}

/// What the scene's files say about one object.
struct Written<'a> {
    scene: &'a AuthoringScene,
    object: &'a SourceObject,
}

impl SceneFileInfo for Written<'_> {
    fn is_set_here(&self, path: &FieldPath) -> bool {
        self.object.is_set_here(path)
    }

    fn text(&self, path: &FieldPath) -> Option<String> {
        let value = self.object.value(path)?;
        // A reference in a model's extras has no text in any scene file.
        let target = || self.scene.index_of(ObjectId::from_value(&value.value)?);
        value.text().map(String::from).or_else(|| Some(self.scene.path(target()?)))
    }

    fn angles(&self, path: &FieldPath) -> Option<[f32; 3]> {
        let Value::List(angles) = self.object.value(path)?.value else { return None };
        let [Value::F32(x), Value::F32(y), Value::F32(z)] = angles[..] else { return None };
        Some([x, y, z])
    }
}

/// The transform, and then the flags under a row that folds and lists those that are set.
fn settings(ui: &mut Ui, object: &SourceObject, editor: &mut ValueEditor<'_, '_>) {
    let mut row = |ui: &mut Ui, setting: &SourceValue| {
        let (SourceValue { path, shape, notes, .. }, name) = (setting, &setting.name());
        let can_remove = object.is_set_here(path);
        let slot = Slot { notes: *notes, can_remove, ..Slot::new(name, path, shape) };
        editor.value(ui, slot, &mut setting.value.clone());
    };
    let (transform, flags) = object.settings.split_at(3);
    transform.iter().for_each(|setting| row(ui, setting));

    let changed = flags.iter().filter(|flag| flag.default.as_ref() != Some(&flag.value));
    let words = changed.map(|flag| match &flag.value {
        Value::Bool(true) => flag.name(),
        Value::Bool(false) => format!("not {}", flag.name()),
        number => format!("{} {number}", flag.name()),
    });
    let (summary, mut is_open) = (words.collect::<Vec<_>>().join(", "), false);
    let name = |ui: &mut Ui| {
        is_open = fields::fold(ui, "flags", false);
        widgets::cut(ui, "flags");
    };
    widgets::field_row_with(ui, "flags", name, |ui| fields::summary(ui, &summary));
    if is_open {
        fields::nested(ui, &FieldPath::new("flags"), |ui| flags.iter().for_each(|it| row(ui, it)));
    }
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

fn component(ui: &mut Ui, component: &SourceComponent, editor: &mut ValueEditor<'_, '_>) {
    let (SourceValue { path, shape, notes, value, .. }, mut action) = (&component.value, None);
    let name = &component.value.name();
    let header = |ui: &mut Ui| {
        if let Some(mut is_on) = component.is_enabled {
            let switch = named(ui.checkbox(&mut is_on, ""), format!("{name} is enabled"));
            if switch.on_hover_text("Whether it is baked").changed() {
                // Being enabled is the default, so an object's own table need not say it.
                let is_default = is_on && !component.is_inherited;
                let change =
                    if is_default { Action::Remove } else { Action::Set(Value::Bool(is_on)) };
                action = Some((path.key("enabled"), change));
            }
        }
        let remove = |ui: &mut Ui| {
            let button = ui.add_enabled(!component.is_inherited, Button::new("Remove").small());
            let button = button.on_disabled_hover_text("It comes with the prefab or model");
            if named(button, format!("Remove {name}")).clicked() {
                action = Some((path.clone(), Action::Remove));
            }
        };
        widgets::split_line(ui, remove, |ui| {
            let title = widgets::cut(ui, RichText::new(name).strong());
            if !notes.docs.is_empty() {
                title.on_hover_text(notes.docs);
            }
        });
    };
    let slot = Slot { notes: *notes, ..Slot::new(name, path, shape) };
    widgets::section_with(ui, name, header, |ui| editor.component(ui, slot, &mut value.clone()));
    editor.action = action.or(editor.action.take());
}

fn add_menu(ui: &mut Ui, live: &LiveBake, object: &SourceObject) -> Option<&'static str> {
    let mut chosen = None;
    ui.menu_button("Add component", |ui| {
        let has = |name| object.components.iter().any(|component| component.value.name() == name);
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            for ty in live.registry().writable_types().filter(|ty| !has(ty.name())) {
                let mut button = named(ui.button(ty.name()), format!("Add {}", ty.name()));
                if let Some(notes) = ty.schema().notes().filter(|notes| !notes.docs.is_empty()) {
                    button = button.on_hover_text(notes.docs);
                }
                chosen = chosen.or(button.clicked().then(|| ty.name()));
            }
        });
    });
    chosen
}

fn baked(ui: &mut Ui, cx: &mut PanelContext<'_>, object: &SourceObject) {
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
                cx.navigation.tabs.bring_forward(Panel::Inspector);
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
