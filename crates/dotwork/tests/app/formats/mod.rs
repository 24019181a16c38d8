//! The library's own types in files of the first release, which every later release must open.
//!
//! If a file does not load, keep the file, and give the changed type a default, an alias or a migration
//! in its `StoredLayer`. `stored.txt` lists the current types, so that none changes unnoticed.

mod library;
mod variants;
mod views;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use dotwork::describe::{Shape, Value};
use dotwork::ecs::{ChunkRef, OfSystem};
use dotwork::navigation::NavigationComponents;
use dotwork::prelude::*;
use dotwork::scene::graphics::DrawTable;
use dotwork::scene::{FromSection, SceneFile};
use dotwork::terrain::TerrainComponents;

use views::Source;

/// The time, and each component of each entity in the chunks that are `wanted`. A load turns cameras
/// and lights round, so their transforms are compared by the picture that they give.
fn contents(
    world: &World,
    source: Source,
    wanted: fn(&ChunkRef) -> bool,
) -> Result<BTreeSet<String>> {
    let mut lines = BTreeSet::from([Value::of(&world.time())?.to_string()]);
    for chunk in world.chunks().filter(wanted) {
        for component in chunk.types() {
            // A shared component has one value for all rows.
            let values = chunk.values(component)?;
            for (&entity, value) in chunk.entities().iter().zip(values.iter().cycle()) {
                lines.extend(match views::is_turned_by_a_load(world, entity, component) {
                    true => views::picture(world, entity, source),
                    false => Some(format!("{entity} {component} {value}")),
                });
            }
        }
    }
    let ids = current_ids(world)?;
    let renamed = |line: String| ids.iter().fold(line, |line, (old, new)| line.replace(old, new));
    Ok(lines.into_iter().map(renamed).collect())
}

/// Each id in a table, with the id of its contents today. A table keeps its ids when it is migrated.
fn current_ids(world: &World) -> Result<BTreeMap<String, String>> {
    let mut ids = BTreeMap::new();
    for table in world.chunks().filter_map(|chunk| chunk.get::<DrawTable>()) {
        for id in table.mesh_ids() {
            let today = MeshId::in_table(table.mesh(id).unwrap());
            ids.insert(Value::of(&id)?.to_string(), Value::of(&today)?.to_string());
        }
        for id in table.material_ids() {
            let today = MaterialId::in_table(table.materials(id).unwrap());
            ids.insert(Value::of(&id)?.to_string(), Value::of(&today)?.to_string());
        }
    }
    Ok(ids)
}

/// The same contents, with each handle replaced by a label for what its entity holds, and children
/// sorted. The code that wrote the files gives handles, and lists children, in another order today.
fn relabelled(lines: BTreeSet<String>) -> BTreeSet<String> {
    let mut entities = BTreeMap::<&str, Vec<&str>>::new();
    for (handle, line) in lines.iter().filter_map(|line| line.split_once(' ')) {
        entities.entry(handle).or_default().push(line);
    }
    let describe = |lines: &[&str], label: &dyn Fn(&str) -> String| {
        let parts = lines.iter().flat_map(|line| {
            let labelled = |it| if entities.contains_key(it) { label(it) } else { it.into() };
            let mut parts = Vec::from_iter(line.split('"').map(labelled));
            if line.starts_with("Child ") {
                parts.sort();
            }
            parts
        });
        parts.collect::<Vec<_>>().join(" ")
    };
    let label = |handle: &str| format!("<{}>", describe(&entities[handle], &|_| String::new()));
    let mut all = Vec::from_iter(entities.values().map(|lines| describe(lines, &label)));
    all.sort();
    all.chunk_by(|a, b| a == b).map(|same| format!("{} of {}", same.len(), same[0])).collect()
}

#[track_caller]
fn assert_same(stored: &BTreeSet<String>, today: &BTreeSet<String>) {
    let (lost, new) = (stored - today, today - stored);
    assert!(stored == today, "only as stored: {lost:#?}\nonly today: {new:#?}");
}

#[track_caller]
fn assert_scene_holds(path: &str, mut level: World) -> Result {
    let (mut loaded, mut moved) = (World::new(), World::new());
    SceneFile::open(path)?.load_into(&mut loaded, &library::types())?;
    moved.move_from(&mut level);
    let stored = contents(&loaded, Source::File, |_| true)?;
    assert_same(&relabelled(stored), &relabelled(contents(&moved, Source::Code, |_| true)?));
    Ok(())
}

/// Runs frames. A load may report once more the bodies that were refused before the save.
fn play(app: &mut RunningApp, frames: u64) -> Result {
    (0..frames).try_for_each(|_| match app.step(1) {
        Err(error) if error.to_string().contains("physics leaves out") => Ok(()),
        outcome => outcome,
    })
}

