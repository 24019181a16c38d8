//! Recording what happens to entities.
//!
//! Changes that the world or a command makes to particular entities are kept as a list of records.
//! Writes by queries and lookups are too many for that, so each column keeps the last few versions
//! at which it was written, and the journal's *marks* say which system had each version.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::World;
use super::running::Running;
use crate::component::{Component, info_of};
use crate::storage::{Event, Listener, Namer};

/// Two marks are made for each update of a system.
const MOST_MARKS: usize = 1 << 16;

impl Event {
    /// An index for the kind of event. A full journal drops entries of the commonest kind first, so
    /// that writes cannot push out all others.
    fn kind(self) -> usize {
        match self {
            Self::Created => 0,
            Self::Destroyed | Self::CleanedUp => 1,
            Self::Moved { .. } => 2,
            Self::Written(_) => 3,
            Self::Switched(..) => 4,
        }
    }
}

/// Who is credited with a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Actor {
    pub system: Option<&'static str>,
    pub is_deferred: bool,
}

/// One event, for a run of entities with one generation and consecutive indices.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub frame: u64,
    pub version: u64,
    pub actor: Actor,
    pub event: Event,
    pub first: Entity,
    pub count: u32,
    pub name: Option<Arc<str>>,
}

impl Record {
    pub fn covers(&self, entity: Entity) -> bool {
        entity.generation() == self.first.generation()
            && entity.index().wrapping_sub(self.first.index()) < self.count
    }
}

/// From this version on, the named system was running.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub version: u64,
    pub frame: u64,
    pub system: Option<&'static str>,
    pub is_left_out: bool,
}

/// A bounded record of which system did what to which entity. See [`World::start_journal`].
pub struct Journal {
    capacity: usize,
    namer: Option<Namer>,
    /// Oldest first, like `marks`.
    pub(crate) records: Vec<Record>,
    pub(crate) marks: VecDeque<Mark>,
    /// The latest version at which a dropped record moved an entity to another chunk.
    pub(crate) forgotten: u64,
    /// The actor, frame and version of the next record.
    actor: Actor,
    frame: u64,
    version: u64,
    is_muted: bool,
    /// Whether the world has been restored to an earlier frame, so that some records are of later
    /// frames.
    is_rewound: bool,
}

impl Journal {
    /// A journal with room for this many entries, and at least 2. When it is full, it forgets the
    /// older half of its commonest kind of entry.
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity: capacity.max(2),
            namer: None,
            records: Vec::new(),
            marks: VecDeque::new(),
            forgotten: 0,
            actor: Actor::default(),
            frame: 0,
            version: 0,
            is_muted: false,
            is_rewound: false,
        }
    }

    /// Has it keep the names of destroyed entities, which it reads from their `T`.
    #[must_use]
    #[expect(unsafe_code, reason = "erases the type of the component that names entities")]
    pub fn naming<T: Component>(mut self, name: fn(&T) -> &str) -> Self {
        // SAFETY: only `Namer::name` calls this, and its caller passes a valid `T` that nothing is
        // writing.
        let read = move |value: *const u8| name(unsafe { &*value.cast::<T>() }).into();
        self.namer = Some(Namer { info: info_of::<T>(), read: Arc::new(read) });
        self
    }

    pub(crate) fn begin_frame(&mut self, frame: u64, version: u64) {
        if !self.is_muted && self.is_rewound {
            self.drop_future();
        }
        (self.frame, self.version) = (frame, version);
    }

    /// Notes a restore. The records of later frames stay until something new is recorded.
    pub(crate) fn rewind(&mut self, frame: u64, version: u64) {
        (self.frame, self.version, self.is_rewound) = (frame, version, true);
    }

    fn drop_future(&mut self) {
        self.is_rewound = false;
        self.records.retain(|record| record.frame <= self.frame);
        self.marks.retain(|mark| mark.frame <= self.frame);
        self.forgotten = self.forgotten.min(self.marks.back().map_or(0, |mark| mark.version));
    }

    pub(crate) fn switch_to(&mut self, running: &Running, version: u64) {
        (self.actor, self.version) = (Actor { system: running.name, is_deferred: false }, version);
        if self.is_muted {
            return;
        }
        while self.marks.pop_back_if(|mark| mark.version > version).is_some() {}
        if self.marks.len() == MOST_MARKS {
            self.marks.pop_front();
        }
        let (frame, is_left_out) = (self.frame, running.is_left_out);
        self.marks.push_back(Mark { version, frame, system: running.name, is_left_out });
    }

    /// Credits what follows to the system that recorded some commands. Gives the actor until now.
    pub(crate) fn begin_commands(&mut self, recorder: Option<&'static str>) -> Actor {
        let actor = Actor { system: recorder.or(self.actor.system), is_deferred: true };
        std::mem::replace(&mut self.actor, actor)
    }

    pub(crate) fn end_commands(&mut self, outer: Actor) {
        self.actor = outer;
    }

    fn make_room(&mut self) {
        let mut counts = [0_usize; 5];
        self.records.iter().for_each(|record| counts[record.event.kind()] += 1);
        let kind = (0..counts.len()).max_by_key(|&kind| counts[kind]).unwrap_or(0);
        let mut excess = counts[kind].div_ceil(2);
        self.records.retain(|record| {
            let goes = excess > 0 && record.event.kind() == kind;
            excess -= usize::from(goes);
            if goes && record.event.changes_chunk() {
                self.forgotten = self.forgotten.max(record.version);
            }
            !goes
        });
    }
}

