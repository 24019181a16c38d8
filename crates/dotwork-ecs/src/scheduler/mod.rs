//! What orders the jobs of a world. It does not know what they do.
mod holders;
mod pace;
mod scheduling;

pub(crate) use pace::{Pace, Turn};
pub(crate) use scheduling::{Claim, FusedRun, Fusing, JobName, PanicSlot, Scheduler};
