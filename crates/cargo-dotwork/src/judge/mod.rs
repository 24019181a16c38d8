//! Deciding whether one kernel is vectorised.
//!
//! The compiler makes several machine loops of one loop in the source: a vector loop, an unrolled
//! one, one for the remainder. They are grouped again by the source of their instructions, and
//! [`width`] compares them.

mod causes;
mod width;

use std::collections::HashSet;

use crate::advice::Finding;
use crate::binary::{Function, Line, Program, SourceLocation, SourceMap};
use crate::jobs::is_library_path;
use crate::machine::{Code, Loop, Node, Operation};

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
    /// How many entities or indices one iteration handles, if that can be inferred from the loop's
    /// strides.
    pub per_iteration: Option<u64>,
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
    source_map: &'a SourceMap<'p>,
    user: Option<&'a Function<'a>>,
    /// These two have an element for each instruction.
    locations: Vec<SourceLocation>,
    is_user_code: Vec<bool>,
}

/// The machine loops that the compiler generated from one loop in the source.
struct LoopGroup<'a> {
    loops: Vec<&'a Loop>,
    operations: HashSet<SourceLocation>,
}

pub fn judge<'a, 'p>(
    program: &'a Program<'p>,
    code: &'a Code,
    source_map: &'a SourceMap<'p>,
    user: Option<&'a Function<'a>>,
) -> Judgement {
    let locations =
        code.nodes.iter().map(|node| source_map.location(node.instruction.ip())).collect();
    let mut kernel =
        Kernel { program, code, source_map, user, locations, is_user_code: Vec::new() };
    let is_user_code =
        |&location| source_map.stack(location).any(|(function, _)| kernel.is_user(function));
    kernel.is_user_code = kernel.locations.iter().map(is_user_code).collect();
    kernel.judge()
}

