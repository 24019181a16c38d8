//! Whatever happens to the disk or the process, a save's or a scene's file is a whole one.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Instant, SystemTime};
use std::{env, thread};

use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_saves::*;

#[cfg(target_os = "linux")]
use crate::confined::{Lack, is_confined};
use crate::sample::{Gold, types};
use crate::support::*;

/// Holds the folder's path in the process that is to be killed.
const WRITER: &str = "DOTWORK_TEST_WRITER";
const KILLS: u32 = 60;

/// A game's save, its scene and the scene's prefab.
struct Files {
    save: Save,
    scene: BakedScene,
}

impl Files {
    /// A long name is quick to encode, so that a write spends its time on the disk.
    fn new(letter: &str, len: usize) -> Self {
        let mut world = World::with_pool(dotwork_jobs::Pool::new(1));
        let mut scene = BakedScene::new(&world, len as u64).unwrap();
        let root = world.spawn(Name::new(letter.repeat(len)));
        scene.add_prefab(PrefabRef::new("orc"), &world, root).unwrap();
        Self { save: Save::new(&mut world).unwrap(), scene }
    }

    fn write(&self, folder: &Path) -> [Result<(), String>; 2] {
        [
            self.save.write(folder.join("game.save")).map_err(|error| error.to_string()),
            self.scene.write(folder.join("level.scene")).map_err(|error| error.to_string()),
        ]
    }

    /// Writes them, and gives what the folder then holds.
    fn written(&self, folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
        assert_eq!(self.write(folder), [Ok(()), Ok(())]);
        contents(folder)
    }
}

fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    files.sort();
    files
}

#[test]
fn scn_16_a_kill_at_any_moment_leaves_a_scene_with_its_own_prefab_and_the_next_write_tidies_up() {
    let versions = [Files::new("a", 90_000), Files::new("b", 60_000)];
    if let Some(folder) = env::var_os(WRITER) {
        // It ends with its parent, even if that is killed.
        thread::spawn(|| std::process::exit(io::stdin().read(&mut [0]).map_or(1, |_| 0)));
        loop {
            versions.iter().flat_map(|files| files.write(folder.as_ref())).for_each(Result::unwrap);
            eprintln!("written");
        }
    }
    let (folder, start) = (folder("killed"), Instant::now());
    let whole = versions.each_ref().map(|files| files.written(&folder));
    let (round, mut littered) = (start.elapsed(), 0);
    // A scene's bytes say which prefab is its own, and that one's file must be there.
    let are_whole = || {
        let holds = |files: &[(PathBuf, Vec<u8>)], ending: &str| {
            let (path, bytes) =
                files.iter().find(|it| it.0.extension().unwrap() == ending).unwrap();
            fs::read(path).is_ok_and(|found| found == *bytes)
        };
        // The writer may go on to the next version between two looks.
        let has_scene =
            || whole.iter().any(|files| holds(files, "scene") && holds(files, "prefab"));
        let save = fs::read(folder.join("game.save")).unwrap();
        (0..100).any(|_| has_scene()) && whole.iter().flatten().any(|it| it.1 == save)
    };
    for kill in 0..KILLS {
        let mut writer = Command::new(env::current_exe().unwrap())
            .args(["--nocapture", "a_kill_at_any_moment"])
            .env(WRITER, &folder)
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
            assert!(are_whole(), "before kill {kill}");
        }
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert!(are_whole(), "after kill {kill}");
        littered += usize::from(contents(&folder).len() > 3);
    }
    assert!(littered > 0, "no kill came during a write");
    assert!(versions[0].written(&folder) == whole[0]);
}

