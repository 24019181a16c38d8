//! Snapshots of entities, write stamps and diffs.

use std::panic::{self, AssertUnwindSafe};

use dotwork_describe::Describe;

use crate::ledger::{Call, set_trap};
use crate::support::*;

#[test]
fn ent_08_a_restore_brings_back_chunks_order_and_the_handles_to_come() -> Result {
    let mut world = World::new();
    let crowd = world.spawn_batch((0..14).map(|number| (Small, Health(number))));
    [5, 0, 9].into_iter().for_each(|at| _ = world.despawn(crowd[at]));
    let layout = |world: &World| Vec::from_iter(world.chunks().map(|of| of.entities().to_vec()));
    let carry_on =
        |world: &mut World| (world.spawn_batch((0..6).map(|_| (Small, Health(0)))), layout(world));
    let (before, snapshot) = (layout(&world), world.snapshot()?);
    let after = carry_on(&mut world);

    world.add(crowd[1], (Red, Team(3)))?;
    world.despawn(crowd[2]);
    world.compact();
    world.trim();
    world.restore(&snapshot)?;
    world.check_invariants();
    assert_eq!(layout(&world), before);
    assert_eq!(carry_on(&mut world), after);
    Ok(())
}

#[test]
fn only_what_was_written_is_copied_on_take_and_on_restore() -> Result {
    let clones = |work: &mut dyn FnMut()| {
        set_trap(Some((Call::Clone, 1000)));
        work();
        1000 - set_trap(None).unwrap().1
    };
    let (mut world, mut ring) = (World::new(), SnapshotRing::new(1));
    let all = world.spawn_batch((0..40).map(|number| (Small, Health(0), managed(number))));
    assert_eq!(clones(&mut || ring.save(&mut world, 0).unwrap()), 40);

    world.query::<&mut Health>().for_each(|health| health.0 += 1);
    world.set(all[5], managed(99))?;
    assert_eq!(clones(&mut || ring.save(&mut world, 1).unwrap()), 4);
    // The version has not moved since the last write, so only the stamp can tell.
    world.set(all[5], managed(77))?;
    assert_eq!(clones(&mut || ring.restore(&mut world, 1).unwrap()), 4);
    assert_eq!(clones(&mut || ring.restore(&mut world, 1).unwrap()), 0);
    assert_eq!(clones(&mut || ring.save(&mut world, 2).unwrap()), 0);
    assert_eq!((world.get::<Managed>(all[5])?.0.number(), live_tokens()), (99, 80));
    assert!(
        ring.restore(&mut world, 1).unwrap_err().to_string().contains("no snapshot of frame 1")
    );
    Ok(())
}

#[test]
fn what_cannot_be_copied_is_named() -> Result {
    let (mut world, mut snapshot) = (World::new(), Snapshot::new());
    world.snapshot_into(&mut snapshot)?;
    let entity = world.spawn(Unique(1));
    let expected = Error::NotClone { entity: Some(entity), component: of::<Unique>() };
    assert_eq!(world.snapshot_into(&mut snapshot), Err(expected));
    assert!(world.restore(&snapshot).unwrap_err().to_string().contains("is empty"));

    world.despawn(entity);
    let mut commands = CommandBuffer::new();
    commands.spawn(Unique(2));
    world.defer::<groups::BeginSimulation>(commands);
    assert!(world.snapshot().unwrap_err().to_string().contains("`Unique`"));
    Ok(())
}

#[test]
fn a_snapshot_of_another_world_is_refused_but_its_memory_can_be_used() -> Result {
    let (mut ours, mut theirs) = (World::new(), World::new());
    let (orc, mut snapshot) = (ours.spawn(Health(1)), Snapshot::new());
    theirs.spawn_batch((0..600).map(|_| (Mana(2), Team(1))));
    theirs.snapshot_into(&mut snapshot)?;
    assert!(ours.restore(&snapshot).unwrap_err().to_string().contains("another world"));

    ours.snapshot_into(&mut snapshot)?;
    ours.despawn(orc);
    ours.restore(&snapshot)?;
    ours.check_invariants();
    assert_eq!((ours.entity_count(), ours.get::<Health>(orc)?), (1, &Health(1)));
    Ok(())
}

