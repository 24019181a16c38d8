//! The paths through a function, and the loops among them.

use std::collections::BTreeMap;

use iced_x86::{FlowControl, Mnemonic};

use super::{Operation, Step};

pub struct Loop {
    /// Its steps in an order in which they may run. The first starts each pass.
    pub steps: Vec<usize>,
    members: Vec<bool>,
}

impl Loop {
    pub fn has(&self, step: usize) -> bool {
        self.members[step]
    }

    /// Whether `other` is nested in this one.
    pub fn holds(&self, other: &Self) -> bool {
        self.steps.len() > other.steps.len() && self.has(other.steps[0])
    }
}

/// Fills in [`Step::next`].
pub(super) fn link(steps: &mut [Step]) {
    let mut tables = Vec::new();
    for at in 0..steps.len() {
        let (step, following) = (&steps[at], Some(at + 1).filter(|&next| next < steps.len()));
        let address = step.instruction.near_branch_target();
        let target = steps.binary_search_by_key(&address, |step| step.instruction.ip()).ok();
        let next = match step.instruction.flow_control() {
            _ if step.panics() => [None, None],
            FlowControl::ConditionalBranch => [following, target],
            FlowControl::UnconditionalBranch => [target, None],
            FlowControl::IndirectBranch => {
                tables.extend((step.operation != Operation::Call).then_some(at));
                [None, None]
            }
            FlowControl::Return | FlowControl::Exception | FlowControl::Interrupt => [None, None],
            _ => [following, None],
        };
        steps[at].next = next.into_iter().flatten().collect();
    }
    // The arms of a `match` are reached through a table. They are what nothing else leads to.
    let mut is_reached = vec![false; steps.len()];
    for (at, step) in steps.iter().enumerate() {
        let is_padding = step.instruction.mnemonic() == Mnemonic::Nop && !is_reached[at];
        step.next.iter().for_each(|&next| is_reached[next] |= !is_padding);
    }
    let is_arm = |&at: &usize| !is_reached[at] && steps[at].instruction.mnemonic() != Mnemonic::Nop;
    let arms: Vec<_> = (1..steps.len()).filter(is_arm).collect();
    tables.into_iter().for_each(|at| steps[at].next.clone_from(&arms));
}

/// For each step, those that may come just before it.
pub(super) fn previous(steps: &[Step]) -> Vec<Vec<usize>> {
    let mut previous = vec![Vec::new(); steps.len()];
    for (at, step) in steps.iter().enumerate() {
        step.next.iter().for_each(|&next| previous[next].push(at));
    }
    previous
}

/// Finds each step that is jumped back to, and all that lies on the ways back to it.
pub(super) fn loops(steps: &[Step], previous: &[Vec<usize>]) -> Vec<Loop> {
    // A depth-first walk. A step is below another if it was entered later and left earlier.
    let (mut entered, mut left) = (vec![None; steps.len()], vec![None; steps.len()]);
    let mut ends: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let mut path: Vec<_> = steps.first().map(|first| (0, first.next.iter())).into_iter().collect();
    let mut clock = 0;
    while let Some((at, unseen)) = path.last_mut() {
        clock += 1;
        entered[*at].get_or_insert(clock);
        match unseen.next() {
            Some(&next) if entered[next].is_none() => path.push((next, steps[next].next.iter())),
            Some(&next) if left[next].is_none() => ends.entry(next).or_default().push(*at),
            Some(_) => {}
            None => {
                left[*at] = Some(clock);
                path.pop();
            }
        }
    }

    let gather = |(head, mut open): (usize, Vec<usize>)| {
        let mut members = vec![false; steps.len()];
        members[head] = true;
        while let Some(at) = open.pop() {
            if !members[at] && entered[at] > entered[head] && left[at] < left[head] {
                members[at] = true;
                open.extend(&previous[at]);
            }
        }
        let mut steps: Vec<_> = (0..steps.len()).filter(|&at| members[at]).collect();
        steps.sort_by_key(|&at| std::cmp::Reverse(left[at]));
        Loop { steps, members }
    };
    ends.into_iter().map(gather).collect()
}
