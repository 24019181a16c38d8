//! Worker threads, and when they sleep and wake.
//!
//! A worker is *busy*, *searching* or *asleep*. `balance` holds the number asleep and the *demand*:
//! tickets queued minus workers searching. A worker may fall asleep only while demand is negative,
//! and whoever raises demand above zero wakes a sleeper. Both numbers change in one atomic step, so
//! no ticket is left without a searcher while a worker sleeps, and no worker wakes without a ticket.
//!
//! With more threads than cores, a sleeper for which no core is free wakes only to *stand by*. It
//! goes to work if a ticket is left waiting, as when jobs block. One worker stands by at a time.
//! Meanwhile it answers for all the demand, and it wakes the next when it stops.

use std::sync::Arc;
use std::time::Duration;

use super::node::{self, Node};
use super::recycle::with_list;
use super::shares::Shares;
use super::tickets::Tickets;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize};
use crate::sync::{Bell, Mutex, Padded, spin_until, thread, unpoisoned};

/// The index of every thread that is not a worker looking for tickets.
pub(super) const OUTSIDER: usize = 0;

/// How often a worker with no core to itself looks for a ticket before it sleeps.
const YIELDS: usize = 4;
/// How long a ticket waits before it gets a worker for which no core is free.
const STANDBY_PAUSE: Duration = Duration::from_millis(4);

/// The bit in `balance` that says that a worker stands by. The bits below it count sleepers.
const STANDBY: i64 = 1 << 15;
/// One unit of demand in `balance`.
const DEMAND: i64 = STANDBY << 1;

fn demand(balance: i64) -> i64 {
    balance >> DEMAND.trailing_zeros()
}

fn sleepers(balance: i64) -> usize {
    (balance & (STANDBY - 1)) as usize
}

fn has_standby(balance: i64) -> bool {
    balance & STANDBY != 0
}

#[derive(Default)]
struct Bed {
    bell: Bell,
    /// Set before the bell rings, which publishes it.
    wakes_to_stand_by: AtomicBool,
}

/// What changes while jobs run is padded, since every searcher reads the rest.
pub(super) struct Workers {
    tickets: Tickets,
    beds: Box<[Padded<Bed>]>,
    /// How many threads can truly run at once; never less than two.
    breadth: usize,
    closed: AtomicBool,
    balance: Padded<AtomicI64>,
    /// Who is asleep, highest index first. Locked whenever the count in `balance` changes.
    asleep: Padded<Mutex<Vec<usize>>>,
    /// Unfinished jobs, plus one for the pool's owner. The workers leave when it reaches zero.
    holds: Padded<AtomicUsize>,
    spare_shares: Padded<Mutex<Vec<Shares>>>,
}

impl Workers {
    pub(super) fn new(threads: usize, cores: usize) -> Self {
        let breadth = threads.min(cores.max(2));
        Self {
            tickets: Tickets::new(breadth),
            beds: (0..threads).map(|_| Padded::default()).collect(),
            breadth,
            closed: AtomicBool::new(false),
            balance: Padded(AtomicI64::new(-DEMAND * (threads as i64 - 1))),
            asleep: Padded(Mutex::new(Vec::with_capacity(threads))),
            holds: Padded(AtomicUsize::new(1)),
            spare_shares: Padded(Mutex::new((0..8).map(|_| Shares::with_room(breadth)).collect())),
        }
    }

    pub(super) fn threads(&self) -> usize {
        self.beds.len()
    }

