//! Everyday gameplay code: branches, `for` loops, enabled bits, commands, lookups and buffers.

use bench_harness::data::{self, DT, LIFETIME, PULSE, STATUS, STATUS_FRAMES, STATUS_PERIOD};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use dotwork::prelude::*;
use dotwork::transform::transform_plugin;

use crate::components::*;

pub const CONTENDERS: Contenders = &[
    (ForEach, Plain, |setup| running(filled(setup), move_with_for_each, report)),
    (ForLoop, Plain, |setup| running(filled(setup), move_with_for_loop, report)),
    (Seek, Plain, seekers),
    (Drive, Plain, drivers),
    (SwitchInJob, Plain, switches),
    (Bullets, Plain, bullets),
    (StatusCommands, Plain, statuses),
    (Chase, Plain, chasers),
    (SpawnSingly, Plain, spawn_singly),
    (SmallBuffers, Plain, small_buffers),
];

#[derive(Component, Clone, Copy)]
struct Goal(Vec3);

#[derive(Component, Clone, Copy)]
struct Ticks(u32);

#[derive(Component)]
#[component(enableable)]
struct Ready;

#[derive(Component, Clone, Copy)]
struct Quarry(Entity);

#[derive(BufferElement, Clone, Copy)]
#[buffer(inline = 8)]
struct Weight(f32);

#[simd]
fn move_with_for_each(mut movers: Query<(&mut Position, &Velocity)>) {
    movers.for_each(|(position, velocity)| position.0 += velocity.0 * DT);
}

#[simd]
fn move_with_for_loop(mut movers: Query<(&mut Position, &Velocity)>) {
    for (position, velocity) in &mut movers {
        position.0 += velocity.0 * DT;
    }
}

#[simd]
pub fn steer(position: &mut Vec3, velocity: &mut Vec3, goal: Vec3) {
    let way = goal - *position;
    if way.length_squared() > 4.0 {
        *velocity = (*velocity + way.normalize() * 9.0 * DT).clamp_length_max(5.0);
    } else {
        *velocity *= 0.5;
    }
    *position += *velocity * DT;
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
        for (position, velocity) in world.query::<(&Position, &Velocity)>() {
            check.seeker(position.0, velocity.0);
        }
    })
}

#[simd]
pub fn turn_and_move(transform: &mut LocalTransform, speed: f32) {
    transform.rotate_y(speed * DT);
    transform.translate(transform.forward() * DT);
}

#[simd]
fn drive(mut cars: Query<(&mut LocalTransform, &Speed)>) {
    cars.schedule_parallel(|(transform, speed)| turn_and_move(transform, speed.0));
}

fn drivers(setup: Setup) -> Contender {
    let rows = (0..setup.entities).map(data::driver);
    let rows = rows.map(|(pose, speed)| (transform(pose), LocalToWorld::default(), Speed(speed)));
    let (mut world, _) = world_of(setup, rows);
    world.add_plugin(transform_plugin).expect(VALID);
    running(world, drive, |world, check| {
        for matrix in world.query::<&LocalToWorld>() {
            check.next_row(&matrix.0.to_cols_array());
        }
    })
}

#[simd]
fn pulse(mut timers: Query<(&mut Ticks, EnabledMut<Ready>)>) {
    timers.schedule_parallel(|(ticks, mut is_ready)| {
        ticks.0 += 1;
        is_ready.set(ticks.0.is_multiple_of(PULSE));
    });
}

fn switches(setup: Setup) -> Contender {
    let rows = (0..setup.entities).map(|index| (Ticks(data::ticks(index)), Ready));
    running(world_of(setup, rows).0, pulse, |world, check| {
        for (ticks, is_ready) in world.query::<(&Ticks, Enabled<Ready>)>() {
            check.switch(ticks.0, is_ready.get());
        }
    })
}

