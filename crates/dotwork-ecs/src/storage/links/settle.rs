//! Acting on the changes that the log holds for each relationship.
//!
//! The log only says which entities to look at. What is done follows from the components as they are
//! now, so it does not matter how many changes have collected.

use std::mem;

use dotwork_describe::Entity;

use super::listed::Listed;
use super::{OldLists, Related};
use crate::component::LinkTargets;
use crate::error::Error;
use crate::storage::column_index::LOOKAHEAD;
use crate::storage::log::QueueId;
use crate::storage::stamps::UNSTAMPED;
use crate::storage::{Storage, ValueList};
use crate::util::HashSet;

/// No more refusals than this wait to be reported.
const MOST_REFUSALS: usize = 100;

/// Memory that is reused from one call to the next.
#[derive(Default)]
pub(super) struct Work {
    changed: Vec<Entity>,
    targets: Vec<Entity>,
    pub hints: Vec<Entity>,
    ends: Vec<usize>,
    pub new_list: ValueList,
}

impl Storage {
    /// Brings the lists up to date, and applies each relationship's rule for a target that is gone.
    /// That may destroy entities, which the next round then deals with.
    #[inline(never)]
    pub(in crate::storage) fn settle_links(&mut self) {
        if self.links.is_deferred {
            return;
        }
        *self.links.stamp.get_mut() = UNSTAMPED;
        // After a panic, some changes have left the log without being acted on.
        let mut rebuilds = mem::replace(&mut self.links.is_settling, true);
        if rebuilds && self.links.file_written_since.is_none() {
            self.find_written_links();
        }
        let mut goes_on = true;
        while mem::take(&mut goes_on) {
            for table in 0..self.links.tables.len() {
                if rebuilds || self.has_work(table) {
                    self.settle(table, rebuilds);
                    goes_on = true;
                }
            }
            (rebuilds, self.links.file_written_since) = (false, None);
        }
        if !self.links.allows_gaps.get() {
            self.close_gaps();
        }
        (self.links.is_settling, self.log.get_mut().has_link_changes) = (false, false);
    }

    /// Has the next `finish_change` check every link and list, which have come from a file. If they
    /// are right, it changes nothing. Links that may have been written in place, from `written_since`
    /// on, wait for the next scan, as they would have in the world that was saved.
    pub fn distrust_links(&mut self, written_since: Option<u64>) {
        self.links.written_since.set(written_since);
        self.links.file_written_since = written_since;
        (self.links.is_settling, self.log.get_mut().has_link_changes) = (true, true);
    }

    /// Whether a source has come from a file with links that the lists may be behind.
    fn awaits_scan(&self, of: Related, source: Entity) -> bool {
        self.links.file_written_since.is_some_and(|since| {
            self.find_value(source, of.links).is_some_and(|(column, _)| column.version() >= since)
        })
    }

    #[inline]
    fn has_work(&mut self, table: usize) -> bool {
        let (own, log) = (&self.links.tables[table], self.log.get_mut());
        let queues = [own.changed, own.lost, own.arrived, own.overwritten];
        queues.into_iter().any(|queue| !log.queue(queue).is_empty())
    }

    fn settle(&mut self, table: usize, rebuilds: bool) {
        let own = &self.links.tables[table];
        let (of, arrived, lost, overwritten) = (own.of, own.arrived, own.lost, own.overwritten);
        let mut changed = mem::take(&mut self.links.work.changed);
        let (mut targets, mut carriers) = (LinkTargets::new(), Vec::new());
        self.log.get_mut().queue(own.changed).take(&mut changed);

        // Old entries go first, so that a loop which only they would close is not refused.
        if !self.log.get_mut().queue(overwritten).is_empty() {
            carriers = self.release_sources(table, overwritten, &mut changed).to_vec();
        }
        if !rebuilds {
            changed.iter().for_each(|&source| self.delist_old(table, source, &mut targets));
        }
        if !self.log.get_mut().queue(lost).is_empty() {
            self.release_sources(table, lost, &mut changed);
        }
        if rebuilds {
            let own = &mut self.links.tables[table];
            (own.listed, own.gaps) = (Listed::new(of.rules.is_many), Default::default());
            changed = self.holders(of.links, 0);
            changed.retain(|&source| !self.awaits_scan(of, source));
            carriers = self.holders(of.list, 0);
        } else if !self.log.get_mut().queue(arrived).is_empty() {
            self.log.get_mut().queue(arrived).take(&mut self.links.work.targets);
            carriers.append(&mut self.links.work.targets);
        }
        if !carriers.is_empty() {
            self.adopt_lists(table, &carriers, (!rebuilds).then_some(&changed));
        }
        for &source in &changed {
            self.read_targets(of, source, &mut targets);
            targets.iter().for_each(|&target| self.link(table, source, target));
        }
        for &target in &carriers {
            if self.list_of(of, target).is_some_and(|(list, _)| list.count() == 0) {
                self.remove_type(target, of.list);
            }
        }
        // The lists that were added since are this function's own.
        self.log.get_mut().queue(arrived).clear();
        self.links.work.changed = changed;
    }

    /// Takes a source out of the lists of the targets that it no longer names.
    #[inline]
    fn delist_old(&mut self, table: usize, source: Entity, targets: &mut LinkTargets) {
        let own = &self.links.tables[table];
        if own.listed.get(source).is_empty() {
            return;
        }
        let listed = LinkTargets::from_slice(own.listed.get(source));
        self.read_targets(own.of, source, targets);
        targets.sort_unstable();
        for old in listed.into_iter().filter(|old| targets.binary_search(old).is_err()) {
            self.delist(table, source, old);
        }
    }

