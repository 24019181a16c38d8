//! Keeping the reverse lists of relationships in step with their links.
//!
//! Each relationship reads the [change log](super::log) at the end of every structural change, and
//! [settles](settle) what it finds. After that:
//!
//! - A link to a living entity has exactly one entry in that entity's list, and no list is empty.
//! - No link names a destroyed entity. One to null, or to a handle that this world never gave out,
//!   is in no list.
//! - The links of an acyclic relationship form no loop.
//!
//! The log does not see a link that is written through a reference. Taking write access to a link
//! sets a flag, and [`scan`] later compares the written chunks with the lists.

mod listed;
mod listing;
mod lists;
mod loops;
mod scan;
mod settle;

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::AtomicU64;

use dotwork_describe::Entity;
use listed::Listed;
pub(crate) use listing::LinksStamp;

use super::Storage;
use super::chunk::Column;
use super::log::{Changes, OldValues, Queue, QueueId};
use crate::component::{Info, LinkRules, LinkTargets, Relation, Role, SourceList};
use crate::error::Error;
use crate::util::{HashMap, HashSet};

#[derive(Default)]
pub(crate) struct LinkState {
    /// One for each relationship that an archetype has used, in the order of their types.
    tables: Vec<Table>,
    /// The version at which write access to a link was first taken, since the last scan.
    pub written_since: Cell<Option<u64>>,
    /// The last version at which a query or lookup was made that can write reverse lists.
    pub lists_lent_at: Cell<u64>,
    /// A [write stamp](super::stamps) for the tables.
    stamp: AtomicU64,
    /// While this is set, the changes collect in the log and nothing is settled.
    pub is_deferred: bool,
    /// While this is set, a long list may keep the entries of sources that have left it.
    pub allows_gaps: Cell<bool>,
    /// The links that were removed because they closed a loop, for the world to report.
    pub refused: Vec<Error>,
    /// It is still set afterwards if the user's code panicked.
    is_settling: bool,
    /// The `written_since` of the file whose lists are being checked.
    file_written_since: Option<u64>,
    work: settle::Work,
}

impl fmt::Debug for LinkState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.tables.iter().map(|table| table.of.links)).finish()
    }
}

struct Table {
    of: Related,
    listed: Listed,
    /// For each target whose list has gaps, the sources that have left it. The map is only iterated
    /// to close all gaps, in which order does not matter.
    gaps: HashMap<Entity, Vec<Entity>>,
    /// Entities that gained, lost or replaced their links.
    changed: QueueId,
    /// Entities that came with a list.
    arrived: QueueId,
    /// Entities whose list was replaced, with [`OldLists`].
    overwritten: QueueId,
    /// Entities that lost their list, with [`OldLists`].
    lost: QueueId,
}

/// The parts of a relationship that never change.
#[derive(Clone, Copy)]
struct Related {
    relation: &'static dyn Relation,
    links: &'static Info,
    list: &'static Info,
    rules: LinkRules,
}

/// The lists that entities have lost, one after another.
struct OldLists {
    of: Related,
    sources: Vec<Entity>,
    ends: Vec<usize>,
}

#[expect(unsafe_code, reason = "reads raw columns")]
impl OldValues for OldLists {
    unsafe fn append_clones(&mut self, column: &Column, rows: Range<usize>) {
        assert!(column.info == self.of.list, "a queue keeps the values of its own type");
        for row in rows {
            // SAFETY: the row holds a list, which the caller may read.
            unsafe { self.of.relation.copy_list(column.at(row), &mut self.sources) };
            self.ends.push(self.sources.len());
        }
    }

    fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        self.sources.truncate(self.ends.last().copied().unwrap_or(0));
    }
}

impl Storage {
    /// Starts to keep the relationships that any of these types belong to.
    pub(super) fn keep_relationships(&mut self, types: &[&'static Info]) {
        for info in types {
            let (Role::Links(relation) | Role::Sources(relation)) = info.options.role else {
                continue;
            };
            let (links, list) = relation.types();
            let Err(at) = self.links.tables.binary_search_by_key(&links, |table| table.of.links)
            else {
                continue;
            };
            let of = Related { relation, links, list, rules: relation.rules() };
            let watch = |queue: Queue| self.watch(queue.for_links());
            let old_lists = || Box::new(OldLists { of, sources: Vec::new(), ends: Vec::new() });
            let losses = Changes::REMOVED | Changes::DESTROYED;
            let table = Table {
                of,
                listed: Listed::new(of.rules.is_many),
                gaps: HashMap::default(),
                changed: watch(Queue::new([links], Changes::ALL)),
                arrived: watch(Queue::new([list], Changes::ADDED)),
                overwritten: watch(Queue::new([list], Changes::REPLACED).keeping(old_lists())),
                lost: watch(Queue::new([list], losses).keeping(old_lists())),
            };
            self.links.tables.insert(at, table);
        }
    }

    /// The entities that any of these link to, each with the type of the reverse list that says so.
    pub(super) fn targets_of(&mut self, sources: &[Entity]) -> HashSet<(&'static Info, Entity)> {
        let (mut found, mut targets) = (HashSet::default(), LinkTargets::new());
        for table in 0..self.links.tables.len() {
            let of = self.links.tables[table].of;
            for &source in sources {
                self.read_targets(of, source, &mut targets);
                found.extend(targets.iter().map(|&target| (of.list, target)));
            }
        }
        found
    }

    /// Notes that links may be written through references, with this version or a later one.
    #[inline]
    pub fn note_link_access(&self, version: u64) {
        self.links.written_since.update(|since| since.or(Some(version)));
    }

    /// Puts the targets of an entity's links into `out`. There are none if it is gone.
    #[inline]
    #[expect(unsafe_code, reason = "reads raw columns")]
    fn read_targets(&mut self, of: Related, source: Entity, out: &mut LinkTargets) {
        match self.find_value(source, of.links) {
            // SAFETY: the row holds links, and the storage is borrowed exclusively.
            Some((column, row)) => unsafe { of.relation.targets(column.at(row), out) },
            None => out.clear(),
        }
    }

    /// An entity's reverse list, with the column and row to stamp if it is written.
    #[inline]
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    fn list_of(
        &mut self,
        of: Related,
        target: Entity,
    ) -> Option<(&mut dyn SourceList, (&Column, usize))> {
        let (column, row) = self.find_value(target, of.list)?;
        // SAFETY: the row holds a list, and the storage is borrowed exclusively for as long as the
        // result.
        Some((unsafe { of.relation.list(column.at(row)) }, (column, row)))
    }

    /// Whether an entity exists and has not been destroyed.
    #[inline]
    fn is_living(&self, entity: Entity) -> bool {
        self.find(entity).is_some_and(|(chunk, _)| !self.archetype(chunk.archetype).is_remnant)
    }

    /// Whether a handle is one that this world has given out, to an entity that may be gone.
    #[inline]
    fn knows(&self, entity: Entity) -> bool {
        self.entities.locate(entity).is_some() || self.entities.has_destroyed(entity)
    }
}
