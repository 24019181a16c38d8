//! Panics on their way from a job to whoever completes it.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use crate::panic::discard_panic;
use crate::sync::unpoisoned;

/// A job passes on no more than this many panics, which keeps a long chain of failures linear.
const MOST_KEPT: usize = 16;

/// One panic, shared by the job and those that depend on it. Empty once it has been reported.
struct Caught(Mutex<Option<Box<dyn Any + Send>>>);

impl Caught {
    fn is_unreported(&self) -> bool {
        unpoisoned(self.0.lock()).is_some()
    }

    fn take(&self) -> Option<Box<dyn Any + Send>> {
        unpoisoned(self.0.lock()).take()
    }
}

impl Drop for Caught {
    fn drop(&mut self) {
        self.take().into_iter().for_each(discard_panic);
    }
}

/// The first panic of steps that must all run.
#[derive(Default)]
pub(crate) struct FirstPanic(Option<Box<dyn Any + Send>>);

impl FirstPanic {
    #[inline]
    pub(crate) fn catch(&mut self, step: impl FnOnce()) {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(step)) {
            if self.0.is_none() { self.0 = Some(payload) } else { discard_panic(payload) }
        }
    }

    #[inline]
    pub(crate) fn resume(self) {
        if let Some(payload) = self.0 {
            panic::resume_unwind(payload);
        }
    }
}

/// The panics of a job and of what it depends on, causes first.
#[derive(Clone, Default)]
pub(crate) struct Panics(Vec<Arc<Caught>>);

impl Panics {
    /// Runs `code`, and keeps its panic if it has one.
    #[inline]
    pub(crate) fn catch<R>(&mut self, code: impl FnOnce() -> R) -> Option<R> {
        let result = panic::catch_unwind(AssertUnwindSafe(code));
        result.map_err(|payload| self.0.push(Arc::new(Caught(Mutex::new(Some(payload)))))).ok()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn any_unreported(&self) -> bool {
        self.0.iter().any(|caught| caught.is_unreported())
    }

    pub(super) fn append(&mut self, mut later: Self) {
        self.0.append(&mut later.0);
    }

    pub(super) fn inherit(&mut self, earlier: &Self) {
        for caught in earlier.0.iter().filter(|caught| caught.is_unreported()) {
            if self.0.len() < MOST_KEPT && !self.0.iter().any(|own| Arc::ptr_eq(own, caught)) {
                self.0.push(Arc::clone(caught));
            }
        }
    }

    /// Resumes the first unreported panic. The rest count as reported with it; the panic hook has
    /// already printed them.
    pub(super) fn resume(self) {
        let mut payloads = self.0.iter().filter_map(|caught| caught.take());
        if let Some(first) = payloads.next() {
            payloads.for_each(discard_panic);
            panic::resume_unwind(first);
        }
    }
}
