//! The workloads that ecs_bench_suite describes.

use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*};
use bytemuck::Pod;
use dotwork_math::Simd;
use hecs::{ColumnBatchType, Component, World};
use rayon::prelude::*;

use super::{columns, world_of};
use crate::components::*;
use crate::{HEAVY_BATCH, plain, rayon_pool, tuned};

type Swaps = [fn(&World, Simd); 3];

const PLAIN: Swaps = [swap_plain::<A, B>, swap_plain::<C, D>, swap_plain::<C, E>];
const TUNED: Swaps = [swap_tuned::<A, B>, swap_tuned::<C, D>, swap_tuned::<C, E>];

pub(super) const CONTENDERS: Contenders = &[
    (SimpleInsert, Plain, |setup| {
        insert(setup, |world, rows| _ = world.spawn_batch(rows.iter().copied()))
    }),
    (SimpleInsert, Tuned, |setup| insert(setup, spawn_columns)),
    (HeavyCompute, Plain, |setup| heavy(setup, invert_plain)),
    (HeavyCompute, Tuned, |setup| heavy(setup, invert_tuned)),
    (Schedule40k, Plain, |setup| serial(setup, PLAIN)),
    (Schedule40k, Plain, |setup| parallel(setup, PLAIN)),
    (Schedule40k, Tuned, |setup| serial(setup, TUNED)),
    (Schedule40k, Tuned, |setup| parallel(setup, TUNED)),
];

fn report_placed(world: &mut World, check: &mut Check) {
    for (m, a, b, c) in world.query_mut::<(&Matrix, &VectorA, &VectorB, &VectorC)>() {
        check.placed(m.0, [a.0, b.0, c.0]);
    }
}

fn insert(setup: Setup, spawn_all: fn(&mut World, &[Placed])) -> Contender {
    let rows: Vec<Placed> = placed(setup.entities).collect();
    Contender::new(World::new(), move |world, _| spawn_all(world, &rows), report_placed)
}

fn spawn_columns(world: &mut World, rows: &[Placed]) {
    const THERE: &str = "the batch has this type";
    let mut types = ColumnBatchType::new();
    types.add_bundle::<Placed>();
    let batch = types.into_batch(rows.len() as u32);
    {
        let (mut ms, mut xs) = (batch.writer().expect(THERE), batch.writer().expect(THERE));
        let (mut ys, mut zs) = (batch.writer().expect(THERE), batch.writer().expect(THERE));
        // Every row fits, since the batch was made for this many.
        rows.iter().for_each(|&(m, x, y, z)| _ = (ms.push(m), xs.push(x), ys.push(y), zs.push(z)));
    }
    world.spawn_column_batch(batch.build().expect("every column is full"));
}

fn invert_plain(world: &mut World, _: Simd) {
    let query = world.query_mut::<(&mut Matrix, &mut VectorA)>();
    let batches = query.into_iter_batched(HEAVY_BATCH as u32).par_bridge();
    batches.for_each(|batch| batch.for_each(|(matrix, trail)| plain::invert(matrix, trail)));
}

fn invert_tuned(world: &mut World, simd: Simd) {
    columns::<Matrix, VectorA>(world, |matrices, trails| {
        let batches = matrices.par_chunks_mut(HEAVY_BATCH).zip(trails.par_chunks_mut(HEAVY_BATCH));
        batches.for_each(|(matrices, trails)| tuned::invert(simd, matrices, trails));
    });
}

fn heavy(setup: Setup, system: fn(&mut World, Simd)) -> Contender {
    let (pool, (world, _)) = (rayon_pool(setup), world_of(placed(setup.entities)));
    Contender::new(world, move |world, _| pool.install(|| system(world, setup.simd)), report_placed)
}

fn swap_plain<X: Component + Pod, Y: Component + Pod>(world: &World, _: Simd) {
    world.query::<(&mut X, &mut Y)>().iter().for_each(|(x, y)| plain::swap(x, y));
}

fn swap_tuned<X: Component + Pod, Y: Component + Pod>(world: &World, simd: Simd) {
    columns::<X, Y>(world, |xs, ys| tuned::swap(simd, xs, ys));
}

fn serial(setup: Setup, systems: Swaps) -> Contender {
    swaps(setup, move |world| systems.iter().for_each(|system| system(world, setup.simd)))
}

fn parallel(setup: Setup, [ab, cd, ce]: Swaps) -> Contender {
    let (pool, simd) = (rayon_pool(setup), setup.simd);
    swaps(setup, move |world| {
        _ = pool.join(|| ab(world, simd), || (cd(world, simd), ce(world, simd)))
    })
}

fn swaps(setup: Setup, run: impl Fn(&World) + 'static) -> Contender {
    let (ab, abc, abcd, abce) = lettered(setup.entities);
    let (mut world, _) = world_of(ab);
    world.spawn_batch(abc);
    world.spawn_batch(abcd);
    world.spawn_batch(abce);
    Contender::new(
        world,
        move |world, _| run(world),
        |world, check| world.query::<Letters>().iter().for_each(|l| report_letters(check, l)),
    )
}
