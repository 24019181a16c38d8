//! A job visits the same rows however it gets to them: chunks that meet in memory share a loop,
//! small archetypes are kept on a route, and masks split a chunk into runs.

use dotwork_ecs::*;
use dotwork_jobs::JobArray;

use crate::support::*;

#[derive(Component, Clone, Copy, Default)]
struct Kind<const N: usize>;

#[derive(Component, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Team(usize);

type Row = (Entity, usize, Option<usize>, Option<bool>);
type Data<'a> = (Entity, &'a A, Option<&'a mut B>, Option<Enabled<Lit>>);

fn row((entity, a, b, lit): Item<Data>) -> Row {
    (entity, a.0, b.map(|b| b.0), lit.map(|lit| lit.get()))
}

/// The iterator finds each chunk by itself, so it is the reference.
#[track_caller]
fn assert_jobs_see_what_iterators_do<F: Filter>(world: &mut World) {
    let expected: Vec<_> = world.query_filtered::<Data, F>().into_iter().map(row).collect();
    let mut seen = Vec::new();
    world.query_filtered::<Data, F>().for_each(|item| seen.push(row(item)));
    assert!(seen == expected);

    let mut seen = Vec::new();
    let mut pairs = world.query_filtered::<(Entity, &A), F>();
    pairs.for_each(|(entity, a)| seen.push((entity, a.0)));
    assert!(seen.iter().copied().eq(expected.iter().map(|row| (row.0, row.1))));

    let mut numbered = JobArray::from_iter(expected.iter().map(|_| usize::MAX));
    pairs.job().with(numbered.each_mut()).schedule_parallel(|(_, a), out| *out = a.0).complete();
    assert!(numbered.get().iter().eq(expected.iter().map(|row| &row.1)));
    world.check_invariants();
}

fn tags(number: usize) -> impl Iterator<Item = ComponentType> {
    let all = ComponentType::list::<(Kind<0>, Kind<1>, Kind<2>, Kind<3>, Kind<4>, B)>();
    all.into_iter().enumerate().filter(move |(bit, _)| number >> bit & 1 == 1).map(|(_, tag)| tag)
}

/// One entity in each of 64 archetypes.
fn scattered(world: &mut World) -> Vec<Entity> {
    let spawn = |number| {
        let entity = world.spawn((A(number), C(0)));
        world.add_default(entity, tags(number)).map(|_| entity).unwrap()
    };
    (0..64).map(spawn).collect()
}

#[test]
fn a_job_follows_small_archetypes_as_they_fill_move_and_empty() {
    let mut world = world_on(2);
    let entities = scattered(&mut world);
    let first = world.snapshot().unwrap();
    let steps: [&dyn Fn(&mut World); 10] = [
        &|_| {},
        &|world| _ = world.spawn((A(100), C(0))),
        &|world| _ = world.spawn_batch((0..40).map(|at| (A(at), C(0)))),
        &|world| _ = world.spawn_batch((0..1500).map(|at| (A(at), C(0), B(at)))),
        &|world| assert!(world.despawn(entities[7])),
        &|world| world.add_all(world.select::<With<Kind<1>>>(), B(9)).unwrap(),
        &|world| world.add_all(world.select::<With<Kind<2>>>(), Lit).unwrap(),
        &|world| world.trim(),
        &|world| world.restore(&first).unwrap(),
        &|world| entities.iter().for_each(|&entity| assert!(world.despawn(entity))),
    ];
    for step in steps {
        step(&mut world);
        assert_jobs_see_what_iterators_do::<()>(&mut world);
    }
}

#[test]
fn a_loop_over_many_chunks_stops_at_gaps_masks_and_shared_values() {
    let (mut world, entities) = crowd(2, 40 * CHUNK_ROWS);
    world.spawn_batch((0..4 * CHUNK_ROWS).map(|at| (A(at), Lit, Team(at / CHUNK_ROWS % 2))));
    assert_jobs_see_what_iterators_do::<With<Lit>>(&mut world);
    world.despawn(entities[3 * CHUNK_ROWS + 5]);
    // A few long runs in one chunk, many short ones in another, and none in a third.
    let long = [0, 100, 101, 400].map(|row| 6 * CHUNK_ROWS + row).into_iter();
    let short = (9 * CHUNK_ROWS..10 * CHUNK_ROWS).step_by(3);
    for index in long.chain(short).chain(12 * CHUNK_ROWS..13 * CHUNK_ROWS) {
        world.set_enabled::<Lit>(entities[index], false).unwrap();
    }
    assert_jobs_see_what_iterators_do::<With<Lit>>(&mut world);

    let mut teams = Vec::new();
    world.query::<(&A, &Team)>().for_each(|(a, team)| teams.push((a.0, team.0)));
    assert_eq!(teams.len(), 4 * CHUNK_ROWS);
    assert!(teams.iter().all(|(at, team)| at / CHUNK_ROWS % 2 == *team));
}

