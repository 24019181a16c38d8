//! A job in the dependency graph, from submission to its end.
//!
//! Edges run both ways: forwards to release dependents, backwards so that a waiter can find what to
//! help. A node drops its backward edges when it becomes ready and its forward edges when it ends,
//! so dropping a node never recurses.
//!
//! Ordering: whatever a job wrote is published by the `AcqRel` countdown of `parts_left`, and then
//! by the `Release` store of `DONE` or the `AcqRel` countdown of a dependent's `blockers`.

use std::cell::Cell;
use std::mem;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Weak};

use super::recycle::{self, with_list};
use super::shares::Shares;
use super::workers::{NOT_A_WORKER, Workers};
use super::{Panics, Work, work};
use crate::handle::JobHandle;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};
use crate::sync::{Mutex, Padded, Parker, RwLock, per_thread, unpoisoned};

/// Some dependency has not ended.
const BLOCKED: u8 = 0;
/// Anyone may start it.
const READY: u8 = 1;
/// One thread is in `begin`, or is running the only batch.
const STARTED: u8 = 2;
/// Like `STARTED`, but the worker that was invited has found nothing to do and left. If the job
/// turns out to have parts to share, another must be invited.
const MISSED: u8 = 3;
/// Anyone may claim parts.
const OPEN: u8 = 4;
/// Every part has been claimed.
const CLAIMED: u8 = 5;
const DONE: u8 = 6;

/// How many workers each helper invites. Waking a thread is costly for the waker, so the waking
/// spreads as a tree.
const FAN_OUT: usize = 3;

static NEXT_NUMBER: Padded<AtomicU64> = Padded(AtomicU64::new(0));

per_thread! {
    static INSIDE_JOB: Cell<bool> = Cell::new(false);
}

pub(super) fn is_inside_job() -> bool {
    INSIDE_JOB.try_with(Cell::get).unwrap_or(false)
}

/// Returns the earlier answer. A worker counts as inside a job for all its life.
pub(super) fn set_inside_job(is_inside: bool) -> bool {
    INSIDE_JOB.try_with(|inside| inside.replace(is_inside)).unwrap_or(false)
}

#[derive(Default)]
pub(crate) struct Node {
    phase: AtomicU8,
    /// Dependencies that have not ended, plus one until the node is fully linked.
    blockers: AtomicUsize,
    /// Whether `links.panics` holds any.
    has_panics: AtomicBool,
    /// Counts up with each job, so it is above that of every dependency.
    number: u64,
    /// `None` if the node only combines others. It is weak because the workers' queues hold nodes,
    /// which would make a cycle.
    workers: Option<Weak<Workers>>,
    links: Mutex<Links>,
    /// Read by every helper; written only to open the job and to end it.
    task: RwLock<Task>,
    parts_left: AtomicUsize,
    invited: AtomicUsize,
}

struct Links {
    dependencies: Vec<JobHandle>,
    dependents: Vec<JobHandle>,
    /// The threads to wake when the node next becomes ready, opens or ends.
    waiters: Vec<Arc<Parker>>,
    panics: Panics,
}

impl Default for Links {
    fn default() -> Self {
        Self {
            dependencies: Vec::with_capacity(4),
            dependents: Vec::with_capacity(4),
            waiters: Vec::with_capacity(1),
            panics: Panics::default(),
        }
    }
}

impl Links {
    fn wake_waiters(&mut self) {
        self.waiters.drain(..).for_each(|parker| parker.unpark());
    }
}

#[derive(Default)]
struct Task {
    work: Option<Arc<dyn Work>>,
    shares: Shares,
}

/// Building the graph.
impl Node {
    pub(super) fn submit(
        workers: &Arc<Workers>,
        work: Arc<dyn Work>,
        after: &[JobHandle],
    ) -> JobHandle {
        workers.hold();
        let node = recycle::node(|node| {
            node.reset(after);
            node.workers = Some(Arc::downgrade(workers));
            unpoisoned(node.task.get_mut()).work = Some(work);
        });
        if node.link(after) {
            node.become_ready();
            workers.invite(NOT_A_WORKER, &node);
        }
        JobHandle::of(node)
    }

    /// A node that ends when all of `after` have.
    pub(crate) fn combine(after: &[JobHandle]) -> JobHandle {
        let node = recycle::node(|node| node.reset(after));
        if node.link(after) {
            node.become_ready();
            node.end(Panics::default(), NOT_A_WORKER);
        }
        JobHandle::of(node)
    }

    /// The handle of a job that has already run.
    #[inline]
    pub(super) fn ended(panics: Panics) -> JobHandle {
        if panics.is_empty() {
            return JobHandle::default();
        }
        let node = Arc::new(Self::default());
        node.end(panics, NOT_A_WORKER);
        JobHandle::of(node)
    }

