//! The memory of columns.
//!
//! Each column of an archetype takes its full-sized blocks from a slab of its own, lowest free slot
//! first. That column of consecutive chunks is then consecutive in memory, which suits the CPU's
//! prefetcher and lets one loop run through them all.
//!
//! Every allocation has at least one spare byte after its last block. So two adjacent blocks are
//! always in the same allocation, and a pointer into the first may go on into the second.

use std::alloc::{self, Layout};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::pages::{HUGE_PAGE, prefer_huge_pages};
use crate::component::{CHUNK_ROWS, Info};

pub(super) const CACHE_LINE: usize = 64;

/// Uninitialised memory that frees itself. It knows nothing of the values in it.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Block {
    data: NonNull<u8>,
    owner: Owner,
}

#[derive(Debug)]
enum Owner {
    Nothing,
    /// The size and the alignment. A whole `Layout` would make each column a word larger.
    Heap(usize, u32),
    /// A block keeps its extent alive, so a chunk can leave its archetype and even its world.
    Extent(Arc<Extent>, u32),
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: a block owns its memory and gives out nothing but a raw pointer.
unsafe impl Send for Block {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: `&Block` gives out only a raw pointer, whose users keep their own accesses apart.
unsafe impl Sync for Block {}

impl Block {
    /// Room for `count` values of the layout `value`.
    pub fn new(value: Layout, count: usize) -> Self {
        Self::allocate(with_gap(array(value, count)))
    }

    /// Room for a column of `count` values of a component.
    pub fn of_component(info: &Info, count: usize) -> Self {
        Self::new(info.layout, count.max(least_rows(info)))
    }

    #[expect(unsafe_code, reason = "allocates raw memory")]
    fn allocate(layout: Layout) -> Self {
        if layout.size() == 0 {
            let aligned = NonNull::new(ptr::without_provenance_mut(layout.align()));
            return Self { data: aligned.expect("alignments are not 0"), owner: Owner::Nothing };
        }
        // SAFETY: the size is not zero.
        let data = NonNull::new(unsafe { alloc::alloc(layout) });
        let data = data.unwrap_or_else(|| alloc::handle_alloc_error(layout));
        Self { data, owner: Owner::Heap(layout.size(), layout.align() as u32) }
    }

    /// Points at memory that something else owns.
    pub fn borrowed(data: NonNull<u8>) -> Self {
        Self { data, owner: Owner::Nothing }
    }

    #[inline(always)]
    pub fn data(&self) -> NonNull<u8> {
        self.data
    }
}

impl Drop for Block {
    #[expect(unsafe_code, reason = "allocates raw memory")]
    fn drop(&mut self) {
        match &self.owner {
            Owner::Nothing => {}
            // SAFETY: `allocate` made it with this layout. No alignment in Rust is over 2^29.
            &Owner::Heap(size, align) => unsafe {
                let layout = Layout::from_size_align_unchecked(size, align as usize);
                alloc::dealloc(self.data.as_ptr(), layout);
            },
            Owner::Extent(extent, slot) => {
                extent.free[*slot as usize / 64].fetch_or(1 << (slot % 64), Ordering::Release);
                extent.first_open.fetch_min(extent.index, Ordering::Release);
            }
        }
    }
}

/// The fields of a split component are a fixed distance apart, so its blocks are always full-sized.
fn least_rows(info: &Info) -> usize {
    if info.transposer.is_some() { CHUNK_ROWS } else { 0 }
}

/// A size beyond the address space aborts, like any failed allocation. A panic could leave a chunk
/// with only some of its columns moved.
fn layout_of(size: usize, align: usize) -> Layout {
    const LARGEST: Layout = match Layout::from_size_align(isize::MAX as usize, 1) {
        Ok(largest) => largest,
        Err(_) => unreachable!(),
    };
    Layout::from_size_align(size, align).unwrap_or_else(|_| alloc::handle_alloc_error(LARGEST))
}

fn array(value: Layout, count: usize) -> Layout {
    layout_of(value.size().saturating_mul(count), value.align())
}

fn with_gap(blocks: Layout) -> Layout {
    layout_of(blocks.size() + usize::from(blocks.size() > 0), blocks.align())
}

#[derive(Debug)]
struct Extent {
    memory: Block,
    /// A bit for each block, set while that block is free. Any thread may set one, and only the
    /// slab clears one.
    free: Box<[AtomicU64]>,
    /// Its place in its slab.
    index: usize,
    /// The `first_open` of its slab.
    first_open: Arc<AtomicUsize>,
}

impl Extent {
    /// Memory for about `wanted` blocks, but no more than fit in a huge page.
    fn new(block: Layout, wanted: usize, slab: &mut Slab) -> (Self, usize) {
        let count = wanted.min((HUGE_PAGE - 1) / block.size()).max(1);
        let mut layout = with_gap(array(block, count));
        if wanted.saturating_mul(block.size()) >= HUGE_PAGE {
            let page = Layout::from_size_align(
                layout.size().max(HUGE_PAGE),
                layout.align().max(HUGE_PAGE),
            );
            layout = page.unwrap_or(layout);
        }
        let memory = Block::allocate(layout);
        prefer_huge_pages(memory.data.as_ptr(), layout.size());
        let word = |first: usize| AtomicU64::new(u64::MAX >> (first + 64).saturating_sub(count));
        let (free, index) = ((0..count).step_by(64).map(word).collect(), slab.extents.len());
        let first_open = slab.first_open.get_or_insert_default().clone();
        (Self { memory, free, index, first_open }, count)
    }

