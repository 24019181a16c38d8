use dotwork_ecs::*;
use dotwork_jobs::Pool;
use dotwork_math::{Affine3, Quat, Vec3};
use dotwork_transform::*;

/// Takes the world matrix over while it is switched on.
#[derive(Component, Clone, Copy)]
#[component(enableable, write_group = LocalToWorld)]
pub struct Puppet;

/// Keeps entities in chunks of their own.
#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct Apart(pub u32);

pub fn world_on(threads: usize) -> World {
    let mut world = World::with_pool(Pool::new(threads));
    world.set_error_policy(ErrorPolicy::Panic);
    world.add_plugin(transform_plugin).unwrap();
    world
}

pub fn new_world() -> World {
    world_on(2)
}

pub fn update(world: &mut World) {
    world.update(0.01);
}

pub fn at(x: f32) -> (LocalTransform, LocalToWorld) {
    (LocalTransform::from_xyz(x, 0.0, 0.0), LocalToWorld::default())
}

/// A transform that does all three things.
pub fn askew(seed: f32) -> (LocalTransform, LocalToWorld) {
    let rotation = Quat::from_euler(Vec3::new(0.3, 0.7, -0.2) * seed);
    let position = Vec3::new(seed, 1.0, -2.0);
    (LocalTransform { position, rotation, scale: 0.5 + 0.25 * seed }, LocalToWorld::default())
}

/// Each entity is one further along X than its parent.
pub fn chain(world: &mut World, len: usize) -> Vec<Entity> {
    let mut chain = vec![world.spawn(at(1.0))];
    for parent in 0..len - 1 {
        chain.push(world.spawn((at(1.0), Parent(chain[parent]))));
    }
    chain
}

pub fn matrix(world: &World, entity: Entity) -> Affine3 {
    world.get::<LocalToWorld>(entity).unwrap().0
}

pub fn x_of(world: &World, entity: Entity) -> f32 {
    matrix(world, entity).translation.x
}

pub fn move_to(world: &mut World, entity: Entity, x: f32) {
    world.get_mut::<LocalTransform>(entity).unwrap().position.x = x;
}

pub fn own(x: f32) -> LocalToWorld {
    LocalToWorld(Affine3::from_translation(Vec3::X * x))
}

pub fn children(world: &World, parent: Entity) -> Vec<Entity> {
    world.try_get::<Children>(parent).into_iter().flatten().map(|child| child.0).collect()
}

pub fn stamp(world: &World, entity: Entity) -> u64 {
    world.chunk_of(entity).unwrap().change_version(ComponentType::of::<LocalToWorld>()).unwrap()
}

#[track_caller]
pub fn assert_near(actual: Affine3, expected: Affine3) {
    assert!(actual.abs_diff_eq(expected, 1e-4), "{actual} is not {expected}");
}
