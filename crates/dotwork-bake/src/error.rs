//! Why a bake failed.

use std::fmt;

use dotwork_ecs::Failure;

use crate::{Problem, ReadError, RegisterError};

/// A failed bake. Nothing was output, written or patched.
#[non_exhaustive]
pub enum BakeError {
    /// An authoring type could not be registered.
    Register(RegisterError),
    /// The scene, or a file that it uses, is wrong.
    Read(ReadError),
    /// Bakers failed. Each problem points at the authoring component or object.
    Bakers(Vec<Problem>),
    /// A baking system failed.
    System {
        /// Its name.
        name: &'static str,
        /// What it returned.
        error: Failure,
    },
    /// What was baked could not be copied or written.
    Output(Failure),
    /// The scene's files could not be watched for edits.
    Watch(Failure),
}

impl BakeError {
    pub(crate) fn output(error: impl Into<Failure>) -> Self {
        Self::Output(error.into())
    }
}

impl From<ReadError> for BakeError {
    fn from(error: ReadError) -> Self {
        Self::Read(error)
    }
}

impl fmt::Display for BakeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(error) => error.fmt(f),
            Self::Read(error) => error.fmt(f),
            Self::Bakers(problems) => {
                let lines: Vec<_> = problems.iter().map(Problem::to_string).collect();
                f.write_str(&lines.join("\n"))
            }
            Self::System { name, error } => write!(f, "the baking system `{name}` failed: {error}"),
            Self::Output(error) => write!(f, "cannot output the baked scene: {error}"),
            Self::Watch(error) => write!(f, "cannot watch the scene for edits: {error}"),
        }
    }
}

/// As `Display`, because that is what people see when `main` returns the error.
impl fmt::Debug for BakeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for BakeError {}
