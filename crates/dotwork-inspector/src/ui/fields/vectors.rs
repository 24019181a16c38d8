//! Editors for vectors, rotations and colours, each of which fits on one line.

use dotwork_describe::{Primitive, Shape, Style, Value};
use dotwork_graphics::Color;
use dotwork_math::{Quat, Vec3};
use egui::{Rgba, Ui, ecolor};

use super::{Action, Slot, ValueEditor, scalars};
use crate::ui::widgets::named;

/// Whether it is a vector of numbers, or an array of up to four.
pub(super) fn is_vector(shape: &Shape) -> bool {
    let is_number = |part: &Shape| matches!(part, Shape::Primitive(it) if !matches!(it, Primitive::Bool | Primitive::Char));
    let is_short = matches!(shape, Shape::Array(_, 1..=4))
        || matches!(shape, Shape::Struct(record) if record.style == Style::Vector);
    is_short && shape.parts().all(is_number)
}

/// The fields of a struct with their names, or the items of a list.
fn parts(value: &mut Value) -> Vec<(Option<&str>, &mut Value)> {
    match value {
        Value::Struct(it) => it.fields.iter_mut().map(|(name, it)| (Some(&**name), it)).collect(),
        Value::List(items) => items.iter_mut().map(|item| (None, item)).collect(),
        _ => Vec::new(),
    }
}

/// Its parts, if they are four floats.
pub(super) fn floats(value: &Value) -> Option<[f32; 4]> {
    let float =
        |(_, part): (_, &mut Value)| if let Value::F32(it) = part { Some(*it) } else { None };
    parts(&mut value.clone()).into_iter().map(float).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn set_floats(value: &mut Value, floats: [f32; 4]) {
    parts(value).into_iter().zip(floats).for_each(|((_, part), float)| *part = Value::F32(float));
}

impl ValueEditor<'_, '_> {
    pub(super) fn vector(&mut self, ui: &mut Ui, slot: Slot<'_>, value: &mut Value) {
        self.row(ui, slot, &mut |this, ui| {
            let parts = parts(value);
            let width = shared_width(ui, parts.len());
            for (index, (axis, part)) in parts.into_iter().enumerate() {
                let path = slot.path.index(index);
                let name = axis.map_or(path.clone(), |axis| slot.path.key(axis)).to_string();
                if scalars::edit(ui, &name, width, part, slot.notes.range) {
                    this.act(&path, Action::Set(part.clone()));
                }
            }
        });
    }

    /// Euler angles in degrees.
    pub(super) fn rotation(&mut self, ui: &mut Ui, slot: Slot<'_>, value: &mut Value) {
        let Some([x, y, z, w]) = floats(value) else { return };
        let rotation = Quat { x, y, z, w };
        // Many sets of angles give one rotation, so the set that was written or last typed is kept.
        let id = ui.make_persistent_id(slot.path);
        let typed = ui.data(|data| data.get_temp::<(Quat, [f32; 3])>(id));
        let typed = typed.filter(|typed| typed.0 == rotation).map(|typed| typed.1);
        let tidy = |radians: f32| (radians.to_degrees() * 1e3).round() / 1e3;
        let kept = self.source.and_then(|source| source.angles(slot.path)).or(typed);
        let mut degrees = kept.unwrap_or_else(|| rotation.to_euler().to_array().map(tidy));

        let label = &format!("{} (°)", slot.label);
        self.row(ui, Slot { label, ..slot }, &mut |this, ui| {
            let width = shared_width(ui, 3);
            for (index, axis) in ["x", "y", "z"].into_iter().enumerate() {
                if scalars::drag(ui, &slot.path.key(axis).to_string(), width, &mut degrees[index]) {
                    let edited = Quat::from_euler(Vec3::from(degrees.map(f32::to_radians)));
                    ui.data_mut(|data| data.insert_temp(id, (edited, degrees)));
                    set_floats(value, edited.to_array());
                    this.act(&slot.path.index(index), Action::Set(Value::F32(degrees[index])));
                }
            }
        });
    }

    /// A swatch that opens a picker, and a box for the colour as hex digits or as linear numbers.
    pub(super) fn color(&mut self, ui: &mut Ui, slot: Slot<'_>, value: &mut Value) {
        let (Some(old), name) = (floats(value), &slot.path.to_string()) else { return };
        let numbers = old.map(|channel| channel.to_string()).join(", ");
        self.row(ui, slot, &mut |this, ui| {
            // The picker ends at white, so the brightness of a brighter colour is kept apart.
            let brightness = old[..3].iter().copied().fold(1.0, f32::max);
            let mut new = [old[0] / brightness, old[1] / brightness, old[2] / brightness, old[3]];
            let swatch = named(ui.color_edit_button_rgba_unmultiplied(&mut new), name);
            let mut spelled = None;
            if swatch.on_hover_text(&numbers).changed() {
                new[..3].iter_mut().for_each(|channel| *channel *= brightness);
                set_floats(value, new);
                let tidy = |channel: f32| Value::F32((channel * 1e3).round() / 1e3);
                spelled = Some(hex(new).map_or(Value::List(new.map(tidy).into()), Value::String));
            }

            let parse = |text: &str| match (text.starts_with('#'), parse_color(text)) {
                // Reading the scene file checks the text, and explains what is wrong with it.
                (true, _) if this.source.is_some() => Some((old, Value::String(text.to_owned()))),
                (_, color) => color.map(|it| (it, Value::List(it.map(Value::F32).into()))),
            };
            let (width, text) = (ui.available_width(), hex(old).unwrap_or(numbers.clone()));
            if let Some((new, typed)) =
                scalars::typed(ui, &format!("{name} text"), width, text, &parse)
            {
                set_floats(value, new);
                spelled = Some(typed);
            }
            if let Some(spelled) = spelled {
                this.act(slot.path, Action::Set(spelled));
            }
        });
    }
}

/// A colour as `#rrggbb` or `#rrggbbaa`, unless it is brighter than white.
fn hex([r, g, b, a]: [f32; 4]) -> Option<String> {
    let [red, green, blue, _] = Rgba::from_rgb(r, g, b).to_srgba_unmultiplied();
    let alpha = (a < 1.0).then(|| format!("{:02x}", ecolor::linear_u8_from_linear_f32(a)));
    let text = format!("#{red:02x}{green:02x}{blue:02x}{}", alpha.unwrap_or_default());
    (r.max(g).max(b) <= 1.0).then_some(text)
}

/// Reads what [`hex`] writes, or three or four numbers with commas.
fn parse_color(text: &str) -> Option<[f32; 4]> {
    if let Some(digits) = text.strip_prefix('#') {
        let rgba = match (digits.len(), u32::from_str_radix(digits, 16).ok()?) {
            (6, rgb) => rgb << 8 | 0xff,
            (8, rgba) => rgba,
            _ => return None,
        };
        return Some(
            Color { a: f32::from(rgba as u8) / 255.0, ..Color::hex(rgba >> 8) }.to_array(),
        );
    }
    let numbers = text.split(',').map(|number| number.trim().parse().ok());
    match numbers.collect::<Option<Vec<f32>>>()?[..] {
        [r, g, b] => Some([r, g, b, 1.0]),
        [r, g, b, a] => Some([r, g, b, a]),
        _ => None,
    }
}

fn shared_width(ui: &Ui, boxes: usize) -> f32 {
    let gap = ui.spacing().item_spacing.x;
    ((ui.available_width() + gap) / boxes as f32 - gap).floor()
}
