//! Structural changes, lookups and change filters.

use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*, data};
use legion::systems::CommandBuffer;
use legion::{Entity, EntityStore, IntoQuery, IntoSoa, Resources, World, component, maybe_changed};

use super::{filled, report, world_of};
use crate::components::*;

const ALIVE: &str = "the entity is alive and has what it was given";

pub(super) const CONTENDERS: Contenders = &[
    (Spawn100k, Plain, spawn_plain),
    (Spawn100k, Tuned, spawn_tuned),
    (Despawn100k, Plain, despawn),
    (AddRemove100k, Plain, add_remove),
    (RandomGet1m, Plain, random_get),
    (Instantiate100k, Tuned, instantiate_tuned),
    (TagQuery100k, Plain, tag_query),
    (Toggle100k, Plain, toggle),
    (Unchanged1m, Plain, unchanged),
    (DeferredSpawn100k, Plain, |setup| {
        deferred(setup, |commands, rows| rows.iter().for_each(|&row| _ = commands.push(row)))
    }),
    (DeferredSpawn100k, Tuned, |setup| {
        deferred(setup, |commands, rows| _ = commands.extend(rows.to_vec()))
    }),
];

fn spawn_plain(setup: Setup) -> Contender {
    let rows: Vec<Parts> = bodies(setup.entities).collect();
    Contender::new(World::default(), move |world, _| _ = world.extend(rows.iter().copied()), report)
}

/// From a vector per component, which legion copies whole.
fn spawn_tuned(setup: Setup) -> Contender {
    let mut columns: (Vec<_>, Vec<_>, Vec<_>) = bodies(setup.entities).collect();
    Contender::new(
        World::default(),
        move |world, _| _ = world.extend(std::mem::take(&mut columns).into_soa()),
        report,
    )
}

fn despawn(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    Contender::new(
        world,
        move |world, _| entities.iter().for_each(|&entity| _ = world.remove(entity)),
        report,
    )
}

fn add_remove(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    Contender::new(
        world,
        move |world, frame| {
            for (index, &entity) in entities.iter().enumerate() {
                let mut entry = world.entry(entity).expect(ALIVE);
                if frame.applies() {
                    entry.add_component(Value(data::value(index)));
                } else {
                    entry.remove_component::<Value>();
                }
            }
        },
        |world, check| {
            let mut query = <(&Position, &Velocity, &Rotation, Option<&Value>)>::query();
            for (p, v, r, value) in query.iter(world) {
                check.body(body(p, v, r), value.map(|value| value.0).as_slice());
            }
        },
    )
}

fn random_get(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    let order = data::shuffled(entities);
    Contender::new(
        0,
        move |sum, _| {
            let entries = order.iter().map(|&entity| world.entry_ref(entity).expect(ALIVE));
            let positions = entries.map(|entry| entry.into_component::<Position>().expect(ALIVE).0);
            *sum = positions.fold(0, data::checksum);
        },
        |sum, check| check.total(*sum),
    )
}

/// There is no plain form: `clone_from_single` makes a new archetype for every copy, and takes
/// quadratic time.
fn instantiate_tuned(setup: Setup) -> Contender {
    let template = parts(data::template());
    Contender::new(
        World::default(),
        move |world, _| _ = world.extend(std::iter::repeat_n(template, setup.entities)),
        report_copies,
    )
}

fn report_copies(world: &mut World, check: &mut Check) {
    for (p, v, r) in <(&Position, &Velocity, &Rotation)>::query().iter(world) {
        check.next_row(&body(p, v, r).floats());
    }
}

fn set_tags(world: &mut World, entities: &[Entity], is_wanted: bool) {
    for &entity in entities {
        let mut entry = world.entry(entity).expect(ALIVE);
        if is_wanted {
            entry.add_component(Tag);
        } else {
            entry.remove_component::<Tag>();
        }
    }
}

fn tag_query(setup: Setup) -> Contender {
    let (mut query, mut matches) = (Entity::query().filter(component::<Position>()), Vec::new());
    Contender::new(
        filled(setup),
        move |world, frame| {
            matches.clear();
            query.for_each(world, |&entity| matches.push(entity));
            // From the back, no other row has to fill the gap.
            matches.reverse();
            set_tags(world, &matches, frame.applies());
        },
        |world, check| {
            let mut query = <(&Position, &Velocity, &Rotation, Option<&Tag>)>::query();
            for (p, v, r, tag) in query.iter(world) {
                check.body(body(p, v, r), tag.map(|_| 1.0).as_slice());
            }
        },
    )
}

/// legion cannot switch a component off, so a tag says that it is off.
fn toggle(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    Contender::new(
        world,
        move |world, frame| set_tags(world, &entities, frame.applies()),
        |world, check| {
            let mut on = <(&Position, &Velocity, &Rotation)>::query().filter(!component::<Tag>());
            on.for_each(world, |(p, v, r)| check.body(body(p, v, r), &[]));
        },
    )
}

/// legion keeps one version for each column of an archetype.
fn unchanged(setup: Setup) -> Contender {
    let (world, mut query) =
        (filled(setup), <&Position>::query().filter(maybe_changed::<Position>()));
    Contender::new(
        0,
        move |found, _| {
            *found = 0;
            query.for_each(&world, |_| *found += 1);
        },
        |found, check| check.total(*found),
    )
}

fn deferred(setup: Setup, record: fn(&mut CommandBuffer, &[Parts])) -> Contender {
    let (world, rows) = (World::default(), bodies(setup.entities).collect::<Vec<_>>());
    let (mut commands, mut resources) = (CommandBuffer::new(&world), Resources::default());
    Contender::new(
        world,
        move |world, _| {
            record(&mut commands, &rows);
            commands.flush(world, &mut resources);
        },
        report,
    )
}
