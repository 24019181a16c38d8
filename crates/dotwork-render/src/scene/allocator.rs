//! A first-fit allocator for the chunks' blocks of instance data, in pages.
//!
//! Each page becomes one buffer on the device.

use std::collections::BTreeMap;

/// Blocks start at multiples of this many cells, so that an address and a row fit in 32 bits.
const ALIGNMENT: u32 = 4;
pub const CELL_BYTES: u64 = 16;

/// Where a block is, in cells.
#[derive(Clone, Copy)]
pub struct Allocation {
    pub page: usize,
    pub start: u32,
    pub len: u32,
}

impl Allocation {
    /// The instance id of row 0. The other rows follow it.
    pub fn first_id(self) -> u32 {
        (self.start / ALIGNMENT) << 9
    }
}

#[derive(Default)]
struct Page {
    /// The end of the last block, in cells.
    end: u32,
    /// The lengths of the free ranges before `end`, keyed by their starts. Adjacent ranges are
    /// always merged.
    gaps: BTreeMap<u32, u32>,
}

pub struct PageAllocator {
    pages: Vec<Page>,
    page_cells: u32,
}

impl PageAllocator {
    pub fn new(page_bytes: u64) -> Self {
        Self { pages: Vec::new(), page_cells: (page_bytes / CELL_BYTES) as u32 }
    }

    /// The bytes that each page needs.
    pub fn page_bytes(&self) -> impl ExactSizeIterator<Item = u64> + '_ {
        self.pages.iter().map(|page| u64::from(page.end) * CELL_BYTES)
    }

    /// Keeps `old` if it has room for this many cells and at most twice that, and otherwise frees it and
    /// allocates again.
    pub fn fit(&mut self, old: Option<Allocation>, cells: usize) -> Allocation {
        let len = (cells as u32).next_multiple_of(ALIGNMENT);
        match old {
            Some(old) if (len..=len * 2).contains(&old.len) => return old,
            Some(old) => self.free(old),
            None => {}
        }
        let limit = self.page_cells;
        let mut pages = self.pages.iter_mut().enumerate();
        let found = pages.find_map(|(index, page)| Some((index, page.take(len, limit)?)));
        let (page, start) = found.unwrap_or_else(|| {
            self.pages.push(Page { end: len, ..Page::default() });
            (self.pages.len() - 1, 0)
        });
        Allocation { page, start, len }
    }

    pub fn free(&mut self, Allocation { page, mut start, len }: Allocation) {
        let page = &mut self.pages[page];
        let end = start + len + page.gaps.remove(&(start + len)).unwrap_or(0);
        if let Some((&before, &len)) = page.gaps.range(..start).next_back()
            && before + len == start
        {
            page.gaps.remove(&before);
            start = before;
        }
        if end == page.end {
            page.end = start;
        } else {
            page.gaps.insert(start, end - start);
        }
    }
}

impl Page {
    fn take(&mut self, len: u32, limit: u32) -> Option<u32> {
        if let Some((&start, &room)) = self.gaps.iter().find(|(_, room)| **room >= len) {
            self.gaps.remove(&start);
            self.gaps.extend((room > len).then_some((start + len, room - len)));
            return Some(start);
        }
        let start = self.end;
        (start == 0 || start + len <= limit).then(|| {
            self.end += len;
            start
        })
    }
}
