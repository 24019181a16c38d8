//! The primitives that the pool is built from. `--cfg loom` swaps in the model checker's.

use std::sync::{LockResult, PoisonError};
use std::time::{Duration, Instant};

#[cfg(loom)]
pub(crate) use loom::{
    sync::{Condvar, Mutex, RwLock, atomic},
    thread,
};
#[cfg(not(loom))]
pub(crate) use std::{
    sync::{Condvar, Mutex, RwLock, atomic},
    thread,
};

/// A thread-local with a constant first value.
macro_rules! per_thread {
    ($(#[$attribute:meta])* static $name:ident: $type:ty = $value:expr;) => {
        #[cfg(loom)]
        loom::thread_local!(static $name: $type = $value);
        #[cfg(not(loom))]
        std::thread_local!($(#[$attribute])* static $name: $type = const { $value });
    };
}
pub(crate) use per_thread;

/// Takes a lock even if it is poisoned. No panic leaves a lock of this crate with a broken
/// invariant.
pub(crate) fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a value off its neighbours' cache lines, which CPUs fetch in pairs.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(crate) struct Padded<T>(pub(crate) T);

/// Lets one thread sleep until another wakes it. If `unpark` comes first, the next `park` returns
/// at once.
#[derive(Debug, Default)]
pub(crate) struct Parker {
    is_notified: Mutex<bool>,
    changed: Condvar,
}

impl Parker {
    pub(crate) fn unpark(&self) {
        let was_notified = std::mem::replace(&mut *unpoisoned(self.is_notified.lock()), true);
        if !was_notified {
            self.changed.notify_one();
        }
    }

    pub(crate) fn park(&self) {
        let mut is_notified = unpoisoned(self.is_notified.lock());
        while !*is_notified {
            is_notified = unpoisoned(self.changed.wait(is_notified));
        }
        *is_notified = false;
    }

    /// May also return early for no reason.
    pub(crate) fn park_timeout(&self, limit: Duration) {
        // Loom has no clock, so a timeout there is a yield, during which other threads may take any
        // number of steps.
        if cfg!(loom) {
            return thread::yield_now();
        }
        let mut is_notified = unpoisoned(self.is_notified.lock());
        if !*is_notified {
            is_notified = unpoisoned(self.changed.wait_timeout(is_notified, limit)).0;
        }
        *is_notified = false;
    }
}

/// Polls `found` for about as long as a sleep and a wake-up would take. Returns whether it became
/// true.
pub(crate) fn spin_until(mut found: impl FnMut() -> bool) -> bool {
    const SPIN_TIME: Duration = Duration::from_micros(70);

    if found() {
        return true;
    }
    if cfg!(loom) {
        return false;
    }
    let start = Instant::now();
    while start.elapsed() < SPIN_TIME {
        for _ in 0..8 {
            (0..4).for_each(|_| std::hint::spin_loop());
            if found() {
                return true;
            }
        }
    }
    false
}