    fn reset(&mut self, after: &[JobHandle]) {
        let links = unpoisoned(self.links.get_mut());
        links.panics = Panics::default();
        links.dependencies.extend(after.iter().filter(|handle| !handle.is_settled()).cloned());
        self.number = NEXT_NUMBER.0.fetch_add(1, Relaxed);
        self.phase = AtomicU8::new(BLOCKED);
        self.blockers = AtomicUsize::new(after.len() + 1);
        self.has_panics = AtomicBool::new(false);
        self.workers = None;
    }

    /// Adds the forward edges. True if nothing blocks the node.
    fn link(self: &Arc<Self>, after: &[JobHandle]) -> bool {
        let mut cleared = after.len() + 1;
        for dependency in after.iter().filter_map(JobHandle::node).filter(|node| !node.is_done()) {
            let mut links = unpoisoned(dependency.links.lock());
            // A node ends under this lock, so it either sees the edge or is seen to be done.
            if !dependency.is_done() {
                links.dependents.push(JobHandle::of(Arc::clone(self)));
                cleared -= 1;
            }
        }
        self.blockers.fetch_sub(cleared, AcqRel) == cleared
    }

    fn become_ready(&self) {
        let links = &mut *unpoisoned(self.links.lock());
        for dependency in links.dependencies.iter().filter_map(JobHandle::node) {
            // Locks nest only from a node to its dependency, so they form no cycle.
            dependency.pass_panics(&mut links.panics);
        }
        links.dependencies.clear();
        if self.workers.is_some() {
            self.phase.store(READY, Release);
            links.wake_waiters();
        }
    }

    /// Ends the node and releases its dependents. If `thread` is a worker, one that has become
    /// ready is returned for it to run next.
    fn end(&self, panics: Panics, thread: usize) -> Option<Arc<Self>> {
        with_list(|released| {
            self.mark_done(panics, released);
            let mut next = None;
            while let Some(handle) = released.pop() {
                let Some(node) = handle.into_node() else { continue };
                if node.blockers.fetch_sub(1, AcqRel) != 1 {
                    continue;
                }
                node.become_ready();
                let Some(workers) = &node.workers else {
                    node.mark_done(Panics::default(), released);
                    continue;
                };
                let is_same_pool = self.workers.as_ref().is_some_and(|own| own.ptr_eq(workers));
                let thread = if is_same_pool { thread } else { NOT_A_WORKER };
                if thread != NOT_A_WORKER && next.is_none() {
                    next = Some(node);
                } else if let Some(workers) = workers.upgrade() {
                    workers.invite(thread, &node);
                }
            }
            next
        })
    }

    fn mark_done(&self, panics: Panics, released: &mut Vec<JobHandle>) {
        let mut links = unpoisoned(self.links.lock());
        links.panics.append(panics);
        if !links.panics.is_empty() {
            self.has_panics.store(true, Relaxed);
        }
        // This is a swap because loom fails to order a plain store after a late helper's
        // `fetch_max`.
        self.phase.swap(DONE, Release);
        // Reversed, so that they are popped in the order they were scheduled.
        released.extend(links.dependents.drain(..).rev());
        links.wake_waiters();
    }
}

/// Running.
impl Node {
    /// Runs as much of the job as a thread that waits for it can get.
    pub(super) fn help_as_waiter(self: &Arc<Self>) {
        if let Some(workers) = self.workers.as_ref().and_then(Weak::upgrade) {
            let was_inside = set_inside_job(true);
            self.help(&workers, NOT_A_WORKER);
            set_inside_job(was_inside);
        }
    }

    /// Runs as many of the job's parts as `thread` can claim. If a worker ends the job, this may
    /// return a dependent for it to run next.
    pub(super) fn help(self: &Arc<Self>, workers: &Workers, thread: usize) -> Option<Arc<Self>> {
        let mut panics = Panics::default();
        let arrive = |phase| match phase {
            READY => Some(STARTED),
            STARTED if thread != NOT_A_WORKER => Some(MISSED),
            _ => None,
        };
        let is_last = match self.phase.fetch_update(Acquire, Acquire, arrive) {
            Ok(READY) => {
                self.start(workers, &mut panics) || self.run_parts(workers, thread, &mut panics)
            }
            Err(OPEN) => self.run_parts(workers, thread, &mut panics),
            _ => false,
        };
        if !is_last {
            return None;
        }
        let next = self.end(panics, thread);
        workers.release();
        next
    }

    /// Begins the job. If it has parts to share, this opens it to helpers and returns false.
    /// Otherwise it runs all of it and returns true.
    fn start(self: &Arc<Self>, workers: &Workers, panics: &mut Panics) -> bool {
        let work = unpoisoned(self.task.write()).work.take().expect("a job starts once");
        if let Some(parts) = panics.catch(|| work.begin()) {
            match panics.catch(|| work.batch().max(1)) {
                Some(batch) if parts > batch => {
                    self.open(workers, work, parts, batch);
                    return false;
                }
                _ => work::run_begun(&*work, parts, panics),
            }
        }
        panics.catch(|| drop(work));
        true
    }

