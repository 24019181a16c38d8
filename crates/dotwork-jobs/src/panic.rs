//! Reading and dropping a caught panic.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

/// The text of a panic, from the payload that `catch_unwind` gives.
pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("(no message)")
}

/// Drops the payload of a panic. It never unwinds, even if the payload's own `Drop` panics.
pub fn discard_panic(payload: Box<dyn Any + Send>) {
    if let Err(second) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(second);
    }
}
