//! Compares what a contender reports with [`crate::expected`].

use glam::{Mat4, Vec3};

use crate::data::{Body, Pose, index_by_position, index_by_velocity};
use crate::expected::Expected;

/// Room for 32-bit rounding, and far below what one step changes.
const TOLERANCE: f64 = 2e-4;

/// Receives a contender's entities. Each must come exactly once, with the right values.
pub struct Check<'a> {
    expected: &'a Expected,
    seen: Vec<bool>,
    reported: usize,
    strays: usize,
    totals: Vec<f64>,
    /// The rows that have come, if a judge needs them.
    rows: Vec<Vec<f64>>,
    first_fault: Option<String>,
}

impl<'a> Check<'a> {
    pub(crate) fn new(expected: &'a Expected) -> Self {
        let seen = expected.is_gone.clone();
        let (totals, rows) = Default::default();
        Self { expected, seen, reported: 0, strays: 0, totals, rows, first_fault: None }
    }

    /// Reports an ordinary entity, in any order, with the floats that the workload adds to it.
    pub fn body(&mut self, body: Body, extras: &[f32]) {
        let index = index_by_velocity(body.velocity);
        self.compare(index, body.floats().iter().chain(extras).map(|&value| value.into()));
    }

    /// Reports a transform of `spin_1m`, in any order.
    pub fn spinner(&mut self, pose: Pose) {
        self.row(index_by_position(pose.position), &pose.floats());
    }

    /// Reports the next entity of `frame_4m`.
    pub fn vectors(&mut self, vectors: [Vec3; 4]) {
        self.next_row(vectors.map(|vector| vector.to_array()).as_flattened());
    }

    /// Reports the next entity of `simple_insert` or `heavy_compute`.
    pub fn placed(&mut self, matrix: Mat4, vectors: [Vec3; 3]) {
        let vectors = vectors.map(|vector| vector.to_array());
        self.next_row(&[&matrix.to_cols_array(), vectors.as_flattened()].concat());
    }

    /// Reports an entity of `schedule`, in any order: its A and B, and its C, D and E if it has them.
    pub fn letters(&mut self, a: f32, b: f32, others: [Option<f32>; 3]) {
        let [c, d, e] = others.map(Option::unwrap_or_default);
        self.row((a.abs() as usize).wrapping_sub(1), &[a, b, c, d, e]);
    }

    /// Reports the next entity of `seek`.
    pub fn seeker(&mut self, position: Vec3, velocity: Vec3) {
        self.next_row([position.to_array(), velocity.to_array()].as_flattened());
    }

    /// Reports the next entity of `switch_in_job`.
    pub fn switch(&mut self, ticks: u32, is_on: bool) {
        self.next_row(&[ticks as f32, is_on.into()]);
    }

    /// Reports an entity of `bullets`, in any order.
    pub fn bullet(&mut self, position: Vec3, velocity: Vec3, life: u32) {
        self.row(index_by_velocity(velocity), &position.extend(life as f32).to_array());
    }

    /// Reports an entity of `chase`, in any order.
    pub fn chaser(&mut self, position: Vec3, velocity: Vec3) {
        self.row(index_by_position(position), &velocity.to_array());
    }

    /// Fails the check with `fault` unless `holds`. It is for a result that the reference cannot
    /// know, such as a hash.
    pub fn require(&mut self, holds: bool, fault: &str) {
        if !holds {
            self.first_fault.get_or_insert_with(|| fault.to_owned());
        }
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

    /// Reports the sums that a workload keeps besides its entities. They must be exact.
    pub fn totals(&mut self, totals: &[f64]) {
        self.totals.extend(totals);
    }

    fn compare(&mut self, index: usize, values: impl Iterator<Item = f64> + Clone) {
        self.reported += 1;
        if self.first_fault.is_none() {
            self.first_fault = self.fault(index, values);
        }
    }

    fn fault(&mut self, index: usize, values: impl Iterator<Item = f64> + Clone) -> Option<String> {
        if self.expected.is_gone.get(index) != Some(&false) {
            return Some(format!("entity {index} should not be there"));
        }
        if std::mem::replace(&mut self.seen[index], true) {
            return Some(format!("entity {index} is there twice"));
        }
        if self.expected.judge.is_some() {
            self.rows.resize(self.seen.len(), Vec::new());
            self.rows[index] = values.collect();
            return None;
        }
        let wanted = self.expected.row(index);
        let is_right = values.clone().count() == wanted.len()
            && values.clone().zip(wanted).all(|(got, wanted)| (got - wanted).abs() <= TOLERANCE);
        self.strays += usize::from(!is_right);
        (self.strays > self.expected.strays).then(|| {
            let got: Vec<f64> = values.collect();
            format!("entity {index} has {got:?}, but should have {wanted:?}")
        })
    }

    pub(crate) fn finish(self) -> Result<(), String> {
        match (self.first_fault, self.seen.iter().position(|seen| !seen)) {
            (Some(fault), _) => Err(fault),
            (None, Some(index)) => Err(format!("entity {index} is missing")),
            (None, None) if self.totals != self.expected.totals => Err(format!(
                "the totals are {:?}, but should be {:?}",
                self.totals, self.expected.totals
            )),
            (None, None) => self.expected.judge.as_ref().map_or(Ok(()), |judge| judge(&self.rows)),
        }
    }
}
