//! Write stamps: the clock that never rewinds and is never hashed.
//!
//! A write only marks its column, chunk or page as unstamped. The number is drawn when someone
//! next looks, so a world that nobody watches pays nothing for it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// No stamp has this value.
pub(super) const UNSTAMPED: u64 = 0;

/// A stamp above all earlier ones of any world.
pub(super) fn fresh_stamp() -> u64 {
    static CLOCK: AtomicU64 = AtomicU64::new(UNSTAMPED + 1);
    CLOCK.fetch_add(1, Relaxed)
}
