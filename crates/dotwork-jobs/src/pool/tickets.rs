//! Tickets: invitations to help a job, which may be over by the time that one is taken.
//!
//! There is a queue for each core. A job's invitations go to different queues, and a searcher
//! watches its own and only a few others at a time, so that no ticket draws a crowd.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Node;
use super::recycle::MOST_KEPT;
use crate::sync::atomic::{AtomicBool, Ordering::Relaxed};
use crate::sync::{Mutex, Padded, unpoisoned};

/// How many queues besides its own a searcher looks at in one poll.
const GLANCE: usize = 3;

struct Queue {
    tickets: Mutex<VecDeque<Arc<Node>>>,
    /// Lets searchers pass an empty queue without writing to it.
    has_tickets: AtomicBool,
}

impl Queue {
    /// Passes a queue that is in use: a searcher comes back, and must not sleep on a lock.
    fn take(&self) -> Option<Arc<Node>> {
        if !self.has_tickets.load(Relaxed) {
            return None;
        }
        // Nothing panics under this lock, so it is never poisoned.
        let mut tickets = self.tickets.try_lock().ok()?;
        let ticket = tickets.pop_front();
        if tickets.is_empty() {
            self.has_tickets.store(false, Relaxed);
            tickets.shrink_to(MOST_KEPT);
        }
        ticket
    }
}

pub(super) struct Tickets(Box<[Padded<Queue>]>);

impl Tickets {
    pub(super) fn new(queues: usize) -> Self {
        let queue = |_| Queue {
            tickets: Mutex::new(VecDeque::with_capacity(64)),
            has_tickets: AtomicBool::new(false),
        };
        Self((0..queues).map(queue).map(Padded).collect())
    }

    fn queue(&self, thread: usize) -> &Queue {
        &self.0[thread % self.0.len()].0
    }

    /// Queues a ticket where `thread` looks first. Returns by how many the tickets have grown.
    pub(super) fn push(&self, thread: usize, node: &Arc<Node>) -> i64 {
        let queue = self.queue(thread);
        let mut tickets = unpoisoned(queue.tickets.lock());
        // Without this, jobs that their waiters ran would pile up behind busy workers.
        let mut added = 1;
        while tickets.pop_back_if(|last| last.needs_no_more_help()).is_some() {
            added -= 1;
        }
        tickets.push_back(Arc::clone(node));
        queue.has_tickets.store(true, Relaxed);
        added
    }

    /// Looks at every queue.
    pub(super) fn take_any(&self, thread: usize) -> Option<Arc<Node>> {
        (thread..thread + self.0.len()).find_map(|owner| self.queue(owner).take())
    }

    /// Looks at the queue of `thread` and a few more. Successive polls get round to them all.
    pub(super) fn take_nearby(&self, thread: usize, poll: usize) -> Option<Arc<Node>> {
        let others = self.0.len() - 1;
        let nearby =
            (0..GLANCE.min(others)).map(|step| thread + 1 + (poll * GLANCE + step) % others);
        [thread].into_iter().chain(nearby).find_map(|owner| self.queue(owner).take())
    }

    /// Discards the leading tickets that need no help. Returns how many, and the earliest job that
    /// then leads a queue.
    pub(super) fn sweep(&self) -> (i64, Option<u64>) {
        let mut discarded = 0;
        let leaders = self.0.iter().filter_map(|queue| {
            let mut tickets = unpoisoned(queue.0.tickets.lock());
            while tickets.pop_front_if(|first| first.needs_no_more_help()).is_some() {
                discarded += 1;
            }
            tickets.front().map(|first| first.number())
        });
        let earliest = leaders.min();
        (discarded, earliest)
    }
}
