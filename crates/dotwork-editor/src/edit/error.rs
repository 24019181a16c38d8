//! Why an edit or a save was refused.

use std::path::PathBuf;
use std::{fmt, io};

use dotwork_bake::BakeError;

/// A refused edit or save. The world, the files and the unsaved edits are as they were.
#[non_exhaustive]
pub enum EditError {
    /// There is no such thing to edit, or no place to write it. The text says why.
    Refused(String),
    /// The new value needs the path of a file, which has no sensible start. Fill in the empty
    /// strings, and give the result to [`Edit::Write`](super::Edit::Write).
    Incomplete {
        /// The value so far, in TOML.
        template: String,
    },
    /// The edited scene would not read or bake.
    Invalid(BakeError),
    /// This file has changed since it was read, so saving would lose that change.
    ChangedOnDisk(PathBuf),
    /// A file could not be written.
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
}

impl From<BakeError> for EditError {
    fn from(error: BakeError) -> Self {
        Self::Invalid(error)
    }
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(reason) => f.write_str(reason),
            Self::Incomplete { template } => write!(f, "name a file to complete `{template}`"),
            Self::Invalid(error) => error.fmt(f),
            Self::ChangedOnDisk(path) => write!(
                f,
                "`{}` has changed on disk, so it was not saved; your edits are kept\n\
                 help: reapply them to the new file, or revert them",
                path.display()
            ),
            Self::Write { path, error } => write!(f, "cannot save `{}`: {error}", path.display()),
        }
    }
}

/// As `Display`, because that is what people see when `main` returns the error.
impl fmt::Debug for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for EditError {}
