//! An editor for any described value, built from its shape.

mod blank;
pub(super) mod scalars;
mod vectors;

use dotwork_describe::{Enum, Record, RecordValue, Shape, Style, Value};
use egui::{Button, ComboBox, RichText, Ui};

use super::context::Cx;
use super::widgets::{self, field_row, field_row_with, named};

/// A long list shows this many elements at a time.
const PAGE: usize = 16;

/// Shows a value's fields as rows, and says whether one was edited. Each widget is named by its
/// path from `name`, such as `LocalTransform.position.x`.
pub(super) fn show(
    ui: &mut Ui,
    cx: &mut Cx<'_>,
    name: &str,
    shape: &Shape,
    value: &mut Value,
) -> bool {
    let mut fields = Fields { cx, enclosing: Vec::new(), is_changed: false };
    let place = Place { label: "value", path: name, shape };
    match (shape, value) {
        (Shape::Struct(record), Value::Struct(value)) if record.style != Style::Vector => {
            fields.record(ui, place, record, value);
        }
        (_, value) => fields.value(ui, place, value),
    }
    fields.is_changed
}

/// Shows elements of a list, the first of which has the index `start`.
pub(super) fn show_elements(
    ui: &mut Ui,
    cx: &mut Cx<'_>,
    name: &str,
    element: &Shape,
    start: usize,
    values: &mut [Value],
) -> Option<ListEdit> {
    let mut fields = Fields { cx, enclosing: Vec::new(), is_changed: false };
    let place = Place { label: "", path: name, shape: element };
    let removed = fields.elements(ui, place, start, values, true);
    removed.map(ListEdit::Removed).or(fields.is_changed.then_some(ListEdit::Changed))
}

pub(super) enum ListEdit {
    Changed,
    Removed(usize),
}

/// The buttons that turn the pages of a list. It gives the indices to show.
pub(super) fn pages(ui: &mut Ui, name: &str, len: usize) -> std::ops::Range<usize> {
    if len <= PAGE {
        return 0..len;
    }
    let id = ui.make_persistent_id((name, "page"));
    let mut start: usize = ui.data(|data| data.get_temp(id)).unwrap_or(0);
    field_row(ui, "Show from", |ui| {
        if named(ui.button("<"), format!("Earlier in {name}")).clicked() {
            start = start.saturating_sub(PAGE);
        }
        ui.add(egui::DragValue::new(&mut start).range(0..=len - 1));
        if named(ui.button(">"), format!("Later in {name}")).clicked() && start + PAGE < len {
            start += PAGE;
        }
    });
    ui.data_mut(|data| data.insert_temp(id, start));
    start..(start + PAGE).min(len)
}

/// A button that gives a new element for a list.
pub(super) fn add_button(ui: &mut Ui, name: &str, element: &Shape) -> Option<Value> {
    let blank = blank::value(element)?;
    named(ui.button("Add"), format!("Add to {name}")).clicked().then_some(blank)
}

#[derive(Clone, Copy)]
struct Place<'a, 's> {
    label: &'a str,
    path: &'a str,
    shape: &'s Shape,
}

struct Fields<'a, 'w, 's> {
    cx: &'a mut Cx<'w>,
    /// The structs and enums around the place, which a recursive shape counts from the end.
    enclosing: Vec<&'s Shape>,
    is_changed: bool,
}

