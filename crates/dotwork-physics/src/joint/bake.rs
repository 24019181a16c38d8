//! Joints in scene files.

use dotwork_bake::{Authoring, Bake, Baker, Baking, ObjectRef, Phase, TransformUsage};
use dotwork_ecs::{
    Commands, Entity, Failure, IncludeDisabled, IncludePrefabs, Lookup, Prefab, Query, Result,
};
use dotwork_math::{Affine3, Quat, Vec3, decompose_affine};
use dotwork_transform::LocalTransform;

use super::{Joint, JointKind, JointPlacement, JointState, Motor};
use crate::bake::BodyAuthoring;
use crate::force::bake::ForceAuthoring;
use crate::{ContactForceThreshold, SolverSettings};

pub(crate) fn add_bakers(baking: Baking) -> Baking {
    crate::vehicle::add_bakers(baking)
        .overridable::<ContactForceThreshold>()
        .overridable::<ForceAuthoring>()
        .overridable::<SolverSettings>()
        .overridable::<JointAuthoring>()
        .system(Phase::PostBaking, finish_placements)
}

/// Joins the body of this object, or of its nearest ancestor that has one, to another object or to
/// the world. The joint rests as the objects stand.
#[derive(Authoring)]
#[authoring(name = "Joint")]
struct JointAuthoring {
    /// Which movements it allows.
    kind: Kind,
    /// The object at the other end. The default is the world.
    to: Option<ObjectRef>,
    /// The point that is held, in this object's space.
    #[authoring(default)]
    anchor: Vec3,
    /// The point that holds it, in the space of `to`. The default is where `anchor` is, or for a rope
    /// or a spring the origin of `to`.
    to_anchor: Option<Vec3>,
    /// Whether the two ends collide. By default only those of ropes and springs do.
    collides: Option<bool>,
    /// The force above which it breaks, in newtons.
    #[authoring(range = 0.0..)]
    break_force: Option<f32>,
    /// The torque above which it breaks, in newton metres.
    #[authoring(range = 0.0..)]
    break_torque: Option<f32>,
    /// Whether it gets a `JointState`, with its angle, offset and force.
    #[authoring(default)]
    state: bool,
}

/// Which movements a joint allows.
#[derive(Authoring)]
enum Kind {
    /// None.
    Fixed,
    /// Turning about an axis.
    Hinge {
        /// The axis, in this object's space.
        #[authoring(default = Vec3::Y)]
        axis: Vec3,
        /// The least and the greatest angle, in degrees.
        #[authoring(range = -180.0..=180.0)]
        limits: Option<[f32; 2]>,
        /// What drives it, in degrees and newton metres.
        motor: Option<MotorAuthoring>,
    },
    /// Moving along an axis.
    Slider {
        /// The axis, in this object's space.
        #[authoring(default = Vec3::Y)]
        axis: Vec3,
        /// The least and the greatest offset, in metres.
        limits: Option<[f32; 2]>,
        /// What drives it, in metres and newtons.
        motor: Option<MotorAuthoring>,
    },
    /// Turning in any way.
    Ball {
        /// The axis that swings, and about which it twists, in this object's space.
        #[authoring(default = Vec3::Y)]
        axis: Vec3,
        /// How far the axis may tilt, in degrees.
        #[authoring(range = 0.0..=180.0)]
        swing: Option<f32>,
        /// The least and the greatest twist, in degrees.
        #[authoring(range = -180.0..=180.0)]
        twist: Option<[f32; 2]>,
        /// What drives it, in degrees and newton metres.
        motor: Option<MotorAuthoring>,
    },
    /// Any that keep the anchors close enough.
    Rope {
        /// Its length in metres. The default is the distance between the anchors.
        #[authoring(range = 0.0..)]
        length: Option<f32>,
    },
    /// Any, against a force along the line between the anchors.
    Spring {
        /// Its length at rest, in metres. The default is the distance between the anchors.
        #[authoring(range = 0.0..)]
        length: Option<f32>,
        /// The newtons for each metre that it is stretched.
        #[authoring(range = 0.0..)]
        stiffness: f32,
        /// The newtons for each metre a second.
        #[authoring(default, range = 0.0..)]
        damping: f32,
    },
}

/// A motor. Give it a `speed`, a `position` with a `speed`, or a `spring`.
#[derive(Authoring)]
#[authoring(name = "Motor")]
struct MotorAuthoring {
    /// The speed that it keeps, or at which it goes to `position`.
    speed: Option<f32>,
    /// The angle or offset to which it goes.
    position: Option<f32>,
    /// Makes it pull as a spring does.
    spring: Option<MotorSpring>,
    /// The greatest torque or force that it can give. The default is any.
    #[authoring(range = 0.0..)]
    max_force: Option<f32>,
}

/// A spring about a hinge or a ball, or along a slider.
#[derive(Authoring)]
struct MotorSpring {
    /// The angle or offset at which it does not pull.
    #[authoring(default)]
    rest: f32,
    /// The torque for each radian, or the force for each metre.
    #[authoring(range = 0.0..)]
    stiffness: f32,
    /// The same for each radian or metre a second.
    #[authoring(default, range = 0.0..)]
    damping: f32,
}

impl MotorAuthoring {
    /// `unit` converts the file's positions and speeds.
    fn to_motor(&self, unit: fn(f32) -> f32) -> Result<Motor> {
        let motor = match (self.speed, self.position, &self.spring) {
            (Some(speed), None, None) => Motor::speed(unit(speed)),
            (Some(speed), Some(position), None) => Motor::position(unit(position), unit(speed)),
            (None, None, Some(it)) => Motor::spring(unit(it.rest), it.stiffness, it.damping),
            _ => {
                return Err(Failure::new(
                    "a `motor` needs a `speed`, a `position` with a `speed`, or only a `spring`",
                ));
            }
        };
        Ok(motor.with_max_force(self.max_force.unwrap_or(motor.max_force)))
    }
}

