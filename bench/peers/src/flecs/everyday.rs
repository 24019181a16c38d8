//! Everyday gameplay code.

use bench_harness::data::{self, STATUS, STATUS_FRAMES};
use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*};
use flecs_ecs::prelude::*;

use super::loops::{each, tables};
use super::{fill, read, report, spawn_all};
use crate::components::*;
use crate::{plain, tuned};

pub(super) const CONTENDERS: Contenders = &[
    (Seek, Plain, seek_plain),
    (Seek, Tuned, seek_tuned),
    (SeekSplit, Plain, seek_plain),
    (SeekSplit, Tuned, seek_tuned),
    (Drive, Plain, drive_plain),
    (Drive, Tuned, drive_tuned),
    (DriveSplit, Plain, |setup| {
        each::<(&mut Transform, &Speed)>(with_drivers(setup), report_poses, |(t, speed), _| {
            plain::drive(t, speed);
        })
    }),
    (DriveSplit, Tuned, |setup| {
        tables::<(&mut Transform, &Speed)>(with_drivers(setup), report_poses, move |table, _| {
            let (mut t, speeds) = (table.field_mut::<Transform>(0), table.field::<Speed>(1));
            tuned::drive(setup.simd, t.as_mut_slice(), speeds.as_slice());
        })
    }),
    (HealSplit, Plain, |setup| {
        each::<&mut Unit>(with_units(setup), report_units, |unit, _| plain::heal(unit))
    }),
    (HealSplit, Tuned, |setup| {
        tables::<&mut Unit>(with_units(setup), report_units, move |table, _| {
            tuned::heal(setup.simd, table.field_mut::<Unit>(0).as_mut_slice());
        })
    }),
    (SwitchInJob, Plain, |setup| {
        each::<(&mut Ticks, &mut Ready)>(with_switches(setup), report_switches, |(t, r), _| {
            plain::pulse(t, r);
        })
    }),
    (SwitchInJob, Tuned, |setup| {
        tables::<(&mut Ticks, &mut Ready)>(
            with_switches(setup),
            report_switches,
            move |table, _| {
                let (mut t, mut r) = (table.field_mut::<Ticks>(0), table.field_mut::<Ready>(1));
                tuned::pulse(setup.simd, t.as_mut_slice(), r.as_mut_slice());
            },
        )
    }),
    (Bullets, Plain, fly),
    (StatusCommands, Plain, statuses),
    (Chase, Plain, chasers),
    (SpawnSingly, Plain, spawn_singly),
    (SmallBuffers, Plain, |setup| {
        let world = World::new();
        bags(setup.entities, Bag).for_each(|(bag, sum)| _ = world.entity().set(sum).set(bag));
        each::<(&Bag, &mut Value)>(world, report_sums, |(bag, sum), _| sum.0 = bag.0.iter().sum())
    }),
    (SmallBuffers, Plain, |setup| {
        let world = World::new();
        bags(setup.entities, InlineBag).for_each(|(bag, sum)| _ = world.entity().set(sum).set(bag));
        each::<(&InlineBag, &mut Value)>(world, report_sums, |(bag, sum), _| {
            sum.0 = bag.0.iter().sum()
        })
    }),
];

#[derive(Component, Clone, Copy)]
struct Quarry(Entity);

fn with_seekers(setup: Setup) -> World {
    let world = World::new();
    spawn_all!(world, seekers(setup.entities), (positions, velocities, goals));
    world
}

fn with_drivers(setup: Setup) -> World {
    let world = World::new();
    spawn_all!(world, drivers(setup.entities), (transforms, speeds, matrices));
    world
}

fn with_units(setup: Setup) -> World {
    let world = World::new();
    units(setup.entities).for_each(|(unit,)| _ = world.entity().set(unit));
    world
}

fn with_switches(setup: Setup) -> World {
    let world = World::new();
    spawn_all!(world, switches(setup.entities), (ticks, ready));
    world
}

fn seek_plain(setup: Setup) -> Contender {
    let world = with_seekers(setup);
    each::<(&mut Position, &mut Velocity, &Goal)>(world, report_seekers, |(p, v, goal), _| {
        plain::seek(p, v, goal);
    })
}

fn seek_tuned(setup: Setup) -> Contender {
    let world = with_seekers(setup);
    tables::<(&mut Position, &mut Velocity, &Goal)>(world, report_seekers, move |table, _| {
        let (mut p, mut v) = (table.field_mut::<Position>(0), table.field_mut::<Velocity>(1));
        let goals = table.field::<Goal>(2);
        tuned::seek(setup.simd, p.as_mut_slice(), v.as_mut_slice(), goals.as_slice());
    })
}

