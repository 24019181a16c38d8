//! Change and order versions.

use std::sync::{Arc, Mutex};

use crate::support::*;

/// Gives the entities that a system has seen since the last call.
type Sightings = Box<dyn Fn() -> Vec<Entity>>;

/// Adds a system that writes the `Health` that has changed.
fn watch_health(world: &mut World) -> (SystemId, Sightings) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let system = move |mut changed: Query<(Entity, &mut Health), Changed<Health>>| {
        log.lock().unwrap().extend(changed.iter_mut().map(|(entity, _)| entity));
    };
    (world.add_system(system).unwrap(), Box::new(move || std::mem::take(&mut seen.lock().unwrap())))
}

#[test]
fn chg_01_the_version_rises_before_and_after_each_system() -> Result {
    let mut world = World::new();
    let version: u64 = world.version();
    assert_eq!(version, 1);
    let first = world.add_system(|world: &mut World| assert_eq!(world.version(), 2))?;
    let second = world.add_system(|world: &mut World| assert_eq!(world.version(), 4))?;
    world.update_system(first)?;
    world.update_system(second)?;
    assert_eq!(world.version(), 5);
    Ok(())
}

#[test]
fn chg_02_a_chunk_has_a_version_per_type_and_a_first_run_sees_everything() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch([(Health(0), Mana(0), Small); 6]);
    world.update(0.1);
    let (_, seen) = watch_health(&mut world);
    world.update(0.1);
    assert_eq!(seen(), all);
    world.set(all[0], Mana(1))?;
    world.set(all[5], Health(1))?;
    world.update(0.1);
    assert_eq!(seen(), all[4..]);
    Ok(())
}

#[test]
fn chg_03_a_system_misses_nothing_but_its_own_writes() -> Result {
    let mut world = World::new();
    let entity = world.spawn(Health(0));
    let (system, seen) = watch_health(&mut world);
    (0..3).for_each(|_| world.update(0.1));
    assert_eq!(seen(), [entity]);

    world.set_system_enabled(system, false)?;
    world.set(entity, Health(1))?;
    (0..3).for_each(|_| world.update(0.1));
    world.set_system_enabled(system, true)?;
    (0..3).for_each(|_| world.update(0.1));
    assert_eq!(seen(), [entity]);
    Ok(())
}

#[test]
fn chg_04_write_access_stamps_and_nothing_else_does() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch([1, 2].map(|team| (Health(team), Team(team))));
    let versions = |world: &World| [0, 1].map(|at| version_of::<Health>(world, all[at]));
    let first = tick(&mut world);
    world.query::<&Health>().for_each(|_| {});
    assert_eq!(world.query::<&mut Health>().count(), 2);
    assert_eq!((world.get(all[0])?, versions(&world)), (&Health(1), [1, 1]));

    let mut query = world.query_filtered::<&mut Health, With<Team>>();
    query.filter_shared(Team(1))?;
    query.for_each(|_| {});
    assert_eq!(query.into_iter().count(), 1);
    assert_eq!(versions(&world), [first, 1]);

    let second = tick(&mut world);
    world.query::<Mut<Health>>().for_each(|mut health| _ = health.set_if_different(Health(1)));
    assert_eq!(versions(&world), [first, second]);
    Ok(())
}

#[test]
fn chg_05_a_job_stamps_with_the_version_of_its_scheduling() -> Result {
    let mut world = World::with_pool(Pool::new(2));
    let all = world.spawn_batch((0..2000).map(Health));
    let idle = world.add_system(|| {})?;
    world.create_systems()?;
    let (sender, receiver) = std::sync::mpsc::channel::<()>();
    let scheduled_at = world.version();
    // The job cannot get past its first entity before the sender is dropped.
    world.query::<&mut Health>().schedule(move |_| _ = receiver.recv());
    world.update_system(idle)?;
    drop(sender);
    assert!(world.version() > scheduled_at);
    assert_eq!(version_of::<Health>(&world, all[1999]), scheduled_at);
    Ok(())
}

#[test]
fn chg_06_a_toggle_stamps_its_type_but_not_the_order() {
    let ways: [fn(&mut World, Entity); 4] = [
        |world, entity| world.set_enabled::<Shield>(entity, false).unwrap(),
        |world, _| world.set_enabled_all::<Shield>(world.select::<()>(), false).unwrap(),
        |world, _| world.query::<EnabledMut<Shield>>().for_each(|mut bit| bit.set(false)),
        |world, entity| {
            let switch =
                move |mut all: Lookup<&mut Shield>| all.set_enabled(entity, false).unwrap();
            world.run(switch).unwrap();
        },
    ];
    for toggle in ways {
        let mut world = World::new();
        let entity = world.spawn((Shield(1), Health(1)));
        let now = tick(&mut world);
        toggle(&mut world, entity);
        assert!(version_of::<Shield>(&world, entity) >= now);
        assert_eq!((version_of::<Health>(&world, entity), order_version(&world, entity)), (1, 1));
    }
}

