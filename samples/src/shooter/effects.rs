//! Explosions and sparks, which are only for show and expire.

use dotwork::prelude::*;

/// Swells to twice its size as it fades.
#[derive(Authoring, Component, Clone, Copy)]
pub(super) struct Explosion {
    /// How long it lasts.
    #[authoring(range = 0.01..=10.0)]
    seconds: f32,
    #[authoring(skip)]
    age: f32,
}

/// Flies, falls and shrinks away. It collides with nothing, so it needs no body.
#[derive(Component, Clone, Copy)]
pub(super) struct Spark {
    velocity: Vec3,
    shrink_rate: f32,
}

/// Endless sparks that spread out from a place.
pub(super) fn sparks(
    mut random: Random,
    place: Vec3,
    drift: Vec3,
    color: Color,
    size: f32,
) -> impl Iterator<Item = impl Bundle> {
    std::iter::repeat_with(move || {
        let place = LocalTransform { position: place, rotation: random.rotation(), scale: size };
        let velocity = drift + 7.0 * random.in_sphere();
        let spark = Spark { velocity, shrink_rate: random.range(0.4..0.7_f32) };
        (Drawable::CUBE.at(place), BaseColor(color), Emission(color), spark)
    })
}

pub(super) fn swell(
    time: Time,
    explosions: Query<(Entity, &mut Explosion, &mut LocalTransform, &mut BaseColor)>,
    mut commands: Commands,
) {
    for (entity, explosion, place, color) in explosions {
        let before = explosion.age / explosion.seconds;
        explosion.age += time.delta();
        let now = math::min(explosion.age / explosion.seconds, 1.0);
        place.scale *= (1.0 + now) / (1.0 + before);
        color.0 = color.0.with_alpha(0.9 * (1.0 - now));
        if now == 1.0 {
            commands.despawn(entity);
        }
    }
}

#[simd]
pub(super) fn scatter(
    time: Time,
    mut sparks: Query<(Entity, &mut Spark, &mut LocalTransform)>,
    mut commands: Commands,
) {
    let (dt, job) = (time.delta(), sparks.job().with(commands.writer()));
    job.schedule_parallel(move |(entity, spark, place), commands| {
        spark.velocity.y -= 22.0 * dt;
        place.translate(spark.velocity * dt);
        place.position.y = math::max(place.position.y, 0.0);
        place.scale -= spark.shrink_rate * dt;
        if place.scale <= 0.0 {
            commands.despawn(entity);
        }
    });
}
