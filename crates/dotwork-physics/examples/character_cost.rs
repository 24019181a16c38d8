//! Times characters and casts on hilly terrain with rocks.
//!
//! `cargo run --release -p dotwork-physics --example character_cost`

use std::time::Instant;

use dotwork_ecs::*;
use dotwork_jobs::{JobList, Pool};
use dotwork_math::{Quat, Random, UVec2, Vec2, Vec3, vec3};
use dotwork_physics::*;
use dotwork_terrain::{Terrain, TerrainNoise};
use dotwork_transform::LocalTransform;

const HILLS: TerrainNoise = TerrainNoise {
    seed: 1,
    height: 8.0,
    wavelength: 50.0,
    octaves: 4,
    roughness: 0.45,
    offset: Vec2::ZERO,
};
const STEPS: usize = 120;
const CASTS: usize = 100_000;

/// A square of terrain with a point at each metre, and a box for each 40 square metres.
fn level(threads: usize, side: f32) -> Result<World> {
    let mut world = World::with_pool(Pool::new(threads));
    world.add_plugin(physics_plugin)?;
    let terrain = Terrain::from_fn(UVec2::splat(side as u32 + 1), Vec2::splat(side), |at| {
        HILLS.height_at(at)
    })?;
    world.spawn((LocalTransform::IDENTITY, terrain, Collider::new(ColliderShape::HeightField)));
    let mut random = Random::new(1, 0, 0);
    for _ in 0..(side * side / 40.0) as usize {
        let (position, rotation) = (on_ground(side, &mut random), random.rotation());
        let size = random.range(Vec3::splat(0.3)..Vec3::splat(2.0));
        world.spawn((LocalTransform { position, rotation, scale: 1.0 }, Collider::cuboid(size)));
    }
    Ok(world)
}

fn on_ground(side: f32, random: &mut Random) -> Vec3 {
    let at = random.range(Vec2::splat(-0.5 * side)..Vec2::splat(0.5 * side));
    vec3(at.x, HILLS.height_at(at), at.y)
}

fn walk_in_circles(mut wishes: Query<&mut CharacterInput>) {
    wishes.schedule_parallel(|wish| wish.velocity = Quat::from_rotation_y(0.02) * wish.velocity);
}

/// Each character has 10 square metres.
fn time_characters(threads: usize, count: usize, has_bodies: bool) -> Result {
    let side = (10.0 * count as f32).sqrt();
    let (mut world, mut random) = (level(threads, side + 20.0)?, Random::new(2, 0, 0));
    for _ in 0..count {
        let place = LocalTransform::from_position(on_ground(side, &mut random) + Vec3::Y);
        let way = 4.0 * random.on_circle();
        let wish =
            CharacterInput { velocity: vec3(way.x, 0.0, way.y), ..CharacterInput::default() };
        let walker = world.spawn((place, Character::default(), wish, Body::KINEMATIC));
        world.set_enabled::<Body>(walker, has_bodies)?;
    }
    world.add_system(walk_in_circles)?;
    (0..40).for_each(|_| world.update(1.0 / 60.0));
    let mut times: Vec<_> = (0..STEPS).map(|_| milliseconds(|| world.update(1.0 / 60.0))).collect();
    times.sort_by(f64::total_cmp);
    let (least, median, mean) =
        (times[0], times[STEPS / 2], times.iter().sum::<f64>() / STEPS as f64);
    let kind = if has_bodies { "" } else { " with `Body` disabled" };
    println!(
        "{count} characters{kind}, {threads} threads: {median:.2} ms a step; least {least:.2}, mean {mean:.2}"
    );
    Ok(())
}

fn time_casts() -> Result {
    const CAPSULE: ColliderShape = ColliderShape::Capsule { radius: 0.3, height: 1.8 };
    const CUBE: ColliderShape = ColliderShape::Cuboid { size: Vec3::ONE };
    let (mut world, mut random) = (level(1, 632.0)?, Random::new(3, 0, 0));
    world.update(1.0 / 60.0);
    let physics = world.resource::<Physics>()?;
    let start = |_| (on_ground(600.0, &mut random) + 1.5 * Vec3::Y, random.unit_vector());
    let starts: JobList<_> = (0..CASTS).map(start).collect();
    let rows: [(&str, fn(&Physics, (Vec3, Vec3)) -> bool); 7] = [
        ("ray, straight down", |all, (at, _)| all.cast(Cast::ray(at, -Vec3::Y)).is_some()),
        ("ray, 50 m", |all, (at, way)| all.cast(Cast::ray(at, way).within(50.0)).is_some()),
        ("sphere, 10 m", |all, (at, way)| {
            all.cast(Cast::sphere(at, way, 0.3).within(10.0)).is_some()
        }),
        ("capsule, 10 m", |all, (at, way)| {
            all.cast(Cast::shape(at, way, CAPSULE).within(10.0)).is_some()
        }),
        ("cube, 10 m", |all, (at, way)| {
            all.cast(Cast::shape(at, way, CUBE).within(10.0)).is_some()
        }),
        ("overlap of a sphere", |all, (at, _)| !all.overlap(Overlap::sphere(at, 1.4)).is_empty()),
        ("nearest point", |all, (at, _)| all.nearest(NearestPoint::to(at)).is_some()),
    ];
    for (name, ask) in rows {
        let mut hits = 0;
        let [one, two] = [1, 2].map(Pool::new).map(|pool| {
            let mut run =
                || hits = physics.batch(&pool, &starts, ask).get().iter().filter(|&&it| it).count();
            (0..3).map(|_| milliseconds(&mut run)).fold(f64::MAX, f64::min)
        });
        println!("{CASTS} × {name}: {one:.0} ms on 1 thread, {two:.0} on 2; {hits} find something");
    }
    Ok(())
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    1000.0 * start.elapsed().as_secs_f64()
}

fn main() -> Result {
    for (count, has_bodies) in [(1000, true), (10_000, true), (10_000, false)] {
        [1, 2].into_iter().try_for_each(|threads| time_characters(threads, count, has_bodies))?;
    }
    time_casts()
}