#[test]
fn chg_07_new_entities_stamp_all_types_of_their_chunk() {
    let ways: [fn(&mut World, &mut World) -> Entity; 5] = [
        |world, _| world.spawn((Health(1), Team(1))),
        |world, _| world.spawn_batch([(Health(1), Team(1))])[0],
        |world, _| world.instantiate(Entity::from_parts(0, 1)).unwrap(),
        |world, other| world.move_from(other).iter().next().unwrap().1,
        |world, other| {
            world.copy_from(other, &[Entity::from_parts(0, 1)]).unwrap().iter().next().unwrap().1
        },
    ];
    for create in ways {
        let (mut world, mut other) = (World::new(), World::new());
        world.spawn((Health(1), Team(1)));
        other.spawn((Health(1), Team(1)));
        let now = tick(&mut world);
        let entity = create(&mut world, &mut other);
        assert_eq!(
            [version_of::<Health>(&world, entity), version_of::<Team>(&world, entity)],
            [now; 2]
        );
    }
}

#[test]
fn chg_08_a_move_stamps_added_types_and_keeps_the_newer_version_of_others() -> Result {
    let mut world = World::new();
    let mover = world.spawn((Health(0), Mana(0), Shield(0)));
    let resident = world.spawn((Health(0), Mana(0), Shield(0), Red));
    let written = tick(&mut world);
    world.set(mover, Health(1))?;
    world.set(resident, Mana(1))?;
    let moved = tick(&mut world);
    world.add(mover, Red)?;
    let chunk = world.chunk_of(mover)?;
    let versions =
        types::<(Health, Mana, Shield, Red)>().into_iter().map(|of| chunk.change_version(of));
    assert!(versions.eq([written, written, 1, moved].map(Some)));

    let in_bulk = tick(&mut world);
    world.add_all(world.select::<()>(), Blue)?;
    assert_eq!(
        (version_of::<Blue>(&world, mover), version_of::<Mana>(&world, mover)),
        (in_bulk, written)
    );
    Ok(())
}

#[test]
fn chg_08_a_chunk_component_added_without_a_value_is_stamped() -> Result {
    let mut world = World::new();
    let entity = world.spawn(Health(0));
    let now = tick(&mut world);
    world.add_default(entity, types::<PerChunk<Mana>>())?;
    assert_eq!(version_of::<PerChunk<Mana>>(&world, entity), now);
    assert_eq!(version_of::<Health>(&world, entity), 1);
    Ok(())
}

#[test]
fn chg_09_setting_a_shared_value_stamps_only_that_type() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch((0..2).map(|_| (Health(0), Team(1), Banner::default())));
    let now = tick(&mut world);
    world.set(all[0], Team(2))?;
    assert_eq!([0, 1].map(|at| version_of::<Team>(&world, all[at])), [now, 1]);
    world.set_chunk_shared(all[1], Team(3))?;
    for entity in all {
        assert_eq!(version_of::<Team>(&world, entity), now);
        assert_eq!(
            [version_of::<Health>(&world, entity), version_of::<Banner>(&world, entity)],
            [1, 1]
        );
    }
    Ok(())
}

#[test]
fn chg_10_the_order_version_follows_comings_goings_and_archetype_changes() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch([(Health(0), Small); 8]);
    let left = tick(&mut world);
    world.despawn(all[0]);
    world.add(all[1], Red)?;
    assert_eq!([1, 2, 4].map(|at| order_version(&world, all[at])), [left, left, 1]);
    assert_eq!(version_of::<Health>(&world, all[2]), 1);
    let entered = tick(&mut world);
    world.remove::<Red>(all[1]);
    assert_eq!(order_version(&world, all[2]), entered);
    let in_place = tick(&mut world);
    world.add_all(world.select::<()>(), Blue)?;
    assert_eq!(
        (world.chunk_of(all[4])?.entities(), order_version(&world, all[4])),
        (&all[4..], in_place)
    );
    Ok(())
}

#[test]
fn chg_11_order_counters_rise_only_for_the_types_and_values_involved() -> Result {
    let mut world = World::new();
    let ones = world.spawn_batch((0..3).map(|_| (Health(0), Team(1))));
    let two = world.spawn((Mana(0), Team(2)));
    let mut last = [0; 4];
    let mut risen = |world: &World| {
        let types = [world.type_order_version::<Health>(), world.type_order_version::<Mana>()];
        let now = [
            types[0],
            types[1],
            world.shared_order_version(Team(1)),
            world.shared_order_version(Team(2)),
        ];
        let before = std::mem::replace(&mut last, now);
        [0, 1, 2, 3].map(|at| now[at].cmp(&before[at]) as i8)
    };
    assert_eq!(risen(&world), [1, 1, 1, 1]);
    world.set(ones[0], Health(1))?;
    world.spawn(Red);
    assert_eq!(risen(&world), [0, 0, 0, 0]);
    world.despawn(ones[0]);
    assert_eq!(risen(&world), [1, 0, 1, 0]);
    world.add(two, Red)?;
    assert_eq!(risen(&world), [0, 1, 0, 1]);
    world.set(ones[1], Team(2))?;
    assert_eq!(risen(&world), [1, 0, 1, 1]);
    Ok(())
}

#[test]
fn did_change_tells_chunks_apart_without_skipping_any() -> Result {
    let mut world = World::new();
    let all = [world.spawn(Health(0)), world.spawn((Health(0), Red)), world.spawn(Red)];
    tick(&mut world);
    world.set(all[1], Health(1))?;
    let mut query = world.query::<DidChange<Health>>();
    query.changed_since(1);
    assert_eq!(all.map(|entity| query.get(entity).unwrap().get()), [false, true, false]);
    Ok(())
}
