//! Handling the payloads of caught panics.

use std::any::Any;

pub(crate) use dotwork_jobs::{discard_panic, panic_message};

/// Keeps `payload` unless there is an earlier one. It never unwinds.
pub(crate) fn keep_first(first: &mut Option<Box<dyn Any + Send>>, payload: Box<dyn Any + Send>) {
    match first {
        Some(_) => discard_panic(payload),
        None => *first = Some(payload),
    }
}
