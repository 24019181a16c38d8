//! Failures that have no caller to return to.

use std::fmt;
use std::io::Write;
use std::panic::Location;

use dotwork_describe::Entity;
use log::{Level, LevelFilter};

use super::World;
use crate::error::{Error, Failure};

/// What a world does with a [`Report`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorPolicy {
    /// Sends it to the `log` crate, or to standard error while logging is off, as it is in a
    /// program that has set no logger.
    #[default]
    Log,
    /// Drops it.
    Ignore,
    /// Panics, once the rest of a command buffer has played. Warnings are only logged.
    Panic,
    /// Keeps it for [`World::take_reports`].
    Collect,
}

/// Something that went wrong in an update or a playback, which then went on.
#[derive(Debug)]
#[non_exhaustive]
pub enum Report {
    /// A command was skipped.
    #[non_exhaustive]
    Command {
        /// The method that recorded it, such as `add`.
        command: &'static str,
        /// Its target, if that is one entity.
        entity: Option<Entity>,
        /// The system that recorded it.
        system: Option<&'static str>,
        /// The line that recorded it.
        location: &'static Location<'static>,
        /// Why it failed.
        error: Error,
    },
    /// A system or one of its hooks returned an error.
    #[non_exhaustive]
    System {
        /// Its name.
        system: &'static str,
        /// What it returned.
        error: Failure,
    },
    /// A link closed a forbidden loop where that could not be refused, and was removed.
    #[non_exhaustive]
    Link {
        /// The loop.
        error: Error,
    },
    /// Something about a system was ignored.
    #[non_exhaustive]
    Warning {
        /// Its name.
        system: &'static str,
        /// What was ignored, and why.
        message: String,
    },
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command { command, entity, system, location, error } => {
                write!(f, "the command `{command}`")?;
                entity.map_or(Ok(()), |entity| write!(f, " on entity {entity}"))?;
                f.write_str(", recorded")?;
                system.map_or(Ok(()), |system| write!(f, " by the system `{system}`"))?;
                write!(f, " at {}:{}, was skipped: {error}", location.file(), location.line())
            }
            Self::System { system, error } => write!(f, "the system `{system}` failed: {error}"),
            Self::Link { error } => write!(f, "a link was removed: {error}"),
            Self::Warning { system, message } => write!(f, "the system `{system}` {message}"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Reports {
    pub policy: ErrorPolicy,
    collected: Vec<Report>,
}

impl World {
    /// Says what to do when a command or a system fails. At first it is logged.
    pub fn set_error_policy(&mut self, policy: ErrorPolicy) {
        self.reports.policy = policy;
    }

    /// What [`ErrorPolicy::Collect`] has kept since the last call.
    pub fn take_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.reports.collected)
    }

    #[cold]
    pub(crate) fn report(&mut self, report: Report) {
        let level = if let Report::Warning { .. } = report { Level::Warn } else { Level::Error };
        match self.reports.policy {
            ErrorPolicy::Ignore => {}
            ErrorPolicy::Collect => self.reports.collected.push(report),
            ErrorPolicy::Panic if level == Level::Error => self.jobs.panic_with(report.to_string()),
            _ if log::max_level() != LevelFilter::Off => log::log!(level, "{report}"),
            // A program that uses a world without an app may have no logger, and a failure must not
            // pass unseen. A closed standard error is no reason to stop the simulation.
            _ if level == Level::Warn => _ = writeln!(std::io::stderr(), "warning: {report}"),
            _ => _ = writeln!(std::io::stderr(), "error: {report}"),
        }
    }
}
