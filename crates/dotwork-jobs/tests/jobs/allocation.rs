#![expect(unsafe_code, reason = "counts calls to the allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use dotwork_jobs::parts::Work;
use dotwork_jobs::{JobHandle, Pool};

use crate::support::RECORDING;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Idle;

impl Work for Idle {
    fn begin(&self) -> usize {
        200
    }

    fn run(&self, _: Range<usize>) {}

    fn finish(&self) {}

    fn label(&self) -> &str {
        "idle"
    }
}

#[test]
fn submitting_and_waiting_allocate_nothing_once_warm() {
    let _no_recording = RECORDING.lock();
    for pool in [1, 2, 7].map(Pool::new) {
        let work: Arc<dyn Work> = Arc::new(Idle);
        let frame = || {
            let first = [pool.submit(work.clone(), &[]), pool.submit(work.clone(), &[])];
            pool.submit(work.clone(), &[JobHandle::combine(first)]).complete();
        };
        (0..200).for_each(|_| frame());
        let before = ALLOCATIONS.get();
        (0..1000).for_each(|_| frame());
        assert_eq!(ALLOCATIONS.get() - before, 0, "on {} threads", pool.threads());
    }
}
