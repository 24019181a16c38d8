//! Comparing and rounding, with one result on every CPU and no instruction that SSE2 lacks.

/// Adding this to a value below 2^22 rounds it to an integer, left in the sum's low bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

/// The same for an `f64` below 2^51.
pub(crate) const WIDE_ROUNDER: f64 = 6_755_399_441_055_744.0;

/// 2^23: every `f32` from here up is an integer.
const ALL_INTEGERS: f32 = 8_388_608.0;

/// The smaller value; `b` if they are equal or either is NaN.
///
/// Unlike with [`f32::min`], the choice between 0 and -0 is the same on every CPU.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The larger value; `b` if they are equal or either is NaN.
///
/// Unlike with [`f32::max`], the choice between 0 and -0 is the same on every CPU.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Limits `x` to `low..=high`. A NaN stays NaN.
///
/// Unlike [`f32::clamp`] it has no panic to hold a loop back: `high` wins if the limits cross.
#[inline(always)]
pub fn clamp(x: f32, low: f32, high: f32) -> f32 {
    min(high, max(low, x))
}

/// [`f32::trunc`], in a form that vectorises at every level.
#[inline(always)]
pub fn trunc(x: f32) -> f32 {
    floor(x.abs()).copysign(x)
}

/// [`f32::floor`], in a form that vectorises at every level.
#[inline(always)]
pub fn floor(x: f32) -> f32 {
    let size = x.abs();
    let rounder = if size < ALL_INTEGERS { ALL_INTEGERS } else { 0.0 };
    let nearest = (size + rounder - rounder).copysign(x);
    nearest - if nearest > x { 1.0 } else { 0.0 }
}

/// [`f32::ceil`], in a form that vectorises at every level.
#[inline(always)]
pub fn ceil(x: f32) -> f32 {
    -floor(-x)
}

/// [`f32::round`] (halves go away from zero), in a form that vectorises at every level.
#[inline(always)]
pub fn round(x: f32) -> f32 {
    // Adding a full half would carry the float just below 0.5 up to 1.
    floor(x.abs() + 0.5_f32.next_down()).copysign(x)
}

/// `x.floor() as i32`, in a form that vectorises at every level. It saturates, and NaN gives 0.
#[inline(always)]
pub fn floor_to_i32(x: f32) -> i32 {
    const LIMIT: f64 = i32::MAX as f64;
    let whole = f64::from(if x.is_nan() { 0.0 } else { floor(max(x, i32::MIN as f32)) });
    let whole = if whole < LIMIT { whole } else { LIMIT };
    (whole + WIDE_ROUNDER).to_bits() as i32
}

/// [`f32::to_bits`] with one pattern for every NaN, whose sign and payload differ between CPUs.
///
/// Use it to hash or send a value that may be NaN.
#[inline(always)]
pub fn canonical_bits(x: f32) -> u32 {
    let bits = x.to_bits();
    // Tested as an integer, since the optimiser may swap one NaN float for another.
    if bits & 0x7fff_ffff > 0x7f80_0000 { 0x7fc0_0000 } else { bits }
}
