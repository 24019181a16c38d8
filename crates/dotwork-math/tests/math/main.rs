//! The math crate, through its public API.

mod aabb;
mod accuracy;
mod affine;
mod checksums;
mod dispatch;
mod float;
mod matches;
mod quat;
mod random;
mod same_bits;
mod support;

use dotwork_math as math;