#[test]
fn writers_that_share_a_folder_do_not_clear_away_each_others_work() {
    let (folder, files) = (folder("rivals"), Files::new("a", 100));
    let whole = files.written(&folder);
    let write = || (0..10).flat_map(|_| files.write(&folder)).for_each(Result::unwrap);
    thread::scope(|scope| _ = [(); 4].map(|()| scope.spawn(write)));
    assert_eq!(contents(&folder), whole);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported_and_changes_no_file() {
    if is_confined("a_full_disk", Lack::Disk) {
        let folder = folder("full");
        let before = Files::new("a", 100).written(&folder);
        let [save, scene] = Files::new("b", 90_000).write(&folder).map(Result::unwrap_err);
        assert!(save.contains("game.save") && save.contains("too large"), "{save}");
        assert!(scene.contains(".prefab") && scene.contains("too large"), "{scene}");

        // The prefab fits, and must wait for the scene, which does not.
        let (mut level, mut prefab) = (World::new(), World::new());
        level.spawn(Name::new("c".repeat(90_000)));
        let (mut scene, root) = (BakedScene::new(&level, 0).unwrap(), prefab.spawn(Gold(1)));
        scene.add_prefab(PrefabRef::new("orc"), &prefab, root).unwrap();
        let path = folder.join("level.scene");
        assert_eq!(scene.write(&path).unwrap_err().path(), Some(&*path));
        assert_eq!(contents(&folder), before);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_read_only_folder_is_reported_and_changes_no_file() {
    use std::os::unix::fs::PermissionsExt;
    if is_confined("a_read_only_folder", Lack::Privilege) {
        let folder = env::temp_dir().join(format!("dotwork-read-only-{}", std::process::id()));
        fs::create_dir(&folder).unwrap();
        let allow = |mode| fs::set_permissions(&folder, fs::Permissions::from_mode(mode)).unwrap();
        let before = Files::new("a", 10).written(&folder);
        allow(0o555);
        let (outcomes, after) = (Files::new("b", 20).write(&folder), contents(&folder));
        allow(0o755);
        fs::remove_dir_all(&folder).unwrap();
        assert_eq!(after, before);
        for error in outcomes.map(Result::unwrap_err) {
            assert!(error.contains("dotwork-read-only") && error.contains("denied"), "{error}");
        }
    }
}

/// Has the system answer this thread's requests to flush a file with the error `code`.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the standard library has no way to filter system calls")]
fn fail_flushes(code: i32) {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W};
    let step = |code: u32, k, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut steps = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JEQ | BPF_K, libc::SYS_fsync as u32, 1),
        step(BPF_RET | BPF_K, libc::SECCOMP_RET_ERRNO | code as u32, 0),
        step(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: both calls have the arguments that `prctl` documents, and `filter` points at its steps.
    let outcomes = unsafe {
        [
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize),
            libc::prctl(
                libc::PR_SET_SECCOMP,
                libc::SECCOMP_MODE_FILTER as usize,
                &raw const filter,
            ),
        ]
    };
    assert_eq!(outcomes, [0, 0], "{}", io::Error::last_os_error());
}

#[test]
#[cfg(target_os = "linux")]
fn scn_17_a_file_system_that_cannot_flush_is_written_to_but_a_failed_flush_is_an_error() {
    let write_with = |code| {
        let folder = folder("unflushed");
        let write = || {
            fail_flushes(code);
            Files::new("a", 10).write(&folder)
        };
        (thread::scope(|scope| scope.spawn(write).join().unwrap()), contents(&folder).len())
    };
    for code in [libc::EINVAL, libc::ENOTSUP, libc::ENOSYS, libc::ENOTTY] {
        assert_eq!(write_with(code), ([Ok(()), Ok(())], 3), "error {code}");
    }
    for code in [libc::EIO, libc::ENOSPC] {
        assert!(matches!(write_with(code), ([Err(_), Err(_)], 0)), "error {code}");
    }
}

#[test]
fn a_folder_a_missing_folder_and_a_read_only_file_are_refused() {
    let (folder, files) = (folder("refusals"), Files::new("a", 10));
    let before = files.written(&folder);
    let path = folder.join("game.save");
    let writable = path.metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&path, read_only).unwrap();
    for path in [folder.join("no/game.save"), folder.clone(), folder.join("new/"), path.clone()] {
        let error = Files::new("b", 10).save.write(&path).unwrap_err();
        assert!(matches!(error.kind(), SaveErrorKind::Io(..)) && error.path() == Some(&path));
    }
    fs::set_permissions(&path, writable).unwrap();
    assert_eq!(contents(&folder), before);
}

