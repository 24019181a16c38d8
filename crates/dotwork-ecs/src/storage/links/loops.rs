//! Finding out whether a new link would close a loop.

use dotwork_describe::Entity;
use smallvec::{SmallVec, smallvec};

use crate::component::{LinkTargets, Role};
use crate::error::Error;
use crate::storage::{NewValues, Storage};
use crate::util::HashSet;

/// A walk up through written links gives up after this many. A scan is then likely to be cheaper,
/// as it serves later checks too.
const LONGEST_WALK: usize = 64;

impl Storage {
    /// Whether links that were written in place might matter to [`check_loops`](Self::check_loops).
    ///
    /// # Safety
    /// Each of `values` must be valid for its type.
    #[expect(unsafe_code, reason = "reads values whose types are erased")]
    pub unsafe fn may_close_loop(&mut self, source: Entity, values: impl NewValues) -> bool {
        // SAFETY: the caller passes valid values.
        if unsafe { self.check_loops(source, values.clone()) }.is_err() {
            return true;
        }
        let (mut above, mut targets) = (LinkTargets::new(), LinkTargets::new());
        for (info, value) in values {
            let mut all = self.links.tables.iter().map(|table| table.of);
            let Some(of) = all.find(|of| of.links == info && of.rules.is_acyclic) else { continue };
            // SAFETY: the caller passes a valid value of this type, which holds the relation's links.
            unsafe { of.relation.targets(value, &mut above) };
            let mut steps = 0;
            while let Some(upper) = above.pop() {
                steps += 1;
                if upper == source || steps > LONGEST_WALK {
                    return true;
                }
                self.read_targets(of, upper, &mut targets);
                above.extend_from_slice(&targets);
            }
        }
        false
    }

    /// Refuses values for `source` that hold a link which would close a forbidden loop.
    ///
    /// # Safety
    /// Each of `values` must be valid for its type.
    #[expect(unsafe_code, reason = "reads values whose types are erased")]
    pub unsafe fn check_loops(
        &mut self,
        source: Entity,
        values: impl NewValues,
    ) -> Result<(), Error> {
        for (info, value) in values {
            let Role::Links(relation) = info.options.role else { continue };
            if self.links.is_deferred || !relation.rules().is_acyclic {
                continue;
            }
            let mut targets = LinkTargets::new();
            // SAFETY: the caller passes a valid value of this type, which holds the relation's links.
            unsafe { relation.targets(value, &mut targets) };
            let table = self.links.tables.iter().position(|table| table.of.links == info);
            for target in targets {
                if target == source || table.is_some_and(|at| self.closes_loop(at, source, target))
                {
                    return Err(Error::Loop { source, target, component: info.public() });
                }
            }
        }
        Ok(())
    }

    /// Whether `target` is `source` or one of its descendants, by the links that are listed.
    ///
    /// It searches up from the target and down from the source in turn, and stops when either search
    /// runs out. So adding a leaf to a deep chain is as quick as putting a root above one.
    #[inline]
    pub(super) fn closes_loop(&mut self, table: usize, source: Entity, target: Entity) -> bool {
        let of = self.links.tables[table].of;
        // The index of a dead target may be another entity's by now.
        if source == target || self.find_value(source, of.list).is_none() || !self.is_living(target)
        {
            return source == target;
        }
        let mut above: SmallVec<[Entity; 8]> = smallvec![target];
        // Each has the index of the next entry of its list to look at.
        let mut below: SmallVec<[(Entity, usize); 8]> = smallvec![(source, 0)];
        // Only a relationship with many targets can reach an entity by two paths.
        let (mut seen_above, mut seen_below) = (HashSet::default(), HashSet::default());
        // The bound matters only if the user has put a loop into the lists themselves.
        for _ in 0..=self.entities.len() {
            let Some(upper) = above.pop() else { return false };
            for &next in self.links.tables[table].listed.get(upper) {
                if next == source {
                    return true;
                } else if self.is_living(next) && (!of.rules.is_many || seen_above.insert(next)) {
                    above.push(next);
                }
            }

            let Some((lower, index)) = below.pop() else { return false };
            let Some(next) = self.list_of(of, lower).and_then(|(list, _)| list.source(index))
            else {
                continue;
            };
            below.push((lower, index + 1));
            if self.is_living(next) && self.links.tables[table].listed.contains(next, lower) {
                if next == target {
                    return true;
                } else if !of.rules.is_many || seen_below.insert(next) {
                    below.push((next, 0));
                }
            }
        }
        true
    }
}
