//! Why old data does not fit the current type.

use std::error::Error;
use std::fmt;

use crate::path::Quoted;

/// A change to a type that [`Migration`](crate::Migration) cannot bridge.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MigrationError {
    /// The way to the field, starting with the current type's name: `Ship.cargo[].mass`.
    pub path: String,
    /// What changed there.
    pub kind: MigrationErrorKind,
}

/// The kinds of [`MigrationError`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MigrationErrorKind {
    /// The old data has this field, and no current field claims it.
    Unclaimed,
    /// The old data lacks this field, and it has no default.
    NoDefault,
    /// The type has changed, and not by widening a number.
    ChangedType {
        /// The type in the old data.
        old: String,
        /// The type now.
        current: String,
    },
    /// The shapes are nested beyond the limit.
    TooDeep,
}

impl fmt::Display for MigrationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot migrate {}: ", Quoted(&self.path))?;
        match &self.kind {
            MigrationErrorKind::Unclaimed => f.write_str(
                "the old data has this field, but the type no longer does\nhelp: if it was \
                 renamed, give the new field `#[describe(alias = \"..\")]` with the old name; if it \
                 was removed, choose to drop unclaimed data",
            ),
            MigrationErrorKind::NoDefault => f.write_str(
                "the old data lacks this field, and it has no default\nhelp: give it \
                 `#[describe(default = ..)]`",
            ),
            MigrationErrorKind::ChangedType { old, current } => write!(
                f,
                "its type was {} and is now {}\nhelp: if that is a new name for the same type, \
                 give it `#[describe(alias = \"..\")]` with the old name; if not, convert the data \
                 with a migration of your own",
                Quoted(old),
                Quoted(current),
            ),
            MigrationErrorKind::TooDeep => f.write_str("its type is nested too deeply"),
        }
    }
}

impl Error for MigrationError {}
