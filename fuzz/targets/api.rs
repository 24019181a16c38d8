//! Any bytes are a list of calls to two worlds, which must do what a naive model does.
#![no_main]

#[path = "../../crates/dotwork-ecs/tests/model/trial/mod.rs"]
mod trial;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dotwork_math::Random;
use trial::{HEADER_BYTES, STEP_BYTES};

/// Set during a script that injects a panic. It is for all threads, since a job may have made the
/// value that is lost.
static MAY_LEAK: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    fn __lsan_ignore_object(block: *const u8);
}

/// Keeps from the leak check what is allocated while [`MAY_LEAK`] is set.
struct Forgiving;

// SAFETY: each call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Forgiving {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        let block = unsafe { System.alloc(layout) };
        if MAY_LEAK.load(Relaxed) {
            // SAFETY: the sanitizer only looks the address up among its blocks.
            unsafe { __lsan_ignore_object(block) };
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Forgiving = Forgiving;

/// Puts random scripts in the corpus, so that the search starts with worlds that have entities.
fn seed() {
    let Some(corpus) = std::env::var_os("FUZZ_CORPUS") else { return };
    for seed in 0..64 {
        let mut random = Random::new(seed, 0, 0);
        let script: Vec<_> =
            (0..HEADER_BYTES + 16 * STEP_BYTES).map(|_| random.u32() as u8).collect();
        std::fs::write(std::path::Path::new(&corpus).join(format!("seed-{seed}")), script).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: seed(), |script: &[u8]| {
    let mut steps = script.iter().skip(HEADER_BYTES).step_by(STEP_BYTES);
    MAY_LEAK.store(steps.any(|&step| trial::injects_a_panic(step)), Relaxed);
    trial::run(script);
});