    fn open(self: &Arc<Self>, workers: &Workers, work: Arc<dyn Work>, parts: usize, batch: usize) {
        let mut shares = workers.take_shares();
        shares.split(parts, batch, workers.parallelism());
        *unpoisoned(self.task.write()) = Task { work: Some(work), shares };
        self.parts_left.store(parts, Relaxed);
        // One worker was invited when the job became ready.
        self.invited.store(1, Relaxed);
        if self.phase.swap(OPEN, Release) == MISSED {
            workers.invite(NOT_A_WORKER, self);
        }
        unpoisoned(self.links.lock()).wake_waiters();
    }

    /// Claims and runs parts until none is left. True if this thread then finished the job.
    ///
    /// Between batches it touches only the shares, and only its own share until that is empty.
    fn run_parts(self: &Arc<Self>, workers: &Workers, thread: usize, panics: &mut Panics) -> bool {
        let (mut ran, mut has_failed) = (0, false);
        let task = unpoisoned(self.task.read());
        let Some(work) = task.work.as_deref() else { return false };
        for parts in task.shares.claims(thread) {
            // A waiter leaves the waking to the job's first worker, and so never pays for it.
            if ran == 0 && thread != NOT_A_WORKER {
                self.invite_more(workers, task.shares.batches());
            }
            ran += parts.len();
            // After a panic this thread claims all that is left, which stops the others too.
            has_failed = has_failed || panics.catch(|| work::run_batch(work, parts)).is_none();
        }
        drop(task);
        if self.phase.load(Relaxed) < CLAIMED {
            self.phase.fetch_max(CLAIMED, Relaxed);
        }
        if !panics.is_empty() {
            unpoisoned(self.links.lock()).panics.append(mem::take(panics));
        }
        if ran == 0 || self.parts_left.fetch_sub(ran, AcqRel) != ran {
            return false;
        }
        let Task { work, shares } = mem::take(&mut *unpoisoned(self.task.write()));
        workers.return_shares(shares);
        let work = work.expect("a job finishes once");
        panics.catch(|| work.finish());
        panics.catch(|| drop(work));
        true
    }

    fn invite_more(self: &Arc<Self>, workers: &Workers, batches: usize) {
        // One core is left for the thread that schedules jobs. Workers beyond the number of cores
        // are invited one at a time.
        let (wanted, cores) = ((workers.threads() - 1).min(batches), workers.parallelism() - 1);
        let next = |invited: usize| (invited + FAN_OUT).min(cores).max(invited + 1).min(wanted);
        let invite_next = |invited| (invited < wanted).then(|| next(invited));
        if let Ok(invited) = self.invited.fetch_update(Relaxed, Relaxed, invite_next) {
            (invited + 1..=next(invited)).for_each(|thread| workers.invite(thread, self));
        }
    }
}

/// What handles and waiters ask.
impl Node {
    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.phase.load(Acquire) == DONE
    }

    /// Whether it has ended and has no panic left to report.
    #[inline]
    pub(crate) fn is_settled(&self) -> bool {
        self.is_done() && !(self.has_panics.load(Relaxed) && self.has_unreported_panic())
    }

    #[cold]
    fn has_unreported_panic(&self) -> bool {
        unpoisoned(self.links.lock()).panics.any_unreported()
    }

    pub(super) fn wants_help(&self) -> bool {
        matches!(self.phase.load(Relaxed), READY | OPEN)
    }

    /// Whether it is a parallel job that has started, and may have parts left to claim.
    pub(super) fn is_open(&self) -> bool {
        self.phase.load(Relaxed) == OPEN
    }

    pub(super) fn needs_no_more_help(&self) -> bool {
        self.phase.load(Relaxed) >= CLAIMED
    }

    pub(super) fn number(&self) -> u64 {
        self.number
    }

    pub(super) fn visit_dependencies(&self, visit: impl FnMut(&JobHandle)) {
        if self.phase.load(Relaxed) == BLOCKED {
            unpoisoned(self.links.lock()).dependencies.iter().for_each(visit);
        }
    }

    /// Arranges for `parker` to be woken at the node's next change. The caller must look at the
    /// node again afterwards, in case that change has just happened.
    pub(super) fn unpark_on_change(&self, parker: &Arc<Parker>) {
        let mut links = unpoisoned(self.links.lock());
        if !self.is_done() && !links.waiters.iter().any(|known| Arc::ptr_eq(known, parker)) {
            links.waiters.push(Arc::clone(parker));
        }
    }

    /// Adds the unreported panics of this node, which is done, to `dependent`.
    pub(super) fn pass_panics(&self, dependent: &mut Panics) {
        if self.has_panics.load(Relaxed) {
            dependent.inherit(&unpoisoned(self.links.lock()).panics);
        }
    }

    /// Resumes an unreported panic of this node, which is done.
    pub(crate) fn resume_panic(&self) {
        if self.has_panics.load(Relaxed) {
            let panics = unpoisoned(self.links.lock()).panics.clone();
            panics.resume();
        }
    }
}
