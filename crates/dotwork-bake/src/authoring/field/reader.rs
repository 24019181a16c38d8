//! The context in which a field is read: where it is, what it can refer to, and where errors go.

use std::fmt::{self, Write};

use dotwork_describe::NumberRange;

use super::Field;
use super::input::{Input, Kind};
use crate::authoring::object::ObjectId;
use crate::authoring::problem::Place;
use crate::authoring::read::{Loader, Scope};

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
    /// The way from the component to the value being read, for messages.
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
        self.report_expected(input, &what);
        None
    }

    fn report_expected(&mut self, input: &Input, what: &dyn fmt::Display) {
        let message = format!("{} must be {what}, but is {}", self.subject(), input.describe());
        self.loader.errors.add(input.place, message, None);
    }

    /// Reads a value, and checks each number in it against `range`.
    pub fn value<T: Field>(&mut self, input: &Input, range: Option<NumberRange>) -> Option<T> {
        let value = T::read(input, self)?;
        range.is_none_or(|range| self.check_range(input, range)).then_some(value)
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

    /// Runs `read` with `name` added to the path that messages show.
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

    fn check_range(&mut self, input: &Input, range: NumberRange) -> bool {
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
