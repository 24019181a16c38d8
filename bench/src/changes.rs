//! Structural changes, lookups and change filters.

use bench_harness::{Check, Contender, Contenders, Frame, Setup, Style::*, Workload::*, data};
use dotwork::ecs::QueryBuilder;
use dotwork::prelude::*;

use crate::components::*;

pub const CONTENDERS: Contenders = &[
    (Spawn100k, Plain, spawn),
    (Despawn100k, Plain, despawn),
    (AddRemove100k, Plain, add_remove),
    (RandomGet1m, Plain, random_get),
    (Instantiate100k, Plain, instantiate),
    (TagQuery100k, Plain, tag_query),
    (Toggle100k, Plain, toggle),
    (Unchanged1m, Plain, unchanged),
    (DeferredSpawn100k, Plain, deferred),
];

#[derive(Component)]
struct Tag;

fn spawn(setup: Setup) -> Contender {
    let rows: Vec<Parts> = bodies(setup).collect();
    Contender::new(
        empty(setup),
        move |world, _| _ = world.spawn_batch(rows.iter().copied()),
        report,
    )
}

fn despawn(setup: Setup) -> Contender {
    let (world, entities) = world_of(setup, bodies(setup));
    Contender::new(
        world,
        move |world, _| entities.iter().for_each(|&entity| assert!(world.despawn(entity))),
        report,
    )
}

fn add_remove(setup: Setup) -> Contender {
    let (world, entities) = world_of(setup, bodies(setup));
    let step = move |world: &mut World, frame| add_or_remove(world, &entities, frame);
    Contender::new(world, step, report_with_values)
}

pub fn add_or_remove(world: &mut World, entities: &[Entity], frame: Frame) {
    if frame.applies() {
        for (index, &entity) in entities.iter().enumerate() {
            world.add(entity, Value(data::value(index))).expect(ALIVE);
        }
    } else {
        entities.iter().for_each(|&entity| assert!(world.remove::<Value>(entity)));
    }
}

pub fn report_with_values(world: &mut World, check: &mut Check) {
    for (p, v, r, value) in world.query::<(&Position, &Velocity, &Rotation, Option<&Value>)>() {
        check.body(body(p, v, r), value.map(|value| value.0).as_slice());
    }
}

fn random_get(setup: Setup) -> Contender {
    let (mut world, entities) = world_of(setup, bodies(setup));
    let order = data::shuffled(entities);
    Contender::new(
        0,
        move |sum, _| {
            let read = |positions: Lookup<&Position>| {
                let found = positions.get_each(&order).map(|found| found.expect(ALIVE));
                *sum = found.map(|position| position.0).fold(0, data::checksum);
            };
            world.run(read).expect(VALID);
        },
        |sum, check| check.total(*sum),
    )
}

fn instantiate(setup: Setup) -> Contender {
    let mut world = empty(setup);
    let prefab = world.spawn((parts(data::template()), Prefab));
    Contender::new(
        world,
        move |world, _| _ = world.instantiate_batch(prefab, setup.entities).expect(ALIVE),
        |world, check| {
            for (p, v, r) in world.query::<(&Position, &Velocity, &Rotation)>() {
                check.next_row(&body(p, v, r).floats());
            }
        },
    )
}

fn tag_query(setup: Setup) -> Contender {
    Contender::new(
        filled(setup),
        |world, frame| {
            let all = world.select::<With<Position>>();
            let result = if frame.applies() {
                world.add_all(all, Tag)
            } else {
                world.remove_all::<Tag>(all)
            };
            result.expect("the query is this world's");
        },
        |world, check| {
            for (p, v, r, tag) in world.query::<(&Position, &Velocity, &Rotation, Option<&Tag>)>() {
                check.body(body(p, v, r), tag.map(|_| 1.0).as_slice());
            }
        },
    )
}

fn toggle(setup: Setup) -> Contender {
    let (world, entities) = world_of(setup, bodies(setup).map(|(p, v, r)| (p, Switched(v), r)));
    Contender::new(
        world,
        move |world, frame| {
            for &entity in &entities {
                world.set_enabled::<Switched>(entity, !frame.applies()).expect(ALIVE);
            }
        },
        |world, check| {
            for (p, v, r) in world.query::<(&Position, &Switched, &Rotation)>() {
                check.body(body(p, &v.0, r), &[]);
            }
        },
    )
}

/// What a system's change filter does, without the rest of a frame.
fn unchanged(setup: Setup) -> Contender {
    let (mut world, mut seen) = (filled(setup), 0);
    let query = QueryBuilder::<&Position>::new().filter::<Changed<Position>>();
    let mut changed = query.build(&world).expect("the query is valid");
    Contender::new(
        0,
        move |found, _| {
            let now = world.version();
            let mut changed =
                world.query_prepared(&mut changed).expect("the query is this world's");
            changed.changed_since(std::mem::replace(&mut seen, now));
            *found = changed.count();
        },
        |found, check| check.total(*found as u32),
    )
}

fn deferred(setup: Setup) -> Contender {
    let rows: Vec<Parts> = bodies(setup).collect();
    let mut commands = CommandBuffer::new();
    Contender::new(
        empty(setup),
        move |world, _| {
            rows.iter().for_each(|&row| _ = commands.spawn(row));
            commands.play(world).expect("it is played once");
        },
        report,
    )
}
