//! Guns and bullets. A pooled bullet is never destroyed: it waits, hidden, with its `Body` off.

use dotwork::prelude::*;

use super::effects::sparks;
use super::health::Damage;
use super::{AfterHits, Controls, Rules};

/// The seconds after which a bullet that has hit nothing is spent.
const FLIGHT: f32 = 2.0;

/// Fires along its +Z while the player holds the trigger.
#[derive(Authoring)]
pub(super) struct Weapon {
    /// What it fires.
    bullet: EmbeddedPrefab,
    /// The seconds between shots.
    #[authoring(range = 0.0..)]
    interval: f32,
    /// The speed of a bullet, in metres a second.
    #[authoring(range = 0.0..=400.0)]
    speed: f32,
}

#[derive(Component, Clone, Copy)]
pub(super) struct Gun {
    bullet: Entity,
    interval: f32,
    speed: f32,
    cooldown: f32,
}

impl Bake for Weapon {
    fn bake(&self, baker: &mut Baker) -> Result {
        let Self { interval, speed, .. } = *self;
        let gun = Gun { bullet: baker.prefab(&self.bullet), interval, speed, cooldown: 0.0 };
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, gun)
    }
}

/// Harms the first thing that it hits. It needs a body with events.
#[derive(Authoring)]
pub(super) struct Ammunition {
    /// The health that a hit takes.
    #[authoring(range = 0..=1000)]
    damage: i32,
}

/// A bullet, in flight or in the pool.
#[derive(Component, Clone, Copy)]
pub struct Bullet {
    damage: i32,
    age: f32,
}

impl Bake for Ammunition {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, (Bullet { damage: self.damage, age: 0.0 }, Hidden))
    }
}

/// It runs between physics and `strike`, so a bullet sits out a whole step before it is fired again,
/// and its old contacts have ended by then.
pub(super) fn fire(
    time: Time,
    controls: Single<&Controls>,
    guns: Query<(Entity, &mut Gun)>,
    ancestry: Ancestry,
    pool: Query<Entity, (With<Bullet>, WithDisabled<Body>)>,
    mut commands: Commands,
) -> Result {
    let mut spare = pool.iter();
    for (entity, gun) in guns {
        gun.cooldown -= time.delta();
        if !controls.is_firing || gun.cooldown > 0.0 {
            continue;
        }
        gun.cooldown = gun.interval;
        let muzzle = LocalTransform::from_matrix(&world_matrix(entity, &ancestry)?).with_scale(1.0);
        let bullet = spare.next().unwrap_or_else(|| commands.instantiate(gun.bullet));
        commands.set(bullet, muzzle);
        commands.set(bullet, Velocity::linear(muzzle.forward() * gun.speed));
        commands.set_enabled::<Body>(bullet, true);
        commands.set_enabled::<Hidden>(bullet, false);
    }
    Ok(())
}

pub(super) fn strike(
    time: Time,
    rules: Single<&Rules>,
    mut bullets: Query<(Entity, &mut Bullet, &Collisions), With<Body>>,
    wounds: Lookup<&Buffer<Damage>>,
    mut commands: Commands<AfterHits>,
) {
    let is_pooled = rules.pool_bullets;
    let job = bullets.job().with((wounds.read(), commands.writer()));
    job.schedule_parallel(move |(entity, bullet, collisions), (wounds, commands)| {
        // A bullet may touch two things in one step. Only the first counts.
        let hit = collisions.iter().find(|collision| collision.began());
        if let Some(hit) = hit {
            if wounds.has(hit.other) {
                commands.append(hit.other, Damage(bullet.damage));
            }
            let random = Random::new(2, entity, time.tick());
            for spark in
                sparks(random, hit.point, 4.0 * hit.normal, Color::rgb(1.0, 0.7, 0.2), 0.14).take(2)
            {
                commands.spawn(spark);
            }
        }
        bullet.age += time.delta();
        if hit.is_none() && bullet.age < FLIGHT {
            return;
        }
        if is_pooled {
            bullet.age = 0.0;
            commands.set_enabled::<Body>(entity, false);
            commands.set_enabled::<Hidden>(entity, true);
        } else {
            commands.despawn(entity);
        }
    });
}
