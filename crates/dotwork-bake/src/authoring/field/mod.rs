//! The types that an authoring component's fields can have.
//!
//! `#[derive(Authoring)]` implements [`Field`], so authoring types nest. Implement it by hand to
//! give a type a spelling of its own:
//!
//! ```
//! use dotwork_bake::field::{Field, Input, Reader, Shape, Value};
//!
//! /// Written as `"40%"`.
//! struct Percent(u8);
//!
//! impl Field for Percent {
//!     fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
//!         let number = input.as_text().and_then(|text| text.strip_suffix('%')?.parse().ok());
//!         number.map(Self).or_else(|| reader.expected(input, "a percentage such as \"40%\""))
//!     }
//!     fn schema() -> Shape {
//!         Shape::String
//!     }
//!     fn to_value(&self) -> Value {
//!         Value::String(format!("{}%", self.0))
//!     }
//! }
//! ```
//!
//! For a table or a list, read a type that has the derive with [`Reader::value`], and convert it.

#[doc(hidden)]
pub mod derive_support;
pub(crate) mod input;
pub(crate) mod looks;
mod reader;
pub(crate) mod references;
pub(crate) mod rotation;
mod standard;

#[doc(no_inline)]
pub use dotwork_describe::{NumberRange, Shape, Value};
pub use input::{Entry, Input, Kind};
pub use reader::Reader;

/// A type that can be read from a scene file.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a scene file",
    note = "add `#[derive(Authoring)]` to it, or implement `Field` by hand"
)]
pub trait Field: Sized {
    /// Reads a value, or tells `reader` what is wrong with it and returns `None`.
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self>;

    /// The shape of what [`read`](Self::read) accepts, for editors and the JSON schema. It may
    /// differ from the shape that the same type has as a component.
    fn schema() -> Shape;

    /// The value as plain data of that shape. Fingerprints are taken of this, so it must leave
    /// nothing out.
    fn to_value(&self) -> Value;

    /// The value of a field that is left out and declares no default.
    fn absent() -> Option<Self> {
        None
    }
}