impl<'s> Fields<'_, '_, 's> {
    fn value(&mut self, ui: &mut Ui, place: Place<'_, 's>, value: &mut Value) {
        let Place { label, path, shape } = place;
        match (shape, value) {
            (Shape::Recursive(up), value) => {
                let Some(at) = self.enclosing.len().checked_sub(*up as usize + 1) else { return };
                let inner = self.enclosing.split_off(at);
                self.value(ui, Place { shape: inner[0], ..place }, value);
                self.enclosing.extend(inner);
            }
            (Shape::Struct(_), Value::Struct(value)) if vectors::is_vector(value) => {
                let label = match &*value.name {
                    "Quat" => &format!("{label} (°)"),
                    _ => label,
                };
                self.is_changed |= field_row(ui, label, |ui| vectors::vector(ui, path, value));
            }
            (Shape::Struct(record), Value::Struct(value)) if is_wrapper(record) => {
                self.record(ui, place, record, value);
            }
            (Shape::Struct(record), Value::Struct(value)) => {
                let is_color = vectors::four_floats(value, "Color").is_some();
                let is_open = group(ui, place, !is_color, |ui| match is_color {
                    true => self.is_changed |= vectors::swatch(ui, path, value),
                    false => summary(ui, &record.name),
                });
                nested(ui, place, is_open, |ui| self.record(ui, place, record, value));
            }
            (Shape::Enum(choices), Value::Variant(value)) => {
                self.variant(ui, place, choices, value)
            }
            (Shape::Option(inner), Value::Option(value)) => self.option(ui, place, inner, value),
            (Shape::Tuple(shapes), Value::Tuple(values)) => {
                let is_open = group(ui, place, true, |ui| summary(ui, &shape.to_string()));
                nested(ui, place, is_open, |ui| {
                    for (index, (shape, value)) in shapes.iter().zip(values).enumerate() {
                        let (label, path) = (&index.to_string(), &format!("{path}.{index}"));
                        self.value(ui, Place { label, path, shape }, value);
                    }
                });
            }
            (Shape::List(element) | Shape::Set(element), Value::List(values)) => {
                self.list(ui, Place { shape: element, ..place }, values, true);
            }
            (Shape::Array(element, _), Value::List(values)) => {
                self.list(ui, Place { shape: element, ..place }, values, false);
            }
            (Shape::Map(key, shape), Value::Map(pairs)) => {
                self.map(ui, Place { shape, ..place }, key, pairs);
            }
            (_, Value::Entity(entity)) => field_row(ui, label, |ui| {
                self.is_changed |= scalars::entity(ui, path, 64.0, entity);
                if !entity.is_null() {
                    self.cx.entity_link(ui, *entity);
                }
            }),
            (Shape::Blob(_), _) => field_row(ui, label, |ui| summary(ui, &shape.to_string())),
            (Shape::Opaque(name), _) => {
                field_row(ui, label, |ui| summary(ui, &format!("{name} (opaque)")));
            }
            (_, value) => field_row(ui, label, |ui| {
                self.is_changed |= scalars::edit(ui, path, ui.available_width(), value);
            }),
        }
    }

    fn record(
        &mut self,
        ui: &mut Ui,
        place: Place<'_, 's>,
        of: &'s Record,
        value: &mut RecordValue,
    ) {
        self.enclosing.push(place.shape);
        for (field, (_, value)) in of.fields.iter().zip(&mut value.fields) {
            let place = match is_wrapper(of) {
                true => Place { shape: &field.shape, ..place },
                false => Place {
                    label: &field.name,
                    path: &format!("{}.{}", place.path, field.name),
                    shape: &field.shape,
                },
            };
            self.value(ui, place, value);
        }
        self.enclosing.pop();
    }

    fn variant(
        &mut self,
        ui: &mut Ui,
        place: Place<'_, 's>,
        of: &'s Enum,
        value: &mut RecordValue,
    ) {
        field_row(ui, place.label, |ui| {
            let menu = ComboBox::from_id_salt(place.path).selected_text(&*value.name);
            let menu = menu.width(ui.available_width()).truncate().show_ui(ui, |ui| {
                for variant in &of.variants {
                    let (blank, is_chosen) = (blank::record(variant), variant.name == value.name);
                    let button = Button::selectable(is_chosen, &*variant.name);
                    let is_clicked = ui.add_enabled(blank.is_some(), button).clicked();
                    if let Some(blank) = blank.filter(|_| is_clicked && !is_chosen) {
                        (*value, self.is_changed) = (blank, true);
                    }
                }
            });
            named(menu.response, place.path);
        });
        let Some(record) = of.variants.iter().find(|variant| variant.name == value.name) else {
            return;
        };
        let inner =
            Place { label: "value", path: &format!("{}.{}", place.path, value.name), ..place };
        nested(ui, place, !record.fields.is_empty(), |ui| self.record(ui, inner, record, value));
    }