    pub(super) fn breadth(&self) -> usize {
        self.breadth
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
            self.beds[1..].iter().for_each(|bed| bed.0.bell.ring());
        }
    }

    /// Queues a ticket for `node` where `thread` looks first, and sees that a worker will find it.
    pub(super) fn invite(&self, thread: usize, node: &Arc<Node>) {
        self.adjust(self.tickets.push(thread, node) * DEMAND);
    }

    /// Changes the balance, and wakes the workers that it then calls for.
    fn adjust(&self, change: i64) {
        let mut balance = self.balance.0.fetch_add(change, AcqRel) + change;
        while self.after_waking(balance).is_some() {
            let mut asleep = unpoisoned(self.asleep.0.lock());
            let wake = |now| self.after_waking(now).inspect(|&after| balance = after);
            let Ok(before) = self.balance.0.fetch_update(AcqRel, Acquire, wake) else { return };
            // Always the lowest, so that the same few threads, with warm caches, serve small loads.
            let worker = asleep.pop().expect("`balance` counts the sleepers in this list");
            drop(asleep);
            let bed = &self.beds[worker].0;
            bed.wakes_to_stand_by.store(has_standby(balance) != has_standby(before), Relaxed);
            bed.bell.ring();
        }
    }

    /// The balance with one more worker awake, if it calls for one.
    fn after_waking(&self, balance: i64) -> Option<i64> {
        if demand(balance) <= 0 || sleepers(balance) == 0 {
            None
        } else if self.active(balance) < self.breadth {
            Some(balance - 1 - DEMAND)
        } else {
            (!has_standby(balance)).then_some(balance - 1 + STANDBY)
        }
    }

    /// How many threads want a core, the one that schedules included.
    fn active(&self, balance: i64) -> usize {
        self.threads() - sleepers(balance) - usize::from(has_standby(balance))
    }

    /// The life of worker number `index`.
    pub(super) fn serve(&self, index: usize) {
        node::set_inside_job(true);
        // Otherwise the list is made by the first job that this worker ends, in whichever frame.
        with_list(|_| ());
        let mut is_needed = true;
        while !self.closed.load(Acquire) {
            let mut next = if is_needed { self.search(index) } else { None };
            if next.is_none() {
                is_needed = self.rest(index);
                continue;
            }
            // Taking a ticket took one from each side of the demand, so it has not changed.
            while let Some(node) = next {
                next = node.help(self, index);
            }
            self.balance.0.fetch_sub(DEMAND, AcqRel);
        }
    }

    fn search(&self, index: usize) -> Option<Arc<Node>> {
        if let Some(ticket) = self.tickets.take_any(index) {
            return Some(ticket);
        }
        if self.active(self.balance.0.load(Relaxed)) > self.breadth {
            // Spinning would take a core from a thread that has work. Sleeping at once would have
            // a stream of small jobs wait for a worker each.
            return (0..YIELDS).find_map(|_| {
                thread::yield_now();
                self.tickets.take_any(index)
            });
        }
        let (mut ticket, mut polls) = (None, 0);
        spin_until(|| {
            ticket = self.tickets.take_nearby(index, polls);
            polls += 1;
            ticket.is_some()
        });
        ticket
    }

    /// Sleeps if the demand allows it. True if there may be work for this worker afterwards.
    fn rest(&self, index: usize) -> bool {
        let mut asleep = unpoisoned(self.asleep.0.lock());
        let lie_down = |now| (demand(now) < 0).then_some(now + DEMAND + 1);
        if self.balance.0.fetch_update(AcqRel, Acquire, lie_down).is_err() {
            // A ticket has just come, or another thread is part way through the books.
            drop(asleep);
            thread::yield_now();
            return true;
        }
        let place = asleep.partition_point(|&other| other > index);
        asleep.insert(place, index);
        drop(asleep);
        let bed = &self.beds[index].0;
        bed.bell.sleep();
        !bed.wakes_to_stand_by.swap(false, Relaxed) || self.stand_by(&bed.bell)
    }

    /// Watches the queues until they are empty or, returning true, have stopped moving.
    fn stand_by(&self, bell: &Bell) -> bool {
        let earliest_job = || {
            let (discarded, earliest) = self.tickets.sweep();
            self.balance.0.fetch_sub(discarded * DEMAND, AcqRel);
            earliest
        };
        let mut before = earliest_job();
        // The ring that woke this worker may also have been the one that closed the pool.
        while !self.closed.load(Acquire) {
            bell.sleep_at_most(STANDBY_PAUSE);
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
