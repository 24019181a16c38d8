//! A job over a query's chunks, with all that it needs to run on its own.

use std::marker::PhantomData;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use dotwork_jobs::parts::ArgState;
use dotwork_math::Simd;

use super::kernel::{JobCode, Visit, Walk};
use crate::component::CHUNK_ROWS;
use crate::query::{
    ChunkCache, ChunkTests, ColumnSource, Lent, Match, Matcher, Selector, Span, StorageRef, Terms,
    Versions,
};
use crate::storage::{ChunkId, LOOKAHEAD, RowMask, Storage};
use crate::util::discard_panic;

/// One loop takes at most about this many rows, so that the next one's chunks can load meanwhile.
const LONGEST_LOOP: usize = LOOKAHEAD * CHUNK_ROWS;

/// A job with its types erased. Its parts are the chunks of its archetypes, in iteration order.
///
/// # Safety
/// Call `begin`, then `run` and `run_cached`, then `finish`. Throughout, the caller must hold the
/// job's fences and pass the same storage. It must give each part at most once, and on one thread
/// at a time unless the job is parallel.
#[expect(unsafe_code, reason = "declares what its callers and implementations must guarantee")]
pub(super) trait ErasedJob {
    unsafe fn begin(&mut self, storage: &Storage);
    /// Runs `chunks`, which are of the archetype `found` and start at the part `first`.
    unsafe fn run(&self, storage: &Storage, found: &Match, chunks: &[ChunkId], first: usize);
    /// Runs a range of the job's cached chunks, which starts at the part `first`.
    unsafe fn run_cached(
        &self,
        storage: &Storage,
        cache: &ChunkCache,
        range: Range<usize>,
        first: usize,
    );
    unsafe fn finish(&mut self);
}

/// The entities of one part, counted before the job starts.
struct Counted {
    first: usize,
    rows: RowMask,
}

pub(super) struct TypedJob<W, S, C> {
    matcher: *const Matcher,
    tests: Option<Arc<ChunkTests>>,
    versions: Versions,
    simd: Simd,
    /// See [`Visit::shares_bits`]. Such code may also change which of its later chunks are selected.
    shares_bits: bool,
    state: S,
    code: C,
    /// The matching rows of each part, if the job indexes by entity. They are fixed before the job
    /// starts, so the indices hold even if it switches enabled bits.
    counted: Vec<Counted>,
    walk: PhantomData<fn() -> W>,
}

impl<W: Walk, S: ArgState, C> TypedJob<W, S, C> {
    /// Whether the job counts its entities first, for which all earlier jobs must have ended.
    pub const COUNTS_ENTITIES: bool = W::BY_ENTITY && S::INDEXED;
    /// Whether one loop may run through several chunks, because nothing in the job depends on where
    /// a chunk ends.
    const CAN_JOIN_CHUNKS: bool =
        W::BY_ENTITY && !S::INDEXED && !S::KEYED && !W::Terms::FOOTPRINT.ends_with_chunk();

    #[inline(always)]
    pub fn new(
        matcher: &Matcher,
        tests: Option<Arc<ChunkTests>>,
        versions: Versions,
        simd: Simd,
        shares_bits: bool,
        state: S,
        code: C,
    ) -> Self {
        let (counted, walk) = (Vec::new(), PhantomData);
        Self { matcher, tests, versions, simd, shares_bits, state, code, counted, walk }
    }

    /// # Safety
    /// The caller must hold the job's fences, and `storage` must be that of its world.
    #[inline(always)]
    #[expect(unsafe_code, reason = "runs within the access that the job declared")]
    unsafe fn selector<'a>(&'a self, storage: &'a Storage) -> Selector<'a> {
        // SAFETY: the storage owns the matcher. The caller holds the job's fences, which rule out
        // the structural changes that write it.
        let matcher = unsafe { &*self.matcher };
        Selector { storage, matcher, tests: self.tests.as_deref(), since: self.versions.since }
    }

