//! Vectorisable, bit-exact math, random numbers and SIMD dispatch.
//!
//! Everything here is built from operations that IEEE 754 defines exactly, so it gives the same
//! bits on every CPU and at every [`SimdLevel`]. The exception is a NaN's sign and payload, which
//! [`canonical_bits`] hides. The standard library's `sin`, `exp` and their kin promise no such
//! thing, and calling one also stops a loop from being vectorised.
//!
//! ```
//! use dotwork_math::{Simd, simd, sin};
//!
//! #[simd]
//! fn wave(heights: &mut [f32], time: f32) {
//!     Simd::auto().run(move || {
//!         for height in heights {
//!             *height = sin(3.0 * time + *height);
//!         }
//!     });
//! }
//!
//! let mut heights = [0.0; 100];
//! wave(&mut heights, 0.5);
//! assert_eq!(heights, [sin(1.5); 100]);
//! ```

mod aabb;
mod affine;
mod exponential;
mod float;
mod inverse_trig;
pub mod kernel;
mod polynomial;
mod quat;
mod random;
mod simd;
mod trig;

pub use aabb::Aabb;
pub use affine::{compose_affine, decompose_affine};
/// A `match` must still cover every case:
///
/// ```compile_fail,E0004
/// enum Side { North, East, South, West }
///
/// #[dotwork_math::simd]
/// fn degrees(side: Side) -> u32 {
///     match side {
///         Side::North => 0,
///         Side::East => 90,
///         Side::South => 180,
///     }
/// }
/// ```
pub use dotwork_macros::simd;
pub use exponential::{exp, ln, pow};
pub use float::{canonical_bits, ceil, clamp, floor, floor_to_i32, max, min, round, trunc};
pub use glam;
pub use glam::swizzles::{Vec2Swizzles, Vec3Swizzles, Vec4Swizzles};
pub use glam::{Affine3, IVec2, IVec3, IVec4, Mat3, UVec2, UVec3, UVec4, Vec2, Vec3, vec2, vec3};
pub use inverse_trig::{acos, asin, atan, atan2};
pub use quat::Quat;
pub use random::{Random, RandomKey, RandomRange};
pub use simd::{Simd, SimdLevel, UnknownSimdLevel, UnsupportedSimd};
pub use trig::{cos, sin, sin_cos, tan};
