//! The flags, through the samples' program, in a folder of its own.

use std::fs;
use std::process::{Command, Output};

use dotwork::math::SimdLevel;
use dotwork_samples::SAMPLES;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::object;

pub struct Folder(pub TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::write(self.0.path().join(file), text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    /// A run that opens no window on the developer's desktop.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_without_display(&format!("--headless {}", arguments.replace("--headless", "")))
    }

    /// On Linux, a run that has no display unless it is given one.
    pub fn command_without_display(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dotwork-samples"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// Standard output and standard error of a run that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let (out, error) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert!(status.success(), "{arguments}: {error}");
        (out, error)
    }

    #[track_caller]
    pub fn summary(&self, arguments: &str) -> Value {
        let (out, _) = self.run(&format!("{arguments} --json"));
        serde_json::from_str(out.lines().last().unwrap()).unwrap()
    }

    fn dump(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("{arguments} --dump state.json"));
        let state: Value = serde_json::from_str(&self.read("state.json")).unwrap();
        state["entities"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn assert_refused(&self, arguments: &str, expected: &[&str]) {
        assert_clean_failure(&self.command(arguments).output().unwrap(), expected);
    }
}

#[track_caller]
fn assert_clean_failure(output: &Output, expected: &[&str]) {
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{}: {error}", output.status);
    assert!(output.stdout.is_empty() && !error.contains("panicked"), "{error}");
    assert!(expected.iter().all(|part| error.contains(part)), "{expected:?} in {error}");
}

#[test]
fn no_name_lists_the_samples_and_each_runs_from_any_folder() {
    let folder = Folder::new();
    let (list, _) = folder.run("");
    for sample in SAMPLES {
        assert!(list.contains(&format!("  {} ", sample.name)), "{list}");
        assert_eq!(folder.summary(&format!("{} --frames 1", sample.name))["frames"], 1);
    }
    assert!(folder.run("--help").0.contains("--threads <N>"));
    assert_eq!(folder.files(), [""; 0]);
}

#[test]
fn the_summary_has_its_six_keys_and_follows_the_flags() {
    let folder = Folder::new();
    folder.write("grid.toml", &object("WaveGrid = { half_x = 20, half_z = 15 }"));
    let run = |flags: &str| folder.summary(&format!("wave --scene grid.toml --frames 3 {flags}"));
    let first = run("--threads 7 --simd baseline");
    let (hash, time) = (first["hash"].as_str().unwrap(), first["ms_per_frame"].as_f64().unwrap());
    let expected = json!({
        "frames": 3, "entities": 1201, "threads": 7, "simd": "baseline",
        "hash": hash, "ms_per_frame": time,
    });
    assert_eq!(first, expected);
    assert!(hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok() && time > 0.0);

    assert_eq!(run("--threads 1 --no-fusion --simd auto")["hash"], hash);
    assert_eq!(run(&format!("--dt {}", 1.0 / 60.0))["hash"], hash);
    assert_ne!(run("--dt 0.02")["hash"], hash);
    for level in SimdLevel::all() {
        if level.is_supported() {
            let summary = run(&format!("--simd {level}"));
            assert!(summary["hash"] == hash && summary["simd"] == level.to_string());
        } else {
            folder.assert_refused(&format!("wave --simd {level}"), &[&level.to_string()]);
        }
    }
}

#[test]
fn a_headless_run_is_quiet_and_has_600_frames() {
    let folder = Folder::new();
    assert_eq!(folder.summary("rotate")["frames"], 600);
    assert_eq!(folder.run("rotate --frames 2"), (String::new(), String::new()));
    assert_eq!(folder.summary("rotate --frames 0")["ms_per_frame"], 0.0);
}

#[test]
fn dt_is_added_exactly_even_above_the_cap() {
    let folder = Folder::new();
    folder.write("one.toml", &object("RotationSpeed = { degrees_per_second = 15 }"));
    let entities = folder.dump("rotate --scene one.toml --frames 2 --dt 2");
    let y = entities[0]["components"]["LocalTransform"]["rotation"][1].as_f64().unwrap();
    assert!((y - 0.5).abs() < 1e-6, "{y} is not the sine of half of 60 degrees");
}

#[test]
fn a_dump_has_names_components_and_enabled_bits() {
    let folder = Folder::new();
    let name = r#""Tür \"1\"\n\\""#;
    let components = "position = [0, 1, 0]\nRedTag = {}";
    folder.write("one.toml", &format!("[[object]]\nname = {name}\n{components}"));
    let entity = &folder.dump("rotate --scene one.toml --frames 0")[0];
    let transform = json!({"position": [0, 1, 0], "rotation": [0, 0, 0, 1], "scale": 1});
    assert_eq!(entity["name"], "Tür \"1\"\n\\");
    assert_eq!(entity["components"]["LocalTransform"], transform);
    assert!(entity["id"].as_str().unwrap().ends_with("v1"));
    assert!(entity["components"].get("RedTag").is_some() && entity.get("disabled").is_none());

    folder.write(
        "one.toml",
        &object("March = { count = 2, start = [0, 0, 0], target = [0, 0, 0], radius = 1 }"),
    );
    let marchers = folder.dump("marching --scene one.toml --frames 1");
    let off = marchers.iter().filter(|entity| entity["disabled"] == json!(["Spin"]));
    assert_eq!(off.map(|entity| &entity["name"]).collect::<Vec<_>>(), [&Value::Null; 2]);

    let cubes = folder.dump("groups --frames 2 --dt 0.25");
    assert_eq!(cubes.iter().filter(|cube| cube["components"]["Team"] == "Blue").count(), 5);
}

#[test]
fn a_trace_has_systems_jobs_playback_and_markers() {
    let folder = Folder::new();
    let names = |arguments: &str| {
        folder.run(&format!("{arguments} --trace trace.json"));
        let trace: Value = serde_json::from_str(&folder.read("trace.json")).unwrap();
        let events = trace["traceEvents"].as_array().unwrap().iter();
        events.map(|event| format!("{}:{}", event["cat"], event["name"])).collect::<String>()
    };
    let wave = names("wave --frames 2");
    assert!(wave.contains(r#""system":"wave""#) && wave.contains(r#""job":"wave"#), "{wave}");
    assert!(wave.contains("spawn cubes"));
    assert!(names("scatter --frames 3 --dt 0.2").contains(r#""playback":"#));
}

#[test]
fn bad_flags_are_refused_by_name() {
    let folder = Folder::new();
    let wrong = [
        ("--dt", &["NaN", "-1", "inf", "-inf", "1e300", "soon", ""][..]),
        ("--threads", &["0", "-2", "1.5", "4097"]),
        ("--frames", &["-1", "many", "99999999999999999999"]),
        ("--simd", &["avx9"]),
        ("--size", &["0x5", "640", "-1x5", "8193x1", "1x2x3", "1.5x2"]),
        ("--frmes", &["1"]),
    ];
    for (flag, values) in wrong {
        values
            .iter()
            .for_each(|value| folder.assert_refused(&format!("wave {flag} {value}"), &[flag]));
    }
    folder.assert_refused("wvae", &["wvae", "wave"]);
}

#[test]
fn a_bad_scene_is_refused_with_its_place() {
    let folder = Folder::new();
    folder.assert_refused("wave --scene absent.toml", &["absent.toml"]);
    folder.write("typo.toml", &object("WaveGird = {}\nposition = 3"));
    folder.assert_refused("wave --scene typo.toml", &["typo.toml:3:1", "WaveGrid", "typo.toml:4:"]);
}

#[test]
fn an_unwritable_output_is_refused_before_the_run() {
    let folder = Folder::new();
    let endless = "rotate --frames 99999999999";
    folder.assert_refused(&format!("{endless} --dump no/state.json"), &["no/state.json"]);
    folder.assert_refused(&format!("{endless} --trace ."), &["folder"]);
    folder.assert_refused(&format!("{endless} --dump a.json --trace ./a.json"), &["overwrite"]);
    folder.write("one.toml", &object(""));
    folder.assert_refused(&format!("{endless} --scene one.toml --dump one.toml"), &["the scene"]);
    assert_eq!((folder.files(), folder.read("one.toml")), (vec!["one.toml".into()], object("")));
}

#[test]
fn a_failed_system_fails_the_run_and_keeps_the_old_file() {
    let folder = Folder::new();
    folder.write("bare.toml", &object(""));
    folder.write("state.json", "old");
    let arguments = "waypoints --scene bare.toml --dump state.json --json";
    folder.assert_refused(arguments, &["frame 1", "`follow`", "Waypoint"]);
    assert_eq!((folder.read("state.json").as_str(), folder.files().len()), ("old", 2));
}

#[test]
fn a_closed_standard_output_is_an_error_and_no_panic() {
    for arguments in ["rotate --frames 1 --json", "wave-objects --frames 0", ""] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Folder::new().command(arguments).stdout(writer).output().unwrap();
        assert_clean_failure(&output, &["Error"]);
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through_and_kept() {
    let folder = Folder::new();
    folder.write("real.json", "old");
    let link = folder.0.path().join("state.json");
    std::os::unix::fs::symlink("real.json", &link).unwrap();
    assert_eq!(folder.dump("rotate --frames 0").len(), 9);
    assert!(link.is_symlink() && folder.read("real.json").contains("Untagged"));
}
