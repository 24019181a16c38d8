//! A job over a query's chunks, with all that it needs to run on its own.
#![expect(unsafe_code, reason = "runs within the access that the job declared")]

use std::marker::PhantomData;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use dotwork_jobs::parts::ArgState;
use dotwork_math::Simd;

use super::kernel::{Code, Visit, Walk};
use crate::component::CHUNK_ROWS;
use crate::query::{ChunkTests, Leg, Match, Matcher, Route, Selector, Terms, Versions};
use crate::storage::{ChunkId, LOOKAHEAD, RowMask, Storage};
use crate::util::discard_panic;

/// One loop takes at most about this many rows, so that the next one's chunks can load meanwhile.
const LONGEST_LOOP: usize = LOOKAHEAD * CHUNK_ROWS;

/// A job with its types erased. Its parts are the chunks of its archetypes, in iteration order.
///
/// # Safety
/// From `begin` to `finish` the caller holds the job's fences, and passes the same storage.
/// `run` is given each part at most once, and on one thread at a time unless the job is parallel.
pub(super) trait Member {
    unsafe fn begin(&mut self, storage: &Storage);
    /// Runs `chunks`, which are of the archetype `found` and start at the part `first`.
    unsafe fn run(&self, storage: &Storage, found: &Match, chunks: &[ChunkId], first: usize);
    /// Runs `stops` of the job's route, which start at the part `first`.
    unsafe fn run_stops(&self, storage: &Storage, route: &Route, stops: Range<usize>, first: usize);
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
    /// Whether the code may change the bits and versions that pick its later chunks.
    is_entangled: bool,
    state: S,
    code: C,
    /// Only for a job that indexes by entity. It fixes the rows, whatever the job switches.
    counted: Vec<Counted>,
    walk: PhantomData<fn() -> W>,
}

impl<W: Walk, S: ArgState, C> QueryMember<W, S, C> {
    /// Whether the job must see all earlier results before it can start.
    pub const COUNTS_ENTITIES: bool = W::BY_ENTITY && S::INDEXED;
    /// Whether the job cannot tell where one chunk ends and the next begins.
    const IS_SEAMLESS: bool = W::BY_ENTITY && !S::INDEXED && !S::KEYED;

    #[inline(always)]
    pub fn new(
        matcher: &Matcher,
        tests: Option<Arc<ChunkTests>>,
        versions: Versions,
        simd: Simd,
        is_entangled: bool,
        state: S,
        code: C,
    ) -> Self {
        let (counted, walk) = (Vec::new(), PhantomData);
        Self { matcher, tests, versions, simd, is_entangled, state, code, counted, walk }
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

    #[inline(never)]
    unsafe fn run(&self, storage: &Storage, found: &Match, chunks: &[ChunkId], first: usize) {
        // SAFETY: the caller holds the job's fences.
        let selector = unsafe { self.selector(storage) };
        if !Self::COUNTS_ENTITIES && !selector.may_pass(found) {
            return;
        }
        let mut rest = chunks;
        while let Some(&id) = rest.split_off_first() {
            storage.prefetch(rest);
            let (chunk, index) = (storage.chunk(id), first + chunks.len() - rest.len() - 1);
            let rows;
            let (mask, indices) = if Self::COUNTS_ENTITIES {
                let Some(Counted { first, rows }) = self.counted.get(index) else { continue };
                (Some(rows).filter(|rows| rows.len() < chunk.len()), *first..first + rows.len())
            } else if selector.passes(chunk) {
                let indices = if S::INDEXED { index..index + 1 } else { 0..0 };
                if found.tests_bits() {
                    storage.prefetch_bits(rest);
                    rows = selector.rows(found, chunk);
                    (rows.as_ref(), indices)
                } else {
                    (None, indices)
                }
            } else {
                rest = &rest[selector.skippable(chunk, rest.len())..];
                continue;
            };
            if mask.is_some_and(RowMask::is_empty) {
                continue;
            }
            let (cursor, mut len) = (W::Terms::open(chunk, self.versions), chunk.len());
            // A vector loop ends with some scalar steps, so one long loop beats many short ones.
            while Self::IS_SEAMLESS
                && !self.is_entangled
                && mask.is_none()
                && len < LONGEST_LOOP
                && let Some(next) = rest.first().map(|&id| storage.chunk(id))
                && W::Terms::leads_into(cursor, len, next)
                && selector.passes(next)
                && selector.rows(found, next).is_none()
            {
                W::Terms::open(next, self.versions);
                (len, rest) = (len + next.len(), &rest[1..]);
                storage.prefetch(rest);
            }
            let (since, simd, is_often_short) = (self.versions.since, self.simd, false);
            let visit =
                Visit { cursor, len, mask, is_often_short, storage, chunk: id, index, since, simd };
            // SAFETY: the job has its access to the chunks, and these parts come up once.
            // Exclusive code is only in serial jobs, which run one part at a time.
            unsafe { self.code.walk(visit, self.state.open(index, indices)) };
        }
    }

    #[inline(always)]
    unsafe fn run_stops(
        &self,
        storage: &Storage,
        route: &Route,
        stops: Range<usize>,
        first: usize,
    ) {
        // SAFETY: the route is the job's own, and stays fresh while the job holds its fences.
        let stops = (first..).zip(unsafe { route.stops(stops) });
        if Self::COUNTS_ENTITIES || self.tests.is_some() {
            // SAFETY: the caller's promise.
            let matches = &unsafe { self.selector(storage) }.matcher.matches;
            for (index, (stop, _)) in stops {
                // SAFETY: the caller's promise. A stop is its archetype's only chunk.
                unsafe { self.run(storage, &matches[stop.found], &[stop.chunk], index) };
            }
            return;
        }
        let (versions, simd, populations) = (self.versions, self.simd, &storage.populations[..]);
        for (index, (stop, columns)) in stops {
            let visit = Visit {
                cursor: W::Terms::open(columns, versions),
                len: populations[stop.archetype.0 as usize] as usize,
                mask: None,
                is_often_short: true,
                storage,
                chunk: stop.chunk,
                index,
                since: versions.since,
                simd,
            };
            let indices = if S::INDEXED { index..index + 1 } else { 0..0 };
            // SAFETY: as in `run`.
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
/// This is the world's thread, the caller has the job's access, and `selector` is the job's.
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
        let (begun, route, mut first) = (Begun(job), selector.route(), 0);
        for leg in &route.legs {
            first += match *leg {
                Leg::Stops(ref stops) => {
                    begun.0.run_stops(selector.storage, route, stops.clone(), first);
                    stops.len()
                }
                Leg::Chunks(found) => {
                    let (found, chunks) = selector.archetype(found);
                    begun.0.run(selector.storage, found, chunks, first);
                    chunks.len()
                }
            };
        }
        std::mem::forget(begun);
        job.finish();
    }
}
