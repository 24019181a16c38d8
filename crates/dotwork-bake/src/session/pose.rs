//! An object's transform, in a form that splits into a local transform and a post-transform exactly.

use dotwork_graphics::FacesBackward;
use dotwork_math::{Affine3, Mat3, Quat, Vec3};
use dotwork_transform::{LocalTransform, PostTransform};

use crate::authoring::object::Object;

/// Stretches, then rotates, then translates. The stretch holds all scale and shear.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    position: Vec3,
    rotation: Quat,
    stretch: Mat3,
}

impl Pose {
    pub(super) const IDENTITY: Self =
        Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, stretch: Mat3::IDENTITY };
    const HALF_TURN: Self = Self { rotation: FacesBackward::HALF_TURN, ..Self::IDENTITY };

    /// The same position, facing the other way if `is_turned`.
    pub(super) fn turned_if(self, is_turned: bool) -> Self {
        if is_turned { self.then(&Self::HALF_TURN) } else { self }
    }

    /// The same pose in the world, under a parent that faces the other way if `is_turned`.
    pub(super) fn under_turned_if(self, is_turned: bool) -> Self {
        if is_turned { Self::HALF_TURN.then(&self) } else { self }
    }

    /// Relative to the object's parent.
    pub(super) fn local(object: &Object) -> Self {
        let stretch = Mat3::from_diagonal(object.scale);
        Self { position: object.position, rotation: object.rotation, stretch }
    }

    /// The pose of a child, given its pose `local` relative to this one.
    pub(super) fn then(&self, local: &Self) -> Self {
        let stretch = match self.uniform_scale() {
            Some(scale) => local.stretch * scale,
            None => {
                let turn = local.rotation.to_mat3();
                turn.transpose() * self.stretch * turn * local.stretch
            }
        };
        let position = self.position + self.rotation * (self.stretch * local.position);
        Self { position, rotation: self.rotation * local.rotation, stretch }
    }

    pub(crate) fn matrix(&self) -> Affine3 {
        Affine3::from_mat3_translation(self.rotation.to_mat3() * self.stretch, self.position)
    }

    /// A scale that is not uniform goes, whole, into the post-transform.
    pub(super) fn split(&self) -> (LocalTransform, Option<PostTransform>) {
        let (Self { position, rotation, stretch }, scale) = (*self, self.uniform_scale());
        let post = scale.is_none().then(|| PostTransform(Affine3::from_mat3(stretch)));
        (LocalTransform { position, rotation, scale: scale.unwrap_or(1.0) }, post)
    }

    /// Compares bits, since 0.0 and -0.0 give different bytes in a baked file.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let bits = |pose: &Self| {
            let position = pose.position.to_array().map(f32::to_bits);
            let stretch = pose.stretch.to_cols_array().map(f32::to_bits);
            (position, pose.rotation.to_array().map(f32::to_bits), stretch)
        };
        bits(self) == bits(other)
    }

    fn uniform_scale(&self) -> Option<f32> {
        let scale = self.stretch.x_axis.x;
        (self.stretch == Mat3::from_diagonal(Vec3::splat(scale))).then_some(scale)
    }
}
