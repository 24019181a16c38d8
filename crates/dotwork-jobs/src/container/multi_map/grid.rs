//! Choosing a cell for a key by its coordinates, as a grid does.
//!
//! A hash scatters neighbouring keys, so each lookup in a neighbour search misses the cache. A grid
//! takes the integers that a key writes to its hasher as coordinates, and numbers its cells row by
//! row. It wraps around, so that its size follows the number of keys and not how far apart they
//! are. Several keys may therefore fall in one cell.

use std::array;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;

/// Enough for an array of three integers, which writes its length first, as two coordinates.
const AXES: usize = 5;
/// The most cells for each key, before rounding up to a power of two.
const CELLS_PER_KEY: usize = 4;
pub(super) const MAX_CELLS: usize = 1 << 26;

#[derive(Clone, Copy, Default)]
pub(super) struct Grid {
    /// The length of each axis, less one. Each length is a power of two.
    masks: [u32; AXES],
    /// The distance between neighbouring cells on each axis.
    strides: [u32; AXES],
}

impl Grid {
    /// A grid for `keys`, of which about `distinct` differ. It is the box around them, with its
    /// longest axis halved until it is small enough.
    pub fn around<'a, K: Hash + 'a>(keys: impl Iterator<Item = &'a K>, distinct: usize) -> Self {
        let (mut lowest, mut highest) = ([i32::MAX; AXES], [i32::MIN; AXES]);
        for at in keys.map(coordinates) {
            lowest = array::from_fn(|axis| lowest[axis].min(at[axis]));
            highest = array::from_fn(|axis| highest[axis].max(at[axis]));
        }
        let mut bits: [u32; AXES] =
            array::from_fn(|axis| 32 - highest[axis].abs_diff(lowest[axis]).leading_zeros());
        let most = distinct.saturating_mul(CELLS_PER_KEY).min(MAX_CELLS).next_power_of_two();
        while bits.iter().sum::<u32>() > most.ilog2() {
            *bits.iter_mut().max().expect("there are axes") -= 1;
        }
        Self {
            masks: bits.map(|bits| (1 << bits) - 1),
            strides: array::from_fn(|axis| 1 << bits[..axis].iter().sum::<u32>()),
        }
    }

    pub fn cell_count(&self) -> usize {
        self.masks.iter().map(|&mask| mask as usize + 1).product()
    }

    #[inline(always)]
    pub fn cell_of<Q: Hash + ?Sized>(&self, key: &Q) -> usize {
        let at = coordinates(key);
        let offset = |axis: usize| (at[axis] as u32 & self.masks[axis]) * self.strides[axis];
        (offset(0) + offset(1) + offset(2) + offset(3) + offset(4)) as usize
    }
}

/// Once this is inlined, the axes that a type of key does not use cost nothing.
#[inline(always)]
fn coordinates<Q: Hash + ?Sized>(key: &Q) -> [i32; AXES] {
    let mut reader = Coordinates { at: [0; AXES], count: 0 };
    key.hash(&mut reader);
    reader.at
}

/// Keeps the integers that a key writes. Equal keys write the same ones, as `Hash` requires.
struct Coordinates {
    at: [i32; AXES],
    count: usize,
}

impl Hasher for Coordinates {
    #[inline(always)]
    fn write_u32(&mut self, number: u32) {
        // Those that do not fit are mixed into the last.
        let coordinate = &mut self.at[self.count.min(AXES - 1)];
        *coordinate = coordinate.wrapping_mul(0x2c1b_3c6d).wrapping_add(number as i32);
        self.count += 1;
    }

    #[inline(always)]
    fn write_u8(&mut self, number: u8) {
        self.write_u32(number as i8 as u32);
    }

    #[inline(always)]
    fn write_u16(&mut self, number: u16) {
        self.write_u32(number as i16 as u32);
    }

    #[inline(always)]
    fn write_u64(&mut self, number: u64) {
        self.write_u32(number as u32);
        self.write_u32((number >> 32) as u32);
    }

    #[inline(always)]
    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    /// An array of integers arrives as its bytes.
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        match bytes.as_chunks() {
            (words @ ([_, _] | [_, _, _]), []) if self.count > 0 => {
                words.iter().for_each(|&word| self.write_u32(u32::from_ne_bytes(word)));
            }
            _ => self.write_u32(FixedState::default().hash_one(bytes) as u32),
        }
    }

    fn finish(&self) -> u64 {
        self.at[0] as u64
    }
}