#[test]
fn a_panic_at_any_point_of_a_take_or_a_restore_leaves_the_world_safe() -> Result {
    #[derive(Describe, Clone)]
    struct Purse(Token);
    let build = |world: &mut World, first: u32| {
        let banner = |number| Banner(Token::new(number % 2));
        world
            .spawn_batch((first..first + 6).map(|number| (Small, managed(number), banner(number))));
        world.spawn((PerChunk(managed(first)), Red));
        world.insert_resource(Purse(Token::new(first)));
        let mut commands = CommandBuffer::new();
        commands.spawn(managed(first));
        world.defer::<groups::BeginSimulation>(commands);
    };
    let mut panics = 0;
    for (call, delay) in
        [Call::Clone, Call::Drop, Call::Eq].into_iter().flat_map(|c| (0..40).map(move |d| (c, d)))
    {
        let mut world = World::new();
        build(&mut world, 0);
        let (hash, start, mut later) = (world.state_hash()?, world.snapshot()?, world.snapshot()?);
        build(&mut world, 10);
        set_trap(Some((call, delay)));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            world.snapshot_into(&mut later).and_then(|()| world.restore(&start)).unwrap()
        }));
        set_trap(None);
        panics += usize::from(outcome.is_err());
        world.check_invariants();
        // It is either whole, or refused as empty.
        _ = world.restore(&later);
        world.check_invariants();
        world.restore(&start)?;
        assert_eq!(world.state_hash()?, hash);
        drop((world, start, later));
        assert_eq!(live_tokens(), 0, "{call:?} {delay}");
    }
    assert!(panics > 40);
    Ok(())
}

#[test]
fn a_left_out_component_that_cannot_be_cloned_comes_back_as_its_default() -> Result {
    #[derive(Component, Default)]
    #[component(left_out)]
    struct Voice(u32);
    let mut world = World::new();
    let (gone, kept) = (world.spawn((Voice(1), Red)), world.spawn(Voice(2)));
    let snapshot = world.snapshot()?;
    world.despawn(gone);
    world.restore(&snapshot)?;
    assert_eq!((world.get::<Voice>(gone)?.0, world.get::<Voice>(kept)?.0), (0, 2));
    world.import(&snapshot.export()?, &[])?;
    assert_eq!(world.get::<Voice>(kept)?.0, 0);
    Ok(())
}

#[test]
fn chg_12_a_write_stamp_rises_with_each_change_to_its_column_and_no_other() -> Result {
    let mut world = World::new();
    let [first, second] = [(); 2].map(|()| world.spawn((Health(0), Shield(0))));
    let stamps = |world: &World| {
        let chunk = world.chunk_of(first).unwrap();
        let column = |of| chunk.write_stamp(of).unwrap();
        [column(of::<Health>()), column(of::<Shield>()), chunk.row_stamp()]
    };
    let snapshot = world.snapshot()?;
    let mut risen = |change: &dyn Fn(&mut World)| {
        let before = stamps(&world);
        change(&mut world);
        let after = stamps(&world);
        assert!((0..3).all(|at| after[at] >= before[at]));
        [0, 1, 2].map(|at| after[at] > before[at])
    };
    assert_eq!(risen(&|world| world.query::<&Health>().for_each(|_| {})), [false; 3]);
    assert_eq!(risen(&|world| world.set(second, Health(1)).unwrap()), [true, false, false]);
    assert_eq!(risen(&|world| world.set(second, Health(2)).unwrap()), [true, false, false]);
    assert_eq!(risen(&|world| world.restore(&snapshot).unwrap()), [true, false, false]);
    assert_eq!(
        risen(&|world| world.set_enabled::<Shield>(first, false).unwrap()),
        [false, true, false]
    );
    assert_eq!(
        risen(&|world| _ = world.query::<&mut Health>().schedule(|_| {})),
        [true, false, false]
    );
    assert_eq!(risen(&|world| _ = world.despawn(second)), [true; 3]);
    assert_eq!(risen(&|world| world.restore(&snapshot).unwrap()), [true; 3]);
    Ok(())
}

