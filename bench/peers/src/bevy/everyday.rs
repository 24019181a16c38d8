//! Everyday gameplay code.

use bench_harness::data::{self, STATUS, STATUS_FRAMES};
use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*};
use bevy_ecs::prelude::*;

use super::frames::serial_schedule;
use super::loops::{each, slices};
use super::{DENSE, filled, report, world_of};
use crate::components::*;
use crate::{plain, tuned};

pub(super) const CONTENDERS: Contenders = &[
    (ForLoop, Plain, |setup| running(filled(setup), move_with_for_loop, report)),
    (Seek, Plain, seek_plain),
    (Seek, Tuned, seek_tuned),
    (SeekSplit, Plain, seek_plain),
    (SeekSplit, Tuned, seek_tuned),
    (Drive, Plain, drive_plain),
    (Drive, Tuned, drive_tuned),
    (DriveSplit, Plain, |setup| {
        let (world, _) = world_of(drivers(setup.entities));
        each::<(&mut Transform, &Speed)>(world, report_poses, |(mut t, speed), _| {
            plain::drive(&mut t, speed)
        })
    }),
    (DriveSplit, Tuned, |setup| {
        let (world, _) = world_of(drivers(setup.entities));
        slices::<(&mut Transform, &Speed)>(world, report_poses, move |(mut t, speeds), _| {
            tuned::drive(setup.simd, t.bypass_change_detection(), speeds);
        })
    }),
    (HealSplit, Plain, |setup| {
        let (world, _) = world_of(units(setup.entities));
        each::<&mut Unit>(world, report_units, |mut unit, _| plain::heal(&mut unit))
    }),
    (HealSplit, Tuned, |setup| {
        let (world, _) = world_of(units(setup.entities));
        slices::<&mut Unit>(world, report_units, move |mut units, _| {
            tuned::heal(setup.simd, units.bypass_change_detection());
        })
    }),
    (SwitchInJob, Plain, |setup| {
        let (world, _) = world_of(switches(setup.entities));
        each::<(&mut Ticks, &mut Ready)>(world, report_switches, |(mut ticks, mut ready), _| {
            plain::pulse(&mut ticks, &mut ready);
        })
    }),
    (SwitchInJob, Tuned, |setup| {
        let (world, _) = world_of(switches(setup.entities));
        slices::<(&mut Ticks, &mut Ready)>(world, report_switches, move |(mut t, mut r), _| {
            tuned::pulse(setup.simd, t.bypass_change_detection(), r.bypass_change_detection());
        })
    }),
    (Bullets, Plain, |setup| running(world_of(bullets(setup.entities)).0, fly, report_bullets)),
    (StatusCommands, Plain, statuses),
    (Chase, Plain, chasers),
    (SpawnSingly, Plain, spawn_singly),
    (SmallBuffers, Plain, |setup| {
        let (world, _) = world_of(bags(setup.entities, Bag));
        each::<(&Bag, &mut Value)>(world, report_sums, |(bag, mut sum), _| {
            sum.0 = bag.0.iter().sum()
        })
    }),
    (SmallBuffers, Plain, |setup| {
        let (world, _) = world_of(bags(setup.entities, InlineBag));
        each::<(&InlineBag, &mut Value)>(world, report_sums, |(bag, mut sum), _| {
            sum.0 = bag.0.iter().sum()
        })
    }),
];

#[derive(Component)]
struct Quarry(Entity);

/// A contender whose step is a frame of `system`, commands included.
fn running<Marker>(
    world: World,
    system: impl IntoSystem<(), (), Marker>,
    report: fn(&mut World, &mut Check),
) -> Contender {
    let mut schedule = serial_schedule();
    schedule.add_systems(system);
    let step = move |world: &mut World, _| {
        schedule.run(world);
        world.clear_trackers();
    };
    Contender::new(world, step, report)
}

fn move_with_for_loop(mut movers: Query<(&mut Position, &Velocity)>) {
    for (mut position, velocity) in &mut movers {
        plain::advance(&mut *position, velocity);
    }
}

fn seek_plain(setup: Setup) -> Contender {
    let (world, _) = world_of(seekers(setup.entities));
    each::<(&mut Position, &mut Velocity, &Goal)>(
        world,
        report_seekers,
        |(mut p, mut v, goal), _| {
            plain::seek(&mut p, &mut v, goal);
        },
    )
}

fn seek_tuned(setup: Setup) -> Contender {
    let (world, _) = world_of(seekers(setup.entities));
    slices::<(&mut Position, &mut Velocity, &Goal)>(
        world,
        report_seekers,
        move |(mut p, mut v, g), _| {
            tuned::seek(setup.simd, p.bypass_change_detection(), v.bypass_change_detection(), g);
        },
    )
}

