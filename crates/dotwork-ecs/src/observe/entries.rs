//! Reading the journal.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use dotwork_describe::Entity;
use dotwork_jobs::parts::Mode;

use super::systems::may_write;
use crate::component::ComponentType;
use crate::storage::{ArchetypeId, Event};
use crate::util::sort_by_key;
use crate::world::{Journal, Mark, Record, World};

/// What happened to an entity. It displays as a phrase, such as "added Health".
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It was spawned, instantiated, loaded or moved in from another world.
    Created,
    /// It was destroyed or moved out. Its cleanup components may remain.
    Destroyed,
    /// It was a remnant, and lost its last cleanup component.
    CleanedUp,
    /// Its types changed.
    Restructured {
        /// Those that it gained.
        added: Vec<ComponentType>,
        /// Those that it lost.
        removed: Vec<ComponentType>,
    },
    /// The world or a command set its value, or lent it for writing.
    Written(ComponentType),
    /// The world or a command switched a type on or off.
    Switched(ComponentType, bool),
    /// A query or lookup had writable access to the type in its chunk: to values, or to enabled
    /// bits. That is what a change filter sees, and this entity's own may be as they were.
    Accessed(ComponentType),
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Created => f.write_str("created"),
            Self::Destroyed => f.write_str("destroyed"),
            Self::CleanedUp => f.write_str("cleaned up"),
            Self::Restructured { added, removed } => {
                let lists = [("added", added), ("removed", removed)].into_iter();
                for (at, (verb, types)) in lists.filter(|list| !list.1.is_empty()).enumerate() {
                    let names: Vec<_> = types.iter().map(|component| component.name()).collect();
                    write!(f, "{}{verb} {}", if at == 0 { "" } else { "; " }, names.join(", "))?;
                }
                Ok(())
            }
            Self::Written(component) => write!(f, "wrote {component}"),
            Self::Switched(component, true) => write!(f, "enabled {component}"),
            Self::Switched(component, false) => write!(f, "disabled {component}"),
            Self::Accessed(component) => write!(f, "had write access to {component}"),
        }
    }
}

/// One change, to one entity or to several with one generation and consecutive indices.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JournalEntry {
    /// The world's tick. A change between two frames has that of the earlier one.
    pub frame: u64,
    /// The system that made it, or that recorded its command. `None` for code outside systems.
    pub system: Option<&'static str>,
    /// Whether a command made it.
    pub is_deferred: bool,
    /// The first of the entities.
    pub first: Entity,
    /// How many there are.
    pub count: u32,
    /// The name that a destroyed entity had.
    pub name: Option<Arc<str>>,
    /// What happened.
    pub change: Change,
}

/// Some entries of a journal, newest first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct JournalPage {
    /// How many there are on all pages.
    pub total: usize,
    /// Those that were asked for.
    pub entries: Vec<JournalEntry>,
}

impl JournalPage {
    /// Those of `entries` whose numbers are in `range`.
    pub fn of(entries: impl IntoIterator<Item = JournalEntry>, range: Range<usize>) -> Self {
        let mut page = Self::default();
        for entry in entries {
            page.entries.extend(range.contains(&page.total).then_some(entry));
            page.total += 1;
        }
        page
    }
}

impl World {
    /// The journal's entries with these numbers, where the newest is 0. It is empty without a
    /// journal. The accesses of queries and lookups are only in [`journal_of`](Self::journal_of).
    pub fn journal(&self, range: Range<usize>) -> JournalPage {
        let page = self.with_journal(|journal| {
            let shown = journal.records.iter().rev().skip(range.start).take(range.len());
            let entries = shown.map(|record| self.entry(record)).collect();
            JournalPage { total: journal.records.len(), entries }
        });
        page.unwrap_or_default()
    }

    /// All that the journal knows of one entity, alive or not, newest first. Accesses go back 32
    /// for each type, and no further than the entity's arrival in its chunk or the last restore.
    pub fn journal_of(&self, entity: Entity) -> Vec<JournalEntry> {
        let chunk = self.storage().find(entity).map(|found| found.0);
        let columns = chunk.map_or(&[][..], |chunk| &chunk.columns);
        columns.iter().for_each(|column| self.jobs.wait_for_type(column.info, Mode::Read));
        let entries = self.with_journal(|journal| {
            let (mut entries, mut arrival) = (Vec::new(), journal.forgotten);
            for record in journal.records.iter().filter(|record| record.covers(entity)) {
                if record.event.changes_chunk() && record.version <= self.version {
                    arrival = arrival.max(record.version);
                }
                let entry = JournalEntry { first: entity, count: 1, ..self.entry(record) };
                entries.push((record.version, entry));
            }
            for column in columns {
                let versions = column.accesses.iter().flat_map(|accesses| accesses.versions());
                for version in versions.filter(|&version| version >= arrival) {
                    let access = self.access(journal, entity, column.info.public(), version);
                    entries.extend(access.map(|entry| (version, entry)));
                }
            }
            sort_by_key(&mut entries, |(version, entry)| (entry.frame, *version));
            entries.into_iter().rev().map(|(_, entry)| entry).collect()
        });
        entries.unwrap_or_default()
    }

    fn access(
        &self,
        journal: &Journal,
        entity: Entity,
        component: ComponentType,
        version: u64,
    ) -> Option<JournalEntry> {
        let start = journal.marks.partition_point(|mark| mark.version < version);
        let marks = journal.marks.range(start..).take_while(|mark| mark.version == version);
        // Hooks and left-out systems share their version with the code around them.
        let declares =
            |mark: &&Mark| mark.system.is_some_and(|name| may_write(self, name, component));
        let mark = (marks.clone().find(declares))
            .or_else(|| marks.clone().find(|mark| mark.system.is_some() && !mark.is_left_out))
            .or_else(|| marks.clone().find(|mark| mark.system.is_none()))?;
        Some(JournalEntry {
            frame: mark.frame,
            system: mark.system,
            is_deferred: false,
            first: entity,
            count: 1,
            name: None,
            change: Change::Accessed(component),
        })
    }

    fn entry(&self, record: &Record) -> JournalEntry {
        let only_in = |first: ArchetypeId, second: ArchetypeId| {
            let (first, second) =
                (self.storage().archetype(first), self.storage().archetype(second));
            first.types.iter().filter(|info| !second.has(info)).map(|info| info.public()).collect()
        };
        JournalEntry {
            frame: record.frame,
            system: record.actor.system,
            is_deferred: record.actor.is_deferred,
            first: record.first,
            count: record.count,
            name: record.name.clone(),
            change: match record.event {
                Event::Created => Change::Created,
                Event::Destroyed => Change::Destroyed,
                Event::CleanedUp => Change::CleanedUp,
                Event::Moved { from, to } => {
                    Change::Restructured { added: only_in(to, from), removed: only_in(from, to) }
                }
                Event::Written(info) => Change::Written(info.public()),
                Event::Switched(info, is_on) => Change::Switched(info.public(), is_on),
            },
        }
    }
}
