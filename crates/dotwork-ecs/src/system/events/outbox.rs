//! Making batches out of the memory of those that every reader has finished with.

use std::mem;
use std::sync::Arc;

use dotwork_jobs::parts::Mode;

use super::batch::{Batch, Contents};

/// How many batches one sender keeps for reuse.
const MOST_KEPT: usize = 8;
/// A sender frees its memory after this many turns in a row in which it used little of it.
const MOST_SLACK_TURNS: u8 = 64;
/// Room for this many events is never worth freeing.
const LITTLE_ROOM: usize = 256;

pub(super) struct Outbox<E> {
    /// The batches that were handed out, oldest first.
    lent: Vec<Arc<Batch<E>>>,
    /// Empty batches, each with the memory of its earlier contents.
    spare: Vec<(Arc<Batch<E>>, Contents<E>)>,
    /// The room of the largest batch that came back since memory was last freed.
    room: usize,
    slack_turns: u8,
}

impl<E> Default for Outbox<E> {
    fn default() -> Self {
        Self { lent: Vec::new(), spare: Vec::new(), room: 0, slack_turns: 0 }
    }
}

impl<E> Outbox<E> {
    /// An empty batch, and empty lists with which to fill it.
    pub fn take(&mut self, is_of_job: bool) -> (Arc<Batch<E>>, Contents<E>) {
        if self.spare.is_empty() {
            self.reclaim();
        }
        let at = self.spare.iter().rposition(|spare| spare.0.is_of_job == is_of_job);
        let spare = at.map(|at| self.spare.remove(at));
        let (batch, memory) = spare.unwrap_or_else(|| (Batch::new(is_of_job), Contents::default()));
        if self.lent.len() == MOST_KEPT {
            self.lent.remove(0);
        }
        self.lent.push(batch.clone());
        (batch, memory)
    }

    /// Makes a batch of `events`, and leaves an empty list in their place.
    pub fn seal(&mut self, events: &mut Vec<E>) -> Arc<Batch<E>> {
        let (batch, mut contents) = self.take(false);
        contents.parts.resize_with(1, Vec::new);
        mem::swap(&mut contents.parts[0], events);
        batch.fill(contents);
        batch
    }

    /// Drops the events that all have read. Call it at each of the sender's turns, with the list
    /// that it passes to `seal`, so that the memory of a burst is freed in time.
    pub fn begin_turn(&mut self, events: &mut Vec<E>) {
        self.reclaim();
        if self.room > LITTLE_ROOM {
            self.slack_turns += 1;
            if self.slack_turns == MOST_SLACK_TURNS {
                *self = Self::default();
                events.shrink_to_fit();
            }
        }
    }

    fn reclaim(&mut self) {
        let is_free = |batch: &mut Arc<Batch<E>>| {
            Arc::strong_count(batch) == 1 && batch.fence.is_ready(Mode::Write)
        };
        for mut batch in self.lent.extract_if(.., is_free) {
            let contents = Arc::get_mut(&mut batch).and_then(|batch| batch.contents.take());
            let mut contents = contents.unwrap_or_default();
            // The capacity of a list of empty values is `usize::MAX`, and costs nothing.
            if size_of::<E>() > 0 {
                self.room = self.room.max(contents.parts.iter().map(Vec::capacity).sum());
            }
            if contents.len() >= self.room / 4 {
                self.slack_turns = 0;
            }
            contents.parts.iter_mut().for_each(Vec::clear);
            self.spare.push((batch, contents));
        }
    }
}
