//! Compares what a contender reports with [`crate::expected`].

use glam::Vec3;

use crate::data::{Body, Pose};
use crate::expected::Expected;

/// Room for 32-bit rounding, and far below what one step changes.
const TOLERANCE: f64 = 2e-4;

/// Receives a contender's entities. Each must come exactly once, with the right values.
pub struct Check<'a> {
    expected: &'a Expected,
    seen: Vec<bool>,
    reported: usize,
    first_fault: Option<String>,
}

impl<'a> Check<'a> {
    pub(crate) fn new(expected: &'a Expected) -> Self {
        Self { expected, seen: vec![false; expected.len()], reported: 0, first_fault: None }
    }

    /// Reports an ordinary entity, in any order, with the floats that the workload adds to it.
    pub fn body(&mut self, body: Body, extras: &[f32]) {
        self.compare(body.index(), body.floats().iter().chain(extras).map(|&value| value.into()));
    }

    /// Reports a transform of `spin_1m`, in any order.
    pub fn spinner(&mut self, pose: Pose) {
        let (p, [x, y, z, w]) = (pose.position, pose.rotation);
        self.row(pose.index(), &[p.x, p.y, p.z, x, y, z, w, pose.scale]);
    }

    /// Reports the next entity of `frame_4m`.
    pub fn vectors(&mut self, vectors: [Vec3; 4]) {
        self.next_row(vectors.map(|vector| vector.to_array()).as_flattened());
    }

    /// Reports entity number `index`.
    pub fn row(&mut self, index: usize, values: &[f32]) {
        self.compare(index, values.iter().map(|&value| value.into()));
    }

    /// Reports the next entity in the order of creation.
    pub fn next_row(&mut self, values: &[f32]) {
        self.row(self.reported, values);
    }

    /// Reports the number that the last step came to, or zero before the first.
    pub fn total(&mut self, total: u32) {
        self.compare(0, std::iter::once(total.into()));
    }

    fn compare(&mut self, index: usize, values: impl Iterator<Item = f64> + Clone) {
        self.reported += 1;
        if self.first_fault.is_none() {
            self.first_fault = self.fault(index, values);
        }
    }

    fn fault(&mut self, index: usize, values: impl Iterator<Item = f64> + Clone) -> Option<String> {
        let Some(seen) = self.seen.get_mut(index) else {
            return Some(format!("entity {index} should not be there"));
        };
        if std::mem::replace(seen, true) {
            return Some(format!("entity {index} is there twice"));
        }
        let wanted = self.expected.row(index);
        let is_right = values.clone().count() == wanted.len()
            && values.clone().zip(wanted).all(|(got, wanted)| (got - wanted).abs() <= TOLERANCE);
        (!is_right).then(|| {
            let got: Vec<f64> = values.collect();
            format!("entity {index} has {got:?}, but should have {wanted:?}")
        })
    }

    pub(crate) fn finish(self) -> Result<(), String> {
        match (self.first_fault, self.seen.iter().position(|seen| !seen)) {
            (Some(fault), _) => Err(fault),
            (None, Some(index)) => Err(format!("entity {index} is missing")),
            (None, None) => Ok(()),
        }
    }
}
