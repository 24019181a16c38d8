//! Obstacles in each form that a level can take, and steering a character among them.

pub use dotwork_math::{sin_cos, tan};

pub use crate::common::*;

/// What a box of a level is made of.
#[derive(Clone, Copy, Debug)]
pub enum Made {
    Cuboid,
    Hull,
    Mesh,
}

pub const ALL_FORMS: [Made; 3] = [Made::Cuboid, Made::Hull, Made::Mesh];

/// A fixed box.
pub fn block(world: &mut World, made: Made, place: LocalTransform, size: Vec3) -> Entity {
    let corner = |bits: u32| {
        (vec3((bits & 1) as f32, (bits >> 1 & 1) as f32, (bits >> 2) as f32) - 0.5) * size
    };
    let faces =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let triangles = faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let mesh = ColliderMesh::new((0..8).map(corner).collect(), triangles).unwrap();
    match made {
        Made::Cuboid => world.spawn((place, Collider::cuboid(size))),
        Made::Hull => world.spawn((place, Collider::new(ColliderShape::Hull), mesh)),
        Made::Mesh => world.spawn((place, Collider::new(ColliderShape::Mesh), mesh)),
    }
}

/// A fixed box between two corners.
pub fn between(world: &mut World, made: Made, low: [f32; 3], high: [f32; 3]) -> Entity {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    block(world, made, LocalTransform::from_position(0.5 * (low + high)), high - low)
}

/// A world with a large floor at height 0.
pub fn ground(made: Made) -> World {
    let mut world = world();
    between(&mut world, made, [-200.0, -1.0, -200.0], [200.0, 0.0, 200.0]);
    world
}

/// A slope, 10 m long, that rises along X from this line of the floor.
pub fn ramp(world: &mut World, made: Made, x: f32, degrees: f32) -> Entity {
    let rotation = Quat::from_rotation_z(degrees.to_radians());
    let position = x * Vec3::X + rotation * vec3(5.0, -0.5, 0.0);
    block(world, made, LocalTransform { position, rotation, scale: 1.0 }, vec3(10.0, 1.0, 10.0))
}

/// A character that has had a step to find its ground.
pub fn person(world: &mut World, x: f32, y: f32, z: f32) -> Entity {
    let person = world.spawn((at(x, y, z), Character::default(), Collisions::new()));
    run(world, 1);
    person
}

pub fn input(world: &mut World, person: Entity) -> &mut CharacterInput {
    world.get_mut(person).unwrap()
}

pub fn settings(world: &mut World, person: Entity) -> &mut Character {
    world.get_mut(person).unwrap()
}

pub fn state(world: &World, person: Entity) -> CharacterState {
    *world.get(person).unwrap()
}

pub fn touched(world: &World, person: Entity) -> Vec<Entity> {
    world.get::<Touches>(person).unwrap().iter().map(|touch| touch.entity).collect()
}

/// Runs with a wish, and gives the position and the state after each step.
pub fn walk(
    world: &mut World,
    person: Entity,
    wish: Vec3,
    steps: usize,
) -> Vec<(Vec3, CharacterState)> {
    input(world, person).velocity = wish;
    let step = |_| {
        run(world, 1);
        (position(world, person), state(world, person))
    };
    (0..steps).map(step).collect()
}

pub fn stays_grounded(way: &[(Vec3, CharacterState)]) -> bool {
    way.iter().all(|(_, state)| state.is_grounded())
}

pub fn highest(way: &[(Vec3, CharacterState)]) -> f32 {
    way.iter().map(|(place, _)| place.y).fold(f32::MIN, f32::max)
}
