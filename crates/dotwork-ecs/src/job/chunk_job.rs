//! A job over a query's chunks, with all that it needs to run on its own.
#![expect(unsafe_code, reason = "runs within the access that the job declared")]

use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use dotwork_jobs::raw::ArgState;
use dotwork_math::Simd;

use super::kernel::{Code, Visit, Walk};
use super::scheduler::discard_panic;
use crate::RowMask;
use crate::query::{ChunkTests, Match, Matcher, Selector, Versions};
use crate::storage::{ChunkId, Storage};

/// A job with its types erased. Its parts are the chunks of its archetypes, in iteration order.
///
/// # Safety
/// From `begin` to `finish` the caller holds the job's fences, and passes the same storage.
/// `run` is given each part at most once, and on one thread at a time unless the job is parallel.
pub(super) trait Member {
    unsafe fn begin(&mut self, storage: &Storage);
    /// Runs `chunks`, which are of the archetype `found` and start at the part `first`.
    unsafe fn run(&self, storage: &Storage, found: &Match, chunks: &[ChunkId], first: usize);
    unsafe fn finish(&mut self);
}

/// The entities of one part, counted before the job starts.
struct Counted {
    first: usize,
    rows: RowMask,
}

pub(super) struct QueryMember<W, S, C> {
    matcher: *const Matcher,
    tests: Option<Arc<ChunkTests>>,
    versions: Versions,
    simd: Simd,
    state: S,
    code: C,
    /// Only for a job that indexes by entity. It fixes the rows, whatever the job switches.
    counted: Vec<Counted>,
    walk: PhantomData<fn() -> W>,
}

impl<W: Walk, S: ArgState, C> QueryMember<W, S, C> {
    /// Whether the job must see all earlier results before it can start.
    pub const COUNTS_ENTITIES: bool = W::BY_ENTITY && S::INDEXED;

    #[inline(always)]
    pub fn new(
        matcher: &Matcher,
        tests: Option<Arc<ChunkTests>>,
        versions: Versions,
        simd: Simd,
        state: S,
        code: C,
    ) -> Self {
        Self { matcher, tests, versions, simd, state, code, counted: Vec::new(), walk: PhantomData }
    }

    #[inline(always)]
    unsafe fn selector<'a>(&'a self, storage: &'a Storage) -> Selector<'a> {
        // SAFETY: the matcher lives as long as the storage, and is fixed while the job runs.
        let matcher = unsafe { &*self.matcher };
        Selector { storage, matcher, tests: self.tests.as_deref(), since: self.versions.since }
    }
}

impl<W: Walk, S: ArgState, C: Code<W, S>> Member for QueryMember<W, S, C> {
    #[inline(always)]
    unsafe fn begin(&mut self, storage: &Storage) {
        // SAFETY: the caller holds the job's fences.
        let selector = unsafe { self.selector(storage) };
        let parts = selector.chunk_count();
        let mut len = if S::INDEXED { parts } else { 0 };
        if Self::COUNTS_ENTITIES {
            let mut counted = Vec::with_capacity(parts);
            len = 0;
            for selected in selector.chunks() {
                let skipped = || Counted { first: len, rows: RowMask::default() };
                counted.resize_with(selected.index, skipped);
                counted.push(Counted { first: len, rows: selected.rows() });
                len += selected.len();
            }
            self.counted = counted;
        }
        // SAFETY: this is the start of the protocol.
        unsafe { self.state.begin(parts, len) };
    }

    #[inline(always)]
    unsafe fn run(&self, storage: &Storage, found: &Match, chunks: &[ChunkId], first: usize) {
        // SAFETY: the caller holds the job's fences.
        let selector = unsafe { self.selector(storage) };
        if !Self::COUNTS_ENTITIES && !selector.may_pass(found) {
            return;
        }
        for (at, &id) in chunks.iter().enumerate() {
            storage.prefetch(&chunks[at + 1..]);
            let (chunk, index) = (storage.chunk(id), first + at);
            let rows;
            let (mask, indices) = if Self::COUNTS_ENTITIES {
                let Some(Counted { first, rows }) = self.counted.get(index) else { continue };
                (Some(rows).filter(|rows| rows.len() < chunk.len()), *first..first + rows.len())
            } else if selector.passes(chunk) {
                let indices = if S::INDEXED { index..index + 1 } else { 0..0 };
                if found.tests_bits() {
                    rows = found.rows(chunk);
                    (rows.as_ref(), indices)
                } else {
                    (None, indices)
                }
            } else {
                continue;
            };
            if mask.is_some_and(RowMask::is_empty) {
                continue;
            }
            let visit = Visit { chunk, mask, index, versions: self.versions, simd: self.simd };
            // SAFETY: the job has its access to the chunk, and this part comes up once. Exclusive
            // code is only in serial jobs, which run one part at a time.
            unsafe { self.code.walk(visit, self.state.open(index, indices)) };
        }
    }

    #[inline(always)]
    unsafe fn finish(&mut self) {
        // SAFETY: this is the end of the protocol.
        unsafe { self.state.finish() }
    }
}

/// Runs a whole job on this thread.
///
/// # Safety
/// The caller has the job's access, and `selector` is the job's.
#[inline(always)]
pub(super) unsafe fn run_here(job: &mut impl Member, selector: Selector<'_>) {
    /// Arguments must be finished even after a panic, which a second one must not make an abort.
    struct Begun<'a, M: Member>(&'a mut M);
    impl<M: Member> Drop for Begun<'_, M> {
        #[inline(always)]
        fn drop(&mut self) {
            // SAFETY: the job has begun, and no part is open.
            let finish = AssertUnwindSafe(|| unsafe { self.0.finish() });
            panic::catch_unwind(finish).unwrap_or_else(discard_panic);
        }
    }

    // SAFETY: the caller's promise. Each part comes up once.
    unsafe {
        job.begin(selector.storage);
        let (begun, mut first) = (Begun(job), 0);
        for (found, chunks) in selector.archetypes() {
            begun.0.run(selector.storage, found, chunks, first);
            first += chunks.len();
        }
        std::mem::forget(begun);
        job.finish();
    }
}
