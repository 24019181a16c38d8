//! The editor for any value, built from its shape. It serves components and scene files alike.
//!
//! Each widget is named by its value's path, such as `LocalTransform.position.x`.

mod lists;
mod rows;
mod scalars;
mod vectors;

use dotwork_describe::{Enum, FieldPath, Hint, Notes, Record, RecordValue, Shape, Style, Value};
use egui::Ui;

pub(super) use self::lists::{add_button, pages};
#[cfg(feature = "bake")]
pub(super) use self::rows::{fold, nested, summary};
use super::context::PanelContext;
use super::widgets::{self, named};

/// What a scene file says about the values that are shown.
pub(super) trait SceneFileInfo {
    /// Whether the file that takes edits has the value.
    fn is_set_here(&self, path: &FieldPath) -> bool;
    /// The text that stands for a reference or a colour.
    fn text(&self, path: &FieldPath) -> Option<String>;
    /// The angles of a rotation, in degrees.
    fn angles(&self, path: &FieldPath) -> Option<[f32; 3]>;
}

/// What the user did to one part of a value.
#[cfg_attr(
    not(feature = "bake"),
    expect(dead_code, reason = "only a scene file needs the details")
)]
pub(super) enum Action {
    /// Gave it this value. A string stands for a colour or a reference, as in a scene file.
    Set(Value),
    /// Added it to a list or a map, or switched an `Option` on.
    Add,
    /// Chose the variant of this name.
    Choose(String),
    /// Removed it from a list or a map, or asked for its default.
    Remove,
    /// Switched an `Option` off.
    Clear,
    /// Asked to see the object that this reference means.
    Show(Value),
}

/// One value's place in the editor, and how to show it.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub label: &'a str,
    pub path: &'a FieldPath,
    pub shape: &'a Shape,
    pub notes: Notes,
    /// Whether its row has a cross that removes it.
    pub can_remove: bool,
    /// Whether it is the contents of an `Option`, so that its row has a ticked box.
    pub is_optional: bool,
}

impl<'a> Slot<'a> {
    pub fn new(label: &'a str, path: &'a FieldPath, shape: &'a Shape) -> Self {
        Self { label, path, shape, notes: Notes::default(), can_remove: false, is_optional: false }
    }

    /// The slot of an item or of a variant's data, which the same range bounds.
    fn part(&self, label: &'a str, path: &'a FieldPath, shape: &'a Shape) -> Self {
        let mut part = Self::new(label, path, shape);
        part.notes.range = self.notes.range;
        part
    }

    /// The slot of the one unnamed field of the struct in this slot. They share a row.
    fn unwrapped(mut self, field: &'a dotwork_describe::Field) -> Self {
        self.notes.range = self.notes.range.or(field.notes.range);
        Self { shape: &field.shape, ..self }
    }
}

/// Shows values as rows. An edit changes the value in place, and is also kept as `action`.
pub(super) struct ValueEditor<'a, 'w> {
    cx: &'a mut PanelContext<'w>,
    source: Option<&'a dyn SceneFileInfo>,
    pub action: Option<(FieldPath, Action)>,
}

/// Shows a value that comes from no scene file, and says whether it was edited.
pub(super) fn show(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    name: &str,
    shape: &Shape,
    value: &mut Value,
) -> bool {
    let mut editor = ValueEditor::new(cx, None);
    editor.component(ui, Slot::new("value", &FieldPath::new(name), shape), value);
    editor.action.is_some()
}

impl<'a, 'w> ValueEditor<'a, 'w> {
    pub fn new(cx: &'a mut PanelContext<'w>, source: Option<&'a dyn SceneFileInfo>) -> Self {
        Self { cx, source, action: None }
    }

    /// As [`value`](Self::value), but the outermost struct gets no row of its own.
    pub fn component(&mut self, ui: &mut Ui, slot: Slot<'_>, value: &mut Value) {
        match (&*slot.shape.unfolded(), value) {
            (Shape::Struct(record), Value::Struct(value))
                if record.style != Style::Vector && record.notes.hint.is_none() =>
            {
                match (record.wrapped(), &mut value.fields[..]) {
                    (Some(field), [(_, only)]) => self.component(ui, slot.unwrapped(field), only),
                    _ => self.fields(ui, slot, record, value),
                }
            }
            (_, value) => self.value(ui, slot, value),
        }
    }

