//! A grid of cubes rides a wave.
//!
//! It teaches the job that most systems are: a closure over one entity, which dotwork vectorises
//! and spreads over all cores. It also puts a marker of its own into the profile (`--trace`).

use std::f64::consts::TAU;

use dotwork::prelude::*;

const MOST_CUBES: u64 = 50_000_000;

/// Spawns a grid of cubes around the origin.
#[derive(Authoring, Component, Clone, Copy)]
pub struct WaveGrid {
    /// Half the number of cubes along X.
    #[authoring(default = 40, range = 0..)]
    pub half_x: i32,
    /// Half the number of cubes along Z.
    #[authoring(default = 40, range = 0..)]
    pub half_z: i32,
    /// The distance between neighbours.
    #[authoring(default = 1.1)]
    pub spacing: f32,
}

impl WaveGrid {
    /// Where the cubes start.
    pub fn transforms(self) -> impl Iterator<Item = LocalTransform> {
        (-self.half_x..self.half_x).flat_map(move |x| {
            let place = move |z| vec3(x as f32, 0.0, z as f32) * self.spacing;
            (-self.half_z..self.half_z).map(place).map(LocalTransform::from_position)
        })
    }
}

/// A tag: a component with no data, which picks the entities that ride the wave.
#[derive(Component, Clone, Copy)]
pub struct Cube;

/// The sample.
pub fn app() -> App {
    App::new()
        .component::<WaveGrid>()
        .setup(spawn_cubes)
        .system(wave)
        .scene(crate::scene_path("wave.toml"))
}

pub(crate) fn spawn_cubes(world: &mut World) -> Result {
    for grid in world.query::<&WaveGrid>().gather::<WaveGrid>()? {
        let count = 4 * grid.half_x as u64 * grid.half_z as u64;
        if count > MOST_CUBES {
            return Err(Failure::new(format!("`WaveGrid` has {count} cubes, over {MOST_CUBES}")));
        }
        let _marker = profile::marker("spawn cubes").count(count);
        world.spawn_batch(grid.transforms().map(|cube| (Cube, cube, LocalToWorld::from(cube))));
    }
    Ok(())
}

#[simd]
fn wave(time: Time, mut cubes: Query<&mut LocalTransform, With<Cube>>) {
    let phase = phase(time);
    // This returns at once. Whatever uses the transforms next waits for the job.
    cubes.schedule_parallel(move |cube| ride(cube, phase));
}

/// Whole turns are dropped before the time is narrowed, so that a long run loses no precision.
pub(crate) fn phase(time: Time) -> f32 {
    (3.0 * time.elapsed() % TAU) as f32
}

/// Unlike `f32::sin`, `math::sin` vectorises and gives the same bits on every CPU.
#[simd]
pub(crate) fn ride(cube: &mut LocalTransform, phase: f32) {
    cube.position.y += math::sin(phase + 0.2 * cube.position.length());
}
