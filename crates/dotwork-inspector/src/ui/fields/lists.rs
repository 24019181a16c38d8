//! Editors for lists, buffers and maps.

use dotwork_describe::{Shape, Value};
use egui::Ui;

use super::{Fields, Place, blank, group, nested, summary};
use crate::ui::context::Cx;
use crate::ui::widgets::{self, field_row, named};

/// A long list shows this many elements at a time.
const PAGE: usize = 16;

/// Shows elements of a list, the first of which has the index `start`.
pub(in crate::ui) fn show_elements(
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

pub(in crate::ui) enum ListEdit {
    Changed,
    Removed(usize),
}

/// The buttons that turn the pages of a list. It gives the indices to show.
pub(in crate::ui) fn pages(ui: &mut Ui, name: &str, len: usize) -> std::ops::Range<usize> {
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
pub(in crate::ui) fn add_button(ui: &mut Ui, name: &str, element: &Shape) -> Option<Value> {
    let blank = blank::value(element)?;
    named(ui.button("Add"), format!("Add to {name}")).clicked().then_some(blank)
}

impl<'s> Fields<'_, '_, 's> {
    /// The place has the shape of an element.
    pub(super) fn list(
        &mut self,
        ui: &mut Ui,
        place: Place<'_, 's>,
        values: &mut Vec<Value>,
        grows: bool,
    ) {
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
    pub(super) fn map(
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
