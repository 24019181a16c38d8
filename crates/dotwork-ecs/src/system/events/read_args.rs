//! Reading events in a job, which follows the jobs that send them.

use std::fmt;
use std::ops::Range;
use std::ptr::NonNull;

use dotwork_jobs::parts::{ArgState, Fence, JobArg, Mode, ParallelArg};
use smallvec::SmallVec;

use super::list::Events;
use super::reader::EventReader;

impl<E> EventReader<'_, E> {
    /// The argument that gives a job over indices the event with each index. With `all_indices`,
    /// the events are counted when the job starts.
    pub fn each(&self) -> EachEvent<'_, E> {
        EachEvent(self.events)
    }
}

impl<E> Events<E> {
    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        let of_jobs = self.batches.iter().filter(|batch| batch.is_of_job);
        of_jobs.for_each(|batch| visit(&batch.fence, Mode::Read));
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: the state owns a share of each batch, and a batch never changes once it shows events. The
// fences stay in place in the batches of the reader.
unsafe impl<E: Send + Sync + 'static> JobArg for &EventReader<'_, E> {
    type State = ReadingAll<E>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        self.events.declare(visit);
    }

    fn state(&mut self) -> ReadingAll<E> {
        ReadingAll(self.events.clone())
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items only read.
unsafe impl<E: Send + Sync + 'static> ParallelArg for &EventReader<'_, E> {}

pub struct ReadingAll<E>(Events<E>);

#[expect(unsafe_code, reason = "lends the state's events to each part of its job")]
impl<E: Send + Sync + 'static> ArgState for ReadingAll<E> {
    type Part = NonNull<Events<E>>;
    type Item<'a> = &'a Events<E>;
    const KEYED: bool = false;

    #[inline(always)]
    unsafe fn open(&self, _: usize, _: Range<usize>) -> Self::Part {
        NonNull::from(&self.0)
    }

    #[inline(always)]
    unsafe fn item(events: &mut Self::Part, _: usize) -> &Events<E> {
        // SAFETY: the job neither moves nor finishes its state while a part is open.
        unsafe { events.as_ref() }
    }

    unsafe fn finish(&mut self) {
        self.0.batches.clear();
    }
}

/// A reader as the argument of a job over indices. Its item is `&E`.
#[must_use = "a view does nothing until a job takes it"]
pub struct EachEvent<'a, E>(&'a Events<E>);

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: the state owns a share of each batch, and a batch never changes once it shows events. The
// fences stay in place in the batches of the reader.
unsafe impl<E: Send + Sync + 'static> JobArg for EachEvent<'_, E> {
    type State = ReadingEach<E>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        self.0.declare(visit);
    }

    fn state(&mut self) -> ReadingEach<E> {
        ReadingEach { events: self.0.clone(), ends: SmallVec::new() }
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items only read.
unsafe impl<E: Send + Sync + 'static> ParallelArg for EachEvent<'_, E> {}

pub struct ReadingEach<E> {
    events: Events<E>,
    /// For each batch, the number of events in it and in those before it.
    ends: SmallVec<[usize; 4]>,
}

impl<E> ReadingEach<E> {
    /// The events from `index` on that lie together in memory.
    #[inline(never)]
    fn run_at(&self, index: usize) -> &[E] {
        let at = self.ends.partition_point(|&end| end <= index);
        let before = at.checked_sub(1).map_or(0, |earlier| self.ends[earlier]);
        self.events.batches[at].tail_of_part(index - before)
    }
}

/// Where one part of a job is in the events.
pub struct Cursor<E> {
    state: NonNull<ReadingEach<E>>,
    /// The index of the part's first event.
    first: usize,
    /// Some events that lie together, and the offset in the part of the first of them.
    run: NonNull<[E]>,
    run_offset: usize,
    /// Whether the first run holds the whole part. It never changes, so the compiler can make a
    /// loop for that case alone, and vectorise it.
    is_one_run: bool,
}

#[expect(unsafe_code, reason = "lends the state's events to each part of its job")]
impl<E: Send + Sync + 'static> ArgState for ReadingEach<E> {
    type Part = Cursor<E>;
    type Item<'a> = &'a E;
    const INDEXED: bool = true;
    const WIDEST: usize = size_of::<E>();
    /// A short part is more likely to lie in one run.
    const KEYED: bool = true;

    unsafe fn longest(&self) -> usize {
        self.events.len()
    }

    unsafe fn begin(&mut self, _: usize, len: usize) {
        let mut end = 0;
        self.ends.extend(self.events.batches.iter().map(|batch| {
            end += batch.len();
            end
        }));
        assert!(
            len <= end,
            "the job has {len} indices, but its reader has only {end} events\n\
             help: use `all_indices`, or pass `&reader` to give each call all the events"
        );
    }

    #[inline(always)]
    unsafe fn open(&self, _: usize, indices: Range<usize>) -> Cursor<E> {
        let run = if indices.is_empty() { &[] } else { self.run_at(indices.start) };
        let (state, is_one_run) = (NonNull::from(self), run.len() >= indices.len());
        Cursor { state, first: indices.start, run: NonNull::from(run), run_offset: 0, is_one_run }
    }

    #[inline(always)]
    unsafe fn item(cursor: &mut Cursor<E>, offset: usize) -> &E {
        if cursor.is_one_run {
            // SAFETY: the caller's offset is within the part, all of which the run holds. The state
            // keeps the run's batch until the job finishes.
            return unsafe { cursor.run.cast::<E>().add(offset).as_ref() };
        } else if offset.wrapping_sub(cursor.run_offset) >= cursor.run.len() {
            // SAFETY: the job neither moves nor finishes its state while a part is open.
            let run = unsafe { cursor.state.as_ref() }.run_at(cursor.first + offset);
            (cursor.run, cursor.run_offset) = (NonNull::from(run), offset);
        }
        // SAFETY: the run holds this offset, since `run_at` gives at least one event. The state
        // keeps the run's batch until the job finishes.
        unsafe { cursor.run.cast::<E>().add(offset - cursor.run_offset).as_ref() }
    }

    unsafe fn finish(&mut self) {
        self.events.batches.clear();
    }
}

impl<E> fmt::Debug for EachEvent<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EachEvent").finish_non_exhaustive()
    }
}
