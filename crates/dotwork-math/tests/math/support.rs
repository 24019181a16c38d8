//! Inputs and comparisons that several tests share.

use dotwork_math::{Quat, Random, Simd, SimdLevel, Vec3};

pub use crate::checksums::edges;

/// Every SIMD level that this CPU has.
pub fn levels() -> impl Iterator<Item = Simd> {
    SimdLevel::all().filter_map(|level| Simd::exactly(level).ok())
}

/// Floats of both signs with sizes in `low..=high`, evenly spread over their bit patterns.
pub fn sweep(low: f32, high: f32) -> impl Iterator<Item = f32> {
    let step = (high.to_bits() - low.to_bits()) as usize / 20_000;
    let sizes = (low.to_bits()..high.to_bits()).step_by(step | 1).map(f32::from_bits);
    sizes.chain([high]).flat_map(|size| [size, -size])
}

/// A seeded stream for each case of a property test.
pub fn cases() -> impl Iterator<Item = Random> {
    (0..2000).map(|case| Random::new(1, case, 0))
}

/// A point up to 10 from the origin on each axis.
pub fn point(random: &mut Random) -> Vec3 {
    random.range(Vec3::splat(-10.0)..Vec3::splat(10.0))
}

/// Equal down to the sign of a zero, or both NaN.
pub fn identical(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(actual.abs_diff_eq(expected, tolerance), "{actual} is not {expected}");
}

#[track_caller]
pub fn assert_same_rotation(actual: Quat, expected: impl Into<glam::Quat>) {
    let (actual, expected) = (glam::Quat::from(actual), expected.into());
    let same = actual.abs_diff_eq(expected, 3e-6) || actual.abs_diff_eq(-expected, 3e-6);
    assert!(same, "{actual} is not {expected}");
}
