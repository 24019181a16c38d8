//! Queries on one thread.

use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*, data};
use flecs_ecs::prelude::*;

use super::{filled, report, spawn_all};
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
        tables::<&mut Position>(filled(setup), report, move |table, time| {
            tuned::wave(setup.simd, table.field_mut::<Position>(0).as_mut_slice(), time);
        })
    }),
    (Rotate1m, Plain, |setup| {
        each::<(&mut Rotation, &Velocity)>(filled(setup), report, |(r, v), _| plain::rotate(r, v))
    }),
    (Rotate1m, Tuned, |setup| {
        tables::<(&mut Rotation, &Velocity)>(filled(setup), report, move |table, _| {
            let (mut r, v) = (table.field_mut::<Rotation>(0), table.field::<Velocity>(1));
            tuned::rotate(setup.simd, r.as_mut_slice(), v.as_slice());
        })
    }),
    (Colors1m, Plain, |setup| {
        each::<(&mut Position, &mut Color)>(with_colors(setup), report_colors, |(p, c), time| {
            plain::colors(p, c, time);
        })
    }),
    (Colors1m, Tuned, |setup| {
        tables::<(&mut Position, &mut Color)>(
            with_colors(setup),
            report_colors,
            move |table, time| {
                let (mut p, mut c) = (table.field_mut::<Position>(0), table.field_mut::<Color>(1));
                tuned::colors(setup.simd, p.as_mut_slice(), c.as_mut_slice(), time);
            },
        )
    }),
    (Spin1m, Plain, |setup| {
        each::<(&mut Transform, &Speed)>(with_spinners(setup), report_spinners, |(t, speed), _| {
            plain::spin(t, speed);
        })
    }),
    (Spin1m, Tuned, |setup| {
        tables::<(&mut Transform, &Speed)>(
            with_spinners(setup),
            report_spinners,
            move |table, _| {
                let (mut t, speeds) = (table.field_mut::<Transform>(0), table.field::<Speed>(1));
                tuned::spin(setup.simd, t.as_mut_slice(), speeds.as_slice());
            },
        )
    }),
    (Table1m, Plain, |setup| {
        let entries = data::table();
        each::<(&mut Value, &Key)>(with_keys(setup), report_values, move |(value, key), _| {
            plain::table(value, key, &entries);
        })
    }),
    (Table1m, Tuned, |setup| {
        let entries = data::table();
        tables::<(&mut Value, &Key)>(with_keys(setup), report_values, move |table, _| {
            let (mut values, keys) = (table.field_mut::<Value>(0), table.field::<Key>(1));
            tuned::table(setup.simd, values.as_mut_slice(), keys.as_slice(), &entries);
        })
    }),
    (Fragmented, Plain, |setup| {
        each::<&mut Value>(fragmented(setup), report_values, |value, _| value.0 *= 2.0)
    }),
    (Fragmented, Tuned, |setup| {
        tables::<&mut Value>(fragmented(setup), report_values, |table, _| {
            tuned::double(table.field_mut::<Value>(0).as_mut_slice());
        })
    }),
];

/// Calls `work` with each entity and the time.
pub(super) fn each<T: QueryTuple + 'static>(
    world: World,
    report: fn(&mut World, &mut Check),
    work: impl Fn(T::TupleType<'_>, f32) + 'static,
) -> Contender {
    let query = world.query::<T>().set_cached().build();
    Contender::new(
        world,
        move |_, frame| {
            let time = frame.time();
            query.each(|item| work(item, time));
        },
        report,
    )
}

/// Calls `work` with each table and the time.
pub(super) fn tables<T: QueryTuple + 'static>(
    world: World,
    report: fn(&mut World, &mut Check),
    work: impl Fn(&TableIter<true>, f32) + 'static,
) -> Contender {
    let query = world.query::<T>().set_cached().build();
    Contender::new(
        world,
        move |_, frame| {
            query.run(|mut table| {
                while table.next() {
                    work(&table, frame.time());
                }
            });
        },
        report,
    )
}

fn move_plain(world: World) -> Contender {
    each::<(&mut Position, &Velocity)>(world, report, |(p, v), _| plain::advance(p, v))
}

fn move_tuned(world: World, setup: Setup) -> Contender {
    tables::<(&mut Position, &Velocity)>(world, report, move |table, _| {
        let (mut p, v) = (table.field_mut::<Position>(0), table.field::<Velocity>(1));
        tuned::advance(setup.simd, p.as_mut_slice(), v.as_slice());
    })
}

fn churned(setup: Setup) -> World {
    let mut world = World::new();
    let kinds: [Entity; data::CHURN_KINDS] = std::array::from_fn(|_| world.entity().id());
    data::churn(
        &mut world,
        setup.entities,
        |world, body, kind| {
            let (p, v, r) = parts(body);
            world.entity().add(kinds[kind]).set(p).set(v).set(r).id()
        },
        |world, entity| world.entity_from_id(entity).destruct(),
    );
    world
}

fn with_colors(setup: Setup) -> World {
    let world = World::new();
    spawn_all!(world, colored(setup.entities), (positions, velocities, rotations, colors));
    world
}

fn with_spinners(setup: Setup) -> World {
    let world = World::new();
    spawn_all!(world, spinners(setup.entities), (transforms, speeds));
    world
}

fn with_keys(setup: Setup) -> World {
    let world = World::new();
    spawn_all!(world, table_rows(setup.entities), (values, keys));
    world
}

fn fragmented(setup: Setup) -> World {
    let world = World::new();
    for kind in 0..data::FRAGMENTS {
        let tag = world.entity();
        fragment(setup.entities, kind)
            .for_each(|(value, key)| _ = world.entity().add(tag).set(key).set(value));
    }
    world
}

fn report_colors(world: &mut World, check: &mut Check) {
    let query = world.new_query::<(&Position, &Velocity, &Rotation, &Color)>();
    query.each(|(p, v, r, color)| check.body(body(p, v, r), &color.0.to_array()));
}

fn report_spinners(world: &mut World, check: &mut Check) {
    world.new_query::<&Transform>().each(|transform| check.spinner(pose(transform)));
}

pub(super) fn report_values(world: &mut World, check: &mut Check) {
    world.new_query::<(&Value, &Key)>().each(|(value, key)| check.row(key.0 as usize, &[value.0]));
}
