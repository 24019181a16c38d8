//! Testing items against a region, a pack at a time and with no branch for each.
//!
//! A wrong guess at a branch costs more than testing a pack. So a scan first lists the packs of all
//! its runs, and then tests them in one loop. It tests each pack whole, and only once: an item from
//! outside the runs fails the test like any other.

use std::mem;
use std::ops::{ControlFlow, Range};

use dotwork_math::glam::{UVec4, Vec4};

use super::runs::{Region, Visit};
use crate::cells::{Cells, LANES, Pack};
use crate::item::SpatialLayers;

/// A scan pauses when it has found this many slots, or listed this many packs.
pub(super) const BATCH: usize = 64;
const MAX_LISTED: usize = 28;

/// For each mask of a pack, the places of the bits that are set, and how many there are.
static SET_BITS: ([[u32; LANES]; 1 << LANES], [u8; 1 << LANES]) = {
    let (mut places, mut counts, mut at) = ([[0; LANES]; 1 << LANES], [0; 1 << LANES], 0);
    while at < LANES << LANES {
        let (mask, bit) = (at / LANES, at % LANES);
        if mask >> bit & 1 == 1 {
            places[mask][counts[mask] as usize] = bit as u32;
            counts[mask] += 1;
        }
        at += 1;
    }
    (places, counts)
};

/// A search of a region, which goes on in batches.
#[derive(Clone, Debug)]
pub(super) struct Scan {
    region: Region,
    pub layers: SpatialLayers,
    /// The first slot that is still to be tested, or `None` if the search has ended.
    pub from: Option<u32>,
    /// The slots of the batch are the first `len` of these.
    pub found: [u32; BATCH + LANES],
    pub len: usize,
}

impl Scan {
    #[inline(always)]
    pub fn new(region: Region, layers: SpatialLayers, from: u32) -> Self {
        let from = region.is_valid().then_some(from);
        Self { region, layers, from, found: [0; BATCH + LANES], len: 0 }
    }

    /// Adds to the batch, which must have room. It may add nothing even if more follow.
    pub fn extend(&mut self, cells: &Cells) {
        let Some(from) = self.from else { return };
        let mut list = PackList { packs: [0; MAX_LISTED + 4], len: 0, next: 0 };
        let flow = self.region.for_each_run(cells, self.layers, from, &mut list);
        self.from = flow.break_value();

        let (packs, region) = (&list.packs[..list.len], &self.region);
        let is_flat = cells.common_z == Some(region.min.z);
        match (region.min == region.max, is_flat, cells.has_one_radius) {
            (true, true, true) => self.test::<true, true, true>(cells, packs, from),
            (true, true, false) => self.test::<true, true, false>(cells, packs, from),
            (true, false, true) => self.test::<true, false, true>(cells, packs, from),
            (true, false, false) => self.test::<true, false, false>(cells, packs, from),
            (false, ..) => self.test::<false, false, false>(cells, packs, from),
        }
        if !cells.layers.all_are_in(self.layers) {
            for at in 0..mem::take(&mut self.len) {
                self.found[self.len] = self.found[at];
                self.len += usize::from(cells.layers.is_in(self.found[at], self.layers));
            }
        }
    }

    /// Each constant that is true saves some arithmetic, and changes no result.
    #[inline(always)]
    fn test<const IS_SPHERE: bool, const IS_FLAT: bool, const HAS_ONE_RADIUS: bool>(
        &mut self,
        cells: &Cells,
        listed: &[u32],
        from: u32,
    ) {
        let (Region { min, max, radius }, packs) = (self.region, &cells.packs[..]);
        let one_reach = Vec4::splat(radius + cells.largest_radius);
        let test_half = |pack: &Pack, half: usize| {
            let part = |part: usize| Vec4::from_slice(&pack.0[part][4 * half..]);
            let squared_gap = |axis: usize| {
                let (below, above) = (min[axis] - part(axis), part(axis) - max[axis]);
                let gap = if IS_SPHERE { above } else { below.max(above).max(Vec4::ZERO) };
                gap * gap
            };
            let in_plane = squared_gap(0) + squared_gap(1);
            let squared = if IS_FLAT { in_plane } else { in_plane + squared_gap(2) };
            let reach = if HAS_ONE_RADIUS { one_reach } else { radius + part(3) };
            squared.cmple(reach * reach).bitmask()
        };

        let first = listed.first().map_or(from, |&pack| pack * LANES as u32);
        let (mut len, mut wanted) = (self.len, u32::MAX << from.saturating_sub(first));
        for &number in listed {
            let first = number * LANES as u32;
            if len >= BATCH {
                self.from = Some(first);
                break;
            }
            let pack = &packs[number as usize];
            let mask = test_half(pack, 0) | test_half(pack, 1) << 4;
            let mask = (mask & mem::replace(&mut wanted, u32::MAX)) as u8 as usize;
            for half in [0, 4] {
                let slots = UVec4::from_slice(&SET_BITS.0[mask][half..]) + first;
                slots.write_to_slice(&mut self.found[len + half..]);
            }
            len += usize::from(SET_BITS.1[mask]);
        }
        self.len = len;
    }
}

/// The numbers of the packs that some runs touch.
struct PackList {
    packs: [u32; MAX_LISTED + 4],
    len: usize,
    /// The pack after the last that was listed.
    next: u32,
}

impl Visit for PackList {
    /// The slot to go on from when the list is full.
    type Pause = u32;

    #[inline(always)]
    fn run(&mut self, slots: Range<u32>) -> ControlFlow<u32> {
        const PACK: u32 = LANES as u32;
        let end = if slots.is_empty() { 0 } else { slots.end.div_ceil(PACK) };
        let (mut first, mut len) = (self.next.max(slots.start / PACK), self.len);
        let end = end.max(first);
        // Four numbers are written whatever the run's length, so most runs take one turn.
        loop {
            if len >= MAX_LISTED {
                return ControlFlow::Break(first * PACK);
            }
            (UVec4::new(0, 1, 2, 3) + first).write_to_slice(&mut self.packs[len..]);
            let count = (end - first).min(4);
            (first, len) = (first + count, len + count as usize);
            (self.next, self.len) = (first, len);
            if first == end {
                return ControlFlow::Continue(());
            }
        }
    }
}
