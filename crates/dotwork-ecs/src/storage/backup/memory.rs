//! The memory of a snapshot's chunks.

use std::alloc::Layout;
use std::ops::Deref;
use std::slice;

use dotwork_describe::Entity;

use crate::component::CHUNK_ROWS;
use crate::storage::block::{Block, Slab};
use crate::storage::copier::Copier;

/// A slab for each layout of value, so that a large snapshot lies in huge pages as its world does.
#[derive(Debug, Default)]
pub(crate) struct SavedMemory(Vec<(Layout, Slab)>);

impl SavedMemory {
    /// A block for at least `count` values, and how many it holds.
    pub fn take(&mut self, value: Layout, count: usize) -> (Block, usize) {
        let at = self.0.iter().position(|slab| slab.0 == value).unwrap_or_else(|| {
            self.0.push((value, Slab::new(value, CHUNK_ROWS)));
            self.0.len() - 1
        });
        let capacity = count.next_power_of_two();
        (self.0[at].1.take(capacity, 1), capacity)
    }
}

/// A copy of a chunk's handles.
#[derive(Debug)]
pub(crate) struct SavedHandles {
    block: Block,
    capacity: usize,
    len: usize,
}

impl SavedHandles {
    #[expect(unsafe_code, reason = "keeps handles in a raw block")]
    pub fn of(handles: &[Entity]) -> Self {
        let (block, len) = (Block::new(Layout::new::<Entity>(), handles.len()), handles.len());
        // SAFETY: the block is new, and has room for them.
        unsafe { block.data().cast::<Entity>().as_ptr().copy_from(handles.as_ptr(), len) };
        Self { block, capacity: len, len }
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// # Safety
    /// Nothing may use the copies until `copier` is dropped.
    #[expect(unsafe_code, reason = "keeps handles in a raw block")]
    pub unsafe fn copy_from(
        &mut self,
        handles: &[Entity],
        memory: &mut SavedMemory,
        copier: &mut Copier,
    ) {
        if handles.len() > self.capacity {
            (self.block, self.capacity) = memory.take(Layout::new::<Entity>(), handles.len());
        }
        // SAFETY: the block has room for the handles, and is another allocation. The caller does
        // not use the copies until `copier` is dropped.
        unsafe { copier.copy(handles.as_ptr(), self.block.data().cast().as_ptr(), handles.len()) };
        self.len = handles.len();
    }
}

impl Deref for SavedHandles {
    type Target = [Entity];

    #[expect(unsafe_code, reason = "keeps handles in a raw block")]
    fn deref(&self) -> &[Entity] {
        // SAFETY: the first `len` handles are written, and change only through `&mut self`.
        unsafe { slice::from_raw_parts(self.block.data().cast().as_ptr(), self.len) }
    }
}
