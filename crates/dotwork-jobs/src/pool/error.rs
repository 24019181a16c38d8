//! Why a pool could not start.

use std::error::Error;
use std::{fmt, io};

use super::Pool;

/// Why [`Pool::try_new`] failed.
#[derive(Debug)]
pub struct PoolError {
    threads: usize,
    /// The worker that the system refused, if the count itself was valid.
    refusal: Option<(usize, io::Error)>,
}

impl PoolError {
    pub(super) fn count(threads: usize) -> Self {
        Self { threads, refusal: None }
    }

    pub(super) fn refused(threads: usize, worker: usize, why: io::Error) -> Self {
        Self { threads, refusal: Some((worker, why)) }
    }
}

impl fmt::Display for PoolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads = self.threads;
        match &self.refusal {
            None => write!(
                f,
                "a pool cannot have {threads} threads\n\
                 help: give 1 to {}; the count includes the calling thread",
                Pool::MAX_THREADS
            ),
            Some((worker, why)) => write!(
                f,
                "could not start worker {worker} of a pool of {threads} threads: {why}\n\
                 help: ask for fewer threads"
            ),
        }
    }
}

impl Error for PoolError {}
