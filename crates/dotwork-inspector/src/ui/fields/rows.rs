//! The row that each value has: its name, its tooltip, its fold arrow and its cross.

use dotwork_describe::{FieldPath, Record, RecordValue};
use egui::{Button, ComboBox, RichText, Ui};

use super::{Action, Slot, ValueEditor};
use crate::ui::theme;
use crate::ui::widgets::{self, named};

/// Draws the widgets beside a row's name.
type Contents<'c, 'a, 'w> = &'c mut dyn FnMut(&mut ValueEditor<'a, 'w>, &mut Ui);

impl<'a, 'w> ValueEditor<'a, 'w> {
    pub(super) fn row(&mut self, ui: &mut Ui, slot: Slot<'_>, contents: Contents<'_, 'a, 'w>) {
        self.draw_row(ui, slot, None, contents);
    }

    /// A row that folds. It says whether it is open. What a scene file leaves out starts folded.
    pub(super) fn group(
        &mut self,
        ui: &mut Ui,
        slot: Slot<'_>,
        starts_open: bool,
        contents: Contents<'_, 'a, 'w>,
    ) -> bool {
        self.draw_row(ui, slot, self.is_set_here(slot.path).or(Some(starts_open)), contents)
    }

    fn draw_row(
        &mut self,
        ui: &mut Ui,
        slot: Slot<'_>,
        starts_open: Option<bool>,
        contents: Contents<'_, 'a, 'w>,
    ) -> bool {
        let (path, top, mut is_open) = (&slot.path.to_string(), ui.cursor().top(), false);
        let is_set_here = self.is_set_here(slot.path);
        let name = |ui: &mut Ui| {
            is_open = starts_open.is_some_and(|starts_open| fold(ui, path, starts_open));
            label(ui, slot, is_set_here);
        };
        widgets::field_row_with(ui, slot.label, name, |ui| {
            if slot.is_optional
                && named(ui.checkbox(&mut true, ""), format!("{path} is set")).changed()
            {
                self.act(slot.path, Action::Clear);
            }
            contents(self, ui);
        });
        if slot.can_remove && widgets::remove_button(ui, top, path) {
            self.act(slot.path, Action::Remove);
        }
        is_open
    }
}

/// The name, which is dim if a scene file leaves the value out.
fn label(ui: &mut Ui, slot: Slot<'_>, is_set_here: Option<bool>) {
    let (color, origin) = match is_set_here {
        None => (theme::TEXT, ""),
        Some(true) => (theme::TEXT, "Set in the file."),
        Some(false) => (theme::WEAK, "A default, or from the prefab or model."),
    };
    let response = widgets::cut(ui, RichText::new(slot.label).color(color));
    let range = slot.notes.range.map(|range| format!("It must be {range}.")).unwrap_or_default();
    let lines = [slot.notes.docs, &range, origin].into_iter().filter(|line| !line.is_empty());
    if lines.clone().next().is_some() {
        response.on_hover_ui(|ui| lines.for_each(|line| _ = ui.label(line)));
    }
}

/// A fold arrow that remembers its state. It says whether it is open.
pub(in crate::ui) fn fold(ui: &mut Ui, name: &str, starts_open: bool) -> bool {
    let id = ui.make_persistent_id((name, "open"));
    ui.spacing_mut().item_spacing.x = 1.0;
    let was_open = ui.data(|data| data.get_temp(id)).unwrap_or(starts_open);
    if !widgets::fold_arrow(ui, was_open, name) {
        return was_open;
    }
    ui.data_mut(|data| data.insert_temp(id, !was_open));
    !was_open
}

/// Indents the rows of the parts of the value at `path`.
pub(in crate::ui) fn nested(ui: &mut Ui, path: &FieldPath, rows: impl FnOnce(&mut Ui)) {
    widgets::indented(ui, path, widgets::FOLD_WIDTH + 1.0, rows);
}

pub(in crate::ui) fn summary(ui: &mut Ui, text: &str) {
    widgets::cut(ui, RichText::new(text).weak());
}

/// A menu that shows `title`. If a variant other than `chosen` is picked, it gives a value of that.
pub(super) fn variant_menu(
    ui: &mut Ui,
    name: &str,
    title: &str,
    chosen: &str,
    variants: &[Record],
) -> Option<RecordValue> {
    let mut picked = None;
    let menu = ComboBox::from_id_salt(name).selected_text(title).width(ui.available_width());
    let menu = menu.truncate().show_ui(ui, |ui| {
        for variant in variants {
            let blank = RecordValue::blank(variant, None, &mut |_| None);
            let button = Button::selectable(*variant.name == *chosen, &*variant.name);
            if ui.add_enabled(blank.is_some(), button).clicked() && *variant.name != *chosen {
                picked = blank;
            }
        }
    });
    named(menu.response, name);
    picked
}