#[simd]
fn fly(mut bullets: Query<(Entity, &mut Position, &Velocity, &mut Ticks)>, mut commands: Commands) {
    let job = bullets.job().with(commands.writer());
    job.schedule_parallel(|(bullet, position, velocity, life), commands| {
        position.0 += velocity.0 * DT;
        life.0 -= 1;
        if life.0 == 0 {
            commands.despawn(bullet);
            commands.spawn((Position(Vec3::ZERO), *velocity, Ticks(LIFETIME)));
        }
    });
}

fn bullets(setup: Setup) -> Contender {
    let rows = bodies(setup).enumerate().map(|(index, (p, v, _))| (p, v, Ticks(data::life(index))));
    running(world_of(setup, rows).0, fly, |world, check| {
        for (position, velocity, life) in world.query::<(&Position, &Velocity, &Ticks)>() {
            check.bullet(position.0, velocity.0, life.0);
        }
    })
}

#[simd]
fn afflict(mut clocks: Query<(Entity, &mut Ticks)>, mut commands: Commands) {
    clocks.job().with(commands.writer()).schedule_parallel(|(entity, clock), commands| {
        clock.0 = (clock.0 + 1) % STATUS_PERIOD;
        if clock.0 == 0 {
            commands.add(entity, Value(STATUS));
        } else if clock.0 == STATUS_FRAMES {
            commands.remove::<Value>(entity);
        }
    });
}

fn statuses(setup: Setup) -> Contender {
    let rows = bodies(setup).enumerate().map(|(index, parts)| (parts, Ticks(data::clock(index))));
    let (mut world, entities) = world_of(setup, rows);
    for index in (0..setup.entities).filter(|&index| data::clock(index) < STATUS_FRAMES) {
        world.add(entities[index], Value(STATUS)).expect(ALIVE);
    }
    running(world, afflict, |world, check| {
        for (p, v, r, clock, status) in
            world.query::<(&Position, &Velocity, &Rotation, &Ticks, Option<&Value>)>()
        {
            check.body(body(p, v, r), &[clock.0 as f32, status.map_or(0.0, |status| status.0)]);
        }
    })
}

#[simd]
fn chase(mut hunters: Query<(&Position, &mut Velocity, &Quarry)>, positions: Lookup<&Position>) {
    let job = hunters.job().with(positions.read());
    job.schedule_parallel(|(position, velocity, quarry), positions| {
        if let Some(target) = positions.try_get(quarry.0) {
            velocity.0 = target.0 - position.0;
        }
    });
}

fn chasers(setup: Setup) -> Contender {
    let (mut world, entities) = world_of(setup, bodies(setup));
    for (hunter, quarry) in data::chases(&entities) {
        world.add(hunter, Quarry(quarry)).expect(ALIVE);
    }
    running(world, chase, |world, check| {
        for (position, velocity) in world.query::<(&Position, &Velocity)>() {
            check.chaser(position.0, velocity.0);
        }
    })
}

fn spawn_singly(setup: Setup) -> Contender {
    let (rows, mut entities): (Vec<Parts>, _) = (bodies(setup).collect(), Vec::new());
    let step = move |world: &mut World, frame: bench_harness::Frame| {
        if frame.applies() {
            entities.extend(rows.iter().map(|&row| world.spawn(row)));
        } else {
            entities.drain(..).for_each(|entity| assert!(world.despawn(entity)));
        }
    };
    Contender::new(empty(setup), step, report)
}

#[simd]
fn weigh(mut bags: Query<(&Buffer<Weight>, &mut Value)>) {
    bags.schedule_parallel(|(weights, total)| {
        total.0 = weights.iter().map(|weight| weight.0).sum()
    });
}

fn small_buffers(setup: Setup) -> Contender {
    let bag = |index| data::weights(index).map(Weight).collect::<Buffer<Weight>>();
    let (world, _) = world_of(setup, (0..setup.entities).map(|index| (bag(index), Value(0.0))));
    running(world, weigh, |world, check| {
        world.query::<&Value>().iter().for_each(|total| check.next_row(&[total.0]));
    })
}
