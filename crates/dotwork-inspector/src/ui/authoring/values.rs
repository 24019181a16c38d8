//! A row for each source value. Each widget is named by its value's path.

use dotwork_bake::field::Value;
use dotwork_editor::edit::{Edit, SourceValue, ValueKind};
use egui::{ComboBox, RichText, Ui};

use super::Request;
use super::numbers::{color, number, slider};
use crate::ui::fields::{pages, scalars};
use crate::ui::theme;
use crate::ui::widgets::{self, field_row_with, named};

pub(super) struct Values {
    pub request: Option<Request>,
}

impl Values {
    pub fn ask(&mut self, edit: Edit) {
        self.request = Some(Request::Edit(edit));
    }

    /// Rows under a title that folds.
    pub fn group(&mut self, ui: &mut Ui, title: &str, starts_open: bool, values: &[SourceValue]) {
        let mut is_open = starts_open;
        let name = |ui: &mut Ui| {
            is_open = fold(ui, title, starts_open);
            widgets::cut(ui, title);
        };
        let changed = values.iter().filter(|value| value.default.as_ref() != Some(&value.value));
        let changed: Vec<_> = changed.map(summary).collect();
        field_row_with(ui, title, name, |ui| weak(ui, &changed.join(", ")));
        if is_open {
            nested(ui, title, |ui| values.iter().for_each(|value| self.row(ui, value, false)));
        }
    }

    /// An item of a list or map `is_removable`.
    pub fn row(&mut self, ui: &mut Ui, value: &SourceValue, is_removable: bool) {
        if value.is_hidden {
            return;
        }
        let (path, top) = (&value.path.to_string(), ui.cursor().top());
        let folds = value.value != Value::Nothing
            && matches!(value.kind, ValueKind::Struct | ValueKind::List { .. } | ValueKind::Map);
        let mut is_open = matches!(value.kind, ValueKind::Choice(_));
        let name = |ui: &mut Ui| {
            is_open |= folds && fold(ui, path, value.is_set_here);
            label(ui, value);
        };
        let mut edit = field_row_with(ui, path, name, |ui| self.editor(ui, path, value));
        // Removing it from the file brings back its default, or its prefab's value.
        let can_reset = value.is_set_here && value.default.is_some();
        if (is_removable || can_reset) && widgets::remove_button(ui, top, path) {
            edit = Some(Edit::Remove(value.path.clone()));
        }
        if let Some(edit) = edit {
            self.ask(edit);
        }
        // A variant's fields go straight below its name.
        let children = match (&value.kind, &value.children[..]) {
            (ValueKind::Choice(_), [data]) if data.kind == ValueKind::Struct => &data.children,
            _ => &value.children,
        };
        if is_open && !children.is_empty() {
            let shrinks = matches!(value.kind, ValueKind::List { can_grow: true } | ValueKind::Map);
            nested(ui, path, |ui| {
                let page =
                    if shrinks { pages(ui, path, children.len()) } else { 0..children.len() };
                children[page].iter().for_each(|child| self.row(ui, child, shrinks));
            });
        }
    }