impl<'a> Kernel<'a, '_> {
    fn judge(&self) -> Judgement {
        let is_inlined = self.is_user_code.contains(&true);
        let runs_user = |at: usize| match is_inlined {
            true => self.is_user_code[at],
            false => self.node(at).operation == Operation::Call && !self.node(at).panics(),
        };
        let loops =
            self.code.loops.iter().filter(|found| found.nodes.iter().any(|&at| runs_user(at)));
        let (user_loops, mut library_loops): (Vec<_>, Vec<_>) =
            loops.partition(|found| self.is_user_loop(found));
        if !library_loops.is_empty() {
            // The compiler may rebuild the user's arithmetic under the line of the library's store.
            let is_packed = |&at: &usize| matches!(self.node(at).operation, Operation::Packed(_));
            let unclaimed =
                self.code.loops.iter().filter(|found| !found.nodes.iter().any(|&at| runs_user(at)));
            library_loops.extend(unclaimed.filter(|found| found.nodes.iter().any(is_packed)));
        }
        // The library supplies the loop of a job by entity or by index. A chunk job contains its
        // own.
        let loop_groups = match library_loops.is_empty() {
            true => self.loop_groups(&innermost(&user_loops)),
            false => vec![self.group(innermost(&library_loops))],
        };

        // The loop with the most operations decides the verdict. In a near tie, a vectorised one
        // wins.
        let judged: Vec<_> = loop_groups.iter().map(|group| (group, self.widest(group))).collect();
        let weight =
            |group: &LoopGroup, is_vector| group.operations.len() * if is_vector { 3 } else { 2 };
        let main = judged.iter().max_by_key(|(group, best)| weight(group, best.is_some()));
        let Some(&(group, best)) = main else {
            let all: Vec<_> = (0..self.code.nodes.len()).filter(|&at| runs_user(at)).collect();
            let verdict = if self.is_bulk(&all) { Verdict::Bulk } else { Verdict::NoLoop };
            return self.judgement(verdict, self.calls(&all), &all);
        };
        let Some((vector, width)) = best else {
            let plain = group.loops.iter().min_by_key(|found| found.nodes.len());
            let plain = plain.expect("a family starts with one loop");
            if self.is_bulk(&plain.nodes) {
                return self.judgement(Verdict::Bulk, Vec::new(), &plain.nodes);
            }
            return self.judgement(Verdict::Scalar, self.causes(plain, &user_loops), &plain.nodes);
        };
        let mut findings = self.inefficiencies(vector);
        let others =
            judged.iter().filter(|(other, best)| best.is_none() && !other.operations.is_empty());
        findings.extend(others.map(|(other, _)| Finding::OtherLoop(self.start(other.loops[0]))));
        self.judgement(Verdict::Vectorised(width), findings, &vector.nodes)
    }

    fn judgement(
        &self,
        verdict: Verdict,
        mut findings: Vec<Finding>,
        nodes: &[usize],
    ) -> Judgement {
        findings.sort();
        findings.dedup();
        findings.retain(|_| verdict != Verdict::Bulk);
        let mut nodes = nodes.to_vec();
        nodes.sort_unstable();
        let mut last = None;
        let show = |at: usize| {
            let (address, text) = (self.node(at).instruction.ip(), self.node(at).assembly());
            match self.line(at).filter(|line| last.replace(line.clone()).as_ref() != Some(line)) {
                Some(line) => format!("{address:x}  {text:48} ; {line}"),
                None => format!("{address:x}  {text}"),
            }
        };
        Judgement { verdict, findings, assembly: nodes.into_iter().map(show).collect() }
    }

    /// Whether the user's code alone decides when the loop ends.
    fn is_user_loop(&self, found: &Loop) -> bool {
        let exits = self.exits(found).filter(|&(at, _)| self.locations[at].is_known());
        let exits: Vec<_> = exits.collect();
        !exits.is_empty() && exits.iter().all(|&(at, _)| self.is_user_code[at])
    }

    /// Each branch that leaves the loop, and its target.
    fn exits(&self, found: &Loop) -> impl Iterator<Item = (usize, usize)> {
        let edges =
            found.nodes.iter().flat_map(|&at| self.node(at).next.iter().map(move |&to| (at, to)));
        edges.filter(|&(_, to)| !found.has(to))
    }

    /// Groups the loops that share an operation of the source, or the test that ends them.
    fn loop_groups(&self, loops: &[&'a Loop]) -> Vec<LoopGroup<'a>> {
        let mut groups: Vec<(Vec<&Loop>, HashSet<SourceLocation>)> = Vec::new();
        for &found in loops {
            let (mut members, mut marks) = (vec![found], self.operations(found));
            marks.extend(
                self.exits(found).map(|(at, _)| self.locations[at]).filter(|at| at.is_known()),
            );
            let related = groups.extract_if(.., |(_, others)| !others.is_disjoint(&marks));
            for (loops, others) in related.collect::<Vec<_>>() {
                members.extend(loops);
                marks.extend(others);
            }
            groups.push((members, marks));
        }
        groups.into_iter().map(|(loops, _)| self.group(loops)).collect()
    }

    fn group(&self, loops: Vec<&'a Loop>) -> LoopGroup<'a> {
        LoopGroup {
            operations: loops.iter().flat_map(|found| self.operations(found)).collect(),
            loops,
        }
    }

    /// The operations of the user's source that a loop carries out.
    fn operations(&self, found: &Loop) -> HashSet<SourceLocation> {
        let is_operation =
            |&&at: &&usize| self.is_user_code[at] && self.node(at).operation != Operation::Other;
        let locations = found.nodes.iter().filter(is_operation).map(|&at| self.locations[at]);
        locations.filter(|location| location.is_known()).collect()
    }

    fn is_bulk(&self, nodes: &[usize]) -> bool {
        let mut has_call = false;
        let all_move = nodes.iter().map(|&at| self.node(at)).all(|node| match node.operation {
            Operation::Call if !node.panics() => {
                has_call = true;
                let name = node.callee.as_ref().map(|callee| callee.name.as_str());
                matches!(name, Some("memset" | "memcpy" | "memmove"))
            }
            Operation::Scalar | Operation::Packed(_) => false,
            _ => true,
        });
        // A loop of the user's that copies once for each entity is not one bulk copy.
        let repeats = |found: &Loop| {
            found
                .nodes
                .iter()
                .any(|&at| self.is_user_code[at] && self.node(at).operation == Operation::Call)
                && crate::machine::stride(self.code, found).is_some()
        };
        has_call && all_move && !self.code.loops.iter().any(repeats)
    }

    fn is_user(&self, function: &Function) -> bool {
        self.user.is_some_and(|user| {
            user.scope == function.scope && user.bare_name() == function.bare_name()
        })
    }

    fn node(&self, at: usize) -> &'a Node {
        &self.code.nodes[at]
    }

    /// The innermost source line of an instruction that is outside dotwork, glam and the standard
    /// library.
    fn line(&self, at: usize) -> Option<Line> {
        let mut stack = self.source_map.stack(self.locations[at]);
        let is_library = |scope: &str| is_library_path(scope) || scope.starts_with("glam::");
        self.source_map.line(stack.find(|(function, _)| !is_library(&function.scope))?.1)
    }

    /// The line of a loop of the user's, which is that of the branch that ends it.
    fn start(&self, found: &Loop) -> Option<Line> {
        self.exits(found).filter_map(|(at, _)| self.line(at)).min()
    }
}

fn innermost<'a>(loops: &[&'a Loop]) -> Vec<&'a Loop> {
    loops
        .iter()
        .filter(|outer| !loops.iter().any(|inner| outer.contains_loop(inner)))
        .copied()
        .collect()
}
