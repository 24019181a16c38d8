//! The change log: which entities gained, lost or were given a value of a watched type.
//!
//! Each reader has a *queue*, which names the types and the kinds of change that it wants. An
//! archetype with such a type is *watched*, and only changes to watched archetypes come here, from
//! [`recording`](super::recording). A change to a whole chunk is one copy of its handles.

use std::any::Any;
use std::ops::{BitOr, Range};
use std::sync::Weak;
use std::{fmt, mem};

use dotwork_describe::Entity;
use smallvec::SmallVec;

use super::Storage;
use super::archetype::{Archetype, ArchetypeId};
use super::chunk::Column;
use super::repeated_move::LastMove;
use crate::component::{Component, Info, info_of};

/// A set of the kinds of change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Changes(u8);

impl Changes {
    /// The entity gained the type, or was created or arrived with it.
    pub const ADDED: Self = Self(1);
    /// The entity had the type, and `add` or `set` gave it another value.
    pub const REPLACED: Self = Self(2);
    /// The entity lost the type, and lives on.
    pub const REMOVED: Self = Self(4);
    /// The entity lost the type by being destroyed, or by leaving for another world.
    pub const DESTROYED: Self = Self(8);
    /// Any of the above.
    pub const ALL: Self = Self(15);
    /// The entity kept the type as it was, while it gained or lost another or got a shared value.
    pub const MOVED: Self = Self(16);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Changes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}

/// A list of the values that entities had before a change. It is a `Vec<T>` with `T` erased.
#[expect(unsafe_code, reason = "declares what its callers must guarantee")]
pub(crate) trait OldValues: Any + Send {
    /// Appends a clone of the value of each row.
    ///
    /// # Safety
    /// The rows must hold values, which nothing is writing.
    unsafe fn append_clones(&mut self, column: &Column, rows: Range<usize>);
    fn truncate(&mut self, len: usize);
}

#[expect(unsafe_code, reason = "reads raw columns")]
impl<T: Component + Clone> OldValues for Vec<T> {
    unsafe fn append_clones(&mut self, column: &Column, rows: Range<usize>) {
        assert!(column.info == info_of::<T>(), "a queue keeps the values of its own type");
        let count = column.owned(rows.len());
        // SAFETY: the column is of `T`, and the caller may read the rows. `lend` gives a value for
        // each of them, or the one value of the chunk.
        unsafe {
            column.lend(rows.clone(), |values| match count == rows.len() {
                true if count == 1 => self.push(T::clone(&*values.cast())),
                true => self.extend_from_slice(std::slice::from_raw_parts(values.cast(), count)),
                false => self.extend(rows.map(|_| T::clone(&*values.cast()))),
            });
        }
    }

