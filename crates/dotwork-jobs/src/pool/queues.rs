//! The queues in which workers look for jobs.
//!
//! An entry is an *invitation* for one worker to help with a job. The job may have ended by the time
//! that it is taken. There is a queue for each core. A job's invitations go to different queues, and
//! a searching worker polls its own queue and only a few others at a time, so that few workers
//! contend for each lock.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Node;
use super::recycle::MOST_KEPT;
use crate::sync::atomic::{AtomicBool, Ordering::Relaxed};
use crate::sync::{Mutex, Padded, unpoisoned};

/// How many queues besides its own a searching worker looks at in one poll.
const QUEUES_PER_POLL: usize = 3;

struct Queue {
    invitations: Mutex<VecDeque<Arc<Node>>>,
    /// Lets a worker skip an empty queue without writing to it.
    has_invitations: AtomicBool,
}

impl Queue {
    /// Gives nothing if the queue is locked. The worker will poll again, and must not sleep on a
    /// lock.
    fn take(&self) -> Option<Arc<Node>> {
        if !self.has_invitations.load(Relaxed) {
            return None;
        }
        // Nothing panics under this lock, so it is never poisoned.
        let mut invitations = self.invitations.try_lock().ok()?;
        let invitation = invitations.pop_front();
        if invitations.is_empty() {
            self.has_invitations.store(false, Relaxed);
            invitations.shrink_to(MOST_KEPT);
        }
        invitation
    }
}

pub(super) struct Queues(Box<[Padded<Queue>]>);

impl Queues {
    pub(super) fn new(queues: usize) -> Self {
        let queue = |_| Queue {
            invitations: Mutex::new(VecDeque::with_capacity(64)),
            has_invitations: AtomicBool::new(false),
        };
        Self((0..queues).map(queue).map(Padded).collect())
    }

    fn queue(&self, thread: usize) -> &Queue {
        &self.0[thread % self.0.len()].0
    }

    /// Queues an invitation where `thread` looks first. Returns the change in the number of queued
    /// invitations, which is less than one if it discarded some that need no help.
    pub(super) fn push(&self, thread: usize, node: &Arc<Node>) -> i64 {
        let queue = self.queue(thread);
        let mut invitations = unpoisoned(queue.invitations.lock());
        // Otherwise the invitations of jobs that waiting threads ran would pile up while the
        // workers are busy.
        let mut added = 1;
        while invitations.pop_back_if(|last| last.needs_no_more_help()).is_some() {
            added -= 1;
        }
        invitations.push_back(Arc::clone(node));
        queue.has_invitations.store(true, Relaxed);
        added
    }

    /// Looks at every queue.
    pub(super) fn take_any(&self, thread: usize) -> Option<Arc<Node>> {
        (thread..thread + self.0.len()).find_map(|owner| self.queue(owner).take())
    }

    /// Looks at the queue of `thread` and a few more. Successive polls get round to them all.
    pub(super) fn take_nearby(&self, thread: usize, poll: usize) -> Option<Arc<Node>> {
        let others = self.0.len() - 1;
        let nearby = (0..QUEUES_PER_POLL.min(others))
            .map(|step| thread + 1 + (poll * QUEUES_PER_POLL + step) % others);
        [thread].into_iter().chain(nearby).find_map(|owner| self.queue(owner).take())
    }

    /// Discards the invitations at the front of each queue that need no help. Returns how many
    /// there were, and the lowest number among the jobs that are then at the front of a queue.
    pub(super) fn sweep(&self) -> (i64, Option<u64>) {
        let mut discarded = 0;
        let leaders = self.0.iter().filter_map(|queue| {
            let mut invitations = unpoisoned(queue.0.invitations.lock());
            while invitations.pop_front_if(|first| first.needs_no_more_help()).is_some() {
                discarded += 1;
            }
            invitations.front().map(|first| first.number())
        });
        let earliest = leaders.min();
        (discarded, earliest)
    }
}
