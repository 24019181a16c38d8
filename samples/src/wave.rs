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
    /// How many cubes there are, unless that is too many.
    pub fn count(self) -> Result<usize> {
        match 4 * self.half_x as u64 * self.half_z as u64 {
            count @ ..=MOST_CUBES => Ok(count as usize),
            count => Err(Failure::new(format!("`WaveGrid` has {count} cubes, over {MOST_CUBES}"))),
        }
    }

    /// Where a cube starts.
    pub fn place(self, index: usize) -> LocalTransform {
        let (row, column) = (index as i32 / (2 * self.half_z), index as i32 % (2 * self.half_z));
        let cell = vec3((row - self.half_x) as f32, 0.0, (column - self.half_z) as f32);
        LocalTransform::from_position(cell * self.spacing)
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
        .scene_source(crate::scenes::find("wave.toml"))
}

pub(crate) fn spawn_cubes(world: &mut World) -> Result {
    for grid in world.query::<&WaveGrid>().gather::<WaveGrid>()? {
        let count = grid.count()?;
        let _marker = profile::marker("spawn cubes").count(count as u64);
        let (inner, outer) = (Color::hex(0xffb040), Color::hex(0x2080f0));
        world.spawn_batch((0..count).map(|index| {
            let place = grid.place(index);
            let outwards = place.position.length() / grid.place(0).position.length();
            let color = inner.lerp(outer, math::min(1.5 * outwards, 1.0));
            (Cube, Drawable::CUBE.at(place), BaseColor(color))
        }));
    }
    Ok(())
}

#[simd]
pub(crate) fn wave(time: Time, mut cubes: Query<&mut LocalTransform, With<Cube>>) {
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
