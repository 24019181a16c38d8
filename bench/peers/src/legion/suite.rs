//! The workloads that ecs_bench_suite describes.

use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*};
use bytemuck::Pod;
use dotwork_math::Simd;
use legion::storage::Component;
use legion::systems::ParallelRunnable;
use legion::{IntoQuery, IntoSoa, Resources, Schedule, SystemBuilder, World, Write};
use rayon::prelude::*;

use super::world_of;
use crate::components::*;
use crate::{HEAVY_BATCH, plain, rayon_pool, tuned};

/// The three systems of `schedule`, each added by the builder's method `$add`.
macro_rules! swapping {
    ($add:ident, $system:ident) => {
        |setup| {
            let mut builder = Schedule::builder();
            builder.$add($system::<A, B>(setup.simd));
            builder.$add($system::<C, D>(setup.simd));
            builder.$add($system::<C, E>(setup.simd));
            swaps(setup, builder.build())
        }
    };
}

pub(super) const CONTENDERS: Contenders = &[
    (SimpleInsert, Plain, insert_plain),
    (SimpleInsert, Tuned, insert_tuned),
    (HeavyCompute, Plain, heavy_plain),
    (HeavyCompute, Tuned, heavy_tuned),
    (Schedule40k, Plain, swapping!(add_system, swap_plain)),
    (Schedule40k, Plain, swapping!(add_thread_local, swap_plain)),
    (Schedule40k, Tuned, swapping!(add_system, swap_tuned)),
    (Schedule40k, Tuned, swapping!(add_thread_local, swap_tuned)),
];

fn report_placed(world: &mut World, check: &mut Check) {
    for (m, a, b, c) in <(&Matrix, &VectorA, &VectorB, &VectorC)>::query().iter(world) {
        check.placed(m.0, [a.0, b.0, c.0]);
    }
}

fn insert_plain(setup: Setup) -> Contender {
    let rows: Vec<Placed> = placed(setup.entities).collect();
    let step = move |world: &mut World, _| _ = world.extend(rows.iter().copied());
    Contender::new(World::default(), step, report_placed)
}

/// From a vector per component, which legion copies whole.
fn insert_tuned(setup: Setup) -> Contender {
    let mut columns: (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = placed(setup.entities).collect();
    let step =
        move |world: &mut World, _| _ = world.extend(std::mem::take(&mut columns).into_soa());
    Contender::new(World::default(), step, report_placed)
}

fn heavy_plain(setup: Setup) -> Contender {
    let (pool, mut query) = (rayon_pool(setup), <(&mut Matrix, &mut VectorA)>::query());
    let step = move |world: &mut World, _| {
        pool.install(|| query.par_for_each_mut(world, |(m, trail)| plain::invert(m, trail)));
    };
    Contender::new(world_of(placed(setup.entities)).0, step, report_placed)
}

fn heavy_tuned(setup: Setup) -> Contender {
    let (pool, mut query) = (rayon_pool(setup), <(&mut Matrix, &mut VectorA)>::query());
    let step = move |world: &mut World, _| {
        for (m, trails) in query.iter_chunks_mut(world).map(|chunk| chunk.into_components()) {
            let batches = m.par_chunks_mut(HEAVY_BATCH).zip(trails.par_chunks_mut(HEAVY_BATCH));
            pool.install(|| batches.for_each(|(m, trails)| tuned::invert(setup.simd, m, trails)));
        }
    };
    Contender::new(world_of(placed(setup.entities)).0, step, report_placed)
}

fn swap_plain<X: Component + Pod, Y: Component + Pod>(_: Simd) -> impl ParallelRunnable {
    let system = SystemBuilder::new("swap").with_query(<(Write<X>, Write<Y>)>::query());
    system.build(|_, world, _, query| query.for_each_mut(world, |(x, y)| plain::swap(x, y)))
}

fn swap_tuned<X: Component + Pod, Y: Component + Pod>(simd: Simd) -> impl ParallelRunnable {
    let system = SystemBuilder::new("swap").with_query(<(Write<X>, Write<Y>)>::query());
    system.build(move |_, world, _, query| {
        for (xs, ys) in query.iter_chunks_mut(world).map(|chunk| chunk.into_components()) {
            tuned::swap(simd, xs, ys);
        }
    })
}

fn swaps(setup: Setup, mut schedule: Schedule) -> Contender {
    let (ab, abc, abcd, abce) = lettered(setup.entities);
    let (mut world, _) = world_of(ab);
    world.extend(abc);
    world.extend(abcd);
    world.extend(abce);
    let (pool, mut resources) = (rayon_pool(setup), Resources::default());
    Contender::new(
        world,
        move |world, _| schedule.execute_in_thread_pool(world, &mut resources, &pool),
        |world, check| Letters::query().for_each(world, |letters| report_letters(check, letters)),
    )
}