/// bevy_transform would have more to do: its components are larger, and it tests for changes.
fn drive_plain(setup: Setup) -> Contender {
    let (mut world, _) = world_of(drivers(setup.entities));
    let mut cars = world.query::<(&mut Transform, &Speed)>();
    let mut matrices = world.query::<(&mut WorldMatrix, &Transform)>();
    let step = move |world: &mut World, _| {
        cars.iter_mut(world).for_each(|(mut t, speed)| plain::drive(&mut t, speed));
        matrices.iter_mut(world).for_each(|(mut matrix, t)| plain::compose(&mut matrix, t));
    };
    Contender::new(world, step, report_matrices)
}

fn drive_tuned(setup: Setup) -> Contender {
    let (mut world, _) = world_of(drivers(setup.entities));
    let mut cars = world.query::<(&mut Transform, &Speed, &mut WorldMatrix)>();
    let step = move |world: &mut World, _| {
        for (mut t, speeds, mut matrices) in cars.contiguous_iter_mut(world).expect(DENSE) {
            let transforms = t.bypass_change_detection();
            tuned::drive(setup.simd, transforms, speeds);
            tuned::compose(setup.simd, matrices.bypass_change_detection(), transforms);
        }
    };
    Contender::new(world, step, report_matrices)
}

fn fly(mut bullets: Query<(Entity, &mut Position, &Velocity, &mut Ticks)>, mut commands: Commands) {
    bullets.iter_mut().for_each(|(bullet, mut position, velocity, mut life)| {
        if plain::fly(&mut position, velocity, &mut life) {
            commands.entity(bullet).despawn();
            commands.spawn(fired(velocity));
        }
    });
}

fn statuses(setup: Setup) -> Contender {
    fn afflict(mut clocks: Query<(Entity, &mut Ticks)>, mut commands: Commands) {
        clocks.iter_mut().for_each(|(entity, mut clock)| match plain::tick(&mut clock) {
            0 => _ = commands.entity(entity).insert(Value(STATUS)),
            STATUS_FRAMES => _ = commands.entity(entity).remove::<Value>(),
            _ => {}
        });
    }
    let (mut world, entities) = world_of(clocked(setup.entities));
    world.insert_batch(chosen(&entities, AFFLICTED).map(|entity| (entity, Value(STATUS))));
    running(world, afflict, |world, check| {
        world.query::<Status>().iter(world).for_each(|row| report_status(check, row));
    })
}

fn chasers(setup: Setup) -> Contender {
    fn chase(mut hunters: Query<(&Position, &mut Velocity, &Quarry)>, positions: Query<&Position>) {
        hunters.iter_mut().for_each(|(position, mut velocity, quarry)| {
            if let Ok(target) = positions.get(quarry.0) {
                velocity.0 = target.0 - position.0;
            }
        });
    }
    let (mut world, entities) = world_of(bodies(setup.entities));
    world.insert_batch(data::chases(&entities).map(|(hunter, quarry)| (hunter, Quarry(quarry))));
    running(world, chase, |world, check| {
        world
            .query::<(&Position, &Velocity)>()
            .iter(world)
            .for_each(|(p, v)| check.chaser(p.0, v.0));
    })
}

fn spawn_singly(setup: Setup) -> Contender {
    let (rows, mut entities): (Vec<Parts>, _) = (bodies(setup.entities).collect(), Vec::new());
    Contender::new(
        World::new(),
        move |world, frame| {
            if frame.applies() {
                entities.extend(rows.iter().map(|&row| world.spawn(row).id()));
            } else {
                entities.drain(..).for_each(|entity| _ = world.despawn(entity));
            }
            world.clear_trackers();
        },
        report,
    )
}

fn report_seekers(world: &mut World, check: &mut Check) {
    world.query::<(&Position, &Velocity)>().iter(world).for_each(|(p, v)| check.seeker(p.0, v.0));
}

fn report_matrices(world: &mut World, check: &mut Check) {
    world
        .query::<&WorldMatrix>()
        .iter(world)
        .for_each(|matrix| check.next_row(&matrix.0.to_cols_array()));
}

fn report_poses(world: &mut World, check: &mut Check) {
    world
        .query::<&Transform>()
        .iter(world)
        .for_each(|transform| check.next_row(&pose(transform).floats()));
}

fn report_units(world: &mut World, check: &mut Check) {
    world.query::<&Unit>().iter(world).for_each(|unit| check.next_row(&unit.vitals()));
}

fn report_switches(world: &mut World, check: &mut Check) {
    world
        .query::<(&Ticks, &Ready)>()
        .iter(world)
        .for_each(|(ticks, ready)| check.switch(ticks.0, ready.0));
}

fn report_bullets(world: &mut World, check: &mut Check) {
    world
        .query::<(&Position, &Velocity, &Ticks)>()
        .iter(world)
        .for_each(|(p, v, life)| check.bullet(p.0, v.0, life.0));
}

fn report_sums(world: &mut World, check: &mut Check) {
    world.query::<&Value>().iter(world).for_each(|sum| check.next_row(&[sum.0]));
}
