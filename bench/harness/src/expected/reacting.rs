//! The right answers for the workloads that react to change.

use super::{Expected, world_matrix};
use crate::Frame;
use crate::data::{self, Hundredths, REPLACED_TREES, SMALL_TREE_LEN};

/// The nodes after `steps` of `hierarchy_churn`.
pub(super) fn replaced_trees(count: usize, steps: u64) -> Expected {
    let (order, mut heights) = (data::tree_order(count), vec![0.0; count / SMALL_TREE_LEN]);
    for frame in (0..steps).map(Frame) {
        for root in data::turn(&order, REPLACED_TREES, frame) {
            heights[root / SMALL_TREE_LEN] = frame.time().into();
        }
    }
    forest(&heights, None)
}

/// The nodes after `steps` of `hierarchy_tag`.
pub(super) fn tagged_trees(count: usize, steps: u64) -> Expected {
    let order = data::tree_order(count);
    let tagged = steps.checked_sub(1).map(|last| data::turn(&order, 1, Frame(last))[0]);
    forest(&vec![0.0; order.len()], tagged)
}

/// Each node's matrix and tag, and the count of nodes as a total.
fn forest(heights: &[f64], tagged: Option<usize>) -> Expected {
    let count = heights.len() * SMALL_TREE_LEN;
    let nodes = Expected::rows(count, |index| {
        let matrix = world_matrix(SMALL_TREE_LEN, index, heights[index / SMALL_TREE_LEN]);
        matrix.to_cols_array().into_iter().chain([f64::from(tagged == Some(index))])
    });
    Expected { totals: vec![count as f64], ..nodes }
}

/// Each entity's two floats after `steps` of `changed_1pct`.
pub(super) fn tallied(count: usize, steps: u64) -> Expected {
    let (written, mut rows) = (Hundredths::new(&Vec::from_iter(0..count)), vec![[0.0; 2]; count]);
    for frame in (0..steps).map(Frame) {
        let time = f64::from(frame.time());
        written.of(frame).iter().for_each(|&index| rows[index] = [time, rows[index][1] + time]);
    }
    Expected::rows(count, |index| rows[index])
}

/// The sums of the floats that came and of those that went, after `steps` of `observe`.
pub(super) fn observed(count: usize, steps: u64) -> Vec<f64> {
    let sum: f64 = (0..count).map(|index| f64::from(data::value(index))).sum();
    vec![sum * steps.div_ceil(2) as f64, sum * (steps / 2) as f64]
}

/// The sum after `steps` of `events`.
pub(super) fn scored(count: usize, steps: u64) -> Vec<f64> {
    let sum: f64 = (0..count).map(|index| f64::from(index as u32 ^ data::ticks(index)) + 1.0).sum();
    vec![sum * steps as f64]
}