impl Kind {
    /// The joint for anchors that are `distance` apart, with its axis turned by `turn`.
    fn to_joint(&self, distance: f32, turn: Quat) -> Result<Joint> {
        let (kind, axis, limits, motor) = match self {
            Self::Fixed => return Ok(Joint::fixed()),
            Self::Rope { length } => return Ok(Joint::rope(length.unwrap_or(distance))),
            Self::Spring { length, stiffness, damping } => {
                return Ok(Joint::spring(length.unwrap_or(distance), *stiffness, *damping));
            }
            Self::Hinge { axis, limits, motor } => (JointKind::Hinge, axis, limits, motor),
            Self::Slider { axis, limits, motor } => (JointKind::Slider, axis, limits, motor),
            Self::Ball { axis, swing, twist, motor } => {
                (JointKind::Ball { swing: swing.map(f32::to_radians) }, axis, twist, motor)
            }
        };
        let unit = if kind == JointKind::Slider { std::convert::identity } else { f32::to_radians };
        Ok(Joint {
            axis: turn * *axis,
            limits: limits.map(|limits| limits.map(unit)),
            motor: motor.as_ref().map(|motor| motor.to_motor(unit)).transpose()?,
            ..Joint::new(kind)
        })
    }
}

/// One end of a joint, as it stands in the scene.
struct End {
    /// The object of its body, if it has one.
    body: Option<ObjectRef>,
    /// The entity of that body, or else of the end's own object.
    entity: Entity,
    /// The world matrices of that entity, and of the end's own object.
    matrix: Affine3,
    own_matrix: Affine3,
}

impl End {
    fn of(baker: &mut Baker, object: ObjectRef) -> Self {
        let body = baker.get_in_ancestors::<BodyAuthoring>(object).map(|(body, _)| body);
        let carrier = body.unwrap_or(object);
        Self {
            body,
            entity: baker.entity_of(carrier, TransformUsage::Renderable),
            matrix: baker.world_matrix(carrier),
            own_matrix: baker.world_matrix(object),
        }
    }
}

fn rotation_of(matrix: &Affine3) -> Quat {
    decompose_affine(matrix).1
}

impl Bake for JointAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let object = baker.object();
        let (from, to) = (End::of(baker, object), self.to.map(|to| End::of(baker, to)));
        match (from.body, to.as_ref().and_then(|to| to.body)) {
            (None, None) => {
                return Err(Failure::new(
                    "neither end of this joint has a `Body`; give one a body",
                ));
            }
            (first, second) if first == second => {
                return Err(Failure::new("both ends of this joint are on one body"));
            }
            _ => {}
        }

        // The two anchors, in world space.
        let is_distance = matches!(self.kind, Kind::Rope { .. } | Kind::Spring { .. });
        let held = from.own_matrix.transform_point3(self.anchor);
        let holder = match (&to, self.to_anchor) {
            (Some(to), Some(anchor)) => to.own_matrix.transform_point3(anchor),
            (Some(to), None) if is_distance => to.own_matrix.translation,
            (_, anchor) => anchor.unwrap_or(held),
        };
        let to_matrix = to.as_ref().map_or(Affine3::IDENTITY, |to| to.matrix);
        let turn = rotation_of(&from.matrix).inverse() * rotation_of(&from.own_matrix);
        let defaults = self.kind.to_joint(held.distance(holder), turn)?;

        // A joint below its body stays a child of it, so that it goes when the body goes.
        let entity = baker.entity(TransformUsage::Renderable);
        let is_own = from.entity == entity;
        let joint = Joint {
            from: (!is_own).then_some(from.entity),
            to: to.as_ref().map(|to| to.entity),
            anchor: if is_own { self.anchor } else { from.matrix.inverse().transform_point3(held) },
            to_anchor: Some(to_matrix.inverse().transform_point3(holder)),
            rest_rotation: Some(rotation_of(&to_matrix).inverse() * rotation_of(&from.matrix)),
            collides: self.collides.unwrap_or(defaults.collides),
            break_force: self.break_force,
            break_torque: self.break_torque,
            ..defaults
        };
        joint.check().map_err(Failure::new)?;
        baker.add(entity, joint)?;
        if self.state {
            baker.add(entity, JointState::default())?;
        }

        let mut root = object;
        while let Some(parent) = baker.parent(root) {
            root = parent;
        }
        let placement = JointPlacement {
            root: baker.entity_of(root, TransformUsage::None),
            root_transform: LocalTransform::IDENTITY,
            ends: [Some(from), to].map(|end| end.map(|end| (end.entity, end.matrix.translation))),
        };
        baker.add(entity, placement)
    }
}

/// Completes each placement with what a baker cannot know: whether it is in a prefab, and the transform
/// that its root has got. Outside a prefab, only an anchor in the world must follow, and follows its body.
fn finish_placements(
    mut joints: Query<(Entity, &Joint, &mut JointPlacement, Option<&Prefab>), Everywhere>,
    transforms: Lookup<&LocalTransform, Everywhere>,
    mut commands: Commands,
) {
    for (entity, joint, placement, prefab) in joints.iter_mut() {
        if prefab.is_none() {
            (placement.root, placement.ends) = (joint.from.unwrap_or(entity), [None; 2]);
        }
        match transforms.try_get(placement.root).filter(|_| prefab.is_some() || joint.to.is_none())
        {
            Some(transform) => placement.root_transform = *transform,
            None => commands.remove::<JointPlacement>(entity),
        }
    }
}

type Everywhere = (IncludeDisabled, IncludePrefabs);
