//! Job containers as a part of a world's state.

use dotwork_describe::{Decoder, Describe, Encoder};
use dotwork_ecs::*;
use dotwork_jobs::{JobArray, JobCell, JobList, JobMap, JobMultiMap, JobQueue};

use crate::support::*;

#[derive(Describe, Clone, Default)]
struct Shelves {
    array: JobArray<usize>,
    queue: JobQueue<usize>,
    map: JobMap<usize, usize>,
    groups: JobMultiMap<usize, usize>,
    cell: JobCell<usize>,
}

#[derive(Component, Clone, Default)]
struct Trail(JobList<usize>);

/// Each frame adds to containers in a resource, a local and a component, by jobs that read what the
/// earlier frames left there.
fn game(threads: usize) -> Result<World> {
    fn stock(mut all: Query<&A>, jobs: Jobs, mut shelves: ResMut<Shelves>) {
        let Shelves { array, queue, map, groups, cell } = &mut *shelves;
        let views = (cell.read(), queue.appender(), map.appender(), groups.appender());
        all.job().with(views).schedule_parallel(|a, (&base, queue, map, groups)| {
            if a.0.is_multiple_of(400) {
                queue.push(a.0 + base);
                map.insert(MANY - a.0 + base, a.0);
                groups.insert(a.0 % 3, base);
            }
        });
        jobs.with((array.write(), cell.write(), queue.read())).schedule(|(array, cell, queue)| {
            *cell += queue.len();
            array[*cell % 4] += *cell;
        });
    }
    fn walk(jobs: Jobs, mut steps: Local<JobList<usize>>, mut trail: Single<&mut Trail>) {
        jobs.with((steps.write(), trail.0.write())).schedule(|(steps, trail)| {
            steps.push(steps.len() + trail.len());
            trail.extend_from_slice(steps);
        });
    }
    let (mut world, _) = crowd(threads, MANY);
    world.insert_resource(Shelves { array: JobArray::filled(4, 0), ..Shelves::default() });
    world.spawn(Trail::default());
    world.add_systems_in(groups::Simulation, (stock, walk))?;
    Ok(world)
}

/// The hash after two more frames. Each is hashed and left while its jobs may still be running.
fn play(world: &mut World) -> Result<u64> {
    world.update_system(groups::Simulation)?;
    world.state_hash()?;
    world.update_system(groups::Simulation)?;
    Ok(world.state_hash()?)
}

#[test]
fn job_15_snapshots_images_and_the_hash_hold_containers() -> Result {
    let mut hashes = Vec::new();
    for threads in THREADS {
        let mut world = game(threads)?;
        world.update_system(groups::Simulation)?;
        let (snapshot, early) = (world.snapshot()?, world.state_hash()?);
        let late = play(&mut world)?;
        assert_ne!(early, late);

        world.update_system(groups::Simulation)?;
        world.restore(&snapshot)?;
        assert_eq!((world.state_hash()?, play(&mut world)?), (early, late));

        let mut other = game(1)?;
        other.import(&snapshot.export()?, &[])?;
        assert_eq!((other.state_hash()?, play(&mut other)?), (early, late));
        hashes.push(late);
    }
    assert_eq!(hashes, [hashes[0]; 3]);
    Ok(())
}

#[test]
fn job_15_the_hash_sees_each_container_and_the_order_of_a_map() -> Result {
    let changes: [fn(&mut Shelves); 8] = [
        |_| {},
        |shelves| shelves.array = JobArray::filled(1, 0),
        |shelves| shelves.queue.get_mut().push_back(0),
        |shelves| shelves.map.get_mut().extend([(1, 0), (2, 0)]),
        |shelves| shelves.map.get_mut().extend([(2, 0), (1, 0)]),
        |shelves| shelves.groups.get_mut().extend([(1, 1), (1, 2)]),
        |shelves| shelves.groups.get_mut().extend([(1, 2), (1, 1)]),
        |shelves| *shelves.cell.get_mut() = 1,
    ];
    let mut hashes = std::collections::BTreeSet::new();
    for change in changes {
        let mut world = world_on(1);
        world.insert_resource(Shelves::default());
        change(world.resource_mut()?);
        assert!(hashes.insert(world.state_hash()?));
    }
    Ok(())
}

fn bytes_of(value: &impl Describe) -> Vec<u8> {
    let mut out = Encoder::new();
    value.encode(&mut out);
    out.finish().unwrap()
}

#[test]
fn job_15_a_container_is_stored_like_the_standard_collection_that_it_resembles() {
    #[track_caller]
    fn check<Own: Describe, Standard: Describe>(own: Own, standard: Standard) {
        let bytes = bytes_of(&standard);
        assert_eq!((Own::shape(), &bytes_of(&own)), (Standard::shape(), &bytes));
        assert_eq!(bytes_of(&Own::decode(&mut Decoder::new(&bytes)).unwrap()), bytes);
    }
    use std::collections::{BTreeMap, VecDeque};
    check(JobArray::from(vec![1_u8, 2]), vec![1_u8, 2]);
    check(JobList::from(vec![(), ()]), vec![(), ()]);
    check(JobQueue::from_iter([1_u32, 2]), VecDeque::from([1_u32, 2]));
    check(JobCell::new(String::from("one")), Box::new(String::from("one")));
    check(JobMap::from_iter([(1_u8, 2_u32), (3, 4)]), BTreeMap::from([(1_u8, 2_u32), (3, 4)]));
    let groups = BTreeMap::from([(1_u8, vec![2_u32, 5]), (3, vec![4])]);
    check(JobMultiMap::from_iter([(1_u8, 2_u32), (3, 4), (1, 5)]), groups);

    let repeated = bytes_of(&vec![(1_u8, 2_u8), (1, 3)]);
    let error = JobMap::<u8, u8>::decode(&mut Decoder::new(&repeated)).unwrap_err();
    assert_mentions(error, &["a key appears twice"]);
}

#[test]
fn job_15_the_handles_in_a_container_are_rewritten() -> Result {
    #[derive(Component, Clone)]
    struct Contacts {
        list: JobList<Entity>,
        cell: JobCell<Entity>,
        map: JobMap<Entity, Entity>,
        groups: JobMultiMap<Entity, Entity>,
    }
    let mut world = world_on(1);
    let (stranger, source) = (world.spawn(()), world.spawn(()));
    let pairs = [(source, stranger), (stranger, source)];
    let (list, cell) = (JobList::from(vec![source, stranger]), JobCell::new(source));
    let (map, groups) = (JobMap::from_iter(pairs), JobMultiMap::from_iter(pairs));
    world.add(source, Contacts { list, cell, map, groups })?;

    let copy = world.instantiate(source)?;
    let Contacts { list, cell, map, groups } = world.get(copy)?;
    assert_eq!((list.get(), cell.get()), (&[copy, stranger][..], &copy));
    assert!(map.get().iter().eq([(&copy, &stranger), (&stranger, &copy)]));
    assert!(groups.get().iter().eq([(&copy, &[stranger][..]), (&stranger, &[copy][..])]));
    assert_eq!(world.get::<Contacts>(source)?.list.get(), [source, stranger]);
    Ok(())
}
