//! Untidy worlds: half disabled, split up, or always changing.

use bench_harness::data::{self, DT};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*, per_kind};
use dotwork::ecs::{ComponentType, QueryBuilder};
use dotwork::prelude::*;

use crate::components::{Key, *};

pub const CONTENDERS: Contenders = &[
    (HalfDisabled1m, Plain, |setup| some_disabled(setup, data::is_disabled)),
    (FewDisabled, Plain, |setup| some_disabled(setup, data::is_in_twentieth)),
    (Archetypes10k, Plain, archetypes),
    (Churn1m, Plain, churn),
];

#[simd]
fn some_disabled(setup: Setup, is_off: fn(usize) -> bool) -> Contender {
    let (mut world, entities) = world_of(setup, bodies(setup).map(|(p, v, r)| (p, Switched(v), r)));
    for (index, &entity) in entities.iter().enumerate() {
        world.set_enabled::<Switched>(entity, !is_off(index)).expect(ALIVE);
    }
    Contender::new(
        world,
        |world, _| {
            let mut movers = world.query::<(&mut Position, &Switched)>();
            movers.for_each(|(position, Switched(velocity))| position.0 += velocity.0 * DT);
        },
        |world, check| {
            let all = world.query_filtered::<(&Position, &Switched, &Rotation), IgnoreEnabled>();
            all.iter().for_each(|(p, v, r)| check.body(body(p, &v.0, r), &[]));
        },
    )
}

#[simd]
fn archetypes(setup: Setup) -> Contender {
    fn kind<const N: usize>() -> ComponentType {
        ComponentType::of::<Kind<N>>()
    }
    let (mut world, tags) = (empty(setup), per_kind!(digits, kind).map(|kind| kind()));
    for index in 0..setup.entities {
        let entity = world.spawn(Key(index as u32));
        for tag in data::digit_tags(index) {
            world.add_default(entity, [tags[tag]]).expect(ALIVE);
        }
        world.add(entity, Value(data::value(index))).expect(ALIVE);
    }
    let mut queries = Vec::new();
    for required in (0..data::SWEEPS).map(data::sweep_tags) {
        let query = QueryBuilder::<&mut Value>::new().all(required.map(|tag| tags[tag]));
        queries.push(query.build(&world).expect("the query is valid"));
    }
    Contender::new(
        world,
        move |world, _| {
            for (sweep, query) in queries.iter_mut().enumerate() {
                let mut values = world.query_prepared(query).expect("the query is this world's");
                values.for_each(move |value| value.0 += sweep as f32);
            }
        },
        report_values,
    )
}

#[simd]
fn churn(setup: Setup) -> Contender {
    data::churning(
        world_of(setup, bodies(setup)),
        |world, victims, handles| {
            victims.iter().for_each(|&index| assert!(world.despawn(handles[index])));
            let new = world.spawn_batch(victims.iter().map(|&index| parts(data::body(index))));
            victims.iter().zip(new).for_each(|(&index, entity)| handles[index] = entity);
        },
        |world| {
            let mut movers = world.query::<(&mut Position, &Velocity)>();
            movers.for_each(|(position, velocity)| position.0 += velocity.0 * DT);
        },
        report,
    )
}