fn drive_plain(setup: Setup) -> Contender {
    let world = with_drivers(setup);
    let cars = world.query::<(&mut Transform, &Speed)>().set_cached().build();
    let matrices = world.query::<(&mut WorldMatrix, &Transform)>().set_cached().build();
    let step = move |_: &mut World, _| {
        cars.each(|(transform, speed)| plain::drive(transform, speed));
        matrices.each(|(matrix, transform)| plain::compose(matrix, transform));
    };
    Contender::new(world, step, report_matrices)
}

fn drive_tuned(setup: Setup) -> Contender {
    let world = with_drivers(setup);
    tables::<(&mut Transform, &Speed, &mut WorldMatrix)>(world, report_matrices, move |table, _| {
        let (mut t, speeds) = (table.field_mut::<Transform>(0), table.field::<Speed>(1));
        tuned::drive(setup.simd, t.as_mut_slice(), speeds.as_slice());
        tuned::compose(
            setup.simd,
            table.field_mut::<WorldMatrix>(2).as_mut_slice(),
            t.as_mut_slice(),
        );
    })
}

fn fly(setup: Setup) -> Contender {
    let world = World::new();
    spawn_all!(world, bullets(setup.entities), (positions, velocities, lives));
    let bullets = world.query::<(&mut Position, &Velocity, &mut Ticks)>().set_cached().build();
    let step = move |world: &mut World, _| {
        world.defer(|| {
            bullets.each_entity(|bullet, (position, velocity, life)| {
                if plain::fly(position, velocity, life) {
                    bullet.destruct();
                    let (position, velocity, life) = fired(velocity);
                    world.entity().set(position).set(velocity).set(life);
                }
            });
        });
    };
    Contender::new(world, step, report_bullets)
}

fn statuses(setup: Setup) -> Contender {
    let world = World::new();
    let entities =
        spawn_all!(world, clocked(setup.entities), (positions, velocities, rotations, clocks));
    chosen(&entities, AFFLICTED).for_each(|e| _ = world.entity_from_id(e).set(Value(STATUS)));
    let (status, clocks) =
        (world.component_id::<Value>(), world.query::<&mut Ticks>().set_cached().build());
    let step = move |world: &mut World, _| {
        world.defer(|| {
            clocks.each_entity(|entity, clock| match plain::tick(clock) {
                0 => _ = entity.set(Value(STATUS)),
                STATUS_FRAMES => _ = entity.remove(status),
                _ => {}
            });
        });
    };
    Contender::new(world, step, |world, check| {
        world.new_query::<Status>().each(|row| report_status(check, row));
    })
}

fn chasers(setup: Setup) -> Contender {
    let world = World::new();
    for (hunter, quarry) in data::chases(&fill(&world, setup)) {
        world.entity_from_id(hunter).set(Quarry(quarry));
    }
    let hunters = world.query::<(&Position, &mut Velocity, &Quarry)>().set_cached().build();
    let step = move |world: &mut World, _| {
        hunters.each(|(position, velocity, quarry)| {
            if let Some(target) = read::<Position>(world.entity_from_id(quarry.0)) {
                velocity.0 = target.0 - position.0;
            }
        });
    };
    Contender::new(world, step, |world, check| {
        world.new_query::<(&Position, &Velocity)>().each(|(p, v)| check.chaser(p.0, v.0));
    })
}

fn spawn_singly(setup: Setup) -> Contender {
    let (rows, mut entities): (Vec<Parts>, _) = (bodies(setup.entities).collect(), Vec::new());
    Contender::new(
        World::new(),
        move |world, frame| {
            if frame.applies() {
                entities
                    .extend(rows.iter().map(|&(p, v, r)| world.entity().set(p).set(v).set(r).id()));
            } else {
                entities.drain(..).for_each(|entity| world.entity_from_id(entity).destruct());
            }
        },
        report,
    )
}

fn report_seekers(world: &mut World, check: &mut Check) {
    world.new_query::<(&Position, &Velocity)>().each(|(p, v)| check.seeker(p.0, v.0));
}

fn report_matrices(world: &mut World, check: &mut Check) {
    world.new_query::<&WorldMatrix>().each(|matrix| check.next_row(&matrix.0.to_cols_array()));
}

fn report_poses(world: &mut World, check: &mut Check) {
    world.new_query::<&Transform>().each(|transform| check.next_row(&pose(transform).floats()));
}

fn report_units(world: &mut World, check: &mut Check) {
    world.new_query::<&Unit>().each(|unit| check.next_row(&unit.vitals()));
}

fn report_switches(world: &mut World, check: &mut Check) {
    world.new_query::<(&Ticks, &Ready)>().each(|(ticks, ready)| check.switch(ticks.0, ready.0));
}

fn report_bullets(world: &mut World, check: &mut Check) {
    world
        .new_query::<(&Position, &Velocity, &Ticks)>()
        .each(|(p, v, life)| check.bullet(p.0, v.0, life.0));
}

fn report_sums(world: &mut World, check: &mut Check) {
    world.new_query::<&Value>().each(|sum| check.next_row(&[sum.0]));
}
