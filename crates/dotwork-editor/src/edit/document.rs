//! Setting and removing the values of one object with `toml_edit`, in the style of its file.

use dotwork_describe::PathStep;
use toml_edit::{Array, Decor, DocumentMut, InlineTable, Item, Table, TomlError, Value};

use super::markers::{self, DROPPED};
use super::spacing::{self, Gaps};

/// A part of a scene file that holds the object to edit.
///
/// Paths start at that object. A method returns `None` if its path does not fit what is written.
pub(super) struct ObjectDocument {
    document: DocumentMut,
    index: usize,
}

/// Parses one TOML value, such as `{ speed = 2 }`.
pub(super) fn parse_value(text: &str) -> Result<Value, TomlError> {
    markers::add(text).parse()
}

impl ObjectDocument {
    /// `index` is the position of the object among those in the text.
    pub(super) fn parse(text: &str, index: usize) -> Option<Self> {
        let last_ending = if text.ends_with('\n') { "" } else { "\n" };
        Some(Self { document: markers::add(&format!("{text}{last_ending}")).parse().ok()?, index })
    }

    pub(super) fn text(&self) -> String {
        markers::remove(&self.document.to_string())
    }

    pub(super) fn contains(&mut self, path: &[PathStep]) -> bool {
        self.get(path).is_some()
    }

    /// The number of items, if there is a list at the path.
    pub(super) fn list_len(&mut self, path: &[PathStep]) -> Option<usize> {
        let list = self.get(path)?;
        list.as_array().map(Array::len).or(list.as_array_of_tables().map(|tables| tables.len()))
    }

    /// The item of a list of three that are all the same number.
    pub(super) fn repeated_item(&mut self, path: &[PathStep]) -> Option<Value> {
        let items: Vec<_> = self.get(path)?.as_array()?.iter().collect();
        let [x, y, z] = items[..] else { return None };
        (is_same_number(x, y) && is_same_number(y, z)).then(|| x.clone())
    }

    pub(super) fn set(&mut self, path: &[PathStep], value: Value) -> Option<()> {
        match (self.get(path), path.last()?) {
            (None, _) => self.insert(path, value)?,
            (Some(Item::Value(old)), _) if !spacing::is_dotted(old) => replace(old, value),
            // A `[[table]]` must keep its place in its list, so it is emptied and filled again.
            (Some(Item::Table(old)), PathStep::Index(_)) => {
                old.iter_mut().for_each(|(_, item)| drop_lines(item));
                self.reparse()?;
                for (key, value) in value.as_inline_table()? {
                    self.set(&[path, &[PathStep::Key(key.to_owned())]].concat(), value.clone())?;
                }
            }
            _ => self.erase(path).and_then(|()| self.insert(path, value))?,
        }
        self.reparse()
    }

    /// Removes a value, and keeps the table or list that held it.
    pub(super) fn remove(&mut self, path: &[PathStep]) -> Option<()> {
        self.erase(path)?;
        match path.split_last()? {
            (_, holder) if self.contains(holder) => Some(()),
            (PathStep::Key(_), holder) => self.set(holder, InlineTable::new().into()),
            (PathStep::Index(_), holder) => self.set(holder, Array::new().into()),
        }
    }

    fn reparse(&mut self) -> Option<()> {
        *self = Self::parse(&self.text(), self.index)?;
        Some(())
    }

    fn get(&mut self, path: &[PathStep]) -> Option<&mut Item> {
        let object = self.document.get_mut("object")?.get_mut(self.index)?;
        path.iter().try_fold(object, |item, step| match step {
            PathStep::Key(key) => item.as_table_like_mut()?.get_mut(key),
            PathStep::Index(index) => item.get_mut(*index),
        })
    }

    /// The length of the longest start of `path` that leads to something with brackets or a header
    /// of its own. Any further steps of the path are written as a dotted key.
    fn enclosing(&mut self, path: &[PathStep]) -> Option<usize> {
        (0..=path.len()).rfind(|&length| match self.get(&path[..length]) {
            Some(Item::Table(table)) => !table.is_dotted() && !table.is_implicit(),
            Some(Item::Value(value)) => !spacing::is_dotted(value),
            other => other.is_some(),
        })
    }

