//! What a query's filter by target needs to know of the reverse lists.

use std::sync::atomic::Ordering::Relaxed;

use dotwork_describe::Entity;

use super::Table;
use crate::component::Info;
use crate::storage::stamps::UNSTAMPED;
use crate::storage::{Stamps, Storage};

/// Two of these are equal only if they are of one world, with the same links and rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LinksStamp(u64, u64);

impl Storage {
    fn table_of(&self, links: &Info) -> Option<&Table> {
        self.links.tables.iter().find(|table| table.of.links == links)
    }

    /// A test of whether a living entity is among the sources of `target`. It reads no component, so
    /// a job may use it whatever else runs.
    pub fn is_source_of(&self, links: &Info, target: Entity) -> impl Fn(Entity) -> bool {
        let table = self.table_of(links);
        move |source| table.is_some_and(|table| table.listed.contains(source, target))
    }

    /// The type of the reverse lists of some links, if this world has ever had either.
    pub fn list_type(&self, links: &Info) -> Option<&'static Info> {
        self.table_of(links).map(|table| table.of.list)
    }

    /// Appends the entries of a target's reverse list to `out`. They include all of its sources.
    ///
    /// # Safety
    /// Nothing may be writing the list.
    #[expect(unsafe_code, reason = "reads raw columns")]
    pub unsafe fn copy_sources(&self, links: &Info, target: Entity, out: &mut Vec<Entity>) {
        if let Some(Table { of, .. }) = self.table_of(links)
            && let Some((column, row)) = self.find_value(target, of.list)
        {
            // SAFETY: the row holds a list of this relationship, and the caller keeps writers away.
            unsafe { of.relation.copy_list(column.at(row), out) }
        }
    }

    /// The stamp of the present state, which it is given if it has none. Only the world's own thread
    /// may call this.
    pub fn stamp_links(&self) -> LinksStamp {
        if self.links.stamp.load(Relaxed) == UNSTAMPED {
            self.links.stamp.store(Stamps::few().fresh(), Relaxed);
        }
        self.links_stamp()
    }

    /// Equals an earlier result of `stamp_links` if nothing has changed since.
    #[inline]
    pub fn links_stamp(&self) -> LinksStamp {
        LinksStamp(self.links.stamp.load(Relaxed), self.order_clock)
    }
}
