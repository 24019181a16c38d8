//! Deciding whether one kernel is vectorised.
//!
//! The compiler makes several machine loops of one loop in the source: a vector loop, an unrolled
//! one, one for the remainder. They are grouped again by the source of their instructions, and
//! [`width`] compares them.

mod causes;
mod width;

use std::collections::HashSet;

use crate::advice::Finding;
use crate::binary::{Function, Line, Program, Sources, Spot};
use crate::jobs::is_plumbing;
use crate::machine::{Code, Loop, Operation, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Vectorised(Width),
    /// The loop became a call of `memset` or `memcpy`.
    Bulk,
    Scalar,
    NoLoop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Width {
    pub bits: usize,
    /// How many entities or indices one pass of the loop does, if its strides tell.
    pub per_pass: Option<u64>,
}

#[derive(Clone)]
pub struct Judgement {
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    pub assembly: Vec<String>,
}

/// A kernel's code, and which of it is the user's.
struct Kernel<'a, 'p> {
    program: &'a Program<'p>,
    code: &'a Code,
    sources: &'a Sources<'p>,
    user: Option<&'a Function<'a>>,
    /// These two have an entry for each step.
    spots: Vec<Spot>,
    is_users: Vec<bool>,
}

/// The machine loops that were made of one loop in the source.
struct Family<'a> {
    loops: Vec<&'a Loop>,
    work: HashSet<Spot>,
}

pub fn judge<'a, 'p>(
    program: &'a Program<'p>,
    code: &'a Code,
    sources: &'a Sources<'p>,
    user: Option<&'a Function<'a>>,
) -> Judgement {
    let spots = code.steps.iter().map(|step| sources.spot(step.instruction.ip())).collect();
    let mut kernel = Kernel { program, code, sources, user, spots, is_users: Vec::new() };
    let is_users = |&spot| sources.stack(spot).any(|(function, _)| kernel.is_user(function));
    kernel.is_users = kernel.spots.iter().map(is_users).collect();
    kernel.judge()
}

