//! Cutting the bytes of a digest into blocks, and hashing each as soon as it is full.

use std::ops::Range;

use dotwork_math::Simd;
use twox_hash::XxHash3_64;

use super::block::{self, BLOCK, Block, FLOAT, NO_FLOATS};
use crate::plain::Floats;

/// What a digester's encoder has hashed so far. The encoder's own bytes, called `pending` here,
/// come after it.
#[derive(Debug, Default)]
pub(crate) struct Stream {
    hash: u64,
    /// How many bytes it has hashed, which is a whole number of blocks.
    pub len: usize,
    simd: Simd,
    /// The mask of an array of the type that `mask_of` describes.
    mask: Vec<u8>,
    mask_of: Floats,
    /// Room for the encodings of the values in one block.
    scratch: Vec<u8>,
}

/// An array of a [plain](crate::plain) type, with that type erased.
pub(crate) struct PlainArray<'a> {
    pub count: usize,
    pub floats: Floats,
    /// Where the values are, for prefetching.
    pub start: *const u8,
    /// Their encoding, if that is their memory.
    pub encoding: Option<&'a [u8]>,
    /// Encodes a range of them, and leaves their floats as they are.
    pub write: &'a dyn Fn(Range<usize>, &mut [u8]),
}

impl Stream {
    pub fn new(simd: Simd) -> Self {
        let (mask, mask_of, scratch) = Default::default();
        Self { hash: 0, len: 0, simd, mask, mask_of, scratch }
    }

    pub fn restart(&mut self) {
        (self.hash, self.len) = (0, 0);
    }

    /// Hashes the full blocks of `pending`, and takes them out.
    #[inline]
    pub fn drain(&mut self, pending: &mut Vec<u8>) {
        if pending.len() >= BLOCK {
            self.drain_blocks(pending);
        }
    }

    fn drain_blocks(&mut self, pending: &mut Vec<u8>) {
        for block in pending.as_chunks().0 {
            self.hash = block::hash(self.hash, block, &NO_FLOATS, block.as_ptr(), self.simd);
        }
        let full = pending.len() / BLOCK * BLOCK;
        pending.drain(..full);
        self.len += full;
    }

    pub fn finish(&mut self, pending: &mut Vec<u8>) -> u64 {
        self.drain(pending);
        XxHash3_64::oneshot(pending) ^ self.hash
    }

    /// Adds the encoding of `array`, and says whether it could. Full blocks are hashed where they
    /// lie, and only the two ends pass through `pending`.
    pub fn add(&mut self, pending: &mut Vec<u8>, array: &PlainArray) -> bool {
        let (floats, size) = (array.floats, array.floats.bytes);
        // A float must lie on a word of its block. A value that spans blocks is encoded for each.
        if floats.words != 0 && !(pending.len() | size).is_multiple_of(4)
            || array.encoding.is_none() && size > BLOCK / 4
        {
            return false;
        }
        self.drain(pending);
        let period = self.make_mask(floats);
        let (mut done, total) = (0, array.count * size);
        let (mut ahead, mut phase) = (array.start, 0);
        while done < total {
            let len = (total - done).min(BLOCK - pending.len());
            let bytes = match array.encoding {
                Some(all) => &all[done..][..len],
                None => array.encode(done..done + len, &mut self.scratch),
            };
            ahead = ahead.wrapping_add(len);
            let mask: &Block = self.mask[phase..].first_chunk().expect("it is that long");
            if let Ok(block) = bytes.try_into() {
                self.hash = block::hash(self.hash, block, mask, ahead, self.simd);
                self.len += BLOCK;
            } else {
                let start = pending.len();
                pending.extend_from_slice(bytes);
                if floats.words != 0 {
                    block::make_canonical(&mut pending[start..], mask);
                }
                self.drain(pending);
            }
            done += len;
            if period > 4 {
                phase = done % period;
            }
        }
        true
    }

    /// Makes `mask` long enough for a block that starts anywhere in a value. Returns the number of
    /// bytes after which it repeats.
    fn make_mask(&mut self, floats: Floats) -> usize {
        let floats = floats.shortest_pattern();
        if self.mask_of != floats {
            let is_float = |word| word < 64 && floats.words >> word & 1 == 1;
            self.mask.clear();
            for word in 0..floats.bytes / 4 {
                self.mask.extend(if is_float(word) { FLOAT } else { [0; 4] });
            }
            while let missing @ 1.. = BLOCK + floats.bytes - self.mask.len() {
                self.mask.extend_from_within(..missing.min(self.mask.len()));
            }
            self.mask_of = floats;
        }
        floats.bytes
    }
}

impl PlainArray<'_> {
    /// The bytes in `range` of its encoding.
    fn encode<'a>(&self, range: Range<usize>, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        let size = self.floats.bytes;
        let values = range.start / size..range.end.div_ceil(size);
        let len = values.len() * size;
        scratch.resize(len.max(scratch.len()), 0);
        (self.write)(values, &mut scratch[..len]);
        &scratch[range.start % size..][..range.len()]
    }
}
