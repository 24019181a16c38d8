//! One job, or several fused ones, as the pool sees them.
//!
//! A fused run takes a chunk, or a few, through all of its jobs while they are in cache. That
//! equals running the jobs one after another, because each conflict among them lies within a chunk.

use std::alloc::{Layout, handle_alloc_error};
use std::cell::UnsafeCell;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bumpalo::Bump;
use dotwork_jobs::parts::Work;
use dotwork_jobs::profile;

use super::chunk_job::ErasedJob;
use crate::query::{ChunkCache, Matcher, Selector, Span};
use crate::scheduler::{FusedRun, JobName, PanicSlot};
use crate::storage::{ArchetypeId, ChunkId, Storage};
use crate::util::discard_panic;

/// A run with at most this many chunks probably has its data in the CPU's cache already. Its jobs
/// then take turns on `CACHED_TILE` chunks at a time, which makes for longer loops.
const CACHED_PARTS: usize = 128;
const CACHED_TILE: usize = 8;

struct Entry {
    job: NonNull<dyn ErasedJob>,
    matcher: NonNull<Matcher>,
    chunk_cache: NonNull<ChunkCache>,
    is_filtered: bool,
    name: JobName,
    has_begun: bool,
    /// Once a job has panicked, its other parts are skipped.
    has_failed: AtomicBool,
}

impl Entry {
    #[expect(unsafe_code, reason = "shares jobs among the pool's threads")]
    fn matcher(&self) -> &Matcher {
        // SAFETY: the caller of `Run::push` keeps the matcher alive until the run has finished.
        unsafe { self.matcher.as_ref() }
    }

    /// Appends this job's portions to `out`. `entry` is its index in the run. Fused jobs are
    /// matched up by archetype, so they need a portion for each.
    #[expect(unsafe_code, reason = "shares jobs among the pool's threads")]
    fn list_portions(
        &self,
        entry: usize,
        is_fused: bool,
        storage: &Storage,
        out: &mut Vec<Portion>,
    ) {
        // SAFETY: the cache is part of the matcher, which the caller of `Run::push` keeps alive. It
        // is rebuilt only after a structural change, which waits for this run.
        let (cache, mut first_of_job) = (unsafe { self.chunk_cache.as_ref() }, 0);
        let mut add = |archetype, span, parts: usize| {
            out.extend((parts > 0).then_some(Portion { archetype, entry, span, first_of_job }));
            first_of_job += parts;
        };
        for span in &cache.spans {
            match span.clone() {
                Span::Cached(range) if is_fused => {
                    range.for_each(|at| {
                        add(cache.cached_chunks[at].archetype, Span::Cached(at..at + 1), 1)
                    });
                }
                Span::Cached(range) => {
                    add(cache.cached_chunks[range.start].archetype, span.clone(), range.len())
                }
                Span::Archetype(found) => {
                    let archetype = self.matcher().matches[found].archetype;
                    add(archetype, span.clone(), storage.archetype(archetype).chunks.len());
                }
            }
        }
    }
}

/// The chunks that one job visits in one archetype. In a run of one job, it may cover many cached
/// chunks of different archetypes.
struct Portion {
    archetype: ArchetypeId,
    entry: usize,
    span: Span,
    /// The job's own number for the first chunk.
    first_of_job: usize,
}

/// The portions that cover the same chunks. Those chunks are the run's parts from `first` on.
struct Segment {
    first: usize,
    len: usize,
    portions: Range<usize>,
    /// The range of the run's `columns` that these jobs are sure to use, and that is worth
    /// prefetching.
    columns: Range<usize>,
}

pub(crate) struct Run {
    storage: *const Storage,
    /// Holds the jobs, so that a run that is used again allocates nothing.
    memory: Bump,
    /// Changed only by `begin` and `finish`, which run alone.
    entries: UnsafeCell<Vec<Entry>>,
    portions: Vec<Portion>,
    segments: Vec<Segment>,
    columns: Vec<u16>,
    parts: usize,
    is_serial: bool,
    label: String,
    panics: Arc<PanicSlot>,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: the caller of `push` guarantees that each job can be sent, and that the storage outlives
// the run.
unsafe impl Send for Run {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: threads share only parallel jobs, and nothing allocates from `memory` through `&self`.
unsafe impl Sync for Run {}

impl Run {
    pub fn new(panics: Arc<PanicSlot>) -> Self {
        Self {
            storage: std::ptr::null(),
            memory: Bump::new(),
            entries: UnsafeCell::default(),
            portions: Vec::new(),
            segments: Vec::new(),
            columns: Vec::new(),
            parts: 0,
            is_serial: false,
            label: String::new(),
            panics,
        }
    }

