//! Untidy worlds: half disabled, split up, or always changing.

use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*, data, per_kind};
use dotwork_math::Simd;
use hecs::{Entity, PreparedQuery, With, World};

use super::loops::report_values;
use super::{report, world_of};
use crate::components::*;
use crate::{plain, tuned};

const ALIVE: &str = "the entity is alive";

type Sweep = Box<dyn FnMut(&mut World, f32)>;
type Tagged<const M: usize, const N: usize> =
    With<&'static mut Value, (&'static Kind<M>, &'static Kind<N>)>;

pub(super) const CONTENDERS: Contenders = &[
    (HalfDisabled1m, Plain, |setup| some_disabled(setup, HALF, move_plain)),
    (HalfDisabled1m, Tuned, |setup| some_disabled(setup, HALF, move_tuned)),
    (HalfDisabledSplit1m, Plain, |setup| some_disabled(setup, HALF, move_plain)),
    (HalfDisabledSplit1m, Tuned, |setup| some_disabled(setup, HALF, move_tuned)),
    (FewDisabled, Plain, |setup| some_disabled(setup, FEW, move_plain)),
    (FewDisabled, Tuned, |setup| some_disabled(setup, FEW, move_tuned)),
    (Archetypes10k, Plain, |setup| archetypes(setup, per_sweep!(sweep_plain))),
    (Archetypes10k, Tuned, |setup| archetypes(setup, per_sweep!(sweep_prepared))),
    (Churn1m, Plain, |setup| churn(setup, move_plain)),
    (Churn1m, Tuned, |setup| churn(setup, move_tuned)),
];

fn move_plain(world: &mut World, _: Simd) {
    let query = world.query_mut::<(&mut Position, &Velocity)>().without::<&Tag>();
    query.into_iter().for_each(|(position, velocity)| plain::advance(position, velocity));
}

fn move_tuned(world: &mut World, simd: Simd) {
    for table in world.archetypes().filter(|table| !table.has::<Tag>()) {
        if let (Some(mut p), Some(v)) = (table.get::<&mut Position>(), table.get::<&Velocity>()) {
            tuned::advance(simd, &mut p, &v);
        }
    }
}

/// hecs has no switch, so a tag says that an entity is off.
fn some_disabled(setup: Setup, off: Choice, advance: fn(&mut World, Simd)) -> Contender {
    let (mut world, entities) = world_of(bodies(setup.entities));
    chosen(&entities, off).for_each(|entity| world.insert_one(entity, Tag).expect(ALIVE));
    Contender::new(world, move |world, _| advance(world, setup.simd), report)
}

/// The world caches the archetypes of each type of query.
fn sweep_plain<const M: usize, const N: usize>() -> Sweep {
    Box::new(|world, amount| {
        world.query_mut::<Tagged<M, N>>().into_iter().for_each(|value| value.0 += amount);
    })
}

fn sweep_prepared<const M: usize, const N: usize>() -> Sweep {
    let mut query = PreparedQuery::<Tagged<M, N>>::new();
    Box::new(move |world, amount| query.query_mut(world).for_each(|value| value.0 += amount))
}

fn archetypes(setup: Setup, sweeps: [[fn() -> Sweep; 10]; data::SWEEPS / 10]) -> Contender {
    fn tag<const N: usize>(world: &mut World, entity: Entity) {
        world.insert_one(entity, Kind::<N>).expect(ALIVE);
    }
    let mut world = World::new();
    for index in 0..setup.entities {
        let entity = world.spawn((Key(index as u32),));
        data::digit_tags(index).for_each(|kind| per_kind!(digits, tag)[kind](&mut world, entity));
        world.insert_one(entity, Value(data::value(index))).expect(ALIVE);
    }
    let mut sweeps: Vec<Sweep> = sweeps.as_flattened().iter().map(|build| build()).collect();
    let step = move |world: &mut World, _| {
        sweeps.iter_mut().enumerate().for_each(|(number, sweep)| sweep(world, number as f32));
    };
    Contender::new(world, step, report_values)
}

fn churn(setup: Setup, advance: fn(&mut World, Simd)) -> Contender {
    data::churning(
        world_of(bodies(setup.entities)),
        |world, victims, handles| {
            victims.iter().for_each(|&index| world.despawn(handles[index]).expect(ALIVE));
            let new = world.spawn_batch(replacements(victims));
            victims.iter().zip(new).for_each(|(&index, entity)| handles[index] = entity);
        },
        move |world| advance(world, setup.simd),
        report,
    )
}
