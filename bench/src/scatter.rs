//! The systems of the sample `scatter`, in its parallel mode.

use bench_harness::data::{self, BATCH_FRAMES, CUBE_SCALE, DT, FLIGHT_SPEED};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use dotwork::prelude::*;
use dotwork::transform::transform_plugin;

use crate::components::*;

pub const CONTENDERS: Contenders = &[(Scatter, Plain, scatter), (Scatter10k, Plain, scatter)];

#[derive(Component, Clone, Copy)]
struct Spawning {
    prefab: Entity,
    batch: usize,
    frames: usize,
    spawned: usize,
}

#[derive(Component)]
struct Flight {
    target: Vec3,
    speed: f32,
    number: u32,
}

fn scatter(setup: Setup) -> Contender {
    let (mut world, place) = (empty(setup), LocalTransform::from_scale(CUBE_SCALE));
    let prefab = world.spawn((Prefab, place, LocalToWorld(place.to_matrix())));
    world.spawn(Spawning { prefab, batch: setup.entities / BATCH_FRAMES, frames: 0, spawned: 0 });
    world.add_plugin(transform_plugin).expect(VALID);
    world.add_system(spawn).expect(VALID);
    world.add_system(fly).expect(VALID);
    Contender::new(
        world,
        |world, _| world.update(DT.into()),
        |world, check| {
            for (flight, matrix, color) in world.query::<(&Flight, &LocalToWorld, &BaseColor)>() {
                let Color { r, g, b, a } = color.0;
                let row = [&matrix.0.to_cols_array()[..], &[r, g, b, a]].concat();
                check.row(flight.number as usize, &row);
            }
        },
    )
}

fn spawn(mut spawning: Single<&mut Spawning>, jobs: Jobs, mut commands: Commands) {
    let Spawning { prefab, batch, spawned, .. } = **spawning;
    spawning.frames += 1;
    spawning.spawned = spawning.frames / BATCH_FRAMES * batch;
    let job = jobs.with(commands.writer()).indices(spawning.spawned - spawned);
    job.schedule_parallel(move |index, commands| {
        let (target, [r, g, b, a]) = data::flight(spawned + index);
        let flight = Flight { target, speed: FLIGHT_SPEED, number: (spawned + index) as u32 };
        let cube = commands.instantiate(prefab);
        commands.add(cube, (flight, BaseColor(Color { r, g, b, a })));
    });
}

#[simd]
fn fly(mut cubes: Query<(Entity, &mut LocalTransform, &Flight)>, mut commands: Commands) {
    cubes.job().with(commands.writer()).schedule_parallel(|(entity, cube, flight), commands| {
        cube.position = cube.position.move_towards(flight.target, flight.speed * DT);
        if cube.position == flight.target {
            commands.despawn(entity);
        }
    });
}
