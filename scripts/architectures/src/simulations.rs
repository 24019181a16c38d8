//! The state hashes of samples, each baked from a scene in memory and run for two seconds.

use dotwork::Options;
use dotwork::bake::SceneSource;
use dotwork::math::Simd;
use dotwork::prelude::*;
use dotwork_samples::{boids, scatter, wave};

const FRAMES: u64 = 120;

const WAVE: &str = include_str!("../../../samples/scenes/wave.toml");
const SCATTER: &str = include_str!("../../../samples/scenes/scatter.toml");
const BOIDS: &str = include_str!("../../../samples/scenes/boids.toml");
const CUBE: &str = include_str!("../../../samples/scenes/prefabs/cube.toml");
const STAGE: &str = include_str!("../../../samples/scenes/prefabs/stage.toml");

pub fn hashes(simd: Simd) -> Result<Vec<(&'static str, u64)>> {
    // More cubes, so that they fill several chunks, and fewer fish, so that an emulator is quick.
    let many_cubes =
        edit(&edit(SCATTER, "batch = 5", "batch = 500")?, "total = 500", "total = 5000")?;
    let few_fish = edit(BOIDS, "count = 100_000", "count = 3_000")?;
    Ok(vec![
        ("wave", run(wave::app(), WAVE, simd)?),
        ("scatter", run(scatter::app(), &many_cubes, simd)?),
        ("boids", run(boids::app(), &few_fish, simd)?),
    ])
}

fn edit(scene: &str, old: &str, new: &str) -> Result<String> {
    match scene.contains(old) {
        true => Ok(scene.replace(old, new)),
        false => Err(Failure::new(format_args!("a sample's scene no longer says `{old}`"))),
    }
}

fn run(app: App, scene: &str, simd: Simd) -> Result<u64> {
    let mut options = Options::default();
    options.simd = Some(simd);
    options.threads = Some(if cfg!(target_family = "wasm") { 1 } else { 3 });
    let source = SceneSource::text("scene.toml", scene)
        .with_file("prefabs/cube.toml", CUBE)
        .with_file("prefabs/stage.toml", STAGE);
    let mut app = app.scene_source(source).start(&options)?;
    app.step(FRAMES)?;
    Ok(app.finish()?.state_hash()?)
}