impl<'a> Kernel<'a, '_> {
    fn judge(&self) -> Judgement {
        let is_inlined = self.is_users.contains(&true);
        let runs_user = |at: usize| match is_inlined {
            true => self.is_users[at],
            false => self.step(at).operation == Operation::Call && !self.step(at).panics(),
        };
        let loops =
            self.code.loops.iter().filter(|found| found.steps.iter().any(|&at| runs_user(at)));
        let (written, given): (Vec<_>, Vec<_>) = loops.partition(|found| self.is_users_loop(found));
        // A job by entity or index is given its loop. A chunk job writes its own.
        let families = match given.is_empty() {
            true => self.families(&innermost(&written)),
            false => vec![self.family(innermost(&given))],
        };

        // The loop with the most work speaks for the job, and a vectorised one wins a near tie.
        let judged: Vec<_> = families.iter().map(|family| (family, self.widest(family))).collect();
        let weight = |family: &Family, is_vector| family.work.len() * if is_vector { 3 } else { 2 };
        let main = judged.iter().max_by_key(|(family, best)| weight(family, best.is_some()));
        let Some(&(family, best)) = main else {
            let all: Vec<_> = (0..self.code.steps.len()).filter(|&at| runs_user(at)).collect();
            let verdict = if self.is_bulk(&all) { Verdict::Bulk } else { Verdict::NoLoop };
            return self.judgement(verdict, self.calls(&all), &all);
        };
        let Some((vector, width)) = best else {
            let plain = family.loops.iter().min_by_key(|found| found.steps.len());
            let plain = plain.expect("a family starts with one loop");
            if self.is_bulk(&plain.steps) {
                return self.judgement(Verdict::Bulk, Vec::new(), &plain.steps);
            }
            return self.judgement(Verdict::Scalar, self.causes(plain, &written), &plain.steps);
        };
        let mut findings = self.flaws(vector);
        let others = judged.iter().filter(|(other, best)| best.is_none() && !other.work.is_empty());
        findings.extend(others.map(|(other, _)| Finding::OtherLoop(self.start(other.loops[0]))));
        self.judgement(Verdict::Vectorised(width), findings, &vector.steps)
    }

    fn judgement(
        &self,
        verdict: Verdict,
        mut findings: Vec<Finding>,
        steps: &[usize],
    ) -> Judgement {
        findings.sort();
        findings.dedup();
        findings.retain(|_| verdict != Verdict::Bulk);
        let mut steps = steps.to_vec();
        steps.sort_unstable();
        let mut last = None;
        let show = |at: usize| {
            let (address, text) = (self.step(at).instruction.ip(), self.step(at).assembly());
            match self.line(at).filter(|line| last.replace(line.clone()).as_ref() != Some(line)) {
                Some(line) => format!("{address:x}  {text:48} ; {line}"),
                None => format!("{address:x}  {text}"),
            }
        };
        Judgement { verdict, findings, assembly: steps.into_iter().map(show).collect() }
    }

    /// Whether the user's code alone decides when the loop ends.
    fn is_users_loop(&self, found: &Loop) -> bool {
        let exits = self.exits(found).filter(|&(at, _)| self.spots[at].is_known());
        let exits: Vec<_> = exits.collect();
        !exits.is_empty() && exits.iter().all(|&(at, _)| self.is_users[at])
    }

    /// Each branch that leaves the loop, and the step that it goes to.
    fn exits(&self, found: &Loop) -> impl Iterator<Item = (usize, usize)> {
        let edges =
            found.steps.iter().flat_map(|&at| self.step(at).next.iter().map(move |&to| (at, to)));
        edges.filter(|&(_, to)| !found.has(to))
    }

    /// Groups the loops that share an operation of the source, or the test that ends them.
    fn families(&self, loops: &[&'a Loop]) -> Vec<Family<'a>> {
        let mut groups: Vec<(Vec<&Loop>, HashSet<Spot>)> = Vec::new();
        for &found in loops {
            let (mut members, mut marks) = (vec![found], self.work(found));
            marks
                .extend(self.exits(found).map(|(at, _)| self.spots[at]).filter(|at| at.is_known()));
            let related = groups.extract_if(.., |(_, others)| !others.is_disjoint(&marks));
            for (loops, others) in related.collect::<Vec<_>>() {
                members.extend(loops);
                marks.extend(others);
            }
            groups.push((members, marks));
        }
        groups.into_iter().map(|(loops, _)| self.family(loops)).collect()
    }

    fn family(&self, loops: Vec<&'a Loop>) -> Family<'a> {
        Family { work: loops.iter().flat_map(|found| self.work(found)).collect(), loops }
    }

    /// The operations of the user's source that a loop carries out.
    fn work(&self, found: &Loop) -> HashSet<Spot> {
        let does_work =
            |&&at: &&usize| self.is_users[at] && self.step(at).operation != Operation::Other;
        let spots = found.steps.iter().filter(does_work).map(|&at| self.spots[at]);
        spots.filter(|spot| spot.is_known()).collect()
    }

    fn is_bulk(&self, steps: &[usize]) -> bool {
        let mut has_call = false;
        let all_move = steps.iter().map(|&at| self.step(at)).all(|step| match step.operation {
            Operation::Call if !step.panics() => {
                has_call = true;
                let name = step.callee.as_ref().map(|callee| callee.name.as_str());
                matches!(name, Some("memset" | "memcpy" | "memmove"))
            }
            Operation::Scalar | Operation::Packed(_) => false,
            _ => true,
        });
        // A loop of the user's that copies once for each entity is not one bulk copy.
        let repeats = |found: &Loop| {
            found
                .steps
                .iter()
                .any(|&at| self.is_users[at] && self.step(at).operation == Operation::Call)
                && crate::machine::stride(self.code, found).is_some()
        };
        has_call && all_move && !self.code.loops.iter().any(repeats)
    }

    fn is_user(&self, function: &Function) -> bool {
        self.user.is_some_and(|user| {
            user.scope == function.scope && user.bare_name() == function.bare_name()
        })
    }

    fn step(&self, at: usize) -> &'a Step {
        &self.code.steps[at]
    }

    /// The innermost line that a step comes from outside dotwork, glam and the standard library.
    fn line(&self, at: usize) -> Option<Line> {
        let mut stack = self.sources.stack(self.spots[at]);
        let is_library = |scope: &str| is_plumbing(scope) || scope.starts_with("glam::");
        self.sources.line(stack.find(|(function, _)| !is_library(&function.scope))?.1)
    }

    /// The line of a loop of the user's, which is that of the branch that ends it.
    fn start(&self, found: &Loop) -> Option<Line> {
        self.exits(found).filter_map(|(at, _)| self.line(at)).min()
    }
}

fn innermost<'a>(loops: &[&'a Loop]) -> Vec<&'a Loop> {
    loops.iter().filter(|outer| !loops.iter().any(|inner| outer.holds(inner))).copied().collect()
}
