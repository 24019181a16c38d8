//! One bit for each row of a chunk.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::component::CHUNK_ROWS;

const WORDS: usize = CHUNK_ROWS / 64;

/// A set of a chunk's rows, such as those that match a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RowMask([u64; WORDS]);

impl RowMask {
    pub(crate) const NONE: Self = Self([0; WORDS]);
    /// Every row that a chunk can have.
    pub(crate) const ALL: Self = Self([u64::MAX; WORDS]);

    /// These rows.
    #[inline]
    pub(crate) fn of_each(rows: impl Iterator<Item = usize>) -> Self {
        let mut mask = Self::default();
        rows.for_each(|row| mask.0[row / 64] |= 1 << (row % 64));
        mask
    }

    /// The rows `0..len`.
    #[inline]
    pub(crate) fn first(len: usize) -> Self {
        if len == CHUNK_ROWS {
            return Self::ALL;
        }
        Self(std::array::from_fn(|word| match len.saturating_sub(word * 64) {
            64.. => u64::MAX,
            bits => (1 << bits) - 1,
        }))
    }

    /// Whether `row` is in the set.
    #[inline]
    pub fn contains(&self, row: usize) -> bool {
        self.0.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    /// How many rows are in the set.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether no row is in the set.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    /// The rows, in ascending order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + use<> {
        let words = self.0;
        let (mut word, mut bits) = (0, words[0]);
        std::iter::from_fn(move || {
            while bits == 0 {
                word += 1;
                bits = *words.get(word)?;
            }
            let row = word * 64 + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(row)
        })
    }

    /// Visits the rows in ascending order, each as the first row of its word and its place there.
    ///
    /// A loop for each word is quickest when many rows are in the set. With only a few, the CPU
    /// guesses wrongly where each such loop ends, so `is_sparse` makes it one loop over them all.
    #[inline(always)]
    pub(crate) fn for_each(&self, is_sparse: bool, mut visit: impl FnMut(usize, usize)) {
        if !is_sparse {
            for (word, mut bits) in self.0.iter().copied().enumerate() {
                while bits != 0 {
                    visit(64 * word, bits.trailing_zeros() as usize);
                    bits &= bits - 1;
                }
            }
            return;
        }
        let words = self.0.iter().rev();
        let (mut left, mut bits) = (words.fold(0, |all, &word| 2 * all + u32::from(word != 0)), 0);
        while left != 0 {
            let word = left.trailing_zeros() as usize % WORDS;
            bits = select_unpredictable(bits == 0, self.0[word], bits);
            visit(64 * word, bits.trailing_zeros() as usize);
            bits &= bits - 1;
            left = select_unpredictable(bits == 0, left & (left - 1), left);
        }
    }

    /// The first unbroken run of rows at or after `from`.
    #[inline]
    pub(crate) fn run_from(&self, from: usize) -> Option<Range<usize>> {
        let start = self.find(from, 0);
        (start < CHUNK_ROWS).then(|| start..self.find(start, u64::MAX))
    }

    /// The first row at or after `from` whose bit differs from those of `skip`.
    #[inline]
    fn find(&self, mut from: usize, skip: u64) -> usize {
        while let Some(word) = self.0.get(from / 64) {
            let bits = (word ^ skip) >> (from % 64);
            if bits != 0 {
                return from + bits.trailing_zeros() as usize;
            }
            from = (from / 64 + 1) * 64;
        }
        CHUNK_ROWS
    }

    /// Whether it has all of the rows `0..len`. `len` must not be 0.
    #[inline(always)]
    pub(crate) fn has_first(&self, len: usize) -> bool {
        self.0[0] & 1 == 1 && Self::first(len).minus(*self).is_empty()
    }

    /// Whether no word has more than three rows. It is quicker than counting them.
    #[inline(always)]
    pub(crate) fn is_sparse(&self) -> bool {
        let without_lowest = |word: u64| word & word.wrapping_sub(1);
        Self(self.0.map(|word| without_lowest(without_lowest(without_lowest(word))))).is_empty()
    }

    /// Roughly whether no unbroken run has as many as four rows.
    #[inline]
    pub(crate) fn has_only_short_runs(&self) -> bool {
        self.0.iter().map(|word| word & word >> 1).all(|pairs| pairs & pairs >> 2 == 0)
    }

    /// Roughly whether it has more unbroken runs than `most`.
    #[inline]
    pub(crate) fn has_more_runs_than(&self, most: usize) -> bool {
        let mut runs = 0;
        self.0.iter().any(|word| {
            runs += (word & !(word << 1)).count_ones() as usize;
            runs > most
        })
    }

    #[inline(always)]
    pub(crate) fn as_words(&self) -> &[u64; WORDS] {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn as_words_mut(&mut self) -> &mut [u64; WORDS] {
        &mut self.0
    }

    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline]
    pub(crate) fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline]
    pub(crate) fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}

/// The rows whose component is switched off. Bits past the chunk's length are clear, so a new
/// row starts enabled at no cost.
#[derive(Debug, Default)]
#[repr(align(64))]
pub struct DisabledRows([AtomicU64; WORDS]);

impl DisabledRows {
    #[inline]
    pub(crate) fn get(&self, row: usize) -> bool {
        self.0[row / 64 % WORDS].load(Relaxed) >> (row % 64) & 1 == 1
    }

    /// Sets a row's bit. The caller must be the only writer of this chunk's bits.
    #[inline]
    pub(crate) fn set(&self, row: usize, disabled: bool) {
        let (word, bit) = (&self.0[row / 64 % WORDS], row % 64);
        word.store(word.load(Relaxed) & !(1 << bit) | u64::from(disabled) << bit, Relaxed);
    }

    /// Like `set`, while other threads may be setting other rows.
    #[inline]
    pub(crate) fn set_shared(&self, row: usize, disabled: bool) {
        if self.get(row) != disabled {
            let (word, bit) = (&self.0[row / 64 % WORDS], 1 << (row % 64));
            match disabled {
                true => word.fetch_or(bit, Relaxed),
                false => word.fetch_and(!bit, Relaxed),
            };
        }
    }

    #[inline]
    pub(crate) fn load(&self) -> RowMask {
        RowMask(std::array::from_fn(|word| self.0[word].load(Relaxed)))
    }

    #[inline]
    pub(crate) fn store(&self, mask: RowMask) {
        for (word, bits) in self.0.iter().zip(mask.0) {
            word.store(bits, Relaxed);
        }
    }
}
