//! Towers heal, level up and send out minions, all by settings that they share.
//!
//! It teaches blobs: read-only data of any shape, stored once however many entities refer to it,
//! and readable from any job with nothing to declare. A tower itself keeps only its health.

use dotwork::prelude::*;
use dotwork::scene::BlockingLoad;

/// A tower, with all its settings.
#[derive(Authoring)]
pub struct Tower {
    /// What towers of its kind are called.
    pub name: String,
    /// Its levels, in the order that it reaches them.
    pub levels: Vec<Level>,
    /// Minions a second.
    #[authoring(range = 0.0..=1000.0)]
    pub spawn_rate: f64,
    /// What it sends out.
    pub minion: StreamedPrefab,
}

/// A row of the level table.
#[blob]
#[derive(Authoring, Clone)]
pub struct Level {
    /// When a tower reaches it.
    pub after_seconds: f64,
    /// The most health that it can have there.
    pub max_health: f32,
    /// The health that it gains in a second.
    pub healing: f32,
}

/// What the blob holds.
#[blob]
pub struct TowerSettings {
    /// What towers of this kind are called.
    pub name: String,
    levels: Vec<Level>,
    spawn_rate: f64,
    /// A blob cannot hold an entity, but it can name a prefab.
    minion: PrefabRef,
}

/// A tower's reference to its settings.
#[derive(Component, Clone)]
pub struct Settings(pub Blob<TowerSettings>);

/// A tower's own state.
#[derive(Component, Clone, Copy)]
pub struct Health(pub f32);

impl Bake for Tower {
    fn bake(&self, baker: &mut Baker) -> Result {
        let settings = TowerSettings {
            name: self.name.clone(),
            levels: self.levels.clone(),
            spawn_rate: self.spawn_rate,
            minion: baker.streamed_prefab(&self.minion),
        };
        // The store gives back an earlier blob if one has the same contents.
        let settings = Settings(baker.blobs().insert(&settings)?);
        let entity = baker.entity(TransformUsage::Renderable);
        baker.add(entity, (settings, Health(0.0)))
    }
}

/// Walks forward for a while, and is then destroyed.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Minion {
    /// The seconds that it has left.
    pub lifetime: f32,
}

/// The sample.
pub fn app() -> App {
    App::new()
        .authoring::<Tower>()
        .component::<Minion>()
        .setup(request_minions)
        .system(heal)
        .system(send_minions)
        .system(walk)
        .scene_source(crate::scenes::find("towers.toml"))
}

fn request_minions(towers: Query<(Entity, &Settings)>, mut commands: Commands) {
    for (tower, Settings(settings)) in towers {
        commands.add(tower, (RequestPrefab(PrefabRef::from(&settings.minion)), BlockingLoad));
    }
}

#[simd]
fn heal(time: Time, mut towers: Query<(&mut Health, &Settings)>) {
    towers.schedule_parallel(move |(health, Settings(settings))| {
        let reached = settings.levels.iter().rfind(|level| level.after_seconds <= time.elapsed());
        if let Some(level) = reached {
            // Numbers in a blob are little-endian types, which take part in arithmetic as they are.
            let healed = health.0 + level.healing * time.delta();
            health.0 = math::min(healed, level.max_health.into());
        }
    });
}

fn send_minions(
    time: Time,
    mut last_time: Local<f64>,
    towers: Query<(&Settings, &LoadedPrefab, &LocalToWorld)>,
    mut commands: Commands,
) {
    for (Settings(settings), prefab, place) in towers {
        let sent_by = |seconds: f64| (seconds * settings.spawn_rate) as u64;
        for _ in sent_by(*last_time)..sent_by(time.elapsed()) {
            commands.instantiate_at(prefab.root, place.position());
        }
    }
    *last_time = time.elapsed();
}

#[simd]
fn walk(
    time: Time,
    mut minions: Query<(Entity, &mut LocalTransform, &mut Minion)>,
    mut commands: Commands,
) {
    let (dt, job) = (time.delta(), minions.job().with(commands.writer()));
    job.schedule_parallel(move |(entity, transform, minion), commands| {
        transform.translate(transform.forward() * dt);
        minion.lifetime -= dt;
        if minion.lifetime <= 0.0 {
            commands.despawn(entity);
        }
    });
}
