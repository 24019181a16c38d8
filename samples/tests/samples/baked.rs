//! `--bake`, baked files for `--scene`, and `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use dotwork::prelude::*;
use dotwork_samples::{prefabs, respawn, scenes};

use crate::command_line::Folder;
use crate::support::{object, start};

#[test]
fn a_baked_scene_runs_with_its_prefabs_and_no_sources() {
    let folder = Folder::new();
    assert_eq!(folder.run("towers --bake level.scene"), (String::new(), String::new()));
    let bytes = |file| fs::read(folder.0.path().join(file)).unwrap();
    folder.run("towers --threads 1 --bake again.bin");
    assert_eq!(bytes("level.scene"), bytes("again.bin"));

    let expected = folder.summary("towers --frames 70");
    assert!(expected["entities"].as_u64().unwrap() > 6);
    for file in ["level.scene", "again.bin"] {
        let arguments = format!("towers --frames 70 --scene {file}");
        assert_eq!(folder.summary(&arguments)["hash"], expected["hash"]);
        assert_eq!(folder.run(&format!("{arguments} --headless")).1, "");
    }
}

#[test]
fn a_moved_program_has_a_copy_of_every_scene() {
    let (mut folders, mut on_disk) = (vec![scenes::path("")], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() { &mut folders } else { &mut on_disk }.push(path);
        }
    }
    on_disk.retain(|path| path.extension().is_some_and(|ending| ending == "toml"));
    on_disk.retain(|path| scenes::FILES.iter().all(|(name, _)| scenes::path(name) != *path));
    assert!(on_disk.is_empty(), "add {on_disk:?} to `scenes::FILES`");

    for (app, file) in [(prefabs::app as fn() -> _, "prefabs.toml"), (respawn::app, "respawn.toml")]
    {
        let [from_disk, built_in] =
            [app(), app().scene_source(scenes::built_in(file))].map(|app| {
                let mut app = start(app, 0.5);
                app.step(12).unwrap();
                app.world().state_hash().unwrap()
            });
        assert_eq!(from_disk, built_in, "{file}");
    }
}

#[test]
fn a_cut_or_foreign_baked_file_is_refused() {
    let folder = Folder::new();
    folder.run("rotate --bake level.scene");
    assert!(folder.run("wave --frames 1 --scene level.scene").1.contains("`level.scene` is stale"));
    let bytes = fs::read(folder.0.path().join("level.scene")).unwrap();
    for length in [0, 3, bytes.len() / 2, bytes.len() - 1] {
        for name in ["cut.scene", "cut.bin", "cut"] {
            fs::write(folder.0.path().join(name), &bytes[..length]).unwrap();
            folder.assert_refused(&format!("rotate --scene {name}"), &[name, "cut short"]);
        }
    }
    folder.assert_refused("rotate --scene level.scene --bake b.scene", &["--bake", ".toml"]);
    folder.assert_refused("rotate --scene level.scene --watch", &["--watch", ".toml"]);
}

#[test]
fn baking_never_spoils_a_source_or_an_earlier_result() {
    let folder = Folder::new();
    folder.write("typo.toml", &object("RotationSped = {}"));
    folder.write("level.scene", "old");
    folder.assert_refused("rotate --scene typo.toml --bake level.scene", &["typo.toml:3:1"]);
    folder.assert_refused("rotate --bake typo.toml", &["typo.toml", ".scene"]);
    folder.assert_refused("rotate --bake no/level.scene", &["no/level.scene"]);
    folder.assert_refused("rotate --bake level.scene --json", &["--json"]);
    assert_eq!(folder.read("level.scene"), "old");
    assert_eq!(folder.read("typo.toml"), object("RotationSped = {}"));
}

#[test]
fn bak_25_no_output_flag_overwrites_a_file_that_the_scene_uses() {
    let folder = Folder::new();
    let level = object("prefab = 'rock.toml'\nCarousel = { prefabs = ['orc.toml'], interval = 1 }");
    folder.write("level.toml", &level);
    folder.write(
        "rock.toml",
        &object("MeshRenderer = { mesh = 'cube', material.shader = 'rock.wgsl' }"),
    );
    folder.write(
        "orc.toml",
        &object("MeshRenderer.mesh = 'cube'\nMaterialOverride.file = 'green.txt'"),
    );
    folder.write("rock.wgsl", "// The standard surface.");
    folder.write("green.txt", "color = '#0f0'");
    folder.run("respawn --scene level.toml --bake level.scene");
    let baked = dotwork::scene::SceneFile::open(folder.0.path().join("level.scene")).unwrap();
    let prefab = baked.prefab_files().next().unwrap();

    let sources =
        ["rock.toml", "./rock.wgsl", "orc.toml", "green.txt"].map(|file| ("level.toml", file));
    for (scene, file) in
        sources.into_iter().chain([("level.scene", prefab.file_name().unwrap().to_str().unwrap())])
    {
        let before = fs::read(folder.0.path().join(file)).unwrap();
        for flag in ["--dump", "--save", "--report", "--trace", "--watch --dump", "--bake"] {
            let reason =
                if scene == "level.scene" || flag == "--bake" { "" } else { "would overwrite" };
            folder.assert_refused(
                &format!("respawn --frames 1 --scene {scene} {flag} {file}"),
                &[reason],
            );
            assert_eq!(fs::read(folder.0.path().join(file)).unwrap(), before, "{flag} {file}");
        }
    }
}

/// Ends an endless run, even if the test fails.
struct Endless(Child);

impl Drop for Endless {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn a_watched_scene_follows_edits_and_survives_a_broken_one() {
    let folder = Folder::new();
    let spinner = |speed: &str| object(&format!("RotationSpeed.degrees_per_second = {speed}"));
    folder.write("level.toml", &spinner("10"));
    let mut command = folder.command("rotate --scene level.toml --watch");
    let mut run = Endless(command.stderr(Stdio::piped()).spawn().unwrap());

    let (errors, (sender, lines)) = (BufReader::new(run.0.stderr.take().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        errors.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let wait_for = |text: &str| {
        while !lines.recv_timeout(Duration::from_secs(60)).expect(text).contains(text) {}
    };
    let save = |text: &str| {
        folder.write("draft", text);
        fs::rename(folder.0.path().join("draft"), folder.0.path().join("level.toml")).unwrap();
    };

    wait_for("watching");
    save(&spinner("'fast'"));
    wait_for("level.toml:3:");
    save(&(spinner("20") + "[[object]]\nname = 'Other'\nRedTag = {}"));
    wait_for("1 created, 1 changed, 0 destroyed");
}
