//! Why a blob could not be built or read.

use std::fmt;

use dotwork_describe::Describe;

/// Why a blob could not be built or read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlobError {
    /// It was written with another version number.
    Version {
        /// The number that it was written with.
        found: u32,
        /// The number that was asked for.
        expected: u32,
    },
    /// It holds another type, or it is from release 0.1.0 and its type has changed since.
    OtherType {
        /// The type that was asked for.
        expected: String,
    },
    /// It holds an earlier version of the type, which the migrations do not cover.
    #[non_exhaustive]
    Changed {
        /// The type that was asked for.
        expected: String,
        /// What stands in the way.
        reason: String,
    },
    /// The bytes are no blob of the type, or the value is beyond a blob's limits.
    #[non_exhaustive]
    Invalid {
        /// The type that was asked for.
        expected: String,
        /// What is wrong.
        reason: String,
    },
}

impl BlobError {
    pub(super) fn other_type<T: Describe>() -> Self {
        Self::OtherType { expected: T::stable_name().into() }
    }

    pub(super) fn changed<T: Describe>(reason: impl fmt::Display) -> Self {
        Self::Changed { expected: T::stable_name().into(), reason: reason.to_string() }
    }

    pub(super) fn invalid<T: Describe>(reason: impl fmt::Display) -> Self {
        // rkyv follows the cause with a line for each level that it was inside.
        let reason = reason.to_string().lines().next().unwrap_or_default().to_owned();
        Self::Invalid { expected: T::stable_name().into(), reason }
    }
}

impl fmt::Display for BlobError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version { found, expected } => {
                write!(f, "the blob has version {found}, but version {expected} was asked for")
            }
            Self::OtherType { expected } => write!(
                f,
                "the blob holds another type than `{expected}`, or that type has changed\n\
                 help: build or bake it again, or give its old type to `Migrations::convert`"
            ),
            Self::Changed { expected, reason } => {
                write!(f, "cannot read the blob as `{expected}`: {reason}")
            }
            Self::Invalid { expected, reason } => {
                write!(f, "not a valid blob of `{expected}`: {reason}")
            }
        }
    }
}

impl std::error::Error for BlobError {}
