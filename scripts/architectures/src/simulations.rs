//! The state hashes of samples, each baked from a scene in memory.

use dotwork::Options;
use dotwork::bake::SceneSource;
use dotwork::math::Simd;
use dotwork::prelude::*;
use dotwork_samples::scenes::{FILES, built_in};
use dotwork_samples::{boids, crowd, playground, scatter, shooter, wave};

pub fn hashes(simd: Simd) -> Result<Vec<(&'static str, u64)>> {
    // More cubes, so that they fill several chunks, and fewer fish, so that an emulator is quick.
    let many_cubes = [("batch = 5", "batch = 500"), ("total = 500", "total = 5000")];
    let few_fish = [("count = 100_000", "count = 3_000")];
    let few_agents = [("agents = 10000", "agents = 1100")];
    Ok(vec![
        ("wave", run(wave::app(), scene("wave.toml", &[])?, 120, simd)?),
        ("scatter", run(scatter::app(), scene("scatter.toml", &many_cubes)?, 120, simd)?),
        ("boids", run(boids::app(), scene("boids.toml", &few_fish)?, 120, simd)?),
        // Long enough for crowds, explosions and sleeping crates.
        ("shooter", run(shooter::app(), scene("shooter.toml", &[])?, 3600, simd)?),
        // Long enough for a whole lap, and for the gate to close on the crowd.
        ("playground", run(playground::app(), scene("playground.toml", &[])?, 2400, simd)?),
        ("crowd", run(crowd::app(), scene("crowd.toml", &few_agents)?, 3600, simd)?),
    ])
}

/// A sample's scene with some of its text replaced, and the files that it places.
fn scene(file: &str, edits: &[(&str, &str)]) -> Result<SceneSource> {
    let found = FILES.iter().find(|(name, _)| *name == file);
    let mut text = found.ok_or_else(|| Failure::new(format!("no scene is {file}")))?.1.to_owned();
    for (old, new) in edits {
        if !text.contains(old) {
            return Err(Failure::new(format!("{file} no longer says `{old}`")));
        }
        text = text.replace(old, new);
    }
    Ok(built_in(file).with_file(file, text))
}

fn run(app: App, scene: SceneSource, frames: u64, simd: Simd) -> Result<u64> {
    let mut options = Options::default();
    options.simd = Some(simd);
    options.threads = Some(if cfg!(target_family = "wasm") { 1 } else { 3 });
    let mut app = app.scene_source(scene).start(&options)?;
    app.step(frames)?;
    Ok(app.finish()?.state_hash()?)
}
