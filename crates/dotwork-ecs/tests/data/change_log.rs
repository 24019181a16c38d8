//! The change log, as a cache reads it.

use crate::support::*;

fn watching<B: Bundle>(world: &World) -> ChangeLog<B> {
    let mut log = ChangeLog::default();
    assert_eq!(log.read(world), None);
    log
}

#[test]
fn log_01_each_way_of_gaining_losing_or_replacing_a_type_is_listed() -> Result {
    let mut world = World::new();
    let mut log = watching::<Health>(&world);
    let mut expect = |world: &World, wanted: &[Entity]| assert_eq!(log.read(world), Some(wanted));

    let (one, other) = (world.spawn(Health(1)), world.spawn(Red));
    expect(&world, &[one]);
    world.add(other, Health(2))?;
    world.set(one, Health(3))?;
    world.add(other, Health(4))?;
    expect(&world, &[other, one, other]);
    world.add(one, Blue)?;
    world.get_mut::<Health>(one)?.0 = 5;
    expect(&world, &[]);
    let copy = world.instantiate(one)?;
    world.remove::<Health>(one);
    world.add(other, Handle(0))?;
    world.despawn(other);
    world.despawn(copy);
    expect(&world, &[copy, one, other, copy]);

    let many = world.spawn_batch((0..600).map(|_| Mana(0)));
    world.add_all(world.select::<With<Mana>>(), Health(6))?;
    expect(&world, &many);
    let mut away = World::new();
    let casters = world.select::<With<Mana>>();
    away.move_matching_from(&mut world, &casters)?;
    expect(&world, &many);
    let back = world.move_from(&mut away).iter().map(|pair| pair.1).collect::<Vec<_>>();
    expect(&world, &back);
    world.despawn_all(world.select::<With<Mana>>())?;
    expect(&world, &back);
    Ok(())
}

#[test]
fn log_02_a_reader_that_has_missed_changes_is_told() -> Result {
    let mut world = World::new();
    let mut log = watching::<Health>(&world);
    let before = world.snapshot()?;
    world.spawn(Health(0));
    world.restore(&before)?;
    assert_eq!(log.read(&world), None);

    for _ in 0..2000 {
        let passing = world.spawn(Health(0));
        world.despawn(passing);
    }
    assert_eq!(log.read(&world), None);
    let last = world.spawn(Health(0));
    assert_eq!(log.read(&world), Some(&[last][..]));
    assert_eq!(log.read(&World::new()), None);
    Ok(())
}

#[test]
fn log_03_a_log_can_follow_moves() -> Result {
    let (mut world, mut log) = (World::new(), ChangeLog::<Health>::with_moves());
    let (orc, rock) = (world.spawn((Health(1), Mana(1), Team(1))), world.spawn(()));
    assert_eq!(log.read(&world), None);
    world.add(rock, Red)?;
    world.add(orc, Mana(2))?;
    assert_eq!(log.read(&world), Some(&[][..]));
    world.add(orc, Red)?;
    world.set(orc, Team(2))?;
    assert_eq!(log.read(&world), Some(&[orc, orc][..]));
    world.compact();
    assert_eq!(log.read(&world), None);
    Ok(())
}

#[test]
fn log_04_a_write_is_told_from_a_new_entity_across_moves() -> Result {
    let mut world = World::new();
    let old = world.spawn((Health(0), Red));
    let is_written = |world: &mut World, since| {
        let mut red = world.query_filtered::<DidWrite<Health>, With<Red>>();
        red.changed_since(since);
        red.iter().any(|written| written.get())
    };
    let since = tick(&mut world) - 1;
    world.instantiate(old)?;
    let fresh = world.spawn(Health(1));
    world.add(fresh, Red)?;
    assert!(!is_written(&mut world, since) && version_of::<Health>(&world, old) > since);

    let written = world.spawn(Health(2));
    world.get_mut::<Health>(written)?.0 = 3;
    world.spawn(Health(4));
    world.add(written, Red)?;
    assert!(is_written(&mut world, since));
    Ok(())
}
