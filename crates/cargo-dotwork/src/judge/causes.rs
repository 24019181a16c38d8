//! Finds what kept a loop scalar, or what slows a vectorised one down.

use super::Kernel;
use crate::advice::Finding;
use crate::machine::{Loop, Operation};

impl<'a> Kernel<'a, '_> {
    /// Why the loop `scalar` was not vectorised. `user_loops` are the loops that the user wrote.
    pub(super) fn causes(&self, scalar: &Loop, user_loops: &[&'a Loop]) -> Vec<Finding> {
        let mut found = self.calls(&scalar.nodes);
        let nested: Vec<_> =
            user_loops.iter().copied().filter(|inner| scalar.contains_loop(inner)).collect();
        for group in self.loop_groups(&super::innermost(&nested)) {
            let bits = self.widest(&group).map(|(_, width)| width.bits);
            found.push(Finding::InnerLoop(self.start(group.loops[0]), bits));
        }
        let panics = self.exits(scalar).filter_map(|(_, to)| self.code.panic_after(to));
        let panics = panics.filter(|&at| self.is_user_code[at]);
        found.extend(panics.map(|at| Finding::MayPanic(self.line(at))));
        if !found.is_empty() {
            return found;
        }

        // The remaining causes are likely, but not certain.
        let counts = self.counts(scalar);
        let stays = |at: usize| self.node(at).next.iter().all(|&next| scalar.has(next));
        let forks = scalar.nodes.iter().filter(|&&at| self.node(at).is_branch() && stays(at));
        vec![match forks.filter_map(|&at| self.line(at)).min() {
            Some(line) => Finding::Branches(line),
            None if counts.packed > counts.scalar => Finding::PackedWithinEntity(counts.bits),
            None if counts.scalar == 0 => Finding::NoFloats,
            None => Finding::UnexplainedScalar,
        }]
    }

    pub(super) fn calls(&self, nodes: &[usize]) -> Vec<Finding> {
        let is_call =
            |&&at: &&usize| self.node(at).operation == Operation::Call && !self.node(at).panics();
        let finding = |&at: &usize| {
            let callee = self.node(at).callee.as_ref();
            let body = callee.and_then(|callee| self.program.debug.body_at(callee.address?));
            let is_job = body.is_some_and(|(function, _)| {
                self.is_user(function)
                    || (!self.is_user_code[at] && function.name.starts_with("call"))
            });
            match callee.map(|callee| callee.name.clone()) {
                Some(name) if is_job => Finding::NotInlined(name),
                name => Finding::Calls(name, self.line(at)),
            }
        };
        let mut found: Vec<_> = nodes.iter().filter(is_call).map(finding).collect();
        // Report each callee only once.
        found.sort_by(|left, right| right.cmp(left));
        found.dedup_by(|left, right| {
            matches!((left, right), (Finding::Calls(left, _), Finding::Calls(right, _)) if left == right)
        });
        found
    }

    pub(super) fn inefficiencies(&self, vector: &Loop) -> Vec<Finding> {
        let counts = self.counts(vector);
        let inefficiencies = [
            (counts.gathers > 0, Finding::Gathers),
            (counts.scatters > 0, Finding::Scatters),
            (counts.scalar * 2 > counts.packed, Finding::PartlyScalar),
        ];
        inefficiencies.into_iter().filter_map(|(applies, flaw)| applies.then_some(flaw)).collect()
    }
}
