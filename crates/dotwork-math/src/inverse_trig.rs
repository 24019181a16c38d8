//! Arcsine, arccosine and arctangent.

use std::f32::consts::{FRAC_PI_2, PI};

use crate::float::{max, min};
use crate::polynomial::polynomial;

/// The angle in `-pi/2..=pi/2` whose sine is `x`.
///
/// The error is at most 3 ulp. Outside `-1..=1` the result is NaN.
#[inline(always)]
pub fn asin(x: f32) -> f32 {
    let (angle, folded) = folded_asin(x.abs());
    (if folded { FRAC_PI_2 - (angle + angle) } else { angle }).copysign(x)
}

/// The angle in `0..=pi` whose cosine is `x`.
///
/// The error is at most 2 ulp. Outside `-1..=1` the result is NaN, so [`clamp`](crate::clamp) a
/// dot product first.
#[inline(always)]
pub fn acos(x: f32) -> f32 {
    let (angle, folded) = folded_asin(x.abs());
    let angle = angle.copysign(x);
    let end = if x < 0.0 { PI } else { 0.0 };
    if folded { end + (angle + angle) } else { FRAC_PI_2 - angle }
}

/// The arcsine of `size` up to a half. Above that, where the arcsine gets too steep for a
/// polynomial, it is half the arccosine instead, and the flag is set.
#[inline(always)]
fn folded_asin(size: f32) -> (f32, bool) {
    let folded = size > 0.5;
    let square = if folded { 0.5 - 0.5 * size } else { size * size };
    let sine = if folded { square.sqrt() } else { size };
    // Relative error over 0..0.5.
    let tail = polynomial!(square;
        0.166_667_52, 0.074_953_094, 0.045_469_15, 0.024_184_778, 0.042_158_306,
    );
    (sine + sine * (square * tail), folded)
}

/// The angle in `-pi/2..=pi/2` whose tangent is `x`.
///
/// The error is at most 3 ulp for every `x`, infinities included. NaN gives NaN.
#[inline(always)]
pub fn atan(x: f32) -> f32 {
    let size = x.abs();
    let angle = atan_up_to_one(min(1.0 / size, size));
    (if size > 1.0 { FRAC_PI_2 - angle } else { angle }).copysign(x)
}

/// The angle in `-pi..=pi` from the X axis to the point (`x`, `y`).
///
/// The error is at most 3 ulp for every pair. Zeros, infinities and NaN give what [`f32::atan2`]
/// does, so `atan2(0.0, 0.0)` is 0.
#[inline(always)]
pub fn atan2(y: f32, x: f32) -> f32 {
    let (rise, run) = (y.abs(), x.abs());
    // The order of the operands lets a NaN in either one through.
    let slope = min(run, rise) / max(rise, run);
    // Equal sizes may be 0 / 0 or infinity / infinity.
    let tie = if rise == 0.0 { 0.0 } else { 1.0 };
    let angle = atan_up_to_one(if rise == run { tie } else { slope });
    let angle = if rise > run { FRAC_PI_2 - angle } else { angle };
    (if x.is_sign_negative() { PI - angle } else { angle }).copysign(y)
}

#[inline(always)]
fn atan_up_to_one(slope: f32) -> f32 {
    let square = slope * slope;
    // Relative error over 0..1.
    let tail = polynomial!(square;
        -0.333_331_53, 0.199_937_67, -0.142_110_03, 0.106_657_87, -0.075_517_364, 0.043_206_196,
        -0.016_364_494, 0.002_919_857,
    );
    slope + slope * (square * tail)
}
