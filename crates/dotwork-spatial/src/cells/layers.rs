//! Which layers occur in a range of slots, so that a search for a rare layer skips the rest.

use std::ops::Range;

use crate::item::SpatialLayers;

/// Each level of the tree joins 2 to this power of the entries below it.
const JOINED_BITS: u32 = 3;

/// The layers of each slot, and their unions over ever larger groups of slots.
#[derive(Clone, Debug, Default)]
pub(crate) struct LayerTree {
    pub of_slots: Vec<u32>,
    /// Empty if all the slots have the same layers.
    unions: Vec<Vec<u32>>,
    /// The layers that every slot is in.
    common: u32,
}

impl LayerTree {
    /// Brings the rest up to date with `of_slots`.
    pub fn sum_up(&mut self) {
        let both = |(any, all), &layers| (any | layers, all & layers);
        let (any, common) = self.of_slots.iter().fold((0, u32::MAX), both);
        let bits = if any == common { 0 } else { self.of_slots.len().max(1).ilog2() + 1 };
        self.common = common;
        self.unions.resize_with(bits.div_ceil(JOINED_BITS) as usize, Vec::new);
        let mut below = &self.of_slots;
        for level in &mut self.unions {
            let union = |group: &[u32]| group.iter().fold(0, |all, layers| all | layers);
            level.clear();
            level.extend(below.chunks(1 << JOINED_BITS).map(union));
            below = level;
        }
    }

    /// Whether every slot is in one of these layers, as far as a quick test can tell.
    #[inline(always)]
    pub fn all_are_in(&self, layers: SpatialLayers) -> bool {
        self.common & layers.0 != 0
    }

    #[inline(always)]
    pub fn is_in(&self, slot: u32, layers: SpatialLayers) -> bool {
        self.of_slots[slot as usize] & layers.0 != 0
    }

    /// False only if none of the slots, of which there must be some, is in any of these layers.
    #[inline]
    pub fn may_have(&self, slots: &Range<u32>, layers: SpatialLayers) -> bool {
        if self.all_are_in(layers) || self.unions.is_empty() {
            return self.all_are_in(layers);
        }
        let level = ((slots.end - slots.start).ilog2() / JOINED_BITS).max(1);
        let group = |slot: u32| (slot >> (level * JOINED_BITS)) as usize;
        let groups = &self.unions[level as usize - 1][group(slots.start)..=group(slots.end - 1)];
        groups.iter().any(|union| union & layers.0 != 0)
    }
}
