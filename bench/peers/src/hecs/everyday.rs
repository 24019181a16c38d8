//! Everyday gameplay code.

use bench_harness::data::{self, STATUS, STATUS_FRAMES};
use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*};
use hecs::{CommandBuffer, Entity, World};

use super::loops::each;
use super::{column, columns, filled, report, world_of};
use crate::components::*;
use crate::{plain, tuned};

const ALIVE: &str = "the entity is alive";

pub(super) const CONTENDERS: Contenders = &[
    (ForLoop, Plain, for_loop),
    (Seek, Plain, seek_plain),
    (Seek, Tuned, seek_tuned),
    (SeekSplit, Plain, seek_plain),
    (SeekSplit, Tuned, seek_tuned),
    (Drive, Plain, drive_plain),
    (Drive, Tuned, drive_tuned),
    (DriveSplit, Plain, |setup| {
        let (world, _) = world_of(drivers(setup.entities));
        each::<(&mut Transform, &Speed)>(world, report_poses, |(t, speed), _| {
            plain::drive(t, speed)
        })
    }),
    (DriveSplit, Tuned, |setup| {
        Contender::new(
            world_of(drivers(setup.entities)).0,
            move |world, _| columns(world, |t, speeds| tuned::drive(setup.simd, t, speeds)),
            report_poses,
        )
    }),
    (HealSplit, Plain, |setup| {
        let (world, _) = world_of(units(setup.entities));
        each::<&mut Unit>(world, report_units, |unit, _| plain::heal(unit))
    }),
    (HealSplit, Tuned, |setup| {
        Contender::new(
            world_of(units(setup.entities)).0,
            move |world, _| column(world, |units| tuned::heal(setup.simd, units)),
            report_units,
        )
    }),
    (SwitchInJob, Plain, |setup| {
        let (world, _) = world_of(switches(setup.entities));
        each::<(&mut Ticks, &mut Ready)>(world, report_switches, |(t, r), _| plain::pulse(t, r))
    }),
    (SwitchInJob, Tuned, |setup| {
        Contender::new(
            world_of(switches(setup.entities)).0,
            move |world, _| columns(world, |ticks, ready| tuned::pulse(setup.simd, ticks, ready)),
            report_switches,
        )
    }),
    (Bullets, Plain, fly),
    (StatusCommands, Plain, statuses),
    (Chase, Plain, chasers),
    (SpawnSingly, Plain, spawn_singly),
    (SmallBuffers, Plain, |setup| {
        let (world, _) = world_of(bags(setup.entities, Bag));
        each::<(&Bag, &mut Value)>(world, report_sums, |(bag, sum), _| sum.0 = bag.0.iter().sum())
    }),
    (SmallBuffers, Plain, |setup| {
        let (world, _) = world_of(bags(setup.entities, InlineBag));
        each::<(&InlineBag, &mut Value)>(world, report_sums, |(bag, sum), _| {
            sum.0 = bag.0.iter().sum()
        })
    }),
];

struct Quarry(Entity);

fn for_loop(setup: Setup) -> Contender {
    let step = |world: &mut World, _| {
        for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>() {
            plain::advance(position, velocity);
        }
    };
    Contender::new(filled(setup), step, report)
}

fn seek_plain(setup: Setup) -> Contender {
    let (world, _) = world_of(seekers(setup.entities));
    each::<(&mut Position, &mut Velocity, &Goal)>(world, report_seekers, |(p, v, goal), _| {
        plain::seek(p, v, goal);
    })
}

fn seek_tuned(setup: Setup) -> Contender {
    let step = move |world: &mut World, _| {
        for table in world.archetypes() {
            let found =
                (table.get::<&mut Position>(), table.get::<&mut Velocity>(), table.get::<&Goal>());
            if let (Some(mut p), Some(mut v), Some(goals)) = found {
                tuned::seek(setup.simd, &mut p, &mut v, &goals);
            }
        }
    };
    Contender::new(world_of(seekers(setup.entities)).0, step, report_seekers)
}

fn drive_plain(setup: Setup) -> Contender {
    let step = |world: &mut World, _| {
        let cars = world.query_mut::<(&mut Transform, &Speed)>();
        cars.into_iter().for_each(|(transform, speed)| plain::drive(transform, speed));
        let matrices = world.query_mut::<(&mut WorldMatrix, &Transform)>();
        matrices.into_iter().for_each(|(matrix, transform)| plain::compose(matrix, transform));
    };
    Contender::new(world_of(drivers(setup.entities)).0, step, report_matrices)
}

