//! Structural changes, lookups and change filters.

use bench_harness::{Check, Contender, Contenders, Frame, Setup, Style::*, Workload::*, data};
use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::change_detection::ContiguousRef;
use bevy_ecs::entity::EntityCloner;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bytemuck::{Pod, Zeroable, cast};

use super::{DENSE, filled, report, world_of};
use crate::components::*;

pub(super) const CONTENDERS: Contenders = &[
    (Spawn100k, Plain, spawn),
    (Despawn100k, Plain, despawn),
    (Despawn100k, Tuned, despawn_tuned),
    (AddRemove100k, Plain, add_remove::<Value>),
    (AddRemove100k, Tuned, add_remove::<SparseValue>),
    (RandomGet1m, Plain, random_get_from_world),
    (RandomGet1m, Plain, random_get_from_query),
    (Instantiate100k, Plain, instantiate_plain),
    (Instantiate100k, Tuned, instantiate_tuned),
    (TagQuery100k, Plain, tag_query::<Tag>),
    (TagQuery100k, Tuned, tag_query::<SparseTag>),
    (Toggle100k, Plain, toggle::<Tag>),
    (Toggle100k, Tuned, toggle::<SparseTag>),
    (Unchanged1m, Plain, unchanged_plain),
    (Unchanged1m, Tuned, unchanged_tuned),
    (DeferredSpawn100k, Plain, |setup| {
        deferred(setup, |commands, rows| rows.iter().for_each(|&row| _ = commands.spawn(row)))
    }),
    (DeferredSpawn100k, Tuned, |setup| {
        deferred(setup, |commands, rows| commands.spawn_batch(rows.to_vec()))
    }),
];

/// A sparse set moves no row when a component comes or goes, at the cost of slower queries.
#[derive(Component, Clone, Copy, Pod, Zeroable)]
#[component(storage = "SparseSet")]
#[repr(C)]
pub(super) struct SparseValue(f32);

#[derive(Component, Default)]
#[component(storage = "SparseSet")]
struct SparseTag;

