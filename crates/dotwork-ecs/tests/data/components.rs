//! Plain, tag and managed components, singletons and lookups.

use crate::support::*;

#[test]
fn cmp_01_a_component_added_without_a_value_gets_its_default() -> Result {
    #[derive(Component, Debug, PartialEq)]
    struct Lives(u32);
    impl Default for Lives {
        fn default() -> Self {
            Self(3)
        }
    }
    let mut world = World::new();
    let entity = world.spawn(Lives(99));
    world.remove::<Lives>(entity);
    world.add_default(entity, types::<Lives>())?;
    assert_eq!(world.get(entity), Ok(&Lives(3)));

    let none = Some(Error::NoDefault { component: of::<Unique>() });
    assert_eq!(world.add_default(entity, types::<(Managed, Unique)>()).err(), none);
    assert_eq!(world.spawn_default(types::<(Managed, Unique)>(), 2).err(), none);
    assert_eq!((world.has::<Managed>(entity), world.entity_count(), live_tokens()), (false, 1, 0));
    Ok(())
}

#[test]
fn cmp_02_adding_a_present_type_keeps_or_overwrites_its_value() -> Result {
    fn check<T: Component + Clone + PartialEq>(old: T, new: T) -> Result {
        let mut world = World::new();
        let entity = world.spawn(());
        assert!(world.add(entity, old.clone())?);
        assert!(!world.add_default(entity, types::<T>())? && *world.get::<T>(entity)? == old);
        assert!(!world.add(entity, new.clone())? && *world.get::<T>(entity)? == new);
        Ok(())
    }
    check(Health(1), Health(2))?;
    check(Team(1), Team(2))?;
    check(PerChunk(managed(1)), PerChunk(managed(2)))?;
    assert_eq!(live_tokens(), 0);
    Ok(())
}

#[test]
fn cmp_03_an_absent_type_is_not_removed_got_or_set() {
    let mut world = World::new();
    let entity = world.spawn(Mana(1));
    let missing = |component| Some(Error::Missing { entity, component });
    assert!(!world.remove::<Health>(entity));
    assert_eq!(world.get::<Health>(entity).err(), missing(of::<Health>()));
    assert_eq!(world.get_mut::<Health>(entity).err(), missing(of::<Health>()));
    assert_eq!(world.set(entity, Health(1)).err(), missing(of::<Health>()));
    assert_eq!(world.set(entity, Team(1)).err(), missing(of::<Team>()));
    assert_eq!((world.try_get::<Health>(entity), world.try_get(entity)), (None, Some(&Mana(1))));
}

#[test]
fn cmp_04_a_tag_takes_no_storage_but_is_part_of_the_archetype() {
    let mut world = World::new();
    let (tagged, plain) = (world.spawn((Health(1), Red)), world.spawn(Health(1)));
    assert_eq!((of::<Red>().bytes_per_entity(), of::<Health>().bytes_per_entity()), (0, 4));
    assert_ne!(world.chunk_of(tagged), world.chunk_of(plain));
    assert_eq!(matching::<With<Red>>(&mut world), [tagged]);
}

#[test]
fn cmp_05_a_managed_component_is_cloned_on_instantiate_and_dropped_once() -> Result {
    let mut world = World::new();
    let entity = world.spawn(managed(1));
    let copies = world.instantiate_batch(entity, 4)?;
    assert_eq!(live_tokens(), 5);
    world.set(copies[0], managed(2))?;
    world.add(copies[0], managed(3))?;
    assert_eq!(live_tokens(), 5);
    world.remove::<Managed>(copies[1]);
    world.despawn(copies[2]);
    assert_eq!(live_tokens(), 3);

    let same_token = format!("{:?}", world.get::<Managed>(entity)?);
    world.add(entity, Unique(1))?;
    assert_eq!(format!("{:?}", world.get::<Managed>(entity)?), same_token);
    let error = Error::NotClone { entity: Some(entity), component: of::<Unique>() };
    assert_eq!((world.instantiate(entity), live_tokens()), (Err(error), 3));
    drop(world);
    assert_eq!(live_tokens(), 0);
    Ok(())
}

#[test]
fn cmp_05_jobs_can_use_a_managed_component() {
    #[derive(Component)]
    struct Name(String);
    let mut world = World::with_pool(Pool::new(2));
    world.spawn_batch((0..2000).map(|_| Name("orc".into())));
    world.query::<&mut Name>().schedule_parallel(|name| name.0.push('!'));
    assert_eq!(world.query::<&Name>().iter().filter(|name| name.0 == "orc!").count(), 2000);
}

