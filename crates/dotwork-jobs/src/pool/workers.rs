//! Worker threads, and when they sleep and wake.
//!
//! A worker is *busy*, *searching* or *asleep*. The *demand* is the number of queued invitations
//! minus the number of searching workers. One atomic, `counters`, holds both the demand and the
//! number of sleeping workers, so that the two change in one step.
//!
//! A worker may fall asleep only while the demand is negative, and whoever raises the demand above
//! zero wakes a sleeper. So no invitation is left without a searcher while a worker sleeps, and no
//! worker wakes without an invitation.
//!
//! With more threads than cores, a sleeper for which no core is free wakes only to *stand by*: it
//! watches the queues, and starts to work only if they stop moving, as happens when jobs block. One
//! worker stands by at a time. No other is woken for want of a core meanwhile, and when it stops
//! standing by, it wakes the next if there is still demand.

use std::sync::Arc;
use std::time::Duration;

use super::node::{self, Node};
use super::queues::Queues;
use super::recycle::with_list;
use super::shares::Shares;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize};
use crate::sync::{Mutex, Padded, Parker, spin_until, thread, unpoisoned};

/// The thread index of any thread that is not in a worker's own loop, such as one that waits.
pub(super) const NOT_A_WORKER: usize = 0;

/// How many times a worker with no core to itself looks for an invitation before it sleeps.
const YIELDS: usize = 4;
/// How long an invitation waits before it gets a worker for which no core is free.
const STANDBY_PAUSE: Duration = Duration::from_millis(4);

/// The bit in `counters` that says that a worker stands by. The bits below it count sleepers.
const STANDBY: i64 = 1 << 15;
/// One unit of demand in `counters`.
const DEMAND: i64 = STANDBY << 1;

fn demand(counters: i64) -> i64 {
    counters >> DEMAND.trailing_zeros()
}

fn sleeping(counters: i64) -> usize {
    (counters & (STANDBY - 1)) as usize
}

fn has_standby(counters: i64) -> bool {
    counters & STANDBY != 0
}

#[derive(Default)]
struct Sleeper {
    parker: Parker,
    /// Set before the worker is woken, which publishes the value.
    wakes_to_stand_by: AtomicBool,
}

/// The state that a pool's workers share. The fields that change while jobs run are padded, because
/// every searching worker reads the others.
pub(super) struct Workers {
    queues: Queues,
    sleepers: Box<[Padded<Sleeper>]>,
    /// How many threads can run at the same time, given the number of cores. It is at least two.
    parallelism: usize,
    closed: AtomicBool,
    counters: Padded<AtomicI64>,
    /// The indices of the sleeping workers, highest first. It is locked whenever their count in
    /// `counters` changes.
    asleep: Padded<Mutex<Vec<usize>>>,
    /// Unfinished jobs, plus one for the pool's owner. The workers leave when it reaches zero.
    holds: Padded<AtomicUsize>,
    spare_shares: Padded<Mutex<Vec<Shares>>>,
}

impl Workers {
    pub(super) fn new(threads: usize, cores: usize) -> Self {
        let parallelism = threads.min(cores.max(2));
        Self {
            queues: Queues::new(parallelism),
            sleepers: (0..threads).map(|_| Padded::default()).collect(),
            parallelism,
            closed: AtomicBool::new(false),
            counters: Padded(AtomicI64::new(-DEMAND * (threads as i64 - 1))),
            asleep: Padded(Mutex::new(Vec::with_capacity(threads))),
            holds: Padded(AtomicUsize::new(1)),
            spare_shares: Padded(Mutex::new(
                (0..8).map(|_| Shares::with_room(parallelism)).collect(),
            )),
        }
    }

    pub(super) fn threads(&self) -> usize {
        self.sleepers.len()
    }

    pub(super) fn parallelism(&self) -> usize {
        self.parallelism
    }

    pub(super) fn take_shares(&self) -> Shares {
        unpoisoned(self.spare_shares.0.lock()).pop().unwrap_or_default()
    }

    pub(super) fn return_shares(&self, shares: Shares) {
        unpoisoned(self.spare_shares.0.lock()).push(shares);
    }

    /// Keeps the workers until a matching [`Workers::release`].
    pub(super) fn hold(&self) {
        self.holds.0.fetch_add(1, Relaxed);
    }

    pub(super) fn release(&self) {
        if self.holds.0.fetch_sub(1, AcqRel) == 1 {
            self.closed.store(true, Release);
            self.sleepers[1..].iter().for_each(|sleeper| sleeper.0.parker.unpark());
        }
    }

    /// Queues an invitation to `node` where `thread` looks first, and wakes a worker if one is
    /// needed.
    pub(super) fn invite(&self, thread: usize, node: &Arc<Node>) {
        self.adjust(self.queues.push(thread, node) * DEMAND);
    }