fn drive_tuned(setup: Setup) -> Contender {
    let step = move |world: &mut World, _| {
        columns(world, |transforms, speeds| tuned::drive(setup.simd, transforms, speeds));
        columns(world, |matrices, transforms| tuned::compose(setup.simd, matrices, transforms));
    };
    Contender::new(world_of(drivers(setup.entities)).0, step, report_matrices)
}

fn fly(setup: Setup) -> Contender {
    let mut commands = CommandBuffer::new();
    let step = move |world: &mut World, _| {
        let bullets = world.query_mut::<(Entity, &mut Position, &Velocity, &mut Ticks)>();
        bullets.into_iter().for_each(|(bullet, position, velocity, life)| {
            if plain::fly(position, velocity, life) {
                commands.despawn(bullet);
                commands.spawn(fired(velocity));
            }
        });
        commands.run_on(world);
    };
    Contender::new(world_of(bullets(setup.entities)).0, step, report_bullets)
}

fn statuses(setup: Setup) -> Contender {
    let (mut world, entities) = world_of(clocked(setup.entities));
    chosen(&entities, AFFLICTED).for_each(|e| world.insert_one(e, Value(STATUS)).expect(ALIVE));
    let mut commands = CommandBuffer::new();
    let step = move |world: &mut World, _| {
        let clocks = world.query_mut::<(Entity, &mut Ticks)>();
        clocks.into_iter().for_each(|(entity, clock)| match plain::tick(clock) {
            0 => commands.insert_one(entity, Value(STATUS)),
            STATUS_FRAMES => commands.remove_one::<Value>(entity),
            _ => {}
        });
        commands.run_on(world);
    };
    Contender::new(world, step, |world, check| {
        world.query_mut::<Status>().into_iter().for_each(|row| report_status(check, row));
    })
}

/// Through a view, which hecs offers for repeated random access.
fn chasers(setup: Setup) -> Contender {
    let (mut world, entities) = world_of(bodies(setup.entities));
    for (hunter, quarry) in data::chases(&entities) {
        world.insert_one(hunter, Quarry(quarry)).expect(ALIVE);
    }
    let step = |world: &mut World, _| {
        let positions = world.view::<&Position>();
        let mut hunters = world.query::<(&Position, &mut Velocity, &Quarry)>();
        hunters.iter().for_each(|(position, velocity, quarry)| {
            if let Some(target) = positions.get(quarry.0) {
                velocity.0 = target.0 - position.0;
            }
        });
    };
    Contender::new(world, step, |world, check| {
        world
            .query_mut::<(&Position, &Velocity)>()
            .into_iter()
            .for_each(|(p, v)| check.chaser(p.0, v.0));
    })
}

fn spawn_singly(setup: Setup) -> Contender {
    let (rows, mut entities): (Vec<Parts>, _) = (bodies(setup.entities).collect(), Vec::new());
    Contender::new(
        World::new(),
        move |world, frame| {
            if frame.applies() {
                entities.extend(rows.iter().map(|&row| world.spawn(row)));
            } else {
                entities.drain(..).for_each(|entity| world.despawn(entity).expect(ALIVE));
            }
        },
        report,
    )
}

fn report_seekers(world: &mut World, check: &mut Check) {
    world
        .query_mut::<(&Position, &Velocity)>()
        .into_iter()
        .for_each(|(p, v)| check.seeker(p.0, v.0));
}

fn report_matrices(world: &mut World, check: &mut Check) {
    world
        .query_mut::<&WorldMatrix>()
        .into_iter()
        .for_each(|matrix| check.next_row(&matrix.0.to_cols_array()));
}

fn report_poses(world: &mut World, check: &mut Check) {
    world
        .query_mut::<&Transform>()
        .into_iter()
        .for_each(|transform| check.next_row(&pose(transform).floats()));
}

fn report_units(world: &mut World, check: &mut Check) {
    world.query_mut::<&Unit>().into_iter().for_each(|unit| check.next_row(&unit.vitals()));
}

fn report_switches(world: &mut World, check: &mut Check) {
    world
        .query_mut::<(&Ticks, &Ready)>()
        .into_iter()
        .for_each(|(ticks, ready)| check.switch(ticks.0, ready.0));
}

fn report_bullets(world: &mut World, check: &mut Check) {
    world
        .query_mut::<(&Position, &Velocity, &Ticks)>()
        .into_iter()
        .for_each(|(p, v, life)| check.bullet(p.0, v.0, life.0));
}

fn report_sums(world: &mut World, check: &mut Check) {
    world.query_mut::<&Value>().into_iter().for_each(|sum| check.next_row(&[sum.0]));
}
