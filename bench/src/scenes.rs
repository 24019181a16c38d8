//! Loading a baked scene.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{env, fs, process};

use bench_harness::{Contender, Library, Roster, Setup, Style, Workload};
use dotwork::prelude::*;
use dotwork::scene::{BakedScene, ComponentTypes, SceneFile};

use crate::components::*;

pub fn register(roster: &mut Roster) {
    roster.add(Workload::SceneLoad1m, Library::Dotwork, Style::Plain, load);
    roster.add(Workload::SceneLoad1m, Library::Limit, Style::Tuned, read);
}

fn types() -> ComponentTypes {
    ComponentTypes::new().with::<Parts>()
}

/// A baked scene of bodies in a temporary file, which writing has left in the system's cache.
struct Level(PathBuf);

impl Level {
    fn new(setup: Setup) -> Self {
        static LEVELS: AtomicU32 = AtomicU32::new(0);
        let name =
            format!("dotwork-bench-{}-{}.scene", process::id(), LEVELS.fetch_add(1, Relaxed));
        let (path, world) = (env::temp_dir().join(name), filled(setup));
        let written = BakedScene::new(&world, 0).and_then(|scene| scene.write(&path));
        written.expect("the temporary folder is writable");
        Self(path)
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// Each step frees the last step's result and then makes its own, as the limit does.
fn load(setup: Setup) -> Contender {
    let (level, types) = (Level::new(setup), types());
    let step = move |world: &mut World, _| {
        *world = empty(setup);
        let loaded = SceneFile::open(&level.0).and_then(|file| file.load_into(world, &types));
        loaded.expect("the file was just written");
    };
    Contender::new(World::new(), step, report)
}

fn read(setup: Setup) -> Contender {
    let level = Level::new(setup);
    let step = move |bytes: &mut Vec<u8>, _| {
        *bytes = Vec::new();
        *bytes = fs::read(&level.0).expect("the file was just written");
    };
    Contender::new(Vec::new(), step, |bytes, check| {
        let mut world = World::new();
        if !bytes.is_empty() {
            let file = SceneFile::from_bytes(bytes.clone());
            file.and_then(|file| file.load_into(&mut world, &types())).expect("all was read");
        }
        report(&mut world, check);
    })
}
