//! The change filter of one clause of a query.

use crate::component::Info;
use crate::storage::{Archetype, Chunk, RowMask};

/// Passes the entities for which any of the things that it watches has changed, and which have gained
/// all the types in `added`. If it has neither kind of condition, every entity passes.
///
/// Archetypes and chunks are tested first, by upper bounds on their versions. Only a filter that is
/// [by row](Self::is_by_row) goes on to test the rows of a chunk that passes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ChangeFilter {
    pub types: Vec<&'static Info>,
    /// Whether it watches for entities that enter or leave a chunk.
    pub order: bool,
    pub added: Vec<&'static Info>,
}

/// What a filter needs to test the rows of one chunk.
#[derive(Clone, Copy)]
pub(crate) struct RowTest<'a> {
    pub chunk: &'a Chunk,
    pub since: u64,
    pub members: &'a [&'static Info],
    /// If there is one, the result need be right for no other row.
    pub only: Option<usize>,
}

impl ChangeFilter {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.types.is_empty() && !self.order && self.added.is_empty()
    }

    /// Whether it may pass only some of a chunk's rows.
    pub fn is_by_row(&self) -> bool {
        !self.added.is_empty() || self.types.iter().any(|info| info.is_tracked)
    }

    /// The type that it watches, if it has no other condition.
    #[inline]
    pub fn only_type(&self) -> Option<&'static Info> {
        match self.types[..] {
            [only] if !self.order && self.added.is_empty() => Some(only),
            _ => None,
        }
    }

    pub fn watch(&mut self, info: &'static Info) {
        if !self.types.contains(&info) {
            self.types.push(info);
        }
    }

    pub fn require_added(&mut self, info: &'static Info) {
        if !self.added.contains(&info) {
            self.added.push(info);
        }
    }

    /// Whether any chunk of an archetype can pass. If none can, its chunks need not be tested.
    #[inline]
    pub fn may_pass(&self, archetype: &Archetype, since: u64, members: &[&Info]) -> bool {
        self.judge(|info| archetype.newest(info) > since, archetype.order_version > since, members)
    }

    /// Whether any row of a chunk can pass.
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
        // An entity gains a type only in a structural change, which also stamps its chunk's order.
        let may_be_added = || self.added.is_empty() || is_reordered;
        if self.types.is_empty() {
            return (!self.order || is_reordered) && may_be_added();
        }
        (self.types.iter().any(|info| is_changed(info))
            || members.iter().any(|info| is_changed(info))
            || self.order && is_reordered)
            && may_be_added()
    }

    /// The rows of a chunk that pass, and perhaps some that the chunk lacks.
    #[inline(always)]
    pub fn rows(&self, RowTest { chunk, since, members, only }: RowTest<'_>) -> RowMask {
        let mut rows = RowMask::default();
        let watches_nothing = self.types.is_empty() && !self.order;
        if watches_nothing || self.order && chunk.order_version > since {
            rows = RowMask::ALL;
        } else if !self.types.is_empty() {
            for column in self.types.iter().chain(members).filter_map(|info| chunk.column(info)) {
                rows = rows.or(column.changed_rows(since, only));
            }
        }
        for info in &self.added {
            let added = chunk.column(info).map(|column| column.added_rows(since, only));
            rows = rows.and(added.unwrap_or_default());
        }
        rows
    }
}