    /// Deals with the sources of each old list in a queue, and gives the lists' targets.
    /// The sources of a lost list lose their links. Those of a replaced one are added to `changed`.
    fn release_sources(
        &mut self,
        table: usize,
        queue: QueueId,
        changed: &mut Vec<Entity>,
    ) -> &[Entity] {
        let (own, work) = (&self.links.tables[table], &mut self.links.work);
        let (of, is_lost, queue) = (own.of, queue == own.lost, self.log.get_mut().queue(queue));
        let mut targets = mem::take(&mut work.targets);
        let (mut sources, mut ends) = (mem::take(&mut work.hints), mem::take(&mut work.ends));
        let old: &mut OldLists = queue.values();
        mem::swap(&mut old.sources, &mut sources);
        mem::swap(&mut old.ends, &mut ends);
        old.sources.clear();
        old.ends.clear();
        queue.take(&mut targets);

        let (mut start, mut named) = (0, LinkTargets::new());
        for (&target, &end) in targets.iter().zip(&ends) {
            self.links.tables[table].gaps.remove(&target);
            let despawns = of.rules.despawns_source && !self.is_living(target);
            for at in mem::replace(&mut start, end)..end {
                if at % LOOKAHEAD == 0 {
                    self.prefetch_rows(&sources[at..]);
                    self.links.tables[table].listed.prefetch(&sources[at..]);
                }
                let source = sources[at];
                if self.entities.locate(source).is_some()
                    && self.links.tables[table].listed.remove(source, target)
                {
                    self.read_targets(of, source, &mut named);
                    match named.contains(&target) {
                        true if is_lost => self.break_link(of, source, target, despawns),
                        true => changed.push(source),
                        false => self.record_written(of, source),
                    }
                }
            }
        }
        let work = &mut self.links.work;
        (work.targets, work.hints, work.ends) = (targets, sources, ends);
        &work.targets
    }

    /// Checks the lists that came with their entities, as those of an instance or a file do. Such a
    /// list only decides the order of the sources that really are linked to its entity.
    fn adopt_lists(&mut self, table: usize, carriers: &[Entity], changed: Option<&[Entity]>) {
        // A link that was written in place must wait for the scan, which logs it.
        let changed: Option<HashSet<_>> = (changed
            .filter(|_| self.links.written_since.get().is_some()))
        .map(|changed| changed.iter().copied().collect());
        let (of, now, work) = (self.links.tables[table].of, self.now, &mut self.links.work);
        let (mut hints, mut ends) = (mem::take(&mut work.hints), mem::take(&mut work.ends));
        hints.clear();
        ends.clear();
        for &target in carriers {
            if let Some((list, _)) = self.list_of(of, target) {
                list.copy_to(&mut hints);
                list.keep(&mut |_| false);
            }
            ends.push(hints.len());
        }
        let (mut start, mut named) = (0, LinkTargets::new());
        for (&target, &end) in carriers.iter().zip(&ends) {
            for &source in &hints[mem::replace(&mut start, end)..end] {
                self.read_targets(of, source, &mut named);
                let listed = &self.links.tables[table].listed;
                // A source with one link may be listed elsewhere, if that was just written in place.
                let is_free = match of.rules.is_many {
                    true => !listed.contains(source, target),
                    false => listed.get(source).is_empty(),
                };
                let is_right = (named.contains(&target) || self.awaits_scan(of, source))
                    && is_free
                    && changed.as_ref().is_none_or(|changed| changed.contains(&source))
                    && self.is_living(target)
                    && !(of.rules.is_acyclic && self.closes_loop(table, source, target));
                let (list, (column, row)) =
                    self.list_of(of, target).expect("it had a list just now");
                if is_right {
                    list.add(source);
                    self.links.tables[table].listed.insert(source, target);
                } else {
                    column.stamp_row(row, now);
                }
            }
        }
        (self.links.work.hints, self.links.work.ends) = (hints, ends);
    }

    /// Lists one link if it is new, or breaks it if it cannot stay.
    #[inline]
    fn link(&mut self, table: usize, source: Entity, target: Entity) {
        let own = &self.links.tables[table];
        let of = own.of;
        // Breaking an earlier link may have destroyed the source.
        if own.listed.contains(source, target)
            || of.rules.is_many && self.find_value(source, of.links).is_none()
        {
            return;
        }
        if !self.is_living(target) {
            if self.knows(target) {
                self.break_link(of, source, target, of.rules.despawns_source);
            }
        } else if of.rules.is_acyclic && self.closes_loop(table, source, target) {
            if self.links.refused.len() < MOST_REFUSALS {
                self.links.refused.push(Error::Loop {
                    source,
                    target,
                    component: of.links.public(),
                });
            }
            self.break_link(of, source, target, false);
        } else {
            self.enlist(table, source, target);
        }
    }

    /// Removes a link that is in no list, or destroys its source.
    #[expect(unsafe_code, reason = "writes raw columns")]
    fn break_link(&mut self, of: Related, source: Entity, target: Entity, despawns: bool) {
        if despawns && self.destroy_with_group(source) {
            return;
        } else if !of.rules.is_many {
            return self.remove_type(source, of.links);
        }
        let (chunk, row) = self.find(source).expect("the source exists");
        let column = chunk.column(of.links).expect("the source has links");
        column.stamp_row(row, self.now);
        self.record_set(source, chunk.archetype, of.links);
        // SAFETY: the row holds links, and the storage is borrowed exclusively.
        unsafe { of.relation.unlink(column.at(row), target) };
    }
}
