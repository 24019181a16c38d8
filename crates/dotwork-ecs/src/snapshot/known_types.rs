//! Matching what an image names with what the program has.

use std::fmt;

use dotwork_describe::{AnyValue, Encoder, Shape, ValueType};

use super::image::{Identity, TypeImage, ValueImage};
use crate::component::{Encoded, Info};
use crate::error::Error;
use crate::storage::OwnedValues;
use crate::util::{HashMap, HashSet};

pub(crate) fn invalid(reason: impl fmt::Display) -> Error {
    Error::Image { reason: reason.to_string() }
}

/// Quotes a name from an image for a message. It may be of any length and hold any characters.
pub(crate) fn quoted(name: &str) -> String {
    format!("`{}`", name.escape_debug().take(200).collect::<String>())
}

/// Makes repeated names distinct: the second gets ` #2`, and so on.
pub(crate) fn numbered(names: impl Iterator<Item = impl Into<String>>) -> Vec<String> {
    let mut counts = HashMap::default();
    let number =
        |name: String| match *counts.entry(name.clone()).and_modify(|n| *n += 1).or_insert(1) {
            1 => name,
            count => format!("{name} #{count}"),
        };
    names.map(Into::into).map(number).collect()
}

/// The component types that an image may hold. Of two that fit, the one with the same path
/// wins, and then the earlier.
pub(crate) struct KnownTypes(Vec<(&'static Info, Shape)>);

impl KnownTypes {
    pub fn new(types: impl Iterator<Item = &'static Info>) -> Self {
        let mut seen = HashSet::default();
        let distinct = types.filter(|&info| !info.is_hidden() && seen.insert(info));
        Self(distinct.map(|info| (info, info.values.shape())).collect())
    }

    pub fn named(&self, name: &Identity) -> Result<&'static Info, Error> {
        self.find(name, |_, _| true)
    }

    pub fn stored_as(&self, image: &TypeImage) -> Result<&'static Info, Error> {
        self.find(&image.identity(), |info, shape| {
            info.public().stored() == image.storage && *shape == image.shape
        })
    }

    /// Reads one value of a component type.
    pub fn component(&self, image: &ValueImage) -> Result<OwnedValues, Error> {
        let info = self.find(&image.identity(), |_, shape| *shape == image.shape)?;
        OwnedValues::decode(info, &image.value, 1)
            .map_err(|error| invalid(format!("in a value of `{}`, {error}", info.name())))
    }

    fn find(
        &self,
        Identity { name, path }: &Identity,
        fits: impl Fn(&'static Info, &Shape) -> bool,
    ) -> Result<&'static Info, Error> {
        let mut namesakes = self.0.iter().filter(|(info, _)| info.name() == name).peekable();
        let problem = match namesakes.peek() {
            Some(_) => "has other fields, or is of another kind, in this program",
            None => "is not among the types that were given",
        };
        let fitting = namesakes.filter(|(info, shape)| fits(info, shape)).map(|known| known.0);
        let found = fitting.min_by_key(|info| info.type_name != path);
        found.ok_or_else(|| invalid(format!("the component {} {problem}", quoted(name))))
    }
}

impl ValueImage {
    /// The image of `value`, which messages call `what`.
    pub(crate) fn of(
        value: &dyn AnyValue,
        name: &str,
        what: &dyn fmt::Display,
    ) -> Result<Self, Error> {
        let (of, mut out) = (value.value_type(), Encoder::new());
        value.write_value(&mut out);
        let value = Encoded::of(out).map_err(|error| Error::capture(what, error))?;
        Ok(Self { name: name.into(), path: of.path.into(), shape: (of.shape)(), value })
    }

    /// Its value, which messages call `what`.
    pub(crate) fn read(&self, of: ValueType, what: &str) -> Result<Box<dyn AnyValue>, Error> {
        if self.shape != (of.shape)() {
            return Err(invalid(format!("{what} has other fields in this program")));
        }
        let mut input = self.value.decoder();
        let value = (of.decode)(&mut input).and_then(|value| input.finish().map(|()| value));
        value.map_err(|error| invalid(format!("in {what}, {error}")))
    }
}
