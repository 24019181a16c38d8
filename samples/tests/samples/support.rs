//! Starting a sample on a small scene, and reading its world.

use std::fs;
use std::path::Path;

use dotwork::bake::SceneSource;
use dotwork::prelude::*;
use dotwork::{Options, RunningApp};
use dotwork_samples::scenes;

/// A scene of one object with these components.
pub fn object(components: &str) -> String {
    format!("[[object]]\nname = 'Object'\n{components}\n")
}

/// Swaps the app's scene for one that can use the samples' prefabs.
pub fn with_scene(app: App, text: &str) -> App {
    let mut source = SceneSource::text("test.toml", text);
    for entry in fs::read_dir(scenes::path("prefabs")).unwrap().map(Result::unwrap) {
        let path = Path::new("prefabs").join(entry.file_name());
        source = source.with_file(path, fs::read(entry.path()).unwrap());
    }
    app.scene_source(source)
}

pub fn start(app: App, dt: f64) -> RunningApp {
    let mut options = Options::default();
    (options.dt, options.threads) = (Some(dt), Some(2));
    app.start(&options).unwrap()
}

pub fn named(world: &mut World, name: &str) -> Entity {
    let all = world.query::<(Entity, &Name)>();
    all.iter().find(|(_, found)| found.as_str() == name).expect(name).0
}

pub fn positions<F: dotwork::ecs::Filter>(world: &mut World) -> Vec<Vec3> {
    world.query_filtered::<&LocalTransform, F>().iter().map(|found| found.position).collect()
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f64, tolerance: f64) {
    assert!((f64::from(actual) - expected).abs() <= tolerance, "{actual} is not {expected}");
}
