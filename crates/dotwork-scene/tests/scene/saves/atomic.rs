//! A save's file is always a whole one.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs, thread};

use dotwork_ecs::*;
use dotwork_scene::*;

use crate::sample::Gold;
use crate::support::folder;

/// Holds the file's path in the process that is to be killed.
const WRITER: &str = "DOTWORK_TEST_SAVE_WRITER";
const KILLS: u32 = 60;

/// Long, and quick to encode, so that a write spends its time on the disk.
#[derive(Component, Clone)]
struct Diary(String);

fn save_of(letter: &str, len: usize) -> Save {
    let mut world = World::with_pool(dotwork_jobs::Pool::new(1));
    world.spawn(Diary(letter.repeat(len)));
    Save::new(&mut world).unwrap()
}

#[test]
fn a_process_that_is_killed_at_any_moment_leaves_the_old_save_or_the_new() {
    let saves = [save_of("a", 90_000), save_of("b", 60_000)];
    if let Some(path) = env::var_os(WRITER) {
        // It ends with its parent, even if that is killed.
        thread::spawn(|| std::process::exit(io::stdin().read(&mut [0]).map_or(1, |_| 0)));
        loop {
            saves.iter().for_each(|save| save.write(&path).unwrap());
            eprintln!("written");
        }
    }
    let path = folder("killed").join("game.save");
    let whole = saves.each_ref().map(|save| save.to_bytes().unwrap());
    let start = Instant::now();
    saves.iter().for_each(|save| save.write(&path).unwrap());
    let round = start.elapsed();

    for kill in 0..KILLS {
        let mut writer = Command::new(env::current_exe().unwrap())
            .args(["--nocapture", "a_process_that_is_killed_at_any_moment"])
            .env(WRITER, &path)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(writer.stderr.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "written");
        // The moments are spread over a round. What a read finds is what a kill would leave.
        let start = Instant::now();
        while start.elapsed() < round * kill / KILLS {
            assert!(whole.contains(&fs::read(&path).unwrap()), "before kill {kill}");
        }
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert!(whole.contains(&fs::read(&path).unwrap()), "after kill {kill}");
    }
}

#[test]
fn a_write_leaves_only_its_file_and_a_failed_one_leaves_nothing() {
    let (folder, mut world) = (folder("writes"), World::new());
    world.spawn(Gold(1));
    let save = Save::new(&mut world).unwrap();
    for _ in 0..2 {
        save.write(folder.join("game.save")).unwrap();
    }
    for path in [folder.join("no/game.save"), folder.clone()] {
        let error = save.write(&path).unwrap_err();
        assert!(matches!(error.kind(), SaveErrorKind::Io(..)) && error.path() == Some(&path));
    }
    assert!(fs::read_dir(&folder).unwrap().map(|of| of.unwrap().file_name()).eq(["game.save"]));
}
