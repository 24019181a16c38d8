//! Enemies, which drop in at the gates and chase the player.

use dotwork::prelude::*;

use super::{Player, Round};

/// Chases the player, and dies on reaching it.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Enemy {
    /// Metres a second.
    #[authoring(range = 0.0..=50.0)]
    pub speed: f32,
    /// The health that its touch takes.
    #[authoring(range = 0..=1000)]
    pub bite: i32,
}

/// Sends enemies, ever faster.
#[derive(Authoring)]
pub(super) struct Spawner {
    /// One of these is picked each time. List a prefab again to make it likelier.
    enemies: Vec<EmbeddedPrefab>,
    /// One of these is picked each time too.
    gates: Vec<ObjectRef>,
    /// Enemies a second, as a round starts.
    #[authoring(range = 0.0..=1000.0)]
    rate: f32,
    /// What the rate gains each second.
    #[authoring(range = 0.0..=1000.0)]
    growth: f32,
    /// The most that are alive at once.
    most: u32,
}

/// A spawner, as the systems use it.
#[derive(Component, Clone)]
pub struct Waves {
    /// The most enemies that are alive at once.
    pub most: u32,
    /// Their prefabs.
    pub enemies: Vec<Entity>,
    gates: Vec<Vec3>,
    rate: f32,
    growth: f32,
    due: f32,
}

impl Bake for Spawner {
    fn bake(&self, baker: &mut Baker) -> Result {
        if self.enemies.is_empty() || self.gates.is_empty() {
            return Err(Failure::new("a spawner needs at least one enemy and one gate"));
        }
        let waves = Waves {
            most: self.most,
            enemies: self.enemies.iter().map(|prefab| baker.prefab(prefab)).collect(),
            gates: self.gates.iter().map(|&gate| baker.world_matrix(gate).translation).collect(),
            rate: self.rate,
            growth: self.growth,
            due: 1.0,
        };
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, waves)
    }
}

pub(super) fn spawn(
    time: Time,
    round: Single<&Round>,
    mut waves: Single<&mut Waves>,
    enemies: Query<(), With<Enemy>>,
    mut commands: Commands,
) {
    waves.due += (waves.rate + waves.growth * round.seconds) * time.delta();
    let count = waves.due as u32;
    waves.due -= count as f32;
    let mut random = Random::new(1, 0, time.tick());
    for _ in 0..count.min(waves.most.saturating_sub(enemies.count() as u32)) {
        let enemy = waves.enemies[random.range(0..waves.enemies.len())];
        let gate = waves.gates[random.range(0..waves.gates.len())];
        commands.instantiate_at(enemy, gate + 3.0 * Vec3::Y + random.in_sphere());
    }
}

#[simd]
pub(super) fn chase(
    time: Time,
    player: Option<Single<&LocalTransform, (With<Player>, Without<Enemy>)>>,
    mut enemies: Query<(Entity, &Enemy, &mut LocalTransform, &mut Velocity)>,
) {
    let (prey, gain) = (player.map_or(Vec3::ZERO, |player| player.position), 14.0 * time.delta());
    let phase = 2.5 * time.elapsed() as f32;
    enemies.schedule_parallel(move |(entity, enemy, place, velocity)| {
        // Weaving takes it around pillars, and makes it harder to hit.
        let weave = Quat::from_rotation_y(0.6 * math::sin(phase + entity.index() as f32));
        let way = weave * (prey - place.position).with_y(0.0).normalize_or(Vec3::Z);
        // Gaining speed bit by bit lets bullets and blasts knock it back. Its fall is left alone.
        let wanted = (way * enemy.speed).with_y(velocity.linear.y);
        velocity.linear = velocity.linear.move_towards(wanted, gain);
        place.rotation = Quat::look_rotation(way, Vec3::Y);
    });
}
