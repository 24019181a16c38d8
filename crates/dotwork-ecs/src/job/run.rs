//! One job, or several fused ones, as the pool sees them.
//!
//! A fused run takes a chunk, or a few, through all of its jobs while they are in cache. That
//! equals running the jobs one after another, because each conflict among them lies within a chunk.
#![expect(unsafe_code, reason = "shares jobs among the pool's threads")]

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

use super::chunk_job::Member;
use crate::query::{Leg, Matcher, Route, Selector};
use crate::scheduler::{FusedRun, JobName, PanicSlot};
use crate::storage::{ArchetypeId, ChunkId, Storage};
use crate::util::discard_panic;

/// The data of a run with no more chunks than this is likely in cache already. Its jobs take
/// turns on `CACHED_TILE` chunks at a time, which makes for longer loops.
const CACHED_PARTS: usize = 128;
const CACHED_TILE: usize = 8;

struct Entry {
    job: NonNull<dyn Member>,
    matcher: NonNull<Matcher>,
    route: NonNull<Route>,
    is_filtered: bool,
    name: JobName,
    has_begun: bool,
    /// Once a job has panicked, its other parts are skipped.
    has_failed: AtomicBool,
}

impl Entry {
    fn matcher(&self) -> &Matcher {
        // SAFETY: `Run::push` was promised that it stays.
        unsafe { self.matcher.as_ref() }
    }

    /// `entry` is its own index. Jobs that are fused need a share for each archetype.
    fn list_shares(&self, entry: usize, is_fused: bool, storage: &Storage, out: &mut Vec<Share>) {
        // SAFETY: as in `matcher`. A route changes only after a structural change.
        let (route, mut first_of_job) = (unsafe { self.route.as_ref() }, 0);
        let mut add = |archetype, leg, parts: usize| {
            out.extend((parts > 0).then_some(Share { archetype, entry, leg, first_of_job }));
            first_of_job += parts;
        };
        for leg in &route.legs {
            match leg.clone() {
                Leg::Stops(stops) if is_fused => {
                    stops.for_each(|at| add(route.stops[at].archetype, Leg::Stops(at..at + 1), 1));
                }
                Leg::Stops(stops) => {
                    add(route.stops[stops.start].archetype, leg.clone(), stops.len())
                }
                Leg::Chunks(found) => {
                    let archetype = self.matcher().matches[found].archetype;
                    add(archetype, leg.clone(), storage.archetype(archetype).chunks.len());
                }
            }
        }
    }
}

/// One job's share of one archetype. In a run of one job, it may be of many stops.
struct Share {
    archetype: ArchetypeId,
    entry: usize,
    leg: Leg,
    /// The job's own number for the first chunk.
    first_of_job: usize,
}

/// The shares that have the same chunks, which are the run's parts from `first` on.
struct Segment {
    first: usize,
    len: usize,
    shares: Range<usize>,
    /// Those of the run's `columns` that its jobs are sure to use.
    columns: Range<usize>,
}

pub(crate) struct Run {
    storage: *const Storage,
    /// Holds the jobs, so that a run that is used again allocates nothing.
    memory: Bump,
    /// Changed only by `begin` and `finish`, which run alone.
    entries: UnsafeCell<Vec<Entry>>,
    shares: Vec<Share>,
    segments: Vec<Segment>,
    columns: Vec<u16>,
    parts: usize,
    is_serial: bool,
    label: String,
    panics: Arc<PanicSlot>,
}

// SAFETY: `push` is promised that its jobs may be sent. The storage outlives the run.
unsafe impl Send for Run {}
// SAFETY: threads share only parallel jobs, and nothing allocates from `memory` through `&self`.
unsafe impl Sync for Run {}

impl Run {
    pub fn new(panics: Arc<PanicSlot>) -> Self {
        Self {
            storage: std::ptr::null(),
            memory: Bump::new(),
            entries: UnsafeCell::default(),
            shares: Vec::new(),
            segments: Vec::new(),
            columns: Vec::new(),
            parts: 0,
            is_serial: false,
            label: String::new(),
            panics,
        }
    }

