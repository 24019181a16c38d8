//! What entity, chunk and index jobs can take.

use dotwork_ecs::parts::CommandsView;
use dotwork_ecs::*;
use dotwork_jobs::{JobArray, JobList};

use crate::support::*;

#[test]
fn job_10_indices_number_the_chunks_and_the_matching_entities() {
    // This leaves the second chunk with no match, and gaps in the others.
    let is_lit = |at: usize| !at.is_multiple_of(3) && at / CHUNK_ROWS != 1;
    for (mut world, entities) in crowds() {
        world.query::<(&A, EnabledMut<Lit>)>().schedule_parallel(move |(a, mut lit)| {
            lit.set(is_lit(a.0));
        });
        let mut seen = JobList::new();
        let mut lit = world.query_filtered::<&A, With<Lit>>();
        let job = lit.job().with((ChunkIndex, DenseIndex, seen.appender()));
        job.schedule_parallel(|a, (chunk, dense, seen)| seen.push((a.0, chunk, dense)));
        let expected = (0..entities.len()).filter(|&at| is_lit(at)).enumerate();
        let expected: Vec<_> = expected.map(|(dense, at)| (at, at / CHUNK_ROWS, dense)).collect();
        assert_eq!(seen.get(), expected);
    }
}

#[test]
fn job_10_a_job_that_switches_its_own_bits_keeps_its_dense_indices() {
    for (mut world, entities) in crowds() {
        let mut lit = world.query_filtered::<(&mut B, EnabledMut<Lit>), With<Lit>>();
        lit.job().with(DenseIndex).schedule_parallel(|(b, mut lit), index| {
            lit.set(false);
            b.0 = index;
        });
        assert_eq!(values::<B>(&mut world), Vec::from_iter((0..entities.len()).map(B)));
    }
}

/// Spawned by the jobs below, one for each entity of the crowd.
#[derive(Component, Clone, Debug, PartialEq)]
struct Made(usize);

/// Runs a system that must make `Made(2 * i)` and list `i` for the entity number `i`.
fn check_job(system: fn(Query<(Entity, &B)>, Lookup<&A>, Jobs, Commands, &mut JobList<usize>)) {
    for (mut world, entities) in crowds() {
        let mut listed = JobList::new();
        world.query::<(&A, &mut B)>().schedule_parallel(|(a, b)| b.0 = a.0);
        let run =
            world.run(|all: Query<(Entity, &B)>, a: Lookup<&A>, jobs: Jobs, out: Commands| {
                system(all, a, jobs, out, &mut listed);
            });
        run.unwrap();
        let numbers = 0..entities.len();
        assert_eq!(listed.get(), Vec::from_iter(numbers.clone()));
        assert_eq!(values::<Made>(&mut world), Vec::from_iter(numbers.map(|at| Made(2 * at))));
    }
}

#[test]
fn an_entity_job_takes_every_kind_of_argument() {
    check_job(|mut all, a, _, mut commands, listed| {
        let gathered = JobArray::from_iter(all.gather::<B>().unwrap());
        let job = all.job().with((a.read(), gathered.each(), listed.appender(), commands.writer()));
        job.schedule_parallel(|(entity, _), (a, b, listed, commands)| {
            listed.push(b.0);
            commands.spawn(Made(a.get(entity).unwrap().0 + b.0));
        });
    });
}

#[test]
fn a_chunk_job_takes_every_kind_of_argument() {
    check_job(|mut all, a, _, mut commands, listed| {
        let gathered = JobArray::from_iter(all.gather::<B>().unwrap());
        let job = all.job().with((a.read(), gathered.read(), listed.appender(), commands.writer()));
        job.chunks().schedule_parallel(|chunk, (a, gathered, listed, commands)| {
            for (&entity, b) in chunk.entities.iter().zip(&gathered[chunk.index * CHUNK_ROWS..]) {
                listed.push(b.0);
                commands.spawn(Made(a.get(entity).unwrap().0 + b.0));
            }
        });
    });
}