    fn truncate(&mut self, len: usize) {
        self.truncate(len);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct QueueId(pub(super) usize);

/// The changes that one reader has yet to take.
#[derive(Default)]
pub(crate) struct Queue {
    types: SmallVec<[&'static Info; 2]>,
    wanted: Changes,
    /// In the order of the changes. An entity is listed once for each change to each type.
    entities: Vec<Entity>,
    /// One for each of `entities`. Any more were cloned for a change that has yet to happen, or
    /// that a panic prevented.
    values: Option<Box<dyn OldValues>>,
    /// For a reader that can do without the log. Once it is gone, the queue is reused.
    reader: Option<Weak<()>>,
    /// Whether that reader has missed changes. Nothing is recorded until it next looks.
    has_gap: bool,
    is_for_links: bool,
}

impl Queue {
    pub fn new(types: impl IntoIterator<Item = &'static Info>, wanted: Changes) -> Self {
        Self { types: types.into_iter().collect(), wanted, ..Self::default() }
    }

    /// A queue that also keeps the value from before each change, so `wanted` holds only losses.
    pub fn with_old_values<T: Component + Clone>(wanted: Changes) -> Self {
        assert!(!wanted.meets(Changes::ADDED | Changes::REPLACED), "only a loss keeps its value");
        Self::new([info_of::<T>()], wanted).keeping(Box::new(Vec::<T>::new()))
    }

    pub(super) fn keeping(self, values: Box<dyn OldValues>) -> Self {
        Self { values: Some(values), ..self }
    }

    /// Has the relationships settled at the end of each change that reaches this queue.
    pub(super) fn for_links(self) -> Self {
        Self { is_for_links: true, ..self }
    }

    /// Lets the queue give up when it is longer than looking at every entity would be.
    pub fn for_cache(self, reader: Weak<()>) -> Self {
        Self { reader: Some(reader), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.entities.is_empty()
    }

    /// Replaces the contents of `out` with the queue's entities, and empties the queue. Returns
    /// false if changes are missing.
    pub fn take(&mut self, out: &mut Vec<Entity>) -> bool {
        out.clear();
        mem::swap(out, &mut self.entities);
        !mem::take(&mut self.has_gap)
    }

    /// Like `take`, for a queue with old values. `values` must be empty, so that none is dropped
    /// here.
    pub fn take_with_values<T: 'static>(&mut self, out: &mut Vec<Entity>, values: &mut Vec<T>) {
        mem::swap(values, self.values());
        self.take(out);
        values.truncate(out.len());
    }

    pub(super) fn values<V: 'static>(&mut self) -> &mut V {
        let values: &mut dyn Any = &mut **self.values.as_mut().expect("the queue keeps values");
        values.downcast_mut().expect("the queue keeps values of this type")
    }

    pub(super) fn clear(&mut self) {
        self.entities.clear();
    }

    /// Lists some entities. Returns whether it is the queue of a relationship.
    #[inline(always)]
    pub(super) fn push(&mut self, entities: &[Entity], population: usize) -> bool {
        if self.reader.is_some()
            && (self.has_gap || self.entities.len() > 2 * population + MIN_LIMIT)
        {
            (self.entities, self.has_gap) = (Vec::new(), true);
        } else if let [only] = entities {
            self.entities.push(*only);
        } else {
            self.entities.extend_from_slice(entities);
        }
        self.is_for_links
    }

    pub(super) fn keeps_values(&self) -> bool {
        self.values.is_some()
    }

    /// Its old values, less any that a panic left behind.
    #[inline]
    pub(super) fn old_values(&mut self) -> &mut dyn OldValues {
        let values = self.values.as_deref_mut().expect("the queue keeps values");
        values.truncate(self.entities.len());
        values
    }

    fn is_abandoned(&self) -> bool {
        self.reader.as_ref().is_some_and(|reader| reader.strong_count() == 0)
    }
}

#[derive(Default)]
pub(crate) struct Log {
    pub(super) queues: Vec<Queue>,
    pub(super) last_move: LastMove,
    /// For each archetype, its watched types, each with a queue that wants it.
    by_archetype: Vec<Vec<(&'static Info, QueueId)>>,
    /// Whether a relationship has changes to settle.
    pub(super) has_link_changes: bool,
}

/// A cache's queue may always hold this many entities, however few the world has.
const MIN_LIMIT: usize = 1024;

impl Log {
    pub fn queue(&mut self, id: QueueId) -> &mut Queue {
        &mut self.queues[id.0]
    }

    /// Lists the watched types of an archetype, and returns whether there are any.
    pub(super) fn index(&mut self, id: ArchetypeId, archetype: &Archetype) -> bool {
        self.last_move = LastMove::default();
        let (at, queues) = (id.0 as usize, (0..).map(QueueId).zip(&self.queues));
        let all = queues.flat_map(|(id, queue)| queue.types.iter().map(move |&info| (info, id)));
        self.by_archetype.resize_with(self.by_archetype.len().max(at + 1), Vec::new);
        self.by_archetype[at] = all.filter(|(info, _)| archetype.has(info)).collect();
        !self.by_archetype[at].is_empty()
    }

    /// The queues that `each_queue` would visit, each with its type.
    pub(super) fn wanting(
        &self,
        of: ArchetypeId,
        change_of: impl Fn(&'static Info) -> Changes,
    ) -> impl Iterator<Item = (&'static Info, QueueId)> {
        let all = self.by_archetype[of.0 as usize].iter().copied();
        all.filter(move |&(info, id)| self.queues[id.0].wanted.meets(change_of(info)))
    }

    /// Visits each queue that wants a change to one of an archetype's types. `change_of` says what
    /// happens to a type.
    #[inline(always)]
    fn each_queue(
        &mut self,
        of: ArchetypeId,
        change_of: impl Fn(&'static Info) -> Changes,
        mut visit: impl FnMut(&'static Info, &mut Queue),
    ) {
        for &(info, id) in &self.by_archetype[of.0 as usize] {
            let queue = &mut self.queues[id.0];
            if queue.wanted.meets(change_of(info)) {
                visit(info, queue);
            }
        }
    }

    /// Records a change that has happened, or that can no longer fail. `population` is the number
    /// of entities in the world.
    #[inline]
    pub(super) fn record(
        &mut self,
        of: ArchetypeId,
        entities: &[Entity],
        population: usize,
        change_of: impl Fn(&'static Info) -> Changes,
    ) {
        let mut is_for_links = false;
        self.each_queue(of, change_of, |_, queue| is_for_links |= queue.push(entities, population));
        self.has_link_changes |= is_for_links;
    }

    /// Drops the old values that a panic left behind in the queues of an archetype.
    #[inline]
    pub(super) fn drop_unrecorded(&mut self, of: ArchetypeId) {
        self.each_queue(
            of,
            |_| Changes::ALL,
            |_, queue| queue.values.iter_mut().for_each(|all| all.truncate(queue.entities.len())),
        );
    }

    /// Clones the old values that `record` will need for the same change.
    #[inline]
    pub(super) fn keep_old_values(
        &mut self,
        of: ArchetypeId,
        change_of: impl Fn(&'static Info) -> Changes,
        mut clone: impl FnMut(&'static Info, &mut dyn OldValues),
    ) {
        self.each_queue(of, change_of, |info, queue| {
            queue.values.iter_mut().for_each(|values| clone(info, &mut **values));
        });
    }

    /// Forgets all changes, which a restore has undone.
    pub(super) fn rewind(&mut self) {
        for queue in &mut self.queues {
            queue.entities.clear();
            queue.has_gap = queue.reader.is_some();
        }
    }

    /// Tells the caches that follow moves that any entity may have moved.
    pub(super) fn note_repacking(&mut self) {
        let following = self.queues.iter_mut().filter(|queue| queue.wanted.meets(Changes::MOVED));
        following.for_each(|queue| queue.has_gap = true);
    }

    pub(super) fn trim(&mut self) {
        self.queues.iter_mut().for_each(|queue| queue.entities.shrink_to_fit());
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Log({} queues)", self.queues.len())
    }
}

impl Storage {
    /// Starts to record changes into a queue. Only the world's own thread may call this.
    pub fn watch(&self, queue: Queue) -> QueueId {
        let mut log = self.log.borrow_mut();
        let at = log.queues.iter().position(Queue::is_abandoned).unwrap_or(log.queues.len());
        match log.queues.get_mut(at) {
            Some(abandoned) => *abandoned = queue,
            None => log.queues.push(queue),
        }
        drop(log);
        self.find_watched();
        QueueId(at)
    }

    /// Stops recording into a queue, whose place is then reused.
    pub fn unwatch(&self, id: QueueId) {
        let unused = Queue::default().for_cache(Weak::new());
        let old = mem::replace(self.log.borrow_mut().queue(id), unused);
        self.find_watched();
        drop(old);
    }

    /// Works out which archetypes are watched. With a journal, all are.
    pub fn find_watched(&self) {
        (0..self.archetypes.len() as u32).for_each(|id| self.check_watched(ArchetypeId(id)));
    }

    pub(super) fn check_watched(&self, id: ArchetypeId) {
        let archetype = self.archetype(id);
        let has_queue = self.log.borrow_mut().index(id, archetype);
        archetype
            .is_watched
            .set(self.check_tracked(archetype) || has_queue || self.listener.is_some());
    }
}
