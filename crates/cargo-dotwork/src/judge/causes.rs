//! What in a loop's code kept it scalar, or slows it though it is vectorised.

use super::Kernel;
use crate::advice::Finding;
use crate::machine::{Loop, Operation};

impl<'a> Kernel<'a, '_> {
    /// Why `scalar` is so. `written` are the loops that the user's code has of its own.
    pub(super) fn causes(&self, scalar: &Loop, written: &[&'a Loop]) -> Vec<Finding> {
        let mut found = self.calls(&scalar.steps);
        let nested: Vec<_> = written.iter().copied().filter(|inner| scalar.holds(inner)).collect();
        for family in self.families(&super::innermost(&nested)) {
            let bits = self.widest(&family).map(|(_, width)| width.bits);
            found.push(Finding::InnerLoop(self.start(family.loops[0]), bits));
        }
        let panics = self.exits(scalar).filter_map(|(_, to)| self.code.panic_after(to));
        let panics = panics.filter(|&at| self.is_users[at]);
        found.extend(panics.map(|at| Finding::MayPanic(self.line(at))));
        if !found.is_empty() {
            return found;
        }

        // These are likely causes, and not sure ones.
        let tally = self.tally(scalar);
        let stays = |at: usize| self.step(at).next.iter().all(|&next| scalar.has(next));
        let forks = scalar.steps.iter().filter(|&&at| self.step(at).is_branch() && stays(at));
        vec![match forks.filter_map(|&at| self.line(at)).min() {
            Some(line) => Finding::Branches(line),
            None if tally.packed > tally.scalar => Finding::OneAtATime(tally.bits),
            None if tally.scalar == 0 => Finding::NoFloats,
            None => Finding::NotWorthIt,
        }]
    }

    pub(super) fn calls(&self, steps: &[usize]) -> Vec<Finding> {
        let is_call =
            |&&at: &&usize| self.step(at).operation == Operation::Call && !self.step(at).panics();
        let finding = |&at: &usize| {
            let callee = self.step(at).callee.as_ref();
            let body = callee.and_then(|callee| self.program.debug.body_at(callee.address?));
            let is_job = body.is_some_and(|(function, _)| {
                self.is_user(function) || (!self.is_users[at] && function.name.starts_with("call"))
            });
            match callee.map(|callee| callee.name.clone()) {
                Some(name) if is_job => Finding::NotInlined(name),
                name => Finding::Calls(name, self.line(at)),
            }
        };
        let mut found: Vec<_> = steps.iter().filter(is_call).map(finding).collect();
        // One place is enough for each callee.
        found.sort_by(|left, right| right.cmp(left));
        found.dedup_by(|left, right| {
            matches!((left, right), (Finding::Calls(left, _), Finding::Calls(right, _)) if left == right)
        });
        found
    }

    pub(super) fn flaws(&self, vector: &Loop) -> Vec<Finding> {
        let tally = self.tally(vector);
        let flaws = [
            (tally.gathers > 0, Finding::Gathers),
            (tally.scatters > 0, Finding::Scatters),
            (tally.scalar * 2 > tally.packed, Finding::PartlyScalar),
        ];
        flaws.into_iter().filter_map(|(applies, flaw)| applies.then_some(flaw)).collect()
    }
}
