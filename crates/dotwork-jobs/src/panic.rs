//! Reading a caught panic.

use std::any::Any;

/// The text of a panic, from the payload that `catch_unwind` gives.
pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("(no message)")
}
