//! A loaded save goes on exactly as the world that it came from.

use std::fs;

use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_saves::*;

use super::campaign::*;
use crate::sample::*;
use crate::support::*;

fn load(bytes: Vec<u8>, world: &mut World) {
    let save = Save::from_bytes(bytes).unwrap();
    assert!(save.load_into(world, &campaign_types(), Migrations::new()).unwrap().is_empty());
    world.check_invariants();
}

#[track_caller]
fn assert_same_future(left: &mut World, right: &mut World) {
    for frame in 0..6 {
        assert_eq!(left.diff(right).unwrap().map(|of| of.to_string()), None, "frame {frame}");
        assert_eq!(left.state_hash().unwrap(), right.state_hash().unwrap(), "frame {frame}");
        left.update(FRAME);
        right.update(FRAME);
    }
    assert_eq!(reports(left) + &reports(right), "");
}

#[test]
fn a_save_of_any_frame_resumes_exactly_in_a_new_world_or_a_running_one() {
    for frames in 0..6 {
        for mut resumed in [program(), campaign(2), campaign(7)] {
            let mut straight = campaign(frames);
            load(saved(&mut straight), &mut resumed);
            assert_same_future(&mut straight, &mut resumed);
        }
    }
}

#[test]
fn saving_straight_after_a_load_gives_the_bytes_that_were_loaded() {
    for frames in 0..6 {
        for mut resumed in [program(), campaign(7)] {
            let bytes = saved(&mut campaign(frames));
            load(bytes.clone(), &mut resumed);
            assert!(saved(&mut resumed) == bytes, "after {frames} frames");
        }
    }
}

#[test]
fn a_restore_in_the_middle_of_a_load_ends_it_in_the_same_frame() {
    for frames in 0..6 {
        let mut world = campaign(frames);
        let snapshot = world.snapshot().unwrap();
        (0..6).for_each(|_| world.update(FRAME));
        world.restore(&snapshot).unwrap();
        assert_same_future(&mut campaign(frames), &mut world);
    }
}

#[test]
fn a_save_of_an_earlier_snapshot_holds_that_moment() {
    let mut world = campaign(2);
    let snapshot = world.snapshot().unwrap();
    world.update(FRAME);
    assert!(Save::from_snapshot(&snapshot).unwrap().to_bytes().unwrap() == saved(&mut campaign(2)));
}

#[test]
fn a_save_of_format_1_still_loads_and_is_written_back_as_it_was() {
    let bytes = fs::read("tests/saves/campaign-1.save").unwrap();
    let save = Save::from_bytes(bytes.clone()).unwrap();
    assert_eq!(save.version(), 4);
    assert!(save.to_bytes().unwrap() == bytes);

    let mut world = program();
    load(bytes.clone(), &mut world);
    let (chief, trader) = (named(&world, "Chief"), named(&world, "Trader"));
    assert_eq!(world.get::<Patrol>(chief).unwrap().0.name, "ridge");
    assert_eq!(world.get::<Glow>(chief).unwrap(), &Glow(0));
    assert_eq!(world.get::<Follows>(trader).unwrap().0, chief);
    assert_eq!(world.resource::<Treasury>().unwrap().keeper, Some(chief));
    assert!(all_named(&world, "Tower").is_empty());

    assert_same_future(&mut campaign(3), &mut world);
    assert_eq!(world.get::<Follows>(named(&world, "Tower")).unwrap().0, named(&world, "Gate"));
}

/// It was written before the first release's transform systems had seen a destroyed parent (the
/// raft's), a destroyed child, a new child (the sail) and a new parent (the cargo's).
#[test]
fn trf_07_a_save_of_format_1_loads_with_the_changes_that_its_hierarchy_had_waiting() {
    use dotwork_transform::{LocalToWorld, Parent, transform_plugin};

    let mut world = World::new();
    world.add_plugin(transform_plugin).unwrap();
    load(fs::read("tests/saves/fleet-1.save").unwrap(), &mut world);
    world.update(FRAME);
    world.check_invariants();
    assert_eq!(world.entity_count(), 6);
    let [ship, barge, raft, mast, sail, cargo] =
        ["Ship", "Barge", "Raft", "Mast", "Sail", "Cargo"].map(|name| named(&world, name));
    assert!(world.sources::<Parent>(ship).eq([mast, sail]));
    assert!(world.sources::<Parent>(barge).eq([cargo]));
    assert!(!world.has::<Parent>(raft));
    let x = |entity| world.get::<LocalToWorld>(entity).unwrap().position().x;
    assert_eq!([raft, mast, sail, cargo].map(x), [1.0, 21.0, 22.0, 31.0]);
}

