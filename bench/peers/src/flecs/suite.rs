//! The workloads that ecs_bench_suite describes.

use bench_harness::data::DT;
use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*};
use flecs_ecs::prelude::*;

use super::spawn_all;
use crate::components::*;
use crate::{plain, tuned};

/// The three systems of `schedule`, each made by the builder's method `$how` from `$body!`.
macro_rules! swapping {
    ($how:ident, $body:ident, $threads:expr) => {
        |setup| {
            let world = with_letters(setup);
            world.system::<(&mut A, &mut B)>().$how($body!(setup, A, B));
            world.system::<(&mut C, &mut D)>().$how($body!(setup, C, D));
            world.system::<(&mut C, &mut E)>().$how($body!(setup, C, E));
            progress(world, setup.threads.min($threads), |world, check| {
                world.new_query::<Letters>().each(|letters| report_letters(check, letters));
            })
        }
    };
}

macro_rules! entities {
    ($setup:ident, $x:ty, $y:ty) => {
        |(x, y)| plain::swap(x, y)
    };
}

macro_rules! tables {
    ($setup:ident, $x:ty, $y:ty) => {
        move |mut table| {
            while table.next() {
                let (mut xs, mut ys) = (table.field_mut::<$x>(0), table.field_mut::<$y>(1));
                tuned::swap($setup.simd, xs.as_mut_slice(), ys.as_mut_slice());
            }
        }
    };
}

pub(super) const CONTENDERS: Contenders = &[
    (SimpleInsert, Plain, insert),
    (HeavyCompute, Plain, heavy_plain),
    (HeavyCompute, Tuned, heavy_tuned),
    (Schedule40k, Plain, swapping!(each, entities, 1)),
    (Schedule40k, Plain, swapping!(par_each, entities, usize::MAX)),
    (Schedule40k, Tuned, swapping!(run, tables, 1)),
    (Schedule40k, Tuned, swapping!(par_run, tables, usize::MAX)),
];

fn report_placed(world: &mut World, check: &mut Check) {
    let query = world.new_query::<(&Matrix, &VectorA, &VectorB, &VectorC)>();
    query.each(|(m, a, b, c)| check.placed(m.0, [a.0, b.0, c.0]));
}

fn insert(setup: Setup) -> Contender {
    let (m, a, b, c): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = placed(setup.entities).collect();
    // flecs takes a while to register a component.
    let world = World::new();
    world.component::<Matrix>();
    world.component::<VectorA>();
    world.component::<VectorB>();
    world.component::<VectorC>();
    let step = move |world: &mut World, _| {
        world.entity_bulk(m.len() as u32).set(&m).set(&a).set(&b).set(&c).build();
    };
    Contender::new(world, step, report_placed)
}

fn progress(world: World, threads: usize, report: fn(&mut World, &mut Check)) -> Contender {
    world.set_threads(threads as i32);
    Contender::new(world, |world, _| _ = world.progress_time(DT), report)
}

fn with_matrices(setup: Setup) -> World {
    let world = World::new();
    spawn_all!(world, placed(setup.entities), (matrices, a, b, c));
    world
}

fn heavy_plain(setup: Setup) -> Contender {
    let world = with_matrices(setup);
    world.system::<(&mut Matrix, &mut VectorA)>().par_each(|(m, trail)| plain::invert(m, trail));
    progress(world, setup.threads, report_placed)
}

fn heavy_tuned(setup: Setup) -> Contender {
    let world = with_matrices(setup);
    world.system::<(&mut Matrix, &mut VectorA)>().par_run(move |mut table| {
        while table.next() {
            let (mut m, mut trails) = (table.field_mut::<Matrix>(0), table.field_mut::<VectorA>(1));
            tuned::invert(setup.simd, m.as_mut_slice(), trails.as_mut_slice());
        }
    });
    progress(world, setup.threads, report_placed)
}

fn with_letters(setup: Setup) -> World {
    let (world, (ab, abc, abcd, abce)) = (World::new(), lettered(setup.entities));
    spawn_all!(world, ab, (a, b));
    spawn_all!(world, abc, (a, b, c));
    spawn_all!(world, abcd, (a, b, c, d));
    spawn_all!(world, abce, (a, b, c, e));
    world
}
