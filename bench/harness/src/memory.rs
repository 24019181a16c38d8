//! Puts the allocator in a known state.
//!
//! glibc decides from a process's history whether a large block is new pages or used ones. New
//! pages cost a fault each, and only they can become huge pages, so that history would decide races.
//! With another allocator, these functions do nothing.

/// From now on, a large block is new pages, as it is when a program starts.
pub(crate) fn use_fresh() {
    configure(128 << 10, 128 << 10, true);
}

/// From now on, freed memory is kept and used again, as it is in a program that has run a while.
pub(crate) fn use_recycled() {
    configure(32 << 20, i32::MAX, false);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "glibc's allocator has no safe interface")]
fn configure(smallest_mapping: i32, most_kept: i32, releases_now: bool) {
    // SAFETY: neither function takes a pointer or touches a live block, and both lock the heap.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, smallest_mapping);
        libc::mallopt(libc::M_TRIM_THRESHOLD, most_kept);
        if releases_now {
            libc::malloc_trim(0);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn configure(_: i32, _: i32, _: bool) {}
