//! Reading data that an earlier version of a type wrote.
//!
//! [`plan`] matches the two shapes once, and [`step`] carries each value across.

mod error;
mod numbers;
mod plan;
mod step;

use crate::decoder::Decoder;
use crate::encoder::Encoder;
use crate::error::DecodeError;
use crate::scope::Scope;
use crate::shape::Shape;
pub use error::{MigrationError, MigrationErrorKind};

/// What to do about a field in old data that the current type lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unclaimed {
    /// Refuse to migrate, so that nothing is lost unawares.
    #[default]
    Refuse,
    /// Leave it behind, and list it in [`Migration::dropped`].
    Drop,
}

/// Converts values from the shape that they were written in to the current one.
///
/// Fields and variants are matched by name, then by alias, so their order is free. A new field takes
/// its default (see [`derive(Describe)`](derive@crate::Describe)). A number may become any type that
/// holds all its values exactly. A removed variant is an error only when a value uses it. For other
/// changes, read a [`Value`](crate::Value) with the old shape and build the new type from that.
///
/// ```
/// use dotwork_describe::{Decoder, Describe, Encoder, Migration, Unclaimed};
///
/// #[derive(Describe)]
/// struct Hp { points: u8 }
///
/// #[derive(Describe, Debug, PartialEq)]
/// #[describe(alias = "Hp")]
/// struct Health {
///     #[describe(default = 100)]
///     max: u32,
///     #[describe(alias = "points")]
///     current: u32,
/// }
///
/// let mut saved = Encoder::new();
/// Hp { points: 70 }.encode(&mut saved);
/// let saved = saved.finish()?;
///
/// let migration = Migration::new(&Hp::shape(), &Health::shape(), Unclaimed::Refuse)?;
/// let mut converted = Encoder::new();
/// migration.convert(&mut Decoder::new(&saved), &mut converted)?;
/// let health = Health::decode(&mut Decoder::new(&converted.finish()?))?;
/// assert_eq!(health, Health { max: 100, current: 70 });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Migration {
    old: Shape,
    current: Shape,
    plan: plan::Steps,
}

impl Migration {
    /// Matches the shapes, or says what stands in the way. `old` may come from a file; `current`
    /// should come from [`Describe::shape`](crate::Describe::shape), which has aliases and defaults.
    ///
    /// If the shapes are equal there is nothing to convert, and decoding directly is much faster.
    ///
    /// # Errors
    /// One of [`MigrationErrorKind`].
    pub fn new(old: &Shape, current: &Shape, unclaimed: Unclaimed) -> Result<Self, MigrationError> {
        let plan = plan::plan(old, current, unclaimed)?;
        Ok(Self { old: old.clone(), current: current.clone(), plan })
    }

    /// The paths of the old fields that [`Unclaimed::Drop`] leaves behind.
    pub fn dropped(&self) -> &[String] {
        &self.plan.dropped
    }

    /// Reads one old value and writes it in the current shape. On an error, no bytes are written.
    ///
    /// Blob references are renumbered for [`Encoder::blobs`] of `out`. The blobs themselves are
    /// left for their own types to check and migrate when they are decoded.
    ///
    /// # Errors
    /// If the bytes do not fit the old shape, or the value uses a variant that was removed.
    pub fn convert(&self, input: &mut Decoder, out: &mut Encoder) -> Result<(), DecodeError> {
        let (old, current) = (Scope::root(&self.old), Scope::root(&self.current));
        let start = out.position();
        step::Converter { steps: &self.plan.steps, out, level: 0 }
            .value(self.plan.root, (&old, &current), input)
            .inspect_err(|_| out.bytes.truncate(start))
    }
}
