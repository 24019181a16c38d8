//! The wave three times over: heap objects in a plain loop, heap objects in a parallel job, and
//! entities. At the end it prints the time that each took.
//!
//! It teaches jobs without the ECS, which is the first step for a game built from objects, and
//! shows what the second step, to entities, is worth.

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use dotwork::prelude::*;
use dotwork::transform::{HostTransform, for_each_transform};

use crate::wave::{self, Cube, WaveGrid};

/// An object as most engines have them: by itself on the heap, with more than a transform in it.
pub struct GameObject {
    /// What it is called.
    pub name: String,
    /// Where it is.
    pub transform: LocalTransform,
}

impl HostTransform for GameObject {
    fn transform(&self) -> LocalTransform {
        self.transform
    }

    fn set_transform(&mut self, transform: LocalTransform) {
        self.transform = transform;
    }
}

/// Two copies of the grid.
pub struct Objects {
    /// Those that the plain loop moves.
    pub in_a_loop: Vec<Box<GameObject>>,
    /// Those that the job moves.
    pub in_a_job: Vec<Box<GameObject>>,
}

/// Clock times differ from run to run, so they are kept in a resource and out of the state.
#[derive(Default)]
struct Times {
    in_a_loop: Duration,
    in_a_job: Duration,
    entities: Duration,
}

/// The sample.
pub fn app() -> App {
    App::new()
        .component::<WaveGrid>()
        .left_out_resource(Times::default())
        .setup(wave::spawn_cubes)
        .setup(create_objects)
        .system(move_in_a_loop)
        .system(move_in_a_job)
        .system(move_entities)
        .finish(print_times)
        .scene_source(crate::scenes::find("wave-objects.toml"))
}

fn create_objects(world: &mut World) {
    let cubes = world.query_filtered::<&LocalTransform, With<Cube>>();
    let object =
        |(index, &transform)| Box::new(GameObject { name: format!("Cube {index}"), transform });
    let grid = || cubes.iter().enumerate().map(object).collect();
    let objects = Objects { in_a_loop: grid(), in_a_job: grid() };
    drop(cubes);
    world.insert_left_out_resource(objects);
}

fn move_in_a_loop(time: Time, mut objects: ResMut<Objects>, mut times: ResMut<Times>) {
    let (phase, start) = (wave::phase(time), Instant::now());
    for object in &mut objects.in_a_loop {
        wave::ride(&mut object.transform, phase);
    }
    times.in_a_loop += start.elapsed();
}

#[simd]
fn move_in_a_job(time: Time, jobs: Jobs, mut objects: ResMut<Objects>, mut times: ResMut<Times>) {
    let (phase, start) = (wave::phase(time), Instant::now());
    for_each_transform(jobs.pool(), &mut objects.in_a_job, |_, cube| wave::ride(cube, phase));
    times.in_a_job += start.elapsed();
}

#[simd]
fn move_entities(
    time: Time,
    mut cubes: Query<&mut LocalTransform, With<Cube>>,
    mut times: ResMut<Times>,
) {
    let (phase, start) = (wave::phase(time), Instant::now());
    // A system seldom waits for its job. This one does, to time it.
    cubes.schedule_parallel(move |cube| wave::ride(cube, phase)).complete();
    times.entities += start.elapsed();
}

fn print_times(time: Time, times: Res<Times>) -> Result {
    let rows = [
        ("objects, plain loop", times.in_a_loop),
        ("objects, parallel job", times.in_a_job),
        ("entities, parallel job", times.entities),
    ];
    for (way, total) in rows {
        let milliseconds = total.as_secs_f64() * 1e3 / time.tick().max(1) as f64;
        writeln!(stdout(), "{way:<24}{milliseconds:>9.3} ms a frame")?;
    }
    Ok(())
}
