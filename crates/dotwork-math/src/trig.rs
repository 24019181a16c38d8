//! Sine, cosine and tangent.

use std::f32::consts::{FRAC_1_PI, FRAC_2_PI};

use crate::float::{ROUNDER, clamp, min};
use crate::polynomial::polynomial;

/// The first 8 bits of pi, so that a product with any count up to 83,000 is exact.
const PI_HIGH: f32 = 201.0 / 64.0;
const PI_LOW: f32 = 0.000_967_653_6;

/// The first 31 bits of pi / 2, so that a product with any count up to 2^22 is exact.
const HALF_PI_HIGH: f64 = 1.570_796_326_734_125_6;
const HALF_PI_LOW: f64 = 6.077_100_506_506_192e-11;

/// The square of the angle, near pi, at which the sine's polynomial comes out as exactly zero.
/// Stopping there keeps the results for huge angles within -1..=1 at the cost of one instruction.
const SQUARE_AT_ROOT: f32 = 9.890_708;

/// An angle less its nearest multiple of pi.
#[derive(Clone, Copy)]
struct Reduced {
    angle: f32,
    square: f32,
    /// A sign bit, set if the multiple was odd.
    flip: u32,
}

impl Reduced {
    #[inline(always)]
    fn new(x: f32) -> Self {
        let rounded = x * FRAC_1_PI + ROUNDER;
        let half_turns = rounded - ROUNDER;
        let angle = x - half_turns * PI_HIGH - half_turns * PI_LOW;
        Self { angle, square: min(SQUARE_AT_ROOT, angle * angle), flip: rounded.to_bits() << 31 }
    }

    // Both polynomials are fitted over a little more than 0..pi/2, the sine for relative error and
    // the cosine for absolute. Their last digits are tuned so that nothing exceeds 1 and multiples
    // of 45 degrees come out right.

    #[inline(always)]
    fn sin(self) -> f32 {
        let Self { angle, square, flip } = self;
        let tail = polynomial!(square; -0.166_666_6, 8.333_065e-3, -1.980_925_3e-4, 2.604_789_9e-6);
        f32::from_bits((angle + angle * (square * tail)).to_bits() ^ flip)
    }

    #[inline(always)]
    fn cos(self) -> f32 {
        let Self { square, flip, .. } = self;
        let cos: f32 =
            polynomial!(square; 1.0, -0.499_999_23, 0.041_663_92, -1.385_566e-3, 2.318_783_5e-5);
        f32::from_bits(cos.to_bits() ^ flip)
    }
}

/// The sine of an angle in radians.
///
/// The absolute error is at most 2e-7 for `|x| <= 1000` and 1e-5 for `|x| <= 250_000`, and the
/// error for `|x| <= pi / 2` is at most 2 ulp. Beyond 250,000 it is about the gap between
/// neighbouring floats. Any finite angle gives a value in `-1..=1`; infinity and NaN give NaN.
/// Both zeros give 0.
#[inline(always)]
pub fn sin(x: f32) -> f32 {
    Reduced::new(x).sin()
}

/// The cosine of an angle in radians.
///
/// The absolute error is at most 3e-7 for `|x| <= 1000` and 1e-5 for `|x| <= 250_000`. Beyond that
/// it is about the gap between neighbouring floats. Any finite angle gives a value in `-1..=1`;
/// infinity and NaN give NaN.
#[inline(always)]
pub fn cos(x: f32) -> f32 {
    Reduced::new(x).cos()
}

/// `(sin(x), cos(x))`, with the same bits as [`sin`] and [`cos`] for less work.
#[inline(always)]
pub fn sin_cos(x: f32) -> (f32, f32) {
    let reduced = Reduced::new(x);
    (reduced.sin(), reduced.cos())
}

/// The tangent of an angle in radians.
///
/// The error is at most 4 ulp for `|x| <= 100_000`, next to the poles too. It grows beyond that,
/// and past 6 million the result means nothing. Infinity and NaN give NaN.
#[inline(always)]
pub fn tan(x: f32) -> f32 {
    let rounded = x * FRAC_2_PI + ROUNDER;
    let quarter_turns = f64::from(rounded - ROUNDER);
    // Next to a pole nearly every bit cancels, so this step takes more than an `f32` has.
    let angle = f64::from(x) - quarter_turns * HALF_PI_HIGH - quarter_turns * HALF_PI_LOW;
    let angle = clamp(angle as f32, -2.0, 2.0);
    let square = angle * angle;
    // Relative error over 0..0.8.
    let tan = angle
        * polynomial!(square;
            1.0, 0.333_331_02, 0.133_402_3, 0.053_292_524, 0.024_854_315, 0.002_439_773,
            0.009_787_439,
        );
    if rounded.to_bits() & 1 == 0 { tan } else { -1.0 / tan }
}
