//! Damage, healing and death.

use dotwork::prelude::*;

use super::effects::sparks;
use super::{AfterDeaths, AfterHits, Enemy, Player, Round, Rules};

/// Can be harmed, and explodes when it dies.
#[derive(Authoring, Describe, Clone, Copy)]
pub(super) struct Mortal {
    /// What it starts with, and the most that it can have.
    #[authoring(range = 1..)]
    health: i32,
    /// The colour of its sparks.
    color: Color,
    /// The score for its death.
    #[authoring(default, range = 0..=1000)]
    points: u32,
    /// The radius of its explosion.
    #[authoring(range = 0.1..=100.0)]
    blast_radius: f32,
    /// The health that the explosion takes from enemies.
    #[authoring(default, range = 0..=1000)]
    blast_damage: i32,
    /// The chance that it leaves a medkit.
    #[authoring(default, range = 0.0..=1.0)]
    medkit_chance: f32,
}

/// What a mortal thing has left.
#[derive(Component, Clone, Copy)]
pub struct Health {
    /// It dies at 0.
    pub left: i32,
    /// The most that healing brings it to.
    pub most: i32,
    mortal: Mortal,
}

/// Harm that has yet to be taken, or healing if it is negative.
#[derive(BufferElement, Clone, Copy)]
#[buffer(inline = 4)]
pub(super) struct Damage(pub i32);

impl Bake for Mortal {
    fn bake(&self, baker: &mut Baker) -> Result {
        let health = Health { left: self.health, most: self.health, mortal: *self };
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, (health, Buffer::<Damage>::new(), Emission(Color::BLACK)))
    }
}

/// An event: an entity that lives from `AfterDeaths` to the end of the step.
#[derive(Component, Clone, Copy)]
pub(super) struct Death {
    place: Vec3,
    mortal: Mortal,
}

/// Heals the player who enters its trigger.
#[derive(Authoring, Component, Clone, Copy)]
pub(super) struct Medkit {
    /// The health that it gives.
    #[authoring(range = 0..=1000)]
    healing: i32,
    /// How long it stays.
    seconds: f32,
}

pub(super) fn touch(
    players: Query<(Entity, &Collisions), With<Player>>,
    (enemies, health, medkits): (Lookup<&Enemy>, Lookup<&Health>, Lookup<&Medkit>),
    mut commands: Commands<AfterHits>,
) {
    for (player, collisions) in players {
        for &Collision { other, .. } in collisions.iter().filter(|collision| collision.began()) {
            if let (Some(enemy), Some(health)) = (enemies.try_get(other), health.try_get(other)) {
                commands.append(player, Damage(enemy.bite));
                commands.append(other, Damage(health.left));
            } else if let Some(medkit) = medkits.try_get(other) {
                commands.append(player, Damage(-medkit.healing));
                commands.despawn(other);
            }
        }
    }
}

pub(super) fn take_damage(
    mut mortals: Query<(Entity, &LocalTransform, &mut Health, &mut Buffer<Damage>, &mut Emission)>,
    mut commands: Commands<AfterDeaths>,
) {
    let job = mortals.job().with(commands.writer());
    job.schedule_parallel(|(entity, place, health, wounds, glow), commands| {
        let harm: i32 = wounds.iter().map(|wound| wound.0).sum();
        wounds.clear();
        health.left = (health.left - harm).min(health.most);
        glow.0 = if harm > 0 { Color::WHITE * 0.8 } else { glow.0 * 0.7 };
        if health.left <= 0 {
            commands.despawn(entity);
            commands.spawn(Death { place: place.position, mortal: health.mortal });
        }
    });
}

pub(super) fn settle_deaths(
    time: Time,
    game: Single<(&Rules, &mut Round)>,
    deaths: Query<(Entity, &Death)>,
    mut commands: Commands,
) {
    let (rules, round) = game.into_inner();
    for (event, &Death { place, mortal }) in deaths {
        commands.despawn(event);
        round.score = round.score.saturating_add(mortal.points);
        round.best = round.best.max(round.score);

        let blast = LocalTransform::from_position(place).with_scale(mortal.blast_radius);
        commands.instantiate_at(rules.explosion, blast);
        let mut random = Random::new(3, event, time.tick());
        if random.chance(mortal.medkit_chance) {
            commands.instantiate_at(rules.medkit, place.with_y(0.6));
        }
        for spark in sparks(random, place, 6.0 * Vec3::Y, mortal.color, 0.36).take(14) {
            commands.spawn(spark);
        }
    }
}

/// An explosion throws what is near it, and may harm enemies, whose own deaths follow a step later.
/// The player and the bullets, which are those with `Collisions`, are not thrown.
pub(super) fn blast(
    physics: Res<Physics>,
    deaths: Query<&Death>,
    mut bodies: Query<(&LocalTransform, &mut Impulse), Without<Collisions>>,
    mut wounds: Lookup<&mut Buffer<Damage>, With<Enemy>>,
) {
    for &Death { place, mortal } in deaths {
        for near in physics.overlapping(place, mortal.blast_radius, CollisionLayers::ALL) {
            if let Ok((body, impulse)) = bodies.get_mut(near) {
                let away = (body.position - place).with_y(0.0).normalize_or_zero() + 0.6 * Vec3::Y;
                impulse.add_at(2.5 * mortal.blast_radius * away, 0.1 * Vec3::Y);
            }
            if let Some(wounds) = wounds.try_get_mut(near) {
                wounds.push(Damage(mortal.blast_damage));
            }
        }
    }
}

pub(super) fn age_medkits(
    time: Time,
    medkits: Query<(Entity, &mut Medkit, &mut LocalTransform)>,
    mut commands: Commands,
) {
    for (entity, medkit, place) in medkits {
        medkit.seconds -= time.delta();
        place.rotate_y(2.0 * time.delta());
        place.scale = math::clamp(medkit.seconds, 0.0, 1.0);
        if medkit.seconds <= 0.0 {
            commands.despawn(entity);
        }
    }
}
