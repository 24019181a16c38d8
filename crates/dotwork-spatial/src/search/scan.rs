//! Testing runs of slots against a region, several at a time and with no branch for each.

use std::ops::{ControlFlow, Range};

use dotwork_math::glam::{UVec4, Vec4};

use super::runs::Region;
use crate::cells::{CROWDED, Cells, PADDING};
use crate::item::SpatialLayers;

/// How many slots one step tests.
const STEP: usize = 8;
/// A scan pauses when it has found this many.
pub(super) const BATCH: usize = 64;
const _: () = assert!(STEP <= PADDING);

/// For each mask of eight bits, the places of the bits that are set, and how many there are.
static SET_BITS: ([[u32; 8]; 256], [u8; 256]) = {
    let (mut places, mut counts, mut at) = ([[0; 8]; 256], [0; 256], 0);
    while at < 256 * 8 {
        let (mask, bit) = (at / 8, at % 8);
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
    pub region: Region,
    pub layers: SpatialLayers,
    /// The first slot that is still to be tested, or `None` if the search has ended.
    pub from: Option<u32>,
    /// The slots of the last batch are the first `len` of these.
    pub found: [u32; BATCH + STEP],
    pub len: usize,
}

impl Scan {
    #[inline(always)]
    pub fn new(region: Region, layers: SpatialLayers, from: u32) -> Self {
        Self { region, layers, from: Some(from), found: [0; BATCH + STEP], len: 0 }
    }

    /// Replaces the batch with the next one, which may be empty even if more follow.
    pub fn advance(&mut self, cells: &Cells) {
        match (self.region.min == self.region.max, cells.is_flat, cells.has_one_radius) {
            (true, true, true) => self.find::<true, true, true>(cells),
            (true, true, false) => self.find::<true, true, false>(cells),
            (true, false, true) => self.find::<true, false, true>(cells),
            (true, false, false) => self.find::<true, false, false>(cells),
            (false, ..) => self.find::<false, false, false>(cells),
        }
        if !cells.layers.all_are_in(self.layers) {
            for at in 0..std::mem::take(&mut self.len) {
                self.found[self.len] = self.found[at];
                self.len += usize::from(cells.layers.is_in(self.found[at], self.layers));
            }
        }
    }

    /// Each constant that is true saves some arithmetic, and changes no result.
    #[inline(never)]
    fn find<const IS_SPHERE: bool, const IS_FLAT: bool, const HAS_ONE_RADIUS: bool>(
        &mut self,
        cells: &Cells,
    ) {
        self.len = 0;
        let Some(from) = self.from.take().filter(|_| !cells.columns[0].is_empty()) else { return };
        let (region, layers, found, mut len) = (self.region, self.layers, &mut self.found, 0);
        let squared_gap = |axis: usize, values: Vec4| {
            let (below, above) = (region.min[axis] - values, values - region.max[axis]);
            let gap = if IS_SPHERE { above } else { below.max(above).max(Vec4::ZERO) };
            gap * gap
        };
        let squared_reach = |radii: Vec4| (region.radius + radii) * (region.radius + radii);
        let [xs, ys, zs, radii] = &cells.columns;
        let (ys, zs, radii) = (&ys[..xs.len()], &zs[..xs.len()], &radii[..xs.len()]);
        let (flat_gap, one_reach) =
            (squared_gap(2, Vec4::splat(zs[0])), squared_reach(Vec4::splat(radii[0])));

        let flow = region.for_each_run(
            cells,
            from,
            #[inline(always)]
            |run: Range<u32>| {
                let is_long = run.end.saturating_sub(run.start) > CROWDED;
                if is_long && !cells.layers.may_have(&run, layers) {
                    return ControlFlow::Continue(());
                }
                let (mut at, end) = (run.start as usize, run.end as usize);
                while at < end {
                    if len >= BATCH {
                        return ControlFlow::Break(at as u32);
                    }
                    let test = |offset: usize| {
                        let load = |all: &[f32]| Vec4::from_slice(&all[at..at + STEP][offset..]);
                        let z = if IS_FLAT { flat_gap } else { squared_gap(2, load(zs)) };
                        let limit =
                            if HAS_ONE_RADIUS { one_reach } else { squared_reach(load(radii)) };
                        (squared_gap(0, load(xs)) + squared_gap(1, load(ys)) + z)
                            .cmple(limit)
                            .bitmask()
                    };
                    let in_run = (1 << (end - at).min(STEP)) - 1;
                    let mask = ((test(0) | test(4) << 4) & in_run) as u8 as usize;
                    for offset in [0, 4] {
                        let slots = UVec4::from_slice(&SET_BITS.0[mask][offset..]) + at as u32;
                        slots.write_to_slice(&mut found[len + offset..]);
                    }
                    len += usize::from(SET_BITS.1[mask]);
                    at += STEP;
                }
                ControlFlow::Continue(())
            },
        );
        (self.from, self.len) = (flow.break_value(), len);
    }
}
