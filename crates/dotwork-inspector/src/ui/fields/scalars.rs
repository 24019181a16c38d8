//! Editors for values with no parts. Each says whether it changed its value.

use std::fmt::Display;
use std::str::FromStr;

use dotwork_describe::{Entity, NumberRange, Value};
use egui::emath::Numeric;
use egui::{DragValue, Key, Slider, SliderClamping, TextEdit, Ui, vec2};

use crate::ui::theme::{self, ROW};
use crate::ui::widgets::{self, named};

/// The width of the box beside a slider.
const NUMBER_WIDTH: f32 = 52.0;
/// A slider over a wider range than this gives the small numbers more room.
const WIDEST_LINEAR: f64 = 2000.0;

/// Edits a number, flag or text in a box of this width. Other values are only shown.
pub(super) fn edit(
    ui: &mut Ui,
    name: &str,
    width: f32,
    value: &mut Value,
    range: Option<NumberRange>,
) -> bool {
    let mut new = value.clone();
    if !edit_freely(ui, name, width, &mut new) {
        return false;
    }
    match (range, as_number(&new)) {
        (Some(range), Some(number)) if !range.contains(number) => set_within(value, number, range),
        _ => {
            *value = new;
            true
        }
    }
}

/// A slider, if the value is a number and its range has two ends.
pub(super) fn slider(
    ui: &mut Ui,
    name: &str,
    value: &mut Value,
    range: Option<NumberRange>,
) -> bool {
    let (Some(range), Some(mut number)) = (range, as_number(value)) else { return false };
    let [Some(start), Some(end)] = range.ends() else { return false };
    ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH - 3.0).max(20.0);
    let slider = Slider::new(&mut number, start..=end).show_value(false);
    let slider = slider.clamping(SliderClamping::Edits).logarithmic(end - start > WIDEST_LINEAR);
    let slider = if value.as_integer().is_some() { slider.integer() } else { slider };
    named(ui.add(slider), format!("{name} slider")).changed() && set_within(value, number, range)
}

/// The number as a person reads it, so that `0.1_f32` is within a range that ends at 0.1.
fn as_number(value: &Value) -> Option<f64> {
    value.to_string().parse().ok()
}

/// Sets a number, or the end of the range that it is beyond, unless that end is excluded.
fn set_within(value: &mut Value, number: f64, range: NumberRange) -> bool {
    let [start, end] = range.ends();
    let number = number.max(start.unwrap_or(f64::MIN)).min(end.unwrap_or(f64::MAX));
    macro_rules! cast {
        ($($variant:ident)*) => {
            match value {
                $(Value::$variant(_) => Value::$variant(number as _),)*
                _ => Value::F64(number),
            }
        };
    }
    let new = cast!(U8 U16 U32 U64 U128 I8 I16 I32 I64 I128 F32);
    range.contains(number) && std::mem::replace(value, new) != *value
}

fn edit_freely(ui: &mut Ui, name: &str, width: f32, value: &mut Value) -> bool {
    match value {
        Value::Bool(flag) => named(ui.checkbox(flag, ""), name).changed(),
        Value::U8(number) => drag(ui, name, width, number),
        Value::U16(number) => drag(ui, name, width, number),
        Value::U32(number) => drag(ui, name, width, number),
        Value::I8(number) => drag(ui, name, width, number),
        Value::I16(number) => drag(ui, name, width, number),
        Value::I32(number) => drag(ui, name, width, number),
        Value::F32(number) => drag(ui, name, width, number),
        Value::F64(number) => drag(ui, name, width, number),
        // A drag goes through an `f64`, which would round these.
        Value::U64(number) => parsed(ui, name, width, number),
        Value::U128(number) => parsed(ui, name, width, number),
        Value::I64(number) => parsed(ui, name, width, number),
        Value::I128(number) => parsed(ui, name, width, number),
        Value::Char(letter) => parsed(ui, name, width, letter),
        Value::String(text) => parsed(ui, name, width, text),
        other => {
            widgets::cut(ui, egui::RichText::new(other.to_string()).weak());
            false
        }
    }
}

pub(super) fn drag<N: Numeric>(ui: &mut Ui, name: &str, width: f32, number: &mut N) -> bool {
    let (before, mut edited) = (number.to_f64(), *number);
    let digits = if width < 70.0 { 4 } else { 7 };
    let text = move |number: f64| match N::INTEGRAL {
        true => number.to_string(),
        false => rounded(number, digits),
    };
    // Leaving a box untouched must not round its value to what was shown.
    let parse = |typed: &str| typed.trim().parse().ok().filter(|_| typed != text(before));
    let speed = if N::INTEGRAL { 0.2 } else { (before.abs() * 0.005).clamp(0.01, 1e6) };
    let drag = DragValue::new(&mut edited)
        .speed(if speed.is_nan() { 0.01 } else { speed })
        .custom_formatter(move |number, _| text(number))
        .custom_parser(parse)
        .update_while_editing(false)
        .clamp_existing_to_range(false)
        .clip_text(true);
    let response = ui.add_sized(vec2(width.max(1.0), ROW - 2.0), drag);
    let is_changed = response.changed() && edited.to_f64().to_bits() != before.to_bits();
    named(response, name).on_hover_ui(|ui| _ = ui.label(before.to_string()));
    if is_changed {
        *number = edited;
    }
    is_changed
}

/// A number with about this many digits.
fn rounded(number: f64, digits: usize) -> String {
    let size = number.abs();
    if size == 0.0 {
        return "0".into();
    }
    if !(1e-3..10f64.powi(digits as i32 + 1)).contains(&size) {
        return format!("{number:.*e}", digits - 4);
    }
    let decimals = digits.saturating_sub(size.max(1.0).log10() as usize + 1);
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

fn parsed<T: FromStr + Display>(ui: &mut Ui, name: &str, width: f32, value: &mut T) -> bool {
    let typed = typed(ui, name, width, value.to_string(), &|text| text.parse().ok());
    typed.map(|typed| *value = typed).is_some()
}

pub(super) fn entity(ui: &mut Ui, name: &str, width: f32, entity: &mut Entity) -> bool {
    let shown = if entity.is_null() { "null".into() } else { entity.to_string() };
    let parse = |text: &str| match text.trim() {
        "" | "null" => Some(Entity::NULL),
        handle => widgets::parse_entity(handle),
    };
    typed(ui, name, width, shown, &parse).map(|typed| *entity = typed).is_some()
}

/// A box whose text is applied when the focus leaves it. Text that does not parse is red, and is dropped.
pub(super) fn typed<T>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    shown: String,
    parse: &dyn Fn(&str) -> Option<T>,
) -> Option<T> {
    let id = ui.make_persistent_id(name);
    let draft: Option<String> = ui.data(|data| data.get_temp(id));
    let is_wrong = draft.as_deref().is_some_and(|draft| parse(draft).is_none());
    let mut text = draft.clone().unwrap_or(shown);
    let edit = TextEdit::singleline(&mut text).id(id).margin(vec2(4.0, 1.0));
    let edit = edit.text_color_opt(is_wrong.then_some(theme::ERROR));
    let response = named(ui.add_sized(vec2(width.max(1.0), ROW - 2.0), edit), name);
    let is_edited = draft.is_some() || response.changed();
    if is_edited && response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    if draft.is_some() {
        ui.data_mut(|data| data.remove::<String>(id));
    }
    let counts = is_edited && response.lost_focus();
    (counts && !ui.input(|input| input.key_pressed(Key::Escape))).then(|| parse(&text))?
}
