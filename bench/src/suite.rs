//! The workloads that ecs_bench_suite describes.

use bench_harness::data::{self, DT, INVERSIONS};
use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*};
use dotwork::math::glam::Mat4;
use dotwork::prelude::*;

use crate::components::*;

pub const CONTENDERS: Contenders =
    &[(SimpleInsert, Plain, insert), (HeavyCompute, Plain, heavy), (Schedule40k, Plain, schedule)];

macro_rules! newtypes {
    ($($name:ident($inner:ty)),+) => {$(
        #[derive(Component, Clone, Copy)]
        struct $name($inner);
    )+};
}

newtypes!(Matrix(Mat4), Trail(Vec3), A(f32), B(f32), C(f32), D(f32), E(f32));

fn placed(setup: Setup) -> impl Iterator<Item = (Matrix, Trail, Position, Velocity)> {
    let rows = (0..setup.entities).map(data::placed);
    rows.map(|(matrix, [t, p, v])| (Matrix(matrix), Trail(t), Position(p), Velocity(v)))
}

fn report_placed(world: &mut World, check: &mut Check) {
    for (matrix, t, p, v) in world.query::<(&Matrix, &Trail, &Position, &Velocity)>() {
        check.placed(matrix.0, [t.0, p.0, v.0]);
    }
}

fn insert(setup: Setup) -> Contender {
    let rows: Vec<_> = placed(setup).collect();
    Contender::new(
        empty(setup),
        move |world, _| _ = world.spawn_batch(rows.iter().copied()),
        report_placed,
    )
}

/// Threads share work by the chunk. This is the peers' batch size.
#[derive(Component, Clone, Copy)]
#[component(chunk_rows = 32)]
struct Costly;

#[simd]
fn invert(mut matrices: Query<(&mut Matrix, &mut Trail)>) {
    matrices.schedule_parallel(|(matrix, trail)| {
        for _ in 0..INVERSIONS {
            matrix.0 = matrix.0.inverse();
            trail.0 += matrix.0.w_axis.truncate() * DT;
        }
    });
}

fn heavy(setup: Setup) -> Contender {
    let (mut world, _) = world_of(setup, placed(setup).map(|parts| (parts, Costly)));
    world.add_system(invert).expect(VALID);
    Contender::new(world, |world, _| world.update(DT.into()), report_placed)
}

macro_rules! swaps {
    ($($system:ident: $x:ident with $y:ident;)+) => {$(
        #[simd]
        fn $system(mut pairs: Query<(&mut $x, &mut $y)>) {
            pairs.schedule_parallel(|(x, y)| std::mem::swap(&mut x.0, &mut y.0));
        }
    )+};
}

swaps! {
    swap_ab: A with B;
    swap_cd: C with D;
    swap_ce: C with E;
}

fn schedule(setup: Setup) -> Contender {
    let (mut world, rows) = (empty(setup), |quarter| data::lettered(setup.entities, quarter));
    world.spawn_batch(rows(0).map(|[a, b, ..]| (A(a), B(b))));
    world.spawn_batch(rows(1).map(|[a, b, c, ..]| (A(a), B(b), C(c))));
    world.spawn_batch(rows(2).map(|[a, b, c, d, _]| (A(a), B(b), C(c), D(d))));
    world.spawn_batch(rows(3).map(|[a, b, c, _, e]| (A(a), B(b), C(c), E(e))));
    world.add_system(swap_ab).expect(VALID);
    world.add_system(swap_cd).expect(VALID);
    world.add_system(swap_ce).expect(VALID);
    Contender::new(
        world,
        |world, _| world.update(DT.into()),
        |world, check| {
            for (a, b, c, d, e) in world.query::<(&A, &B, Option<&C>, Option<&D>, Option<&E>)>() {
                check.letters(a.0, b.0, [c.map(|c| c.0), d.map(|d| d.0), e.map(|e| e.0)]);
            }
        },
    )
}
