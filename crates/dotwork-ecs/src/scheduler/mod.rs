//! Orders the jobs of a world by the data that they use. It does not know what they do.
mod claim_log;
mod scheduling;
mod timing;

pub(crate) use scheduling::{Claim, FusedRun, Fusing, JobName, PanicSlot, Scheduler};
pub(crate) use timing::{Dispatch, JobTiming};
