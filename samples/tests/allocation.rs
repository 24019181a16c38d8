//! What the samples allocate, on any thread. Other tests would disturb the counts, so this program
//! has only one.

#![expect(unsafe_code, reason = "a global allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dotwork::Options;
use dotwork_samples::respawn::{self, Showing};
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
    respawn_is_flat_over_a_thousand_swaps();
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

fn respawn_is_flat_over_a_thousand_swaps() {
    let mut options = Options::default();
    (options.dt, options.threads) = (Some(1.0), Some(2));
    let mut app = respawn::app().start(&options).unwrap();
    let mut measure_at = |swaps: usize| {
        while app.world().singleton::<Showing>().map_or(0, |showing| showing.swaps) < swaps {
            assert!(app.world().time().tick() < 10 * swaps as u64, "the swaps have stalled");
            app.step(1).unwrap();
        }
        (LIVE_BYTES.load(Relaxed), app.world().entity_count())
    };
    // The same one of the three prefabs is on show both times.
    let (early, late) = (measure_at(30), measure_at(1032));
    assert_eq!(late.1, early.1);
    assert!(late.0 < early.0 + 4096, "{} bytes grew to {}", early.0, late.0);
}
