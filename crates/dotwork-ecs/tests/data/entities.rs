//! Handles and worlds.

use crate::support::*;

#[test]
fn ent_01_an_index_is_reused_but_a_dead_handle_stays_dead() {
    let mut world = World::new();
    assert!(!world.contains(Entity::NULL));
    let first = world.spawn(Health(1));
    assert!(!world.contains(Entity::NULL));
    world.despawn(first);
    let second = world.spawn(Health(2));
    assert_eq!((second.index(), second.generation()), (first.index(), first.generation() + 1));
    assert!(world.contains(second) && !world.contains(first));

    world.despawn(second);
    let upcoming = Entity::from_parts(first.index(), first.generation() + 2);
    assert!(!world.contains(upcoming) && !world.contains(Entity::NULL));
    world.trim();
    assert_eq!(world.spawn(()), upcoming);
}

#[test]
fn ent_02_a_dead_or_null_handle_is_ignored_or_refused() {
    let mut world = World::new();
    let gone = dead(&mut world);
    let heir = world.spawn(Health(7));
    for entity in [gone, Entity::NULL, Entity::from_parts(999, 1)] {
        assert!(!world.despawn(entity) && !world.remove::<Health>(entity));
        assert!(!world.has::<Health>(entity));
        let error = Error::NoSuchEntity { entity, component: Some(of::<Health>()) };
        assert_eq!(world.get::<Health>(entity), Err(error.clone()));
        assert_eq!(world.set(entity, Health(1)), Err(error.clone()));
        assert_eq!(world.add(entity, Health(1)), Err(error));
        assert_eq!(world.instantiate(entity), Err(Error::NoSuchEntity { entity, component: None }));
    }
    assert_eq!((world.entity_count(), world.get(heir)), (1, Ok(&Health(7))));
}

#[test]
fn ent_03_batches_equal_the_calls_one_by_one() -> Result {
    let (mut batch, mut single) = (World::new(), World::new());
    let all = batch.spawn_batch((0..700).map(Health));
    assert!(all.iter().copied().eq((0..700).map(|number| single.spawn(Health(number)))));
    let with_repeats = [&all[100..300], &all[250..260]].concat();

    batch.add_all(&with_repeats, Mana(1))?;
    batch.remove_all::<Health>(&with_repeats[150..])?;
    batch.despawn_all([&all[..120], &all[..5]].concat())?;
    with_repeats.iter().try_for_each(|&entity| single.add(entity, Mana(1)).map(drop))?;
    with_repeats[150..].iter().for_each(|&entity| _ = single.remove::<Health>(entity));
    all[..120].iter().for_each(|&entity| _ = single.despawn(entity));
    assert_eq!(batch.state_hash()?, single.state_hash()?);

    let copies: Result<Vec<_>, _> = (0..600).map(|_| single.instantiate(all[699])).collect();
    assert_eq!(batch.instantiate_batch(all[699], 600), copies);

    assert_eq!(batch.spawn_batch::<Health>([]), []);
    assert_eq!(batch.spawn_default(types::<Health>(), 0)?, []);
    assert_eq!(batch.instantiate_batch(all[699], 0)?, []);
    assert_eq!(batch.instantiate_list(&[])?, []);
    batch.add_all([], Red)?;
    batch.remove_all::<Health>([])?;
    batch.despawn_all([])?;
    assert_eq!(batch.state_hash()?, single.state_hash()?);
    Ok(())
}

#[test]
fn a_batch_ends_where_its_iterator_first_does() {
    let mut world = World::new();
    let until_three = (0..10).map_while(|number| (number != 3).then_some(Health(number)));
    assert_eq!(world.spawn_batch(until_three).len(), 3);
}

#[test]
fn a_batch_survives_an_iterator_that_lies_about_its_length() {
    struct Liar(std::ops::Range<u32>, usize);
    impl Iterator for Liar {
        type Item = Managed;
        fn next(&mut self) -> Option<Managed> {
            self.0.next().map(managed)
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.1, Some(self.1))
        }
    }
    for (count, claimed) in [(1300, 0), (1300, 3), (5, 5000), (0, 10)] {
        let mut world = World::new();
        assert_eq!(world.spawn_batch(Liar(0..count, claimed)).len(), count as usize);
        assert!(world.query::<&Managed>().iter().map(|value| value.0.number()).eq(0..count));
        world.check_invariants();
    }
    assert_eq!(live_tokens(), 0);
}

#[test]
fn ent_04_worlds_share_nothing() -> Result {
    let (mut ours, mut theirs) = (World::new(), World::new());
    let (mine, yours) = (ours.spawn(Health(1)), theirs.spawn(Health(1)));
    ours.add_system(|mut all: Query<&mut Health>| all.for_each(|health| health.0 += 1))?;
    ours.update(0.25);
    assert_eq!((ours.get(mine)?, theirs.get(yours)?), (&Health(2), &Health(1)));
    assert!(ours.version() > 1 && theirs.version() == 1);
    assert_eq!((ours.time().elapsed(), theirs.time().elapsed()), (0.25, 0.0));

    let mut query = ours.select::<With<Health>>();
    let wrong = Some(Error::WrongWorld { query: "(Health)".into() });
    assert_eq!(theirs.query_prepared(&mut query).err(), wrong);
    assert_eq!(theirs.add_all(&query, Red).err(), wrong);
    assert_eq!(theirs.remove_all::<Health>(&query).err(), wrong);
    assert_eq!(theirs.set_enabled_all::<Shield>(&query, false).err(), wrong);
    assert_eq!(ours.move_matching_from(&mut theirs, &query).err(), wrong);
    drop(ours);
    assert_eq!(theirs.despawn_all(&query).err(), wrong);
    assert!(theirs.contains(yours));
    Ok(())
}

