//! A steady frame allocates nothing, on any thread. Other tests would disturb the count, so this
//! one is a program of its own.

#![expect(unsafe_code, reason = "a global allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dotwork::Options;
use dotwork_samples::wave;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: each call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn memory_is_steady() {
    a_steady_frame_of_wave_does_not_allocate();
}

fn a_steady_frame_of_wave_does_not_allocate() {
    for threads in [1, 2, 7] {
        let mut options = Options::default();
        options.threads = Some(threads);
        let mut app = wave::app().start(&options).unwrap();
        // Lists and threads' own memory grow to size first, and a busy machine may start a worker
        // late. What a frame allocates by habit would show in every stretch.
        let mut stretch = || {
            let before = ALLOCATIONS.load(Relaxed);
            app.step(40).unwrap();
            ALLOCATIONS.load(Relaxed) - before
        };
        assert!((0..10).any(|_| stretch() == 0), "each stretch allocates on {threads} threads");
    }
}
