//! Why a bake failed.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use dotwork_ecs::Failure;

use crate::authoring::problem::{Problem, ReadError};
use crate::authoring::registry::RegisterError;

/// A failed bake. Nothing was output, written or patched.
#[non_exhaustive]
pub enum BakeError {
    /// An authoring type could not be registered.
    Register(RegisterError),
    /// The scene, or a file that it uses, is wrong.
    Read(ReadError),
    /// Bakers failed or panicked. Each problem points at the authoring component or object.
    Bakers(Vec<Problem>),
    /// A baking system failed or panicked.
    #[non_exhaustive]
    System {
        /// Its name.
        name: &'static str,
        /// What it returned.
        error: Failure,
    },
    /// What was baked could not be copied or written.
    Output(Failure),
    /// Other code of the program's panicked with this message, such as a `Field`, `Clone` or `Drop`.
    Panic(String),
}

impl BakeError {
    pub(crate) fn output(error: impl Into<Failure>) -> Self {
        Self::Output(error.into())
    }

    /// Runs `work`, and makes an error of a panic.
    pub(crate) fn catching<T>(work: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        catch(work).map_err(Self::Panic)?
    }
}

/// Runs the program's own code, and gives the message if it panics. A bug in a baker, or a value
/// that it did not expect, must not end a running game.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let caught = panic::catch_unwind(AssertUnwindSafe(work));
    caught.map_err(|payload| dotwork_jobs::panic_message(&*payload).to_owned())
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
            Self::Panic(message) => write!(f, "baking panicked: {message}"),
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
