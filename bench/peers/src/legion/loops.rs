//! Queries on one thread.

use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*, data, per_kind};
use legion::{Entity, IntoQuery, World};

use super::{filled, report, world_of};
use crate::components::*;
use crate::{plain, tuned};

/// A contender that runs `$work` for each entity. legion's docs recommend `for_each_mut`.
macro_rules! each {
    ($world:expr, $view:ty, $report:expr, |$item:pat_param, $time:pat_param| $work:expr) => {{
        let mut query = <$view>::query();
        Contender::new(
            $world,
            move |world, frame| {
                let $time = frame.time();
                query.for_each_mut(world, |$item| $work);
            },
            $report,
        )
    }};
}

/// A contender that runs `$work` for each archetype's columns.
macro_rules! slices {
    ($world:expr, $view:ty, $report:expr, |$columns:pat_param, $time:pat_param| $work:expr) => {{
        let mut query = <$view>::query();
        Contender::new(
            $world,
            move |world, frame| {
                let $time = frame.time();
                for chunk in query.iter_chunks_mut(world) {
                    let $columns = chunk.into_components();
                    $work;
                }
            },
            $report,
        )
    }};
}

pub(super) use {each, slices};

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
        each!(filled(setup), &mut Position, report, |p, time| plain::wave(p, time))
    }),
    (Wave1m, Tuned, |setup| {
        slices!(filled(setup), &mut Position, report, |p, time| tuned::wave(setup.simd, p, time))
    }),
    (Rotate1m, Plain, |setup| {
        each!(filled(setup), (&mut Rotation, &Velocity), report, |(r, v), _| plain::rotate(r, v))
    }),
    (Rotate1m, Tuned, |setup| {
        slices!(filled(setup), (&mut Rotation, &Velocity), report, |(r, v), _| {
            tuned::rotate(setup.simd, r, v)
        })
    }),
    (Colors1m, Plain, |setup| {
        let (world, _) = world_of(colored(setup.entities));
        each!(world, (&mut Position, &mut Color), report_colors, |(p, c), time| {
            plain::colors(p, c, time)
        })
    }),
    (Colors1m, Tuned, |setup| {
        let (world, _) = world_of(colored(setup.entities));
        slices!(world, (&mut Position, &mut Color), report_colors, |(p, c), time| {
            tuned::colors(setup.simd, p, c, time)
        })
    }),
    (Spin1m, Plain, |setup| {
        let (world, _) = world_of(spinners(setup.entities));
        each!(world, (&mut Transform, &Speed), report_spinners, |(t, s), _| plain::spin(t, s))
    }),
    (Spin1m, Tuned, |setup| {
        let (world, _) = world_of(spinners(setup.entities));
        slices!(world, (&mut Transform, &Speed), report_spinners, |(t, speeds), _| {
            tuned::spin(setup.simd, t, speeds)
        })
    }),
    (Table1m, Plain, |setup| {
        let ((world, _), table) = (world_of(table_rows(setup.entities)), data::table());
        each!(world, (&mut Value, &Key), report_values, |(v, key), _| plain::table(v, key, &table))
    }),
    (Table1m, Tuned, |setup| {
        let ((world, _), table) = (world_of(table_rows(setup.entities)), data::table());
        slices!(world, (&mut Value, &Key), report_values, |(values, keys), _| {
            tuned::table(setup.simd, values, keys, &table)
        })
    }),
    (Fragmented, Plain, |setup| {
        each!(fragmented(setup), &mut Value, report_values, |v, _| v.0 *= 2.0)
    }),
    (Fragmented, Tuned, |setup| {
        slices!(fragmented(setup), &mut Value, report_values, |v, _| tuned::double(v))
    }),
];

fn move_plain(world: World) -> Contender {
    each!(world, (&mut Position, &Velocity), report, |(p, v), _| plain::advance(p, v))
}

fn move_tuned(world: World, setup: Setup) -> Contender {
    slices!(world, (&mut Position, &Velocity), report, |(p, v), _| tuned::advance(setup.simd, p, v))
}

fn churned(setup: Setup) -> World {
    fn spawn<const N: usize>(world: &mut World, (p, v, r): Parts) -> Entity {
        world.push((p, v, r, Kind::<N>))
    }
    let mut world = World::default();
    data::churn(
        &mut world,
        setup.entities,
        |world, body, kind| per_kind!(churn, spawn)[kind](world, parts(body)),
        |world, entity| _ = world.remove(entity),
    );
    world
}

fn fragmented(setup: Setup) -> World {
    fn spawn<const N: usize>(world: &mut World, count: usize) {
        world.extend(fragment(count, N).map(|(value, key)| (value, key, Kind::<N>)));
    }
    let mut world = World::default();
    per_kind!(fragments, spawn).iter().for_each(|spawn| spawn(&mut world, setup.entities));
    world
}

fn report_colors(world: &mut World, check: &mut Check) {
    for (p, v, r, color) in <(&Position, &Velocity, &Rotation, &Color)>::query().iter(world) {
        check.body(body(p, v, r), &color.0.to_array());
    }
}

fn report_spinners(world: &mut World, check: &mut Check) {
    <&Transform>::query().for_each(world, |transform| check.spinner(pose(transform)));
}

pub(super) fn report_values(world: &mut World, check: &mut Check) {
    <(&Value, &Key)>::query().for_each(world, |(value, key)| check.row(key.0 as usize, &[value.0]));
}
