//! Measures the main thread's share of streaming a section of 100,000 entities.
//!
//! `cargo run --release -p dotwork --example streaming_cost`

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use dotwork::prelude::*;
use dotwork::scene::{BakedScene, ComponentTypes, LoadState, Pace, Streaming};

const ENTITIES: usize = 100_000;
const ROUNDS: usize = 30;

#[derive(Component, Clone, Copy)]
struct Position(Vec3);

#[derive(Component, Clone, Copy)]
struct Velocity(Vec3);

#[derive(Component, Clone, Copy)]
struct Rotation(Quat);

/// Times the update in which the section arrives.
fn arrival(level: &Path, pace: Pace, updates_before: u32, pause: Duration) -> Result<Duration> {
    let types = ComponentTypes::new().with::<(Position, Velocity, Rotation)>();
    let mut world = World::new();
    world.add_plugin(Streaming::new(types).pace(pace))?;
    world.update(0.0);
    let scene = world.load_scene(level, LoadOptions::default());
    (0..updates_before).for_each(|_| world.update(0.0));
    assert!(world.entity_count() <= 2, "the section came early");
    thread::sleep(pause);
    let start = Instant::now();
    world.update(0.0);
    let taken = start.elapsed();
    assert_eq!((world.scene_state(scene), world.entity_count()), (LoadState::Loaded, ENTITIES + 2));
    Ok(taken)
}

fn main() -> Result {
    let level = env::temp_dir().join(format!("streaming-cost-{}.scene", process::id()));
    let mut world = World::new();
    let places = (0..ENTITIES).map(|index| Position(Vec3::X * index as f32));
    world.spawn_batch(places.map(|place| (place, Velocity(Vec3::Y), Rotation(Quat::IDENTITY))));
    BakedScene::new(&world, 0)?.write(&level)?;

    let (mut load, mut merge) = (Duration::MAX, Duration::MAX);
    for _ in 0..ROUNDS {
        load = load.min(arrival(&level, Pace::Blocking, 0, Duration::ZERO)?);
        // One update starts on the header, and the next on the section. The pause lets that end.
        merge = merge.min(arrival(&level, Pace::Delayed(1), 2, load * 10)?);
    }
    fs::remove_file(&level)?;
    let share = merge.as_secs_f64() / load.as_secs_f64();
    println!("a blocking load takes {load:.2?}; merging takes {merge:.2?}, {share:.3} of that");
    Ok(())
}
