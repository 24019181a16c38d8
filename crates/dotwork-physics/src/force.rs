//! Forces that last.

use dotwork_ecs::{Component, Entity};
use dotwork_math::Vec3;
use rapier3d::prelude as rapier;

use crate::check::{self, Checked};
use crate::convert::{Pose, from_vector};
use crate::simulation::Push;

/// A force and a torque that act on this entity's dynamic [`Body`](crate::Body) in every step, until
/// you change, disable or remove them. Unless both are zero, they keep the body awake.
///
/// ```
/// # use dotwork_math::{Vec3, vec3};
/// # use dotwork_physics::Force;
/// let wind = Force::linear(3.0 * Vec3::X);
/// let thruster = Force { point: Some(vec3(1.0, 0.0, -2.0)), is_local: true, ..Force::linear(Vec3::Z) };
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(enableable)]
pub struct Force {
    /// The force, in newtons.
    pub linear: Vec3,
    /// The torque, in newton metres.
    pub angular: Vec3,
    /// Where the force acts, in metres from the entity's origin along its own axes. `None` stands for
    /// the centre of mass.
    pub point: Option<Vec3>,
    /// Whether `linear` and `angular` turn with the body. If not, they are in world space.
    pub is_local: bool,
}

impl Force {
    /// A force in world space, through the centre of mass.
    #[inline(always)]
    pub const fn linear(linear: Vec3) -> Self {
        Self { linear, angular: Vec3::ZERO, point: None, is_local: false }
    }

    pub(crate) fn check(&self) -> Checked {
        check::vector("`Force.linear`", self.linear)?;
        check::vector("`Force.angular`", self.angular)?;
        check::vector("`Force.point`", self.point.unwrap_or_default())
    }

    /// What it does to a body in the coming step.
    pub(crate) fn to_push(self, entity: Entity, body: &rapier::RigidBody) -> Push {
        let rotation = Pose::from_rapier(body.position()).rotation;
        let [force, torque] =
            [self.linear, self.angular].map(|it| if self.is_local { rotation * it } else { it });
        let center = from_vector(body.local_center_of_mass());
        let arm = self.point.map_or(Vec3::ZERO, |point| rotation * (point - center));
        Push { body: entity, force, torque: torque + arm.cross(force), wakes: true }
    }
}

#[cfg(feature = "bake")]
pub(crate) mod bake {
    use dotwork_bake::{Authoring, Bake, Baker, TransformUsage};
    use dotwork_ecs::{Failure, Result};
    use dotwork_math::{Vec3, decompose_affine};

    use super::Force;
    use crate::bake::BodyAuthoring;

    /// A force and a torque that act on the object's body in every step.
    #[derive(Authoring)]
    #[authoring(name = "Force")]
    pub(crate) struct ForceAuthoring {
        /// The force, in newtons.
        #[authoring(default)]
        linear: Vec3,
        /// The torque, in newton metres.
        #[authoring(default)]
        angular: Vec3,
        /// Where the force acts, in the object's space. The default is the centre of mass.
        point: Option<Vec3>,
        /// Whether the force and the torque turn with the body.
        #[authoring(default)]
        is_local: bool,
    }

    impl Bake for ForceAuthoring {
        fn bake(&self, baker: &mut Baker) -> Result {
            let (Self { linear, angular, point, is_local }, object) = (self, baker.object());
            if baker.get::<BodyAuthoring>(object).is_none() {
                return Err(Failure::new("a `Force` needs a `Body` on the same object"));
            }
            let point = point.map(|it| it * decompose_affine(&baker.world_matrix(object)).2);
            let force = Force { linear: *linear, angular: *angular, point, is_local: *is_local };
            force.check().map_err(Failure::new)?;
            let entity = baker.entity(TransformUsage::None);
            baker.add(entity, force)
        }
    }
}