#[test]
fn cmp_06_singleton_access_needs_exactly_one_match() -> Result {
    let mut world = World::new();
    assert_eq!(world.singleton::<Health>(), Err(Error::NoSingleton { query: "(Health)".into() }));
    assert_eq!(world.find_singleton::<Health>(), Ok(None));
    assert_eq!(world.query::<&Health>().try_single(), Ok(None));

    let first = world.spawn((Health(1), Team(1)));
    world.spawn((Health(9), Prefab));
    world.singleton_mut::<Health>()?.0 += 1;
    assert_eq!(world.singleton(), Ok(&Health(2)));

    let second = world.spawn((Health(3), Team(2)));
    let several = Error::SeveralSingletons { query: "(Health)".into(), first, second };
    assert_eq!(world.find_singleton::<Health>(), Err(several.clone()));
    assert_eq!(world.query::<&Health>().try_single(), Err(several));
    let mut query = world.query_filtered::<&Health, With<Team>>();
    query.filter_shared(Team(2))?;
    assert_eq!(query.single(), Ok(&Health(3)));
    Ok(())
}

#[test]
fn cmp_07_a_singleton_is_created_only_if_no_entity_has_its_type() -> Result {
    let mut world = World::new();
    let entity = world.spawn((Health(1), Disabled));
    let exists = Error::SingletonExists { entity, component: of::<Health>() };
    assert_eq!(world.spawn_singleton(Health(2)), Err(exists));
    world.spawn_singleton(Red)?;
    world.spawn_singleton(slots([1, 2, 3]))?;
    assert_eq!((world.singleton()?, world.singleton::<Buffer<Slot>>()?.len()), (&Red, 3));
    let enableable = Some(Error::EnableableSingleton { component: of::<Shield>() });
    assert_eq!(world.spawn_singleton(Shield(1)).err(), enableable);
    assert_eq!(world.singleton::<Shield>().err(), enableable);
    Ok(())
}

#[test]
fn cmp_08_jobs_look_up_components_and_buffers_by_entity() -> Result {
    fn read(
        mut all: Query<(&Follows, &mut Mana)>,
        health: Lookup<&Health>,
        bags: Lookup<&Buffer<Slot>>,
    ) {
        let job = all.job().with((health.read(), bags.read()));
        job.schedule_parallel(|(&Follows(target), mana), (health, bags)| {
            assert_eq!(health.has(target), health.get(target).is_ok());
            let carried = bags.try_get(target).map_or(0, |bag| bag[2].0);
            mana.0 = health.try_get(target).map_or(99, |health| health.0 + carried);
        });
    }
    let mut world = World::with_pool(Pool::new(2));
    let (target, gone) = (world.spawn((Health(10), slots([1, 2, 3]))), dead(&mut world));
    let all = world.spawn_batch((0..2000).map(|at| (Follows([target, gone][at % 2]), Mana(0))));
    world.run(read)?;
    assert_eq!((world.get(all[0])?, world.get(all[1999])?), (&Mana(13), &Mana(99)));
    Ok(())
}

#[test]
fn cmp_08_a_writable_lookup_stamps_only_the_chunks_that_it_writes() -> Result {
    let mut world = World::new();
    let (written, read) = (world.spawn(Health(1)), world.spawn((Health(2), Red)));
    world.spawn(Follows(written));
    world.run(move |mut all: Query<&Follows>, mut health: Lookup<&mut Health>| {
        all.job().with(health.write()).schedule(move |follows, mut health| {
            health.get_mut(follows.0).unwrap().0 += health.get(read).unwrap().0;
        });
    })?;
    assert_eq!(world.get(written), Ok(&Health(3)));
    assert_eq!([written, read].map(|entity| version_of::<Health>(&world, entity)), [2, 1]);
    Ok(())
}

#[test]
fn set_value_refuses_a_type_whose_skipped_field_it_would_reset() -> Result {
    #[derive(dotwork_describe::Describe)]
    enum Leg {
        Walk(#[describe(skip)] u32),
    }
    #[derive(Component)]
    struct Route(Vec<Leg>);
    #[derive(Component)]
    struct Marked(u32, #[describe(skip)] std::marker::PhantomData<u8>);

    let mut world = World::new();
    let entity = world.spawn((Route(vec![Leg::Walk(7)]), Marked(1, Default::default())));
    let mut set_again = |component| {
        let value = world.value(entity, component)?;
        world.set_value(entity, component, &value)
    };
    let error = set_again(ComponentType::of::<Route>()).unwrap_err().to_string();
    assert!(error.contains("`Route`") && error.contains("`Walk.0` is marked `skip`"), "{error}");
    // A field of no size has nothing to lose.
    set_again(ComponentType::of::<Marked>())?;
    assert!(matches!(world.get::<Route>(entity)?.0[..], [Leg::Walk(7)]));
    Ok(())
}
