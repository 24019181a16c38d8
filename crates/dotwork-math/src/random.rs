//! Counter-based random numbers: each draw is a hash of the stream's name and the draw's number.

use std::f32::consts::PI;
use std::fmt::Debug;
use std::ops::{Range, RangeInclusive};

use glam::{Vec2, Vec3};

use self::sealed::Draw;
use crate::float::max;
use crate::quat::Quat;
use crate::trig::sin_cos;

/// 2^64 over the golden ratio. It is odd, so the counter visits every value.
const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// A stream of random numbers named by a seed, a key and a tick.
///
/// Make one where it is needed, keyed by the entity or index. What it gives then depends on no
/// other stream, so neither thread count nor order of work can change it. A copy repeats the
/// original's draws. It is not fit for cryptography.
///
/// ```
/// use dotwork_math::Random;
///
/// let (seed, index, frame) = (7, 1234, 60);
/// let mut random = Random::new(seed, index, frame);
/// let roll = random.range(1..=6);
/// let target = random.in_sphere() * 15.0;
/// assert!(target.length() <= 15.0);
/// assert_eq!(roll, Random::new(seed, index, frame).range(1..=6));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Random {
    counter: u64,
}

impl Random {
    /// Starts a stream. Neighbouring seeds, keys and ticks give unrelated streams.
    ///
    /// The key is a `u64` or an `Entity`.
    #[inline(always)]
    pub fn new(seed: u64, key: impl RandomKey, tick: u64) -> Self {
        // The key goes in last, so that a loop over keys works out the rest once.
        let shared = mix(mix(seed.wrapping_add(STEP)).wrapping_add(tick));
        // Adding `shared` again keeps one tick's streams from being another's under shifted keys.
        Self { counter: mix(shared.wrapping_add(key.to_key())).wrapping_add(shared) }
    }

    /// The whole state, to save or hash.
    #[inline(always)]
    pub const fn to_bits(self) -> u64 {
        self.counter
    }

    /// Goes on from where [`Random::to_bits`] was called. Every value is valid.
    #[inline(always)]
    pub const fn from_bits(bits: u64) -> Self {
        Self { counter: bits }
    }

    /// Any `u64`.
    #[inline(always)]
    pub const fn u64(&mut self) -> u64 {
        self.counter = self.counter.wrapping_add(STEP);
        mix(self.counter)
    }

    /// Any `u32`.
    #[inline(always)]
    pub const fn u32(&mut self) -> u32 {
        (self.u64() >> 32) as u32
    }

    /// A multiple of 2^-24 in `0.0..1.0`, so never 1.
    #[inline(always)]
    pub fn f32(&mut self) -> f32 {
        fraction(self.u64() >> 40)
    }

    /// True half of the time.
    #[inline(always)]
    pub const fn bool(&mut self) -> bool {
        self.u64() >> 63 == 1
    }

    /// True with this probability, rounded up to a multiple of 2^-24: never at 0, always at 1.
    #[inline(always)]
    pub fn chance(&mut self, probability: f32) -> bool {
        self.f32() < probability
    }

    /// A value spread evenly over `range`: `a..b` or `a..=b` of `i32`, `u32` or `usize`, or `a..b`
    /// of `f32`, [`Vec2`] or [`Vec3`].
    ///
    /// Each integer's probability is within 2^-64 of its share. A float range `a..a` gives `a`.
    ///
    /// # Panics
    /// If an integer range is empty, or a float range is reversed or has no finite length. The
    /// check can stop a loop from being vectorised when the range differs between its elements.
    #[inline(always)]
    #[track_caller]
    pub fn range<T>(&mut self, range: impl RandomRange<T>) -> T {
        range.draw(self)
    }

    /// A point on the circle of radius one.
    #[inline(always)]
    pub fn on_circle(&mut self) -> Vec2 {
        around(self.f32())
    }

    /// A point spread evenly over the disc of radius one.
    #[inline(always)]
    pub fn in_circle(&mut self) -> Vec2 {
        let (turn, area) = self.two_fractions();
        around(turn) * (area.sqrt() * INSIDE)
    }

    /// A direction: a point spread evenly over the sphere of radius one.
    #[inline(always)]
    pub fn unit_vector(&mut self) -> Vec3 {
        // Slices of a sphere that are equally thick have equal areas.
        let (turn, height) = self.two_fractions();
        let z = 1.0 - 2.0 * height;
        (around(turn) * (1.0 - z * z).sqrt()).extend(z)
    }

    /// A point spread evenly through the ball of radius one.
    #[inline(always)]
    pub fn in_sphere(&mut self) -> Vec3 {
        // The largest of three fractions is distributed as the cube root of one.
        let (a, b) = self.two_fractions();
        let radius = max(max(a, b), self.f32());
        self.unit_vector() * (radius * INSIDE)
    }

    /// A rotation, with none more likely than another.
    #[inline(always)]
    pub fn rotation(&mut self) -> Quat {
        let (first_turn, second_turn) = self.two_fractions();
        let share = self.f32();
        let first = around(first_turn) * share.sqrt();
        let second = around(second_turn) * (1.0 - share).sqrt();
        Quat::from_xyzw(first.x, first.y, second.x, second.y)
    }