#[test]
fn an_index_job_takes_every_kind_of_argument() {
    check_job(|all, a, jobs, mut commands, listed| {
        let entities = JobArray::from_iter(all.entities());
        let job = jobs.with((a.read(), entities.each(), listed.appender(), commands.writer()));
        job.all_indices().schedule_parallel(|index, (a, &entity, listed, commands)| {
            listed.push(index);
            commands.spawn(Made(a.get(entity).unwrap().0 + index));
        });
    });
}

#[test]
fn an_index_job_takes_two_lookups_that_archetypes_keep_apart() -> Result {
    let mut world = world_on(2);
    let (from, to) = (world.spawn(A(4)), world.spawn((A(0), Tag)));
    world.run(
        |jobs: Jobs, plain: Lookup<&A, Without<Tag>>, mut tagged: Lookup<&mut A, With<Tag>>| {
            jobs.with((plain.read(), tagged.write())).schedule(move |(plain, mut tagged)| {
                *tagged.get_mut(to).unwrap() = *plain.get(from).unwrap();
            });
            assert_eq!(tagged.get(to), Ok(&A(4)));
        },
    )
}

#[test]
fn job_11_a_list_that_a_query_job_fills_gives_the_next_job_its_length() -> Result {
    for (mut world, entities) in crowds() {
        world.run(|mut all: Query<(Entity, &A)>, jobs: Jobs, mut commands: Commands| {
            let mut odd: JobList<Entity> = jobs.scratch().empty();
            all.job().with(odd.appender()).schedule_parallel(|(entity, a), odd| {
                odd.extend((a.0 % 2 == 1).then_some(entity));
            });
            let job = jobs.with((odd.each(), commands.writer())).all_indices();
            job.schedule_parallel(|_, (&entity, commands)| commands.despawn(entity));
        })?;
        assert_eq!(world.entity_count(), entities.len() / 2);
        assert!(values::<A>(&mut world).iter().all(|a| a.0 % 2 == 0));
    }
    Ok(())
}

#[test]
fn job_12_scratch_memory_lasts_through_the_next_update() -> Result {
    fn relay(time: Time, jobs: Jobs, mut kept: Cache<Option<JobArray<u64>>>) {
        if let Some(earlier) = kept.replace(jobs.scratch().array(50, time.tick())) {
            assert_eq!(earlier.get(), [time.tick() - 1; 50]);
        }
    }
    let mut world = world_on(2);
    world.add_system(relay)?;
    world.add_system(relay.in_group(groups::FixedStep))?;
    [0.001, 0.1, 0.001, 0.001, 0.001, 0.1].into_iter().for_each(|seconds| world.update(seconds));
    Ok(())
}

#[test]
fn a_struct_is_a_job_that_can_be_used_again() -> Result {
    struct Add(usize);
    impl EntityJob<&mut B> for Add {
        fn execute(&self, b: &mut B, (): ()) {
            b.0 += self.0;
        }
    }
    struct Census;
    impl ChunkJob<&mut B, CommandsView<'_>> for Census {
        fn execute(&self, chunk: QueryChunk<&mut B>, commands: &mut CommandWriter) {
            commands.spawn(Made(chunk.columns.iter().map(|b| b.0).sum()));
        }
    }
    for (mut world, entities) in crowds() {
        world.run(|mut all: Query<&mut B>, mut commands: Commands| {
            all.job().using(Add(1)).run();
            all.job().using(Add(10)).schedule();
            all.job().using(Add(100)).schedule_parallel();
            all.job().chunks().with(commands.writer()).using(Census).schedule_parallel();
        })?;
        let sums = entities.chunks(CHUNK_ROWS).map(|chunk| Made(111 * chunk.len()));
        assert_eq!(values::<Made>(&mut world), Vec::from_iter(sums));
    }
    Ok(())
}

#[test]
fn an_array_of_the_wrong_length_stops_the_job_before_it_starts() {
    for (mut world, entities) in crowds() {
        let short = JobArray::filled(entities.len() - 1, 1_usize);
        let message = panic_of(|| {
            let mut all = world.query::<&mut B>();
            let job = all.job().label("fill").with(short.each());
            job.schedule_parallel(|b, value| b.0 = *value).complete();
        });
        assert_mentions(message, &["`fill`", &entities.len().to_string()]);
        assert!(values::<B>(&mut world).iter().all(|b| b.0 == 0));
    }
}
