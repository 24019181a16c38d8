//! Editors for numbers and colours. Each gives the new value, if there is one.

use std::ops::Bound;

use dotwork_bake::field::{Field, Value};
use dotwork_bake::schema::{Limit, Range};
use dotwork_editor::edit::{SourceValue, ValueKind};
use egui::{Rgba, Slider, SliderClamping, Ui, ecolor};

use crate::ui::fields::scalars;
use crate::ui::widgets::named;

/// The box beside a slider.
const NUMBER_WIDTH: f32 = 52.0;
/// A slider over a wider range than this gives the small numbers more room.
const WIDEST_LINEAR: f64 = 2000.0;

/// The range's ends, as far as it has them.
fn ends(range: Option<Range>) -> [Option<f64>; 2] {
    let end = |bound| match bound {
        Bound::Included(end) | Bound::Excluded(end) => Some(end),
        Bound::Unbounded => None,
    };
    range.map_or([None; 2], |range| [range.start, range.end].map(end))
}

/// A number of the same type as the value, if it is another and is allowed.
fn replacement(value: &SourceValue, number: f64) -> Option<Value> {
    let new = match value.value {
        Value::F32(_) => Value::F32(number as f32),
        Value::F64(_) => Value::F64(number),
        _ => Value::Integer(number.round() as i128),
    };
    (new != value.value && value.range.is_none_or(|range| range.contains(number))).then_some(new)
}

fn as_f64(value: &Value) -> f64 {
    match *value {
        Value::F32(number) => number.to_f64(),
        Value::F64(number) => number,
        Value::Integer(number) => number as f64,
        _ => 0.0,
    }
}

pub(super) fn slider(ui: &mut Ui, name: &str, value: &SourceValue) -> Option<Value> {
    let [Some(start), Some(end)] = ends(value.range) else { return None };
    let mut number = as_f64(&value.value);
    ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH - 3.0).max(20.0);
    let slider = Slider::new(&mut number, start..=end).show_value(false);
    let slider = slider.clamping(SliderClamping::Edits).logarithmic(end - start > WIDEST_LINEAR);
    let slider = if value.kind == ValueKind::Float { slider } else { slider.integer() };
    let is_changed = named(ui.add(slider), format!("{name} slider")).changed();
    replacement(value, number).filter(|_| is_changed)
}

pub(super) fn number(ui: &mut Ui, name: &str, width: f32, value: &SourceValue) -> Option<Value> {
    let (mut number, mut bounds) = (as_f64(&value.value), ends(value.range));
    match (&value.kind, &value.value) {
        (&ValueKind::Integer { min, max }, &Value::Integer(whole)) => {
            // A drag goes through an `f64`, which would round these.
            if max > u32::MAX.into() {
                let new =
                    scalars::typed(ui, name, width, whole.to_string(), |text| text.parse().ok());
                return new.map(Value::Integer);
            }
            let mut whole = whole as i64;
            scalars::drag(ui, name, width, &mut whole).then_some(())?;
            bounds = [bounds[0].or(Some(min as f64)), bounds[1].or(Some(max as f64))];
            number = whole as f64;
        }
        _ => scalars::drag(ui, name, width, &mut number).then_some(())?,
    }
    let [start, end] = bounds;
    replacement(value, number.max(start.unwrap_or(f64::MIN)).min(end.unwrap_or(f64::MAX)))
}

/// A swatch that opens a picker, and the colour as a file would have it.
pub(super) fn color(ui: &mut Ui, name: &str, channels: &[Value]) -> Option<Value> {
    let channels: Vec<_> = channels.iter().map(|channel| as_f64(channel) as f32).collect();
    let old: [f32; 4] = channels.try_into().ok()?;
    // The picker ends at white, so a brighter colour keeps its brightness apart.
    let brightness = old[..3].iter().copied().fold(1.0, f32::max);
    let mut new = [old[0] / brightness, old[1] / brightness, old[2] / brightness, old[3]];
    let is_picked = named(ui.color_edit_button_rgba_unmultiplied(&mut new), name).changed();
    let spell = |[r, g, b, a]: [f32; 4]| {
        if brightness > 1.0 {
            let tidy = |channel: f32| (channel * 1e3).round() / 1e3;
            return [r * brightness, g * brightness, b * brightness, a].map(tidy).to_value();
        }
        let [r, g, b, _] = Rgba::from_rgb(r, g, b).to_srgba_unmultiplied();
        let alpha = if a < 1.0 {
            format!("{:02x}", ecolor::linear_u8_from_linear_f32(a))
        } else {
            String::new()
        };
        Value::Text(format!("#{r:02x}{g:02x}{b:02x}{alpha}"))
    };
    let spelled = spell(new);
    let text = match &spelled {
        Value::Text(text) => text.clone(),
        _ => old.map(|channel| channel.to_string()).join(", "),
    };
    let parse = |text: &str| match text.starts_with('#') {
        true => Some(Value::Text(text.to_owned())),
        false => text
            .split(',')
            .map(|part| part.trim().parse().ok().map(Value::F32))
            .collect::<Option<_>>()
            .map(Value::List),
    };
    let typed = scalars::typed(ui, &format!("{name} text"), ui.available_width(), text, parse);
    typed.or(is_picked.then_some(spelled))
}
