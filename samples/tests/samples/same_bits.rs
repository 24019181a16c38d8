//! Every sample gives one hash, however it is run.

use dotwork::Options;
use dotwork::math::{Simd, SimdLevel};
use dotwork::prelude::*;
use dotwork_samples::{SAMPLES, Sample, scenes};

use crate::support::{object, with_scene};

/// The sample's own scene, resized: quick in a test, yet large enough for jobs to be shared out.
pub fn resized(sample: &Sample) -> App {
    let (old, new) = match sample.name {
        "wave" => ("half_z = 40", "half_z = 10"),
        "wave-objects" => ("half_z = 100", "half_z = 4"),
        "groups" => ("length = 20", "length = 4, interval = 0.001"),
        "marching" => ("speed = 4", "speed = 12"),
        "chunks" => ("patches = 12", "patches = 3"),
        "prefabs" => ("count = 10", "count = 600"),
        "scatter" => ("batch = 5\ntotal = 500", "batch = 400\ntotal = 5000"),
        "boids" => ("100_000", "1_600"),
        "crowd" => ("agents = 10000", "agents = 1100"),
        "respawn" => ("interval = 1", "interval = 0"),
        "colors" => ("half_z = 40", "half_z = 10"),
        "squads" => {
            let scene = scenes::FILES.iter().find(|file| file.0 == "squads.toml").unwrap().1;
            let scene = scene.replace("menu_seconds = 1.5", "menu_seconds = 0");
            let scene =
                scene.replace("squads = 4", "squads = 30").replace("7, 0.6, 0]", "1, 0.6, 0]");
            return with_scene((sample.app)(), &scene.replace("soldiers = 9", "soldiers = 18"));
        }
        "city" => {
            let city = "City.districts = 1\nFlight = { radius = 9, speed = 8, load_distance = 5 }";
            return with_scene((sample.app)(), &object(city));
        }
        _ => return (sample.app)(),
    };
    let text = std::fs::read_to_string(scenes::path(&format!("{}.toml", sample.name))).unwrap();
    let text = text.replace("\r\n", "\n");
    assert!(text.contains(old), "the scene of {} has no `{old}`", sample.name);
    with_scene((sample.app)(), &text.replace(old, new))
}

fn hash(app: App, frames: u64, configure: impl FnOnce(&mut Options)) -> u64 {
    let mut options = Options::default();
    (options.dt, options.threads) = (Some(0.25), Some(2));
    configure(&mut options);
    let mut app = app.start(&options).unwrap();
    app.step(frames).unwrap();
    app.world().state_hash().unwrap()
}

#[test]
fn threads_fusion_and_simd_change_nothing() {
    for sample in SAMPLES {
        let (name, expected) = (sample.name, hash(resized(sample), 6, |_| {}));
        assert_ne!(hash(resized(sample), 1, |_| {}), expected, "{name} stands still");
        for (threads, no_fusion) in [(1, false), (7, false), (1, true), (2, true), (7, true)] {
            let actual = hash(resized(sample), 6, |options| {
                (options.threads, options.no_fusion) = (Some(threads), no_fusion);
            });
            assert_eq!(actual, expected, "{name}, {threads} threads, no fusion: {no_fusion}");
        }
        for simd in SimdLevel::all().filter_map(|level| Simd::exactly(level).ok()) {
            let actual = hash(resized(sample), 6, |options| options.simd = Some(simd));
            assert_eq!(actual, expected, "{name} at {}", simd.level());
        }
    }
}

#[test]
fn a_baked_file_gives_the_hash_of_its_source() {
    for sample in SAMPLES {
        let folder = tempfile::tempdir().unwrap();
        let mut options = Options::default();
        options.bake = Some(folder.path().join("level.scene"));
        resized(sample).run_with(&options).unwrap();
        let from_file = hash((sample.app)().scene(options.bake.unwrap()), 8, |_| {});
        assert_eq!(from_file, hash(resized(sample), 8, |_| {}), "{}", sample.name);
    }
}
