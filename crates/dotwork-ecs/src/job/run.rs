//! One job, or several fused ones, as the pool sees them.
//!
//! A fused run takes a few chunks through all of its jobs while they are in cache. That equals
//! running the jobs one after another, because each conflict among them lies within a chunk.
#![expect(unsafe_code, reason = "shares jobs among the pool's threads")]

use std::cell::UnsafeCell;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bumpalo::Bump;
use dotwork_jobs::profile;
use dotwork_jobs::raw::Work;

use super::chunk_job::Member;
use super::scheduler::{JobName, PanicSlot, discard_panic};
use crate::query::{Match, Selector};
use crate::storage::{ArchetypeId, Storage};

/// How many chunks go through all jobs of a run before the next ones do.
const TILE: usize = 2;

struct Entry {
    job: NonNull<dyn Member>,
    name: JobName,
    has_begun: bool,
    /// Once a job has panicked, its other parts are skipped.
    has_failed: AtomicBool,
}

/// One job's share of one archetype.
struct Share {
    archetype: ArchetypeId,
    entry: usize,
    found: NonNull<Match>,
    /// The job's own number for the archetype's first chunk.
    first_of_job: usize,
}

/// One archetype, whose chunks are the run's parts from `first` on.
struct Segment {
    first: usize,
    shares: Range<usize>,
}

pub(super) struct Run {
    storage: *const Storage,
    /// Holds the jobs, so that a run that is used again allocates nothing.
    memory: Bump,
    /// Changed only by `begin` and `finish`, which run alone.
    entries: UnsafeCell<Vec<Entry>>,
    shares: Vec<Share>,
    segments: Vec<Segment>,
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
            parts: 0,
            is_serial: false,
            label: String::new(),
            panics,
        }
    }

    /// Readies a run that has finished for new jobs.
    pub fn reset(&mut self) {
        debug_assert!(self.entries.get_mut().is_empty());
        self.memory.reset();
        self.shares.clear();
        self.segments.clear();
        self.label.clear();
    }

    /// # Safety
    /// The job may be sent to another thread, and shared unless the run is sealed as serial. All
    /// that it borrows, like `selector`'s storage and matcher, stays until the run has finished.
    pub unsafe fn push<'a>(
        &mut self,
        job: impl Member + 'a,
        name: JobName,
        selector: Selector<'_>,
    ) {
        let job: NonNull<dyn Member + 'a> = NonNull::from(self.memory.alloc(job));
        // SAFETY: only the lifetime changes, which the caller vouches for.
        let job =
            unsafe { std::mem::transmute::<NonNull<dyn Member + 'a>, NonNull<dyn Member>>(job) };
        self.add(job, name, selector);
    }

    fn add(&mut self, job: NonNull<dyn Member>, name: JobName, selector: Selector<'_>) {
        self.storage = selector.storage;
        let entries = self.entries.get_mut();
        let (entry, mut first_of_job) = (entries.len(), 0);
        entries.push(Entry { job, name, has_begun: false, has_failed: AtomicBool::new(false) });
        for (found, chunks) in selector.archetypes().filter(|(_, chunks)| !chunks.is_empty()) {
            let archetype = found.archetype;
            self.shares.push(Share { archetype, entry, found: found.into(), first_of_job });
            first_of_job += chunks.len();
        }
    }

    /// The name of the job that was pushed last.
    pub fn last_name(&mut self) -> JobName {
        self.entries.get_mut().last().expect("a job was pushed").name
    }

    /// Lays out the parts, once all jobs are in.
    pub fn seal(&mut self, is_serial: bool) {
        let entries = self.entries.get_mut();
        if entries.len() > 1 {
            self.shares.sort_unstable_by_key(|share| (share.archetype, share.entry));
        }
        if profile::is_recording() {
            let names: Vec<_> = entries.iter().map(|entry| entry.name.short()).collect();
            self.label = names.join(" + ");
        }
        // SAFETY: `push` was promised that the storage stays.
        let storage = unsafe { &*self.storage };
        let mut start = 0;
        (self.parts, self.is_serial) = (0, is_serial);
        for shares in self.shares.chunk_by(|left, right| left.archetype == right.archetype) {
            self.segments.push(Segment { first: self.parts, shares: start..start + shares.len() });
            self.parts += storage.archetype(shares[0].archetype).chunks.len();
            start += shares.len();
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
        // SAFETY: between `begin` and `finish` the entries are only read.
        let (entries, storage) = unsafe { (&*self.entries.get(), &*self.storage) };
        let start = self.segments.partition_point(|segment| segment.first <= parts.start);
        let segments = self.segments[start.saturating_sub(1)..].iter();
        for segment in segments.take_while(|segment| segment.first < parts.end) {
            let shares = &self.shares[segment.shares.clone()];
            let chunks = &storage.archetype(shares[0].archetype).chunks;
            let mut at = parts.start.saturating_sub(segment.first);
            let end = chunks.len().min(parts.end - segment.first);
            for tile in chunks[at..end].chunks(if shares.len() == 1 { end } else { TILE }) {
                for share in shares {
                    let Entry { job, name, has_failed, .. } = &entries[share.entry];
                    // SAFETY: the pool gives out each part once, and a serial run has one part.
                    let run = || unsafe {
                        job.as_ref().run(
                            storage,
                            share.found.as_ref(),
                            tile,
                            share.first_of_job + at,
                        );
                    };
                    if !has_failed.load(Relaxed) && !self.guard(*name, run) {
                        has_failed.store(true, Relaxed);
                    }
                }
                at += tile.len();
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
