//! The cameras in scene files.

use dotwork_bake::{Bake, Baker, ModelNode, TransformUsage, builtin};
use dotwork_ecs::{Component, Result};
use dotwork_graphics::Camera;

use crate::fly::FlyCamera;
use crate::orbit::OrbitCamera;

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
    let object = baker.object();
    let is_in_model = baker.get::<ModelNode>(object).is_some_and(|node| node.camera.is_some());
    if !is_in_model && baker.get::<builtin::Camera>(object).is_none() {
        baker.add(entity, Camera::default())?;
    }
    baker.add(entity, controller)
}