/// The settings and the velocity of each body, in an order that does not depend on handles.
fn bodies(world: &World) -> Vec<(String, Vec3)> {
    let describe = |entity| {
        let (name, collider) = (world.try_get::<Name>(entity), world.try_get::<Collider>(entity));
        let settings = format!("{name:?} {:?} {collider:?}", world.try_get::<Body>(entity)?);
        Some((settings, world.try_get::<Velocity>(entity).map_or(Vec3::ZERO, |it| it.linear)))
    };
    let mut all = Vec::from_iter(world.entities().filter_map(describe));
    all.sort_by(|left, right| left.0.cmp(&right.0));
    all
}

/// Loads a save into `resumed`, and compares it with `straight` now and five frames later.
#[track_caller]
fn assert_save_plays_as(path: &str, mut resumed: RunningApp, mut straight: RunningApp) -> Result {
    resumed.load(path)?;
    for frames in [0, 5] {
        play(&mut resumed, frames)?;
        straight.step(frames)?;
        let [stored, today] = [&resumed, &straight].map(|app| app.world());

        // Another version of Rapier may give a body, and so its parts, other bits.
        let has_no_body = |chunk: &ChunkRef| {
            let is_part = chunk.get::<Collider>().is_some() && chunk.get::<Parent>().is_some();
            chunk.get::<Body>().is_none() && !is_part
        };
        let loaded = contents(stored, Source::File, has_no_body)?;
        assert_same(&relabelled(loaded), &relabelled(contents(today, Source::Code, has_no_body)?));
        let [stored, today] = [stored, today].map(bodies);
        assert_eq!(stored.len(), today.len());
        for ((stored, old_speed), (today, speed)) in stored.iter().zip(&today) {
            assert_eq!(stored, today);
            assert!(old_speed.distance(*speed) < 0.05, "{today}");
        }
    }
    Ok(())
}

#[test]
fn a_baked_scene_of_the_first_release_loads_with_its_values() -> Result {
    assert_scene_holds("tests/app/formats/library-1.scene", library::level()?)?;
    assert_scene_holds(variants::SCENE, variants::level()?)
}

#[test]
fn a_save_of_the_first_release_loads_with_its_values_and_plays_on() -> Result {
    assert_save_plays_as("tests/app/formats/library-1.save", library::program()?, library::game()?)
}

/// The handles are those that the first release itself gives when it loads this file.
#[test]
fn a_save_of_the_first_release_keeps_its_handles_and_its_lists_of_children() -> Result {
    let mut app = library::program()?;
    app.load("tests/app/formats/library-1.save")?;
    let world = app.world();
    let describe = |name| {
        let entity = library::named(world, name);
        let children = world.sources::<Parent>(entity).map(|child| format!(" > {child}"));
        format!("{entity}{}", children.collect::<String>())
    };
    assert_eq!(
        ["Ship", "Mast", "Flag", "Template", "Barrel"].map(describe),
        ["8v1 > 7v1", "7v1 > 22v1", "22v1", "21v1", "27v1"]
    );
    Ok(())
}

#[test]
fn a_save_of_the_first_release_goes_on_streaming_from_its_scene_and_plays_its_commands() -> Result {
    let path = "tests/app/formats/variants-1.save";
    assert_save_plays_as(path, variants::program()?, variants::game()?)?;

    let mut app = variants::program()?;
    app.load(path)?;
    play(&mut app, 5)?;
    let world = app.world();
    assert!(world.has::<FromSection>(library::named(world, "Latecomer")));
    assert!(world.has::<Prefab>(library::named(world, "Crate")));
    assert!(world.has::<Parent>(library::named(world, "Pane")));
    Ok(())
}

#[test]
fn cameras_and_lights_of_the_first_release_load_with_their_poses() -> Result {
    assert_scene_holds("tests/app/formats/views-1.scene", views::level()?)?;
    assert_save_plays_as("tests/app/formats/views-1.save", views::program()?, views::game()?)
}

#[test]
fn a_blob_that_the_first_release_wrote_by_itself_loads_with_its_value() -> Result {
    let bytes = fs::read("tests/app/formats/surface-1.blob")?;
    assert_eq!(Blob::<Surface>::from_bytes(&bytes, 3)?.to_value()?, variants::surface());
    Ok(())
}

/// It covers what the files happen to have no value of, such as the other variants of an enum.
#[test]
fn stored_types_keep_their_names_and_fields() -> Result {
    let (mut game, mut types) = (library::game()?, library::types().with::<OfSystem>());
    types = types.with::<(NavigationComponents, TerrainComponents, Indexed)>();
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
