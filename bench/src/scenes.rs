//! Loading a baked scene.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::rc::Rc;
use std::{env, process};

use bench_harness::{Column, Contender, Library, Roster, Setup, Style, Workload};
use dotwork::prelude::*;
use dotwork::scene::{BakedScene, ComponentTypes, SceneFile};

use crate::components::*;

const WRITTEN: &str = "the file was just written";

/// Both read the same file, which is baked once: a process measures at one size.
pub fn register(roster: &mut Roster) {
    let shared = Rc::new(OnceCell::new());
    let mut add = |library, style, build: fn(Setup, Rc<Level>) -> Contender| {
        let shared = Rc::clone(&shared);
        roster.add(Workload::SceneLoad1m, library, style, move |setup| {
            build(setup, Rc::clone(shared.get_or_init(|| Rc::new(Level::new(setup)))))
        });
    };
    add(Library::Dotwork, Style::Plain, load);
    add(Library::Limit, Style::Tuned, read);
}

fn types() -> ComponentTypes {
    ComponentTypes::new().with::<Parts>()
}

/// A baked scene of bodies in a temporary file, which writing has left in the system's cache.
struct Level(PathBuf);

impl Level {
    fn new(setup: Setup) -> Self {
        let name = format!("dotwork-bench-{}.scene", process::id());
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

fn load(setup: Setup, level: Rc<Level>) -> Contender {
    let types = types();
    let step = move |world: &mut World, _| {
        let loaded = SceneFile::open(&level.0).and_then(|file| file.load_into(world, &types));
        loaded.expect(WRITTEN);
    };
    Contender::new(empty(setup), step, report)
}

/// Into fresh huge pages, which is what dotwork's columns get.
fn read(_: Setup, level: Rc<Level>) -> Contender {
    let step = move |bytes: &mut Option<Column<u8>>, _| {
        let mut file = File::open(&level.0).expect(WRITTEN);
        let len = file.metadata().expect(WRITTEN).len() as usize;
        file.read_exact(bytes.insert(Column::zeroed(len))).expect(WRITTEN);
    };
    Contender::new(None, step, |bytes, check| {
        let mut world = World::new();
        if let Some(bytes) = bytes {
            let file = SceneFile::from_bytes(bytes.to_vec());
            file.and_then(|file| file.load_into(&mut world, &types())).expect("all was read");
        }
        report(&mut world, check);
    })
}
