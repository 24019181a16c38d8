//! Looking through whole chunks of links: for those that were written in place, and as a check.

use dotwork_describe::Entity;

use super::Related;
use crate::component::{Info, LinkTargets};
use crate::storage::Storage;
use crate::util::{HashSet, sort_by};

impl Storage {
    /// Logs each entity whose links were given other targets through a reference. The next
    /// `finish_change` settles them.
    #[inline(never)]
    pub fn find_written_links(&mut self) {
        let Some(since) = self.links.written_since.take() else { return };
        let mut targets = LinkTargets::new();
        for table in 0..self.links.tables.len() {
            let of = self.links.tables[table].of;
            for source in self.holders(of.links, since) {
                self.read_targets(of, source, &mut targets);
                let listed = self.links.tables[table].listed.get(source);
                if targets[..] == *listed {
                    continue;
                }
                self.keep_listable(&mut targets);
                if targets[..] != *listed {
                    self.record_written(of, source);
                }
            }
        }
    }

    /// Logs that the links of an entity, if it still has any, were given other targets in place.
    pub(super) fn record_written(&self, of: Related, source: Entity) {
        if let Some((chunk, _)) = self.find(source) {
            self.record_set(source, chunk.archetype, of.links);
        }
    }

    /// Leaves the distinct handles that this world has given out, in the order of `Listed`.
    fn keep_listable(&self, targets: &mut LinkTargets) {
        targets.retain(|target| self.knows(*target));
        targets.sort_unstable();
        targets.dedup();
    }

    /// The entities of the chunks in which a type has this version or a later one, in iteration
    /// order.
    pub(super) fn holders(&self, info: &Info, since: u64) -> Vec<Entity> {
        let all = self.archetypes.iter();
        let mut written: Vec<_> =
            all.filter(|it| it.has(info) && it.newest(info) >= since).collect();
        sort_by(&mut written, |left, right| left.types.cmp(&right.types));
        let chunks = written.into_iter().flat_map(|it| &it.chunks).map(|&id| self.chunk(id));
        let chunks = chunks.filter(|it| it.column(info).is_some_and(|of| of.version() >= since));
        chunks.flat_map(|chunk| chunk.entities()).copied().collect()
    }

    /// Panics unless the lists agree with the links. It checks nothing while work is waiting. No job
    /// may be running.
    #[expect(unsafe_code, reason = "reads raw columns")]
    pub(in crate::storage) fn check_links(&self) {
        if self.log.borrow().has_link_changes || self.links.written_since.get().is_some() {
            return;
        }
        for table in &self.links.tables {
            let (of, mut entries) = (table.of, HashSet::default());
            assert!(table.gaps.is_empty(), "no list of {:?} has gaps", of.links);
            for target in self.holders(of.list, 0) {
                let (column, row) = self.find_value(target, of.list).expect("it has a list");
                let mut sources = Vec::new();
                // SAFETY: the row holds a list, and the caller has waited for all jobs.
                unsafe { of.relation.copy_list(column.at(row), &mut sources) };
                assert!(!sources.is_empty(), "the {:?} of {target} is not empty", of.list);
                let is_new = sources.into_iter().all(|source| entries.insert((source, target)));
                assert!(is_new, "the {:?} of {target} has no source twice", of.list);
            }
            let mut targets = LinkTargets::new();
            for source in self.holders(of.links, 0) {
                let (column, row) = self.find_value(source, of.links).expect("it has links");
                // SAFETY: the row holds links, and the caller has waited for all jobs.
                unsafe { of.relation.targets(column.at(row), &mut targets) };
                self.keep_listable(&mut targets);
                assert_eq!(targets[..], *table.listed.get(source), "{:?} of {source}", of.links);
                for &target in &targets {
                    let is_listed = self.is_living(target) && entries.remove(&(source, target));
                    assert!(is_listed, "{source} is in the {:?} of {target}", of.list);
                }
            }
            assert!(entries.is_empty(), "each entry of a {:?} has its link", of.list);
        }
    }
}
