//! A stable counting sort of items by cell.
//!
//! On many threads it has two steps, so that no two threads write the same memory. Each block of
//! entries is first sorted by *band*, a range of cells. Each band then collects its entries from
//! all the blocks. The result is the same as on one thread.

use std::mem;

use super::share::{BLOCK, Threads};

const BANDS: usize = 64;
/// The two steps are twice the work, which only this many threads repay.
const THREADS_FOR_BANDS: usize = 3;

/// An item that is being sorted.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub cell: u32,
    /// Its number in the order in which the items were given.
    pub source: u32,
}

/// Writes the sources of `entries` to `sorted`, and the first slot of each cell to `starts`. The
/// first of all is `first_slot`. Returns the most entries that one cell has.
pub(super) fn sort(
    threads: Threads<'_>,
    entries: &mut [Entry],
    first_slot: u32,
    starts: &mut [u32],
    sorted: &mut [u32],
) -> u32 {
    if threads.count() < THREADS_FOR_BANDS {
        return sort_band([&*entries].into_iter(), 0, first_slot, starts, sorted);
    }
    let shift = starts.len().div_ceil(BANDS).next_power_of_two().ilog2();
    let mut borders = vec![[0; BANDS + 1]; entries.len().div_ceil(BLOCK)];
    threads.for_each(entries.chunks_mut(BLOCK).zip(&mut borders), |(block, borders)| {
        sort_block(block, shift, borders);
    });

    let pieces_of = |band: usize| {
        (entries.chunks(BLOCK).zip(&borders))
            .map(move |(block, borders)| &block[borders[band].into()..borders[band + 1].into()])
    };
    let (mut rest, mut next_slot) = (sorted, first_slot);
    let bands = starts.chunks_mut(1 << shift).enumerate().map(|(band, starts)| {
        let len = pieces_of(band).map(<[Entry]>::len).sum();
        let sorted = rest.split_off_mut(..len).expect("each entry is in one band");
        let after = next_slot + len as u32;
        (band, mem::replace(&mut next_slot, after), starts, sorted)
    });
    let sort = |(band, first_slot, starts, sorted)| {
        sort_band(pieces_of(band), (band as u32) << shift, first_slot, starts, sorted)
    };
    threads.reduce(bands, 0, sort, u32::max)
}

/// Sorts a block by band, and notes where each band starts.
fn sort_block(block: &mut [Entry], shift: u32, borders: &mut [u16; BANDS + 1]) {
    let band = |entry: &Entry| (entry.cell >> shift) as usize % BANDS;
    let mut unsorted = [Entry::default(); BLOCK];
    let unsorted = &mut unsorted[..block.len()];
    unsorted.copy_from_slice(block);
    unsorted.iter().for_each(|entry| borders[band(entry) + 1] += 1);
    (0..BANDS).for_each(|band| borders[band + 1] += borders[band]);
    let mut next = *borders;
    for entry in unsorted {
        block[usize::from(next[band(entry)])] = *entry;
        next[band(entry)] += 1;
    }
}

/// Sorts entries whose cells begin at `first_cell`.
fn sort_band<'a>(
    pieces: impl DoubleEndedIterator<Item = &'a [Entry]> + Clone,
    first_cell: u32,
    first_slot: u32,
    starts: &mut [u32],
    sorted: &mut [u32],
) -> u32 {
    starts.fill(0);
    for piece in pieces.clone() {
        piece.iter().for_each(|entry| starts[(entry.cell - first_cell) as usize] += 1);
    }
    let (mut end, mut most) = (first_slot, 0);
    for count in &mut *starts {
        (end, most) = (end + *count, most.max(*count));
        *count = end;
    }
    // Filling each cell from its end leaves its start behind.
    for piece in pieces.rev() {
        for entry in piece.iter().rev() {
            let start = &mut starts[(entry.cell - first_cell) as usize];
            *start -= 1;
            sorted[(*start - first_slot) as usize] = entry.source;
        }
    }
    most
}
