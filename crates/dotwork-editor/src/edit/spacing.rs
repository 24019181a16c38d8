//! The white space and comments around TOML values, kept in place as values come and go.
//!
//! `toml_edit` attaches a comment to the item after it. To a person, a comment at the end of a line
//! belongs to the item before it, and one on a line of its own belongs to no item.

use std::ops::Range;

use dotwork_describe::PathStep;
use toml_edit::{Decor, InlineTable, Item, RawString, Table, Value};

/// The text before each item of an inline list or table, and then the text before its closing bracket.
pub(super) struct Gaps(Vec<String>);

impl Gaps {
    /// Takes the gaps out of a list or table, so that items can be added or removed.
    pub(super) fn take(brackets: &mut Value) -> Self {
        let (has_comma, mut last) = match &*brackets {
            Value::Array(list) => (list.trailing_comma(), text(Some(list.trailing())).to_owned()),
            Value::InlineTable(it) => (it.trailing_comma(), text(Some(it.trailing())).to_owned()),
            _ => (false, String::new()),
        };
        let (mut gaps, mut count) = (Vec::new(), 0);
        for_each_item(brackets, &mut |_, _| count += 1);
        for_each_item(brackets, &mut |key, value| {
            gaps.push(text(key.map_or(value.prefix(), |key| key.prefix())).to_owned());
            if gaps.len() == count && !has_comma {
                last.insert_str(0, text(value.suffix()));
                value.set_suffix("");
            }
        });
        gaps.push(last);
        Self(gaps)
    }

    /// Gives the gaps back. They must have had the same changes as the items.
    pub(super) fn put(mut self, brackets: &mut Value) {
        let (last, has_items) = (self.0.pop().unwrap_or_default(), !self.0.is_empty());
        let mut gaps = self.0.into_iter();
        for_each_item(brackets, &mut |key, value| {
            value.set_suffix(text(value.suffix()).to_owned());
            key.unwrap_or(value).set_prefix(gaps.next().unwrap_or_default());
        });
        match brackets {
            Value::Array(list) => list.set_trailing(last),
            Value::InlineTable(table) => {
                table.set_trailing(last);
                table.set_trailing_comma(has_items && table.trailing_comma());
            }
            _ => {}
        }
    }

    /// Makes room for a new item. It gets a line of its own if the item before it has one.
    pub(super) fn insert(&mut self, item: usize, brackets: &Value) {
        let Some(previous) = item.checked_sub(1).map(|previous| &self.0[previous]) else {
            let pad = if brackets.is_inline_table() { " " } else { "" };
            if self.0[0].trim().is_empty() {
                self.0[0] = pad.to_owned();
            }
            return self.0.insert(0, pad.to_owned());
        };
        let gap = match (previous.rfind('\n'), self.0[item].find('\n')) {
            (Some(start), Some(end)) => {
                let indent = previous[start..].to_owned();
                self.0[item].drain(..end).collect::<String>() + &indent
            }
            _ => " ".to_owned(),
        };
        self.0.insert(item, gap);
    }

    /// Closes up around an item. If it had a line of its own, that goes, with its comment.
    pub(super) fn remove(&mut self, item: usize) {
        let (before, is_last) = (self.0.remove(item), item + 1 == self.0.len());
        let after = &mut self.0[item];
        match (before.rfind('\n'), after.find('\n')) {
            (Some(start), Some(end)) => after.replace_range(..end, &before[..start]),
            (None, None) if is_last && item == 0 => after.clear(),
            (None, newline) if is_last || newline.is_some() => {}
            _ => *after = before,
        }
    }
}

/// The positions of the items of an inline list or table that `path` leads to. A dotted key can
/// lead to several.
pub(super) fn items_at(brackets: &Value, path: &[PathStep]) -> Range<usize> {
    if let [PathStep::Index(index)] = *path {
        return index..index + 1;
    }
    let values = brackets.as_inline_table().map(InlineTable::get_values).unwrap_or_default();
    let keys = |at: usize| values[at].0.iter().map(|key| PathStep::Key(key.get().to_owned()));
    let is_inside = |&at: &usize| keys(at).collect::<Vec<_>>().starts_with(path);
    let start = (0..values.len()).find(is_inside).unwrap_or(0);
    start..start + (start..values.len()).take_while(is_inside).count()
}

/// Visits the decor of each item's key, if it has one, and that of its value, in the order of the text.
fn for_each_item(brackets: &mut Value, visit: &mut dyn FnMut(Option<&mut Decor>, &mut Decor)) {
    match brackets {
        Value::Array(list) => list.iter_mut().for_each(|item| visit(None, item.decor_mut())),
        Value::InlineTable(table) => {
            for (mut key, value) in table.iter_mut() {
                match is_dotted(value) {
                    true => for_each_item(value, visit),
                    false => visit(Some(key.leaf_decor_mut()), value.decor_mut()),
                }
            }
        }
        _ => {}
    }
}

/// Whether it is a table that is written as dotted keys, with no braces of its own.
pub(super) fn is_dotted(value: &Value) -> bool {
    value.as_inline_table().is_some_and(InlineTable::is_dotted)
}

/// The indentation of the last line below a table's header, or else that of the header.
pub(super) fn indent_of_lines(table: &Table) -> String {
    let values = table.get_values();
    let last_key = values.last().and_then(|(keys, _)| keys.last());
    indent(last_key.map_or(table.decor(), |key| key.leaf_decor())).to_owned()
}

/// A `[[table]]` with these entries, to follow `previous` and all the tables inside that.
pub(super) fn table_after(previous: &Table, entries: &InlineTable) -> Table {
    fn last_position(table: &Table) -> Option<isize> {
        let inside = table.iter().map(|(_, item)| match item {
            Item::ArrayOfTables(tables) => tables.iter().filter_map(last_position).max(),
            other => other.as_table().and_then(last_position),
        });
        inside.fold(table.position(), Option::max)
    }
    let (mut table, lines) = (entries.clone().into_table(), indent_of_lines(previous));
    table.set_position(last_position(previous));
    table.decor_mut().set_prefix(format!("\n{}", indent(previous.decor())));
    table.iter_mut().for_each(|(mut key, _)| key.leaf_decor_mut().set_prefix(&lines));
    table
}

fn indent(decor: &Decor) -> &str {
    text(decor.prefix()).rsplit('\n').next().unwrap_or_default()
}

pub(super) fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}