    /// Shows a value as a row, with rows for its parts below.
    pub fn value(&mut self, ui: &mut Ui, slot: Slot<'_>, value: &mut Value) {
        let shape = &*slot.shape.unfolded();
        let slot = Slot { shape, ..slot };
        match (shape.hint(), shape, value) {
            _ if slot.notes.is_hidden => {}
            (Some(Hint::Color), _, value) if vectors::floats(value).is_some() => {
                self.color(ui, slot, value);
            }
            (Some(Hint::Rotation), _, value) if vectors::floats(value).is_some() => {
                self.rotation(ui, slot, value);
            }
            (Some(Hint::Object | Hint::File | Hint::Mesh), _, value) if self.source.is_some() => {
                self.reference(ui, slot, value);
            }
            (Some(Hint::Untagged), _, Value::Variant(value)) => self.untagged(ui, slot, value),
            (_, _, value) if vectors::is_vector(shape) => self.vector(ui, slot, value),
            (_, Shape::Struct(record), Value::Struct(value)) if record.wrapped().is_some() => {
                self.fields(ui, slot, record, value);
            }
            (_, Shape::Struct(record), Value::Struct(value)) => {
                if self.group(ui, slot, true, &mut |_, ui| rows::summary(ui, &record.name)) {
                    rows::nested(ui, slot.path, |ui| self.fields(ui, slot, record, value));
                }
            }
            (_, Shape::Enum(choices), Value::Variant(value)) => {
                self.variant(ui, slot, choices, value);
            }
            (_, Shape::Option(inner), Value::Option(value)) => self.option(ui, slot, inner, value),
            (_, _, Value::List(items) | Value::Tuple(items)) => self.list(ui, slot, items),
            (_, Shape::Map(key, item), Value::Map(pairs)) => self.map(ui, slot, [key, item], pairs),
            (_, _, value) => self.row(ui, slot, &mut |this, ui| this.scalar(ui, slot, value)),
        }
    }

    fn act(&mut self, path: &FieldPath, action: Action) {
        self.action = Some((path.clone(), action));
    }

    fn scalar(&mut self, ui: &mut Ui, slot: Slot<'_>, value: &mut Value) {
        let (name, range) = (&slot.path.to_string(), slot.notes.range);
        let mut is_changed = false;
        match value {
            Value::Entity(entity) => {
                is_changed = scalars::entity(ui, name, 64.0, entity);
                if !entity.is_null() {
                    self.cx.entity_link(ui, *entity);
                }
            }
            Value::Blob(_) => rows::summary(ui, &slot.shape.to_string()),
            Value::Opaque(name) => rows::summary(ui, &format!("{name} (opaque)")),
            _ => {
                is_changed |= scalars::slider(ui, name, value, range);
                is_changed |= scalars::edit(ui, name, ui.available_width(), value, range);
            }
        }
        if is_changed {
            self.act(slot.path, Action::Set(value.clone()));
        }
    }

    fn fields(&mut self, ui: &mut Ui, slot: Slot<'_>, record: &Record, value: &mut RecordValue) {
        for (field, (_, value)) in record.fields.iter().zip(&mut value.fields) {
            if record.wrapped().is_some() {
                return self.value(ui, slot.unwrapped(field), value);
            }
            let path = &slot.path.key(&field.name);
            // Removing it from the file brings back its default, or its prefab's value.
            let can_remove =
                self.is_set_here(path) == Some(true) && field.default_value().is_some();
            let slot = Slot::new(&field.name, path, &field.shape);
            self.value(ui, Slot { notes: field.notes, can_remove, ..slot }, value);
        }
    }