#[test]
fn a_save_of_format_1_with_bulk_and_post_load_commands_still_loads() {
    let bytes = fs::read("tests/saves/siege-1.save").unwrap();
    assert!(Save::from_bytes(bytes.clone()).unwrap().to_bytes().unwrap() == bytes);
    let (mut straight, mut resumed) = (siege(), program());
    load(bytes, &mut resumed);
    assert_same_future(&mut straight, &mut resumed);
    assert!(resumed.query::<&Patrol>().iter().any(|patrol| patrol.0.name == "supplies"));
}

#[test]
fn a_save_of_format_2_still_loads_and_is_written_back_as_it_was() {
    let bytes = fs::read("tests/saves/siege-2.save").unwrap();
    assert!(Save::from_bytes(bytes.clone()).unwrap().to_bytes().unwrap() == bytes);
    let mut resumed = long_program();
    load(bytes, &mut resumed);
    assert_same_future(&mut long_siege(), &mut resumed);
}

#[test]
fn sys_13_a_save_keeps_the_entities_of_systems() {
    fn hoard(world: &mut World, own: SystemEntity) -> Result {
        let gold = world.try_get::<Gold>(own.0).map_or(1, |gold| gold.0 + 1);
        world.add(own.0, Gold(gold))?;
        Ok(())
    }
    let [mut old, mut new] = [(); 2].map(|()| {
        let mut world = World::new();
        world.add_system(hoard).unwrap();
        world
    });
    step(&mut old, 2);
    load(saved(&mut old), &mut new);
    step(&mut new, 1);
    assert_eq!(new.singleton::<Gold>().unwrap().0, 3);
}

#[test]
fn equal_blobs_are_stored_once() {
    let name = "a name that is easy to find";
    let mut world = World::new();
    world.spawn_batch((0..3).map(|_| Patrol(path(name))));
    let bytes = saved(&mut world);
    assert_eq!(bytes.windows(name.len()).filter(|text| *text == name.as_bytes()).count(), 1);
    let mut resumed = World::new();
    load(bytes, &mut resumed);
    assert!(resumed.query::<&Patrol>().iter().map(|patrol| &patrol.0.name).eq([&name; 3]));
}

#[test]
fn a_world_of_many_frames_of_chunks_resumes() {
    let (mut world, mut resumed) = (World::new(), World::new());
    let entities = world.spawn_batch((0..30_000).map(Gold));
    entities.iter().step_by(97).for_each(|&entity| _ = world.despawn(entity));
    load(saved(&mut world), &mut resumed);
    assert_eq!(world.state_hash().unwrap(), resumed.state_hash().unwrap());
    assert_eq!(world.spawn(Gold(0)), resumed.spawn(Gold(0)));
}

#[test]
fn what_cannot_be_saved_is_an_error_that_names_it() {
    let mut world = World::new();
    world.spawn(Orders::Rest);
    assert!(Save::new(&mut world).unwrap_err().to_string().contains("Orders"));
}

#[test]
fn a_section_does_not_join_a_saved_scene_that_was_baked_anew() {
    let path = folder("baked-anew").join("level.scene");
    fs::write(&path, bytes_of(&level(1))).unwrap();
    let mut world = game(streaming());
    let (_, sections) = open(&mut world, path.to_str().unwrap());
    world.add(sections[0], (RequestLoad, BlockingLoad)).unwrap();
    step(&mut world, 1);
    let bytes = saved(&mut world);

    for (gold, is_refused) in [(1, false), (2, true)] {
        fs::write(&path, bytes_of(&level(gold))).unwrap();
        let mut world = game(streaming());
        load(bytes.clone(), &mut world);
        world.add(sections[1], (RequestLoad, BlockingLoad)).unwrap();
        step(&mut world, 1);
        assert_eq!(reports(&mut world).contains("baked anew"), is_refused);
        assert_eq!(all_named(&world, "Tower").is_empty(), is_refused);
    }
}

fn level(gold: u32) -> World {
    let mut level = World::new();
    let gate = level.spawn(Gold(gold));
    level.spawn((Name::new("Tower"), Section(1), Follows(gate)));
    level
}