    /// Opens a chunk of `len` rows, of which the job will visit all or those in `mask`.
    ///
    /// # Safety
    /// The rows must exist, and the caller must have the job's access to them.
    #[inline(always)]
    #[expect(unsafe_code, reason = "runs within the access that the job declared")]
    unsafe fn open<'a>(
        from: impl ColumnSource<'a>,
        versions: Versions,
        storage: &Storage,
        len: usize,
        mask: Option<&RowMask>,
    ) -> <W::Terms as Terms>::Cursor {
        let cursor = W::Terms::open(from, versions, StorageRef(storage));
        if W::BY_ENTITY {
            // SAFETY: the caller has access to the rows.
            unsafe { W::Terms::mark_lent(cursor, Lent::Chunk(len, mask)) };
        }
        cursor
    }
}

#[expect(unsafe_code, reason = "runs within the access that the job declared")]
impl<W: Walk, S: ArgState, C: JobCode<W, S>> ErasedJob for TypedJob<W, S, C> {
    #[inline(always)]
    unsafe fn begin(&mut self, storage: &Storage) {
        // SAFETY: the caller of `begin` holds the job's fences, as `ErasedJob` requires.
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
        // SAFETY: the caller holds the job's fences and calls this first, as `ArgState::begin`
        // requires.
        unsafe { self.state.begin(parts, len) };
    }

    #[inline(never)]
    unsafe fn run(&self, storage: &Storage, found: &Match, chunks: &[ChunkId], first: usize) {
        // SAFETY: the caller of `run` holds the job's fences, as `ErasedJob` requires.
        let selector = unsafe { self.selector(storage) };
        if !Self::COUNTS_ENTITIES && !selector.may_pass(found) {
            return;
        }
        let only_tracked = if W::IS_SPARSE { selector.only_tracked(found) } else { None };
        let mut rest = chunks;
        while let Some(&id) = rest.split_off_first() {
            storage.prefetch(rest);
            let (chunk, index) = (storage.chunk(id), first + chunks.len() - rest.len() - 1);
            let (rows, changed);
            let own_index = if S::INDEXED { index..index + 1 } else { 0..0 };
            let (mask, indices) = if Self::COUNTS_ENTITIES {
                let Some(Counted { first, rows }) = self.counted.get(index) else { continue };
                (Some(rows).filter(|rows| rows.len() < chunk.len()), *first..first + rows.len())
            } else if let Some(info) = only_tracked {
                let Some(column) = chunk.column(info) else { continue };
                changed = column.changed_rows(self.versions.since, None);
                (Some(&changed).filter(|rows| !rows.has_first(chunk.len())), own_index)
            } else if selector.passes(chunk) {
                if found.tests_bits() {
                    storage.prefetch_bits(rest);
                }
                if found.tests_bits() || selector.is_by_row() {
                    rows = selector.rows(found, chunk);
                    (rows.as_ref(), own_index)
                } else {
                    (None, own_index)
                }
            } else {
                rest = &rest[selector.skippable(chunk, rest.len())..];
                continue;
            };
            if mask.is_some_and(RowMask::is_empty) {
                continue;
            }
            // SAFETY: the selector gave these rows, and the job has its access to them.
            let (cursor, mut len) = (
                unsafe { Self::open(chunk, self.versions, storage, chunk.len(), mask) },
                chunk.len(),
            );
            // A vector loop ends with some scalar steps, so one long loop beats many short ones.
            while Self::CAN_JOIN_CHUNKS
                && !self.shares_bits
                && mask.is_none()
                && len < LONGEST_LOOP
                && let Some(next) = rest.first().map(|&id| storage.chunk(id))
                && W::Terms::leads_into(cursor, len, next)
                && selector.passes(next)
                && selector.rows(found, next).is_none()
            {
                // SAFETY: the selector gave all of its rows, and the job has its access to them.
                unsafe { Self::open(next, self.versions, storage, next.len(), None) };
                (len, rest) = (len + next.len(), &rest[1..]);
                storage.prefetch(rest);
            }
            let (since, simd, is_often_short) = (self.versions.since, self.simd, false);
            let shares_bits = self.shares_bits;
            let visit = Visit {
                cursor,
                len,
                mask,
                is_often_short,
                storage,
                chunk: id,
                index,
                since,
                simd,
                shares_bits,
            };
            // SAFETY: the job has its access to the chunks, and these parts come up once.
            // Exclusive code is only in serial jobs, which run one part at a time.
            unsafe { self.code.walk(visit, self.state.open(index, indices)) };
        }
    }