    fn insert(&mut self, path: &[PathStep], mut value: Value) -> Option<()> {
        let mut known = (0..path.len()).rfind(|&length| self.contains(&path[..length]))?;
        if known == 0 && path.len() > 1 && path[0] == PathStep::Key("overrides".to_owned()) {
            // A dotted key gives each overridden object a line of its own.
            let (object, mut overrides) = (self.get(&[])?, InlineTable::new());
            overrides.set_dotted(true);
            object.as_table_like_mut()?.insert("overrides", Item::Value(overrides.into()));
            known = 1;
        }
        for step in path[known + 1..].iter().rev() {
            let PathStep::Key(key) = step else { return None };
            value.decor_mut().clear();
            value = InlineTable::from_iter([(key, value)]).into();
        }
        value.decor_mut().clear();

        let start = self.enclosing(&path[..known])?;
        for length in start + 1..=known {
            // A table that only longer headers imply needs no header for one more value.
            self.get(&path[..length])?
                .as_table_mut()
                .into_iter()
                .for_each(|it| it.set_dotted(true));
        }
        let (gaps, indent) = match self.get(&path[..start])? {
            Item::Value(brackets) => (Some(Gaps::take(brackets)), None),
            other => (None, other.as_table().map(spacing::indent_of_lines)),
        };
        match (self.get(&path[..known])?, &path[known]) {
            (Item::Value(Value::Array(list)), &PathStep::Index(index)) if index == list.len() => {
                list.push_formatted(value);
            }
            (Item::ArrayOfTables(list), &PathStep::Index(index)) if index == list.len() => {
                list.push(spacing::table_after(list.iter().last()?, value.as_inline_table()?));
            }
            (holder, PathStep::Key(key)) => {
                let table = holder.as_table_like_mut()?;
                table.insert(key, Item::Value(value));
                table.key_mut(key)?.leaf_decor_mut().set_prefix(indent.unwrap_or_default());
            }
            _ => return None,
        }
        if let Some(mut gaps) = gaps {
            let brackets = self.get(&path[..start])?.as_value_mut()?;
            gaps.insert(spacing::items_at(brackets, &path[start..=known]).start, brackets);
            gaps.put(brackets);
        }
        Some(())
    }

    fn erase(&mut self, path: &[PathStep]) -> Option<()> {
        self.get(path)?;
        let (last, holder) = path.split_last()?;
        let start = self.enclosing(holder)?;
        let Item::Value(brackets) = self.get(&path[..start])? else {
            drop_lines(self.get(path)?);
            return self.reparse();
        };
        let mut gaps = Gaps::take(brackets);
        spacing::items_at(brackets, &path[start..]).rev().for_each(|item| gaps.remove(item));
        match last {
            PathStep::Key(key) => _ = self.get(holder)?.as_table_like_mut()?.remove(key),
            PathStep::Index(index) => _ = self.get(holder)?.as_array_mut()?.remove(*index),
        }
        gaps.put(self.get(&path[..start])?.as_value_mut()?);
        self.reparse()
    }
}

/// Marks the lines of a key or a table as [`DROPPED`], and removes the blank lines above its headers.
fn drop_lines(item: &mut Item) {
    let dropped = |old: &Decor| Decor::new("", format!("{DROPPED}{}", spacing::text(old.suffix())));
    let drop_table = |table: &mut Table| {
        let above = spacing::text(table.decor().prefix()).trim_end();
        let above = if above.is_empty() { String::new() } else { format!("{above}\n") };
        *table.decor_mut() = dropped(table.decor());
        table.decor_mut().set_prefix(above);
        table.iter_mut().for_each(|(_, item)| drop_lines(item));
    };
    match item {
        Item::Table(table) => drop_table(table),
        Item::ArrayOfTables(tables) => tables.iter_mut().for_each(drop_table),
        Item::Value(value) => {
            // A number takes only one line, whatever the value was.
            let decor = dropped(value.decor());
            *value = Value::from(0);
            *value.decor_mut() = decor;
        }
        Item::None => {}
    }
}

/// Puts `new` in place of `old` and in its style. What means the same as before is left as it is.
fn replace(old: &mut Value, new: Value) {
    let restyled = match (&mut *old, &new) {
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            return old.iter_mut().zip(new).for_each(|(old, new)| replace(old, new.clone()));
        }
        (old, new) if is_same_number(old, new) => return,
        (Value::Float(old), Value::Integer(new)) if old.display_repr().contains('.') => {
            format!("{}.0", new.value()).parse().ok()
        }
        (Value::String(old), Value::String(new)) if old.display_repr().starts_with('\'') => {
            let is_plain = !new.value().contains(|c: char| c == '\'' || c.is_control());
            format!("'{}'", new.value()).parse().ok().filter(|_| is_plain)
        }
        _ => None,
    };
    let decor = old.decor().clone();
    *old = restyled.unwrap_or(new);
    *old.decor_mut() = decor;
}

fn is_same_number(a: &Value, b: &Value) -> bool {
    let float = |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
    match (a.as_integer(), b.as_integer()) {
        (Some(a), Some(b)) => a == b,
        _ => float(a).is_some() && float(a) == float(b),
    }
}
