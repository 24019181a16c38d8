//! Validation that keeps bad values out of Rapier, and the report of which entities have them.

use std::fmt::Write;

use dotwork_assets::Name;
use dotwork_ecs::{Entity, Failure, Result, World};
use dotwork_math::{Quat, Vec3};

use crate::body::{Body, Impulse, Velocity};
use crate::collider::{Collider, ColliderShape};
use crate::convert::Pose;

/// The bound on positions, speeds, masses and the like. Products of a few such numbers stay finite.
pub(crate) const MAX_VALUE: f32 = 1e9;
/// The bound on a position in a save. It is higher because the simulation itself can move a body
/// beyond [`MAX_VALUE`].
const MAX_STORED_POSITION: f32 = 1e15;
/// The bound on a shape's sizes, before and after scaling. It is lower because a moment of inertia
/// grows with the fifth power of size.
pub(crate) const MAX_SIZE: f32 = 1e6;
/// How many faults one report describes. The rest are only counted.
const MAX_REPORTED: usize = 10;

/// The result of a check. The error is a clause that can end a sentence.
pub(crate) type Checked<T = ()> = std::result::Result<T, String>;

pub(crate) fn is_in_range(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(MAX_VALUE)).all()
}

pub(crate) fn vector(what: &str, value: Vec3) -> Checked {
    match is_in_range(value) {
        true => Ok(()),
        false => {
            Err(format!("{what} is {value}, but each part must be a number within ±{MAX_VALUE:e}"))
        }
    }
}

pub(crate) fn rotation(what: &str, value: Quat) -> Checked {
    match value.is_finite() && value.try_normalize().is_some() {
        true => Ok(()),
        false => Err(format!("{what} is {:?}, which is not a valid rotation", value.to_array())),
    }
}

pub(crate) fn number(what: &str, value: f32, min: f32, max: f32) -> Checked {
    match (min..=max).contains(&value) {
        true => Ok(()),
        false => Err(format!("{what} is {value}, but must be from {min} to {max}")),
    }
}

pub(crate) fn body(body: &Body) -> Checked {
    number("`Body.gravity_scale`", body.gravity_scale, -MAX_VALUE, MAX_VALUE)?;
    number("`Body.linear_damping`", body.linear_damping, 0.0, MAX_VALUE)?;
    number("`Body.angular_damping`", body.angular_damping, 0.0, MAX_VALUE)
}

pub(crate) fn velocity(velocity: &Velocity) -> Checked {
    vector("`Velocity.linear`", velocity.linear)?;
    vector("`Velocity.angular`", velocity.angular)
}

pub(crate) fn stored_pose(pose: Pose) -> Checked {
    let check = |part| number("a position", part, -MAX_STORED_POSITION, MAX_STORED_POSITION);
    pose.position.to_array().into_iter().try_for_each(check)?;
    rotation("a rotation", pose.rotation)
}

pub(crate) fn stored_velocity(velocity: &Velocity) -> Checked {
    let mut parts = velocity.linear.to_array().into_iter().chain(velocity.angular.to_array());
    parts.try_for_each(|part| number("a speed", part, f32::MIN, f32::MAX))
}

pub(crate) fn seconds(seconds: f32) -> Checked {
    number("the length of a step", seconds, 0.0, MAX_SIZE)
}

pub(crate) fn impulse(impulse: &Impulse) -> Checked {
    vector("`Impulse.linear`", impulse.linear)?;
    vector("`Impulse.angular`", impulse.angular)
}

pub(crate) fn collider(collider: &Collider) -> Checked {
    for (name, size) in sizes(collider.shape) {
        if !(size > 0.0 && size <= MAX_SIZE) {
            let bounds = format!("over 0 and at most {MAX_SIZE}");
            return Err(format!("the {name} of `Collider.shape` is {size}, but must be {bounds}"));
        }
    }
    vector("`Collider.center`", collider.center)?;
    rotation("`Collider.rotation`", collider.rotation)?;
    number("`Collider.mass`", collider.mass, 0.0, MAX_VALUE)?;
    number("`Collider.friction`", collider.friction, 0.0, MAX_VALUE)?;
    number("`Collider.bounciness`", collider.bounciness, 0.0, 1.0)
}

pub(crate) fn scale(shape: ColliderShape, scale: Vec3) -> Checked {
    let fits = |(_, size): (_, f32)| (size * scale.abs()).cmple(Vec3::splat(MAX_SIZE)).all();
    match sizes(shape).into_iter().all(fits) {
        true => Ok(()),
        false => Err(format!("its scale is {scale}, but must leave its sizes at most {MAX_SIZE}")),
    }
}

fn sizes(shape: ColliderShape) -> [(&'static str, f32); 3] {
    match shape {
        ColliderShape::Cuboid { size } => {
            [("X size", size.x), ("Y size", size.y), ("Z size", size.z)]
        }
        // The points of a mesh or a terrain are checked when they are scaled.
        ColliderShape::Hull
        | ColliderShape::Hulls
        | ColliderShape::Mesh
        | ColliderShape::HeightField => [("unit", 1.0); 3],
        ColliderShape::Sphere { radius } => [("radius", radius); 3],
        ColliderShape::Capsule { radius, height }
        | ColliderShape::Cylinder { radius, height }
        | ColliderShape::Cone { radius, height } => {
            [("radius", radius), ("height", height), ("radius", radius)]
        }
    }
}

/// The bad values that one step found, which it reports as a single error.
#[derive(Default)]
pub(crate) struct Faults {
    message: String,
    count: usize,
}

impl Faults {
    /// Adds the line "physics `action` entity: `why`". An example of an action is "leaves out the
    /// body of".
    pub fn add(&mut self, world: &World, action: &str, entity: Entity, why: &str) {
        self.count += 1;
        if self.count <= MAX_REPORTED {
            let name = world.try_get::<Name>(entity).map(|name| format!(" ({:?})", name.as_str()));
            let name = name.unwrap_or_default();
            _ = writeln!(self.message, "physics {action} entity {entity}{name}: {why}");
        }
    }

    pub fn into_result(mut self) -> Result {
        if self.count > MAX_REPORTED {
            _ = write!(self.message, "and {} more", self.count - MAX_REPORTED);
        }
        if self.count == 0 { Ok(()) } else { Err(Failure::new(self.message.trim_end())) }
    }
}
