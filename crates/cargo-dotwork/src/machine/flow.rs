//! The control-flow graph of a function, and its natural loops.

use std::collections::BTreeMap;

use iced_x86::{FlowControl, Mnemonic};

use super::{Node, Operation};

pub struct Loop {
    /// The indices of its nodes, in reverse postorder. The first is the loop's header.
    pub nodes: Vec<usize>,
    members: Vec<bool>,
}

impl Loop {
    pub fn has(&self, node: usize) -> bool {
        self.members[node]
    }

    /// Whether `other` is nested in this one.
    pub fn contains_loop(&self, other: &Self) -> bool {
        self.nodes.len() > other.nodes.len() && self.has(other.nodes[0])
    }
}

/// Fills in [`Node::next`].
pub(super) fn link(nodes: &mut [Node]) {
    let mut tables = Vec::new();
    for at in 0..nodes.len() {
        let (node, following) = (&nodes[at], Some(at + 1).filter(|&next| next < nodes.len()));
        let address = node.instruction.near_branch_target();
        let target = nodes.binary_search_by_key(&address, |node| node.instruction.ip()).ok();
        let next = match node.instruction.flow_control() {
            _ if node.panics() => [None, None],
            FlowControl::ConditionalBranch => [following, target],
            FlowControl::UnconditionalBranch => [target, None],
            FlowControl::IndirectBranch => {
                tables.extend((node.operation != Operation::Call).then_some(at));
                [None, None]
            }
            FlowControl::Return | FlowControl::Exception | FlowControl::Interrupt => [None, None],
            _ => [following, None],
        };
        nodes[at].next = next.into_iter().flatten().collect();
    }
    // The arms of a `match` are reached through a jump table. Assume that they are the instructions
    // to which nothing else leads.
    let mut is_reached = vec![false; nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        let is_padding = node.instruction.mnemonic() == Mnemonic::Nop && !is_reached[at];
        node.next.iter().for_each(|&next| is_reached[next] |= !is_padding);
    }
    let is_arm = |&at: &usize| !is_reached[at] && nodes[at].instruction.mnemonic() != Mnemonic::Nop;
    let arms: Vec<_> = (1..nodes.len()).filter(is_arm).collect();
    tables.into_iter().for_each(|at| nodes[at].next.clone_from(&arms));
}

/// The predecessors of each node.
pub(super) fn previous(nodes: &[Node]) -> Vec<Vec<usize>> {
    let mut previous = vec![Vec::new(); nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        node.next.iter().for_each(|&next| previous[next].push(at));
    }
    previous
}

/// Finds the target of each back edge, and all nodes on the paths back to it.
pub(super) fn loops(nodes: &[Node], previous: &[Vec<usize>]) -> Vec<Loop> {
    // A depth-first search. A node is a descendant of another if it was entered later and left
    // earlier.
    let (mut entered, mut left) = (vec![None; nodes.len()], vec![None; nodes.len()]);
    let mut ends: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let mut path: Vec<_> = nodes.first().map(|first| (0, first.next.iter())).into_iter().collect();
    let mut clock = 0;
    while let Some((at, unseen)) = path.last_mut() {
        clock += 1;
        entered[*at].get_or_insert(clock);
        match unseen.next() {
            Some(&next) if entered[next].is_none() => path.push((next, nodes[next].next.iter())),
            Some(&next) if left[next].is_none() => ends.entry(next).or_default().push(*at),
            Some(_) => {}
            None => {
                left[*at] = Some(clock);
                path.pop();
            }
        }
    }

    let gather = |(head, mut open): (usize, Vec<usize>)| {
        let mut members = vec![false; nodes.len()];
        members[head] = true;
        while let Some(at) = open.pop() {
            if !members[at] && entered[at] > entered[head] && left[at] < left[head] {
                members[at] = true;
                open.extend(&previous[at]);
            }
        }
        let mut nodes: Vec<_> = (0..nodes.len()).filter(|&at| members[at]).collect();
        nodes.sort_by_key(|&at| std::cmp::Reverse(left[at]));
        Loop { nodes, members }
    };
    ends.into_iter().map(gather).collect()
}
