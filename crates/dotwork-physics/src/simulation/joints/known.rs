//! What the simulation knows of one joint, in plain values that a save can hold.

use dotwork_describe::Describe;
use dotwork_ecs::Entity;
use dotwork_math::{Vec3, atan2};

use crate::check::{self, Checked};
use crate::convert::Pose;
use crate::joint::{Joint, JointKind, JointState};

/// The last synchronised values of a joint.
#[derive(Describe, Clone, Copy, PartialEq)]
pub(crate) struct KnownJoint {
    pub settings: Joint,
    /// `to` and then `from`, so that Rapier's angles are those of `from` relative to `to`.
    pub ends: [JointEnd; 2],
    /// Whether its entity has a `JointState`.
    pub is_read: bool,
}

/// One end of a joint.
#[derive(Describe, Clone, Copy, PartialEq)]
pub(crate) struct JointEnd {
    pub mount: Mount,
    /// The anchor, with the joint's axis as its X. It is relative to the body or, if there is none,
    /// to the world.
    pub frame: Pose,
}

/// What an end of a joint is attached to.
#[derive(Describe, Clone, Copy, PartialEq)]
pub(crate) enum Mount {
    World,
    /// An entity with no body. It may have a collider.
    Bodiless(Entity),
    /// A kinematic or fixed body.
    Immovable(Entity),
    Dynamic(Entity),
}

impl Mount {
    pub fn entity(self) -> Option<Entity> {
        match self {
            Self::World => None,
            Self::Bodiless(entity) | Self::Immovable(entity) | Self::Dynamic(entity) => {
                Some(entity)
            }
        }
    }

    pub fn body(self) -> Option<Entity> {
        self.entity().filter(|_| !matches!(self, Self::Bodiless(_)))
    }

    pub fn is_dynamic(self) -> bool {
        matches!(self, Self::Dynamic(_))
    }
}

impl KnownJoint {
    pub fn mounts(&self) -> [Mount; 2] {
        self.ends.map(|end| end.mount)
    }

    /// Whether each step must find its load.
    pub fn is_measured(&self) -> bool {
        self.is_read || self.settings.break_force.is_some() || self.settings.break_torque.is_some()
    }

    /// Validates values that came from a save.
    pub fn check(&self) -> Checked {
        self.settings.check()?;
        let [to, from] = self.mounts();
        if to.entity() == from.entity() {
            return Err("both ends of a joint are on one body".into());
        }
        self.ends.iter().try_for_each(|end| check::stored_pose(end.frame))
    }

    /// Its angles and offset, if its frames have these poses in the world.
    pub fn state_at(&self, [to, from]: [Pose; 2]) -> JointState {
        let turn = (to.rotation.inverse() * from.rotation).to_array();
        // Of the two quaternions for a rotation, this one gives angles within ±π.
        let [x, y, z, w] = if turn[3] < 0.0 { turn.map(|part| -part) } else { turn };
        let gap = from.position - to.position;
        JointState {
            angle: 2.0 * atan2(x, w),
            swing: 2.0 * atan2((y * y + z * z).sqrt(), (x * x + w * w).sqrt()),
            offset: match self.settings.kind {
                JointKind::Slider => gap.dot(to.rotation * Vec3::X),
                _ => gap.length(),
            },
            ..JointState::default()
        }
    }
}