#[test]
#[cfg(unix)]
fn a_link_survives_and_its_file_is_written_even_if_it_is_new() {
    let (folder, files) = (folder("links"), Files::new("a", 10));
    std::os::unix::fs::symlink("slot-1", folder.join("game.save")).unwrap();
    for _ in 0..2 {
        files.written(&folder);
        assert!(folder.join("game.save").is_symlink());
        assert_eq!(fs::read(folder.join("slot-1")).unwrap(), files.save.to_bytes().unwrap());
    }
}

#[test]
fn a_save_that_is_replaced_while_it_is_read_is_one_version_or_the_other() {
    let path = folder("rewritten").join("game.save");
    let saves = ["a", "b"].map(|letter| Files::new(letter, 90_000).save);
    let whole = saves.each_ref().map(|save| save.to_bytes().unwrap());
    saves[0].write(&path).unwrap();
    thread::scope(|scope| {
        let writer = scope.spawn(|| (1..40).for_each(|turn| saves[turn % 2].write(&path).unwrap()));
        while !writer.is_finished() {
            assert!(whole.contains(&Save::open(&path).unwrap().to_bytes().unwrap()));
        }
    });
    assert!(Save::open(&path).unwrap().to_bytes().unwrap() == whole[1]);
}

/// Scenes of one layout, so that each frame of one is valid in another.
fn level(gold: u32) -> BakedScene {
    let mut world = World::new();
    world.spawn(Gold(gold));
    world.spawn((Gold(gold), Section(1)));
    BakedScene::new(&world, 0).unwrap()
}

/// Streams section 0, lets `meddle` at the file, and asks for section 1. Gives all the gold.
fn stream_around(name: &str, meddle: impl FnOnce(&Path)) -> (Vec<u32>, String) {
    let (path, mut world) = (folder(name).join("level.scene"), game(streaming()));
    level(1).write(&path).unwrap();
    // The system's clock for files may not have moved on by the time of the next write.
    File::options().write(true).open(&path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let (_, sections) = open(&mut world, path.to_str().unwrap());
    world.add(sections[0], RequestLoad).unwrap();
    step(&mut world, 3);
    meddle(&path);
    world.add(sections[1], RequestLoad).unwrap();
    step(&mut world, 3);
    (world.query::<&Gold>().into_iter().map(|gold| gold.0).collect(), reports(&mut world))
}

#[test]
fn a_scene_that_is_replaced_or_deleted_in_mid_load_goes_on_as_it_was() {
    let as_it_was = (vec![1, 1], String::new());
    assert_eq!(stream_around("replaced", |path| level(2).write(path).unwrap()), as_it_was);
    assert_eq!(stream_around("deleted", |path| fs::remove_file(path).unwrap()), as_it_was);
}

#[test]
fn a_scene_that_is_overwritten_or_truncated_in_mid_load_is_never_mixed_with_another() {
    let other = level(2).to_bytes();
    for bytes in [&other[..], &other[..other.len() - 1], &[]] {
        let (gold, report) = stream_around("overwritten", |path| fs::write(path, bytes).unwrap());
        assert_eq!(gold, [1]);
        assert!(report.contains("level.scene") && report.contains("overwritten"), "{report}");
    }
    let (path, mut world) = (folder("overwritten").join("level.scene"), World::new());
    level(1).write(&path).unwrap();
    let file = SceneFile::open(&path).unwrap();
    fs::write(&path, &other[..other.len() - 1]).unwrap();
    let error = file.load_into(&mut world, &types()).unwrap_err();
    assert_eq!((error.kind(), world.entity_count()), (&SceneErrorKind::Overwritten, 0));
}
