//! Changes to many entities at once: to a list, or to all that a query matches.

mod changes;
mod transfer;

pub(crate) use changes::TargetKind;
pub use changes::Targets;
