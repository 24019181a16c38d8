//! Editors for lists, buffers and maps.

use dotwork_describe::{FieldPath, Shape, Value};
use egui::Ui;

use super::rows::{nested, summary};
use super::{Action, Slot, ValueEditor, scalars};
use crate::ui::widgets::{self, field_row, named};

/// A long list shows this many elements at a time.
const PAGE: usize = 16;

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
    let blank = Value::blank(element, None, &mut |_| None)?;
    named(ui.button("Add"), format!("Add to {name}")).clicked().then_some(blank)
}

impl ValueEditor<'_, '_> {
    /// A list, a set, an array or a tuple.
    pub(super) fn list(&mut self, ui: &mut Ui, slot: Slot<'_>, items: &mut Vec<Value>) {
        let name = &slot.path.to_string();
        let is_open = self.group(ui, slot, items.len() <= 4, &mut |this, ui| {
            summary(ui, &widgets::counted(items.len(), "element", "elements"));
            if let Shape::List(element) | Shape::Set(element) = slot.shape
                && let Some(new) = add_button(ui, name, element)
            {
                this.act(&slot.path.index(items.len()), Action::Add);
                items.push(new);
            }
        });
        if is_open {
            nested(ui, slot.path, |ui| {
                let page = pages(ui, name, items.len());
                let removed = self.elements(ui, slot, page.start, &mut items[page]);
                removed.map(|index| items.remove(index));
            });
        }
    }

    /// Shows some elements of the list in `slot`, the first of which has the index `start`. It gives
    /// the index of one to remove.
    pub fn elements(
        &mut self,
        ui: &mut Ui,
        slot: Slot<'_>,
        start: usize,
        items: &mut [Value],
    ) -> Option<usize> {
        let (can_remove, mut removed) =
            (matches!(slot.shape, Shape::List(_) | Shape::Set(_)), None);
        for (index, item) in (start..).zip(items) {
            let (label, path) = (&format!("[{index}]"), &slot.path.index(index));
            // A tuple has a shape for each element, and a list has one for all.
            let shape = slot.shape.parts().take(index + 1).last()?;
            self.value(ui, Slot { can_remove, ..slot.part(label, path, shape) }, item);
            removed = removed.or(self.is_removed(path).then_some(index));
        }
        removed
    }

    pub(super) fn map(
        &mut self,
        ui: &mut Ui,
        slot: Slot<'_>,
        [key_shape, shape]: [&Shape; 2],
        pairs: &mut Vec<(Value, Value)>,
    ) {
        let name = &slot.path.to_string();
        let is_open = self.group(ui, slot, pairs.len() <= 4, &mut |this, ui| {
            let hint = if this.source.is_some() { "; add:" } else { "" };
            summary(ui, &(widgets::counted(pairs.len(), "entry", "entries") + hint));
            if this.source.is_some() {
                let (name, width) = (&format!("Add to {name}"), ui.available_width());
                let parse = |key: &str| (!key.is_empty()).then(|| slot.path.key(key));
                if let Some(path) = scalars::typed(ui, name, width, String::new(), &parse) {
                    this.act(&path, Action::Add);
                }
            } else if let Some(value) = Value::blank(shape, None, &mut |_| None)
                && let Some(key) = add_button(ui, name, key_shape)
            {
                this.act(&slot.path.index(pairs.len()), Action::Add);
                pairs.push((key, value));
            }
        });
        if !is_open {
            return;
        }
        nested(ui, slot.path, |ui| {
            let mut removed = None;
            for index in pages(ui, name, pairs.len()) {
                // In a scene file a key is a name, and elsewhere it is a value to edit.
                if let ((Value::String(key), value), Some(_)) = (&mut pairs[index], self.source) {
                    let path = &slot.path.key(key);
                    self.value(ui, Slot { can_remove: true, ..slot.part(key, path, shape) }, value);
                    continue;
                }
                let ((key, value), path) = (&mut pairs[index], &slot.path.index(index));
                let key_path = &path.key("key");
                let key_slot = Slot { can_remove: true, ..Slot::new("key", key_path, key_shape) };
                widgets::indented(ui, index, 0.0, |ui| self.value(ui, key_slot, key));
                removed = removed.or(self.is_removed(key_path).then_some(index));
                nested(ui, path, |ui| self.value(ui, slot.part("value", path, shape), value));
            }
            removed.map(|index| pairs.remove(index));
        });
    }

    fn is_removed(&self, path: &FieldPath) -> bool {
        matches!(&self.action, Some((removed, Action::Remove)) if removed == path)
    }
}
