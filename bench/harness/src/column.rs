//! The arrays that the limit works on.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

/// An array that starts on a cache line, so that no vector load straddles two. On Linux it asks
/// for huge pages, as dotwork does for its columns.
pub struct Column<T> {
    memory: MmapMut,
    bytes: Range<usize>,
    item: PhantomData<T>,
}

impl<T: Pod> Column<T> {
    /// Fresh from the system, which clears each page when it is first touched.
    pub fn zeroed(len: usize) -> Self {
        let size = len * size_of::<T>();
        let memory = MmapMut::map_anon(size + 2 * HUGE_PAGE).expect("there is memory");
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        let start = memory.as_ptr().align_offset(HUGE_PAGE);
        Self { memory, bytes: start..start + size, item: PhantomData }
    }
}

impl<T: Pod> FromIterator<T> for Column<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Vec<T> = items.into_iter().collect();
        let mut column = Self::zeroed(items.len());
        column.copy_from_slice(&items);
        column
    }
}

impl<T: Pod> Deref for Column<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        cast_slice(&self.memory[self.bytes.clone()])
    }
}

impl<T: Pod> DerefMut for Column<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        cast_slice_mut(&mut self.memory[self.bytes.clone()])
    }
}
