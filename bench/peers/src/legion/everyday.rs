//! Everyday gameplay code.

use bench_harness::data::{self, STATUS, STATUS_FRAMES};
use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*};
use legion::systems::CommandBuffer;
use legion::{Entity, EntityStore, IntoQuery, Resources, World};

use super::loops::{each, slices};
use super::{report, world_of};
use crate::components::*;
use crate::{plain, tuned};

const ALIVE: &str = "the entity is alive";

pub(super) const CONTENDERS: Contenders = &[
    (Seek, Plain, seek_plain),
    (Seek, Tuned, seek_tuned),
    (SeekSplit, Plain, seek_plain),
    (SeekSplit, Tuned, seek_tuned),
    (Drive, Plain, drive_plain),
    (Drive, Tuned, |setup| {
        let (world, _) = world_of(drivers(setup.entities));
        slices!(
            world,
            (&mut Transform, &Speed, &mut WorldMatrix),
            report_matrices,
            |(t, s, m), _| {
                tuned::drive(setup.simd, t, s);
                tuned::compose(setup.simd, m, t)
            }
        )
    }),
    (DriveSplit, Plain, |setup| {
        let (world, _) = world_of(drivers(setup.entities));
        each!(world, (&mut Transform, &Speed), report_poses, |(t, s), _| plain::drive(t, s))
    }),
    (DriveSplit, Tuned, |setup| {
        let (world, _) = world_of(drivers(setup.entities));
        slices!(world, (&mut Transform, &Speed), report_poses, |(t, speeds), _| {
            tuned::drive(setup.simd, t, speeds)
        })
    }),
    (HealSplit, Plain, |setup| {
        let (world, _) = world_of(units(setup.entities));
        each!(world, &mut Unit, report_units, |unit, _| plain::heal(unit))
    }),
    (HealSplit, Tuned, |setup| {
        let (world, _) = world_of(units(setup.entities));
        slices!(world, &mut Unit, report_units, |units, _| tuned::heal(setup.simd, units))
    }),
    (SwitchInJob, Plain, |setup| {
        let (world, _) = world_of(switches(setup.entities));
        each!(world, (&mut Ticks, &mut Ready), report_switches, |(t, r), _| plain::pulse(t, r))
    }),
    (SwitchInJob, Tuned, |setup| {
        let (world, _) = world_of(switches(setup.entities));
        slices!(world, (&mut Ticks, &mut Ready), report_switches, |(ticks, ready), _| {
            tuned::pulse(setup.simd, ticks, ready)
        })
    }),
    (Bullets, Plain, fly),
    (StatusCommands, Plain, statuses),
    (Chase, Plain, chasers),
    (SpawnSingly, Plain, spawn_singly),
    (SmallBuffers, Plain, |setup| {
        let (world, _) = world_of(bags(setup.entities, Bag));
        each!(world, (&Bag, &mut Value), report_sums, |(bag, sum), _| sum.0 = bag.0.iter().sum())
    }),
    (SmallBuffers, Plain, |setup| {
        let (world, _) = world_of(bags(setup.entities, InlineBag));
        each!(world, (&InlineBag, &mut Value), report_sums, |(bag, sum), _| {
            sum.0 = bag.0.iter().sum()
        })
    }),
];

struct Quarry(Entity);

fn seek_plain(setup: Setup) -> Contender {
    let (world, _) = world_of(seekers(setup.entities));
    each!(world, (&mut Position, &mut Velocity, &Goal), report_seekers, |(p, v, goal), _| {
        plain::seek(p, v, goal)
    })
}

fn seek_tuned(setup: Setup) -> Contender {
    let (world, _) = world_of(seekers(setup.entities));
    slices!(world, (&mut Position, &mut Velocity, &Goal), report_seekers, |(p, v, goals), _| {
        tuned::seek(setup.simd, p, v, goals)
    })
}

fn drive_plain(setup: Setup) -> Contender {
    let mut cars = <(&mut Transform, &Speed)>::query();
    let mut matrices = <(&mut WorldMatrix, &Transform)>::query();
    let step = move |world: &mut World, _| {
        cars.for_each_mut(world, |(transform, speed)| plain::drive(transform, speed));
        matrices.for_each_mut(world, |(matrix, transform)| plain::compose(matrix, transform));
    };
    Contender::new(world_of(drivers(setup.entities)).0, step, report_matrices)
}