/// A position whose column has one change tick of its own.
#[derive(Component)]
#[component(summary_tick)]
struct SummarisedPosition(#[expect(dead_code, reason = "only its changes are read")] Position);

fn spawn(setup: Setup) -> Contender {
    let rows: Vec<Parts> = bodies(setup.entities).collect();
    Contender::new(
        World::new(),
        move |world, _| _ = world.spawn_batch(rows.iter().copied()),
        report,
    )
}

fn despawn(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    Contender::new(
        world,
        move |world, _| entities.iter().for_each(|&entity| _ = world.despawn(entity)),
        report,
    )
}

/// Gives the handles back to the allocator all at once.
fn despawn_tuned(setup: Setup) -> Contender {
    let (world, mut entities) = world_of(bodies(setup.entities));
    Contender::new(
        world,
        move |world, _| {
            for entity in &mut entities {
                *entity = world.despawn_no_free(*entity).expect("it is alive");
            }
            world.entity_allocator_mut().free_many(&entities);
        },
        report,
    )
}

fn add_remove<Float: Component + Pod>(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    let step = move |world: &mut World, frame| add_or_remove::<Float>(world, &entities, frame);
    Contender::new(world, step, report_values::<Float>)
}

pub(super) fn add_or_remove<Float: Component + Pod>(
    world: &mut World,
    entities: &[Entity],
    frame: Frame,
) {
    if frame.applies() {
        for (index, &entity) in entities.iter().enumerate() {
            world.entity_mut(entity).insert(cast::<f32, Float>(data::value(index)));
        }
    } else {
        entities.iter().for_each(|&entity| _ = world.entity_mut(entity).remove::<Float>());
    }
    // As an `App` does each frame. Without it the log of removals grows for ever.
    world.clear_trackers();
}

pub(super) fn report_values<Float: Component + Pod>(world: &mut World, check: &mut Check) {
    let mut query = world.query::<(&Position, &Velocity, &Rotation, Option<&Float>)>();
    for (p, v, r, value) in query.iter(world) {
        check.body(body(p, v, r), value.map(|&value| cast(value)).as_slice());
    }
}

fn random_get_from_world(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    let order = data::shuffled(entities);
    Contender::new(
        0,
        move |sum, _| {
            let get = |&entity| world.get::<Position>(entity).expect("it has a position").0;
            *sum = order.iter().map(get).fold(0, data::checksum);
        },
        |sum, check| check.total(*sum),
    )
}

fn random_get_from_query(setup: Setup) -> Contender {
    let (mut world, entities) = world_of(bodies(setup.entities));
    let (mut state, order) = (world.query::<&Position>(), data::shuffled(entities));
    Contender::new(
        0,
        move |sum, _| {
            let query = state.query(&world);
            let get = |&entity| query.get(entity).expect("it has a position").0;
            *sum = order.iter().map(get).fold(0, data::checksum);
        },
        |sum, check| check.total(*sum),
    )
}

fn instantiate(mut copy: impl FnMut(&mut World, Entity) + 'static) -> Contender {
    let mut world = World::new();
    let template = world.spawn(parts(data::template())).id();
    Contender::new(
        world,
        move |world, _| copy(world, template),
        move |world, check| {
            let mut query = world.query::<(Entity, &Position, &Velocity, &Rotation)>();
            for (_, p, v, r) in query.iter(world).filter(|row| row.0 != template) {
                check.next_row(&body(p, v, r).floats());
            }
        },
    )
}

/// One cloner for all copies, where `clone_and_spawn` would build one for each.
fn instantiate_plain(setup: Setup) -> Contender {
    instantiate(move |world, template| {
        let mut cloner = EntityCloner::build_opt_out(world).finish();
        (0..setup.entities).for_each(|_| _ = cloner.spawn_clone(world, template));
    })
}

/// Names the template's types, which turns copying into a batch spawn.
fn instantiate_tuned(setup: Setup) -> Contender {
    instantiate(move |world, template| {
        let source = world.entity(template);
        let (&p, &v, &r) = source.components::<(&Position, &Velocity, &Rotation)>();
        world.spawn_batch(std::iter::repeat_n((p, v, r), setup.entities));
    })
}

fn tag_query<T: Component + Bundle<Effect: NoBundleEffect> + Default>(setup: Setup) -> Contender {
    let mut world = filled(setup);
    let mut query = world.query_filtered::<Entity, With<Position>>();
    let mut matches = Vec::new();
    Contender::new(
        world,
        move |world, frame| {
            matches.clear();
            matches.extend(query.iter(world));
            // From the back, no other row has to fill the gap.
            matches.reverse();
            if frame.applies() {
                world.insert_batch(matches.iter().map(|&entity| (entity, T::default())));
            } else {
                matches.iter().for_each(|&entity| _ = world.entity_mut(entity).remove::<T>());
            }
            world.clear_trackers();
        },
        |world, check| {
            let mut query = world.query::<(&Position, &Velocity, &Rotation, Has<T>)>();
            for (p, v, r, is_tagged) in query.iter(world) {
                check.body(body(p, v, r), is_tagged.then_some(1.0).as_slice());
            }
        },
    )
}

/// Bevy cannot switch a component off, so a tag says that it is off.
fn toggle<Off: Component + Default>(setup: Setup) -> Contender {
    let (world, entities) = world_of(bodies(setup.entities));
    Contender::new(
        world,
        move |world, frame| {
            if frame.applies() {
                entities.iter().for_each(|&e| _ = world.entity_mut(e).insert(Off::default()));
            } else {
                entities.iter().for_each(|&e| _ = world.entity_mut(e).remove::<Off>());
            }
            world.clear_trackers();
        },
        |world, check| {
            let mut on = world.query_filtered::<(&Position, &Velocity, &Rotation), Without<Off>>();
            on.iter(world).for_each(|(p, v, r)| check.body(body(p, v, r), &[]));
        },
    )
}

fn unchanged(mut world: World, mut count: impl FnMut(&World) -> usize + 'static) -> Contender {
    Contender::new(
        0,
        move |found, _| {
            *found = count(&world);
            world.clear_trackers();
        },
        |found, check| check.total(*found as u32),
    )
}

fn unchanged_plain(setup: Setup) -> Contender {
    let mut world = filled(setup);
    let mut query = world.query_filtered::<&Position, Changed<Position>>();
    unchanged(world, move |world| query.iter(world).fold(0, |found, _| found + 1))
}

fn unchanged_tuned(setup: Setup) -> Contender {
    let (mut world, _) =
        world_of(bodies(setup.entities).map(|(p, v, r)| (SummarisedPosition(p), v, r)));
    let mut query = world.query::<Ref<SummarisedPosition>>();
    unchanged(world, move |world| {
        let tables = query.contiguous_iter(world).expect(DENSE).map(ContiguousRef::split);
        let changed = tables.filter(|(_, ticks)| ticks.summary_tick_is_changed() != Some(false));
        changed.map(|(positions, _)| positions.len()).sum()
    })
}

fn deferred(setup: Setup, record: fn(&mut Commands, &[Parts])) -> Contender {
    let rows: Vec<Parts> = bodies(setup.entities).collect();
    let mut queue = CommandQueue::default();
    Contender::new(
        World::new(),
        move |world, _| {
            record(&mut Commands::new(&mut queue, world), &rows);
            queue.apply(world);
        },
        report,
    )
}
