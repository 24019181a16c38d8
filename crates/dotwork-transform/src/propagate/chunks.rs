//! What the jobs keep for each chunk: which of its rows need work, and what they last saw of it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};

use dotwork_ecs::{CHUNK_ROWS, RowMask};
use dotwork_math::Affine3;

use super::Update;
use super::forest::NodeIndex;

/// It goes by the chunk's slot. Jobs that are ordered by their arguments share it, so relaxed
/// atomics suffice.
#[derive(Default)]
pub(super) struct ChunkState {
    /// For the step that reads the inputs of parents.
    pub inputs: Visits,
    /// For the step that writes world matrices.
    pub outputs: Visits,
    pub kept: Mutex<Kept>,
}

/// What the last step has worked out for each row, when it went through the whole chunk.
#[derive(Default)]
pub(super) struct Kept {
    /// The node of the row if it has one, and otherwise that of its parent.
    pub nodes: Vec<NodeIndex>,
    /// The update that filled `nodes`, or 0 if the rows have changed since.
    pub nodes_found_in: u64,
    /// The local matrices of a chunk of leaves. Most children never move on their own.
    pub locals: Vec<Affine3>,
    pub has_locals: bool,
}

/// What one step keeps about one chunk.
#[derive(Default)]
pub(super) struct Visits {
    /// The last update that visited the chunk, times four, plus its [`Share`] then.
    last: AtomicU64,
    is_marked: AtomicBool,
    marks: [AtomicU64; CHUNK_ROWS / 64],
    /// The driven rows at the last visit, if they were some and not all.
    driven: Mutex<RowMask>,
}

/// How many of a chunk's rows are *driven*: have a world matrix that no other system has taken over.
#[derive(Clone, Copy, PartialEq)]
enum Share {
    None,
    Some,
    All,
}

impl Visits {
    /// Asks the step to look at a row. Several threads may do so at once.
    #[inline]
    pub fn mark(&self, row: usize) {
        self.marks[row / 64].fetch_or(1 << (row % 64), Relaxed);
        self.is_marked.store(true, Relaxed);
    }

    /// Like `mark`, and quicker.
    #[inline]
    pub fn mark_alone(&mut self, row: usize) {
        *self.marks[row / 64].get_mut() |= 1 << (row % 64);
        *self.is_marked.get_mut() = true;
    }

    /// Clears the marks, and gives the rows below `len` that had one, unless none had.
    #[inline]
    pub fn take_marks(&self, len: usize) -> Option<impl Iterator<Item = usize> + Clone + use<>> {
        if !self.is_marked.load(Relaxed) {
            return None;
        }
        self.is_marked.store(false, Relaxed);
        let mut words = self.marks.each_ref().map(|word| word.load(Relaxed));
        self.marks.iter().for_each(|word| word.store(0, Relaxed));
        let mut at = 0;
        let rows = std::iter::from_fn(move || {
            while *words.get(at)? == 0 {
                at += 1;
            }
            let row = at * 64 + words[at].trailing_zeros() as usize;
            words[at] &= words[at] - 1;
            Some(row)
        });
        Some(rows.take_while(move |&row| row < len))
    }

    #[inline]
    pub fn was_visited_in(&self, update: Update) -> bool {
        self.last.load(Relaxed) / 4 == update.number
    }

    /// Notes a visit. Returns whether the step must look at all rows, because it skipped the chunk
    /// last time or some row may have become driven, or ceased to be, where it stands.
    #[inline]
    pub fn visit(&self, update: Update, driven: &RowMask, len: usize, is_reordered: bool) -> bool {
        let share = match driven.len() {
            0 => Share::None,
            count if count < len => Share::Some,
            _ => Share::All,
        };
        let (last, now) = (self.last.load(Relaxed), update.number * 4 + share as u64);
        self.last.store(now, Relaxed);
        let has_other_rows =
            share == Share::Some && std::mem::replace(&mut *lock(&self.driven), *driven) != *driven;
        update.is_new || last + 4 != now || has_other_rows || share == Share::Some && is_reordered
    }
}

/// No code that can panic runs under these locks, and a rebuild would follow if any did.
#[inline]
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