fn fly(setup: Setup) -> Contender {
    let (world, _) = world_of(bullets(setup.entities));
    let (mut commands, mut resources) = (CommandBuffer::new(&world), Resources::default());
    let mut bullets = <(Entity, &mut Position, &Velocity, &mut Ticks)>::query();
    let step = move |world: &mut World, _| {
        bullets.for_each_mut(world, |(&bullet, position, velocity, life)| {
            if plain::fly(position, velocity, life) {
                commands.remove(bullet);
                commands.push(fired(velocity));
            }
        });
        commands.flush(world, &mut resources);
    };
    Contender::new(world, step, report_bullets)
}

fn statuses(setup: Setup) -> Contender {
    let (mut world, entities) = world_of(clocked(setup.entities));
    for entity in chosen(&entities, AFFLICTED) {
        world.entry(entity).expect(ALIVE).add_component(Value(STATUS));
    }
    let (mut commands, mut resources) = (CommandBuffer::new(&world), Resources::default());
    let mut clocks = <(Entity, &mut Ticks)>::query();
    let step = move |world: &mut World, _| {
        clocks.for_each_mut(world, |(&entity, clock)| match plain::tick(clock) {
            0 => commands.add_component(entity, Value(STATUS)),
            STATUS_FRAMES => commands.remove_component::<Value>(entity),
            _ => {}
        });
        commands.flush(world, &mut resources);
    };
    Contender::new(world, step, |world, check| {
        <Status>::query().for_each(world, |row| report_status(check, row));
    })
}

fn chasers(setup: Setup) -> Contender {
    let (mut world, entities) = world_of(bodies(setup.entities));
    for (hunter, quarry) in data::chases(&entities) {
        world.entry(hunter).expect(ALIVE).add_component(Quarry(quarry));
    }
    let mut hunters = <(&Position, &mut Velocity, &Quarry)>::query();
    let step = move |world: &mut World, _| {
        let (mut queried, rest) = world.split_for_query(&hunters);
        hunters.for_each_mut(&mut queried, |(position, velocity, quarry)| {
            let entry = rest.entry_ref(quarry.0).ok();
            if let Some(target) = entry.and_then(|entry| entry.into_component::<Position>().ok()) {
                velocity.0 = target.0 - position.0;
            }
        });
    };
    Contender::new(world, step, |world, check| {
        <(&Position, &Velocity)>::query().for_each(world, |(p, v)| check.chaser(p.0, v.0));
    })
}

fn spawn_singly(setup: Setup) -> Contender {
    let (rows, mut entities): (Vec<Parts>, _) = (bodies(setup.entities).collect(), Vec::new());
    Contender::new(
        World::default(),
        move |world, frame| {
            if frame.applies() {
                entities.extend(rows.iter().map(|&row| world.push(row)));
            } else {
                entities.drain(..).for_each(|entity| _ = world.remove(entity));
            }
        },
        report,
    )
}

fn report_seekers(world: &mut World, check: &mut Check) {
    <(&Position, &Velocity)>::query().for_each(world, |(p, v)| check.seeker(p.0, v.0));
}

fn report_matrices(world: &mut World, check: &mut Check) {
    <&WorldMatrix>::query().for_each(world, |matrix| check.next_row(&matrix.0.to_cols_array()));
}

fn report_poses(world: &mut World, check: &mut Check) {
    <&Transform>::query().for_each(world, |transform| check.next_row(&pose(transform).floats()));
}

fn report_units(world: &mut World, check: &mut Check) {
    <&Unit>::query().for_each(world, |unit| check.next_row(&unit.vitals()));
}

fn report_switches(world: &mut World, check: &mut Check) {
    <(&Ticks, &Ready)>::query().for_each(world, |(ticks, ready)| check.switch(ticks.0, ready.0));
}

fn report_bullets(world: &mut World, check: &mut Check) {
    <(&Position, &Velocity, &Ticks)>::query()
        .for_each(world, |(p, v, life)| check.bullet(p.0, v.0, life.0));
}

fn report_sums(world: &mut World, check: &mut Check) {
    <&Value>::query().for_each(world, |sum| check.next_row(&[sum.0]));
}
