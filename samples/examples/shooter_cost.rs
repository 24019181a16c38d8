//! Plays `shooter` by its script, with and without pooling and on 1 and 2 threads. For each run it
//! prints the frame time, the hash, and the heap in use after each tenth of the frames. It then
//! goes back to a snapshot from the start, and checks that a second run ends with the same hash.
//!
//! `cargo run --release -p dotwork-samples --example shooter_cost [FRAMES]`

#[path = "../../scripts/soak/src/heap.rs"]
mod heap;

use std::time::Instant;

use dotwork::Options;
use dotwork::ecs::Result;
use dotwork_samples::shooter::{self, Round, Rules};

fn main() -> Result {
    let frames: u64 = std::env::args().nth(1).map_or(Ok(10_000), |text| text.parse())?;
    for (pool_bullets, threads) in [(true, 1), (true, 2), (false, 1), (false, 2)] {
        let mut options = Options::default();
        options.threads = Some(threads);
        let mut app = shooter::app().start(&options)?;
        app.world_mut().singleton_mut::<Rules>()?.pool_bullets = pool_bullets;

        let beginning = app.world_mut().snapshot()?;
        let (start, mut sizes) = (Instant::now(), Vec::new());
        for _ in 0..10 {
            app.step(frames.div_ceil(10))?;
            sizes.push(heap::live_bytes() / 1024);
        }
        let ms = 1000.0 * start.elapsed().as_secs_f64() / (10 * frames.div_ceil(10)) as f64;
        let (hash, best) = (app.world().state_hash()?, app.world().singleton::<Round>()?.best);
        println!("pooled {pool_bullets}, {threads} threads: {ms:.4} ms a frame, hash {hash:016x}");
        println!("  best score {best}, KiB {sizes:?}");

        app.world_mut().restore(&beginning)?;
        app.step(10 * frames.div_ceil(10))?;
        assert_eq!(app.world().state_hash()?, hash, "the run from the snapshot differs");
    }
    Ok(())
}
