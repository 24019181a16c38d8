//! Telling a loop that works on several entities at once from one that merely uses vector registers.
//!
//! One entity's `Vec4` fills a register too, and an unrolled loop over those looks much like a
//! vectorised loop over floats. They can be told apart by comparing with the remainder loop, which
//! handles one entity per iteration: an unrolled loop repeats the remainder's instructions for each
//! entity, and a vectorised one needs fewer.

use std::collections::{BTreeMap, HashSet};

use super::{Kernel, LoopGroup, Width};
use crate::machine::{Loop, Operation, stride};

/// The number of instructions of each kind in a loop.
#[derive(Default)]
pub(super) struct InstructionCounts {
    pub packed: usize,
    pub scalar: usize,
    /// The most common width of the packed arithmetic.
    pub bits: usize,
    pub gathers: usize,
    pub scatters: usize,
    calls: usize,
    widest_access: usize,
}

impl<'a> Kernel<'a, '_> {
    /// The group's best vectorised loop.
    pub(super) fn widest(&self, group: &LoopGroup<'a>) -> Option<(&'a Loop, Width)> {
        let vector =
            group.loops.iter().filter_map(|&found| Some((found, self.width(found, group)?)));
        vector.max_by_key(|&(found, width)| (width, found.nodes.len()))
    }

    fn width(&self, found: &Loop, group: &LoopGroup) -> Option<Width> {
        let counts = self.counts(found);
        let bits = if counts.packed > 0 { counts.bits } else { counts.widest_access };
        // The compiler may pack a few operations, and take the lanes apart again for all others.
        let is_mostly_scalar = counts.scalar > counts.packed * bits / 32;
        if counts.calls > 0 || bits < 128 || is_mostly_scalar {
            return None;
        }
        if counts.gathers + counts.scatters > 0 {
            return Some(Width { bits, per_iteration: None });
        }
        let Some((plain, per_iteration)) = self.remainder(found, group) else {
            return self.has_scalar_copy(found).then_some(Width { bits, per_iteration: None });
        };
        let plain = self.counts(plain);
        let is_vector = match counts.packed {
            0 => bits > plain.widest_access,
            _ => {
                let unrolled = (plain.packed + plain.scalar) as u64 * per_iteration;
                bits > plain.bits || (counts.packed + counts.scalar) as u64 * 4 <= unrolled * 3
            }
        };
        is_vector.then_some(Width { bits, per_iteration: Some(per_iteration) })
    }

    /// The remainder loop, which does the same work with the smallest stride, and how many of its
    /// iterations equal one of `found`.
    fn remainder<'f>(&self, found: &Loop, group: &LoopGroup<'f>) -> Option<(&'f Loop, u64)> {
        let (whole, operations) = (stride(self.code, found)?, self.operations(found));
        let smaller = group.loops.iter().filter_map(|&other| {
            let part =
                stride(self.code, other).filter(|&part| part < whole && whole % part == 0)?;
            Some((other, whole / part))
        });
        // Loop unswitching leaves a set of loops for each outcome of an invariant test, so pick the
        // most similar one.
        let unlike =
            |other: &Loop| self.operations(other).symmetric_difference(&operations).count();
        smaller
            .min_by_key(|&(other, per_iteration)| (std::cmp::Reverse(per_iteration), unlike(other)))
    }

    /// Whether most of the loop's packed operations also have a scalar copy outside it. That is the
    /// only trace of a remainder loop that was fully unrolled.
    fn has_scalar_copy(&self, found: &Loop) -> bool {
        let scalar = |is_inside| -> HashSet<_> {
            let nodes = (0..self.locations.len()).filter(|&at| found.has(at) == is_inside);
            let nodes = nodes.filter(|&at| self.node(at).operation == Operation::Scalar);
            nodes.map(|at| self.locations[at]).filter(|location| location.is_known()).collect()
        };
        let copies = &scalar(false) - &scalar(true);
        let is_packed = |&&at: &&usize| matches!(self.node(at).operation, Operation::Packed(_));
        let packed: HashSet<_> =
            found.nodes.iter().filter(is_packed).map(|&at| self.locations[at]).collect();
        packed.intersection(&copies).count() * 2 > packed.len()
    }

    pub(super) fn counts(&self, found: &Loop) -> InstructionCounts {
        let (mut counts, mut widths) =
            (InstructionCounts::default(), BTreeMap::<usize, usize>::new());
        for &at in &found.nodes {
            let operation = self.node(at).operation;
            match operation {
                Operation::Packed(bits) => *widths.entry(bits).or_default() += 1,
                Operation::Scalar => counts.scalar += 1,
                Operation::Gather(_) => counts.gathers += 1,
                Operation::Scatter(_) => counts.scatters += 1,
                Operation::Call => counts.calls += 1,
                Operation::Store(_) | Operation::Other => {}
            }
            if let Operation::Store(bits) | Operation::Scatter(bits) | Operation::Gather(bits) =
                operation
            {
                counts.widest_access = counts.widest_access.max(bits);
            }
        }
        counts.packed = widths.values().sum();
        counts.bits =
            widths.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(bits, _)| bits);
        counts
    }
}
