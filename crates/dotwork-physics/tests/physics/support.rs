//! Small worlds, and reading them.

use dotwork_describe::{Describe, Encoder, StateHasher};
pub use dotwork_ecs::*;
pub use dotwork_math::{Quat, Random, Vec3, vec3};
pub use dotwork_physics::*;
pub use dotwork_transform::*;

pub const STEP: f64 = 1.0 / 60.0;

/// A world in which any report is a panic.
pub fn world() -> World {
    let mut world = World::new();
    world.set_error_policy(ErrorPolicy::Panic);
    world.add_plugin(transform_plugin).unwrap();
    world.add_plugin(physics_plugin).unwrap();
    world
}

pub fn weightless() -> World {
    let mut world = world();
    world.spawn(Gravity(Vec3::ZERO));
    world
}

pub fn at(x: f32, y: f32, z: f32) -> LocalTransform {
    LocalTransform::from_xyz(x, y, z)
}

/// A slab whose top is at height 0.
pub fn floor(world: &mut World) -> Entity {
    world.spawn((at(0.0, -0.5, 0.0), Collider::cuboid(vec3(40.0, 1.0, 40.0))))
}

/// A dynamic ball of 1 kg, 1 across, that listens.
pub fn ball(world: &mut World, place: LocalTransform, speed: Vec3) -> Entity {
    let motion = (Velocity::linear(speed), Impulse::default());
    world.spawn((place, Body::DYNAMIC, Collider::sphere(0.5), motion, Collisions::new()))
}

/// Runs exactly this many steps, and gives the events of `listener` in order.
pub fn listen(world: &mut World, listener: Entity, steps: usize) -> Vec<Collision> {
    let mut heard = Vec::new();
    for _ in 0..steps {
        run(world, 1);
        heard.extend_from_slice(world.get::<Collisions>(listener).unwrap());
    }
    heard
}

/// Runs exactly this many steps.
pub fn run(world: &mut World, steps: usize) {
    for _ in 0..steps {
        // The fixed group ticks at time 0 too, so a whole first frame would have two steps.
        let is_first = world.time().elapsed() == 0.0;
        world.update(if is_first { STEP / 2.0 } else { STEP });
    }
}

pub fn position(world: &World, entity: Entity) -> Vec3 {
    world.get::<LocalTransform>(entity).unwrap().position
}

pub fn speed(world: &World, entity: Entity) -> Vec3 {
    world.get::<Velocity>(entity).unwrap().linear
}

pub fn physics(world: &World) -> Physics {
    world.resource::<Physics>().unwrap().clone()
}

/// The bodies and the colliders in the simulation.
pub fn counts(world: &World) -> (usize, usize) {
    (physics(world).body_count(), physics(world).collider_count())
}

/// The height of what lies under a point of the ground plane.
pub fn height_at(world: &World, x: f32, z: f32) -> Option<f32> {
    physics(world).cast(Cast::ray(vec3(x, 100.0, z), -Vec3::Y)).map(|hit| hit.point.y)
}

/// The checksum that stored physics carries for these bytes.
pub fn checksum(bytes: &[u8]) -> Vec<u8> {
    let (mut hasher, mut out) = (StateHasher::new(), Encoder::new());
    hasher.write(bytes);
    hasher.finish().encode(&mut out);
    out.finish().unwrap()
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(actual.distance(expected) <= tolerance, "{actual} is not {expected}");
}
