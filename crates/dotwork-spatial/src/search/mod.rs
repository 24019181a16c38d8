//! The searches. Each public one is an iterator that does its work when it is first advanced.
//!
//! A search of a region takes the [`runs`] of slots near it, and [`scan`]s them as vectors. A search
//! for the nearest items or along a ray ranks them, and visits the [`best`] parts of the grid first.

mod best;
mod nearest;
mod pairs;
mod ray;
mod runs;
mod scan;
mod within;

pub use nearest::Nearest;
pub use pairs::Pairs;
pub use ray::AlongRay;
pub(crate) use runs::Region;
pub use within::Within;
