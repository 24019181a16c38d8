//! Why a scene could not be written or loaded.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use dotwork_describe::DecodeError;

use crate::file::frames::BAKED_FORMAT_VERSION;

/// Why a scene could not be written or loaded: the file, and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneError {
    path: Option<PathBuf>,
    kind: SceneErrorKind,
}

/// The cause of a [`SceneError`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneErrorKind {
    /// The system refused to read or write the file. The text is its message.
    Io(io::ErrorKind, String),
    /// The file is of some other kind.
    Foreign,
    /// The file has this version of the format, which a later release wrote.
    Newer(u32),
    /// The file ends too soon.
    Truncated,
    /// The file was written to, in place, while it was open for loading.
    Overwritten,
    /// The file is damaged. The text says how.
    Corrupt(String),
    /// The file holds a component of this name, which the program has not registered.
    UnknownType(String),
    /// The component of this name has changed since a file of format 1 was written, and its old
    /// fields are not known.
    ChangedType(String),
    /// The file holds data, such as a field, that nothing in the program claims. The text says which.
    Unclaimed(String),
    /// A type has changed in a way that takes a migration.
    #[non_exhaustive]
    Changed {
        /// The component or blob.
        what: String,
        /// What stands in the way.
        reason: String,
    },
    /// One of the program's [`Migrations`](crate::Migrations) failed or panicked with this message.
    Migration(String),
    /// A value in the file is not valid for its type.
    #[non_exhaustive]
    BadValue {
        /// The name of the type.
        component: String,
        /// What is wrong.
        reason: String,
    },
    /// A component cannot be written.
    #[non_exhaustive]
    NoStoredForm {
        /// The name of the type.
        component: String,
        /// What stands in the way.
        reason: String,
    },
    /// The world or the request breaks a rule, which the text gives.
    Refused(String),
    /// A post-load command or system failed with this message.
    PostLoad(String),
}

impl SceneError {
    /// The file, unless the scene is in memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The cause.
    pub fn kind(&self) -> &SceneErrorKind {
        &self.kind
    }
}

impl SceneErrorKind {
    pub(crate) fn corrupt(how: impl fmt::Display) -> Self {
        Self::Corrupt(how.to_string())
    }

    pub(crate) fn changed(what: &str, reason: impl fmt::Display) -> Self {
        Self::Changed { what: what.into(), reason: reason.to_string() }
    }

    pub(crate) fn at(self, path: Option<&Path>) -> SceneError {
        SceneError { path: path.map(Path::to_owned), kind: self }
    }
}

impl From<io::Error> for SceneErrorKind {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            kind => Self::Io(kind, error.to_string()),
        }
    }
}

impl From<DecodeError> for SceneErrorKind {
    fn from(error: DecodeError) -> Self {
        Self::corrupt(error)
    }
}

/// A name from a file, in backticks. It may be of any length and hold anything, so it is cut and escaped.
pub fn quoted(name: &str) -> String {
    format!("`{}`", name.escape_debug().take(200).collect::<String>())
}

const BAKE_AGAIN: &str = "help: bake the scene again";

impl fmt::Display for SceneErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(_, message) | Self::Refused(message) => f.write_str(message),
            Self::Foreign => {
                f.write_str("it is not a baked scene\nhelp: give a file that a bake wrote")
            }
            Self::Newer(version) => write!(
                f,
                "it has format {version}, but this program reads only up to format {BAKED_FORMAT_VERSION}\n\
                 {BAKE_AGAIN} with this program, or update the program"
            ),
            Self::Truncated => write!(f, "it is cut short\n{BAKE_AGAIN}"),
            Self::Overwritten => f.write_str(
                "it was overwritten while it was open\n\
                 help: open it again; if it is streamed, despawn the scene entity and load it again",
            ),
            Self::Corrupt(how) => write!(f, "it is damaged: {how}\n{BAKE_AGAIN}"),
            Self::UnknownType(name) => write!(
                f,
                "it holds the component {}, which this program does not know\n\
                 {BAKE_AGAIN}; or add the type to the `ComponentTypes`, give it an alias if it was \
                 renamed, or `discard` it in `Migrations`",
                quoted(name)
            ),
            Self::ChangedType(name) => write!(
                f,
                "the component {} has changed since the bake, and a file of format 1 does not say \
                 what it was\n{BAKE_AGAIN}, or give the old type to `Migrations::convert`",
                quoted(name)
            ),
            Self::Unclaimed(what) => write!(
                f,
                "it holds {what}, which this program does not claim\n\
                 help: if it was renamed, give it an alias; or else use `Migrations` to `convert` \
                 or `discard`"
            ),
            Self::Changed { what, reason } => write!(f, "{what} has changed: {reason}"),
            Self::Migration(message) => write!(f, "a migration failed: {message}"),
            Self::BadValue { component, reason } => {
                let (name, reason) = (quoted(component), reason.lines().next().unwrap_or_default());
                write!(f, "a value of {name} cannot be read: {reason}\n{BAKE_AGAIN}")
            }
            Self::NoStoredForm { component, reason } => {
                write!(f, "the component `{component}` has no stored form: {reason}")
            }
            Self::PostLoad(message) => write!(f, "post-load processing failed: {message}"),
        }
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "scene file {path:?}: {}", self.kind),
            None => write!(f, "baked scene: {}", self.kind),
        }?;
        // These causes are shared with saves and blobs, so they do not mention baking themselves.
        match self.kind {
            SceneErrorKind::Unclaimed(_) | SceneErrorKind::Changed { .. } => {
                f.write_str("\nhelp: or bake the scene again")
            }
            _ => Ok(()),
        }
    }
}

impl std::error::Error for SceneError {}
