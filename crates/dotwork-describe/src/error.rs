//! Why a value could not be written or read.

use std::error::Error;
use std::fmt;

use crate::describe::MAX_DEPTH;
use crate::path;

const MAX_PATH_BYTES: usize = 1024;

/// A field whose type has no description, met by an operation that needs to see inside it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpaqueField {
    /// The stable name of the outermost struct or enum around the field.
    pub owner: String,
    /// The way from there to the field, such as `engine.sound`.
    pub path: String,
    /// The field's type.
    pub field_type: String,
}

impl fmt::Display for OpaqueField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { owner, path, field_type } = self;
        write!(
            f,
            "cannot see inside the field `{path}` of `{owner}`: its type `{field_type}` has no \
             description\nhelp: derive or implement `Describe` for it, or mark the field \
             `#[describe(skip)]` to leave it out"
        )
    }
}

impl Error for OpaqueField {}

/// Why an [`Encoder`](crate::Encoder) has no bytes to give.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EncodeError {
    /// A field's type has no description.
    Opaque(OpaqueField),
    /// A value lies inside more than [`MAX_DEPTH`] boxes and collections.
    TooDeep,
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Opaque(field) => field.fmt(f),
            Self::TooDeep => write!(
                f,
                "cannot encode a value inside more than {MAX_DEPTH} boxes and collections\n\
                 help: keep the nodes in one `Vec` and link them by index"
            ),
        }
    }
}

impl Error for EncodeError {}

/// What was wrong with encoded data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecodeErrorKind {
    /// The data stops in the middle of a value.
    UnexpectedEnd,
    /// This many bytes follow the last value.
    TrailingBytes(usize),
    /// A string or collection claims this length, which the rest of the data cannot hold.
    Length(u64),
    /// The bytes are no value of their type. The text says why.
    Invalid(String),
    /// Values are nested beyond the limit.
    TooDeep,
    /// A field of this type, which has no description, cannot be rebuilt.
    Opaque(String),
    /// The data uses this enum variant, which the current type lacks.
    RemovedVariant(String),
}

impl fmt::Display for DecodeErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnexpectedEnd => f.write_str("the data ends too soon"),
            Self::TrailingBytes(count) => write!(f, "{count} bytes follow the last value"),
            Self::Length(len) => write!(f, "a length of {len} is more than the data can hold"),
            Self::Invalid(why) => f.write_str(why),
            Self::TooDeep => f.write_str("values are nested too deeply"),
            Self::Opaque(name) => write!(f, "the type `{name}` has no description"),
            Self::RemovedVariant(name) => write!(
                f,
                "the variant {} no longer exists\nhelp: if it was renamed, give the new \
                 variant `#[describe(alias = \"..\")]` with the old name",
                path::Quoted(name),
            ),
        }
    }
}

/// Encoded data that cannot be read: what is wrong, in which field and at which byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: DecodeErrorKind,
    offset: usize,
    path: String,
}

impl DecodeError {
    /// An error in the value that starts `offset` bytes into the input.
    #[cold]
    pub fn new(kind: DecodeErrorKind, offset: usize) -> Self {
        Self(Box::new(Details { kind, offset, path: String::new() }))
    }

    #[cold]
    pub(crate) fn invalid(why: impl fmt::Display, offset: usize) -> Self {
        Self::new(DecodeErrorKind::Invalid(why.to_string()), offset)
    }

    /// What is wrong.
    pub fn kind(&self) -> &DecodeErrorKind {
        &self.0.kind
    }

    /// Where the bad value starts, in bytes from the start of the input.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// The way to the bad value, such as `targets[2].weight`. Empty for the outermost value.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    #[cold]
    pub(crate) fn in_field(mut self, name: &str) -> Self {
        // A corrupt shape can repeat a huge name at every level, so keep only the inner end.
        if self.0.path.len() < MAX_PATH_BYTES {
            path::prepend(&mut self.0.path, name);
        } else if !self.0.path.starts_with("..") {
            self.0.path.insert_str(0, "..");
        }
        self
    }

    #[cold]
    pub(crate) fn in_element(self, index: usize) -> Self {
        self.in_field(&format!("[{index}]"))
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, offset, path } = &*self.0;
        write!(f, "cannot decode {} at byte {offset}: {kind}", path::Quoted(path))
    }
}

impl Error for DecodeError {}