    /// Adds `change` to the counters, and wakes as many workers as the new demand needs.
    fn adjust(&self, change: i64) {
        let mut counters = self.counters.0.fetch_add(change, AcqRel) + change;
        while self.after_waking(counters).is_some() {
            let mut asleep = unpoisoned(self.asleep.0.lock());
            let wake = |now| self.after_waking(now).inspect(|&after| counters = after);
            let Ok(before) = self.counters.0.fetch_update(AcqRel, Acquire, wake) else { return };
            // Always the lowest, so that the same few threads, with warm caches, serve small loads.
            let worker = asleep.pop().expect("`counters` counts the sleepers in this list");
            drop(asleep);
            let sleeper = &self.sleepers[worker].0;
            sleeper.wakes_to_stand_by.store(has_standby(counters) != has_standby(before), Relaxed);
            sleeper.parker.unpark();
        }
    }

    /// The counters after waking one more worker, or `None` if none should be woken.
    fn after_waking(&self, counters: i64) -> Option<i64> {
        if demand(counters) <= 0 || sleeping(counters) == 0 {
            None
        } else if self.active(counters) < self.parallelism {
            Some(counters - 1 - DEMAND)
        } else {
            (!has_standby(counters)).then_some(counters - 1 + STANDBY)
        }
    }

    /// How many threads want a core, the one that schedules included.
    fn active(&self, counters: i64) -> usize {
        self.threads() - sleeping(counters) - usize::from(has_standby(counters))
    }

    /// Whether some worker is searching, or waking up to search, if at most `queued` invitations
    /// wait. With more of them it may wrongly say no.
    pub(super) fn has_searchers(&self, queued: usize) -> bool {
        demand(self.counters.0.load(Relaxed)) < queued as i64
    }

    /// The main loop of the worker with this index.
    pub(super) fn serve(&self, index: usize) {
        node::set_inside_job(true);
        // This allocates the thread's list of handles now. Otherwise the first job that this worker
        // ends would do it, in some later frame.
        with_list(|_| ());
        let mut is_needed = true;
        while !self.closed.load(Acquire) {
            let mut next = if is_needed { self.search(index) } else { None };
            if next.is_none() {
                is_needed = self.sleep_if_idle(index);
                continue;
            }
            // Taking an invitation removed one invitation and one searcher, so the demand has not
            // changed.
            while let Some(node) = next {
                next = node.help(self, index);
            }
            self.counters.0.fetch_sub(DEMAND, AcqRel);
        }
    }

    fn search(&self, index: usize) -> Option<Arc<Node>> {
        if let Some(invitation) = self.queues.take_any(index) {
            return Some(invitation);
        }
        if self.active(self.counters.0.load(Relaxed)) > self.parallelism {
            // Spinning would take a core from a thread that has work. Sleeping at once would have
            // a stream of small jobs wait for a worker each.
            return (0..YIELDS).find_map(|_| {
                thread::yield_now();
                self.queues.take_any(index)
            });
        }
        let (mut invitation, mut polls) = (None, 0);
        spin_until(|| {
            invitation = self.queues.take_nearby(index, polls);
            polls += 1;
            invitation.is_some()
        });
        invitation
    }

    /// Sleeps if the demand allows it. True if there may be work for this worker afterwards.
    fn sleep_if_idle(&self, index: usize) -> bool {
        let mut asleep = unpoisoned(self.asleep.0.lock());
        let fall_asleep = |now| (demand(now) < 0).then_some(now + DEMAND + 1);
        if self.counters.0.fetch_update(AcqRel, Acquire, fall_asleep).is_err() {
            // An invitation has just arrived, or another thread has changed a queue but not yet the
            // counters. So search again.
            drop(asleep);
            thread::yield_now();
            return true;
        }
        let position = asleep.partition_point(|&other| other > index);
        asleep.insert(position, index);
        drop(asleep);
        let sleeper = &self.sleepers[index].0;
        sleeper.parker.park();
        !sleeper.wakes_to_stand_by.swap(false, Relaxed) || self.stand_by(&sleeper.parker)
    }

    /// Watches the queues. Returns false once they are empty, and true if they have stopped moving.
    fn stand_by(&self, parker: &Parker) -> bool {
        let earliest_job = || {
            let (discarded, earliest) = self.queues.sweep();
            self.counters.0.fetch_sub(discarded * DEMAND, AcqRel);
            earliest
        };
        let mut before = earliest_job();
        // The wake-up that brought this worker here may also have been the one that closed the
        // pool.
        while !self.closed.load(Acquire) {
            parker.park_timeout(STANDBY_PAUSE);
            let now = earliest_job();
            if now.is_none() || now == before {
                self.adjust(-STANDBY - DEMAND);
                return now.is_some();
            }
            before = now;
        }
        false
    }
}
