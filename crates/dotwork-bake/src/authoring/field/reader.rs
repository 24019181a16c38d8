//! The context in which a field is read: where it is, what it can refer to, and where errors go.

use std::fmt::{self, Write};

use super::input::{Entry, Kind};
use super::{Field, Input};
use crate::authoring::messages::{list, nearest, quote, suggest};
use crate::authoring::object::ObjectId;
use crate::authoring::problem::Place;
use crate::authoring::read::{Loader, Scope};
use crate::authoring::schema::Range;

/// Gathers errors and resolves references while a value is read.
///
/// Each method that returns `None` has reported why.
pub struct Reader<'a> {
    pub(crate) loader: &'a mut Loader,
    /// The placed files around the object being read.
    pub(crate) scopes: &'a [Scope<'a>],
    pub(crate) ids: &'a [ObjectId],
    /// Whether the value depends on which copy of its prefab it is in.
    pub(crate) used_scope: bool,
    trail: Vec<Step>,
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

enum Step {
    Name(&'static str),
    Index(usize),
}

/// The fields written for a struct. See [`Reader::table`].
#[derive(Debug)]
pub struct Table<'a> {
    input: &'a Input,
    /// Fields that an unknown key was probably meant to be, so that one slip is one error.
    misspelt: Vec<&'static str>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        loader: &'a mut Loader,
        scopes: &'a [Scope<'a>],
        ids: &'a [ObjectId],
    ) -> Self {
        Self { loader, scopes, ids, used_scope: false, trail: Vec::new() }
    }

    /// Reports that `input` must be `what`, such as "a number", and says what it is instead.
    pub fn expected<T>(&mut self, input: &Input, what: impl fmt::Display) -> Option<T> {
        let message = format!("{} must be {what}, but is {}", self.subject(), input.describe());
        self.fail(input.place, message, None)
    }

    /// Starts to read a struct with these fields, and reports any other key.
    #[doc(hidden)]
    pub fn table<'i>(&mut self, input: &'i Input, fields: &[&'static str]) -> Option<Table<'i>> {
        let Kind::Table(entries) = &input.kind else {
            return match fields.first() {
                Some(first) => {
                    self.expected(input, format!("a table such as `{{ {first} = ... }}`"))
                }
                None => self.expected(input, "an empty table, `{}`"),
            };
        };
        let mut misspelt = Vec::new();
        for entry in entries.iter().filter(|entry| !fields.contains(&&*entry.key)) {
            if self.loader.errors.is_full() {
                return None;
            }
            let message = format!("{} has no field {}", self.subject(), quote(&entry.key));
            let help = suggest(&entry.key, "field", fields.iter().copied());
            self.loader.errors.add(entry.place, message, help);
            let near = nearest(&entry.key, fields.iter().copied());
            misspelt.extend(near.filter(|near| near.is_close).map(|near| near.name));
        }
        Some(Table { input, misspelt })
    }

    /// Reads one field of a struct. `default` supplies it when it was left out.
    #[doc(hidden)]
    pub fn field<T: Field>(
        &mut self,
        table: &Table<'_>,
        name: &'static str,
        range: Option<Range>,
        default: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        if let Some(input) = table.input.get(name) {
            return self.within(name, |reader| reader.value(input, range));
        }
        let value = default();
        if value.is_none() && !table.misspelt.contains(&name) {
            let message = format!("{} lacks the field `{name}`", self.subject());
            let help = format!("add `{name} = ...`; it has no default");
            self.loader.errors.add(table.input.place, message, help);
        }
        value
    }

    /// Reads a value, and checks each number in it against `range`.
    pub fn value<T: Field>(&mut self, input: &Input, range: Option<Range>) -> Option<T> {
        let value = T::read(input, self)?;
        range.is_none_or(|range| self.check_range(input, range)).then_some(value)
    }

    /// Reads an enum, written as `"name"` or `{ name = data }`.
    ///
    /// `variants` gives each name and whether it has data. `read` is given the variant's index
    /// and its data.
    #[doc(hidden)]
    pub fn variant<T>(
        &mut self,
        input: &Input,
        variants: &[(&'static str, bool)],
        read: impl FnOnce(usize, &Input, &mut Self) -> Option<T>,
    ) -> Option<T> {
        let names = variants.iter().map(|variant| variant.0);
        let (written, place, data) = match (&input.kind, chosen_entry(input)) {
            (Kind::Text(name), _) => (name, input.place, None),
            (_, Some(entry)) => (&entry.key, entry.place, Some(&entry.value)),
            _ => return self.expected(input, format!("exactly one of {}", list(names))),
        };
        let Some(index) = names.clone().position(|name| name == &**written) else {
            let message = format!("{} has no choice {}", self.subject(), quote(written));
            return self.fail(place, message, Some(suggest(written, "choice", names)));
        };
        match (variants[index], data) {
            ((name, true), None) => self.expected(input, format!("`{{ {name} = ... }}`")),
            ((name, false), Some(_)) => self.expected(input, format!("`\"{name}\"`")),
            ((name, _), _) => {
                self.within(name, |reader| read(index, data.unwrap_or(input), reader))
            }
        }
    }

    /// Reads every item, even after one fails.
    pub(crate) fn items<T: Field>(&mut self, inputs: &[Input]) -> Option<Vec<T>> {
        let mut items = Vec::with_capacity(inputs.len());
        for (index, input) in inputs.iter().enumerate() {
            self.trail.push(Step::Index(index));
            items.extend(T::read(input, self));
            self.trail.pop();
        }
        (items.len() == inputs.len()).then_some(items)
    }

    pub(crate) fn within<T>(&mut self, name: &'static str, read: impl FnOnce(&mut Self) -> T) -> T {
        self.trail.push(Step::Name(name));
        let result = read(self);
        self.trail.pop();
        result
    }

    pub(crate) fn fail<T>(
        &mut self,
        place: Place,
        message: String,
        help: Option<String>,
    ) -> Option<T> {
        self.loader.errors.add(place, message, help);
        None
    }

    /// The value being read, such as `` `Path.points[2]` ``.
    pub(crate) fn subject(&self) -> String {
        let mut path = String::new();
        for step in &self.trail {
            // Writing to a string cannot fail.
            let _ = match step {
                Step::Name(name) if path.is_empty() => write!(path, "{name}"),
                Step::Name(name) => write!(path, ".{name}"),
                Step::Index(index) => write!(path, "[{index}]"),
            };
        }
        format!("`{path}`")
    }

    fn check_range(&mut self, input: &Input, range: Range) -> bool {
        if let Kind::List(items) = &input.kind {
            let mut all_fit = true;
            for (index, item) in items.iter().enumerate() {
                self.trail.push(Step::Index(index));
                all_fit &= self.check_range(item, range);
                self.trail.pop();
            }
            return all_fit;
        }
        let fits = input.as_number().is_none_or(|number| range.contains(number));
        fits || self.expected::<()>(input, range).is_some()
    }
}

/// The one key of an enum's table. An override that picks another variant leaves the old key
/// before its own, so only keys from the file of the last one count.
fn chosen_entry(input: &Input) -> Option<&Entry> {
    let Kind::Table(entries) = &input.kind else { return None };
    let (last, others) = entries.split_last()?;
    others.iter().all(|entry| entry.place.source != last.place.source).then_some(last)
}
