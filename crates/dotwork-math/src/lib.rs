//! Vectorisable, bit-exact math, random numbers and SIMD dispatch.

pub mod kernel;
mod quat;
mod simd;

pub use dotwork_macros::simd;
pub use glam;
pub use glam::{Affine3, IVec2, IVec3, IVec4, Mat3, UVec2, UVec3, UVec4, Vec2, Vec3, vec2, vec3};
pub use quat::Quat;
pub use simd::{Simd, SimdLevel, UnknownSimdLevel, UnsupportedSimd};
