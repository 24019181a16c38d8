//! Write stamps: numbers from a process-wide counter, which tell whether some data has changed.
//! Unlike change versions they never go back, and are never hashed.
//!
//! A write only marks its column, chunk or page as unstamped. The new number is taken when someone
//! next asks for it, so a world whose stamps nobody reads pays nothing for them.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// No stamp has this value.
pub(super) const UNSTAMPED: u64 = 0;

/// Gives the stamps of one operation on a world. They are above all that came before it, and no
/// other world has them.
#[derive(Debug)]
pub(crate) struct Stamps {
    unused: Range<u64>,
    at_once: u64,
}

impl Stamps {
    pub fn few() -> Self {
        Self { unused: 0..0, at_once: 1 }
    }

    /// For a large copy. An atomic add on the counter waits for all earlier stores, so this takes
    /// many stamps at once.
    pub fn many() -> Self {
        Self { unused: 0..0, at_once: 1024 }
    }

    #[inline]
    pub(super) fn fresh(&mut self) -> u64 {
        static CLOCK: AtomicU64 = AtomicU64::new(UNSTAMPED + 1);
        self.unused.next().unwrap_or_else(|| {
            let first = CLOCK.fetch_add(self.at_once, Relaxed);
            self.unused = first + 1..first + self.at_once;
            first
        })
    }
}
