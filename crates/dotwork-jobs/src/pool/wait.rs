//! Waiting for jobs.
//!
//! A waiting thread helps only the jobs that it waits for and those that they depend on, in any
//! pool. So it is never stuck in a long job that it does not need, and a wait inside a job can hang
//! only if that job depends on itself.

use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::Node;
use super::recycle::{MOST_KEPT, with_list};
use crate::handle::JobHandle;
use crate::profile::{self, Category};
use crate::sync::{Parker, per_thread, spin_until};

/// A waiter watches this many of the earliest unfinished jobs.
const WINDOW: usize = 128;

per_thread! {
    static PARKER: OnceCell<Arc<Parker>> = OnceCell::new();
}
per_thread! {
    static FRONTIER: Cell<BinaryHeap<Latest>> = Cell::new(BinaryHeap::new());
}

/// Returns when all of `handles` are complete. Resumes no panic.
#[inline]
pub(crate) fn wait_for(handles: &[JobHandle]) {
    if !handles.iter().all(JobHandle::is_complete) {
        help_until_done(handles);
    }
}

fn help_until_done(handles: &[JobHandle]) {
    let _span = profile::span(Category::Wait, "wait");
    let parker =
        PARKER.try_with(|parker| Arc::clone(parker.get_or_init(Arc::default))).unwrap_or_default();
    with_list(|needed| {
        list_needed(handles, needed);
        while !needed.is_empty() {
            if spin_until(|| advance(needed)) {
                continue;
            }
            let watched = needed.iter().rev().take(WINDOW).filter_map(JobHandle::node);
            watched.for_each(|node| node.unpark_on_change(&parker));
            if !advance(needed) {
                parker.park();
            }
        }
    });
}

/// Helps with the parallel jobs behind `handles` until none has had parts to claim for a moment.
/// It starts no job, since that might prove to be a long serial one.
pub(super) fn help_shared_parts(handles: &[JobHandle]) {
    with_list(|needed| {
        list_needed(handles, needed);
        let mut is_worth_looking = !needed.is_empty();
        while is_worth_looking {
            is_worth_looking = spin_until(|| {
                needed.retain(|job| !job.is_complete());
                let mut earliest = needed.iter().rev().take(WINDOW).filter_map(JobHandle::node);
                let open = earliest.find(|node| node.is_open());
                open.inspect(|node| node.help_as_waiter()).is_some() || needed.is_empty()
            }) && !needed.is_empty();
        }
        needed.clear();
    });
}

/// Finds the earliest job that has ended or wants help, and removes it from the list or helps it.
/// Returns false if there is none.
fn advance(needed: &mut Vec<JobHandle>) -> bool {
    for index in (0..needed.len()).rev().take(WINDOW) {
        match needed[index].node() {
            Some(node) if node.wants_help() => node.help_as_waiter(),
            Some(node) if !node.is_done() => continue,
            _ => drop(needed.remove(index)),
        }
        return true;
    }
    false
}

/// Lists the unfinished jobs behind `handles` once each, dependents before their dependencies.
fn list_needed(handles: &[JobHandle], needed: &mut Vec<JobHandle>) {
    let mut frontier = FRONTIER.try_with(Cell::take).unwrap_or_default();
    frontier.reserve(WINDOW);
    let unfinished =
        |handle: &JobHandle| handle.node().filter(|node| !node.is_done()).cloned().map(Latest);
    frontier.extend(handles.iter().filter_map(unfinished));
    // A node's dependents all have higher numbers, so they leave the heap before it does. By then
    // all of its duplicates are in the heap, and they come out in a row.
    while let Some(Latest(node)) = frontier.pop() {
        if !needed.last().and_then(JobHandle::node).is_some_and(|last| Arc::ptr_eq(last, &node)) {
            node.visit_dependencies(|dependency| frontier.extend(unfinished(dependency)));
            needed.push(JobHandle::of(node));
        }
    }
    frontier.shrink_to(MOST_KEPT);
    let _ = FRONTIER.try_with(|kept| kept.set(frontier));
}

struct Latest(Arc<Node>);

impl Ord for Latest {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.number().cmp(&other.0.number())
    }
}

impl PartialOrd for Latest {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Latest {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Latest {}
