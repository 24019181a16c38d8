//! Queries on one thread.

use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*, data, per_kind};
use hecs::{Entity, PreparedQuery, Query, World};

use super::{column, columns, filled, report, world_of};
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
    (Wave1m, Plain, |setup| each::<&mut Position>(filled(setup), report, plain::wave)),
    (Wave1m, Tuned, |setup| {
        Contender::new(
            filled(setup),
            move |world, frame| column(world, |p| tuned::wave(setup.simd, p, frame.time())),
            report,
        )
    }),
    (Rotate1m, Plain, |setup| {
        each::<(&mut Rotation, &Velocity)>(filled(setup), report, |(r, v), _| plain::rotate(r, v))
    }),
    (Rotate1m, Tuned, |setup| {
        Contender::new(
            filled(setup),
            move |world, _| columns(world, |r, v| tuned::rotate(setup.simd, r, v)),
            report,
        )
    }),
    (Colors1m, Plain, |setup| {
        let (world, _) = world_of(colored(setup.entities));
        each::<(&mut Position, &mut Color)>(world, report_colors, |(p, c), time| {
            plain::colors(p, c, time);
        })
    }),
    (Colors1m, Tuned, |setup| {
        Contender::new(
            world_of(colored(setup.entities)).0,
            move |world, frame| {
                columns(world, |p, c| tuned::colors(setup.simd, p, c, frame.time()))
            },
            report_colors,
        )
    }),
    (Spin1m, Plain, |setup| {
        let (world, _) = world_of(spinners(setup.entities));
        each::<(&mut Transform, &Speed)>(world, report_spinners, |(t, s), _| plain::spin(t, s))
    }),
    (Spin1m, Tuned, |setup| {
        Contender::new(
            world_of(spinners(setup.entities)).0,
            move |world, _| columns(world, |t, speeds| tuned::spin(setup.simd, t, speeds)),
            report_spinners,
        )
    }),
    (Table1m, Plain, |setup| {
        let ((world, _), table) = (world_of(table_rows(setup.entities)), data::table());
        each::<(&mut Value, &Key)>(world, report_values, move |(value, key), _| {
            plain::table(value, key, &table);
        })
    }),
    (Table1m, Tuned, |setup| {
        let table = data::table();
        Contender::new(
            world_of(table_rows(setup.entities)).0,
            move |world, _| columns(world, |v, keys| tuned::table(setup.simd, v, keys, &table)),
            report_values,
        )
    }),
    (Fragmented, Plain, |setup| {
        each::<&mut Value>(fragmented(setup), report_values, |value, _| value.0 *= 2.0)
    }),
    // Looking up each archetype's column would cost more than a query.
    (Fragmented, Tuned, |setup| {
        let mut query = PreparedQuery::<&mut Value>::new();
        Contender::new(
            fragmented(setup),
            move |world, _| query.query_mut(world).for_each(|value| value.0 *= 2.0),
            report_values,
        )
    }),
];

/// Calls `work` with each entity and the time. hecs specialises `for_each`, and caches queries.
pub(super) fn each<Q: Query + 'static>(
    world: World,
    report: fn(&mut World, &mut Check),
    work: impl Fn(Q::Item<'_>, f32) + 'static,
) -> Contender {
    Contender::new(
        world,
        move |world, frame| {
            let time = frame.time();
            world.query_mut::<Q>().into_iter().for_each(|item| work(item, time));
        },
        report,
    )
}

fn move_plain(world: World) -> Contender {
    each::<(&mut Position, &Velocity)>(world, report, |(p, v), _| plain::advance(p, v))
}

fn move_tuned(world: World, setup: Setup) -> Contender {
    Contender::new(
        world,
        move |world, _| {
            columns::<Position, Velocity>(world, |p, v| tuned::advance(setup.simd, p, v))
        },
        report,
    )
}

fn churned(setup: Setup) -> World {
    fn spawn<const N: usize>(world: &mut World, (p, v, r): Parts) -> Entity {
        world.spawn((p, v, r, Kind::<N>))
    }
    let mut world = World::new();
    data::churn(
        &mut world,
        setup.entities,
        |world, body, kind| per_kind!(churn, spawn)[kind](world, parts(body)),
        |world, entity| world.despawn(entity).expect("it is alive"),
    );
    world
}

fn fragmented(setup: Setup) -> World {
    fn spawn<const N: usize>(world: &mut World, count: usize) {
        world.spawn_batch(fragment(count, N).map(|(value, key)| (value, key, Kind::<N>)));
    }
    let mut world = World::new();
    per_kind!(fragments, spawn).iter().for_each(|spawn| spawn(&mut world, setup.entities));
    world
}

fn report_colors(world: &mut World, check: &mut Check) {
    for (p, v, r, color) in world.query_mut::<(&Position, &Velocity, &Rotation, &Color)>() {
        check.body(body(p, v, r), &color.0.to_array());
    }
}

fn report_spinners(world: &mut World, check: &mut Check) {
    world.query_mut::<&Transform>().into_iter().for_each(|t| check.spinner(pose(t)));
}

pub(super) fn report_values(world: &mut World, check: &mut Check) {
    for (value, key) in world.query_mut::<(&Value, &Key)>() {
        check.row(key.0 as usize, &[value.0]);
    }
}
