//! Schedules, threads and transform propagation.

use bench_harness::data::{self, DT};
use bench_harness::{Check, Contender, Contenders, Setup, Style::*, Workload::*};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleConfigs, SingleThreadedExecutor};
use bevy_ecs::system::ScheduleSystem;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms,
    sync_simple_transforms,
};
use bytemuck::Pod;
use dotwork_math::Simd;

use super::forest::spawn_node;
use super::{DENSE, filled, report, world_of};
use crate::components::{self, Position, VectorA, VectorB, VectorC, VectorD, Velocity};
use crate::{plain, tuned};

pub(super) const CONTENDERS: Contenders = &[
    (Wave1m2t, Plain, wave_plain),
    (Wave1m2t, Tuned, wave_tuned),
    (Systems100, Plain, |setup| systems(setup, |schedule| _ = schedule.add_systems(move_plain))),
    (Systems100, Tuned, |setup| systems(setup, |schedule| _ = schedule.add_systems(move_tuned))),
    (Frame4m, Plain, frame_plain),
    (Frame4m, Tuned, frame_tuned),
    (Hierarchy100k, Plain, |setup| hierarchy(setup, StaticTransformOptimizations::Enabled)),
    // Tracking which trees stand still is wasted where all of them move.
    (Hierarchy100k, Tuned, |setup| hierarchy(setup, StaticTransformOptimizations::Disabled)),
];

#[derive(Resource)]
pub(super) struct Dispatch(pub(super) Simd);

/// The calling thread helps too, but Bevy splits work by the pool's size, and not at all for one.
pub(super) fn start_pool(setup: Setup) {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(setup.threads).build());
}

/// Every system here conflicts with the next, so the parallel executor would only add its cost.
/// A system's own parallel loops still use the pool.
pub(super) fn serial_schedule() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule
}

fn wave_plain(setup: Setup) -> Contender {
    start_pool(setup);
    let mut world = filled(setup);
    let mut query = world.query::<&mut Position>();
    Contender::new(
        world,
        move |world, frame| {
            let time = frame.time();
            query.par_iter_mut(world).for_each(|mut position| plain::wave(&mut position, time));
        },
        report,
    )
}

fn wave_tuned(setup: Setup) -> Contender {
    start_pool(setup);
    let mut world = filled(setup);
    let mut query = world.query::<&mut Position>();
    Contender::new(
        world,
        move |world, frame| {
            query.contiguous_par_iter_mut(world).expect(DENSE).for_each(|mut positions| {
                tuned::wave(setup.simd, positions.bypass_change_detection(), frame.time());
            });
        },
        report,
    )
}

fn move_plain(mut query: Query<(&mut Position, &Velocity)>) {
    query.iter_mut().for_each(|(mut position, velocity)| plain::advance(&mut *position, velocity));
}

fn move_tuned(simd: Res<Dispatch>, mut query: Query<(&mut Position, &Velocity)>) {
    for (mut positions, velocities) in query.contiguous_iter_mut().expect(DENSE) {
        tuned::advance(simd.0, positions.bypass_change_detection(), velocities);
    }
}

fn systems(setup: Setup, add_one: fn(&mut Schedule)) -> Contender {
    let (mut world, mut schedule) = (filled(setup), serial_schedule());
    world.insert_resource(Dispatch(setup.simd));
    (0..setup.size).for_each(|_| add_one(&mut schedule));
    Contender::new(world, move |world, _| schedule.run(world), report)
}

/// The eight systems of a frame, in order.
macro_rules! eight {
    ($system:ident) => {{
        let four = || {
            let ab_bc = ($system::<VectorA, VectorB>, $system::<VectorB, VectorC>);
            let cd_da = ($system::<VectorC, VectorD>, $system::<VectorD, VectorA>);
            (ab_bc.chain(), cd_da.chain()).chain()
        };
        (four(), four()).chain()
    }};
}

fn frame_plain(setup: Setup) -> Contender {
    fn add<By: Component + Pod, To: Component<Mutability = Mutable> + Pod>(
        mut query: Query<(&mut To, &By)>,
    ) {
        query.par_iter_mut().for_each(|(mut to, by)| plain::advance(&mut *to, by));
    }
    frame(setup, |schedule| _ = schedule.add_systems(eight!(add)))
}

fn frame_tuned(setup: Setup) -> Contender {
    fn add<By: Component + Pod, To: Component<Mutability = Mutable> + Pod>(
        simd: Res<Dispatch>,
        mut query: Query<(&mut To, &By)>,
    ) {
        let (simd, batches) = (simd.0, query.contiguous_par_iter_mut().expect(DENSE));
        batches.for_each(|(mut to, by)| tuned::advance(simd, to.bypass_change_detection(), by));
    }
    frame(setup, |schedule| _ = schedule.add_systems(eight!(add)))
}

fn frame(setup: Setup, add_systems: fn(&mut Schedule)) -> Contender {
    start_pool(setup);
    let (mut world, entities) = world_of(components::vectors(setup.entities));
    world.insert_resource(Dispatch(setup.simd));
    let mut schedule = serial_schedule();
    add_systems(&mut schedule);
    Contender::new(
        world,
        move |world, _| schedule.run(world),
        move |world, check| {
            let mut query = world.query::<(&VectorA, &VectorB, &VectorC, &VectorD)>();
            for (a, b, c, d) in entities.iter().filter_map(|&entity| query.get(world, entity).ok())
            {
                check.vectors([a.0, b.0, c.0, d.0]);
            }
        },
    )
}

fn raise_roots(mut roots: Query<&mut Transform, Without<ChildOf>>) {
    roots.iter_mut().for_each(|mut root| root.translation.y += DT);
}

/// The systems of `TransformPlugin`, in its order.
pub(super) fn transforms() -> ScheduleConfigs<ScheduleSystem> {
    (mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms).chain()
}

fn hierarchy(setup: Setup, optimizations: StaticTransformOptimizations) -> Contender {
    start_pool(setup);
    let mut world = World::new();
    world.insert_resource(optimizations);
    let mut entities: Vec<Entity> = Vec::new();
    for (parent, pose) in (0..setup.entities).map(data::node) {
        entities.push(spawn_node(&mut world, pose, parent.map(|parent| entities[parent])));
    }
    let mut schedule = serial_schedule();
    schedule.add_systems((raise_roots, transforms()).chain());
    let report = move |world: &mut World, check: &mut Check| {
        for global in entities.iter().filter_map(|&entity| world.get::<GlobalTransform>(entity)) {
            check.next_row(&global.affine().to_cols_array());
        }
    };
    Contender::new(world, move |world, _| schedule.run(world), report)
}