    fn option(
        &mut self,
        ui: &mut Ui,
        place: Place<'_, 's>,
        shape: &'s Shape,
        value: &mut Option<Box<Value>>,
    ) {
        field_row(ui, place.label, |ui| {
            let mut is_some = value.is_some();
            let text = if is_some { "Some" } else { "None" };
            if named(ui.checkbox(&mut is_some, text), format!("{} is set", place.path)).changed() {
                *value = blank::value(shape).filter(|_| is_some).map(Box::new);
                self.is_changed = true;
            }
        });
        if let Some(value) = value {
            let inner = Place { label: "value", shape, ..place };
            nested(ui, place, true, |ui| self.value(ui, inner, value));
        }
    }

    /// The place has the shape of an element.
    fn list(&mut self, ui: &mut Ui, place: Place<'_, 's>, values: &mut Vec<Value>, grows: bool) {
        let is_open = group(ui, place, values.len() <= 4, |ui| {
            summary(ui, &widgets::counted(values.len(), "element", "elements"));
            if let Some(new) = grows.then(|| add_button(ui, place.path, place.shape)).flatten() {
                values.push(new);
                self.is_changed = true;
            }
        });
        nested(ui, place, is_open, |ui| {
            let page = pages(ui, place.path, values.len());
            if let Some(index) = self.elements(ui, place, page.start, &mut values[page], grows) {
                values.remove(index);
                self.is_changed = true;
            }
        });
    }

    /// It gives the index of an element to remove.
    fn elements(
        &mut self,
        ui: &mut Ui,
        place: Place<'_, 's>,
        start: usize,
        values: &mut [Value],
        can_remove: bool,
    ) -> Option<usize> {
        let mut removed = None;
        for (index, value) in (start..).zip(values) {
            let (label, path) = (&format!("[{index}]"), &format!("{}[{index}]", place.path));
            let top = ui.cursor().top();
            self.value(ui, Place { label, path, ..place }, value);
            if can_remove && widgets::remove_button(ui, top, path) {
                removed = Some(index);
            }
        }
        removed
    }

    /// The place has the shape of a value.
    fn map(
        &mut self,
        ui: &mut Ui,
        place: Place<'_, 's>,
        key_shape: &'s Shape,
        pairs: &mut Vec<(Value, Value)>,
    ) {
        let is_open = group(ui, place, pairs.len() <= 4, |ui| {
            summary(ui, &widgets::counted(pairs.len(), "entry", "entries"));
            if let Some(value) = blank::value(place.shape)
                && let Some(key) = add_button(ui, place.path, key_shape)
            {
                pairs.push((key, value));
                self.is_changed = true;
            }
        });
        nested(ui, place, is_open, |ui| {
            let mut removed = None;
            for index in pages(ui, place.path, pairs.len()) {
                let (path, top) = (&format!("{}[{index}]", place.path), ui.cursor().top());
                let (key, value) = &mut pairs[index];
                widgets::indented(ui, index, 0.0, |ui| {
                    let path = &format!("{path}.key");
                    self.value(ui, Place { label: "key", path, shape: key_shape }, key);
                });
                removed = widgets::remove_button(ui, top, path).then_some(index).or(removed);
                let inner = Place { label: "value", path, ..place };
                nested(ui, inner, true, |ui| self.value(ui, inner, value));
            }
            self.is_changed |= removed.map(|index| pairs.remove(index)).is_some();
        });
    }
}

/// A tuple struct with one field is shown as that field.
fn is_wrapper(record: &Record) -> bool {
    record.style == Style::Tuple && record.fields.len() == 1
}

/// A row that folds. It says whether it is open.
fn group(
    ui: &mut Ui,
    place: Place<'_, '_>,
    starts_open: bool,
    value: impl FnOnce(&mut Ui),
) -> bool {
    let id = ui.make_persistent_id((place.path, "open"));
    let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(starts_open);
    let name = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        if widgets::fold_arrow(ui, is_open, place.path) {
            is_open = !is_open;
            ui.data_mut(|data| data.insert_temp(id, is_open));
        }
        widgets::cut(ui, place.label);
    };
    field_row_with(ui, place.label, name, value);
    is_open
}

fn nested(ui: &mut Ui, place: Place<'_, '_>, is_open: bool, rows: impl FnOnce(&mut Ui)) {
    if is_open {
        widgets::indented(ui, place.path, widgets::FOLD_WIDTH + 1.0, rows);
    }
}

fn summary(ui: &mut Ui, text: &str) {
    widgets::cut(ui, RichText::new(text).weak());
}
