//! Pipelines and threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bench_harness::data::DT;
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use flecs_ecs::prelude::*;

use super::{filled, report, spawn_all};
use crate::components::*;
use crate::{plain, tuned};

pub(super) const CONTENDERS: Contenders = &[
    (Wave1m2t, Plain, wave_plain),
    (Wave1m2t, Tuned, wave_tuned),
    (Systems100, Plain, systems_plain),
    (Systems100, Tuned, systems_tuned),
    (Frame4m, Plain, frame_plain),
    (Frame4m, Tuned, frame_tuned),
];

/// The time, for systems that outlive a step. A singleton term would take `each` off its fast path.
#[derive(Clone, Default)]
struct Clock(Arc<AtomicU32>);

impl Clock {
    fn time(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }
}

fn wave(setup: Setup, add_system: impl FnOnce(&World, Clock)) -> Contender {
    let (world, clock) = (filled(setup), Clock::default());
    add_system(&world, clock.clone());
    world.set_threads(setup.threads as i32);
    Contender::new(
        world,
        move |world, frame| {
            // The pipeline takes a lock to wake its workers, which publishes this.
            clock.0.store(frame.time().to_bits(), Relaxed);
            world.progress_time(DT);
        },
        report,
    )
}

fn wave_plain(setup: Setup) -> Contender {
    wave(setup, |world, clock| {
        world
            .system::<&mut Position>()
            .par_each(move |position| plain::wave(position, clock.time()));
    })
}

fn wave_tuned(setup: Setup) -> Contender {
    wave(setup, |world, clock| {
        world.system::<&mut Position>().par_run(move |mut table| {
            while table.next() {
                tuned::wave(
                    setup.simd,
                    table.field_mut::<Position>(0).as_mut_slice(),
                    clock.time(),
                );
            }
        });
    })
}

/// The body of a tuned system that adds `$by` to `$to`.
macro_rules! advance_tables {
    ($simd:expr, $by:ty, $to:ty) => {
        move |mut table| {
            while table.next() {
                let (mut to, by) = (table.field_mut::<$to>(0), table.field::<$by>(1));
                tuned::advance($simd, to.as_mut_slice(), by.as_slice());
            }
        }
    };
}

fn systems(setup: Setup, add_one: impl Fn(&World)) -> Contender {
    let world = filled(setup);
    (0..setup.size).for_each(|_| add_one(&world));
    Contender::new(world, |world, _| _ = world.progress_time(DT), report)
}

fn systems_plain(setup: Setup) -> Contender {
    systems(setup, |world| {
        world.system::<(&mut Position, &Velocity)>().each(|(p, v)| plain::advance(p, v));
    })
}

fn systems_tuned(setup: Setup) -> Contender {
    systems(setup, |world| {
        let mut system = world.system::<(&mut Position, &Velocity)>();
        system.run(advance_tables!(setup.simd, Velocity, Position));
    })
}

/// `add_four` adds half of the frame's systems. They run in the order of creation.
fn frame(setup: Setup, add_four: impl Fn(&World)) -> Contender {
    let world = World::new();
    spawn_all!(world, vectors(setup.entities), (a, b, c, d));
    add_four(&world);
    add_four(&world);
    world.set_threads(setup.threads as i32);
    Contender::new(
        world,
        |world, _| _ = world.progress_time(DT),
        // One table holds them all, in the order of creation.
        |world, check| {
            let query = world.new_query::<(&VectorA, &VectorB, &VectorC, &VectorD)>();
            query.each(|(a, b, c, d)| check.vectors([a.0, b.0, c.0, d.0]));
        },
    )
}

fn frame_plain(setup: Setup) -> Contender {
    frame(setup, |world| {
        world.system::<(&mut VectorB, &VectorA)>().par_each(|(to, by)| plain::advance(to, by));
        world.system::<(&mut VectorC, &VectorB)>().par_each(|(to, by)| plain::advance(to, by));
        world.system::<(&mut VectorD, &VectorC)>().par_each(|(to, by)| plain::advance(to, by));
        world.system::<(&mut VectorA, &VectorD)>().par_each(|(to, by)| plain::advance(to, by));
    })
}

fn frame_tuned(setup: Setup) -> Contender {
    let simd = setup.simd;
    frame(setup, |world| {
        world.system::<(&mut VectorB, &VectorA)>().par_run(advance_tables!(simd, VectorA, VectorB));
        world.system::<(&mut VectorC, &VectorB)>().par_run(advance_tables!(simd, VectorB, VectorC));
        world.system::<(&mut VectorD, &VectorC)>().par_run(advance_tables!(simd, VectorC, VectorD));
        world.system::<(&mut VectorA, &VectorD)>().par_run(advance_tables!(simd, VectorD, VectorA));
    })
}
