//! Adding a source to a reverse list, and taking one out.
//!
//! Taking an entry out of the middle moves all that follow it. So when many sources may leave a long
//! list, their entries stay as *gaps*, and are all closed in one pass before anything reads the list.

use std::mem;
use std::ops::Range;

use dotwork_describe::Entity;

use super::Related;
use crate::component::Info;
use crate::storage::archetype::{ArchetypeId, Transition};
use crate::storage::chunk::ChunkId;
use crate::storage::{Storage, ValueList};
use crate::util::HashMap;

/// A list with more entries than this gets gaps.
const SHORT_LIST: usize = 32;

impl Storage {
    /// Appends a source to the list of a living target, which gets one if it has none.
    #[inline]
    pub(super) fn enlist(&mut self, table: usize, source: Entity, target: Entity) {
        let (of, now) = (self.links.tables[table].of, self.now);
        let (list, (column, row)) = match self.list_of(of, target) {
            Some(found) => found,
            None => {
                self.add_list(of, target);
                self.list_of(of, target).expect("it has a list now")
            }
        };
        list.add(source);
        column.stamp_row(row, now);
        self.links.tables[table].listed.insert(source, target);
    }

    #[inline(never)]
    #[expect(unsafe_code, reason = "moves a value into a raw column")]
    fn add_list(&mut self, of: Related, target: Entity) {
        let at = self.entities.locate(target).expect("the target is alive");
        let from = self.chunk(at.chunk()).archetype;
        let to = self.transition(from, Transition::Gain(of.list), |storage| {
            storage.widened(from, [of.list]).expect("a list is not shared")
        });
        let mut list: ValueList = mem::take(&mut self.links.work.new_list);
        list.push_default(of.list);
        // SAFETY: the list is the only type that the entity lacks, and `hand_over` gives it up.
        list.hand_over(|list| unsafe { self.change(at, to, list.iter().copied()) });
        self.links.work.new_list = list;
    }

    /// Takes a source out of its target's list, and the list from the target if that empties it.
    #[inline]
    pub(super) fn delist(&mut self, table: usize, source: Entity, target: Entity) {
        let (own, now) = (&mut self.links.tables[table], self.now);
        own.listed.remove(source, target);
        let (of, gaps) = (own.of, own.gaps.get(&target).map_or(0, Vec::len));
        let Some((list, (column, row))) = self.list_of(of, target) else { return };
        column.stamp_row(row, now);
        if gaps == 0 && list.count() <= SHORT_LIST {
            list.remove_first(source);
            if list.count() == 0 {
                self.remove_type(target, of.list);
            }
        } else if list.count() <= gaps + 1 {
            list.keep(&mut |_| false);
            self.links.tables[table].gaps.remove(&target);
            self.remove_type(target, of.list);
        } else {
            self.links.tables[table].gaps.entry(target).or_default().push(source);
        }
    }

    #[inline]
    pub fn has_list_gaps(&self) -> bool {
        self.links.tables.iter().any(|table| !table.gaps.is_empty())
    }

    /// Takes the entries of sources that have left out of all lists.
    pub fn close_gaps(&mut self) {
        for table in 0..self.links.tables.len() {
            if self.links.tables[table].gaps.is_empty() {
                continue;
            }
            let of = self.links.tables[table].of;
            for (target, left) in mem::take(&mut self.links.tables[table].gaps) {
                self.close_list(of, target, left);
            }
        }
    }

    /// Closes the gaps of the lists that some rows are about to lose, by getting the archetype `to`
    /// or by ending. The change log clones such a list, and the clone must hold only real sources.
    #[inline]
    pub(in crate::storage) fn close_gaps_before_loss(
        &mut self,
        id: ChunkId,
        rows: Range<usize>,
        to: Option<ArchetypeId>,
    ) {
        for table in 0..self.links.tables.len() {
            let own = &self.links.tables[table];
            let has_list = |archetype| self.archetype(archetype).has(own.of.list);
            if own.gaps.is_empty()
                || !has_list(self.chunk(id).archetype)
                || to.is_some_and(has_list)
            {
                continue;
            }
            for row in rows.clone() {
                let target = self.chunk(id).entities()[row];
                if let Some(left) = self.links.tables[table].gaps.remove(&target) {
                    self.close_list(self.links.tables[table].of, target, left);
                }
            }
        }
    }

    /// Takes the entries of the sources that have `left` out of one list.
    fn close_list(&mut self, of: Related, target: Entity, left: Vec<Entity>) {
        let Some((list, (column, _))) = self.list_of(of, target) else { return };
        // The version was raised when the gap was made. This only tells snapshots of the write.
        column.stamp(column.version());
        if let [only] = left[..] {
            return list.remove_first(only);
        }
        // A source that left and came back has two entries, of which the first must go.
        let mut counts = HashMap::<Entity, u32>::default();
        left.into_iter().for_each(|source| *counts.entry(source).or_default() += 1);
        list.keep(&mut |source| match counts.get_mut(&source) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        });
    }

    /// Has `sort` reorder a copy of each reverse list, which then takes the list's place.
    pub fn sort_lists(&mut self, sort: &mut dyn FnMut(&mut [Entity])) {
        let (now, mut sources) = (self.now, Vec::new());
        for table in 0..self.links.tables.len() {
            let of = self.links.tables[table].of;
            for target in self.holders(of.list, 0) {
                let (list, (column, row)) = self.list_of(of, target).expect("it has a list");
                sources.clear();
                list.copy_to(&mut sources);
                sort(&mut sources);
                list.keep(&mut |_| false);
                sources.iter().for_each(|&source| list.add(source));
                column.stamp_row(row, now);
            }
        }
    }

    /// Takes one type from an entity that exists.
    #[expect(unsafe_code, reason = "moves values between raw columns")]
    pub(super) fn remove_type(&mut self, entity: Entity, removed: &'static Info) {
        let at = self.entities.locate(entity).expect("the entity exists");
        let from = self.chunk(at.chunk()).archetype;
        let to = self.without(from, removed);
        // SAFETY: `without` gives an archetype with some of the entity's types.
        unsafe { self.narrow(at, to) };
    }

    #[inline]
    pub(in crate::storage) fn without(
        &mut self,
        from: ArchetypeId,
        lost: &'static Info,
    ) -> ArchetypeId {
        self.transition(from, Transition::Lose(lost), |storage| {
            storage.narrowed(from, |info| info != lost)
        })
    }

    /// Makes the tables agree with a column that a restore has written or, without `is_new`, forget
    /// one that it is about to overwrite. It does nothing unless the column holds reverse lists.
    pub(in crate::storage) fn reread_lists(&mut self, id: ChunkId, column: usize, is_new: bool) {
        let info = self.chunk(id).columns[column].info;
        let Some(table) = self.links.tables.iter().position(|table| table.of.list == info) else {
            return;
        };
        let (of, mut sources) =
            (self.links.tables[table].of, mem::take(&mut self.links.work.hints));
        for row in 0..self.chunk(id).len() {
            let target = self.chunk(id).entities()[row];
            sources.clear();
            self.list_of(of, target).into_iter().for_each(|(list, _)| list.copy_to(&mut sources));
            let listed = &mut self.links.tables[table].listed;
            for &source in sources.iter().filter(|&&it| self.entities.locate(it).is_some()) {
                match is_new {
                    true => listed.insert(source, target),
                    false => _ = listed.remove(source, target),
                }
            }
        }
        self.links.work.hints = sources;
    }

    pub(in crate::storage) fn trim_links(&mut self) {
        self.links.tables.iter_mut().for_each(|table| table.listed.trim());
        self.links.work = Default::default();
    }
}
