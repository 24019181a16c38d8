//! The cameras in scene files.

use super::{FlyCamera, OrbitCamera};
use crate::bake::{Bake, Baker, TransformUsage, builtin};
use crate::ecs::{Component, Result};
use crate::scene::graphics::Camera;

impl Bake for OrbitCamera {
    fn bake(&self, baker: &mut Baker) -> Result {
        add_controller(*self, baker)
    }
}

impl Bake for FlyCamera {
    fn bake(&self, baker: &mut Baker) -> Result {
        add_controller(*self, baker)
    }
}

/// An object that does not describe its camera gets the default one.
fn add_controller(controller: impl Component, baker: &mut Baker) -> Result {
    let entity = baker.entity(TransformUsage::Dynamic);
    if baker.get::<builtin::Camera>(baker.object()).is_none() {
        baker.add(entity, Camera::default())?;
    }
    baker.add(entity, controller)
}