impl Listener for Journal {
    fn namer(&self) -> Option<Namer> {
        self.namer.clone()
    }

    fn record(&mut self, entities: &[Entity], event: Event, name: Option<Arc<str>>) {
        if self.is_muted {
            return;
        }
        if self.is_rewound {
            self.drop_future();
        }
        let follows = |left: &Entity, right: &Entity| left.to_bits() + 1 == right.to_bits();
        for run in entities.chunk_by(follows) {
            let (frame, version, actor) = (self.frame, self.version, self.actor);
            let (first, count) = (run[0], run.len() as u32);
            let last = self.records.last_mut().filter(|last| {
                (last.frame, last.version, last.actor, last.event) == (frame, version, actor, event)
                    && last.name.is_none()
                    && name.is_none()
            });
            match last {
                Some(last) if last.first.to_bits() + u64::from(last.count) == first.to_bits() => {
                    last.count += count;
                }
                Some(last) if count == 1 && last.covers(first) => {}
                _ => {
                    if self.records.len() == self.capacity {
                        self.make_room();
                    }
                    let name = name.clone();
                    self.records.push(Record { frame, version, actor, event, first, count, name });
                }
            }
        }
    }
}

impl Event {
    /// Whether the event may move the entity to another chunk, whose earlier writes did not concern
    /// it.
    pub(crate) fn changes_chunk(self) -> bool {
        match self {
            Self::Created | Self::Destroyed | Self::Moved { .. } => true,
            Self::Written(info) => info.public().is_shared(),
            Self::CleanedUp | Self::Switched(..) => false,
        }
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Journal({} of {})", self.records.len(), self.capacity)
    }
}

impl World {
    /// Waits for all jobs, and records changes from now on, in place of any earlier journal.
    pub fn start_journal(&mut self, mut journal: Journal) {
        journal.begin_frame(self.time().tick(), self.version);
        journal.switch_to(&self.running, self.version);
        self.replace_journal(Some(journal));
    }

    /// Waits for all jobs, and drops the journal.
    pub fn stop_journal(&mut self) {
        self.replace_journal(None);
    }

    /// Whether the world keeps a journal.
    pub fn is_journaling(&self) -> bool {
        self.storage().listener.is_some()
    }

    /// Runs `work` unrecorded: for a replay of frames that the journal has already.
    pub fn without_journal<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.with_journal(|journal| std::mem::replace(&mut journal.is_muted, true));
        self.finally(work, |world| {
            world.with_journal(|journal| journal.is_muted = outer.unwrap_or(false));
        })
    }

    fn replace_journal(&mut self, journal: Option<Journal>) {
        let storage = self.storage_mut();
        storage.listener = journal.map(|journal| Box::new(RefCell::new(journal)) as _);
        storage.find_watched();
        storage.reset_accesses();
    }

    #[inline(always)]
    pub(crate) fn with_journal<R>(&self, work: impl FnOnce(&mut Journal) -> R) -> Option<R> {
        #[cold]
        #[inline(never)]
        fn lend<R>(listener: &RefCell<dyn Listener>, work: impl FnOnce(&mut Journal) -> R) -> R {
            let listener: &mut dyn Any = &mut *listener.borrow_mut();
            work(listener.downcast_mut().expect("the only listener is a journal"))
        }
        self.storage().listener.as_deref().map(|journal| lend(journal, work))
    }
}
