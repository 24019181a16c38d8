//! Components that are stored as a column per field.

use bench_harness::data::{self, Body, DT, Pose};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use dotwork::prelude::*;

use crate::components::{ALIVE, Rotation, Speed, bodies, running, transform, world_of};
use crate::everyday::{steer, turn_and_move};

pub const CONTENDERS: Contenders = &[
    (HealSplit, Plain, units),
    (SeekSplit, Plain, seekers),
    (DriveSplit, Plain, drivers),
    (HalfDisabledSplit1m, Plain, half_disabled),
];

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Unit {
    health: f32,
    maximum: f32,
    regeneration: f32,
    mana: f32,
    team: u8,
    level: u16,
    experience: u32,
    aim: Vec3,
}

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Position(Vec3);

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Velocity(Vec3);

#[derive(Component, Clone, Copy)]
#[component(split, enableable)]
struct SwitchedVelocity(Vec3);

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Goal(Vec3);

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Placement(LocalTransform);

#[simd]
fn heal(mut units: Query<&mut Unit>) {
    units.schedule_parallel(|unit| {
        if unit.health > 0.0 {
            unit.health = math::min(unit.health + unit.regeneration * DT, unit.maximum);
            unit.mana += DT;
        }
    });
}

fn units(setup: Setup) -> Contender {
    let rows =
        (0..setup.entities).map(data::vitals).map(|[health, maximum, regeneration, mana]| Unit {
            health,
            maximum,
            regeneration,
            mana,
            team: 1,
            level: 1,
            experience: 0,
            aim: Vec3::X,
        });
    running(world_of(setup, rows).0, heal, |world, check| {
        world.query::<&Unit>().for_each(|unit| {
            check.next_row(&[unit.health, unit.maximum, unit.regeneration, unit.mana]);
        });
    })
}

#[simd]
fn seek(mut seekers: Query<(&mut Position, &mut Velocity, &Goal)>) {
    seekers.schedule_parallel(|(position, velocity, goal)| {
        steer(&mut position.0, &mut velocity.0, goal.0)
    });
}

fn seekers(setup: Setup) -> Contender {
    let rows = (0..setup.entities).map(data::seeker);
    let (world, _) = world_of(setup, rows.map(|[p, v, g]| (Position(p), Velocity(v), Goal(g))));
    running(world, seek, |world, check| {
        world.query::<(&Position, &Velocity)>().for_each(|(p, v)| check.seeker(p.0, v.0));
    })
}

#[simd]
fn drive(mut cars: Query<(&mut Placement, &Speed)>) {
    cars.schedule_parallel(|(placement, speed)| turn_and_move(&mut placement.0, speed.0));
}

fn drivers(setup: Setup) -> Contender {
    let rows = (0..setup.entities).map(data::driver);
    let rows = rows.map(|(pose, speed)| (Placement(transform(pose)), Speed(speed)));
    running(world_of(setup, rows).0, drive, |world, check| {
        world.query::<&Placement>().for_each(
            |&Placement(LocalTransform { position, rotation, scale })| {
                check.next_row(&Pose { position, rotation: rotation.to_array(), scale }.floats());
            },
        );
    })
}

#[simd]
fn advance(mut movers: Query<(&mut Position, &SwitchedVelocity)>) {
    movers.schedule_parallel(|(position, velocity)| position.0 += velocity.0 * DT);
}

fn half_disabled(setup: Setup) -> Contender {
    let rows = bodies(setup).map(|(p, v, r)| (Position(p.0), SwitchedVelocity(v.0), r));
    let (mut world, entities) = world_of(setup, rows);
    for (index, &entity) in entities.iter().enumerate() {
        world.set_enabled::<SwitchedVelocity>(entity, !data::is_disabled(index)).expect(ALIVE);
    }
    running(world, advance, |world, check| {
        let mut all =
            world.query_filtered::<(&Position, &SwitchedVelocity, &Rotation), IgnoreEnabled>();
        all.for_each(|(p, v, r)| {
            check.body(Body { position: p.0, velocity: v.0, rotation: r.0.to_array() }, &[]);
        });
    })
}
