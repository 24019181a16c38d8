//! Rebuilding from queries and on many threads, and indexes that are kept.

use dotwork_assets::{ComponentTypes, Migrations};
use dotwork_describe::Describe;
use dotwork_ecs::*;
use dotwork_jobs::{JobList, Pool};
use dotwork_math::{Random, Vec2, Vec3, vec2};
use dotwork_saves::Save;
use dotwork_spatial::{SpatialIndex, SpatialItem};

use crate::layouts::{LAYOUTS, items};

#[test]
fn spa_07_the_order_follows_from_the_items_alone() {
    let pools = [1, 2, 7].map(Pool::new);
    let mut used = SpatialIndex::<Vec3, u32>::new();
    let large = ["clumps", "mixed sizes", "outliers", "distant clusters", "bad values"];
    for (name, layout) in LAYOUTS.iter().filter(|(name, _)| large.contains(name)) {
        let given = items(*layout, 20_000, 1);
        let mut fresh = SpatialIndex::new();
        fresh.rebuild_from(&pools[0], given.iter().copied());
        for pool in &pools[1..] {
            used.rebuild_from(pool, given.iter().copied());
            assert!(used.items() == fresh.items(), "{name} on {} threads", pool.threads());
            for (source, item) in given.iter().enumerate().step_by(997) {
                assert_eq!(used.slot_of(source), fresh.slot_of(source));
                assert!(
                    used.within(item.position, 0.3).eq(fresh.within(item.position, 0.3)),
                    "{name}"
                );
                assert!(
                    used.nearest(item.position, 5).eq(fresh.nearest(item.position, 5)),
                    "{name}"
                );
            }
        }
    }
}

#[derive(Component, Clone, Copy)]
#[component(enableable)]
struct Place(Vec2);

#[derive(Component, Clone, Copy, Default, Debug, PartialEq)]
struct Seen {
    in_a_job: u32,
    by_slot: u32,
}

#[derive(Component, Clone, Copy)]
struct Tagged;

fn scatter(world: &mut World, count: u64) -> Vec<Entity> {
    let place = |n| Place(Random::new(4, n, 0).in_circle() * 30.0);
    world.spawn_batch((0..count).map(|n| (place(n), Seen::default())))
}

#[test]
fn spa_08_a_rebuild_follows_the_jobs_that_write_its_query_and_jobs_search_it() {
    fn drift(mut places: Query<&mut Place>) {
        places.schedule_parallel(|place| place.0 = 0.9 * place.0.perp());
    }
    fn look(
        mut all: Query<(Entity, &Place, &mut Seen)>,
        mut index: Cache<SpatialIndex<Vec2>>,
        mut pairs: ResMut<JobList<(Entity, Entity)>>,
        jobs: Jobs,
    ) {
        index.rebuild(jobs, &mut all, |(entity, place, _)| {
            (place.0.x > -20.0).then(|| SpatialItem::new(place.0, entity))
        });
        let counts =
            index.search_each(jobs, |own, index| index.within(own.position, 1.5).count() as u32);
        all.job().with((index.read(), counts.each())).schedule_parallel(
            |(_, place, seen), (index, &by_slot)| {
                *seen = Seen { in_a_job: index.within(place.0, 1.5).count() as u32, by_slot };
            },
        );
        pairs.get_mut().clear();
        jobs.with((index.read(), pairs.appender())).indices(index.len()).schedule_parallel(
            |slot, (index, pairs)| {
                pairs.extend(index.pairs_of(slot, 1.5).map(|(a, b)| (a.value, b.value)));
            },
        );
    }

    let hashes = [1, 3].map(|threads| {
        let mut world = World::with_pool(Pool::new(threads));
        let entities = scatter(&mut world, 1600);
        world.insert_resource(JobList::<(Entity, Entity)>::new());
        world.add_system(drift).unwrap();
        world.add_system(look).unwrap();
        world.update(0.1);
        entities.iter().step_by(7).for_each(|&entity| world.add(entity, Tagged).map(drop).unwrap());
        entities
            .iter()
            .step_by(5)
            .for_each(|&entity| world.set_enabled::<Place>(entity, false).unwrap());
        world.update(0.1);

        let all: Vec<_> =
            world.query::<(&Place, &Seen)>().iter().map(|(place, seen)| (place.0, *seen)).collect();
        let indexed: Vec<_> = all.iter().map(|row| row.0).filter(|place| place.x > -20.0).collect();
        assert!(all.len() == 1280 && indexed.len() < 1270);
        let mut neighbours = 0;
        for (place, seen) in all {
            let in_a_job =
                indexed.iter().filter(|other| other.distance_squared(place) <= 2.25).count() as u32;
            assert_eq!(
                seen,
                Seen { in_a_job, by_slot: if place.x > -20.0 { in_a_job } else { 0 } }
            );
            neighbours += seen.by_slot.saturating_sub(1) as usize;
        }
        assert_eq!(
            2 * world.resource::<JobList<(Entity, Entity)>>().unwrap().get().len(),
            neighbours
        );
        world.state_hash().unwrap()
    });
    assert_eq!(hashes[0], hashes[1]);
}

/// It searches an index that may be up to three frames old.
fn chase(
    time: Time,
    mut all: Query<(Entity, &mut Place)>,
    mut index: Local<SpatialIndex<Vec2>>,
    jobs: Jobs,
) {
    for (_, place) in &mut all {
        let nearest = index.nearest(place.0, 3).last();
        place.0 += nearest.map_or(vec2(0.1, 0.0), |(other, _)| 0.2 * (other.position - place.0));
    }
    if time.tick().is_multiple_of(3) {
        index.rebuild(jobs, &mut all, |(entity, place)| SpatialItem::new(place.0, entity));
    }
}

#[test]
fn spa_09_an_index_in_a_local_goes_on_alike_after_a_restore_and_a_load() -> Result {
    let run = |world: &mut World, frames| {
        (0..frames).for_each(|_| world.update(0.1));
        world.state_hash()
    };
    let [mut world, mut loaded] = [World::new(), World::new()];
    world.add_system(chase)?;
    loaded.add_system(chase)?;
    scatter(&mut world, 200);
    run(&mut world, 4)?;
    let (snapshot, save) = (world.snapshot()?, Save::new(&mut world)?.to_bytes()?);
    let expected = run(&mut world, 5)?;

    world.restore(&snapshot)?;
    assert_eq!(run(&mut world, 5)?, expected);
    Save::from_bytes(save)?.load_into(&mut loaded, &ComponentTypes::new(), Migrations::new())?;
    assert_eq!(run(&mut loaded, 5)?, expected);
    Ok(())
}

#[test]
fn spa_09_the_entities_of_a_kept_index_are_remapped() {
    let (entities, mut index) = (World::new().spawn_batch([(); 2]), SpatialIndex::<Vec2>::new());
    index.rebuild_from(&Pool::new(1), [SpatialItem::new(Vec2::X, entities[0])]);
    index.map_entities(&mut |_| entities[1]);
    assert!(index.within(Vec2::ZERO, 1.0).map(|item| item.value).eq([entities[1]]));
}