    /// # Safety
    /// This must be the world's thread. The job must be safe to send to another, and to share
    /// unless the run is sealed as serial. All that it borrows, and the storage and matcher of
    /// `selector`, must stay alive until the run has finished.
    #[expect(unsafe_code, reason = "shares jobs among the pool's threads")]
    pub unsafe fn push<'a>(
        &mut self,
        job: impl ErasedJob + 'a,
        name: JobName,
        selector: Selector<'_>,
    ) {
        // `alloc` would panic, and leave the scheduler holding a run that has no storage.
        let layout = Layout::for_value(&job);
        let job = self.memory.try_alloc(job).unwrap_or_else(|_| handle_alloc_error(layout));
        let job: NonNull<dyn ErasedJob + 'a> = NonNull::from(job);
        // SAFETY: only the lifetime changes, and the caller of `push` keeps all that the job
        // borrows alive until the run has dropped it.
        let job = unsafe {
            std::mem::transmute::<NonNull<dyn ErasedJob + 'a>, NonNull<dyn ErasedJob>>(job)
        };
        self.storage = selector.storage;
        self.entries.get_mut().push(Entry {
            job,
            matcher: selector.matcher.into(),
            // SAFETY: the caller of `push` is on the world's thread.
            chunk_cache: unsafe { selector.chunk_cache() }.into(),
            is_filtered: selector.tests.is_some(),
            name,
            has_begun: false,
            has_failed: AtomicBool::new(false),
        });
    }

    /// Runs some of the parts of one job's portion.
    ///
    /// # Safety
    /// The run must be between `begin` and `finish`, and the pool must have given these parts to
    /// this thread.
    #[inline]
    #[expect(unsafe_code, reason = "shares jobs among the pool's threads")]
    unsafe fn run_portion(&self, portion: &Portion, parts: Range<usize>) {
        // SAFETY: between `begin` and `finish` the entries are only read.
        let (entry, storage) = unsafe { (&(&*self.entries.get())[portion.entry], &*self.storage) };
        let first = portion.first_of_job + parts.start;
        // SAFETY: the pool gives out each part once, and a serial run has one part.
        let run = || unsafe {
            match portion.span {
                Span::Cached(Range { start, .. }) => {
                    let range = start + parts.start..start + parts.end;
                    entry.job.as_ref().run_cached(
                        storage,
                        entry.chunk_cache.as_ref(),
                        range,
                        first,
                    );
                }
                Span::Archetype(found) => {
                    let chunks = &storage.archetype(portion.archetype).chunks[parts];
                    entry.job.as_ref().run(storage, &entry.matcher().matches[found], chunks, first);
                }
            }
        };
        if !entry.has_failed.load(Relaxed) && !self.guard(entry.name, run) {
            entry.has_failed.store(true, Relaxed);
        }
    }

    /// Calls `call`, records its panic if it has one, and returns whether it succeeded. This must
    /// not unwind: the pool would skip `finish`, and the run would be reused with entries that
    /// point into freed memory.
    fn guard(&self, name: JobName, call: impl FnOnce()) -> bool {
        let Err(payload) = panic::catch_unwind(AssertUnwindSafe(call)) else { return true };
        self.panics.put(name.describe_panic(&*payload));
        discard_panic(payload);
        false
    }
}

impl FusedRun for Run {
    fn reset(&mut self) {
        debug_assert!(self.entries.get_mut().is_empty());
        self.memory.reset();
        self.portions.clear();
        self.segments.clear();
        self.columns.clear();
        self.label.clear();
    }

    fn last_name(&mut self) -> JobName {
        self.entries.get_mut().last().expect("a job was pushed").name
    }