#[test]
fn a_loop_over_many_chunks_stamps_each_and_skips_the_unchanged() {
    fn copy(mut changed: Query<(&A, &mut B), Changed<A>>) {
        changed.for_each(|(_, b)| b.0 += 1);
    }
    fn count(mut changed: Query<&mut C, Changed<B>>) {
        changed.for_each(|c| c.0 += 1);
    }
    let (mut world, entities) = crowd(1, 8 * CHUNK_ROWS);
    world.add_system(copy).unwrap();
    world.add_system(count).unwrap();
    world.update(0.1);
    for chunk in [1, 2, 3, 5] {
        world.set(entities[chunk * CHUNK_ROWS], A(0)).unwrap();
    }
    world.update(0.1);
    let expected = [1, 2, 2, 2, 1, 2, 1, 1].into_iter().flat_map(|runs| [runs; CHUNK_ROWS]);
    assert!(values::<B>(&mut world).iter().map(|b| b.0).eq(expected.clone()));
    assert!(values::<C>(&mut world).iter().map(|c| c.0).eq(expected));
}

#[test]
fn a_bit_that_a_loop_switches_counts_from_the_next_chunk_on_wherever_that_lies() {
    let (mut world, entities) = crowd(1, 4 * CHUNK_ROWS);
    let victim = entities[CHUNK_ROWS];
    let system = move |mut lit: Query<&mut B, With<Lit>>, mut switches: Lookup<&mut Lit>| {
        lit.for_each(|b| {
            b.0 = 1;
            switches.set_enabled(victim, false).unwrap();
        });
    };
    world.run(system).unwrap();
    assert_eq!(world.get::<B>(victim), Ok(&B(0)));
    assert_eq!(world.get::<B>(entities[CHUNK_ROWS + 1]), Ok(&B(1)));
}

#[test]
fn jobs_over_small_and_large_archetypes_keep_their_order_fused_or_not() {
    fn double(mut all: Query<&mut A>) {
        all.schedule_parallel(|a| a.0 *= 2);
    }
    fn copy(mut some: Query<(&A, &mut C), Without<Kind<0>>>) {
        some.schedule_parallel(|(a, c)| c.0 += a.0);
    }
    for (threads, large) in THREADS.into_iter().flat_map(|threads| [(threads, 3), (threads, 20)]) {
        let (mut world, _) = crowd(threads, large * CHUNK_ROWS);
        scattered(&mut world);
        let before: Vec<_> = world
            .query::<(&A, Option<&Kind<0>>)>()
            .iter()
            .map(|(a, kind)| (a.0, kind.is_some()))
            .collect();
        world.add_system(double).unwrap();
        world.add_system(copy).unwrap();
        world.add_system(double).unwrap();
        world.update(0.1);
        let expected =
            before.iter().map(|&(a, is_skipped)| (4 * a, if is_skipped { 0 } else { 2 * a }));
        assert!(world.query::<(&A, &C)>().iter().map(|(a, c)| (a.0, c.0)).eq(expected));
    }
}

#[test]
fn a_batch_of_lookups_gives_what_single_ones_do() {
    let (mut world, mut entities) = crowd(1, 200);
    world.despawn(entities[50]);
    world.remove::<A>(entities[120]);
    entities.extend([Entity::NULL, world.spawn(A(7))]);
    entities.reverse();
    let check = move |lookup: Lookup<&A, With<B>>| {
        assert!(
            lookup.get_each(&entities).eq(entities.iter().map(|&entity| lookup.try_get(entity)))
        );
        assert_eq!(lookup.get_each(&entities).flatten().count(), 198);
    };
    world.run(check).unwrap();
}

/// Small runs take several chunks at a time, and large ones take one and load the next.
#[test]
fn a_fused_run_of_any_size_takes_each_entity_through_each_job_in_order() {
    for (threads, chunks) in [(1, 21), (2, 21), (1, 140), (2, 140)] {
        let (mut world, entities) = crowd(threads, chunks * CHUNK_ROWS + 3);
        world.query::<&mut A>().schedule_parallel(|a| a.0 += 1);
        world.query::<(&A, &mut B)>().schedule_parallel(|(a, b)| b.0 += 2 * a.0);
        world.query::<(&B, &mut A)>().schedule_parallel(|(b, a)| a.0 += b.0);
        let found = world.query::<&A>().into_iter().map(|a| a.0);
        assert!(found.eq((1..=entities.len()).map(|number| 3 * number)));
    }
}
