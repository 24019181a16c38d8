//! Every sample under a probe, and the world report.

use dotwork::inspect::Probe;
use dotwork_samples::SAMPLES;
use serde_json::Value;

use crate::command_line::Folder;
use crate::same_bits::resized;
use crate::support::start;

const DT: f64 = 1.0 / 60.0;

#[test]
fn ins_09_every_sample_replays_to_the_frames_that_its_history_offers() {
    // `wave-objects` keeps its objects outside the state, and only its session may rewind `rollback`.
    for sample in SAMPLES.iter().filter(|of| !["wave-objects", "rollback"].contains(&of.name)) {
        let (name, mut app) = (sample.name, start(resized(sample), DT));
        let mut probe = Probe::attach(app.world_mut());
        probe.history.limits.bytes_per_frame = 1;
        let mut hashes = Vec::new();
        for _ in 0..12 {
            probe.before_update(app.world_mut(), DT);
            app.step(1).unwrap();
            probe.after_update(app.world_mut());
            hashes.push(app.world().state_hash().unwrap());
        }
        assert_eq!(probe.history.keyframes(), 1, "{name}: {:?}", probe.history.problem());
        assert_eq!(probe.history.frames(), Vec::from_iter(0..=12), "{name}");
        probe.history.seek(app.world_mut(), 7).expect(name);
        assert_eq!(app.world().state_hash().unwrap(), hashes[6], "{name} at frame 7");
        app.step(5).unwrap();
        assert_eq!(app.world().state_hash().unwrap(), hashes[11], "{name} at frame 12");
    }
}

#[test]
fn ins_10_a_report_goes_to_a_file_or_before_the_summary() {
    let folder = Folder::new();
    let summary = folder.summary("rotate --frames 3 --report world.json");
    let report: Value = serde_json::from_str(&folder.read("world.json")).unwrap();
    assert_eq!((&report["frame"], &report["entities"]), (&3.into(), &summary["entities"]));

    folder.run("rotate --frames 3 --report world.txt");
    let (printed, _) = folder.run("rotate --frames 3 --report - --json");
    let rest = printed.strip_prefix(&folder.read("world.txt")).expect(&printed);
    assert!(printed.starts_with("Frame 3: ") && rest.starts_with("{\"frames\": 3"), "{printed}");
    folder.assert_refused("rotate --report a.json --dump a.json", &["--report would overwrite"]);
}
