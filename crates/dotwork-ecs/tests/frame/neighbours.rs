//! Reading through a query that may write, and reading other entities while writing one's own.

use dotwork_ecs::*;
use dotwork_math::Random;

use crate::support::*;

#[test]
fn qry_16_a_query_that_writes_can_be_read_and_stamps_nothing() -> Result {
    #[derive(QueryData)]
    struct Named<'a> {
        a: &'a mut A,
        b: &'a B,
    }
    type Writing<'a> = (&'a mut A, Option<Mut<'a, B>>, EnabledMut<'a, Lit>);

    let (mut world, entities) = crowd(1, 3);
    world.set_enabled::<Lit>(entities[1], false)?;
    let before = world.version();
    world.run(|all: Query<Writing>| -> Result {
        // Two loops can be open at once.
        let pairs = all.iter().flat_map(|(a, ..)| all.iter().map(move |(other, ..)| a.0 * other.0));
        assert_eq!(pairs.sum::<usize>(), 9);
        let (a, b, lit) = all.get(entities[1])?;
        assert_eq!((a, b, lit.get()), (&A(1), Some(&B(0)), false));
        assert!(all.chunks().map(|chunk| chunk.columns.0).eq([[A(0), A(1), A(2)]]));
        Ok(())
    })?;
    world.run(|all: Query<Named>| {
        assert_eq!((&all).into_iter().map(|(a, b)| a.0 + b.0).sum::<usize>(), 3);
    })?;
    let mut changed = world.query_filtered::<(), Changed<(A, B, Lit)>>();
    changed.changed_since(before);
    assert!(changed.is_empty());

    world.run(|mut all: Query<Named>| all.for_each(|named| named.a.0 = named.b.0))?;
    let mut changed = world.query_filtered::<(), Changed<(A, B, Lit)>>();
    changed.changed_since(before);
    assert_eq!(changed.count(), 2);
    Ok(())
}

#[test]
fn qry_16_reading_a_query_waits_for_its_own_job() -> Result {
    for (mut world, entities) in crowds() {
        world.run(|mut all: Query<&mut B>| {
            all.schedule_parallel(|b| b.0 = 1);
            assert_eq!(all.iter().map(|b| b.0).sum::<usize>(), entities.len());
        })?;
    }
    Ok(())
}

#[test]
fn qry_17_each_entity_reads_its_neighbours_value_from_before_the_job() -> Result {
    /// `B` is the copy of `A` that neighbours read.
    fn remember(mut all: Query<(&A, &mut B)>) {
        all.schedule_parallel(|(a, b)| b.0 = a.0);
    }
    fn pass_on(mut all: Query<(&mut A, &Link)>, before: Lookup<&B>) {
        all.job().with(before.read()).schedule_parallel(|(a, link), before| {
            a.0 = before.get(link.0).unwrap().0;
        });
    }
    for (mut world, entities) in crowds() {
        let count = entities.len();
        for (at, &entity) in entities.iter().enumerate() {
            world.add(entity, Link(entities[(at + count - 1) % count]))?;
        }
        world.add_systems_in(groups::Simulation, (remember, pass_on))?;
        world.update(0.1);
        world.update(0.1);
        for (at, &entity) in entities.iter().enumerate() {
            assert_eq!(world.get(entity), Ok(&A((at + count - 2) % count)));
        }
    }
    Ok(())
}

#[test]
fn qry_17_the_refusal_of_a_lookup_points_to_the_pattern() {
    let error = world_on(1).add_system(|_: Query<&mut A>, _: Lookup<&A>| {}).unwrap_err();
    assert_mentions(error, &["Reading a neighbour"]);
}

#[test]
fn chg_13_several_change_filters_pass_a_chunk_in_which_any_type_changed() -> Result {
    fn count<F: Filter>(world: &mut World, since: u64) -> usize {
        let mut query = world.query_filtered::<(), F>();
        query.changed_since(since);
        query.count()
    }
    let mut world = world_on(1);
    let (both, only_a) = (world.spawn((A(0), B(0))), world.spawn(A(0)));
    let before = world.version();
    world.run(|| {})?;
    world.set(both, A(1))?;
    world.set(only_a, A(1))?;
    assert_eq!(count::<Changed<B>>(&mut world, before), 0);
    // These two require both types. The union requires either.
    assert_eq!(count::<(Changed<A>, Changed<B>)>(&mut world, before), 1);
    assert_eq!(count::<Changed<(A, B)>>(&mut world, before), 1);
    assert_eq!(count::<Or<(Changed<A>, Changed<B>)>>(&mut world, before), 2);
    Ok(())
}

#[test]
fn ent_13_an_entity_is_a_key_of_a_random_stream_by_its_index_and_generation() {
    let mut world = world_on(1);
    let (first, neighbour) = (world.spawn(()), world.spawn(()));
    world.despawn(first);
    let heir = world.spawn(());
    assert_eq!(heir.index(), first.index());
    let draws = [first, neighbour, heir].map(|key| Random::new(1, key, 2).u64());
    assert!(draws[0] != draws[1] && draws[0] != draws[2] && draws[1] != draws[2]);
    assert_eq!(draws[2], Random::new(1, heir.to_bits(), 2).u64());
}
