//! Handles to scheduled jobs.

use std::borrow::Borrow;
use std::sync::Arc;
use std::{fmt, slice};

use crate::pool::{Node, wait_for, with_list};

/// Stands for a scheduled job and everything that it depends on.
///
/// The default handle is already complete. Dropping a handle neither waits nor cancels.
#[derive(Clone, Default)]
pub struct JobHandle(Option<Arc<Node>>);

impl JobHandle {
    /// Waits for the job, and meanwhile helps to run it and what it depends on.
    ///
    /// # Panics
    /// Resumes the panic of the job, or of one that it depends on, unless that has been resumed
    /// already.
    #[inline]
    pub fn complete(&self) {
        if let Some(node) = &self.0 {
            wait_for(slice::from_ref(self));
            node.resume_panic();
        }
    }

    /// Whether the job has ended, by returning or by a panic. Never waits.
    #[inline]
    pub fn is_complete(&self) -> bool {
        self.0.as_ref().is_none_or(|node| node.is_done())
    }

    /// A handle that is complete when all of `handles` are. Takes handles or references to them.
    pub fn combine(handles: impl IntoIterator<Item: Borrow<Self>>) -> Self {
        with_list(|open| {
            let handles = handles.into_iter().filter(|handle| !handle.borrow().is_settled());
            open.extend(handles.map(|handle| handle.borrow().clone()));
            if open.len() > 1 { Node::combine(open) } else { open.pop().unwrap_or_default() }
        })
    }

    /// Whether the job has ended and has no panic left to report, so that its handle can be
    /// forgotten.
    #[inline]
    pub(crate) fn is_settled(&self) -> bool {
        self.0.as_ref().is_none_or(|node| node.is_settled())
    }

    pub(crate) fn of(node: Arc<Node>) -> Self {
        Self(Some(node))
    }

    pub(crate) fn node(&self) -> Option<&Arc<Node>> {
        self.0.as_ref()
    }

    pub(crate) fn into_node(self) -> Option<Arc<Node>> {
        self.0
    }
}

impl fmt::Debug for JobHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JobHandle").field("complete", &self.is_complete()).finish()
    }
}
