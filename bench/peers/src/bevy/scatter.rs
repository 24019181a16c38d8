//! A frame of the sample `scatter`.

use std::ops::Range;

use bench_harness::data::{self, BATCH_FRAMES, CUBE_SCALE, DT, FLIGHT_SPEED};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::systems::StaticTransformOptimizations::{self, Disabled, Enabled};

use super::frames::{serial_schedule, start_pool, transforms};

pub(super) const CONTENDERS: Contenders = &[
    (Scatter, Plain, |setup| scatter(setup, fly, Enabled)),
    (Scatter, Tuned, |setup| scatter(setup, fly, Disabled)),
    (Scatter10k, Plain, |setup| scatter(setup, fly, Enabled)),
    (Scatter10k, Plain, |setup| scatter(setup, fly_in_parallel, Enabled)),
    (Scatter10k, Tuned, |setup| scatter(setup, fly, Disabled)),
    (Scatter10k, Tuned, |setup| scatter(setup, fly_in_parallel, Disabled)),
];

#[derive(Resource)]
struct Spawning {
    batch: usize,
    frames: usize,
}

impl Spawning {
    /// The numbers of the cubes that the next frame spawns.
    fn next_frame(&mut self) -> Range<usize> {
        self.frames += 1;
        (self.frames - 1) / BATCH_FRAMES * self.batch..self.frames / BATCH_FRAMES * self.batch
    }
}

#[derive(Component)]
struct Flight {
    target: Vec3,
    speed: f32,
    number: u32,
}

impl Flight {
    /// Moves the cube, and says whether it has arrived.
    fn advance(&self, cube: &mut Transform) -> bool {
        cube.translation = cube.translation.move_towards(self.target, self.speed * DT);
        cube.translation == self.target
    }
}

#[derive(Component)]
struct Tint([f32; 4]);

fn scatter<Marker>(
    setup: Setup,
    fly: impl IntoSystem<(), (), Marker>,
    optimizations: StaticTransformOptimizations,
) -> Contender {
    start_pool(setup);
    let (mut world, mut schedule) = (World::new(), serial_schedule());
    world.insert_resource(optimizations);
    world.insert_resource(Spawning { batch: setup.entities / BATCH_FRAMES, frames: 0 });
    schedule.add_systems(((spawn, fly).chain_ignore_deferred(), transforms()).chain());
    Contender::new(
        world,
        move |world, _| {
            schedule.run(world);
            world.clear_trackers();
        },
        |world, check| {
            let mut cubes = world.query::<(&Flight, &GlobalTransform, &Tint)>();
            for (flight, global, tint) in cubes.iter(world) {
                let row = [&global.affine().to_cols_array()[..], &tint.0].concat();
                check.row(flight.number as usize, &row);
            }
        },
    )
}

/// A Bevy game spawns a bundle where dotwork's copies a prefab.
fn spawn(mut spawning: ResMut<Spawning>, mut commands: Commands) {
    let numbers = spawning.next_frame();
    if !numbers.is_empty() {
        commands.spawn_batch(numbers.map(|number| {
            let (target, color) = data::flight(number);
            let (target, number) = (target.to_array().into(), number as u32);
            let place = Transform::from_scale(Vec3::splat(CUBE_SCALE));
            (place, Flight { target, speed: FLIGHT_SPEED, number }, Tint(color))
        }));
    }
}

fn fly(mut cubes: Query<(Entity, &mut Transform, &Flight)>, mut commands: Commands) {
    cubes.iter_mut().for_each(|(entity, mut cube, flight)| {
        if flight.advance(&mut cube) {
            commands.entity(entity).despawn();
        }
    });
}

fn fly_in_parallel(
    mut cubes: Query<(Entity, &mut Transform, &Flight)>,
    commands: ParallelCommands,
) {
    cubes.par_iter_mut().for_each(|(entity, mut cube, flight)| {
        if flight.advance(&mut cube) {
            commands.command_scope(|mut commands| commands.entity(entity).despawn());
        }
    });
}
