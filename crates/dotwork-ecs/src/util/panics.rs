//! Handling the payloads of caught panics.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("(no message)")
}

/// Drops the payload of a panic and never unwinds, though the payload's own `Drop` may.
pub(crate) fn discard_panic(payload: Box<dyn Any + Send>) {
    if let Err(second) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(second);
    }
}

/// Keeps `payload` unless there is an earlier one. It never unwinds.
pub(crate) fn keep_first(first: &mut Option<Box<dyn Any + Send>>, payload: Box<dyn Any + Send>) {
    match first {
        Some(_) => discard_panic(payload),
        None => *first = Some(payload),
    }
}