    fn editor(&mut self, ui: &mut Ui, name: &str, value: &SourceValue) -> Option<Edit> {
        let (path, width) = (&value.path, ui.available_width());
        let set = |new| Edit::Set(path.clone(), new);
        let typed = |ui: &mut Ui, name: &str, width, text: &str| {
            scalars::typed(ui, name, width, text.to_owned(), |text| Some(text.to_owned()))
        };
        match (&value.kind, &value.value) {
            (_, Value::Nothing) => {
                weak(ui, "none");
                named(ui.button("Set"), format!("Set {name}"))
                    .clicked()
                    .then(|| Edit::Add(path.clone()))
            }
            (ValueKind::Bool, &Value::Bool(mut flag)) => {
                named(ui.checkbox(&mut flag, ""), name).changed().then(|| set(Value::Bool(flag)))
            }
            (ValueKind::Integer { .. } | ValueKind::Float, _) => {
                let slid = slider(ui, name, value);
                number(ui, name, ui.available_width(), value).or(slid).map(set)
            }
            (ValueKind::Vector, _) => {
                let gap = ui.spacing().item_spacing.x;
                let width = ((width + gap) / value.children.len() as f32 - gap).floor();
                let edits = value.children.iter().filter_map(|part| {
                    let new = number(ui, &part.path.to_string(), width, part)?;
                    Some(Edit::Set(part.path.clone(), new))
                });
                edits.fold(None, |_, edit| Some(edit))
            }
            (ValueKind::Color, Value::List(channels)) => color(ui, name, channels).map(set),
            (ValueKind::Text, Value::Text(text)) => {
                typed(ui, name, width, text).map(Value::Text).map(set)
            }
            (ValueKind::Object, &Value::Object(id)) => {
                let new = typed(ui, name, width - 40.0, &value.text);
                if named(widgets::link(ui, "show"), format!("Show {name}")).clicked() {
                    self.request = Some(Request::Choose(id));
                }
                new.map(Value::Text).map(set)
            }
            (ValueKind::File, _) => typed(ui, name, width, &value.text).map(Value::Text).map(set),
            (ValueKind::Mesh(shapes), _) => {
                let new = typed(ui, name, width - 34.0, &value.text);
                let shape = choice(ui, &format!("{name} shapes"), "", &value.text, shapes);
                new.or(shape).map(Value::Text).map(set)
            }
            (ValueKind::Choice(variants), _) => {
                choice(ui, name, &value.text, &value.text, variants)
                    .map(|v| Edit::Choose(path.clone(), v))
            }
            (&ValueKind::List { can_grow }, _) => {
                weak(ui, &widgets::counted(value.children.len(), "item", "items"));
                let adds = can_grow && named(ui.button("Add"), format!("Add to {name}")).clicked();
                adds.then(|| Edit::Add(path.index(value.children.len())))
            }
            (ValueKind::Map, _) => {
                weak(ui, "add:");
                let key = typed(ui, &format!("Add to {name}"), ui.available_width(), "");
                key.filter(|key| !key.is_empty()).map(|key| Edit::Add(path.key(&key)))
            }
            (ValueKind::Struct, _) => None,
            (_, other) => {
                weak(ui, &format!("{other:?}"));
                None
            }
        }
    }
}

/// The name, which is dim unless the file sets the value.
fn label(ui: &mut Ui, value: &SourceValue) {
    let color = if value.is_set_here { theme::TEXT } else { theme::WEAK };
    let is_item = value.name.parse::<usize>().is_ok();
    let name = if is_item { format!("[{}]", value.name) } else { value.name.clone() };
    widgets::cut(ui, RichText::new(name).color(color)).on_hover_ui(|ui| {
        let range = value.range.map(|range| format!("It must be {range}."));
        let origin = match value.is_set_here {
            true => "Set in the file.",
            false => "A default, or from the prefab or model.",
        };
        let lines = [value.docs, range.as_deref().unwrap_or_default(), origin];
        lines.into_iter().filter(|line| !line.is_empty()).for_each(|line| _ = ui.label(line));
    });
}

fn summary(value: &SourceValue) -> String {
    match value.value {
        Value::Bool(false) => format!("not {}", value.name),
        Value::Integer(number) => format!("{} {number}", value.name),
        _ => value.name.clone(),
    }
}

/// A fold arrow that remembers. It says whether it is open.
fn fold(ui: &mut Ui, name: &str, starts_open: bool) -> bool {
    let id = ui.make_persistent_id((name, "open"));
    ui.spacing_mut().item_spacing.x = 1.0;
    let was_open = ui.data(|data| data.get_temp(id)).unwrap_or(starts_open);
    if !widgets::fold_arrow(ui, was_open, name) {
        return was_open;
    }
    ui.data_mut(|data| data.insert_temp(id, !was_open));
    !was_open
}

fn nested(ui: &mut Ui, name: &str, rows: impl FnOnce(&mut Ui)) {
    widgets::indented(ui, name, widgets::FOLD_WIDTH + 1.0, rows);
}

fn weak(ui: &mut Ui, text: &str) {
    widgets::cut(ui, RichText::new(text).weak());
}

/// A menu that shows `title`. It gives a newly picked option.
fn choice(ui: &mut Ui, name: &str, title: &str, chosen: &str, options: &[&str]) -> Option<String> {
    let mut picked = None;
    let menu = ComboBox::from_id_salt(name).selected_text(title).width(ui.available_width());
    let menu = menu.truncate().show_ui(ui, |ui| {
        for &option in options {
            if ui.selectable_label(option == chosen, option).clicked() && option != chosen {
                picked = Some(option.to_owned());
            }
        }
    });
    named(menu.response, name);
    picked
}