    /// # Safety
    /// This is the world's thread. The job may be sent to another, and shared unless the run is
    /// sealed as serial. All that it borrows, like `selector`'s storage and matcher, stays until
    /// the run has finished.
    pub unsafe fn push<'a>(
        &mut self,
        job: impl Member + 'a,
        name: JobName,
        selector: Selector<'_>,
    ) {
        // `alloc` would panic, and leave the scheduler holding a run that has no storage.
        let layout = Layout::for_value(&job);
        let job = self.memory.try_alloc(job).unwrap_or_else(|_| handle_alloc_error(layout));
        let job: NonNull<dyn Member + 'a> = NonNull::from(job);
        // SAFETY: only the lifetime changes, which the caller vouches for.
        let job =
            unsafe { std::mem::transmute::<NonNull<dyn Member + 'a>, NonNull<dyn Member>>(job) };
        self.storage = selector.storage;
        self.entries.get_mut().push(Entry {
            job,
            matcher: selector.matcher.into(),
            // SAFETY: the caller's promise.
            route: unsafe { selector.route() }.into(),
            is_filtered: selector.tests.is_some(),
            name,
            has_begun: false,
            has_failed: AtomicBool::new(false),
        });
    }

    /// Has one job run these of its share's parts.
    ///
    /// # Safety
    /// It is between `begin` and `finish`, and the pool gave the parts to this thread.
    #[inline]
    unsafe fn run_share(&self, share: &Share, parts: Range<usize>) {
        // SAFETY: between `begin` and `finish` the entries are only read.
        let (entry, storage) = unsafe { (&(&*self.entries.get())[share.entry], &*self.storage) };
        let first = share.first_of_job + parts.start;
        // SAFETY: the pool gives out each part once, and a serial run has one part.
        let run = || unsafe {
            match share.leg {
                Leg::Stops(Range { start, .. }) => {
                    let stops = start + parts.start..start + parts.end;
                    entry.job.as_ref().run_stops(storage, entry.route.as_ref(), stops, first);
                }
                Leg::Chunks(found) => {
                    let chunks = &storage.archetype(share.archetype).chunks[parts];
                    entry.job.as_ref().run(storage, &entry.matcher().matches[found], chunks, first);
                }
            }
        };
        if !entry.has_failed.load(Relaxed) && !self.guard(entry.name, run) {
            entry.has_failed.store(true, Relaxed);
        }
    }

    /// Says whether `call` returned. It must not unwind: the pool would then skip `finish`, and
    /// the run would be used again with entries that point into its freed memory.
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
        self.shares.clear();
        self.segments.clear();
        self.columns.clear();
        self.label.clear();
    }

    fn last_name(&mut self) -> JobName {
        self.entries.get_mut().last().expect("a job was pushed").name
    }

    fn seal(&mut self, is_serial: bool) {
        let entries = self.entries.get_mut();
        if profile::is_recording() {
            let names: Vec<_> = entries.iter().map(|entry| entry.name.short()).collect();
            self.label = names.join(" + ");
        }
        // SAFETY: `push` was promised that the storage stays.
        let storage = unsafe { &*self.storage };
        for (index, entry) in entries.iter().enumerate() {
            entry.list_shares(index, entries.len() > 1, storage, &mut self.shares);
        }
        if entries.len() > 1 {
            self.shares.sort_unstable_by_key(|share| (share.archetype, share.entry));
        }
        let mut start = 0;
        (self.parts, self.is_serial) = (0, is_serial);
        for shares in self.shares.chunk_by(|left, right| left.archetype == right.archetype) {
            let len = match &shares[0].leg {
                Leg::Stops(stops) => stops.len(),
                Leg::Chunks(_) => storage.archetype(shares[0].archetype).chunks.len(),
            };
            let first_column = self.columns.len();
            if shares.len() > 1 && len > 1 {
                let archetype = storage.archetype(shares[0].archetype);
                let jobs = shares.iter().map(|share| &entries[share.entry]);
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
                shares: start..start + shares.len(),
                columns,
            });
            self.parts += len;
            start += shares.len();
        }
    }
}

impl Work for Run {
    fn begin(&self) -> usize {
        // SAFETY: the pool calls this alone, once the run holds the fences of all its jobs.
        let (entries, storage) = unsafe { (&mut *self.entries.get(), &*self.storage) };
        for entry in entries {
            // SAFETY: as above.
            entry.has_begun =
                self.guard(entry.name, || unsafe { entry.job.as_mut().begin(storage) });
            *entry.has_failed.get_mut() = !entry.has_begun;
        }
        if self.is_serial { 1 } else { self.parts }
    }

    fn run(&self, parts: Range<usize>) {
        let parts = if self.is_serial { 0..self.parts } else { parts };
        // SAFETY: `push` was promised that the storage stays.
        let storage = unsafe { &*self.storage };
        let start = self.segments.partition_point(|segment| segment.first <= parts.start);
        let segments = self.segments[start.saturating_sub(1)..].iter();
        for segment in segments.take_while(|segment| segment.first < parts.end) {
            let (shares, first) = (&self.shares[segment.shares.clone()], segment.first);
            let own = parts.start.saturating_sub(first)..segment.len.min(parts.end - first);
            if let [only] = shares {
                // SAFETY: the pool gave these parts to this thread.
                unsafe { self.run_share(only, own) };
                continue;
            }
            let columns = &self.columns[segment.columns.clone()];
            let tile = if self.parts <= CACHED_PARTS { CACHED_TILE } else { 1 };
            for at in own.clone().step_by(tile) {
                let chunks = || &storage.archetype(shares[0].archetype).chunks;
                let end = own.end.min(at + tile);
                let next: Option<ChunkId> = (tile == 1 && end < own.end).then(|| chunks()[end]);
                for (step, share) in shares.iter().enumerate() {
                    // Memory would stand idle while the later jobs work in cache.
                    if let Some(next) = next {
                        storage.prefetch_slice(next, columns, step, shares.len());
                    }
                    // SAFETY: as above.
                    unsafe { self.run_share(share, at..end) };
                }
            }
        }
    }

    fn finish(&self) {
        // SAFETY: the pool calls this alone, after all parts.
        for mut entry in unsafe { &mut *self.entries.get() }.drain(..) {
            if entry.has_begun {
                // SAFETY: the job has begun, and no part is open.
                self.guard(entry.name, || unsafe { entry.job.as_mut().finish() });
            }
            // SAFETY: the entry owned the job, and is gone.
            self.guard(entry.name, || unsafe { entry.job.drop_in_place() });
        }
    }

    fn label(&self) -> &str {
        &self.label
    }
}
