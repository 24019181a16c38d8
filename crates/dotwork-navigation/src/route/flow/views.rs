//! The corners that can be seen from one polygon, laid out so that four are tried at once.

use std::hint::select_unpredictable;

use dotwork_math::{Vec2, max};

use crate::route::search::Wedge;

const LANES: usize = 4;
/// What each metre counts as by which a point is out of a corner's sight. Such a corner then loses
/// to any that is in sight, but a point that rounding has left between two views still gets one.
const PENALTY: f32 = 1000.0;

/// Four views. A view is the part of a polygon from which one corner can be seen.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Views {
    /// These are pairs of X and Z.
    origins: [[f32; LANES]; 2],
    lefts: [[f32; LANES]; 2],
    rights: [[f32; LANES]; 2],
    costs: [f32; LANES],
    corners: [u32; LANES],
}

impl Views {
    /// Packs wedges, each with the index of its corner. Spare lanes repeat a view.
    pub fn pack(wedges: &[(Wedge, u32)]) -> impl Iterator<Item = Self> {
        wedges.chunks(LANES).map(|wedges| {
            let mut views = Self::default();
            for (lane, (wedge, corner)) in wedges.iter().cycle().take(LANES).enumerate() {
                for axis in 0..2 {
                    views.origins[axis][lane] = wedge.origin[axis];
                    views.lefts[axis][lane] = wedge.left.direction[axis];
                    views.rights[axis][lane] = wedge.right.direction[axis];
                }
                (views.costs[lane], views.corners[lane]) = (wedge.cost, *corner);
            }
            views
        })
    }

    /// The cost of the cheapest way from a point, with any penalty, and the corner that it goes to.
    #[inline(always)]
    pub fn cheapest(all: &[Self], point: Vec2, rate: f32, tolerance: f32) -> (f32, u32) {
        let (mut least, mut corners) = ([f32::INFINITY; LANES], [u32::MAX; LANES]);
        for views in all {
            for lane in 0..LANES {
                let (x, z) = (point.x - views.origins[0][lane], point.y - views.origins[1][lane]);
                let too_far_left = x * views.lefts[1][lane] - z * views.lefts[0][lane];
                let too_far_right = z * views.rights[0][lane] - x * views.rights[1][lane];
                let miss = max(max(too_far_left, too_far_right) - tolerance, 0.0);
                let cost = views.costs[lane] + rate * ((x * x + z * z).sqrt() + PENALTY * miss);
                let is_less = cost < least[lane];
                corners[lane] = select_unpredictable(is_less, views.corners[lane], corners[lane]);
                least[lane] = select_unpredictable(is_less, cost, least[lane]);
            }
        }
        // No cost is negative, so their bits are in the same order as they are.
        let key = |lane: usize| u64::from(least[lane].to_bits()) << 32 | u64::from(corners[lane]);
        let best = key(0).min(key(1)).min(key(2).min(key(3)));
        (f32::from_bits((best >> 32) as u32), best as u32)
    }
}
