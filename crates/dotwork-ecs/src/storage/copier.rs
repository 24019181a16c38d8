//! Copying more bytes than fit in the cache, a few kilobytes at a time.
//!
//! An ordinary store first reads the line that it overwrites. `memcpy` avoids that for one large
//! copy, but cannot know that many small ones add up to one.
#![expect(unsafe_code, reason = "copies raw memory")]

use std::ptr;

use super::stamps::Stamps;

/// Makes the copies of one snapshot or restore. They are all visible once it is dropped.
#[derive(Debug)]
pub(crate) struct Copier {
    /// How many more bytes to copy through the cache.
    cached: usize,
    /// For what is copied.
    pub(super) stamps: Stamps,
}

impl Copier {
    /// For bytes that are seldom read again soon.
    pub fn for_keeping() -> Self {
        Self { cached: 2 << 20, stamps: Stamps::many() }
    }

    /// For bytes that the next frame will use, if they still fit in the cache.
    pub fn for_use() -> Self {
        Self { cached: 8 << 20, stamps: Stamps::many() }
    }

    /// # Safety
    /// As for [`ptr::copy_nonoverlapping`]. Nothing may use `to` until the copier is dropped.
    #[inline]
    pub unsafe fn copy<T>(&mut self, from: *const T, to: *mut T, count: usize) {
        let (from, to, bytes) = (from.cast::<u8>(), to.cast::<u8>(), count * size_of::<T>());
        self.cached = self.cached.saturating_sub(bytes);
        // SAFETY: the caller's promise.
        unsafe {
            match self.cached == 0 && bytes >= 1024 {
                true => stream(from, to, bytes),
                false => ptr::copy_nonoverlapping(from, to, bytes),
            }
        }
    }
}

impl Drop for Copier {
    fn drop(&mut self) {
        #[cfg(all(target_arch = "x86_64", not(miri)))]
        if self.cached == 0 {
            // SAFETY: every x86-64 has the instruction.
            unsafe { std::arch::x86_64::_mm_sfence() }
        }
    }
}

/// # Safety
/// As for [`Copier::copy`], and there are at least two cache lines of bytes.
#[cfg(all(target_arch = "x86_64", not(miri)))]
unsafe fn stream(from: *const u8, to: *mut u8, bytes: usize) {
    use super::block::CACHE_LINE;

    let head = to.addr().wrapping_neg() % CACHE_LINE;
    let lines = (bytes - head) / CACHE_LINE;
    let tail = head + lines * CACHE_LINE;
    // SAFETY: the three pieces make up the caller's range, and the middle one has at least one
    // whole, aligned line. It is assembly since vector types may not hold padding.
    unsafe {
        ptr::copy_nonoverlapping(from, to, head);
        std::arch::asm!(
            "2:",
            "movups {a}, [{from}]",
            "movups {b}, [{from} + 16]",
            "movups {c}, [{from} + 32]",
            "movups {d}, [{from} + 48]",
            "movntps [{to}], {a}",
            "movntps [{to} + 16], {b}",
            "movntps [{to} + 32], {c}",
            "movntps [{to} + 48], {d}",
            "add {from}, 64",
            "add {to}, 64",
            "dec {lines}",
            "jnz 2b",
            from = inout(reg) from.add(head) => _,
            to = inout(reg) to.add(head) => _,
            lines = inout(reg) lines => _,
            a = out(xmm_reg) _,
            b = out(xmm_reg) _,
            c = out(xmm_reg) _,
            d = out(xmm_reg) _,
            options(nostack),
        );
        ptr::copy_nonoverlapping(from.add(tail), to.add(tail), bytes - tail);
    }
}

/// # Safety
/// As for [`Copier::copy`].
#[cfg(not(all(target_arch = "x86_64", not(miri))))]
unsafe fn stream(from: *const u8, to: *mut u8, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { ptr::copy_nonoverlapping(from, to, bytes) }
}
