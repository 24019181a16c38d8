//! Queries on one thread.

use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*, data, per_kind};
use bevy_ecs::prelude::*;
use bevy_ecs::query::{ContiguousQueryData, IterQueryData, QueryData};

use super::{DENSE, filled, report, world_of};
use crate::components::*;
use crate::{plain, tuned};

pub(super) const CONTENDERS: Contenders = &[
    (Move10k, Plain, |setup| move_plain(filled(setup))),
    (Move10k, Tuned, |setup| move_tuned(filled(setup), setup)),
    (Move1m, Plain, |setup| move_plain(filled(setup))),
    (Move1m, Tuned, |setup| move_tuned(filled(setup), setup)),
    (ForLoop, Plain, |setup| move_plain(filled(setup))),
    (ForLoop, Tuned, |setup| move_tuned(filled(setup), setup)),
    (MoveChurned1m, Plain, |setup| move_plain(churned(setup))),
    (MoveChurned1m, Tuned, |setup| move_tuned(churned(setup), setup)),
    (Wave1m, Plain, |setup| {
        each::<&mut Position>(filled(setup), report, |mut p, time| plain::wave(&mut p, time))
    }),
    (Wave1m, Tuned, |setup| {
        slices::<&mut Position>(filled(setup), report, move |mut p, time| {
            tuned::wave(setup.simd, p.bypass_change_detection(), time);
        })
    }),
    (Rotate1m, Plain, |setup| {
        each::<(&mut Rotation, &Velocity)>(filled(setup), report, |(mut r, v), _| {
            plain::rotate(&mut r, v);
        })
    }),
    (Rotate1m, Tuned, |setup| {
        slices::<(&mut Rotation, &Velocity)>(filled(setup), report, move |(mut r, v), _| {
            tuned::rotate(setup.simd, r.bypass_change_detection(), v);
        })
    }),
    (Colors1m, Plain, |setup| {
        let (world, _) = world_of(colored(setup.entities));
        each::<(&mut Position, &mut Color)>(world, report_colors, |(mut p, mut c), time| {
            plain::colors(&mut p, &mut c, time);
        })
    }),
    (Colors1m, Tuned, |setup| {
        let (world, _) = world_of(colored(setup.entities));
        slices::<(&mut Position, &mut Color)>(world, report_colors, move |(mut p, mut c), time| {
            let (p, c) = (p.bypass_change_detection(), c.bypass_change_detection());
            tuned::colors(setup.simd, p, c, time);
        })
    }),
    (Spin1m, Plain, |setup| {
        let (world, _) = world_of(spinners(setup.entities));
        each::<(&mut Transform, &Speed)>(world, report_spinners, |(mut t, speed), _| {
            plain::spin(&mut t, speed);
        })
    }),
    (Spin1m, Tuned, |setup| {
        let (world, _) = world_of(spinners(setup.entities));
        slices::<(&mut Transform, &Speed)>(world, report_spinners, move |(mut t, speeds), _| {
            tuned::spin(setup.simd, t.bypass_change_detection(), speeds);
        })
    }),
    (Table1m, Plain, |setup| {
        let ((world, _), table) = (world_of(table_rows(setup.entities)), data::table());
        each::<(&mut Value, &Key)>(world, report_values, move |(mut value, key), _| {
            plain::table(&mut value, key, &table);
        })
    }),
    (Table1m, Tuned, |setup| {
        let ((world, _), table) = (world_of(table_rows(setup.entities)), data::table());
        slices::<(&mut Value, &Key)>(world, report_values, move |(mut values, keys), _| {
            tuned::table(setup.simd, values.bypass_change_detection(), keys, &table);
        })
    }),
    (Fragmented, Plain, |setup| {
        each::<&mut Value>(fragmented(setup), report_values, |mut value, _| value.0 *= 2.0)
    }),
    (Fragmented, Tuned, |setup| {
        slices::<&mut Value>(fragmented(setup), report_values, |mut values, _| {
            tuned::double(values.bypass_change_detection());
        })
    }),
];

/// Calls `work` with each entity and the time. Bevy's docs recommend `for_each` over a `for` loop.
pub(super) fn each<D: IterQueryData + 'static>(
    mut world: World,
    report: fn(&mut World, &mut Check),
    work: impl Fn(<D as QueryData>::Item<'_, '_>, f32) + 'static,
) -> Contender {
    let mut query = world.query::<D>();
    Contender::new(
        world,
        move |world, frame| {
            let time = frame.time();
            query.iter_mut(world).for_each(|item| work(item, time));
        },
        report,
    )
}

/// Calls `work` with each table's columns and the time.
pub(super) fn slices<D: ContiguousQueryData + 'static>(
    mut world: World,
    report: fn(&mut World, &mut Check),
    work: impl Fn(D::Contiguous<'_, '_>, f32) + 'static,
) -> Contender {
    let mut query = world.query::<D>();
    Contender::new(
        world,
        move |world, frame| {
            let tables = query.contiguous_iter_mut(world).expect(DENSE);
            tables.for_each(|columns| work(columns, frame.time()));
        },
        report,
    )
}

fn move_plain(world: World) -> Contender {
    each::<(&mut Position, &Velocity)>(world, report, |(mut p, v), _| plain::advance(&mut *p, v))
}

fn move_tuned(world: World, setup: Setup) -> Contender {
    slices::<(&mut Position, &Velocity)>(world, report, move |(mut p, v), _| {
        tuned::advance(setup.simd, p.bypass_change_detection(), v);
    })
}

fn churned(setup: Setup) -> World {
    fn spawn<const N: usize>(world: &mut World, parts: Parts) -> Entity {
        world.spawn((parts, Kind::<N>)).id()
    }
    let mut world = World::new();
    data::churn(
        &mut world,
        setup.entities,
        |world, body, kind| per_kind!(churn, spawn)[kind](world, parts(body)),
        |world, entity| _ = world.despawn(entity),
    );
    world
}

fn fragmented(setup: Setup) -> World {
    fn spawn<const N: usize>(world: &mut World, count: usize) {
        world.spawn_batch(fragment(count, N).map(|row| (row, Kind::<N>)));
    }
    let mut world = World::new();
    per_kind!(fragments, spawn).iter().for_each(|spawn| spawn(&mut world, setup.entities));
    world
}

fn report_colors(world: &mut World, check: &mut Check) {
    for (p, v, r, color) in world.query::<(&Position, &Velocity, &Rotation, &Color)>().iter(world) {
        check.body(body(p, v, r), &color.0.to_array());
    }
}

fn report_spinners(world: &mut World, check: &mut Check) {
    world.query::<&Transform>().iter(world).for_each(|transform| check.spinner(pose(transform)));
}

pub(super) fn report_values(world: &mut World, check: &mut Check) {
    for (value, key) in world.query::<(&Value, &Key)>().iter(world) {
        check.row(key.0 as usize, &[value.0]);
    }
}
