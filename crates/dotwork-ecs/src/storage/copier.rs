//! Copying more bytes than fit in the cache, a few kilobytes at a time.
//!
//! An ordinary store first reads the cache line that it overwrites. `memcpy` avoids that for one
//! large copy by using non-temporal stores, but cannot know that many small copies add up to a
//! large one.

use std::ptr;

use super::stamps::Stamps;

/// Makes the copies of one snapshot or restore. They are all visible once it is dropped.
#[derive(Debug)]
pub(crate) struct Copier {
    /// How many more bytes to copy through the cache.
    cached: usize,
    /// The source of write stamps for what is copied.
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
    /// `from` must be valid for reading `count` values and `to` for writing them, and the two must
    /// not overlap. Nothing may use `to` until the copier is dropped.
    #[inline]
    #[expect(unsafe_code, reason = "copies raw memory")]
    pub unsafe fn copy<T>(&mut self, from: *const T, to: *mut T, count: usize) {
        let (from, to, bytes) = (from.cast::<u8>(), to.cast::<u8>(), count * size_of::<T>());
        self.cached = self.cached.saturating_sub(bytes);
        // SAFETY: the caller passes two distinct, valid ranges, and leaves `to` alone until the
        // drop has made the stores visible. 1,024 bytes are more than two cache lines.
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
        #[expect(unsafe_code, reason = "copies raw memory")]
        if self.cached == 0 {
            // SAFETY: every x86-64 has the instruction.
            unsafe { std::arch::x86_64::_mm_sfence() }
        }
    }
}

/// # Safety
/// The caller must meet the requirements of [`Copier::copy`], and `bytes` must be at least two
/// cache lines.
#[cfg(all(target_arch = "x86_64", not(miri)))]
#[expect(unsafe_code, reason = "copies raw memory")]
unsafe fn stream(from: *const u8, to: *mut u8, bytes: usize) {
    use super::block::CACHE_LINE;

    let head = to.addr().wrapping_neg() % CACHE_LINE;
    let lines = (bytes - head) / CACHE_LINE;
    let tail = head + lines * CACHE_LINE;
    // SAFETY: the three pieces make up the caller's range, and the middle one has at least one
    // whole, aligned line. This is assembly because the bytes may include padding, which Rust's
    // vector types must not hold.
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
/// The caller must meet the requirements of [`Copier::copy`].
#[cfg(not(all(target_arch = "x86_64", not(miri))))]
#[expect(unsafe_code, reason = "copies raw memory")]
unsafe fn stream(from: *const u8, to: *mut u8, bytes: usize) {
    // SAFETY: the caller passes two distinct ranges that are valid for `bytes`.
    unsafe { ptr::copy_nonoverlapping(from, to, bytes) }
}