    #[inline(always)]
    unsafe fn run_cached(
        &self,
        storage: &Storage,
        cache: &ChunkCache,
        range: Range<usize>,
        first: usize,
    ) {
        // SAFETY: the caller passes the cache of the job's own matcher, and holds the fences that
        // keep it up to date.
        let parts = (first..).zip(unsafe { cache.cached_chunks(range) });
        if Self::COUNTS_ENTITIES || self.tests.is_some() {
            // SAFETY: the caller of `run_cached` holds the job's fences.
            let matches = &unsafe { self.selector(storage) }.matcher.matches;
            for (index, (cached, _)) in parts {
                // SAFETY: the caller holds the job's fences and gives each part once. A cached
                // chunk is the only chunk of its archetype, so it is that part.
                unsafe { self.run(storage, &matches[cached.found], &[cached.chunk], index) };
            }
            return;
        }
        let (versions, simd, populations) = (self.versions, self.simd, &storage.populations[..]);
        for (index, (cached, columns)) in parts {
            let len = populations[cached.archetype.0 as usize] as usize;
            let visit = Visit {
                // SAFETY: all rows of a cached chunk match, and the job has its access to them.
                cursor: unsafe { Self::open(columns, versions, storage, len, None) },
                len,
                mask: None,
                is_often_short: true,
                storage,
                chunk: cached.chunk,
                index,
                since: versions.since,
                simd,
                shares_bits: self.shares_bits,
            };
            let indices = if S::INDEXED { index..index + 1 } else { 0..0 };
            // SAFETY: the caller holds the job's fences and gives each part once. Exclusive code is
            // only in serial jobs, which run one part at a time.
            unsafe { self.code.walk(visit, self.state.open(index, indices)) };
        }
    }

    #[inline(always)]
    unsafe fn finish(&mut self) {
        // SAFETY: the caller holds the job's fences and calls this last, as `ArgState::finish`
        // requires.
        unsafe { self.state.finish() }
    }
}

/// Runs a whole job on this thread.
///
/// # Safety
/// This must be the world's thread, no conflicting job may be unfinished or be scheduled meanwhile,
/// and `selector` must be that of the job's query.
#[inline(always)]
#[expect(unsafe_code, reason = "runs within the access that the job declared")]
pub(super) unsafe fn run_here(job: &mut impl ErasedJob, selector: Selector<'_>) {
    /// Finishes the job's arguments after a panic. A second panic is dropped, as it would abort the
    /// process.
    struct Begun<'a, M: ErasedJob>(&'a mut M);
    impl<M: ErasedJob> Drop for Begun<'_, M> {
        #[inline(always)]
        fn drop(&mut self) {
            // SAFETY: a `Begun` is only made after `begin`, and unwinding has dropped every open
            // part.
            let finish = AssertUnwindSafe(|| unsafe { self.0.finish() });
            panic::catch_unwind(finish).unwrap_or_else(discard_panic);
        }
    }

    // SAFETY: the caller of `run_here` is on the world's thread and keeps conflicting jobs away.
    // The calls are in the order that `ErasedJob` requires, and the spans cover each part once.
    unsafe {
        job.begin(selector.storage);
        let (begun, cache, mut first) = (Begun(job), selector.chunk_cache(), 0);
        for span in &cache.spans {
            first += match *span {
                Span::Cached(ref range) => {
                    begun.0.run_cached(selector.storage, cache, range.clone(), first);
                    range.len()
                }
                Span::Archetype(found) => {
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
