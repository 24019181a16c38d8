//! Small parts that the panels share.

use std::time::Duration;

use dotwork_ecs::Entity;
use egui::{
    Align, AsIdSalt, Color32, Label, Layout, Pos2, Response, RichText, Role, Sense, Shape, Stroke,
    TextEdit, Ui, UiBuilder, WidgetInfo, WidgetText, vec2,
};

use super::list;
use super::theme::{self, ROW};

/// A box for a search, as wide as there is room. The hint also names it.
pub(super) fn search_box(ui: &mut Ui, text: &mut String, hint: &str) -> Response {
    let edit = TextEdit::singleline(text).id_salt(hint).hint_text(hint);
    named(ui.add(edit.desired_width(f32::INFINITY)), hint)
}

/// Whether the text has each word of the search, in any case.
pub(super) fn matches(text: &str, search: &str) -> bool {
    search.is_empty() || {
        let text = text.to_lowercase();
        search.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

/// Names a widget that shows no name, for screen readers and tests.
pub(super) fn named(response: Response, name: impl Into<String>) -> Response {
    response.accessible_name(name)
}

/// A remark, which wraps.
pub(super) fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

/// A message in which the names between backticks stand out.
pub(super) fn sentence(text: &str, color: Color32) -> WidgetText {
    let mut job = egui::text::LayoutJob::default();
    for (part, color) in text.split('`').zip([color, theme::TEXT].into_iter().cycle()) {
        job.append(part, 0.0, egui::TextFormat::simple(theme::font(), color));
    }
    job.into()
}

/// Text on one line. What does not fit is in its tooltip.
pub(super) fn cut(ui: &mut Ui, text: impl Into<WidgetText>) -> Response {
    ui.add(Label::new(text).truncate())
}

/// Text on one line that leads somewhere.
pub(super) fn link(ui: &mut Ui, text: impl Into<String>) -> Response {
    let text = text.into();
    let label = Label::new(RichText::new(&text).color(theme::ACCENT)).sense(Sense::click());
    let wraps = ui.layout().main_wrap();
    let response = ui.add(if wraps { label.extend() } else { label.truncate() });
    response.widget_info(|| WidgetInfo::labeled(Role::Link, true, &text));
    if response.hovered() || response.has_focus() {
        ui.painter().hline(response.rect.x_range(), response.rect.bottom(), (1.0, theme::ACCENT));
    }
    response.on_hover_cursor(egui::CursorIcon::PointingHand)
}

/// A titled part of a panel, which can be folded.
pub(super) fn section(ui: &mut Ui, title: &str, body: impl FnOnce(&mut Ui)) {
    section_with(ui, title, |ui| _ = cut(ui, RichText::new(title).strong()), body);
}

/// A [`section`] with widgets in its header.
pub(super) fn section_with(
    ui: &mut Ui,
    name: &str,
    header: impl FnOnce(&mut Ui),
    body: impl FnOnce(&mut Ui),
) {
    let id = ui.make_persistent_id(name);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW + 2.0), Sense::hover());
    let bar = ui.interact(rect, id, Sense::CLICK);
    ui.painter().rect_filled(rect, 3.0, theme::HEADER);
    let was_open = ui.data(|data| data.get_temp(id)).unwrap_or(true);
    let mut strip = list::strip(ui, (name, "header"), rect.shrink2(vec2(4.0, 0.0)), Align::Min);
    let is_open = was_open ^ (fold_arrow(&mut strip, was_open, name) || bar.clicked());
    header(&mut strip);
    if is_open != was_open {
        ui.data_mut(|data| data.insert_temp(id, is_open));
    }
    if is_open {
        indented(ui, (name, "body"), 6.0, body);
    }
    ui.add_space(2.0);
}

/// Has the next [`section`] of this name start folded.
pub(super) fn start_folded(ui: &Ui, name: &str) {
    let id = ui.make_persistent_id(name);
    ui.data_mut(|data| _ = data.get_temp_mut_or(id, false));
}

pub(super) fn indented(ui: &mut Ui, salt: impl AsIdSalt, by: f32, body: impl FnOnce(&mut Ui)) {
    let room = ui.available_rect_before_wrap();
    let builder = UiBuilder::new().scope_id(ui.make_persistent_id(salt));
    ui.scope_builder(builder.max_rect(room.with_min_x(room.left() + by)), body);
}

/// A name, and widgets beside it. Those of all rows line up, however deep each row is nested.
pub(super) fn field_row<R>(ui: &mut Ui, label: &str, value: impl FnOnce(&mut Ui) -> R) -> R {
    field_row_with(ui, label, |ui| _ = cut(ui, label), value)
}

/// A [`field_row`] with widgets in place of the name.
pub(super) fn field_row_with<R>(
    ui: &mut Ui,
    label: &str,
    name: impl FnOnce(&mut Ui),
    value: impl FnOnce(&mut Ui) -> R,
) -> R {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW - 2.0), Sense::hover());
    let divide = divide(ui);
    name(&mut list::strip(ui, (label, "name"), rect.with_max_x(divide - 4.0), Align::Min));
    let mut strip = list::strip(ui, (label, "value"), rect.with_min_x(divide), Align::Min);
    strip.spacing_mut().item_spacing.x = 3.0;
    strip.name_inputs(label, value)
}