#[test]
fn chg_11_a_restore_raises_the_order_counters() -> Result {
    let mut world = World::new();
    world.spawn((Health(0), Team(1)));
    let (snapshot, before) = (world.snapshot()?, world.type_order_version::<Health>());
    world.restore(&snapshot)?;
    assert!(
        world.type_order_version::<Health>() > before
            && world.shared_order_version(Team(1)) > before
    );
    Ok(())
}

#[test]
fn a_diff_names_the_first_entity_component_and_field() -> Result {
    #[derive(Component, Clone)]
    struct Pose {
        place: [f32; 2],
    }
    #[derive(Describe, Clone)]
    struct Weather {
        wind: f32,
    }
    let build = |wind: f32| {
        let mut world = World::new();
        world.insert_resource(Weather { wind });
        let all = world.spawn_batch((0..3).map(|_| (Pose { place: [wind, 1.0] }, Shield(0))));
        (world, all)
    };
    let diff = |change: fn(&mut World, &[Entity])| {
        let ((mut ours, _), (mut theirs, all)) = (build(0.0), build(0.0));
        change(&mut theirs, &all);
        assert_ne!(ours.state_hash(), theirs.state_hash());
        ours.diff(&mut theirs).unwrap().unwrap()
    };
    let found = diff(|world, all| {
        world.get_mut::<Pose>(all[1]).unwrap().place[1] = 2.5;
        world.set(all[2], Shield(1)).unwrap();
    });
    assert_eq!(found.to_string(), "`Pose` of entity 1v1 differs in `place[1]`: 1 against 2.5");
    assert_eq!(
        (found.entity, found.component),
        (Some(Entity::from_parts(1, 1)), Some("Pose".into()))
    );

    let found = diff(|world, all| world.set_enabled::<Shield>(all[2], false).unwrap());
    assert_eq!(found.to_string(), "`Shield` of entity 2v1 differs: enabled against disabled");
    let found = diff(|world, all| _ = world.despawn(all[0]));
    assert_eq!((found.entity, &*found.right), (Some(Entity::from_parts(0, 1)), "nothing"));
    let found = diff(|world, all| _ = world.add(all[2], Red));
    assert_eq!(
        (found.entity, found.component),
        (Some(Entity::from_parts(2, 1)), Some("Red".into()))
    );
    assert!(diff(|world, _| _ = dead(world)).to_string().contains("handle to be reused"));
    let found = diff(|world, _| world.insert_resource(Weather { wind: 3.0 }));
    assert_eq!(found.to_string(), "the resource `Weather` differs in `wind`: 0 against 3");

    for [left, right] in [[0.0, -0.0], [f32::NAN, -f32::NAN]] {
        let (mut ours, mut theirs) = (build(left).0, build(right).0);
        assert_eq!((ours.diff(&mut theirs)?, ours.state_hash()?), (None, theirs.state_hash()?));
    }
    Ok(())
}

#[test]
fn a_snapshot_larger_than_the_cache_restores_every_byte() {
    /// Its columns start and end anywhere in a cache line.
    #[derive(Component, Clone, Copy, PartialEq)]
    struct Odd([u8; 29], u8);
    #[derive(Component, Clone, Copy, PartialEq)]
    struct Wide([u64; 32]);

    let parts = |at: usize| (Odd([at as u8; 29], (at / 256) as u8), Wide([at as u64; 32]));
    let mut world = World::new();
    let entities = world.spawn_batch((0..40_123).map(parts));
    let snapshot = world.snapshot().unwrap();
    entities.iter().step_by(3).for_each(|&entity| assert!(world.despawn(entity)));
    world.restore(&snapshot).unwrap();
    world.check_invariants();
    let expected = entities.iter().enumerate().map(|(at, &entity)| (entity, parts(at)));
    let rows = world.query::<(Entity, &Odd, &Wide)>();
    assert!(rows.iter().map(|(entity, &odd, &wide)| (entity, (odd, wide))).eq(expected));
}
