//! Why a scene could not be written or loaded.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use dotwork_describe::DecodeError;

use crate::BAKED_FORMAT_VERSION;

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
    /// The component of this name has changed since the file was written.
    ChangedType(String),
    /// A value in the file is none of its type.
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

/// The message of a panic that was caught.
pub fn panic_text(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

const BAKE_AGAIN: &str = "help: bake the scene again";

impl fmt::Display for SceneErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A name from a file may be of any length, and hold anything.
        let shown = |name: &str| name.escape_debug().take(200).collect::<String>();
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
                "it holds the component `{}`, which this program does not know\n\
                 {BAKE_AGAIN}, or add the type to the `ComponentTypes`",
                shown(name)
            ),
            Self::ChangedType(name) => {
                write!(
                    f,
                    "the component `{}` has changed since the bake\n{BAKE_AGAIN}",
                    shown(name)
                )
            }
            Self::BadValue { component, reason } => {
                let reason = reason.lines().next().unwrap_or_default();
                write!(f, "a value of `{component}` cannot be read: {reason}\n{BAKE_AGAIN}")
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
        }
    }
}

impl std::error::Error for SceneError {}
