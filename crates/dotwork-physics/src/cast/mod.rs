//! Scene queries: casts, overlaps and nearest points.
//!
//! Each query [searches](search) for the convex [parts](part) of colliders that lie near it, and tests
//! those one by one. Ties go to the lower collider entity, so no answer depends on the shape of a tree.

mod batch;
mod filter;
mod gjk;
mod nearest;
mod overlap;
pub(crate) mod part;
mod ray;
pub(crate) mod round;
pub(crate) mod search;
mod shapes;
mod sweep;

pub use nearest::{NearestHit, NearestPoint};
pub use overlap::{Overlap, OverlapHit};
pub use shapes::{ConvexHull, QueryShape};
pub use sweep::{Cast, CastHit};