    /// Takes the lowest free slot.
    fn claim(&self) -> Option<usize> {
        self.free.iter().enumerate().find_map(|(word, bits)| {
            let bit =
                Some(bits.load(Ordering::Acquire).trailing_zeros()).filter(|&bit| bit < 64)?;
            bits.fetch_and(!(1 << bit), Ordering::Relaxed);
            Some(word * 64 + bit as usize)
        })
    }
}

/// Hands out the full-sized blocks of one column of one archetype.
#[derive(Debug)]
pub(crate) struct Slab {
    value: Layout,
    rows: usize,
    /// No block has room for fewer values than this.
    least: usize,
    extents: Vec<Arc<Extent>>,
    blocks: usize,
    /// The extents before this one are full. It is `None` until there is an extent.
    first_open: Option<Arc<AtomicUsize>>,
}

impl Slab {
    pub fn new(value: Layout, rows: usize) -> Self {
        Self { value, rows, least: 0, extents: Vec::new(), blocks: 0, first_open: None }
    }

    /// A slab for the columns of a component, in chunks of up to `rows` entities.
    pub fn of_component(info: &Info, rows: usize) -> Self {
        let least = least_rows(info);
        Self { least, ..Self::new(info.layout, rows.max(least)) }
    }

    /// A block for `capacity` values. `expected` says how many full ones may be needed soon.
    #[expect(unsafe_code, reason = "allocates raw memory")]
    pub fn take(&mut self, capacity: usize, expected: usize) -> Block {
        let capacity = capacity.max(self.least);
        if capacity != self.rows || self.value.size() == 0 {
            return Block::new(self.value, capacity);
        }
        let size = array(self.value, self.rows).size();
        let block = layout_of(size, self.value.align().max(CACHE_LINE)).pad_to_align();
        let (index, slot) = self.claim().unwrap_or_else(|| {
            let (extent, count) = Extent::new(block, self.blocks.max(expected), self);
            let slot = extent.claim().expect("a new extent has room");
            self.extents.push(Arc::new(extent));
            self.blocks += count;
            (self.extents.len() - 1, slot)
        });
        let extent = &self.extents[index];
        // SAFETY: `claim` gave a slot whose bit was set, and only the extent's own blocks have
        // bits, so the offset is within its memory.
        let data = unsafe { extent.memory.data.add(slot * block.size()) };
        Block { data, owner: Owner::Extent(extent.clone(), slot as u32) }
    }

