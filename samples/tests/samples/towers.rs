use dotwork::{Options, RunningApp};
use dotwork_samples::towers::{self, Health, Minion, Settings};

use crate::support::*;

fn assert_stored_once(app: &mut RunningApp) {
    let towers = app.world_mut().query::<&Settings>();
    let mut blocks: Vec<_> = (towers.iter())
        .map(|Settings(blob)| (blob.name.to_string(), blob.as_bytes().as_ptr()))
        .collect();
    assert_eq!(blocks.len(), 5);
    blocks.sort();
    blocks.dedup();
    assert!(blocks.iter().map(|block| &block.0).eq(["Barracks", "Keep"]), "{blocks:?}");
}

#[test]
fn equal_settings_are_stored_once_from_source_and_from_a_baked_file() {
    assert_stored_once(&mut start(towers::app(), 0.5));

    let folder = tempfile::tempdir().unwrap();
    let mut options = Options::default();
    options.bake = Some(folder.path().join("towers.scene"));
    towers::app().run_with(&options).unwrap();
    assert_stored_once(&mut start(towers::app().scene(options.bake.unwrap()), 0.5));
}

#[test]
fn towers_follow_their_level_tables_and_spawn_rates() {
    let mut app = start(towers::app(), 0.5);
    // The second level applies from the frame that ends at 20 s.
    for (frames, barracks, keep) in [(8, 40.0, 80.0), (31, 100.0, 300.0), (2, 140.0, 360.0)] {
        app.step(frames).unwrap();
        for (health, Settings(settings)) in app.world_mut().query::<(&Health, &Settings)>() {
            assert_eq!(health.0, if settings.name == "Keep" { keep } else { barracks });
        }
    }
    // Those of the last five seconds: ten from each barracks, and from each keep those of 16, 18
    // and 20 s.
    assert_eq!(app.world_mut().query::<&Minion>().count(), 3 * 10 + 2 * 3);
}
