//! What the tests share.

use std::fs;
use std::path::PathBuf;

use dotwork_assets::*;
use dotwork_ecs::*;

use crate::sample::{types, village};

/// An empty folder for one test.
pub fn folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("scene").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn bytes_of(world: &World) -> Vec<u8> {
    BakedScene::new(world, 0).unwrap().to_bytes()
}

pub fn reloaded(source: &World) -> World {
    let mut world = World::new();
    SceneFile::from_bytes(bytes_of(source)).unwrap().load_into(&mut world, &types()).unwrap();
    world.check_invariants();
    world
}

/// The plugin, with loads that take exactly one more update.
pub fn streaming() -> Streaming {
    Streaming::new(types()).pace(Pace::Delayed(1))
}

/// A world in which "village" is the sample scene.
pub fn game(plugin: Streaming) -> World {
    let mut world = World::new();
    world.set_error_policy(ErrorPolicy::Collect);
    world.add_plugin(plugin).unwrap();
    world.provide_scene("village", &BakedScene::new(&village(), 0).unwrap()).unwrap();
    world
}

pub fn blocking() -> LoadOptions {
    LoadOptions::default().blocking()
}

/// Loads only a scene's header, and gives the scene entity and the section entities.
pub fn open(world: &mut World, path: &str) -> (Entity, Vec<Entity>) {
    let scene = world.load_scene(path, blocking().auto_load(AutoLoad::Off));
    step(world, 1);
    (scene, world.scene_sections(scene))
}

pub fn step(world: &mut World, updates: usize) {
    (0..updates).for_each(|_| world.update(0.0));
    world.check_invariants();
}

pub fn all_named(world: &World, name: &str) -> Vec<Entity> {
    let has_name =
        |&entity: &Entity| world.try_get::<Name>(entity).is_some_and(|own| **own == *name);
    world.entities().filter(has_name).collect()
}

#[track_caller]
pub fn named(world: &World, name: &str) -> Entity {
    let found = all_named(world, name);
    assert_eq!(found.len(), 1, "entities named {name}");
    found[0]
}

pub fn states(world: &World, entities: &[Entity]) -> Vec<LoadState> {
    entities.iter().map(|&entity| world.scene_state(entity)).collect()
}

pub fn reports(world: &mut World) -> String {
    world.take_reports().iter().map(Report::to_string).collect()
}
