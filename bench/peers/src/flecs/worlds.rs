//! Untidy worlds: half disabled, split up, or always changing.

use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*, data};
use dotwork_math::Simd;
use flecs_ecs::prelude::*;

use super::loops::report_values;
use super::{fill, read, report, spawn_all};
use crate::components::*;
use crate::{plain, tuned};

type Movers = Query<(&'static mut Position, &'static Velocity)>;

pub(super) const CONTENDERS: Contenders = &[
    (HalfDisabled1m, Plain, |setup| some_switched(setup, HALF)),
    (HalfDisabled1m, Plain, |setup| some_tagged(setup, HALF, move_plain)),
    (HalfDisabled1m, Tuned, |setup| some_tagged(setup, HALF, move_tuned)),
    (HalfDisabledSplit1m, Plain, |setup| some_switched(setup, HALF)),
    (HalfDisabledSplit1m, Plain, |setup| some_tagged(setup, HALF, move_plain)),
    (HalfDisabledSplit1m, Tuned, |setup| some_tagged(setup, HALF, move_tuned)),
    (FewDisabled, Plain, |setup| some_switched(setup, FEW)),
    (FewDisabled, Plain, |setup| some_tagged(setup, FEW, move_plain)),
    (FewDisabled, Tuned, |setup| some_tagged(setup, FEW, move_tuned)),
    (Archetypes10k, Plain, |setup| {
        archetypes(setup, |query, amount| query.each(|value| value.0 += amount))
    }),
    (Archetypes10k, Tuned, |setup| {
        archetypes(setup, |query, amount| {
            query.run(|mut table| {
                while table.next() {
                    tuned::raise(table.field_mut::<Value>(0).as_mut_slice(), amount);
                }
            });
        })
    }),
    (Churn1m, Plain, |setup| churn(setup, move_plain)),
    (Churn1m, Tuned, |setup| churn(setup, move_tuned)),
];

fn movers(world: &World) -> Movers {
    world.query::<(&mut Position, &Velocity)>().set_cached().build()
}

fn move_plain(query: &Movers, _: Simd) {
    query.each(|(position, velocity)| plain::advance(position, velocity));
}

fn move_tuned(query: &Movers, simd: Simd) {
    query.run(|mut table| {
        while table.next() {
            let (mut p, v) = (table.field_mut::<Position>(0), table.field::<Velocity>(1));
            tuned::advance(simd, p.as_mut_slice(), v.as_slice());
        }
    });
}

/// With a bit for each entity, as dotwork has.
fn some_switched(setup: Setup, off: Choice) -> Contender {
    let world = World::new();
    let velocity = world.component::<Velocity>().add_trait::<flecs::CanToggle>().id();
    let entities = fill(&world, setup);
    entities.iter().for_each(|&entity| _ = world.entity_from_id(entity).enable(velocity));
    chosen(&entities, off).for_each(|entity| _ = world.entity_from_id(entity).disable(velocity));
    some_disabled(setup, world, entities, move_plain)
}

/// With the tag `Disabled`, which moves an entity to a table that queries skip.
fn some_tagged(setup: Setup, off: Choice, advance: fn(&Movers, Simd)) -> Contender {
    let world = World::new();
    let entities = fill(&world, setup);
    chosen(&entities, off).for_each(|entity| _ = world.entity_from_id(entity).disable_self());
    some_disabled(setup, world, entities, advance)
}

fn some_disabled(
    setup: Setup,
    world: World,
    entities: Vec<Entity>,
    advance: fn(&Movers, Simd),
) -> Contender {
    let query = movers(&world);
    Contender::new(
        world,
        move |_, _| advance(&query, setup.simd),
        move |world, check| {
            for view in entities.iter().map(|&entity| world.entity_from_id(entity)) {
                if let (Some(p), Some(v), Some(r)) = (read(view), read(view), read(view)) {
                    check.body(body(&p, &v, &r), &[]);
                }
            }
        },
    )
}

fn archetypes(
    setup: Setup,
    raise: impl Fn(&Query<&'static mut Value>, f32) + 'static,
) -> Contender {
    let world = World::new();
    // Low ids have the fastest paths, and are what a tag that is a type would get.
    let tags: [Entity; data::DIGIT_TAGS] = std::array::from_fn(|_| world.component_untyped().id());
    for index in 0..setup.entities {
        let entity = world.entity().set(Key(index as u32));
        data::digit_tags(index).for_each(|kind| _ = entity.add(tags[kind]));
        entity.set(Value(data::value(index)));
    }
    let build = |[first, second]: [usize; 2]| {
        world.query::<&mut Value>().with(tags[first]).with(tags[second]).set_cached().build()
    };
    let queries: Vec<_> = (0..data::SWEEPS).map(data::sweep_tags).map(build).collect();
    let step = move |_: &mut World, _| {
        queries.iter().enumerate().for_each(|(sweep, query)| raise(query, sweep as f32));
    };
    Contender::new(world, step, report_values)
}

fn churn(setup: Setup, advance: fn(&Movers, Simd)) -> Contender {
    let world = World::new();
    let (entities, query) = (fill(&world, setup), movers(&world));
    data::churning(
        (world, entities),
        |world, victims, handles| {
            victims.iter().for_each(|&index| world.entity_from_id(handles[index]).destruct());
            let new = spawn_all!(world, replacements(victims), (positions, velocities, rotations));
            victims.iter().zip(new).for_each(|(&index, entity)| handles[index] = entity);
        },
        move |_| advance(&query, setup.simd),
        report,
    )
}
