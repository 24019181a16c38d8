//! How the threads of one job divide its parts.
//!
//! The parts are divided into equal ranges, called *shares*, one for each thread. A thread takes
//! from the front of its own share, so that it moves forwards through memory and meets the same
//! data in the next job of the same size. Then it steals from the back of the other shares. Shares
//! only shrink, so once all have been seen empty, they stay empty.

use std::ops::Range;

use crate::sync::Padded;
use crate::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A claim takes what is left in a share divided by this. So claims are few, and the last are
/// small.
const CLAIM_DIVISOR: u64 = 8;

/// The unclaimed parts of a job, counted in batches.
#[derive(Default)]
pub(super) struct Shares {
    /// Each holds `end << 32 | start`. Claims carry no data, so they are relaxed.
    shares: Vec<Padded<AtomicU64>>,
    parts: usize,
    batch: usize,
}

impl Shares {
    pub(super) fn with_room(threads: usize) -> Self {
        Self { shares: Vec::with_capacity(threads), ..Self::default() }
    }

    /// Divides `parts` among at most `threads`.
    pub(super) fn split(&mut self, parts: usize, batch: usize, threads: usize) {
        self.parts = parts;
        self.batch = batch.max(parts.div_ceil(u32::MAX as usize));
        let batches = self.batches() as u64;
        let count = batches.min(threads as u64);
        let edge = |share: u64| batches * share / count;
        self.shares.clear();
        self.shares.extend((0..count).map(|i| Padded(AtomicU64::new(edge(i + 1) << 32 | edge(i)))));
    }

    pub(super) fn batches(&self) -> usize {
        self.parts.div_ceil(self.batch)
    }

    /// The ranges of parts that `thread` wins, each claimed when it is asked for.
    pub(super) fn claims(&self, thread: usize) -> impl Iterator<Item = Range<usize>> {
        // These are copied because `self` shares a cache line with fields that each arriving helper
        // writes.
        let (shares, parts, batch) = (&self.shares[..], self.parts, self.batch);
        let part = move |number: u64| (number as usize).saturating_mul(batch).min(parts);
        let batches = (0..shares.len()).flat_map(move |step| {
            let share = &shares[(thread + step) % shares.len()].0;
            std::iter::from_fn(move || claim(share, step == 0))
        });
        batches.map(move |won| part(won.start)..part(won.end))
    }
}

fn claim(share: &AtomicU64, from_front: bool) -> Option<Range<u64>> {
    let mut won = 0..0;
    let take_some = |packed: u64| {
        let (start, end) = (packed & u64::from(u32::MAX), packed >> 32);
        let size = (end - start).div_ceil(CLAIM_DIVISOR);
        won = if from_front { start..start + size } else { end - size..end };
        (size > 0).then(|| if from_front { packed + size } else { packed - (size << 32) })
    };
    share.fetch_update(Relaxed, Relaxed, take_some).ok()?;
    Some(won)
}
