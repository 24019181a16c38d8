//! The library's own types in files of the first release, which every later release must open.
//!
//! If one of these fails, keep the files and undo the change. A new type or system needs only a new
//! line in `stored.txt`.

mod library;

use std::collections::BTreeSet;
use std::fs;

use dotwork::describe::{Shape, Value};
use dotwork::ecs::{ChunkRef, OfSystem};
use dotwork::prelude::*;
use dotwork::scene::SceneFile;

/// The time, and each component of each entity in the chunks that are `wanted`.
fn contents(world: &World, wanted: fn(&ChunkRef) -> bool) -> Result<BTreeSet<String>> {
    let mut lines = BTreeSet::from([Value::of(&world.time())?.to_string()]);
    for chunk in world.chunks().filter(wanted) {
        for component in chunk.types() {
            // A shared component has one value for all rows.
            let values = chunk.values(component)?;
            let rows = chunk.entities().iter().zip(values.iter().cycle());
            lines.extend(rows.map(|(entity, value)| format!("{entity} {component} {value}")));
        }
    }
    Ok(lines)
}

#[track_caller]
fn assert_same(stored: &BTreeSet<String>, today: &BTreeSet<String>) {
    let (lost, new) = (stored - today, today - stored);
    assert!(stored == today, "only as stored: {lost:#?}\nonly today: {new:#?}");
}

#[test]
fn a_baked_scene_of_the_first_release_loads_with_its_values() -> Result {
    let (mut loaded, mut moved) = (World::new(), World::new());
    let file = SceneFile::open("tests/app/formats/library-1.scene")?;
    file.load_into(&mut loaded, &library::types())?;
    moved.move_from(&mut library::level()?);
    assert_same(&contents(&loaded, |_| true)?, &contents(&moved, |_| true)?);
    Ok(())
}

#[test]
fn a_save_of_the_first_release_loads_with_its_values_and_plays_on() -> Result {
    let (mut resumed, mut straight) = (library::program()?, library::game()?);
    resumed.load("tests/app/formats/library-1.save")?;
    for frames in [0, 5] {
        resumed.step(frames)?;
        straight.step(frames)?;
        let [stored, today] = [&resumed, &straight].map(|app| app.world());

        // Another version of Rapier may give a body other bits.
        let has_no_body = |chunk: &ChunkRef| chunk.get::<Body>().is_none();
        assert_same(&contents(stored, has_no_body)?, &contents(today, has_no_body)?);
        let speed = |world: &World| world.singleton::<Velocity>().map(|it| it.linear);
        assert!(speed(stored)?.distance(speed(today)?) < 0.05);
    }
    Ok(())
}

/// It covers what the files happen to have no value of, such as the other variants of an enum.
#[test]
fn stored_types_keep_their_names_and_fields() -> Result {
    let (mut game, mut types) = (library::game()?, library::types().with::<OfSystem>());
    types.extend(game.world().chunks().flat_map(|chunk| chunk.types()));
    let outline = game.world_mut().outline()?;

    let line =
        |kind, name: &str, shape: Shape| format!("{kind} {name} {:016x}", shape.fingerprint());
    let mut today = BTreeSet::from([line("clock", "Time", Time::shape())]);
    today.extend(types.iter().map(|of| line("component", of.name(), of.shape())));
    today.extend(outline.resources.into_iter().map(|of| line("resource", &of.name, of.shape)));
    for system in outline.systems {
        today.insert(format!("system {}", system.name));
        for value in system.values {
            today.insert(line("state", &format!("{}.{}", system.name, value.name), value.shape));
        }
    }

    let stored = fs::read_to_string("tests/app/formats/stored.txt")?;
    assert_same(&stored.lines().map(Into::into).collect(), &today);
    Ok(())
}
