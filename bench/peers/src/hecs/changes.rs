//! Structural changes, lookups and change filters.

use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*, data};
use hecs::{ChangeTracker, ColumnBatchType, CommandBuffer, Entity, EntityBuilderClone, World};

use super::{filled, report, world_of};
use crate::components::*;

const ALIVE: &str = "the entity is alive and has what it was given";

pub(super) const CONTENDERS: Contenders = &[
    (Spawn100k, Plain, |setup| {
        spawn(setup, |world, rows| _ = world.spawn_batch(rows.iter().copied()))
    }),
    (Spawn100k, Tuned, |setup| {
        spawn(setup, |world, rows| spawn_columns(world, rows.iter().copied()))
    }),
    (Despawn100k, Plain, despawn),
    (AddRemove100k, Plain, add_remove),
    (RandomGet1m, Plain, random_get),
    (Instantiate100k, Plain, instantiate_plain),
    (Instantiate100k, Tuned, instantiate_tuned),
    (TagQuery100k, Plain, tag_query),
    (Toggle100k, Plain, toggle),
    (Unchanged1m, Plain, unchanged),
    (DeferredSpawn100k, Plain, |setup| {
        deferred(setup, |commands, rows| rows.iter().for_each(|&row| commands.spawn(row)))
    }),
    (DeferredSpawn100k, Tuned, |setup| {
        deferred(setup, |commands, rows| {
            let rows = rows.to_vec();
            commands.queue(|world| spawn_columns(world, rows.into_iter()));
        })
    }),
];

fn spawn(setup: Setup, spawn_all: fn(&mut World, &[Parts])) -> Contender {
    let rows: Vec<Parts> = bodies(setup.entities).collect();
    Contender::new(World::new(), move |world, _| spawn_all(world, &rows), report)
}

fn spawn_columns(world: &mut World, rows: impl ExactSizeIterator<Item = Parts>) {
    let mut types = ColumnBatchType::new();
    types.add_bundle::<Parts>();
    let batch = types.into_batch(rows.len() as u32);
    {
        let mut positions = batch.writer().expect("the batch has positions");
        let mut velocities = batch.writer().expect("the batch has velocities");
        let mut rotations = batch.writer().expect("the batch has rotations");
        // Every row fits, since the batch was made for this many.
        rows.for_each(|(p, v, r)| _ = (positions.push(p), velocities.push(v), rotations.push(r)));
    }
    world.spawn_column_batch(batch.build().expect("every column is full"));
}

fn despawn(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    Contender::new(
        world,
        move |world, _| entities.iter().for_each(|&entity| world.despawn(entity).expect(ALIVE)),
        report,
    )
}

fn add_remove(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    Contender::new(
        world,
        move |world, frame| {
            if frame.applies() {
                for (index, &entity) in entities.iter().enumerate() {
                    world.insert_one(entity, Value(data::value(index))).expect(ALIVE);
                }
            } else {
                entities.iter().for_each(|&e| _ = world.remove_one::<Value>(e).expect(ALIVE));
            }
        },
        |world, check| {
            let query = world.query_mut::<(&Position, &Velocity, &Rotation, Option<&Value>)>();
            for (p, v, r, value) in query {
                check.body(body(p, v, r), value.map(|value| value.0).as_slice());
            }
        },
    )
}

/// Through a view, which hecs offers for repeated random access.
fn random_get(setup: Setup) -> Contender {
    let (mut world, entities) = world_of(bodies(setup.entities));
    let order = data::shuffled(entities);
    Contender::new(
        0,
        move |sum, _| {
            let view = world.view_mut::<&Position>();
            *sum = order.iter().map(|&e| view.get(e).expect(ALIVE).0).fold(0, data::checksum);
        },
        |sum, check| check.total(*sum),
    )
}

/// hecs cannot copy a live entity. Its prefab is a builder that is spawned many times.
fn instantiate_plain(setup: Setup) -> Contender {
    let mut builder = EntityBuilderClone::new();
    builder.add_bundle(parts(data::template()));
    let prefab = builder.build();
    Contender::new(
        World::new(),
        move |world, _| (0..setup.entities).for_each(|_| _ = world.spawn(&prefab)),
        report_copies,
    )
}

fn instantiate_tuned(setup: Setup) -> Contender {
    let template = parts(data::template());
    Contender::new(
        World::new(),
        move |world, _| spawn_columns(world, std::iter::repeat_n(template, setup.entities)),
        report_copies,
    )
}

fn report_copies(world: &mut World, check: &mut Check) {
    for (p, v, r) in world.query_mut::<(&Position, &Velocity, &Rotation)>() {
        check.next_row(&body(p, v, r).floats());
    }
}

fn set_tags(world: &mut World, entities: &[Entity], is_wanted: bool) {
    if is_wanted {
        entities.iter().for_each(|&entity| world.insert_one(entity, Tag).expect(ALIVE));
    } else {
        entities.iter().for_each(|&entity| _ = world.remove_one::<Tag>(entity).expect(ALIVE));
    }
}

fn tag_query(setup: Setup) -> Contender {
    let mut matches = Vec::new();
    Contender::new(
        filled(setup),
        move |world, frame| {
            matches.clear();
            matches.extend(world.query_mut::<Entity>().with::<&Position>());
            // From the back, no other row has to fill the gap.
            matches.reverse();
            set_tags(world, &matches, frame.applies());
        },
        |world, check| {
            for (p, v, r, tag) in
                world.query_mut::<(&Position, &Velocity, &Rotation, Option<&Tag>)>()
            {
                check.body(body(p, v, r), tag.map(|_| 1.0).as_slice());
            }
        },
    )
}

/// hecs cannot switch a component off, so a tag says that it is off.
fn toggle(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    Contender::new(
        world,
        move |world, frame| set_tags(world, &entities, frame.applies()),
        |world, check| {
            let on = world.query_mut::<(&Position, &Velocity, &Rotation)>().without::<&Tag>();
            on.into_iter().for_each(|(p, v, r)| check.body(body(p, v, r), &[]));
        },
    )
}

/// hecs finds changes by comparing with a copy.
fn unchanged(setup: Setup) -> Contender {
    let (mut world, mut tracker) = (filled(setup), ChangeTracker::<Position>::new());
    Contender::new(
        0,
        move |found, _| {
            let mut changes = tracker.track(&mut world);
            let added = changes.added().count();
            *found = added + changes.changed().count();
        },
        |found, check| check.total(*found as u32),
    )
}

fn deferred(setup: Setup, record: fn(&mut CommandBuffer, &[Parts])) -> Contender {
    let rows: Vec<Parts> = bodies(setup.entities).collect();
    let mut commands = CommandBuffer::new();
    Contender::new(
        World::new(),
        move |world, _| {
            record(&mut commands, &rows);
            commands.run_on(world);
        },
        report,
    )
}
