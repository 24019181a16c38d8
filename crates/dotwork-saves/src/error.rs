//! Why a save could not be written or loaded.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use dotwork_assets::SceneErrorKind;
use dotwork_describe::DecodeError;

use crate::records::SAVE_FORMAT_VERSION;

/// Why a save could not be written or loaded: the file, and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveError {
    path: Option<PathBuf>,
    kind: SaveErrorKind,
}

/// The cause of a [`SaveError`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveErrorKind {
    /// The system refused to read or write the file. The text is its message.
    Io(io::ErrorKind, String),
    /// The file is of some other kind.
    Foreign,
    /// The file has this version of the format, which a later release wrote.
    Newer(u32),
    /// The file ends too soon.
    Truncated,
    /// The file was written to, in place, while it was being read.
    Overwritten,
    /// The file is damaged. The text says how.
    Corrupt(String),
    /// The file holds data that nothing in the program claims. The text says which.
    Unclaimed(String),
    /// A type has changed in a way that takes a migration.
    #[non_exhaustive]
    Changed {
        /// The component, resource, blob or system state.
        what: String,
        /// What stands in the way.
        reason: String,
    },
    /// The checksums match, but the contents are not a valid state of this program. The text says why.
    Invalid(String),
    /// One of the user's [`Migrations`](crate::Migrations) failed or panicked with this message.
    Migration(String),
    /// The world cannot be saved or loaded into as it is. The text says why.
    Refused(String),
}

impl SaveError {
    /// The file, unless the save is in memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The cause.
    pub fn kind(&self) -> &SaveErrorKind {
        &self.kind
    }
}

impl SaveErrorKind {
    pub(super) fn corrupt(how: impl fmt::Display) -> Self {
        Self::Corrupt(how.to_string())
    }

    pub(super) fn at(self, path: Option<&Path>) -> SaveError {
        SaveError { path: path.map(Path::to_owned), kind: self }
    }
}

pub(crate) type Result<T, E = SaveErrorKind> = std::result::Result<T, E>;

pub(crate) fn refused(reason: impl ToString) -> SaveErrorKind {
    SaveErrorKind::Refused(reason.to_string())
}

pub(crate) fn import_error(error: dotwork_ecs::Error) -> SaveErrorKind {
    match error {
        dotwork_ecs::Error::Image { reason, .. } => SaveErrorKind::Invalid(reason),
        error => refused(error),
    }
}

/// The errors of the container and of migrations, which saves share with scenes.
impl From<SceneErrorKind> for SaveErrorKind {
    fn from(kind: SceneErrorKind) -> Self {
        match kind {
            SceneErrorKind::Io(kind, message) => Self::Io(kind, message),
            SceneErrorKind::Foreign => Self::Foreign,
            SceneErrorKind::Newer(version) => Self::Newer(version),
            SceneErrorKind::Truncated => Self::Truncated,
            SceneErrorKind::Overwritten => Self::Overwritten,
            SceneErrorKind::Corrupt(how) => Self::Corrupt(how),
            SceneErrorKind::Unclaimed(what) => Self::Unclaimed(what),
            SceneErrorKind::Changed { what, reason, .. } => Self::Changed { what, reason },
            SceneErrorKind::Migration(message) => Self::Migration(message),
            other => Self::Refused(other.to_string()),
        }
    }
}

impl From<io::Error> for SaveErrorKind {
    fn from(error: io::Error) -> Self {
        SceneErrorKind::from(error).into()
    }
}

impl From<DecodeError> for SaveErrorKind {
    fn from(error: DecodeError) -> Self {
        Self::corrupt(error)
    }
}

impl fmt::Display for SaveErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ANOTHER: &str = "help: load another save";
        match self {
            Self::Io(_, message) | Self::Refused(message) => f.write_str(message),
            Self::Foreign => f.write_str("it is not a save\nhelp: give a file that a save wrote"),
            Self::Newer(version) => write!(
                f,
                "it has format {version}, but this program reads only up to format \
                 {SAVE_FORMAT_VERSION}\nhelp: update the program"
            ),
            Self::Truncated => write!(f, "it is cut short\n{ANOTHER}"),
            Self::Overwritten => {
                f.write_str("it was overwritten while it was being read\nhelp: open it again")
            }
            Self::Corrupt(how) => write!(f, "it is damaged: {how}\n{ANOTHER}"),
            Self::Unclaimed(what) => write!(
                f,
                "it holds {what}, which this program does not claim\n\
                 help: if it still exists, add it before loading (a generic type with \
                 `register_type!`); if it was renamed, or moved among namesakes, give it an alias; \
                 or else use `Migrations` to `convert`, `rename_system`, `move_local`, \
                 `keep_filters` or `discard`"
            ),
            Self::Changed { what, reason } => write!(f, "{what} has changed: {reason}"),
            Self::Invalid(why) => write!(f, "it is damaged, or not of this program: {why}"),
            Self::Migration(message) => write!(f, "a migration failed: {message}"),
        }
    }
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "save file {path:?}: {}", self.kind),
            None => write!(f, "save: {}", self.kind),
        }
    }
}

impl std::error::Error for SaveError {}
