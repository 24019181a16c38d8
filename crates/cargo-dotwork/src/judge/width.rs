//! Telling a loop that works on several entities at once from one that merely uses vector registers.
//!
//! One entity's `Vec4` fills a register too, and an unrolled loop over those looks much like a
//! vectorised loop over floats. The difference shows beside the loop for the remainder, which does
//! one entity a pass: unrolling repeats its instructions, and vectorising needs fewer.

use std::collections::{BTreeMap, HashSet};

use super::{Family, Kernel, Width};
use crate::machine::{Loop, Operation, stride};

/// What a loop's instructions add up to.
#[derive(Default)]
pub(super) struct Tally {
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
    /// The family's best vector loop.
    pub(super) fn widest(&self, family: &Family<'a>) -> Option<(&'a Loop, Width)> {
        let vector =
            family.loops.iter().filter_map(|&found| Some((found, self.width(found, family)?)));
        vector.max_by_key(|&(found, width)| (width, found.steps.len()))
    }

    fn width(&self, found: &Loop, family: &Family) -> Option<Width> {
        let tally = self.tally(found);
        let bits = if tally.packed > 0 { tally.bits } else { tally.widest_access };
        // The compiler may pack a few operations, and take the lanes apart again for all others.
        let is_mostly_scalar = tally.scalar > tally.packed * bits / 32;
        if tally.calls > 0 || bits < 128 || is_mostly_scalar {
            return None;
        }
        if tally.gathers + tally.scatters > 0 {
            return Some(Width { bits, per_pass: None });
        }
        let Some((plain, per_pass)) = self.remainder(found, family) else {
            return self.has_scalar_copy(found).then_some(Width { bits, per_pass: None });
        };
        let plain = self.tally(plain);
        let is_vector = match tally.packed {
            0 => bits > plain.widest_access,
            _ => {
                let unrolled = (plain.packed + plain.scalar) as u64 * per_pass;
                bits > plain.bits || (tally.packed + tally.scalar) as u64 * 4 <= unrolled * 3
            }
        };
        is_vector.then_some(Width { bits, per_pass: Some(per_pass) })
    }

    /// The loop that does the same in the smallest steps, and how many of them a pass of `found` is.
    fn remainder<'f>(&self, found: &Loop, family: &Family<'f>) -> Option<(&'f Loop, u64)> {
        let (whole, work) = (stride(self.code, found)?, self.work(found));
        let smaller = family.loops.iter().filter_map(|&other| {
            let part =
                stride(self.code, other).filter(|&part| part < whole && whole % part == 0)?;
            Some((other, whole / part))
        });
        // A test that is the same for all entities leaves a set of loops for each outcome.
        let unlike = |other: &Loop| self.work(other).symmetric_difference(&work).count();
        smaller.min_by_key(|&(other, per_pass)| (std::cmp::Reverse(per_pass), unlike(other)))
    }

    /// Whether most of what the loop does packed is done for one float elsewhere. That is all that
    /// is left of a remainder that was itself unrolled.
    fn has_scalar_copy(&self, found: &Loop) -> bool {
        let scalar = |is_inside| -> HashSet<_> {
            let steps = (0..self.spots.len()).filter(|&at| found.has(at) == is_inside);
            let steps = steps.filter(|&at| self.step(at).operation == Operation::Scalar);
            steps.map(|at| self.spots[at]).filter(|spot| spot.is_known()).collect()
        };
        let copies = &scalar(false) - &scalar(true);
        let is_packed = |&&at: &&usize| matches!(self.step(at).operation, Operation::Packed(_));
        let packed: HashSet<_> =
            found.steps.iter().filter(is_packed).map(|&at| self.spots[at]).collect();
        packed.intersection(&copies).count() * 2 > packed.len()
    }

    pub(super) fn tally(&self, found: &Loop) -> Tally {
        let (mut tally, mut widths) = (Tally::default(), BTreeMap::<usize, usize>::new());
        for &at in &found.steps {
            let operation = self.step(at).operation;
            match operation {
                Operation::Packed(bits) => *widths.entry(bits).or_default() += 1,
                Operation::Scalar => tally.scalar += 1,
                Operation::Gather(_) => tally.gathers += 1,
                Operation::Scatter(_) => tally.scatters += 1,
                Operation::Call => tally.calls += 1,
                Operation::Store(_) | Operation::Other => {}
            }
            if let Operation::Store(bits) | Operation::Scatter(bits) | Operation::Gather(bits) =
                operation
            {
                tally.widest_access = tally.widest_access.max(bits);
            }
        }
        tally.packed = widths.values().sum();
        tally.bits = widths.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(bits, _)| bits);
        tally
    }
}