    #[inline(always)]
    fn two_fractions(&mut self) -> (f32, f32) {
        let bits = self.u64();
        (fraction(bits >> 40), fraction((bits >> 16) & 0xff_ffff))
    }

    /// A value in `0..=last`: the top of the product of a draw and the number of values.
    #[inline(always)]
    fn up_to_u32(&mut self, last: u32) -> u32 {
        // In halves, because vector units have no 128-bit product.
        let (bits, count) = (self.u64(), u64::from(last) + 1);
        let carry = ((bits & 0xffff_ffff) * count) >> 32;
        (((bits >> 32) * count + carry) >> 32) as u32
    }

    /// The same product as [`Self::up_to_u32`], so the width of `usize` changes nothing.
    #[inline(always)]
    fn up_to_usize(&mut self, last: usize) -> usize {
        ((u128::from(self.u64()) * (last as u128 + 1)) >> 64) as usize
    }
}

/// What can be the key of a [`Random`] stream: a `u64`, or an `Entity`, which counts as its bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a `Random`",
    note = "pass an `Entity` or a `u64`; convert another integer with `u64::from(n)` or `n as u64`"
)]
pub trait RandomKey {
    /// The key as a number. It must be the same on every machine.
    fn to_key(self) -> u64;
}

// With a second integer type here, a literal key would be inferred as `i32`.
impl RandomKey for u64 {
    #[inline(always)]
    fn to_key(self) -> u64 {
        self
    }
}

/// Shrinks a radius by more than rounding can stretch a direction.
const INSIDE: f32 = 1.0 - 4.0 * f32::EPSILON;

/// The output function of SplitMix64: one-to-one, and each input bit reaches every output bit.
#[inline(always)]
const fn mix(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// 24 bits as a value in `0.0..1.0`.
#[inline(always)]
fn fraction(bits: u64) -> f32 {
    bits as i32 as f32 / 16_777_216.0
}

/// The point a fraction `turn` of the way round the unit circle.
#[inline(always)]
fn around(turn: f32) -> Vec2 {
    let (sin, cos) = sin_cos(2.0 * PI * turn);
    Vec2::new(cos, sin)
}

/// A range that [`Random::range`] can draw a `T` from.
#[diagnostic::on_unimplemented(
    message = "`Random::range` cannot draw from `{Self}`",
    note = "use `a..b` or `a..=b` of `i32`, `u32` or `usize`, or `a..b` of `f32`, `Vec2` or `Vec3`"
)]
pub trait RandomRange<T>: sealed::Draw<T> {}

mod sealed {
    pub trait Draw<T> {
        /// Draws one value, as `Random::range` describes.
        #[track_caller]
        fn draw(self, random: &mut super::Random) -> T;
    }
}

macro_rules! integer_ranges {
    ($($integer:ty => $up_to:ident),*) => {$(
        impl RandomRange<$integer> for Range<$integer> {}
        impl Draw<$integer> for Range<$integer> {
            #[inline(always)]
            fn draw(self, random: &mut Random) -> $integer {
                if self.start >= self.end {
                    refuse(self.start, "..", self.end);
                }
                (self.start..=self.end - 1).draw(random)
            }
        }

        impl RandomRange<$integer> for RangeInclusive<$integer> {}
        impl Draw<$integer> for RangeInclusive<$integer> {
            #[inline(always)]
            fn draw(self, random: &mut Random) -> $integer {
                let (first, last) = self.into_inner();
                if first > last {
                    refuse(first, "..=", last);
                }
                first.wrapping_add(random.$up_to(last.abs_diff(first)) as $integer)
            }
        }
    )*};
}

integer_ranges!(i32 => up_to_u32, u32 => up_to_u32, usize => up_to_usize);

impl RandomRange<f32> for Range<f32> {}
impl Draw<f32> for Range<f32> {
    #[inline(always)]
    fn draw(self, random: &mut Random) -> f32 {
        let length = self.end - self.start;
        if !(0.0..f32::INFINITY).contains(&length) {
            refuse(self.start, "..", self.end);
        }
        let value = self.start + length * random.f32();
        // Rounding can reach the end, which the range leaves out.
        if value < self.end { value } else { self.start }
    }
}

impl RandomRange<Vec2> for Range<Vec2> {}
impl Draw<Vec2> for Range<Vec2> {
    #[inline(always)]
    fn draw(self, random: &mut Random) -> Vec2 {
        let Range { start, end } = self;
        Vec2::new(random.range(start.x..end.x), random.range(start.y..end.y))
    }
}

impl RandomRange<Vec3> for Range<Vec3> {}
impl Draw<Vec3> for Range<Vec3> {
    #[inline(always)]
    fn draw(self, random: &mut Random) -> Vec3 {
        let Range { start, end } = self;
        random.range(start.truncate()..end.truncate()).extend(random.range(start.z..end.z))
    }
}

#[cold]
#[track_caller]
fn refuse<T: Debug>(start: T, dots: &str, end: T) -> ! {
    panic!(
        "cannot draw a random value from `{start:?}{dots}{end:?}`\n\
        help: the range must be finite and not empty, with its lower end first"
    )
}
