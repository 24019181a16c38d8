//! Any bytes are a list of calls to two worlds, which must do what a naive model does.
#![no_main]

#[path = "../../crates/dotwork-ecs/tests/model/trial/mod.rs"]
mod trial;

use dotwork_math::Random;
use trial::{HEADER_BYTES, STEP_BYTES};

// SAFETY: the sanitizer's runtime has both. They only count up and down, for the calling thread.
unsafe extern "C" {
    safe fn __lsan_disable();
    safe fn __lsan_enable();
}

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
    let may_leak = steps.any(|&step| trial::injects_a_panic(step));
    if may_leak {
        __lsan_disable();
    }
    trial::run(script);
    if may_leak {
        __lsan_enable();
    }
});
