use dotwork_ecs::*;
use dotwork_inspector::model::*;

use crate::support::*;

/// Live input, as far as a world can tell.
#[derive(Clone, Copy)]
struct Wanted(u32);

fn churn(wanted: Res<Wanted>, all: Query<(Entity, &Height)>, mut commands: Commands) {
    (0..wanted.0).for_each(|number| _ = commands.spawn(Height(number as f32)));
    all.iter().filter(|(_, of)| of.0 < -0.2).for_each(|(entity, _)| commands.despawn(entity));
}

/// With a keyframe about every 8 frames.
fn game() -> (World, Probe) {
    let mut world = world();
    world.insert_left_out_resource(Wanted(1));
    world.add_system(fall).unwrap();
    world.add_system(churn).unwrap();
    world.spawn_batch((0..512).map(|_| Health { points: 0 }));
    let mut probe = Probe::attach(&mut world);
    probe.history.limits.bytes_per_frame = 1400;
    (world, probe)
}

fn seconds(world: &World) -> f64 {
    0.02 + (world.time().tick() % 3) as f64 * 0.01
}

/// Gives the hash after each frame.
fn run(world: &mut World, probe: &mut Probe, frames: u64) -> Vec<u64> {
    let frame = |_| {
        let seconds = seconds(world);
        assert!(probe.update(world, seconds));
        world.state_hash().unwrap()
    };
    (0..frames).map(frame).collect()
}

#[test]
fn ins_01_looking_changes_no_hash_version_or_order() {
    let (mut watched, mut probe) = game();
    let (mut alone, unused) = game();
    unused.detach(&mut alone);
    for _ in 0..20 {
        run(&mut watched, &mut probe, 1);
        alone.update(seconds(&alone));
        for row in EntityTree::default().rows(&watched, 510..520) {
            EntityView::of(&watched, row.entity).unwrap();
            journal(&watched, &JournalFilter::about(row.entity).with_text("f"), 0..9);
        }
        Search::new("1 c:h").advance(&watched);
        WorldReport::of(&watched);
        assert_eq!(watched.state_hash(), alone.state_hash());
        assert_eq!(watched.progress(), alone.progress());
        assert!(watched.entities().eq(alone.entities()));
    }
}

#[test]
fn ins_09_every_offered_frame_comes_back_and_resumes_to_the_same_hash() {
    let (mut world, mut probe) = game();
    let hashes = run(&mut world, &mut probe, 30);
    assert_eq!(probe.history.frames(), Vec::from_iter(0..=30));
    assert_eq!((probe.history.spacing(), probe.history.keyframes()), (8, 4));
    for frame in (1..=30).rev().chain([30, 5, 21, 11]) {
        probe.history.seek(&mut world, frame).unwrap();
        assert_eq!(world.state_hash().unwrap(), hashes[frame as usize - 1], "frame {frame}");
    }
    assert!(probe.history.seek(&mut world, 31).is_err());
    assert!(!probe.update(&mut world, 0.1) && world.time().tick() == 11);

    probe.history.step();
    assert_eq!(run(&mut world, &mut probe, 1), hashes[11..12]);
    assert!(!probe.history.take_turn());
    assert_eq!(probe.history.frames(), Vec::from_iter(0..=12));
    probe.history.set_paused(false);
    assert_eq!(run(&mut world, &mut probe, 18), hashes[12..]);
    assert_eq!(probe.history.frames(), Vec::from_iter(0..=30));
}

#[test]
fn ins_09_frames_after_an_edit_are_not_offered_until_the_next_keyframe() {
    let edits: [fn(&mut World, &mut Probe); 4] = [
        |world, _| world.set(Entity::from_parts(0, 1), Health { points: 5 }).unwrap(),
        |world, _| world.query::<&mut Height>().into_iter().for_each(|height| height.0 = 9.0),
        |world, _| world.set_system_enabled(fall, false).unwrap(),
        |_, probe| probe.history.note_edit(),
    ];
    for edit in edits {
        let (mut world, mut probe) = game();
        let mut hashes = run(&mut world, &mut probe, 3);
        edit(&mut world, &mut probe);
        hashes.extend(run(&mut world, &mut probe, 7));
        assert_eq!(probe.history.frames(), [0, 1, 2, 3, 8, 9, 10]);
        probe.history.seek(&mut world, 9).unwrap();
        assert_eq!(world.state_hash().unwrap(), hashes[8]);
    }
}

#[test]
fn ins_09_a_replay_repeats_recorded_input_and_refuses_a_frame_that_strays() {
    for is_recorded in [true, false] {
        let (mut world, mut probe) = game();
        if is_recorded {
            probe.history.replay_resource::<Wanted>();
        }
        let hashes = run(&mut world, &mut probe, 12);
        *world.resource_mut().unwrap() = Wanted(3);
        let outcome = probe.history.seek(&mut world, 5);
        assert_eq!(world.resource::<Wanted>().unwrap().0, 3);
        if is_recorded {
            assert_eq!((outcome, world.state_hash().unwrap()), (Ok(()), hashes[4]));
        } else {
            assert!(outcome.unwrap_err().to_string().contains("frame 1 went another way"));
            assert_eq!(world.time().tick(), 0);
            assert_eq!(probe.history.frames(), [0, 8, 9, 10, 11, 12]);
        }
    }
}

#[test]
fn ins_09_a_larger_world_gets_fewer_keyframes() {
    for (entities, keyframes) in [(10_001, 8), (40_000, 2)] {
        let mut world = world();
        world.spawn_batch((0..entities).map(|_| Height(0.0)));
        let mut probe = Probe::attach(&mut world);
        (0..8).for_each(|_| _ = probe.update(&mut world, 0.1));
        assert_eq!(probe.history.keyframes(), keyframes);
    }
}

#[test]
fn ins_09_a_history_stays_within_its_limits() {
    let (mut world, mut probe) = game();
    probe.history.limits.frames = 20;
    run(&mut world, &mut probe, 60);
    assert!((20..=36).contains(&probe.history.frames().len()));

    probe.history.limits.bytes = 36_000;
    let hashes = run(&mut world, &mut probe, 20);
    let oldest = probe.history.frames()[0];
    probe.history.seek(&mut world, oldest).unwrap();
    assert!(probe.history.bytes() <= 36_000);
    assert_eq!(world.state_hash().unwrap(), hashes[oldest as usize - 61]);

    probe.history.limits.bytes = 100;
    probe.history.set_paused(false);
    run(&mut world, &mut probe, 2);
    assert!(probe.history.problem().unwrap().contains("exceed the limit of 100"));
    assert_eq!((probe.history.frames().len(), probe.history.bytes()), (0, 0));
}

#[test]
fn ins_09_a_world_that_cannot_be_copied_still_runs_and_says_why() {
    #[derive(Component)]
    struct Unique(u8);
    let (mut world, mut probe) = game();
    world.spawn(Unique(0));
    run(&mut world, &mut probe, 2);
    assert!(probe.history.problem().unwrap().contains("`Unique`"));
    assert!(probe.history.seek(&mut world, 1).is_err() && !probe.history.is_paused());
}
