//! Schedules and threads.

use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use bytemuck::Pod;
use dotwork_math::Simd;
use legion::storage::Component;
use legion::systems::Builder;
use legion::{IntoQuery, Read, Resources, Schedule, SystemBuilder, Write};
use rayon::prelude::*;

use super::{filled, report, world_of};
use crate::components::*;
use crate::{BATCH, plain, rayon_pool, tuned};

type AddSystem = fn(&mut Builder, Simd);

pub(super) const CONTENDERS: Contenders = &[
    (Wave1m2t, Plain, wave_plain),
    (Wave1m2t, Tuned, wave_tuned),
    (Systems100, Plain, |setup| systems(setup, move_plain)),
    (Systems100, Tuned, |setup| systems(setup, move_tuned)),
    (Frame4m, Plain, |setup| frame(setup, per_pair!(add_plain))),
    (Frame4m, Tuned, |setup| frame(setup, per_pair!(add_tuned))),
];

fn wave_plain(setup: Setup) -> Contender {
    let (pool, mut query) = (rayon_pool(setup), <&mut Position>::query());
    Contender::new(
        filled(setup),
        move |world, frame| {
            let time = frame.time();
            pool.install(|| query.par_for_each_mut(world, |position| plain::wave(position, time)));
        },
        report,
    )
}

fn wave_tuned(setup: Setup) -> Contender {
    let (pool, mut query) = (rayon_pool(setup), <&mut Position>::query());
    Contender::new(
        filled(setup),
        move |world, frame| {
            for chunk in query.iter_chunks_mut(world) {
                let batches = chunk.into_components().par_chunks_mut(BATCH);
                pool.install(|| batches.for_each(|p| tuned::wave(setup.simd, p, frame.time())));
            }
        },
        report,
    )
}

/// As thread-local systems, which spares them the trip to rayon's pool.
fn move_plain(schedule: &mut Builder, _: Simd) {
    let system = SystemBuilder::new("move").with_query(<(&mut Position, &Velocity)>::query());
    schedule.add_thread_local(system.build(|_, world, _, query| {
        query.for_each_mut(world, |(position, velocity)| plain::advance(position, velocity));
    }));
}

fn move_tuned(schedule: &mut Builder, simd: Simd) {
    let system = SystemBuilder::new("move").with_query(<(&mut Position, &Velocity)>::query());
    schedule.add_thread_local(system.build(move |_, world, _, query| {
        for (positions, velocities) in query.iter_chunks_mut(world).map(|c| c.into_components()) {
            tuned::advance(simd, positions, velocities);
        }
    }));
}

fn systems(setup: Setup, add_one: AddSystem) -> Contender {
    let mut builder = Schedule::builder();
    (0..setup.size).for_each(|_| add_one(&mut builder, setup.simd));
    let (mut schedule, mut resources) = (builder.build(), Resources::default());
    Contender::new(filled(setup), move |world, _| schedule.execute(world, &mut resources), report)
}

fn add_plain<By: Component + Pod, To: Component + Pod>(schedule: &mut Builder, _: Simd) {
    let system = SystemBuilder::new("add").with_query(<(Write<To>, Read<By>)>::query());
    schedule.add_system(system.build(|_, world, _, query| {
        query.par_for_each_mut(world, |(to, by)| plain::advance(to, by));
    }));
}

fn add_tuned<By: Component + Pod, To: Component + Pod>(schedule: &mut Builder, simd: Simd) {
    let system = SystemBuilder::new("add").with_query(<(Write<To>, Read<By>)>::query());
    schedule.add_system(system.build(move |_, world, _, query| {
        for (to, by) in query.iter_chunks_mut(world).map(|chunk| chunk.into_components()) {
            let batches = to.par_chunks_mut(BATCH).zip(by.par_chunks(BATCH));
            batches.for_each(|(to, by)| tuned::advance(simd, to, by));
        }
    }));
}

fn frame(setup: Setup, systems: [AddSystem; 8]) -> Contender {
    let (pool, (world, entities)) = (rayon_pool(setup), world_of(vectors(setup.entities)));
    let mut builder = Schedule::builder();
    systems.iter().for_each(|add| add(&mut builder, setup.simd));
    let (mut schedule, mut resources) = (builder.build(), Resources::default());
    Contender::new(
        world,
        move |world, _| schedule.execute_in_thread_pool(world, &mut resources, &pool),
        move |world, check| {
            let mut query = <(&VectorA, &VectorB, &VectorC, &VectorD)>::query();
            for &entity in &entities {
                if let Ok((a, b, c, d)) = query.get(world, entity) {
                    check.vectors([a.0, b.0, c.0, d.0]);
                }
            }
        },
    )
}
