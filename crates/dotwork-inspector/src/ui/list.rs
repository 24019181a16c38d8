//! Lists that lay out only the rows in sight.
//!
//! A million rows are taller than an `f32` can count in pixels, so the place is kept in rows, and
//! the list has a scroll bar of its own.

use std::ops::Range;

use egui::{Align, AsIdSalt, Id, Layout, Rect, Response, Sense, Ui, UiBuilder, vec2};

use super::theme::{self, ROW};

pub(super) const BAR_WIDTH: f32 = 10.0;
const LEAST_HANDLE: f32 = 24.0;

/// A list that fills the room that is left.
pub(super) struct List {
    id: Id,
    rows: usize,
    revealed: Option<usize>,
}

impl List {
    pub fn new(ui: &Ui, salt: impl AsIdSalt, rows: usize) -> Self {
        Self { id: ui.make_persistent_id(salt), rows, revealed: None }
    }

    /// Scrolls to a row, if it is out of sight.
    pub fn reveal(self, revealed: Option<usize>) -> Self {
        Self { revealed, ..self }
    }

    /// `rows` adds one [`row`] for each index of the range.
    pub fn show(self, ui: &mut Ui, rows: impl FnOnce(&mut Ui, Range<usize>)) {
        let (whole, _) =
            ui.allocate_exact_size(ui.available_size().max(vec2(ROW, ROW)), Sense::hover());
        let (body, bar) = whole.split_left_right_at_x(whole.right() - BAR_WIDTH);
        let in_sight = f64::from(whole.height() / ROW);
        let last_top = (self.rows as f64 - in_sight).max(0.0);

        let mut top: f64 = ui.data(|data| data.get_temp(self.id)).unwrap_or_default();
        if let Some(row) = self.revealed.map(|row| row as f64)
            && !(top..top + in_sight - 1.0).contains(&row)
        {
            top = (row - in_sight / 2.0).round();
        }
        if last_top > 0.0 && ui.rect_contains_pointer(whole) {
            let wheel = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
            top -= f64::from(wheel / ROW);
        }
        top = top.clamp(0.0, last_top);
        if last_top > 0.0 {
            top = last_top * self.scroll_bar(ui, bar, top / last_top, in_sight);
        }
        ui.data_mut(|data| data.insert_temp(self.id, top));

        let shifted = body.translate(vec2(0.0, -(top.fract() as f32 * ROW).round()));
        let builder = UiBuilder::new().id_salt(self.id).max_rect(shifted);
        let mut inside = ui.new_child(builder.layout(Layout::top_down(Align::Min)));
        inside.shrink_clip_rect(body);
        inside.spacing_mut().item_spacing.y = 0.0;
        rows(&mut inside, top as usize..((top + in_sight).ceil() as usize).min(self.rows));
    }

    /// Draws the scroll bar at `place`, from 0 to 1, and returns where the user has moved it.
    fn scroll_bar(&self, ui: &Ui, bar: Rect, mut place: f64, in_sight: f64) -> f64 {
        let length = (bar.height() * (in_sight / self.rows as f64) as f32).max(LEAST_HANDLE);
        let travel = (bar.height() - length).max(1.0);
        let handle = |place: f64| {
            let corner = bar.left_top() + vec2(0.0, place as f32 * travel);
            Rect::from_min_size(corner, vec2(BAR_WIDTH, length))
        };
        let response = ui.interact(bar, self.id.with("bar"), Sense::DRAG);
        if let Some(pointer) = response.interact_pointer_pos() {
            if response.drag_started() && !handle(place).contains(pointer) {
                place = f64::from((pointer.y - bar.top() - length / 2.0) / travel);
            }
            place = (place + f64::from(response.drag_delta().y / travel)).clamp(0.0, 1.0);
        }
        let color =
            if response.hovered() || response.dragged() { theme::WEAK } else { theme::LINE };
        ui.painter().rect_filled(handle(place).shrink(2.0), 3.0, color);
        place
    }
}

/// A row of the full width. A click on it that none of its widgets takes is the row's.
pub(super) fn row(
    ui: &mut Ui,
    salt: impl AsIdSalt,
    is_selected: bool,
    contents: impl FnOnce(&mut Ui),
) -> Response {
    let id = ui.make_persistent_id(salt);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    let response = ui.interact(rect, id, Sense::CLICK);
    // Two rows share the line between them.
    if is_selected || ui.rect_contains_pointer(rect.with_max_y(rect.bottom() - 0.5)) {
        let fill = if is_selected { theme::SELECTED } else { theme::HOVERED };
        ui.painter().rect_filled(rect, 2.0, fill);
    }
    contents(&mut strip(ui, id, rect.shrink2(vec2(4.0, 0.0)), Align::Min));
    response
}

/// One line of widgets, from the left or from the right, that is cut off at the edge of `rect`.
pub(super) fn strip(ui: &mut Ui, salt: impl AsIdSalt, rect: Rect, from: Align) -> Ui {
    let layout = match from {
        Align::Max => Layout::right_to_left(Align::Center),
        _ => Layout::left_to_right(Align::Center),
    };
    let id = ui.make_persistent_id(salt);
    let mut strip = ui.new_child(UiBuilder::new().scope_id(id).max_rect(rect).layout(layout));
    strip.shrink_clip_rect(rect.expand(1.0));
    strip
}
