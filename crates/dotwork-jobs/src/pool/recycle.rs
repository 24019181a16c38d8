//! Reuse of nodes and lists, so that a steady frame allocates nothing.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use super::Node;
use crate::handle::JobHandle;
use crate::sync::per_thread;

/// How many nodes are tried before more are made, and how many are then made.
const STEP: usize = if cfg!(loom) { 1 } else { 32 };
/// A burst of jobs leaves no more nodes, or room for handles, than this behind.
pub(super) const MOST_KEPT: usize = 4096;

per_thread! {
    /// The nodes that this thread has made, least recently used first.
    static NODES: RefCell<VecDeque<Arc<Node>>> = RefCell::new(VecDeque::new());
}
per_thread! {
    static LISTS: RefCell<Vec<Vec<JobHandle>>> = RefCell::new(Vec::new());
}

/// A node that nothing else refers to, after `prepare` has filled it in.
pub(super) fn node(prepare: impl FnOnce(&mut Node)) -> Arc<Node> {
    let unused = NODES.try_with(|nodes| take_unused(&mut nodes.borrow_mut()));
    let mut node = unused.unwrap_or_default();
    prepare(Arc::get_mut(&mut node).expect("an unused node has one owner"));
    // This fails only while the thread exits, and then the node is simply not reused.
    let _ = NODES.try_with(|nodes| {
        let mut nodes = nodes.borrow_mut();
        if nodes.len() < MOST_KEPT {
            nodes.push_back(Arc::clone(&node));
        }
    });
    node
}

fn take_unused(nodes: &mut VecDeque<Arc<Node>>) -> Arc<Node> {
    for _ in 0..STEP.min(nodes.len()) {
        if let Some(node) = nodes.pop_front_if(|node| Arc::strong_count(node) == 1) {
            return node;
        }
        nodes.rotate_left(1);
    }
    if nodes.len() + STEP <= MOST_KEPT {
        (1..STEP).for_each(|_| nodes.push_front(Arc::default()));
    }
    Arc::default()
}

/// Lends an empty list of handles.
pub(crate) fn with_list<R>(code: impl FnOnce(&mut Vec<JobHandle>) -> R) -> R {
    let spare = LISTS.try_with(|lists| lists.borrow_mut().pop()).ok().flatten();
    let mut list = spare.unwrap_or_else(|| Vec::with_capacity(STEP));
    let result = code(&mut list);
    list.clear();
    list.shrink_to(MOST_KEPT);
    let _ = LISTS.try_with(|lists| lists.borrow_mut().push(list));
    result
}
