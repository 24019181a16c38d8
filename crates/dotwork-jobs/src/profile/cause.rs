//! Why a thread had to wait.

use std::fmt;

/// What a waiting thread was after.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wanted {
    /// To read the named type.
    Read(String),
    /// To write the named type.
    Write(String),
    /// The end of all jobs, as a structural change and the end of a frame need.
    AllJobs,
    /// The end of the jobs that a system scheduled in its last update.
    OwnJobs,
    /// A container, or a job's handle.
    Container,
}

/// Such as "to read `Position`".
impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(name) => write!(f, "to read `{name}`"),
            Self::Write(name) => write!(f, "to write `{name}`"),
            Self::AllJobs => f.write_str("for all jobs"),
            Self::OwnJobs => f.write_str("for a system's earlier jobs"),
            Self::Container => f.write_str("for a container or a job's handle"),
        }
    }
}

/// The access behind a wait.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// What the thread was after.
    pub wanted: Wanted,
    /// The jobs that stood in the way, as far as they are known.
    pub holders: Vec<String>,
}

impl Cause {
    /// A wait for `wanted`, with these jobs in the way.
    pub fn new(wanted: Wanted, holders: Vec<String>) -> Self {
        Self { wanted, holders }
    }
}

/// Such as "to read `Position`, held up by `steer`".
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.wanted.fmt(f)?;
        for (index, holder) in self.holders.iter().enumerate() {
            write!(f, ", {}`{holder}`", if index == 0 { "held up by " } else { "" })?;
        }
        Ok(())
    }
}