    fn variant(&mut self, ui: &mut Ui, slot: Slot<'_>, choices: &Enum, value: &mut RecordValue) {
        self.row(ui, slot, &mut |this, ui| {
            let (name, variants) = (&slot.path.to_string(), &choices.variants);
            if let Some(new) = rows::variant_menu(ui, name, &value.name, &value.name, variants) {
                this.act(slot.path, Action::Choose(new.name.to_string()));
                *value = new;
            }
        });
        let chosen = choices.variants.iter().find(|variant| variant.name == value.name);
        if let Some(record) = chosen.filter(|record| !record.fields.is_empty()) {
            let path = &slot.path.key(&record.name);
            let data = Slot::new("value", path, slot.shape);
            rows::nested(ui, slot.path, |ui| self.fields(ui, data, record, value));
        }
    }

    /// Shows the data of a variant without its name.
    fn untagged(&mut self, ui: &mut Ui, slot: Slot<'_>, value: &mut RecordValue) {
        // A colour is read as four numbers, so only its spelling shows that it is one.
        let is_text = self.text(slot.path).is_some_and(|text| text.starts_with('#'));
        let color = slot.shape.parts().find(|part| is_text && part.hint() == Some(Hint::Color));
        match (color, slot.shape.records().iter().find(|variant| variant.name == value.name)) {
            (Some(shape), _) if let [(_, data)] = &mut value.fields[..] => {
                self.value(ui, Slot { shape, ..slot }, data);
            }
            (_, Some(record)) => self.fields(ui, slot, record, value),
            _ => {}
        }
    }

    fn option(
        &mut self,
        ui: &mut Ui,
        slot: Slot<'_>,
        shape: &Shape,
        value: &mut Option<Box<Value>>,
    ) {
        match value {
            None => self.row(ui, slot, &mut |this, ui| {
                if named(ui.checkbox(&mut false, "none"), format!("{} is set", slot.path)).changed()
                {
                    *value = Value::blank(shape, slot.notes.range, &mut |_| None).map(Box::new);
                    this.act(slot.path, Action::Add);
                }
            }),
            // One row cannot hold the boxes of two options.
            Some(inner) if matches!(**inner, Value::Option(_)) => {
                self.row(ui, Slot { is_optional: true, ..slot }, &mut |_, _| {});
                let path = &slot.path.key("Some");
                rows::nested(ui, path, |ui| self.value(ui, slot.part("value", path, shape), inner));
            }
            Some(inner) => self.value(ui, Slot { shape, is_optional: true, ..slot }, inner),
        }
        if matches!(&self.action, Some((path, Action::Clear)) if path == slot.path) {
            *value = None;
        }
    }

    /// A box for the name of an object or a file, or for a mesh.
    fn reference(&mut self, ui: &mut Ui, slot: Slot<'_>, value: &Value) {
        let (name, text) = (&slot.path.to_string(), self.text(slot.path).unwrap_or_default());
        self.row(ui, slot, &mut |this, ui| {
            let hint = slot.shape.hint();
            let width = ui.available_width() - if hint == Some(Hint::File) { 0.0 } else { 40.0 };
            let mut new = scalars::typed(ui, name, width, text.clone(), &|it| Some(it.to_owned()));
            if hint == Some(Hint::Mesh) {
                let mut built_in = slot.shape.records().to_vec();
                built_in.retain(|variant| variant.fields.is_empty());
                let chosen =
                    rows::variant_menu(ui, &format!("{name} shapes"), "", &text, &built_in);
                new = new.or(chosen.map(|variant| variant.name.to_string()));
            }
            if hint == Some(Hint::Object)
                && named(widgets::link(ui, "show"), format!("Show {name}")).clicked()
            {
                this.act(slot.path, Action::Show(value.clone()));
            }
            if let Some(new) = new {
                this.act(slot.path, Action::Set(Value::String(new)));
            }
        });
    }

    /// It is `None` for a value that comes from no scene file.
    fn is_set_here(&self, path: &FieldPath) -> Option<bool> {
        Some(self.source?.is_set_here(path))
    }

    fn text(&self, path: &FieldPath) -> Option<String> {
        self.source?.text(path)
    }
}