    /// Takes the lowest free slot, and says which extent has it.
    fn claim(&self) -> Option<(usize, usize)> {
        let first_open = self.first_open.as_ref()?;
        // It is raised before the search, so that a block that is freed meanwhile lowers it again.
        let first = first_open.swap(self.extents.len(), Ordering::Acquire);
        let mut open = (first..).zip(&self.extents[first..]);
        let (index, slot) = open.find_map(|(at, extent)| Some((at, extent.claim()?)))?;
        first_open.fetch_min(index, Ordering::Relaxed);
        Some((index, slot))
    }

    /// Lets go of all extents. Each is freed when its last block is.
    pub fn abandon(&mut self) {
        *self = Self { least: self.least, ..Self::new(self.value, self.rows) };
    }
}

/// Copies one value. For the small sizes that components have, this beats a call to `memcpy`.
///
/// # Safety
/// `from` must be valid for reading `size` bytes and `to` for writing them, and the two must not
/// overlap.
#[inline(always)]
#[expect(unsafe_code, reason = "allocates raw memory")]
pub(crate) unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
    /// Covers any size from `N` to `2 * N` with two copies that overlap.
    #[inline(always)]
    unsafe fn both_ends<const N: usize>(from: *const u8, to: *mut u8, size: usize) {
        // SAFETY: both copies lie within the `size >= N` bytes.
        unsafe {
            ptr::copy_nonoverlapping(from, to, N);
            ptr::copy_nonoverlapping(from.add(size - N), to.add(size - N), N);
        }
    }
    // SAFETY: the caller passes two distinct ranges of `size` bytes, and each arm's sizes are
    // between `N` and `2 * N`.
    unsafe {
        match size {
            8..=16 => both_ends::<8>(from, to, size),
            4..8 => both_ends::<4>(from, to, size),
            17..=32 => both_ends::<16>(from, to, size),
            33..=64 => both_ends::<32>(from, to, size),
            0 => {}
            _ => ptr::copy_nonoverlapping(from, to, size),
        }
    }
}

/// Copies one field of a local value, such as a component of a bundle.
///
/// LLVM keeps a value on the stack if it is only ever used by `memcpy`. It writes it there 16 bytes
/// at a time, and a load that straddles two such stores must wait until both reach the cache, which
/// makes spawning several times as slow. Loads of words let it keep the value in registers.
///
/// # Safety
/// As for [`copy_value`], with the size of `T`.
#[inline(always)]
#[expect(unsafe_code, reason = "copies raw memory")]
pub(super) unsafe fn copy_in_words<T>(from: *const T, to: *mut T) {
    /// Any bytes, at any address.
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Word<Bits: Copy>(MaybeUninit<Bits>);

    // A loop would be turned back into a `memcpy`.
    macro_rules! copy_words {
        ($($index:literal)*) => {$(
            if const { size_of::<T>() / 8 > $index } {
                *to.cast::<Word<u64>>().add($index) = *from.cast::<Word<u64>>().add($index);
            }
        )*};
    }
    // SAFETY: the caller passes two distinct values, and each word lies within them.
    unsafe {
        if const { size_of::<T>() > 64 || !size_of::<T>().is_multiple_of(4) } {
            return ptr::copy_nonoverlapping(from, to, 1);
        }
        copy_words!(0 1 2 3 4 5 6 7);
        if const { size_of::<T>() % 8 == 4 } {
            *to.add(1).cast::<Word<u32>>().sub(1) = *from.add(1).cast::<Word<u32>>().sub(1);
        }
    }
}

/// Copies the first of `count` values over the others.
///
/// # Safety
/// `values` must be valid for `count` values of `size` bytes.
#[expect(unsafe_code, reason = "allocates raw memory")]
pub(crate) unsafe fn repeat_first(values: *mut u8, size: usize, count: usize) {
    let mut done = 1;
    while done < count {
        let more = done.min(count - done);
        // SAFETY: both ranges lie within the array, and the second starts past the first.
        unsafe { ptr::copy_nonoverlapping(values, values.add(done * size), more * size) };
        done += more;
    }
}
