//! The change filter of one clause of a query.

use crate::component::Info;
use crate::storage::{Archetype, Chunk};

/// Passes a chunk in which any of the things that it watches has changed. If it watches nothing,
/// every chunk passes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ChangeFilter {
    pub types: Vec<&'static Info>,
    /// Whether it watches for entities that enter or leave a chunk.
    pub order: bool,
}

impl ChangeFilter {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.types.is_empty() && !self.order
    }

    pub fn watch(&mut self, info: &'static Info) {
        if !self.types.contains(&info) {
            self.types.push(info);
        }
    }

    /// Whether any chunk of an archetype can pass. If none can, its chunks need not be tested.
    #[inline]
    pub fn may_pass(&self, archetype: &Archetype, since: u64, members: &[&Info]) -> bool {
        self.judge(|info| archetype.newest(info) > since, archetype.order_version > since, members)
    }

    #[inline]
    pub fn passes(&self, chunk: &Chunk, since: u64, members: &[&Info]) -> bool {
        let is_changed = |info: &Info| chunk.column(info).is_some_and(|of| of.version() > since);
        self.judge(is_changed, chunk.order_version > since, members)
    }

    /// A filter on types also watches the write-group `members` of its query. The query does not
    /// name them, but switching one off makes it match rows that it has not seen before.
    #[inline(always)]
    fn judge(
        &self,
        is_changed: impl Fn(&Info) -> bool,
        is_reordered: bool,
        members: &[&Info],
    ) -> bool {
        if self.types.is_empty() {
            return !self.order || is_reordered;
        }
        self.types.iter().any(|info| is_changed(info))
            || members.iter().any(|info| is_changed(info))
            || self.order && is_reordered
    }
}
