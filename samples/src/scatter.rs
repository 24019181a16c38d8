//! Cubes spawn in batches, each flies to a random target, and is destroyed when it arrives.
//!
//! It teaches command buffers and random streams. A job cannot create or destroy entities, so it
//! records commands, which play later in an order that never depends on the threads. Each cube
//! has a random stream of its own, so a parallel run equals a serial one, handles included.

use dotwork::prelude::*;

/// How the jobs are run.
#[derive(Authoring, Describe, Clone, Copy, Default)]
pub enum Mode {
    /// On one thread.
    Serial,
    /// On all threads.
    #[default]
    Parallel,
}

/// Spawns the cubes. A scene has one.
#[derive(Authoring)]
pub struct Spawner {
    /// What to spawn.
    pub prefab: EmbeddedPrefab,
    /// How the jobs are run.
    #[authoring(default)]
    pub mode: Mode,
    /// Seconds between batches.
    #[authoring(default = 0.2, range = 0.001..)]
    pub interval: f64,
    /// Cubes in a batch.
    #[authoring(default = 5)]
    pub batch: usize,
    /// Cubes in all.
    #[authoring(default = 500, range = 0..=10_000_000)]
    pub total: usize,
    /// How far from the origin a target may be, on X and on Z.
    #[authoring(default = 15.0, range = 0.0..=1e6)]
    pub range: f32,
    /// The distance flown in a second.
    #[authoring(default = 5.0, range = 0.0..)]
    pub speed: f32,
    /// Picks the targets.
    #[authoring(default)]
    pub seed: u64,
}

#[derive(Component, Clone, Copy)]
struct Spawning {
    prefab: Entity,
    mode: Mode,
    interval: f64,
    batch: usize,
    total: usize,
    range: f32,
    speed: f32,
    seed: u64,
    spawned: usize,
}

impl Bake for Spawner {
    fn bake(&self, baker: &mut Baker) -> Result {
        let Self { mode, interval, batch, total, range, speed, seed, .. } = *self;
        let (entity, prefab) = (baker.entity(TransformUsage::None), baker.prefab(&self.prefab));
        let spawning =
            Spawning { prefab, mode, interval, batch, total, range, speed, seed, spawned: 0 };
        baker.add(entity, spawning)
    }
}

/// A cube on its way.
#[derive(Component, Clone, Copy)]
pub struct Flight {
    /// Where it is going.
    pub target: Vec3,
    speed: f32,
}

/// The sample.
pub fn app() -> App {
    App::new()
        .authoring::<Spawner>()
        .system(spawn)
        .system(fly)
        .scene_source(crate::scenes::find("scatter.toml"))
}

fn spawn(time: Time, mut spawning: Single<&mut Spawning>, jobs: Jobs, mut commands: Commands) {
    let Spawning { prefab, mode, range, speed, seed, spawned, .. } = **spawning;
    let batches = (time.elapsed() / spawning.interval) as usize;
    spawning.spawned = batches.saturating_mul(spawning.batch).min(spawning.total);

    let spawn_one = move |index: usize, commands: &mut CommandWriter| {
        let mut random = Random::new(seed, (spawned + index) as u64, 0);
        let target = vec3(random.range(-range..range), 0.0, random.range(-range..range));
        // The cube does not exist yet, but later commands can name it.
        let cube = commands.instantiate(prefab);
        let color = Color::rgb(1.0, 0.05, 0.02).lerp(Color::rgb(1.0, 0.8, 0.1), random.f32());
        commands.add(cube, (Flight { target, speed }, BaseColor(color)));
    };
    let job = jobs.with(commands.writer()).indices(spawning.spawned.saturating_sub(spawned));
    match mode {
        Mode::Serial => job.schedule(spawn_one),
        Mode::Parallel => job.schedule_parallel(spawn_one),
    };
}

#[simd]
fn fly(
    time: Time,
    spawning: Single<&Spawning>,
    mut cubes: Query<(Entity, &mut LocalTransform, &Flight)>,
    mut commands: Commands,
) {
    let dt = time.delta();
    let job = cubes.job().with(commands.writer());
    match spawning.mode {
        Mode::Serial => job.schedule(move |cube, commands| advance(cube, dt, commands)),
        Mode::Parallel => job.schedule_parallel(move |cube, commands| advance(cube, dt, commands)),
    };
}

#[simd]
fn advance(
    (entity, cube, flight): (Entity, &mut LocalTransform, &Flight),
    dt: f32,
    commands: &mut CommandWriter,
) {
    // This never overshoots, so a cube lands on its target at any frame time.
    cube.position = cube.position.move_towards(flight.target, flight.speed * dt);
    if cube.position == flight.target {
        commands.despawn(entity);
    }
}