/// That a world cannot be moved into itself is a compile-time test on `World::move_from`.
#[test]
fn ent_05_moving_everything_empties_the_source_and_keeps_the_order() -> Result {
    let (mut main, mut staging) = (World::new(), World::new());
    main.spawn(Health(9999));
    dead(&mut main);
    staging.spawn_batch((0..600).map(Health));
    staging.spawn((Prefab, managed(1)));
    staging.spawn((Disabled, Banner(Token::new(2))));
    let before: Vec<_> = staging.entities().collect();

    let map = main.move_from(&mut staging);
    assert_eq!((staging.entity_count(), main.entity_count()), (0, 603));
    assert!(map.iter().map(|(old, _)| old).eq(before.iter().copied()));
    assert!(before.iter().all(|&old| !staging.contains(old)));
    assert!(main.entities().filter(|entity| entity.index() != 0).eq(map.iter().map(|pair| pair.1)));
    drop(staging);
    assert!(main.query::<&Health>().iter().skip(1).map(|health| health.0).eq(0..600));
    assert_eq!(live_tokens(), 2);
    main.check_invariants();
    Ok(())
}

#[test]
fn ent_06_a_partial_move_rewrites_references_and_nulls_the_rest() -> Result {
    let (mut main, mut staging) = (World::new(), World::new());
    main.spawn_batch([Blue; 5]);
    let (stays, goes) = (staging.spawn(Health(1)), staging.spawn(Red));
    let (loyal, torn) = (staging.spawn((Red, Follows(goes))), staging.spawn((Red, Follows(stays))));
    let red = staging.select::<With<Red>>();

    let map = main.move_matching_from(&mut staging, &red)?;
    assert_eq!(staging.entities().collect::<Vec<_>>(), [stays]);
    assert_eq!(map.get(stays), None);
    assert_eq!(Some(main.get::<Follows>(map.get(loyal).unwrap())?.0), map.get(goes));
    assert_eq!(main.get(map.get(torn).unwrap()), Ok(&Follows(Entity::NULL)));
    Ok(())
}

#[test]
fn ent_07_copying_a_list_leaves_the_source_and_drops_cleanup_components() -> Result {
    let (mut target, mut source) = (World::new(), World::new());
    target.spawn_batch([Blue; 5]);
    let outside = source.spawn(());
    let first = source.spawn((Prefab, Follows(outside), Handle(1), Team(3)));
    let second = source.spawn((Disabled, Follows(first), managed(4)));
    let before = source.state_hash()?;

    let map = target.copy_from(&source, &[first, second, first])?;
    let [first, second] = [first, second].map(|old| map.get(old).unwrap());
    assert_eq!((source.state_hash()?, target.entity_count(), live_tokens()), (before, 7, 2));
    assert_eq!(target.get(first), Ok(&Follows(Entity::NULL)));
    assert_eq!((target.get(second)?, target.get(first)?), (&Follows(first), &Team(3)));
    assert!(target.has::<Prefab>(first) && target.has::<Disabled>(second));
    assert!(!target.has::<Handle>(first));
    Ok(())
}

#[test]
fn a_copy_that_is_refused_changes_nothing() -> Result {
    let (mut target, mut source) = (World::new(), World::new());
    let (fine, unique) = (source.spawn(managed(1)), source.spawn(Unique(1)));
    let error = Error::NotClone { entity: Some(unique), component: of::<Unique>() };
    assert_eq!(target.copy_from(&source, &[fine, unique]).err(), Some(error.clone()));
    assert_eq!((target.state_hash()?, live_tokens()), (World::new().state_hash()?, 1));
    let to = target.spawn(());
    let copied = target.copy_component_from(to, &source, unique, of::<Unique>(), &mut |same| same);
    assert_eq!((copied, target.has::<Unique>(to)), (Err(error), false));
    Ok(())
}

/// Other access meanwhile does not compile, since the world is moved or borrowed exclusively.
#[test]
fn ent_09_a_job_or_another_thread_can_restructure_a_world() {
    let mut world = World::new();
    let first = world.spawn(Health(1));
    let mut world = std::thread::spawn(move || {
        world.add(first, Red).unwrap();
        world
    })
    .join()
    .unwrap();

    let (sender, receiver) = std::sync::mpsc::channel();
    world.spawn(Health(2));
    let pool = Pool::new(2);
    let job = pool.job().schedule(move |()| {
        world.despawn_all(world.select::<Without<Red>>()).unwrap();
        sender.send(world).unwrap();
    });
    job.complete();
    assert_eq!(receiver.recv().unwrap().entities().collect::<Vec<_>>(), [first]);
}
