//! Patching a running world.

use std::time::Duration;

use dotwork_bake::{BakeError, Patch, Phase, SceneSource};
use dotwork_ecs::{Query, World};
use dotwork_editor::LiveBake;
use dotwork_transform::LocalTransform;

use crate::game::*;
use crate::support::{Folder, objects};

struct Game {
    world: World,
    live: LiveBake,
    /// Dropped last, since Windows may not remove a folder that is being watched.
    folder: Folder,
}

impl Game {
    fn start(folder: Folder, list: &[(&str, &str)]) -> Self {
        folder.write("scene.toml", objects(list));
        let (source, mut world) = (SceneSource::file(folder.path("scene.toml")), World::new());
        let live = LiveBake::start(&baking(), &source, &mut world).unwrap();
        Self { folder, world, live }
    }

    fn edit(&mut self, list: &[(&str, &str)]) -> Result<Patch, BakeError> {
        self.folder.write("scene.toml", objects(list));
        self.live.reload(&mut self.world)
    }

    /// Polls until an outcome is accepted. The limit only keeps a failure from hanging.
    fn poll_until(&mut self, is_done: impl Fn(Result<Patch, BakeError>, &World) -> bool) {
        for _ in 0..12_000 {
            if self.live.poll(&mut self.world).is_some_and(|outcome| is_done(outcome, &self.world))
            {
                return;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("the edit was never noticed");
    }
}

#[test]
fn bak_17_only_differences_are_patched_and_survivors_keep_their_handles() {
    let a = |gold| format!("Gold = {gold}\nExtras = ['none']");
    let mut game =
        Game::start(Folder::new(), &[("A", &a(1)), ("B", "Gold = 2"), ("C", "Gold = 3")]);
    let handles = ["A", "A+0", "B"].map(|name| named(&game.world, name));
    game.world.set(handles[0], LocalTransform::from_scale(9.0)).unwrap();
    game.world.add(handles[0], Note("added by the game".into())).unwrap();
    game.world.set(handles[2], Gold(77)).unwrap();

    let patch = game.edit(&[("D", "Aim = 'A'"), ("B", "Gold = 2"), ("A", &a(5))]).unwrap();
    assert_eq!([patch.bakers_run, patch.created, patch.changed, patch.destroyed], [2, 1, 1, 1]);
    let world = &game.world;
    assert_eq!(names(world), ["A", "A+0", "B", "D"]);
    assert_eq!(["A", "A+0", "B"].map(|name| named(world, name)), handles);
    assert_eq!([get::<Gold>(world, "A").0, get::<Gold>(world, "B").0], [5, 77]);
    assert_eq!(get::<LocalTransform>(world, "A").scale, 9.0);
    assert!(world.has::<Note>(handles[0]));
    assert_eq!(get::<Target>(world, "D").0, handles[0]);
}

#[test]
fn bak_17_what_the_game_destroyed_stays_destroyed() {
    let mut game = Game::start(Folder::new(), &[("A", "Gold = 1")]);
    game.world.despawn(named(&game.world, "A"));
    assert_eq!(game.edit(&[("A", "Gold = 2")]).unwrap().changed, 0);
    assert_eq!(game.world.entity_count(), 0);
}

#[test]
fn bak_17_what_a_baking_system_writes_is_patched_too() {
    fn total(purses: Query<&Gold>, mut notes: Query<&mut Note>) {
        let sum: u32 = purses.iter().map(|gold| gold.0).sum();
        notes.iter_mut().for_each(|note| note.0 = sum.to_string());
    }
    let (folder, mut world) = (Folder::new(), World::new());
    let save =
        |gold| folder.write("scene.toml", objects(&[("Sum", "Survey = 'local'"), ("A", gold)]));
    let source = SceneSource::file(save("Gold = 1").path("scene.toml"));
    let baking = baking().system(Phase::Default, total);
    let mut live = LiveBake::start(&baking, &source, &mut world).unwrap();
    save("Gold = 2");
    let patch = live.reload(&mut world).unwrap();
    assert_eq!((patch.bakers_run, patch.changed), (1, 2));
    assert_eq!(get::<Note>(&world, "Sum").0, "2");
}

#[test]
fn a_saved_streamed_prefab_is_what_the_next_request_loads() {
    let folder = Folder::new();
    folder.write("orc.toml", objects(&[("Orc", "Gold = 1")]));
    let mut game = Game::start(folder, &[("A", "Stream = 'orc.toml'")]);
    game.folder.write("orc.toml", objects(&[("Orc", "Gold = 2")]));
    game.poll_until(|patch, _| patch.is_ok());
    let prefab = get::<Later>(&game.world, "A").0.clone();
    let orc = request(&mut game.world, prefab);
    assert_eq!(game.world.get::<Gold>(orc).unwrap().0, 2);
}

#[test]
fn a_live_world_starts_with_the_hash_of_a_loaded_one() {
    let list =
        [("A", "Gold = 1\nAim = 'C'"), ("B", "parent = 'A'\nLight = {}"), ("C", "Count = 2")];
    let mut loaded = World::new();
    baking().load(&source(&list), &mut loaded).unwrap();
    assert_eq!(Game::start(Folder::new(), &list).world.state_hash(), loaded.state_hash());
}

#[test]
fn a_broken_edit_changes_nothing_and_is_caught_up_with_when_mended() {
    let mut game = Game::start(Folder::new(), &[("A", "Gold = 1"), ("B", "")]);
    let before = game.world.state_hash();
    for broken in ["Gold = = 2", "Gld = 2", "Survey = 'wrong'", "Stream = 'absent.toml'"] {
        let error = game.edit(&[("A", "Gold = 2"), ("B", broken)]).unwrap_err().to_string();
        assert!(error.contains("scene.toml:6:"), "{error}");
        assert_eq!(game.world.state_hash(), before);
    }
    assert!(game.edit(&[]).unwrap_err().to_string().contains("the file has no objects"));
    assert_eq!(game.world.state_hash(), before);
    game.edit(&[("A", "Gold = 2"), ("B", "")]).unwrap();
    assert_eq!(get::<Gold>(&game.world, "A").0, 2);
}

#[test]
fn polling_notices_saved_prefabs_assets_and_files_that_were_missing() {
    let folder = Folder::new();
    folder.write("units/orc.toml", objects(&[("Orc", "Gold = 1")])).write("text/note.txt", "old");
    let mut game =
        Game::start(folder, &[("A", "prefab = 'units/orc.toml'\nText = 'text/note.txt'")]);

    // Many editors write a new file and rename it over the old one.
    game.folder.write("units/.saving", objects(&[("Orc", "Gold = 2")]));
    std::fs::rename(game.folder.path("units/.saving"), game.folder.path("units/orc.toml")).unwrap();
    game.poll_until(|patch, world| {
        patch.unwrap().bakers_run == 1 && get::<Gold>(world, "Orc").0 == 2
    });

    game.folder.write("text/note.txt", "new");
    game.poll_until(|_, world| get::<Note>(world, "A").0 == "new");

    game.folder.write("scene.toml", objects(&[("A", "prefab = 'later/elf.toml'")]));
    game.poll_until(|patch, _| patch.is_err());
    game.folder.write("later/elf.toml", objects(&[("Elf", "Gold = 3")]));
    game.poll_until(|_, world| names(world) == ["Elf"]);
}

#[test]
fn polling_notices_a_change_that_sends_no_event() {
    let folder = Folder::new();
    folder.write("art/units/orc.toml", objects(&[("Orc", "Gold = 1")]));
    std::fs::create_dir_all(folder.path("next/units")).unwrap();
    let mut game = Game::start(folder, &[("A", "prefab = 'art/units/orc.toml'")]);

    // A write through another name is an event in that name's folder, which is not watched.
    let path = |name| game.folder.path(name);
    std::fs::hard_link(path("art/units/orc.toml"), path("next/units/link.toml")).unwrap();
    game.folder.write("next/units/link.toml", objects(&[("Orc", "Gold = 333")]));
    game.poll_until(|_, world| get::<Gold>(world, "Orc").0 == 333);
}
