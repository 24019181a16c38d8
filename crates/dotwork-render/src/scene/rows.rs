//! Bit masks over a chunk's rows, in the layout that the shaders read.

use std::array;
use std::ops::{BitAnd, Not};

use bytemuck::{Pod, Zeroable};
use dotwork_ecs::CHUNK_ROWS;

/// The rows in one word of a set.
pub const LANES: usize = 32;

const _: () = assert!(CHUNK_ROWS == 512, "the shaders give a row nine bits");

/// A bit for each row.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct RowMask(pub [u32; CHUNK_ROWS / LANES]);

impl RowMask {
    pub fn first(count: usize) -> Self {
        let word = |at: usize| (1_u64 << count.saturating_sub(at * LANES).min(LANES)) - 1;
        Self(array::from_fn(|at| word(at) as u32))
    }

    #[inline(always)]
    pub fn insert(&mut self, row: usize) {
        self.0[row / LANES] |= 1 << (row % LANES);
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(at, mut word)| {
            std::iter::from_fn(move || {
                let lane = (word != 0).then(|| word.trailing_zeros() as usize)?;
                word &= word - 1;
                Some(at * LANES + lane)
            })
        })
    }
}

impl FromIterator<usize> for RowMask {
    fn from_iter<I: IntoIterator<Item = usize>>(rows: I) -> Self {
        let mut set = Self::default();
        rows.into_iter().for_each(|row| set.insert(row));
        set
    }
}

impl BitAnd for RowMask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl Not for RowMask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
