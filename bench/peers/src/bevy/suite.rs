//! The workloads that ecs_bench_suite describes.

use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*};
use bevy_ecs::batching::BatchingStrategy;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bytemuck::Pod;

use super::frames::{Dispatch, serial_schedule, start_pool};
use super::{DENSE, world_of};
use crate::components::*;
use crate::{HEAVY_BATCH, plain, tuned};

pub(super) const CONTENDERS: Contenders = &[
    (SimpleInsert, Plain, insert),
    (HeavyCompute, Plain, heavy_plain),
    (HeavyCompute, Tuned, heavy_tuned),
    (Schedule40k, Plain, |setup| swaps(setup, Schedule::default(), add_plain)),
    (Schedule40k, Plain, |setup| swaps(setup, serial_schedule(), add_plain)),
    (Schedule40k, Tuned, |setup| swaps(setup, Schedule::default(), add_tuned)),
    (Schedule40k, Tuned, |setup| swaps(setup, serial_schedule(), add_tuned)),
];

fn report_placed(world: &mut World, check: &mut Check) {
    for (m, a, b, c) in world.query::<(&Matrix, &VectorA, &VectorB, &VectorC)>().iter(world) {
        check.placed(m.0, [a.0, b.0, c.0]);
    }
}

fn insert(setup: Setup) -> Contender {
    let rows: Vec<Placed> = placed(setup.entities).collect();
    Contender::new(
        World::new(),
        move |world, _| _ = world.spawn_batch(rows.iter().copied()),
        report_placed,
    )
}

fn heavy_plain(setup: Setup) -> Contender {
    start_pool(setup);
    let (mut world, _) = world_of(placed(setup.entities));
    let mut query = world.query::<(&mut Matrix, &mut VectorA)>();
    let step = move |world: &mut World, _| {
        let rows =
            query.par_iter_mut(world).batching_strategy(BatchingStrategy::fixed(HEAVY_BATCH));
        rows.for_each(|(mut matrix, mut trail)| plain::invert(&mut matrix, &mut trail));
    };
    Contender::new(world, step, report_placed)
}

fn heavy_tuned(setup: Setup) -> Contender {
    start_pool(setup);
    let (mut world, _) = world_of(placed(setup.entities));
    let mut query = world.query::<(&mut Matrix, &mut VectorA)>();
    let step = move |world: &mut World, _| {
        let batches = query.contiguous_par_iter_mut(world).expect(DENSE);
        batches.batching_strategy(BatchingStrategy::fixed(HEAVY_BATCH)).for_each(
            |(mut m, mut t)| {
                tuned::invert(setup.simd, m.bypass_change_detection(), t.bypass_change_detection());
            },
        );
    };
    Contender::new(world, step, report_placed)
}

trait Float: Component<Mutability = Mutable> + Pod {}

impl<T: Component<Mutability = Mutable> + Pod> Float for T {}

fn add_plain(schedule: &mut Schedule) {
    fn swap<X: Float, Y: Float>(mut query: Query<(&mut X, &mut Y)>) {
        query.iter_mut().for_each(|(mut x, mut y)| plain::swap(&mut *x, &mut *y));
    }
    schedule.add_systems((swap::<A, B>, (swap::<C, D>, swap::<C, E>).chain()));
}

fn add_tuned(schedule: &mut Schedule) {
    fn swap<X: Float, Y: Float>(simd: Res<Dispatch>, mut query: Query<(&mut X, &mut Y)>) {
        for (mut xs, mut ys) in query.contiguous_iter_mut().expect(DENSE) {
            tuned::swap(simd.0, xs.bypass_change_detection(), ys.bypass_change_detection());
        }
    }
    schedule.add_systems((swap::<A, B>, (swap::<C, D>, swap::<C, E>).chain()));
}

fn swaps(setup: Setup, mut schedule: Schedule, add_systems: fn(&mut Schedule)) -> Contender {
    start_pool(setup);
    let (ab, abc, abcd, abce) = lettered(setup.entities);
    let (mut world, _) = world_of(ab);
    world.spawn_batch(abc);
    world.spawn_batch(abcd);
    world.spawn_batch(abce);
    world.insert_resource(Dispatch(setup.simd));
    add_systems(&mut schedule);
    Contender::new(
        world,
        move |world, _| schedule.run(world),
        |world, check| world.query::<Letters>().iter(world).for_each(|l| report_letters(check, l)),
    )
}
