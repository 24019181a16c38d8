//! Untidy worlds: half disabled, split up, or always changing.

use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*, data, per_kind};
use dotwork_math::Simd;
use legion::world::Entry;
use legion::{IntoQuery, World, component};

use super::loops::report_values;
use super::{report, world_of};
use crate::components::*;
use crate::{plain, tuned};

const ALIVE: &str = "the entity is alive";

type Sweep = Box<dyn FnMut(&mut World, f32)>;

pub(super) const CONTENDERS: Contenders = &[
    (HalfDisabled1m, Plain, |setup| some_disabled(setup, HALF, move_plain())),
    (HalfDisabled1m, Tuned, |setup| some_disabled(setup, HALF, move_tuned(setup.simd))),
    (HalfDisabledSplit1m, Plain, |setup| some_disabled(setup, HALF, move_plain())),
    (HalfDisabledSplit1m, Tuned, |setup| some_disabled(setup, HALF, move_tuned(setup.simd))),
    (FewDisabled, Plain, |setup| some_disabled(setup, FEW, move_plain())),
    (FewDisabled, Tuned, |setup| some_disabled(setup, FEW, move_tuned(setup.simd))),
    // No tuned form: slices of ten floats gain nothing on `for_each_mut`.
    (Archetypes10k, Plain, archetypes),
    (Churn1m, Plain, |setup| churn(setup, move_plain())),
    (Churn1m, Tuned, |setup| churn(setup, move_tuned(setup.simd))),
];

fn move_plain() -> impl FnMut(&mut World) {
    let mut query = <(&mut Position, &Velocity)>::query().filter(!component::<Tag>());
    move |world| query.for_each_mut(world, |(p, v)| plain::advance(p, v))
}

fn move_tuned(simd: Simd) -> impl FnMut(&mut World) {
    let mut query = <(&mut Position, &Velocity)>::query().filter(!component::<Tag>());
    move |world| {
        for (p, v) in query.iter_chunks_mut(world).map(|chunk| chunk.into_components()) {
            tuned::advance(simd, p, v);
        }
    }
}

/// legion has no switch, so a tag says that an entity is off.
fn some_disabled(
    setup: Setup,
    off: Choice,
    mut advance: impl FnMut(&mut World) + 'static,
) -> Contender {
    let (mut world, entities) = world_of(bodies(setup.entities));
    chosen(&entities, off).for_each(|entity| world.entry(entity).expect(ALIVE).add_component(Tag));
    Contender::new(world, move |world, _| advance(world), report)
}

fn sweep<const M: usize, const N: usize>() -> Sweep {
    let mut query = <&mut Value>::query().filter(component::<Kind<M>>() & component::<Kind<N>>());
    Box::new(move |world, amount| query.for_each_mut(world, |value| value.0 += amount))
}

fn archetypes(setup: Setup) -> Contender {
    fn tag<const N: usize>(entry: &mut Entry) {
        entry.add_component(Kind::<N>);
    }
    let mut world = World::default();
    for first in (0..setup.entities).step_by(data::ARCHETYPE_LEN) {
        // Adding a component searches all of a world's archetypes, so each is made in a small one.
        let mut small = World::default();
        for index in first..first + data::ARCHETYPE_LEN {
            let entity = small.push((Key(index as u32),));
            let mut entry = small.entry(entity).expect(ALIVE);
            data::digit_tags(index).for_each(|kind| per_kind!(digits, tag)[kind](&mut entry));
            entry.add_component(Value(data::value(index)));
        }
        world.move_from(&mut small, &component::<Value>());
    }
    let sweeps: [[fn() -> Sweep; 10]; data::SWEEPS / 10] = per_sweep!(sweep);
    let mut sweeps: Vec<Sweep> = sweeps.as_flattened().iter().map(|build| build()).collect();
    let step = move |world: &mut World, _| {
        sweeps.iter_mut().enumerate().for_each(|(number, sweep)| sweep(world, number as f32));
    };
    Contender::new(world, step, report_values)
}

fn churn(setup: Setup, advance: impl FnMut(&mut World) + 'static) -> Contender {
    data::churning(
        world_of(bodies(setup.entities)),
        |world, victims, handles| {
            victims.iter().for_each(|&index| _ = world.remove(handles[index]));
            let new = world.extend(replacements(victims));
            victims.iter().zip(new).for_each(|(&index, &entity)| handles[index] = entity);
        },
        advance,
        report,
    )
}
