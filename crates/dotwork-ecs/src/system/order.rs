//! Sorting systems by their constraints.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::config::Placement;
use super::names::SystemKey;
use super::table::{Node, Systems};
use crate::error::Error;
use crate::util::{HashMap, HashSet};
use crate::world::{Report, WorldId};

pub(crate) struct Sorted {
    pub order: Vec<usize>,
    /// A warning for each constraint that was ignored.
    pub warnings: Vec<Report>,
}

impl Placement {
    fn band(&self) -> i8 {
        i8::from(self.is_last) - i8::from(self.is_first)
    }
}

/// Picks the `before` or the `after` constraints of a placement.
type Side = fn(&Placement) -> &[SystemKey];
const BEFORE: Side = |of| &of.before;
const AFTER: Side = |of| &of.after;

impl Systems {
    /// Whether the system `new` would close a cycle of constraints among its siblings, which have
    /// none so far. It follows only the constraints that lead from `new`, so that adding many
    /// systems takes linear time.
    pub(super) fn closes_cycle(
        &self,
        world: WorldId,
        new: usize,
        placement_of: fn(&Node) -> &Placement,
        is_sibling: impl Fn(usize) -> bool,
    ) -> bool {
        let placement = |index| placement_of(self.node(index));
        let counts = |index| {
            (index == new || is_sibling(index)) && placement(index).band() == placement(new).band()
        };
        // Those that `at` names on one side, and those that name `at` on the other.
        let neighbours = |at: usize, own: Side, other: Side| {
            let named = own(placement(at)).iter().flat_map(move |&key| self.named(world, key));
            let naming = self.keys_of(world, at).into_iter().flat_map(move |key| {
                self.mentioning(key).filter(move |&index| other(placement(index)).contains(&key))
            });
            named.chain(naming).filter(move |&index| index != at && counts(index))
        };
        if neighbours(new, AFTER, BEFORE).next().is_none() {
            return false;
        }
        let (mut open, mut seen) = (vec![new], HashSet::default());
        while let Some(at) = open.pop() {
            open.extend(neighbours(at, BEFORE, AFTER).filter(|&later| seen.insert(later)));
        }
        seen.contains(&new)
    }

    /// Orders `systems` by `first` and `last`, then by their constraints, then by rank, and then as
    /// they are listed.
    pub(crate) fn sort(
        &self,
        world: WorldId,
        systems: Vec<usize>,
        placement_of: fn(&Node) -> &Placement,
    ) -> Result<Sorted, Error> {
        let places: HashMap<_, _> = systems.iter().copied().zip(0_usize..).collect();
        let placement = |at: usize| placement_of(self.node(systems[at]));
        // For each system, by its place in the list, those that must come before it.
        let (mut earlier, mut warnings) = (vec![Vec::new(); systems.len()], Vec::new());
        for (own, &system) in systems.iter().enumerate() {
            let before = placement(own).before.iter().map(|&key| (key, "before"));
            for (key, relation) in
                before.chain(placement(own).after.iter().map(|&key| (key, "after")))
            {
                let mut ignored = Some("is not in the same group");
                for other in self.named(world, key).filter_map(|index| places.get(&index).copied())
                {
                    let (first, second) =
                        if relation == "before" { (own, other) } else { (other, own) };
                    match placement(first).band().cmp(&placement(second).band()) {
                        _ if own == other => ignored = ignored.and(Some("is the system itself")),
                        Ordering::Greater => {
                            ignored = ignored.and(Some("`first` or `last` puts on the other side"))
                        }
                        Ordering::Less => ignored = None,
                        Ordering::Equal => {
                            earlier[second].push(first);
                            ignored = None;
                        }
                    }
                }
                warnings.extend(ignored.map(|reason| Report::Warning {
                    system: self.node(system).name,
                    message: format!(
                        "is to run {relation} `{key}`, which {reason}; that is ignored"
                    ),
                }));
            }
        }
        let mut ranks: Vec<_> = (0..systems.len()).map(|at| placement(at).rank).collect();
        lower_ranks_of_prerequisites(&earlier, &mut ranks);
        match topological(&earlier, |at| (placement(at).band(), ranks[at])) {
            Ok(order) => {
                Ok(Sorted { order: order.into_iter().map(|at| systems[at]).collect(), warnings })
            }
            Err(cycle) => {
                let names: Vec<_> = cycle.iter().map(|&at| self.node(systems[at]).name).collect();
                let reason = format!(
                    "is in a cycle of constraints: `{}` before `{}`",
                    names.join("` before `"),
                    names[0]
                );
                Err(self.node(systems[cycle[0]]).refusal(reason))
            }
        }
    }
}

/// Lowers the rank of each system that must run before one with a negative rank. Otherwise the
/// early system would wait for it while all its other siblings went ahead.
fn lower_ranks_of_prerequisites(earlier: &[Vec<usize>], ranks: &mut [i8]) {
    let mut early: Vec<_> = (0..ranks.len()).filter(|&at| ranks[at] < 0).collect();
    while let Some(second) = early.pop() {
        for &first in &earlier[second] {
            if ranks[first] > ranks[second] {
                ranks[first] = ranks[second];
                early.push(first);
            }
        }
    }
}

/// Sorts the indices so that each follows its `earlier` ones, and otherwise by lowest `priority`.
/// The error holds a cycle.
fn topological(
    earlier: &[Vec<usize>],
    priority: impl Fn(usize) -> (i8, i8),
) -> Result<Vec<usize>, Vec<usize>> {
    let mut later = vec![Vec::new(); earlier.len()];
    for (second, firsts) in earlier.iter().enumerate() {
        firsts.iter().for_each(|&first| later[first].push(second));
    }
    let mut waits_for: Vec<_> = earlier.iter().map(Vec::len).collect();
    let entry = |at| Reverse((priority(at), at));
    let mut ready: BinaryHeap<_> =
        (0..earlier.len()).filter(|&at| waits_for[at] == 0).map(entry).collect();
    let mut order = Vec::with_capacity(earlier.len());
    while let Some(Reverse((_, next))) = ready.pop() {
        order.push(next);
        for &second in &later[next] {
            waits_for[second] -= 1;
            ready.extend((waits_for[second] == 0).then(|| entry(second)));
        }
    }
    // Whatever is left waits for something else that is left, so walking back finds a cycle.
    let Some(mut at) = waits_for.iter().position(|&count| count > 0) else { return Ok(order) };
    let (mut path, mut is_on_path) = (Vec::new(), vec![false; earlier.len()]);
    while !std::mem::replace(&mut is_on_path[at], true) {
        path.push(at);
        at = earlier[at].iter().copied().find(|&first| waits_for[first] > 0).expect("it waits");
    }
    Err(path
        .into_iter()
        .skip_while(|&step| step != at)
        .collect::<Vec<_>>()
        .into_iter()
        .rev()
        .collect())
}
