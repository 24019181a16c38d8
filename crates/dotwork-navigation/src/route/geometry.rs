//! Geometry on the map: the XZ plane, seen from above. A [`Vec2`] here holds X and Z.

use dotwork_math::{Aabb, Vec2, Vec3, clamp, max};

/// Positive if `to` points to the left of `from`. If `from` has length 1, it says by how far.
#[inline(always)]
pub(super) fn leftness(from: Vec2, to: Vec2) -> f32 {
    to.perp_dot(from)
}

/// The vector turned a quarter to the left. Polygons lie to the left of their edges.
#[inline(always)]
pub(super) fn turned_left(vector: Vec2) -> Vec2 {
    Vec2::new(vector.y, -vector.x)
}

/// A point of the map, at a height.
#[inline(always)]
pub(super) fn lifted(point: Vec2, height: f32) -> Vec3 {
    Vec3::new(point.x, height, point.y)
}

/// The point of a segment that is closest to `point`.
#[inline]
pub(super) fn closest_on_segment(start: Vec2, end: Vec2, point: Vec2) -> Vec2 {
    let along = end - start;
    let fraction = along.dot(point - start) / max(along.length_squared(), f32::MIN_POSITIVE);
    if fraction >= 1.0 { end } else { start + along * clamp(fraction, 0.0, 1.0) }
}

/// The distance below which two points within `bounds` count as one. It grows away from the origin,
/// as the gaps between floats do.
pub(super) fn tolerance_within(bounds: Aabb) -> f32 {
    let furthest = bounds.min.abs().max(bounds.max.abs());
    if bounds.is_empty() { 1e-3 } else { 1e-3 + 1e-6 * max(furthest.x, furthest.z) }
}

/// The box that reaches further by `margin` on each side.
pub(super) fn grown(bounds: Aabb, margin: Vec3) -> Aabb {
    Aabb::new(bounds.min - margin, bounds.max + margin)
}

/// Adds a word to a hash. The result is the same on every platform.
pub(super) fn mix(hash: u64, word: u64) -> u64 {
    let mixed = (hash.rotate_left(23) ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// Adds numbers to a hash. The two zeros count as equal.
pub(super) fn mix_numbers(hash: u64, numbers: impl IntoIterator<Item = f32>) -> u64 {
    numbers.into_iter().fold(hash, |hash, number| mix(hash, (number + 0.0).to_bits().into()))
}
