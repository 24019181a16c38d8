//! How large a crowd has settled at each place.
//!
//! An agent that is held up by settled ones may settle too, but only within the disc that such a crowd
//! needs. Without that bound the crowd would grow back along the stream that feeds it, in a long tail.

use dotwork_math::{Vec2, floor_to_i32};

/// Places share this many counts. Two that share one only pack less tightly.
const BUCKETS: usize = 128;
/// The side of the squares whose goals count as one place.
const SQUARE: f32 = 8.0;
/// The fraction of its disc that a settled crowd must fill.
const PACKING: f32 = 0.42;

/// For each place, the sum of the squared radii of the agents that have settled behind others there.
#[derive(Clone, Copy)]
pub(super) struct Gatherings([f32; BUCKETS]);

impl Gatherings {
    #[inline(always)]
    pub fn add(&mut self, place: Vec2, radius: f32) {
        self.0[bucket(place)] += radius * radius;
    }

    pub fn join(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(sum, more)| *sum += more);
        self
    }

    /// The radius of the disc that the crowd at a place needs.
    #[inline(always)]
    pub fn radius(&self, place: Vec2) -> f32 {
        (self.0[bucket(place)] / PACKING).sqrt()
    }
}

impl Default for Gatherings {
    fn default() -> Self {
        Self([0.0; BUCKETS])
    }
}

#[inline(always)]
fn bucket(place: Vec2) -> usize {
    // The offset keeps the borders of the squares away from round coordinates.
    let [x, z] = place.to_array().map(|part| floor_to_i32(part / SQUARE + 0.43) as u32);
    (x.wrapping_mul(0x9e37_79b9) ^ z.wrapping_mul(0x85eb_ca6b)) as usize >> (32 - BUCKETS.ilog2())
}
