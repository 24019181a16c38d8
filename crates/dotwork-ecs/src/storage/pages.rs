//! Hints to the machine about memory. They change only speed.

pub(super) const HUGE_PAGE: usize = 2 << 20;

/// Asks for huge pages behind those that lie wholly within an allocation.
///
/// A million entities span ten thousand small pages. That is more than a CPU's TLB holds, and its
/// prefetcher stops at the end of each page.
#[allow(unsafe_code, reason = "calls the kernel, on Linux only")]
pub(super) fn prefer_huge_pages(start: *const u8, bytes: usize) {
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let covered = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if covered > 0 {
        #[cfg(all(target_os = "linux", not(miri)))]
        // SAFETY: this advice changes no contents or permissions, and a refusal does no harm.
        unsafe {
            libc::madvise(
                start.wrapping_add(skipped).cast_mut().cast(),
                covered,
                libc::MADV_HUGEPAGE,
            );
        }
    }
}

/// Starts to load the cache line at `start`.
#[inline(always)]
#[allow(unsafe_code, reason = "uses a prefetch instruction, on x86-64 only")]
pub(super) fn prefetch_line<T>(start: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it reads nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(start.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = start;
}

/// Starts to load the first few cache lines of `values`.
#[inline(always)]
pub(super) fn prefetch<T>(values: *const [T]) {
    prefetch_bytes(values.cast(), (values.len() * size_of::<T>()).min(512));
}

#[inline(always)]
pub(super) fn prefetch_bytes(start: *const u8, bytes: usize) {
    (0..bytes).step_by(64).for_each(|offset| prefetch_line(start.wrapping_add(offset)));
}
