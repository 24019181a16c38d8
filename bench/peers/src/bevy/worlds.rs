//! Untidy worlds: half disabled, split up, or always changing.

use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*, data, per_kind};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use dotwork_math::Simd;

use super::loops::report_values;
use super::{DENSE, report, world_of};
use crate::components::*;
use crate::{plain, tuned};

type Movers = QueryState<(&'static mut Position, &'static Velocity)>;
type Advance = fn(&mut Movers, &mut World, Simd);

pub(super) const CONTENDERS: Contenders = &[
    (HalfDisabled1m, Plain, |setup| some_disabled(setup, HALF, move_plain)),
    (HalfDisabled1m, Tuned, |setup| some_disabled(setup, HALF, move_tuned)),
    (HalfDisabledSplit1m, Plain, |setup| some_disabled(setup, HALF, move_plain)),
    (HalfDisabledSplit1m, Tuned, |setup| some_disabled(setup, HALF, move_tuned)),
    (FewDisabled, Plain, |setup| some_disabled(setup, FEW, move_plain)),
    (FewDisabled, Tuned, |setup| some_disabled(setup, FEW, move_tuned)),
    (Archetypes10k, Plain, |setup| {
        archetypes(setup, |query, world, amount| {
            query.iter_mut(world).for_each(|mut value| value.0 += amount);
        })
    }),
    (Archetypes10k, Tuned, |setup| {
        archetypes(setup, |query, world, amount| {
            for mut values in query.contiguous_iter_mut(world).expect(DENSE) {
                tuned::raise(values.bypass_change_detection(), amount);
            }
        })
    }),
    (Churn1m, Plain, |setup| churn(setup, move_plain)),
    (Churn1m, Tuned, |setup| churn(setup, move_tuned)),
];

fn move_plain(query: &mut Movers, world: &mut World, _: Simd) {
    query.iter_mut(world).for_each(|(mut p, v)| plain::advance(&mut *p, v));
}

fn move_tuned(query: &mut Movers, world: &mut World, simd: Simd) {
    for (mut p, v) in query.contiguous_iter_mut(world).expect(DENSE) {
        tuned::advance(simd, p.bypass_change_detection(), v);
    }
}

/// `Disabled` is a tag that queries skip, so the others lie together in a table of their own.
fn some_disabled(setup: Setup, off: Choice, advance: Advance) -> Contender {
    let (mut world, entities) = world_of(bodies(setup.entities));
    world.insert_batch(chosen(&entities, off).map(|entity| (entity, Disabled)));
    let mut query = world.query();
    Contender::new(
        world,
        move |world, _| advance(&mut query, world, setup.simd),
        |world, check| {
            let mut all = world.query::<(&Position, &Velocity, &Rotation, Has<Disabled>)>();
            all.iter(world).for_each(|(p, v, r, _)| check.body(body(p, v, r), &[]));
        },
    )
}

fn archetypes(
    setup: Setup,
    raise: impl Fn(&mut QueryState<&'static mut Value>, &mut World, f32) + 'static,
) -> Contender {
    fn tag<const N: usize>(entity: &mut EntityWorldMut) {
        entity.insert(Kind::<N>);
    }
    fn id<const N: usize>(world: &mut World) -> ComponentId {
        world.register_component::<Kind<N>>()
    }
    let mut world = World::new();
    let ids = per_kind!(digits, id).map(|id| id(&mut world));
    for index in 0..setup.entities {
        let mut entity = world.spawn(Key(index as u32));
        data::digit_tags(index).for_each(|kind| per_kind!(digits, tag)[kind](&mut entity));
        entity.insert(Value(data::value(index)));
    }
    let build = |[first, second]: [usize; 2]| {
        QueryBuilder::new(&mut world).with_id(ids[first]).with_id(ids[second]).build()
    };
    let mut queries: Vec<_> = (0..data::SWEEPS).map(data::sweep_tags).map(build).collect();
    let step = move |world: &mut World, _| {
        queries.iter_mut().enumerate().for_each(|(sweep, query)| raise(query, world, sweep as f32));
    };
    Contender::new(world, step, report_values)
}

fn churn(setup: Setup, advance: Advance) -> Contender {
    let (mut world, entities) = world_of(bodies(setup.entities));
    let mut query = world.query();
    data::churning(
        (world, entities),
        |world, victims, handles| {
            victims.iter().for_each(|&index| _ = world.despawn(handles[index]));
            let new = world.spawn_batch(replacements(victims));
            victims.iter().zip(new).for_each(|(&index, entity)| handles[index] = entity);
            world.clear_trackers();
        },
        move |world| advance(&mut query, world, setup.simd),
        report,
    )
}
