//! Enabled bits.

use crate::support::*;

/// Ten entities in chunks of four, of which those in `off` are switched off.
fn shielded(world: &mut World, off: &[usize]) -> Vec<Entity> {
    let all = world.spawn_batch((0..10).map(|number| (Shield(number), Small)));
    off.iter().for_each(|&at| world.set_enabled::<Shield>(all[at], false).unwrap());
    all
}

#[test]
fn ena_01_each_per_entity_kind_can_have_a_bit_which_starts_on() -> Result {
    #[derive(Component, Default)]
    #[component(enableable)]
    struct Speech(String);
    #[derive(BufferElement)]
    #[buffer(enableable)]
    struct Order(u8);

    fn check<T: Component + Default>() -> Result {
        let mut world = World::new();
        let (entity, bare) = (world.spawn(T::default()), world.spawn(()));
        assert!(world.is_enabled::<T>(entity)?);
        world.set_enabled::<T>(entity, false)?;
        assert!(!world.is_enabled::<T>(entity)?);
        let missing = Error::Missing { entity: bare, component: of::<T>() };
        assert_eq!(world.set_enabled::<T>(bare, false), Err(missing));
        Ok(())
    }
    check::<Shield>()?;
    check::<Stunned>()?;
    check::<Speech>()?;
    check::<Buffer<Order>>()?;

    let mut world = World::new();
    let entity = world.spawn(Health(1));
    let refused = Err(Error::NotEnableable { component: of::<Health>() });
    assert_eq!(world.set_enabled::<Health>(entity, false), refused);
    assert_eq!(world.set_enabled_all::<Health>([entity], false), refused);
    Ok(())
}

#[test]
fn ena_02_threads_toggle_one_chunk_at_once_and_nothing_moves() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch((0..64).map(Shield));
    tick(&mut world);
    let switches = world.query::<(Entity, EnabledMut<Shield>)>().into_iter();
    let (even, odd): (Vec<_>, Vec<_>) = switches.partition(|(entity, _)| entity.index() % 2 == 0);
    std::thread::scope(|scope| {
        for (mut switches, at_last) in [(even, true), (odd, false)] {
            scope.spawn(move || {
                for round in (0..=500).rev() {
                    switches.iter_mut().for_each(|(_, bit)| bit.set(at_last == (round % 2 == 0)));
                }
            });
        }
    });
    assert!(world.query::<&Shield>().iter().map(|shield| shield.0).eq((0..64).step_by(2)));
    assert_eq!((world.chunk_of(all[0])?.entities(), order_version(&world, all[0])), (&all[..], 1));
    Ok(())
}

#[test]
fn ena_03_a_disabled_component_is_still_there() -> Result {
    let mut world = World::new();
    let entity = shielded(&mut world, &[1])[1];
    assert!(world.has::<Shield>(entity) && world.get(entity) == Ok(&Shield(1)));
    world.set(entity, Shield(5))?;
    world.add(entity, Shield(6))?;
    world.add_all(world.select::<With<Small>>(), Shield(7))?;
    assert_eq!((world.get(entity)?, world.is_enabled::<Shield>(entity)?), (&Shield(7), false));
    Ok(())
}

#[test]
fn ena_04_a_bit_follows_its_entity() -> Result {
    let (mut world, mut other) = (World::new(), World::new());
    let all = shielded(&mut world, &[3]);
    let entity = all[3];
    world.despawn(all[0]);
    world.add(entity, Red)?;
    let instance = world.instantiate(entity)?;
    assert_eq!(matching::<WithDisabled<Shield>>(&mut world).len(), 2);
    assert!(!world.is_enabled::<Shield>(entity)? && !world.is_enabled::<Shield>(instance)?);

    let copy = other.copy_from(&world, &[entity])?.get(entity).unwrap();
    let moved = other.move_from(&mut world).get(entity).unwrap();
    assert!(!other.is_enabled::<Shield>(copy)? && !other.is_enabled::<Shield>(moved)?);
    other.remove::<Shield>(moved);
    other.add(moved, Shield(1))?;
    assert!(other.is_enabled::<Shield>(moved)?);
    Ok(())
}

#[test]
fn ena_05_queries_and_bulk_changes_act_only_where_bits_match() -> Result {
    let mut world = World::new();
    let all = shielded(&mut world, &[1, 4, 5, 6, 7]);
    let (on, off) = ([0, 2, 3, 8, 9].map(|at| all[at]), [1, 4, 5, 6, 7].map(|at| all[at]));
    let mut query = world.query::<&mut Shield>();
    assert_eq!((query.entities(), query.chunks_mut().count()), (on.to_vec(), 2));
    query.for_each(|shield| shield.0 += 100);
    assert_eq!((world.get(all[0])?, world.get(all[1])?), (&Shield(100), &Shield(1)));

    let shielded = world.select::<With<Shield>>();
    world.add_all(&shielded, Red)?;
    assert_eq!(matching::<With<Red>>(&mut world), on);
    world.remove_all::<Small>(&shielded)?;
    assert_eq!(matching::<With<Small>>(&mut world), off);
    world.set_enabled::<Shield>(all[1], true)?;
    world.despawn_all(&shielded)?;
    assert_eq!(matching::<()>(&mut world), off[1..]);
    world.set_enabled::<Shield>(all[5], true)?;
    assert_eq!(World::new().move_matching_from(&mut world, &shielded)?.iter().len(), 1);
    Ok(())
}

#[test]
fn ena_06_a_bulk_toggle_obeys_chunk_filters_but_not_bits() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch([1, 1, 2].map(|team| (Stunned, Team(team))));
    world.set_enabled_all::<Stunned>(world.select::<With<Stunned>>(), false)?;
    assert_eq!(matching::<With<Stunned>>(&mut world), []);
    let first_team = world.select::<With<(Stunned, Team)>>().with_shared(Team(1))?;
    world.set_enabled_all::<Stunned>(first_team, true)?;
    assert_eq!(matching::<With<Stunned>>(&mut world), all[..2]);
    Ok(())
}

#[test]
fn ena_07_a_chunk_gives_whole_arrays_and_a_mask() {
    let mut world = World::new();
    shielded(&mut world, &[1, 2]);
    let query = world.query::<&Shield>();
    let chunk = query.chunks().next().unwrap();
    assert_eq!((chunk.columns, chunk.entities.len()), (&[0, 1, 2, 3].map(Shield)[..], 4));
    assert_eq!(chunk.rows.iter().collect::<Vec<_>>(), [0, 3]);
}

#[test]
fn entity_and_chunk_jobs_switch_bits() {
    let mut world = World::with_pool(Pool::new(2));
    world.spawn_batch((0..3000).map(|number| (Shield(number), Stunned)));
    let mut shields = world.query::<(&Shield, EnabledMut<Shield>)>();
    shields.schedule_parallel(|(shield, mut bit)| bit.set(shield.0 % 3 == 0));
    let mut stuns = world.query::<(Enabled<Shield>, EnabledMut<Stunned>)>();
    stuns.job().chunks().schedule_parallel(|chunk| {
        let (shielded, mut stunned) = chunk.columns;
        shielded.iter().for_each(|row| stunned.set(row, false));
    });
    assert_eq!(world.query_filtered::<&Shield, WithDisabled<Stunned>>().count(), 1000);
    assert_eq!(world.query::<&Stunned>().count(), 2000);
}
