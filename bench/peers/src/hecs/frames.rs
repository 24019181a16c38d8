//! Lists of systems, and threads.

use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use bytemuck::Pod;
use dotwork_math::Simd;
use hecs::{Component, PreparedQuery, World};
use rayon::prelude::*;

use super::{column, columns, filled, report, world_of};
use crate::components::*;
use crate::{BATCH, plain, rayon_pool, tuned};

type System = fn(&mut World, Simd);

pub(super) const CONTENDERS: Contenders = &[
    (Wave1m2t, Plain, |setup| wave(setup, wave_plain)),
    (Wave1m2t, Tuned, |setup| wave(setup, wave_tuned)),
    (Systems100, Plain, |setup| systems(setup, move_plain)),
    (Systems100, Tuned, |setup| systems(setup, move_tuned)),
    (Systems100, Tuned, systems_prepared),
    (Frame4m, Plain, |setup| frame(setup, per_pair!(add_plain))),
    (Frame4m, Tuned, |setup| frame(setup, per_pair!(add_tuned))),
];

fn wave_plain(world: &mut World, _: Simd, time: f32) {
    let batches = world.query_mut::<&mut Position>().into_iter_batched(BATCH as u32);
    batches.par_bridge().for_each(|batch| batch.for_each(|position| plain::wave(position, time)));
}

fn wave_tuned(world: &mut World, simd: Simd, time: f32) {
    column(world, |all| all.par_chunks_mut(BATCH).for_each(|batch| tuned::wave(simd, batch, time)));
}

fn wave(setup: Setup, system: fn(&mut World, Simd, f32)) -> Contender {
    let pool = rayon_pool(setup);
    Contender::new(
        filled(setup),
        move |world, frame| pool.install(|| system(world, setup.simd, frame.time())),
        report,
    )
}

fn move_plain(world: &mut World, _: Simd) {
    let query = world.query_mut::<(&mut Position, &Velocity)>();
    query.into_iter().for_each(|(position, velocity)| plain::advance(position, velocity));
}

fn move_tuned(world: &mut World, simd: Simd) {
    columns::<Position, Velocity>(world, |p, v| tuned::advance(simd, p, v));
}

fn systems(setup: Setup, system: System) -> Contender {
    let systems = vec![system; setup.size];
    Contender::new(
        filled(setup),
        move |world, _| systems.iter().for_each(|system| system(world, setup.simd)),
        report,
    )
}

/// Each system keeps a prepared query, which spares it the search for its archetypes.
fn systems_prepared(setup: Setup) -> Contender {
    let mut queries: Vec<PreparedQuery<(&mut Position, &Velocity)>> =
        (0..setup.size).map(|_| PreparedQuery::new()).collect();
    let step = move |world: &mut World, _| {
        for query in &mut queries {
            query.query_mut(world).for_each(|(p, v)| plain::advance(p, v));
        }
    };
    Contender::new(filled(setup), step, report)
}

fn add_plain<By: Component + Pod, To: Component + Pod>(world: &mut World, _: Simd) {
    let batches = world.query_mut::<(&mut To, &By)>().into_iter_batched(BATCH as u32);
    batches.par_bridge().for_each(|batch| batch.for_each(|(to, by)| plain::advance(to, by)));
}

fn add_tuned<By: Component + Pod, To: Component + Pod>(world: &mut World, simd: Simd) {
    columns::<To, By>(world, |to, by| {
        let batches = to.par_chunks_mut(BATCH).zip(by.par_chunks(BATCH));
        batches.for_each(|(to, by)| tuned::advance(simd, to, by));
    });
}

fn frame(setup: Setup, systems: [System; 8]) -> Contender {
    let (pool, (world, entities)) = (rayon_pool(setup), world_of(vectors(setup.entities)));
    Contender::new(
        world,
        move |world, _| {
            pool.install(|| systems.iter().for_each(|system| system(world, setup.simd)))
        },
        move |world, check| {
            let view = world.view_mut::<(&VectorA, &VectorB, &VectorC, &VectorD)>();
            for (a, b, c, d) in entities.iter().filter_map(|&entity| view.get(entity)) {
                check.vectors([a.0, b.0, c.0, d.0]);
            }
        },
    )
}