    #[expect(unsafe_code, reason = "shares jobs among the pool's threads")]
    fn seal(&mut self, is_serial: bool) {
        let entries = self.entries.get_mut();
        if profile::is_recording() {
            let names: Vec<_> = entries.iter().map(|entry| entry.name.short()).collect();
            self.label = names.join(" + ");
        }
        // SAFETY: the caller of `push` keeps the storage alive until the run has finished.
        let storage = unsafe { &*self.storage };
        for (index, entry) in entries.iter().enumerate() {
            entry.list_portions(index, entries.len() > 1, storage, &mut self.portions);
        }
        if entries.len() > 1 {
            self.portions.sort_unstable_by_key(|portion| (portion.archetype, portion.entry));
        }
        let mut start = 0;
        (self.parts, self.is_serial) = (0, is_serial);
        for portions in self.portions.chunk_by(|left, right| left.archetype == right.archetype) {
            let len = match &portions[0].span {
                Span::Cached(range) => range.len(),
                Span::Archetype(_) => storage.archetype(portions[0].archetype).chunks.len(),
            };
            let first_column = self.columns.len();
            if portions.len() > 1 && len > 1 {
                let archetype = storage.archetype(portions[0].archetype);
                let jobs = portions.iter().map(|portion| &entries[portion.entry]);
                let types =
                    jobs.filter(|job| !job.is_filtered).flat_map(|job| job.matcher().terms());
                for column in types.filter_map(|info| archetype.column(info)) {
                    if !self.columns[first_column..].contains(&column) {
                        self.columns.push(column);
                    }
                }
            }
            let (first, columns) = (self.parts, first_column..self.columns.len());
            self.segments.push(Segment {
                first,
                len,
                portions: start..start + portions.len(),
                columns,
            });
            self.parts += len;
            start += portions.len();
        }
    }
}

#[expect(unsafe_code, reason = "shares jobs among the pool's threads")]
impl Work for Run {
    fn begin(&self) -> usize {
        // SAFETY: the pool calls this alone, once the run holds the fences of all its jobs.
        let (entries, storage) = unsafe { (&mut *self.entries.get(), &*self.storage) };
        for entry in entries {
            // SAFETY: the run holds the job's fences, and this is the job's first call.
            entry.has_begun =
                self.guard(entry.name, || unsafe { entry.job.as_mut().begin(storage) });
            *entry.has_failed.get_mut() = !entry.has_begun;
        }
        if self.is_serial { 1 } else { self.parts }
    }

    fn run(&self, parts: Range<usize>) {
        let parts = if self.is_serial { 0..self.parts } else { parts };
        // SAFETY: the caller of `push` keeps the storage alive until the run has finished.
        let storage = unsafe { &*self.storage };
        let start = self.segments.partition_point(|segment| segment.first <= parts.start);
        let segments = self.segments[start.saturating_sub(1)..].iter();
        for segment in segments.take_while(|segment| segment.first < parts.end) {
            let (portions, first) = (&self.portions[segment.portions.clone()], segment.first);
            let own = parts.start.saturating_sub(first)..segment.len.min(parts.end - first);
            if let [only] = portions {
                // SAFETY: the pool calls `run` between `begin` and `finish`, with parts that no
                // other thread has.
                unsafe { self.run_portion(only, own) };
                continue;
            }
            let columns = &self.columns[segment.columns.clone()];
            let tile = if self.parts <= CACHED_PARTS { CACHED_TILE } else { 1 };
            for at in own.clone().step_by(tile) {
                let chunks = || &storage.archetype(portions[0].archetype).chunks;
                let end = own.end.min(at + tile);
                let next: Option<ChunkId> = (tile == 1 && end < own.end).then(|| chunks()[end]);
                for (step, portion) in portions.iter().enumerate() {
                    // The later jobs find this chunk in the cache, so the memory bus is free to
                    // load the next one.
                    if let Some(next) = next {
                        storage.prefetch_slice(next, columns, step, portions.len());
                    }
                    // SAFETY: the pool calls `run` between `begin` and `finish`, with parts that no
                    // other thread has. Each job gets each of them once.
                    unsafe { self.run_portion(portion, at..end) };
                }
            }
        }
    }

    fn finish(&self) {
        // SAFETY: the pool calls this alone, after all parts.
        for mut entry in unsafe { &mut *self.entries.get() }.drain(..) {
            if entry.has_begun {
                // SAFETY: `has_begun` shows that `begin` returned, and the pool calls this after
                // all parts have ended.
                self.guard(entry.name, || unsafe { entry.job.as_mut().finish() });
            }
            // SAFETY: the entry owned the job and has been drained from the list, so the job is
            // dropped once.
            self.guard(entry.name, || unsafe { entry.job.drop_in_place() });
        }
    }

    fn label(&self) -> &str {
        &self.label
    }
}
