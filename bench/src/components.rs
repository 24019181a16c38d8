//! dotwork's components, and the worlds and reports that several workloads share.

use bench_harness::data::{self, Body, Pose};
use bench_harness::{Check, Contender, Setup};
use dotwork::ecs::{Bundle, IntoSystem};
use dotwork::prelude::*;

pub const VALID: &str = "the system is valid";
pub const ALIVE: &str = "the entity is alive and has what it was given";

#[derive(Component, Clone, Copy)]
pub struct Position(pub Vec3);

#[derive(Component, Clone, Copy)]
pub struct Velocity(pub Vec3);

#[derive(Component, Clone, Copy)]
pub struct Rotation(pub Quat);

#[derive(Component, Clone, Copy)]
pub struct Speed(pub f32);

#[derive(Component, Clone, Copy)]
pub struct Value(pub f32);

#[derive(Component, Clone, Copy)]
pub struct Key(pub u32);

/// One of many tags, each of which makes an archetype.
#[derive(Component)]
pub struct Kind<const N: usize>;

#[derive(Component)]
#[component(enableable)]
pub struct Switched(pub Velocity);

pub type Parts = (Position, Velocity, Rotation);

pub fn parts(body: Body) -> Parts {
    (Position(body.position), Velocity(body.velocity), Rotation(Quat::from_array(body.rotation)))
}

pub fn bodies(setup: Setup) -> impl ExactSizeIterator<Item = Parts> {
    data::bodies(setup.entities).map(parts)
}

pub fn body(position: &Position, velocity: &Velocity, rotation: &Rotation) -> Body {
    Body { position: position.0, velocity: velocity.0, rotation: rotation.0.to_array() }
}

pub fn transform(Pose { position, rotation, scale }: Pose) -> LocalTransform {
    LocalTransform { position, rotation: Quat::from_array(rotation), scale }
}

pub fn empty(setup: Setup) -> World {
    let mut world = World::with_pool(Pool::new(setup.threads).with_simd(setup.simd));
    world.set_error_policy(dotwork::ecs::ErrorPolicy::Panic);
    world
}

pub fn world_of<B: Bundle>(setup: Setup, rows: impl Iterator<Item = B>) -> (World, Vec<Entity>) {
    let mut world = empty(setup);
    let entities = world.spawn_batch(rows);
    (world, entities)
}

pub fn filled(setup: Setup) -> World {
    world_of(setup, bodies(setup)).0
}

/// A contender whose step is a frame of `world`, to which it adds `system`.
pub fn running<Marker>(
    mut world: World,
    system: impl IntoSystem<Marker>,
    report: fn(&mut World, &mut Check),
) -> Contender {
    world.add_system(system).expect(VALID);
    Contender::new(world, |world, _| world.update(data::DT.into()), report)
}

pub fn report(world: &mut World, check: &mut Check) {
    for (position, velocity, rotation) in world.query::<(&Position, &Velocity, &Rotation)>() {
        check.body(body(position, velocity, rotation), &[]);
    }
}

pub fn report_values(world: &mut World, check: &mut Check) {
    for (value, key) in world.query::<(&Value, &Key)>() {
        check.row(key.0 as usize, &[value.0]);
    }
}
