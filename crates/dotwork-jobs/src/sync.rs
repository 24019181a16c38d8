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

/// Opens a lock even if it is poisoned: no lock in this crate is left with a broken invariant.
pub(crate) fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a value off its neighbours' cache lines, which CPUs fetch in pairs.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(crate) struct Padded<T>(pub(crate) T);

/// Lets one thread sleep until another rings. A ring that comes first is kept.
#[derive(Debug, Default)]
pub(crate) struct Bell {
    rung: Mutex<bool>,
    changed: Condvar,
}

impl Bell {
    pub(crate) fn ring(&self) {
        let was_rung = std::mem::replace(&mut *unpoisoned(self.rung.lock()), true);
        if !was_rung {
            self.changed.notify_one();
        }
    }

    pub(crate) fn sleep(&self) {
        let mut rung = unpoisoned(self.rung.lock());
        while !*rung {
            rung = unpoisoned(self.changed.wait(rung));
        }
        *rung = false;
    }

    /// May also return early for no reason.
    pub(crate) fn sleep_at_most(&self, limit: Duration) {
        // Loom has no clock: there, any number of other steps may pass.
        if cfg!(loom) {
            return thread::yield_now();
        }
        let mut rung = unpoisoned(self.rung.lock());
        if !*rung {
            rung = unpoisoned(self.changed.wait_timeout(rung, limit)).0;
        }
        *rung = false;
    }
}

/// Polls `found` for about as long as a sleep and a wake-up would cost. True if it came true.
pub(crate) fn spin_until(mut found: impl FnMut() -> bool) -> bool {
    const PATIENCE: Duration = Duration::from_micros(70);

    if found() {
        return true;
    }
    if cfg!(loom) {
        return false;
    }
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        for _ in 0..8 {
            (0..4).for_each(|_| std::hint::spin_loop());
            if found() {
                return true;
            }
        }
    }
    false
}