/// Where the names of fields end and their values start.
fn divide(ui: &Ui) -> f32 {
    let room = ui.max_rect();
    (room.right() - ui.clip_rect().width() * 0.56).max(room.left() + 30.0)
}

/// A cross at the end of the name of the [`field_row`] that starts at `top`.
pub(super) fn remove_button(ui: &mut Ui, top: f32, name: &str) -> bool {
    let rect =
        egui::Rect::from_min_size(egui::pos2(divide(ui) - ROW, top), vec2(ROW - 2.0, ROW - 2.0));
    let response = ui.interact(rect, ui.make_persistent_id((name, "remove")), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Remove {name}")));
    let color = if response.hovered() { theme::ERROR } else { theme::WEAK };
    ui.painter().text(rect.center(), egui::Align2::CENTER_CENTER, "×", theme::font(), color);
    response.on_hover_text("Remove").clicked()
}

/// Widgets from the right end of a line, and then others in the room that they leave.
pub(super) fn split_line(ui: &mut Ui, right: impl FnOnce(&mut Ui), left: impl FnOnce(&mut Ui)) {
    let size = vec2(ui.available_width(), ROW);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        right(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), left);
    });
}

#[derive(Clone, Copy)]
pub(super) enum Arrow {
    Up,
    Down,
    Right,
}

pub(super) fn paint_arrow(ui: &Ui, center: Pos2, arrow: Arrow, color: Color32) {
    let ahead = match arrow {
        Arrow::Up => vec2(0.0, -1.0),
        Arrow::Down => vec2(0.0, 1.0),
        Arrow::Right => vec2(1.0, 0.0),
    };
    let (base, side) = (center - ahead * 2.5, ahead.rot90() * 4.0);
    let corners = vec![center + ahead * 3.0, base - side, base + side];
    ui.painter().add(Shape::convex_polygon(corners, color, Stroke::NONE));
}

/// The width of a [`fold_arrow`], and of one level of a tree.
pub(super) const FOLD_WIDTH: f32 = 12.0;

/// The triangle that folds and unfolds `name`. It says whether it was clicked.
pub(super) fn fold_arrow(ui: &mut Ui, is_open: bool, name: &str) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(FOLD_WIDTH, ROW - 2.0), Sense::click());
    let (arrow, verb) = if is_open { (Arrow::Down, "Fold") } else { (Arrow::Right, "Unfold") };
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {name}")));
    let color = if response.hovered() { theme::TEXT } else { theme::WEAK };
    paint_arrow(ui, rect.center(), arrow, color);
    response.clicked()
}

/// The start of a tree's row. `is_open` is nothing for a leaf. It says whether to fold or unfold.
pub(super) fn branch(ui: &mut Ui, depth: usize, is_open: Option<bool>, name: &str) -> bool {
    ui.spacing_mut().item_spacing.x = 4.0;
    // The deepest rows stay in sight.
    ui.add_space((depth as f32 * FOLD_WIDTH).min(ui.available_width() * 0.6));
    match is_open {
        Some(is_open) => fold_arrow(ui, is_open, name),
        None => {
            ui.add_space(FOLD_WIDTH + 4.0);
            false
        }
    }
}

/// A bar that fills the room, with text on it.
pub(super) fn meter(ui: &mut Ui, share: f32, text: &str) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    let filled = rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0));
    let painter = ui.painter();
    painter.rect_filled(rect, 2.0, theme::BAR);
    painter.rect_filled(filled, 2.0, Color32::from_rgb(0x35, 0x66, 0x9c));
    let align = egui::Align2::CENTER_CENTER;
    painter.text(rect.center(), align, text, theme::small_font(), theme::TEXT);
}

/// Such as `1,048,576`.
pub(super) fn count(number: impl ToString) -> String {
    let mut text = number.to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// Such as `1 entity` and `2,000 entities`.
pub(super) fn counted(number: usize, one: &str, many: &str) -> String {
    format!("{} {}", count(number), if number == 1 { one } else { many })
}

pub(super) fn bytes(bytes: usize) -> String {
    match bytes as f64 {
        size if size < 1024.0 => format!("{bytes} B"),
        size if size < 1024.0 * 1024.0 => format!("{:.1} KiB", size / 1024.0),
        size => format!("{:.1} MiB", size / (1024.0 * 1024.0)),
    }
}

pub(super) fn duration(time: Duration) -> String {
    match time.as_secs_f64() * 1e6 {
        micros if micros < 10.0 => format!("{micros:.1} µs"),
        micros if micros < 1000.0 => format!("{micros:.0} µs"),
        micros => format!("{:.2} ms", micros / 1e3),
    }
}

/// Reads a handle such as `12v1`.
pub(super) fn parse_entity(text: &str) -> Option<Entity> {
    let (index, generation) = text.split_once('v')?;
    let generation = generation.parse().ok().filter(|&at| at <= Entity::MAX_GENERATION)?;
    Some(Entity::from_parts(index.parse().ok()?, generation))
}
