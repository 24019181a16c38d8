//! A batch: events that are written once, and then shared by all their readers.

use std::sync::{Arc, OnceLock};

use dotwork_jobs::parts::Fence;

pub(super) struct Batch<E> {
    /// Whether a job writes it. Such a batch is handed out before that job has ended.
    pub is_of_job: bool,
    /// That job claims this for writing, and readers wait on it.
    pub fence: Fence,
    pub contents: OnceLock<Contents<E>>,
}

/// The events of a batch, in the lists that the parts of its job wrote. They are never joined,
/// since that would copy each event.
pub(super) struct Contents<E> {
    pub parts: Vec<Vec<E>>,
    /// For each part, the number of events in it and in those before it.
    pub ends: Vec<usize>,
}

impl<E> Default for Contents<E> {
    fn default() -> Self {
        Self { parts: Vec::new(), ends: Vec::new() }
    }
}

impl<E> Contents<E> {
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }
}

impl<E> Batch<E> {
    pub fn new(is_of_job: bool) -> Arc<Self> {
        Arc::new(Self { is_of_job, fence: Fence::default(), contents: OnceLock::new() })
    }

    pub fn of(events: Vec<E>) -> Arc<Self> {
        let batch = Self::new(false);
        batch.fill(Contents { parts: vec![events], ends: Vec::new() });
        batch
    }

    /// Gives the batch its events. A second call does nothing.
    pub fn fill(&self, mut contents: Contents<E>) {
        let mut end = 0;
        contents.ends.clear();
        contents.ends.extend(contents.parts.iter().map(|part| {
            end += part.len();
            end
        }));
        _ = self.contents.set(contents);
    }

    /// It has none until its job has ended.
    #[inline]
    pub fn parts(&self) -> &[Vec<E>] {
        self.contents.get().map_or(&[], |contents| &contents.parts)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.contents.get().map_or(0, Contents::len)
    }

    /// The events from `index` to the end of the part that holds it. The index must exist.
    pub fn tail_of_part(&self, index: usize) -> &[E] {
        let Contents { parts, ends } = self.contents.get().expect("the batch has the index");
        let at = ends.partition_point(|&end| end <= index);
        &parts[at][parts[at].len() - (ends[at] - index)..]
    }
}
