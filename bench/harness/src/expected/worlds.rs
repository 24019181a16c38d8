//! The right answers for ecs_bench_suite's workloads, and for those on untidy worlds.

use super::DT;
use crate::data::{self, Victims};

/// The matrix and the three vectors after `steps` of `heavy_compute`.
pub(super) fn inverted(index: usize, steps: u64) -> impl Iterator<Item = f64> {
    let (matrix, vectors) = data::placed(index);
    let (matrix, mut vectors) = (matrix.as_dmat4(), vectors.map(|vector| vector.as_dvec3()));
    // Each two inversions give the inverse, and then the matrix again.
    let pairs = (steps as usize * data::INVERSIONS / 2) as f64;
    vectors[0] += (matrix.inverse().w_axis + matrix.w_axis).truncate() * DT * pairs;
    matrix.to_cols_array().into_iter().chain(vectors.into_iter().flat_map(|v| v.to_array()))
}

/// A to E, with zero for those that the entity lacks.
pub(super) fn swapped(index: usize, count: usize, steps: u64) -> [f64; 5] {
    let quarter = index / (count / 4);
    let has = [true, true, quarter > 0, quarter == 2, quarter == 3];
    let mut letters = data::letters(index);
    for (first, second) in (0..steps).flat_map(|_| [(0, 1), (2, 3), (2, 4)]) {
        if has[first] && has[second] {
            letters.swap(first, second);
        }
    }
    std::array::from_fn(|at| if has[at] { letters[at].into() } else { 0.0 })
}

/// The float after `steps` of `archetypes_10k`.
pub(super) fn swept(index: usize, steps: u64) -> f64 {
    let number = index / data::ARCHETYPE_LEN;
    let [ones, tens, hundreds] = [number % 10, number / 10 % 10, number / 100 % 10];
    let sweeps = (ones * 10 + tens) + (100 + tens * 10 + hundreds);
    f64::from(data::value(index)) + (sweeps as u64 * steps) as f64
}

/// How often each entity of `churn_1m` has moved since it was last spawned.
pub(super) fn ages(count: usize, steps: u64) -> Vec<u64> {
    let (mut victims, mut ages) = (Victims::new(count), vec![steps; count]);
    (0..Victims::WARM_UP).for_each(|_| _ = victims.next_frame());
    for step in 0..steps {
        victims.next_frame().iter().for_each(|&index| ages[index] = steps - step);
    }
    ages
}
