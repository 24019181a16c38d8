//! Sharing the steps of a rebuild among threads.

use std::sync::{Mutex, PoisonError};

use dotwork_jobs::Pool;

/// How many items a thread takes at a time.
pub(crate) const BLOCK: usize = 2048;
/// Fewer items than this are done sooner on one thread.
const WORTH_SHARING: usize = 4 * BLOCK;

/// The threads that a step may use: those of a pool, or only the caller.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threads<'a>(pub Option<&'a Pool>);

impl Threads<'_> {
    /// The threads that suit work on this many items.
    pub fn for_items(self, items: usize) -> Self {
        Self(self.0.filter(|pool| pool.threads() > 1 && items >= WORTH_SHARING))
    }

    pub fn count(self) -> usize {
        self.0.map_or(1, Pool::threads)
    }

    /// Does the work for each piece, in any order, and waits for all of it.
    pub fn for_each<I: Iterator + Send>(self, pieces: I, work: impl Fn(I::Item) + Sync) {
        self.reduce(pieces, (), work, |(), ()| ());
    }

    /// The same for work with a result. `combine` must not depend on the order of the results.
    pub fn reduce<I: Iterator + Send, R: Copy + Send + Sync>(
        self,
        pieces: I,
        identity: R,
        work: impl Fn(I::Item) -> R + Sync,
        combine: impl Fn(R, R) -> R + Sync,
    ) -> R {
        let Some(pool) = self.0 else { return pieces.map(work).fold(identity, combine) };
        let (pieces, total) = (Mutex::new(pieces), Mutex::new(identity));
        pool.for_each_mut(&mut vec![(); pool.threads()], 1, |_, ()| {
            let next = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
            let own = std::iter::from_fn(next).map(&work).fold(identity, &combine);
            let mut total = total.lock().unwrap_or_else(PoisonError::into_inner);
            *total = combine(*total, own);
        });
        total.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
