//! An editor for any described value, built from its shape.

mod blank;
mod lists;
pub(super) mod scalars;
mod vectors;

use dotwork_describe::{Enum, Record, RecordValue, Shape, Style, Value};
use egui::{Button, ComboBox, RichText, Ui};

pub(super) use self::lists::{ListEdit, add_button, pages, show_elements};
use super::context::Cx;
use super::widgets::{self, field_row, field_row_with, named};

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
    fields.top(ui, Place { label: "value", path: name, shape }, value);
    fields.is_changed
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
    /// The outermost struct needs no row of its own, even inside a wrapper.
    fn top(&mut self, ui: &mut Ui, place: Place<'_, 's>, value: &mut Value) {
        match (place.shape, value) {
            (Shape::Struct(of), Value::Struct(value)) if is_wrapper(of) => {
                self.enclosing.push(place.shape);
                self.top(ui, Place { shape: &of.fields[0].shape, ..place }, &mut value.fields[0].1);
            }
            (Shape::Struct(of), Value::Struct(value))
                if of.style != Style::Vector && &*of.name != "Color" =>
            {
                self.record(ui, place, of, value);
            }
            (_, value) => self.value(ui, place, value),
        }
    }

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
