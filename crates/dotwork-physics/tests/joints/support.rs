//! Joined bodies, and reading them.

use dotwork_assets::{ComponentTypes, Migrations};
use dotwork_describe::{Describe, Encoder};
use dotwork_saves::Save;

pub use crate::basics::*;

pub const G: f32 = 9.81;

/// A dynamic box.
pub fn block(world: &mut World, place: LocalTransform, size: Vec3, mass: f32) -> Entity {
    let collider = Collider { mass, ..Collider::cuboid(size) };
    world.spawn((place, Body::DYNAMIC, collider, Velocity::default(), Impulse::default()))
}

/// A cube of 20 cm with a joint whose state is read.
pub fn joined(world: &mut World, place: LocalTransform, mass: f32, joint: Joint) -> Entity {
    let entity = block(world, place, Vec3::splat(0.2), mass);
    join(world, entity, joint)
}

pub fn join(world: &mut World, entity: Entity, joint: Joint) -> Entity {
    world.add(entity, (joint, JointState::default())).unwrap();
    entity
}

/// A door of 10 kg and 1 m, whose hinge is upright at the origin.
pub fn door(world: &mut World, edit: impl FnOnce(Joint) -> Joint) -> Entity {
    let door = block(world, at(0.5, 0.0, 0.0), vec3(1.0, 2.0, 0.1), 10.0);
    join(world, door, edit(Joint::hinge(Vec3::Y).at(-0.5 * Vec3::X)))
}

/// Planks of 10 kg in a shallow V along X, with hinges between them and to the world at both ends.
pub fn bridge(world: &mut World, count: usize, z: f32) -> Vec<Entity> {
    let corner = |n: usize| vec3(0.5 * n as f32, 5.0 - 0.1 * n.min(count - n) as f32, z);
    let mut planks: Vec<Entity> = Vec::new();
    for n in 0..count {
        let middle = corner(n).midpoint(corner(n + 1));
        let plank = block(world, LocalTransform::from_position(middle), vec3(0.45, 0.1, 1.5), 10.0);
        let mut hinge = Joint::hinge(Vec3::Z).at(corner(n) - middle);
        hinge.to = planks.last().copied();
        world.get_mut::<Body>(plank).unwrap().linear_damping = 10.0;
        planks.push(join(world, plank, hinge));
        if n + 1 == count {
            let mut hinge = Joint::hinge(Vec3::Z).at(corner(count) - middle);
            hinge.from = Some(plank);
            world.spawn((hinge, JointState::default()));
        }
    }
    planks
}

/// A trunk with a head and four limbs of two parts each, which starts tilted in the air.
pub fn ragdoll(world: &mut World, center: Vec3) -> Vec<Entity> {
    let pose = LocalTransform::from_position(center).with_rotation(Quat::from_rotation_x(0.6));
    let mut part = |offset: Vec3, size: Vec3, mass, joint: Option<Joint>| {
        let entity = block(world, pose.with_position(pose.transform_point(offset)), size, mass);
        joint.map_or(entity, |joint| join(world, entity, joint))
    };
    let trunk = part(Vec3::ZERO, vec3(0.4, 0.6, 0.2), 30.0, None);
    let friction = Motor::speed(0.0).with_max_force(0.5);
    let socket = |axis: Vec3, reach: f32| {
        Joint::cone(axis, 0.8).with_limits(-0.3, 0.3).at(-axis * reach).to(trunk)
    };
    let neck = socket(Vec3::Y, 0.1).with_motor(friction);
    let mut parts = vec![trunk, part(0.4 * Vec3::Y, Vec3::splat(0.2), 5.0, Some(neck))];
    for side in [-1.0, 1.0] {
        for (root, axis) in
            [(vec3(0.2, 0.25, 0.0), side * Vec3::X), (vec3(0.1, -0.3, 0.0), -Vec3::Y)]
        {
            let (root, size) = (root * vec3(side, 1.0, 1.0), 0.1 + 0.3 * axis.abs());
            let upper = part(root + 0.2 * axis, size, 5.0, Some(socket(axis, 0.2)));
            let bend = Joint::hinge(axis.cross(Vec3::Z)).with_limits(0.0, 2.0).at(-0.2 * axis);
            parts.extend([upper, part(root + 0.6 * axis, size, 3.0, Some(bend.to(upper)))]);
        }
    }
    parts
}

pub fn state(world: &World, entity: Entity) -> JointState {
    *world.get(entity).unwrap()
}

pub fn spin(world: &World, entity: Entity) -> Vec3 {
    world.get::<Velocity>(entity).unwrap().angular
}

pub fn edit<T: Component<Kind: kind::Writable>>(world: &mut World, entity: Entity) -> &mut T {
    world.get_mut(entity).unwrap()
}

/// Runs these steps, and gives their events of one type.
pub fn events<E: Event + Clone>(world: &mut World, steps: usize) -> Vec<E> {
    let (mut subscription, mut all) = (world.subscribe::<E>(), Vec::new());
    for _ in 0..steps {
        run(world, 1);
        all.extend(subscription.read(world).iter().cloned());
    }
    all
}

/// Runs these steps, and gives their errors.
pub fn reports(world: &mut World, steps: usize) -> Vec<String> {
    world.set_error_policy(ErrorPolicy::Collect);
    run(world, steps);
    world.take_reports().iter().map(ToString::to_string).collect()
}

pub fn bytes(world: &World) -> Vec<u8> {
    let mut out = Encoder::new();
    physics(world).encode(&mut out);
    out.finish().unwrap()
}

pub fn loaded(from: &mut World) -> World {
    let save = Save::from_bytes(Save::new(from).unwrap().to_bytes().unwrap()).unwrap();
    let (mut world, types) = (world(), ComponentTypes::new().with::<PhysicsComponents>());
    save.load_into(&mut world, &types, Migrations::new()).unwrap();
    world
}

/// Has the next step start with a restart, by giving physics much to remember.
pub fn force_restart(world: &mut World) {
    let count = 100 * counts(world).1.max(16);
    let far = (0..count).map(|_| (at(0.0, -99.0, 0.0), Force::linear(Vec3::X)));
    let idle = world.spawn_batch(far);
    run(world, 1);
    idle.into_iter().for_each(|entity| _ = world.set_enabled::<Force>(entity, false));
}

#[track_caller]
pub fn assert_close(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}
