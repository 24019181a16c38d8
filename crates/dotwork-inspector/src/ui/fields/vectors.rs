//! Editors for vectors, rotations and colours. Each says whether it changed its value.

use dotwork_describe::{RecordValue, Style, Value};
use dotwork_math::{Quat, Vec3};
use egui::Ui;

use super::scalars;
use crate::ui::widgets::named;

/// Whether all of a record fits on one line.
pub(super) fn is_vector(record: &RecordValue) -> bool {
    let is_scalar = |(_, value): &(_, Value)| !matches!(value, Value::Struct(_));
    record.style == Style::Vector && record.fields.iter().all(is_scalar)
}

pub(super) fn vector(ui: &mut Ui, name: &str, record: &mut RecordValue) -> bool {
    if let Some([x, y, z, w]) = four_floats(record, "Quat") {
        let edited = rotation(ui, name, Quat { x, y, z, w });
        return edited.map(|Quat { x, y, z, w }| set_floats(record, [x, y, z, w])).is_some();
    }
    let (width, mut is_changed) = (shared_width(ui, record.fields.len()), false);
    for (axis, value) in &mut record.fields {
        is_changed |= scalars::edit(ui, &format!("{name}.{axis}"), width, value);
    }
    is_changed
}

/// A swatch that opens a picker, if the record is a colour.
pub(super) fn swatch(ui: &mut Ui, name: &str, record: &mut RecordValue) -> bool {
    let Some(mut color) = four_floats(record, "Color") else { return false };
    let is_changed = named(ui.color_edit_button_rgba_unmultiplied(&mut color), name).changed();
    if is_changed {
        set_floats(record, color);
    }
    is_changed
}

/// Euler angles in degrees.
fn rotation(ui: &mut Ui, name: &str, rotation: Quat) -> Option<Quat> {
    // Several sets of angles give one rotation, so the set that was last typed is kept.
    let id = ui.make_persistent_id(name);
    let kept = ui.data(|data| data.get_temp::<(Quat, [f32; 3])>(id));
    let mut degrees = match kept {
        Some((made, degrees)) if made == rotation => degrees,
        _ => rotation.to_euler().to_array().map(|angle| (angle.to_degrees() * 1e3).round() / 1e3),
    };
    let (width, mut is_changed) = (shared_width(ui, 3), false);
    for (axis, angle) in ["x", "y", "z"].into_iter().zip(&mut degrees) {
        is_changed |= scalars::drag(ui, &format!("{name}.{axis}"), width, angle);
    }
    let edited = is_changed.then(|| Quat::from_euler(Vec3::from(degrees.map(f32::to_radians))))?;
    ui.data_mut(|data| data.insert_temp(id, (edited, degrees)));
    Some(edited)
}

fn shared_width(ui: &Ui, boxes: usize) -> f32 {
    let gap = ui.spacing().item_spacing.x;
    ((ui.available_width() + gap) / boxes as f32 - gap).floor()
}

pub(super) fn four_floats(record: &RecordValue, type_name: &str) -> Option<[f32; 4]> {
    use Value::F32;
    match record.fields[..] {
        [(_, F32(a)), (_, F32(b)), (_, F32(c)), (_, F32(d))] if &*record.name == type_name => {
            Some([a, b, c, d])
        }
        _ => None,
    }
}

fn set_floats(record: &mut RecordValue, floats: [f32; 4]) {
    record.fields.iter_mut().zip(floats).for_each(|(field, float)| field.1 = Value::F32(float));
}
