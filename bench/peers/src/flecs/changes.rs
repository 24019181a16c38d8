//! Structural changes, lookups and change filters.

use bench_harness::{Check, Contender, Contenders, Frame, Setup, Style::*, Workload::*, data};
use flecs_ecs::prelude::*;

use super::{fill, filled, read, report};
use crate::components::*;

pub(super) const CONTENDERS: Contenders = &[
    (Spawn100k, Plain, spawn),
    (Despawn100k, Plain, despawn),
    (AddRemove100k, Plain, |setup| add_remove(World::new(), setup)),
    (AddRemove100k, Tuned, |setup| add_remove(with_sparse_values(), setup)),
    (RandomGet1m, Plain, random_get),
    (RandomGet1m, Tuned, random_get_tuned),
    (Instantiate100k, Plain, |setup| {
        instantiate(move |world, prefab| {
            (0..setup.entities).for_each(|_| _ = world.entity().is_a(prefab));
        })
    }),
    (Instantiate100k, Tuned, |setup| {
        instantiate(move |world, prefab| {
            world.entity_bulk(setup.entities as u32).add_id((flecs::IsA::ID, prefab)).build();
        })
    }),
    (TagQuery100k, Plain, tag_query),
    (Toggle100k, Plain, toggle),
    (Unchanged1m, Plain, unchanged),
    (DeferredSpawn100k, Plain, deferred),
];

/// A world that keeps `Value` out of its tables, so that no row moves when one comes or goes.
pub(super) fn with_sparse_values() -> World {
    let world = World::new();
    world.component::<Value>().add_trait::<flecs::DontFragment>();
    world
}

/// A new world that knows the three components, since flecs takes a while to register one.
fn registered() -> World {
    let world = World::new();
    world.component::<Position>();
    world.component::<Velocity>();
    world.component::<Rotation>();
    world
}

fn spawn(setup: Setup) -> Contender {
    let (p, v, r): (Vec<_>, Vec<_>, Vec<_>) = bodies(setup.entities).collect();
    Contender::new(
        registered(),
        move |world, _| _ = world.entity_bulk(p.len() as u32).set(&p).set(&v).set(&r).build(),
        report,
    )
}

fn despawn(setup: Setup) -> Contender {
    let world = World::new();
    let entities = fill(&world, setup);
    Contender::new(
        world,
        move |world, _| entities.iter().for_each(|&entity| world.entity_from_id(entity).destruct()),
        report,
    )
}

fn add_remove(world: World, setup: Setup) -> Contender {
    let entities = fill(&world, setup);
    Contender::new(world, move |world, frame| add_or_remove(world, &entities, frame), report_values)
}

pub(super) fn add_or_remove(world: &World, entities: &[Entity], frame: Frame) {
    let views = entities.iter().map(|&entity| world.entity_from_id(entity));
    if frame.applies() {
        views.enumerate().for_each(|(index, view)| _ = view.set(Value(data::value(index))));
    } else {
        let value = world.component_id::<Value>();
        views.for_each(|view| _ = view.remove(value));
    }
}

pub(super) fn report_values(world: &mut World, check: &mut Check) {
    world.new_query::<(&Position, &Velocity, &Rotation)>().each_entity(|view, (p, v, r)| {
        check.body(body(p, v, r), read::<Value>(view).map(|value| value.0).as_slice());
    });
}

fn random_get(setup: Setup) -> Contender {
    let world = World::new();
    let order = data::shuffled(fill(&world, setup));
    Contender::new(
        0,
        move |sum, _| {
            let get = |&e| read::<Position>(world.entity_from_id(e)).expect("it has a position").0;
            *sum = order.iter().map(get).fold(0, data::checksum);
        },
        |sum, check| check.total(*sum),
    )
}

/// Through cached references, which flecs offers for reading the same entities again and again.
fn random_get_tuned(setup: Setup) -> Contender {
    // The references borrow it, and the process ends with the workload.
    let world: &World = Box::leak(Box::default());
    let (order, position) = (data::shuffled(fill(world, setup)), world.component_id::<Position>());
    let mut references: Vec<CachedRef<Position>> =
        order.iter().map(|&entity| CachedRef::new(world, entity, position)).collect();
    Contender::new(
        0,
        move |sum, _| {
            let positions = references.iter_mut().map(|reference| reference.get(|found| found.0));
            *sum = positions.fold(0, data::checksum);
        },
        |sum, check| check.total(*sum),
    )
}

/// Components are copied to instances by default, and queries skip the prefab itself.
fn instantiate(copy: impl Fn(&World, Entity) + 'static) -> Contender {
    let (world, (p, v, r)) = (World::new(), parts(data::template()));
    let prefab = world.prefab().set(p).set(v).set(r).id();
    Contender::new(
        world,
        move |world, _| copy(world, prefab),
        |world, check| {
            let query = world.new_query::<(&Position, &Velocity, &Rotation)>();
            query.each(|(p, v, r)| check.next_row(&body(p, v, r).floats()));
        },
    )
}

/// flecs removes a component from whole tables at once, but adds it entity by entity.
fn tag_query(setup: Setup) -> Contender {
    let world = filled(setup);
    let (tag, query) =
        (world.component_id::<Tag>(), world.query::<&Position>().set_cached().build());
    let mut matches = Vec::new();
    Contender::new(
        world,
        move |world, frame| {
            if frame.applies() {
                // Collecting first is cheaper than deferring. From the back, no row fills a gap.
                matches.clear();
                query.each_entity(|view, _| matches.push(view.id()));
                matches.iter().rev().for_each(|&e| _ = world.entity_from_id(e).add(Tag::id()));
            } else {
                world.remove_all(tag);
            }
        },
        move |world, check| {
            world.new_query::<(&Position, &Velocity, &Rotation)>().each_entity(
                |view, (p, v, r)| {
                    check.body(body(p, v, r), view.has(tag).then_some(1.0).as_slice());
                },
            );
        },
    )
}

fn toggle(setup: Setup) -> Contender {
    let world = World::new();
    let velocity = world.component::<Velocity>().add_trait::<flecs::CanToggle>().id();
    let entities = fill(&world, setup);
    Contender::new(
        world,
        move |world, frame| {
            let views = entities.iter().map(|&entity| world.entity_from_id(entity));
            if frame.applies() {
                views.for_each(|view| _ = view.disable(velocity));
            } else {
                views.for_each(|view| _ = view.enable(velocity));
            }
        },
        report,
    )
}

/// flecs keeps one version for each column of a table.
fn unchanged(setup: Setup) -> Contender {
    let world = filled(setup);
    let query = world.query::<&Position>().set_cached().detect_changes().build();
    Contender::new(
        (world, 0),
        move |(_, found), _| {
            *found = 0;
            if query.is_changed() {
                query.run(|mut table| {
                    while table.next() {
                        *found += if table.is_changed() { table.count() } else { 0 };
                    }
                });
            }
        },
        |(_, found), check| check.total(*found as u32),
    )
}

fn deferred(setup: Setup) -> Contender {
    let rows: Vec<Parts> = bodies(setup.entities).collect();
    Contender::new(
        registered(),
        move |world, _| {
            world.defer(|| {
                rows.iter().for_each(|&(p, v, r)| _ = world.entity().set(p).set(v).set(r))
            });
        },
        report,
    )
}
