//! Exponential, logarithm and power.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use crate::float::{ROUNDER, WIDE_ROUNDER, clamp, floor};
use crate::polynomial::polynomial;

/// The first 12 bits of ln 2, so that a product with any `f32` exponent is exact.
const LN_2_HIGH: f32 = 2839.0 / 4096.0;
const LN_2_LOW: f32 = 3.194_618_3e-5;

/// e to the power `x`.
///
/// The error is at most 1.5 ulp for every `x`. The result is infinite above 88.73, and falls
/// through the subnormals to 0 below -103.98. NaN gives NaN.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let x = clamp(x, -105.0, 89.0);
    let rounded = x * LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let rest = x - doublings * LN_2_HIGH - doublings * LN_2_LOW;
    // Relative error over -ln(2)/2..ln(2)/2.
    let tail = polynomial!(rest;
        0.499_999_94, 0.166_665_21, 0.041_668_262, 0.008_368_675, 0.001_382_105_6,
    );
    let near_one = 1.0 + (rest + rest * rest * tail);
    // At both ends of the range the power of two is not a normal float, but its halves are.
    let exponent = rounded.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32;
    let half = exponent >> 1;
    near_one * power_of_two(half) * power_of_two(exponent - half)
}

#[inline(always)]
fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits((exponent as u32).wrapping_add(127) << 23)
}

/// The natural logarithm.
///
/// The error is at most 1.5 ulp for every positive `x`, subnormals included. Zero gives negative
/// infinity and infinity gives infinity. A negative `x` or NaN gives NaN.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let (near_one, exponent) = split(x);
    let rest = near_one - 1.0;
    // Relative error over sqrt(1/2) - 1..sqrt(2) - 1.
    let tail = polynomial!(rest;
        -0.499_999_88, 0.333_333_25, -0.250_016_1, 0.200_020_05, -0.166_084_11, 0.141_808_54,
        -0.132_480_7, 0.129_129_45, -0.076_190_54,
    );
    rest * rest * tail + exponent * LN_2_LOW + rest + exponent * LN_2_HIGH
}

/// Writes `x` as a factor in sqrt(1/2)..sqrt(2) times 2 to an exponent.
///
/// Where the logarithm is infinite or NaN, so is the exponent, which carries it to the result.
#[inline(always)]
fn split(x: f32) -> (f32, f32) {
    let subnormal = x < f32::MIN_POSITIVE;
    let normal = x * if subnormal { power_of_two(23) } else { 1.0 };
    let offset = normal.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits());
    let near_one = f32::from_bits((offset & 0x007f_ffff) + FRAC_1_SQRT_2.to_bits());
    let exponent = (offset as i32 >> 23) as f32 - if subnormal { 23.0 } else { 0.0 };
    let exponent = if x < f32::INFINITY { exponent } else { x };
    let not_positive = if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
    (near_one, if x > 0.0 { exponent } else { not_positive })
}

/// `base` to the power `exponent`.
///
/// The error is at most 0.51 ulp for every pair, so a result that an `f32` can hold is exact.
/// Zeros, infinities, NaN and negative bases give what [`f32::powf`] does: a negative base needs
/// a whole exponent, and `pow(x, 0.0)` and `pow(1.0, y)` are always 1.
#[inline(always)]
pub fn pow(base: f32, exponent: f32) -> f32 {
    let size = base.abs();
    // The exponent magnifies the logarithm's error up to 150 times, so this part is 64-bit.
    let power = wide_exp2(f64::from(exponent) * wide_log2(size)) as f32;
    let power = if (size == 1.0) & (exponent.abs() == f32::INFINITY) { 1.0 } else { power };

    let whole = floor(exponent) == exponent;
    let odd = whole & (floor(0.5 * exponent) != 0.5 * exponent);
    let power = if odd { power.copysign(base) } else { power };
    let power = if (base < 0.0) & (size < f32::INFINITY) & !whole { f32::NAN } else { power };
    if (base == 1.0) | (exponent == 0.0) { 1.0 } else { power }
}

#[inline(always)]
fn wide_log2(x: f32) -> f64 {
    let (near_one, exponent) = split(x);
    let ratio = (f64::from(near_one) - 1.0) / (f64::from(near_one) + 1.0);
    let square = ratio * ratio;
    // Relative error over 0..0.1716.
    let scale = polynomial!(square;
        2.885_390_081_790_178, 0.961_796_673_250_030_8, 0.577_083_600_764_534_4,
        0.411_671_836_559_479_2, 0.340_745_566_058_586_2,
    );
    f64::from(exponent) + ratio * scale
}

#[inline(always)]
fn wide_exp2(x: f64) -> f64 {
    // Past these limits the `f32` result is zero or infinite.
    let x = x.clamp(-200.0, 200.0);
    let rounded = x + WIDE_ROUNDER;
    let rest = x - (rounded - WIDE_ROUNDER);
    // Relative error over -0.5..0.5.
    let near_one = polynomial!(rest;
        1.0, 0.693_147_180_704_547_1, 0.240_226_510_665_512_95, 0.055_504_103_659_400_71,
        9.618_038_133_200_332e-3, 1.333_393_508_856_595e-3, 1.546_675_597_308_920_5e-4,
        1.519_615_040_122_529_4e-5,
    );
    near_one * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}
