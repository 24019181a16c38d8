//! Every sample goes on from a snapshot or a save as if it had never stopped.

use std::fs;

use dotwork::Options;
use dotwork::app::{Request, Restart};
use dotwork_samples::{SAMPLES, Sample};

use crate::command_line::Folder;
use crate::same_bits::resized;
use crate::support::start;

const DT: f64 = 1.0 / 60.0;

/// `wave-objects` keeps its objects outside the state, and only its session may rewind `rollback`.
fn samples() -> impl Iterator<Item = &'static Sample> {
    SAMPLES.iter().filter(|sample| !["wave-objects", "rollback"].contains(&sample.name))
}

/// A folder with the sample's resized scene, and the arguments that run it there.
fn baked(sample: &Sample) -> (Folder, String) {
    let (folder, mut options) = (Folder::new(), Options::default());
    options.bake = Some(folder.0.path().join("level.scene"));
    resized(sample).run_with(&options).unwrap();
    (folder, format!("{} --scene level.scene", sample.name))
}

#[test]
fn restoring_frame_50_and_running_to_100_gives_the_hash_of_a_straight_run() {
    for sample in samples() {
        let (name, mut straight) = (sample.name, start(resized(sample), DT));
        straight.step(100).unwrap();
        let expected = straight.world().state_hash().unwrap();

        let mut app = start(resized(sample), DT);
        app.step(50).unwrap();
        let halfway = app.world().state_hash().unwrap();
        assert_ne!(halfway, expected, "{name} stands still");
        let snapshot = app.world_mut().snapshot().expect(name);
        // It does not go back from frame 100, so a restore that did nothing would show.
        app.step(13).unwrap();
        app.world_mut().restore(&snapshot).expect(name);
        assert_eq!(app.world().state_hash().unwrap(), halfway, "{name} at frame 50");
        app.step(50).unwrap();
        assert_eq!(app.world().state_hash().unwrap(), expected, "{name} at frame 100");
    }
}

#[test]
fn app_07_a_restart_gives_the_hash_of_a_new_run() {
    for sample in samples() {
        let (name, mut app) = (sample.name, start(resized(sample), DT));
        app.step(20).unwrap();
        let expected = app.world().state_hash().unwrap();
        app.step(13).unwrap();
        Restart.carry_out(&mut app).expect(name);
        app.step(20).unwrap();
        assert_eq!(app.world().state_hash().unwrap(), expected, "{name}");
    }
}

#[test]
fn saving_frame_50_and_loading_it_in_a_new_process_gives_the_hash_of_a_straight_run() {
    for sample in samples() {
        let (folder, run) = baked(sample);
        let hash = |flags: &str| folder.summary(&format!("{run} {flags}"))["hash"].clone();
        let expected = hash("--frames 100 --threads 2");
        assert_ne!(hash("--frames 50 --threads 1 --save half.save"), expected, "{run}");
        assert_eq!(hash("--frames 50 --threads 3 --load half.save"), expected, "{run}");
    }
}

#[test]
fn the_determinism_check_passes_and_changes_no_hash() {
    for sample in SAMPLES.iter().filter(|sample| sample.name != "rollback") {
        let (folder, run) = baked(sample);
        let hash =
            |flag| folder.summary(&format!("{run} --frames 6 --dt 0.25 {flag}"))["hash"].clone();
        assert_eq!(hash("--check-determinism"), hash(""), "{run}");
    }
}

#[test]
fn a_game_saved_over_its_own_file_after_each_frame_keeps_its_loads_under_way() {
    let (folder, run) = (Folder::new(), "respawn --dt 0.5");
    folder.summary(&format!("{run} --frames 0 --save game.save"));
    let one_more = format!("{run} --frames 1 --load game.save --save game.save");
    let steps: Vec<_> = (0..12).map(|_| folder.summary(&one_more)).collect();
    assert_eq!(steps[11]["hash"], folder.summary(&format!("{run} --frames 12"))["hash"]);
}

#[test]
fn a_bad_save_or_a_clash_of_files_is_refused_and_no_file_changes() {
    let folder = Folder::new();
    folder.summary("towers --frames 5 --save game.save");
    let read = |file: &str| fs::read(folder.0.path().join(file)).unwrap();
    let good = read("game.save");
    fs::write(folder.0.path().join("cut.save"), &good[..good.len() / 2]).unwrap();

    folder.assert_refused("towers --load cut.save --save game.save", &["cut.save"]);
    folder.assert_refused("towers --load missing.save --save game.save", &["missing.save"]);
    folder
        .assert_refused("wave --load game.save --save game.save", &["game.save", "`send_minions`"]);
    folder.assert_refused("towers --load game.save --dump game.save", &["--dump", "--load"]);
    folder.assert_refused("towers --save game.save --trace game.save", &["--trace", "--save"]);
    folder.assert_refused("towers --load game.save --watch", &["--watch", "--load"]);
    folder.assert_refused("towers --discard-unclaimed", &["--load"]);
    assert_eq!(read("game.save"), good);
}
