//! Worker threads: their queues of tickets, and when they sleep and wake.
//!
//! A worker is *busy*, *searching* or *asleep*. `balance` holds the number asleep and the *demand*:
//! tickets queued minus workers searching. A worker may fall asleep only while demand is negative,
//! and whoever raises demand above zero wakes a sleeper. Both numbers change in one atomic step, so
//! no ticket is left without a searcher while a worker sleeps, and no worker wakes without a ticket.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Node;
use super::recycle::{MOST_KEPT, with_list};
use super::shares::Shares;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize};
use crate::sync::{Bell, Mutex, Padded, spin_until, thread, unpoisoned};

pub(super) const MOST_THREADS: usize = 4096;
/// The index of every thread that is not a worker looking for tickets.
pub(super) const OUTSIDER: usize = 0;

/// How often a worker with no core to itself looks for a ticket before it sleeps.
const YIELDS: usize = 4;

/// One unit of demand in `balance`. The bits below it count sleepers.
const DEMAND: i64 = 1 << 16;

fn demand(balance: i64) -> i64 {
    balance >> DEMAND.trailing_zeros()
}

fn sleepers(balance: i64) -> usize {
    (balance & (DEMAND - 1)) as usize
}

/// What one thread owns. A ticket is an invitation to help a job, which may be over by then.
struct Desk {
    tickets: Mutex<VecDeque<Arc<Node>>>,
    /// Lets searchers pass an empty queue without writing to it.
    has_tickets: AtomicBool,
    bell: Bell,
}

pub(super) struct Workers {
    desks: Box<[Padded<Desk>]>,
    /// How many threads can truly run at once; never less than two.
    breadth: usize,
    balance: Padded<AtomicI64>,
    /// Who is asleep, highest index first. Locked whenever the count in `balance` changes.
    asleep: Mutex<Vec<usize>>,
    /// Unfinished jobs, plus one for the pool's owner. The workers leave when it reaches zero.
    holds: Padded<AtomicUsize>,
    closed: AtomicBool,
    spare_shares: Mutex<Vec<Shares>>,
}

impl Workers {
    pub(super) fn new(threads: usize, cores: usize) -> Self {
        let desk = |_| Desk {
            tickets: Mutex::new(VecDeque::with_capacity(64)),
            has_tickets: AtomicBool::new(false),
            bell: Bell::default(),
        };
        let breadth = threads.min(cores.max(2));
        Self {
            desks: (0..threads).map(desk).map(Padded).collect(),
            breadth,
            balance: Padded(AtomicI64::new(-DEMAND * (threads as i64 - 1))),
            asleep: Mutex::new(Vec::with_capacity(threads)),
            holds: Padded(AtomicUsize::new(1)),
            closed: AtomicBool::new(false),
            spare_shares: Mutex::new((0..8).map(|_| Shares::with_room(breadth)).collect()),
        }
    }

    pub(super) fn threads(&self) -> usize {
        self.desks.len()
    }

    pub(super) fn breadth(&self) -> usize {
        self.breadth
    }

    pub(super) fn take_shares(&self) -> Shares {
        unpoisoned(self.spare_shares.lock()).pop().unwrap_or_default()
    }

    pub(super) fn return_shares(&self, shares: Shares) {
        unpoisoned(self.spare_shares.lock()).push(shares);
    }

    /// Keeps the workers until a matching [`Workers::release`].
    pub(super) fn hold(&self) {
        self.holds.0.fetch_add(1, Relaxed);
    }

    pub(super) fn release(&self) {
        if self.holds.0.fetch_sub(1, AcqRel) == 1 {
            self.closed.store(true, Release);
            self.desks[1..].iter().for_each(|desk| desk.0.bell.ring());
        }
    }

    /// Queues a ticket for `node` at the desk of `thread`, and sees that a worker will find it.
    pub(super) fn invite(&self, thread: usize, node: &Arc<Node>) {
        let desk = &self.desks[thread].0;
        let mut tickets = unpoisoned(desk.tickets.lock());
        // Without this, jobs that their waiters ran would pile up behind busy workers.
        let mut added = 1;
        while tickets.pop_back_if(|last| last.needs_no_more_help()).is_some() {
            added -= 1;
        }
        tickets.push_back(Arc::clone(node));
        desk.has_tickets.store(true, Relaxed);
        drop(tickets);
        let balance = self.balance.0.fetch_add(added * DEMAND, AcqRel) + added * DEMAND;
        if demand(balance) > 0 && sleepers(balance) > 0 {
            self.wake_one();
        }
    }

    fn wake_one(&self) {
        let mut asleep = unpoisoned(self.asleep.lock());
        let wake = |now| (demand(now) > 0 && sleepers(now) > 0).then_some(now - DEMAND - 1);
        if self.balance.0.fetch_update(AcqRel, Acquire, wake).is_ok() {
            // Always the lowest, so that the same few threads, with warm caches, serve small loads.
            let worker = asleep.pop().expect("`balance` counts the sleepers in this list");
            drop(asleep);
            self.desks[worker].0.bell.ring();
        }
    }

    /// The life of worker number `index`.
    pub(super) fn serve(&self, index: usize) {
        // Otherwise the list is made by the first job that this worker ends, in whichever frame.
        with_list(|_| ());
        while !self.closed.load(Acquire) {
            let mut next = self.search(index);
            if next.is_none() {
                self.sleep(index);
                continue;
            }
            // Taking a ticket took one from each side of the demand, so it has not changed.
            while let Some(node) = next {
                next = node.help(index);
            }
            self.balance.0.fetch_sub(DEMAND, AcqRel);
        }
    }

    fn search(&self, index: usize) -> Option<Arc<Node>> {
        let awake = self.threads() - sleepers(self.balance.0.load(Relaxed));
        if awake > self.breadth {
            // Spinning would take a core from a thread that has work. Sleeping at once would have
            // a stream of small jobs wake a worker each.
            return (0..YIELDS).find_map(|_| {
                self.take_ticket(index).or_else(|| {
                    thread::yield_now();
                    None
                })
            });
        }
        let mut ticket = None;
        spin_until(|| {
            ticket = self.take_ticket(index);
            ticket.is_some()
        });
        ticket
    }

    fn take_ticket(&self, index: usize) -> Option<Arc<Node>> {
        let (before, from_own) = self.desks.split_at(index);
        let desks = from_own.iter().chain(before).map(|desk| &desk.0);
        desks.filter(|desk| desk.has_tickets.load(Relaxed)).find_map(|desk| {
            let mut tickets = unpoisoned(desk.tickets.lock());
            let ticket = tickets.pop_front();
            if tickets.is_empty() {
                desk.has_tickets.store(false, Relaxed);
                tickets.shrink_to(MOST_KEPT);
            }
            ticket
        })
    }

    fn sleep(&self, index: usize) {
        let mut asleep = unpoisoned(self.asleep.lock());
        let lie_down = |now| (demand(now) < 0).then_some(now + DEMAND + 1);
        if self.balance.0.fetch_update(AcqRel, Acquire, lie_down).is_ok() {
            let place = asleep.partition_point(|&other| other > index);
            asleep.insert(place, index);
            drop(asleep);
            self.desks[index].0.bell.sleep();
        } else {
            // A ticket has just come, or another thread is part way through the books.
            drop(asleep);
            thread::yield_now();
        }
    }
}
