//! Queries on one thread.

use bench_harness::data::{self, DT, Pose, TABLE_LEN};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*, per_kind};
use dotwork::math::{cos, sin, sin_cos};
use dotwork::prelude::*;

use crate::components::{Key, *};

pub const CONTENDERS: Contenders = &[
    (Move10k, Plain, |setup| advance(filled(setup))),
    (Move1m, Plain, |setup| advance(filled(setup))),
    (MoveChurned1m, Plain, |setup| advance(churned(setup))),
    (Wave1m, Plain, wave),
    (Wave1m2t, Plain, wave),
    (Rotate1m, Plain, rotate),
    (Colors1m, Plain, colors),
    (Spin1m, Plain, spin),
    (Table1m, Plain, table),
    (Fragmented, Plain, fragmented),
];

#[derive(Component, Clone, Copy)]
struct Tint(Vec3);

#[simd]
fn advance(world: World) -> Contender {
    Contender::new(
        world,
        |world, _| {
            let mut movers = world.query::<(&mut Position, &Velocity)>();
            movers.for_each(|(position, velocity)| position.0 += velocity.0 * DT);
        },
        report,
    )
}

fn churned(setup: Setup) -> World {
    fn spawn<const N: usize>(world: &mut World, parts: Parts) -> Entity {
        world.spawn((parts, Kind::<N>))
    }
    let mut world = empty(setup);
    data::churn(
        &mut world,
        setup.entities,
        |world, body, kind| per_kind!(churn, spawn)[kind](world, parts(body)),
        |world, entity| assert!(world.despawn(entity)),
    );
    world
}

#[simd]
fn phase(position: Vec3, time: f32) -> f32 {
    3.0 * time + 0.2 * (position.x * position.x + position.z * position.z).sqrt()
}

#[simd]
fn wave(setup: Setup) -> Contender {
    Contender::new(
        filled(setup),
        |world, frame| {
            let (time, mut cubes) = (frame.time(), world.query::<&mut Position>());
            cubes.schedule_parallel(move |cube| cube.0.y = sin(phase(cube.0, time))).complete();
        },
        report,
    )
}

#[simd]
fn rotate(setup: Setup) -> Contender {
    Contender::new(
        filled(setup),
        |world, _| {
            world.query::<(&mut Rotation, &Velocity)>().for_each(|(rotation, velocity)| {
                rotation.0 = rotation.0.rotated_y(velocity.0.y * DT).normalize();
            });
        },
        report,
    )
}

#[simd]
fn colors(setup: Setup) -> Contender {
    Contender::new(
        world_of(setup, bodies(setup).map(|parts| (parts, Tint(Vec3::ZERO)))).0,
        |world, frame| {
            let time = frame.time();
            world.query::<(&mut Position, &mut Tint)>().for_each(move |(position, tint)| {
                let s = phase(position.0, time);
                let (height, (sine, cosine)) = (sin(s), sin_cos(2.2 * s));
                position.0.y = height;
                let blue = (sine + 1.0) * (cosine + 1.0) / 4.0;
                tint.0 = Vec3::new((height + 1.0) / 2.0, (cos(1.1 * s) + 1.0) / 2.0, blue);
            });
        },
        |world, check| {
            for (p, v, r, tint) in world.query::<(&Position, &Velocity, &Rotation, &Tint)>() {
                check.body(body(p, v, r), &tint.0.to_array());
            }
        },
    )
}

#[simd]
fn spin(setup: Setup) -> Contender {
    let rows = (0..setup.entities).map(data::spinner);
    Contender::new(
        world_of(setup, rows.map(|(pose, speed)| (transform(pose), Speed(speed)))).0,
        |world, _| {
            let mut spinners = world.query::<(&mut LocalTransform, &Speed)>();
            spinners.for_each(|(transform, speed)| transform.rotate_y(speed.0 * DT));
        },
        |world, check| {
            for &LocalTransform { position, rotation, scale } in world.query::<&LocalTransform>() {
                check.spinner(Pose { position, rotation: rotation.to_array(), scale });
            }
        },
    )
}

#[simd]
fn table(setup: Setup) -> Contender {
    let rows = (0..setup.entities).map(|at| (Value(data::table_value(at)), Key(at as u32)));
    let table = data::table();
    Contender::new(
        world_of(setup, rows).0,
        move |world, _| {
            world.query::<(&mut Value, &Key)>().for_each(|(value, key)| {
                value.0 = sin(value.0) + table[key.0 as usize % TABLE_LEN];
            });
        },
        report_values,
    )
}

#[simd]
fn fragmented(setup: Setup) -> Contender {
    fn spawn<const N: usize>(world: &mut World, count: usize) {
        let keys = data::fragment(count, N);
        world.spawn_batch(keys.map(|at| (Value(data::value(at)), Key(at as u32), Kind::<N>)));
    }
    let mut world = empty(setup);
    per_kind!(fragments, spawn).iter().for_each(|spawn| spawn(&mut world, setup.entities));
    Contender::new(
        world,
        |world, _| world.query::<&mut Value>().for_each(|value| value.0 *= 2.0),
        report_values,
    )
}
