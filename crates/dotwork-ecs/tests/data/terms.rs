//! What a query gives for each entity.

use crate::support::*;

#[derive(QueryData)]
struct Fighter<'a> {
    entity: Entity,
    health: &'a mut Health,
    mana: Option<&'a Mana>,
    shield: Option<EnabledMut<'a, Shield>>,
}

#[derive(QueryData)]
struct Reader<'a, T: Component>(&'a T, Option<Enabled<Shield>>);

#[derive(QueryData)]
struct Member<'a> {
    fighter: Fighter<'a>,
    team: &'a Team,
}

#[test]
fn a_derived_struct_works_as_its_tuple_does() -> Result {
    let mut world = World::with_pool(Pool::new(2));
    let mages = world.spawn_batch((0..1500).map(|_| (Health(1), Mana(2), Shield(0), Team(10))));
    let peasant = world.spawn((Health(1), Team(20)));
    world.query::<Member>().schedule_parallel(|Member { fighter, team }| {
        fighter.health.0 += team.0 + fighter.mana.map_or(0, |mana| mana.0);
        fighter.shield.into_iter().for_each(|mut bit| bit.set(fighter.entity.index() != 7));
    });
    let query = world.query::<Reader<Health>>();
    let read = |entity| query.get(entity).map(|item| (item.0.0, item.1.map(|bit| bit.get())));
    assert_eq!([mages[0], mages[7]].map(read), [Ok((13, Some(true))), Ok((13, Some(false)))]);
    assert_eq!(read(peasant), Ok((21, None)));
    Ok(())
}

#[test]
fn a_query_that_would_alias_is_refused() {
    let mut world = World::new();
    let messages = [
        panic_message(|| _ = world.query::<(&mut Health, &Health)>()),
        panic_message(|| _ = world.query::<(Mut<Health>, Option<&mut Health>)>()),
        panic_message(|| _ = world.query::<(Fighter, Reader<Health>)>()),
    ];
    assert!(messages.iter().all(|message| message.contains("`Health` is borrowed twice")));
    assert!(world.query::<(&Health, &Health)>().is_empty());
}

#[test]
fn an_optional_tuple_needs_all_its_types() -> Result {
    let mut world = World::new();
    let (both, one) = (world.spawn((Health(1), Mana(2))), world.spawn(Health(3)));
    tick(&mut world);
    let mut query = world.query::<Option<(&mut Health, &Mana)>>();
    assert_eq!(query.get_mut(both)?, Some((&mut Health(1), &Mana(2))));
    assert_eq!(query.get_mut(one)?, None);
    assert_eq!(version_of::<Health>(&world, one), 1);
    Ok(())
}

#[test]
fn a_chunk_job_reaches_buffers_shared_values_and_chunk_components() -> Result {
    let mut world = World::with_pool(Pool::new(2));
    let all = world.spawn_batch((0..9).map(|_| (slots([1]), Team(5), Small, PerChunk(Mana(0)))));
    let mut query = world.query::<(&mut Buffer<Slot>, &Team, &mut PerChunk<Mana>)>();
    query.job().chunks().schedule_parallel(|chunk| {
        let (bags, team, index) = chunk.columns;
        bags.iter_mut().for_each(|bag| bag.push(Slot(team.0)));
        index.0 = Mana(chunk.index as u32);
    });
    assert_eq!((world.get(all[8])?, world.get(all[8])?), (&slots([1, 5]), &PerChunk(Mana(2))));
    Ok(())
}

#[test]
fn each_pair_is_visited_once_in_order() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch((0..6).map(|number| (Shield(number), Health(0), Small)));
    [1, 2, 3].into_iter().try_for_each(|at| world.set_enabled::<Shield>(all[at], false))?;
    let mut pairs = Vec::new();
    world.query::<(&Shield, &mut Health)>().for_each_pair(|(first, ours), (second, theirs)| {
        pairs.push((first.0, second.0));
        ours.0 += 1;
        theirs.0 += 10;
    });
    assert_eq!(pairs, [(0, 4), (0, 5), (4, 5)]);
    assert_eq!(world.query::<&Health>().gather::<Health>()?, [2, 0, 0, 0, 11, 20].map(Health));
    Ok(())
}

#[test]
fn every_way_to_iterate_follows_a_ragged_mask() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch((0..1100).map(Shield));
    let is_on = |at: &u32| !at.is_multiple_of(7) && !(60..200).contains(at) && *at != 511;
    for (at, &entity) in (0..).zip(&all) {
        world.set_enabled::<Shield>(entity, is_on(&at))?;
    }
    let expected: Vec<_> = (0..1100).filter(is_on).collect();
    let (mut query, mut by_kernel) = (world.query::<&Shield>(), Vec::new());
    query.for_each(|shield| by_kernel.push(shield.0));
    let mut iter = query.iter();
    let mut by_fold = vec![iter.next().unwrap().0];
    iter.for_each(|shield| by_fold.push(shield.0));
    assert_eq!((&by_kernel, &by_fold), (&expected, &expected));
    assert!(query.into_iter().map(|shield| shield.0).eq(expected));
    Ok(())
}
