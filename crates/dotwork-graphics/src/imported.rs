//! What baking adds to a model's cameras and lamps, so that they fit into a scene.

use dotwork_ecs::Component;

/// Marks a [`Camera`](super::Camera) that came with a model, and says how the model got here.
///
/// Exporters often leave a camera in a model by accident. So an app shows such a camera only while
/// there is none without this component, and prefers the variants in their order. Remove the
/// component to make the camera one of the scene's own.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ModelCamera {
    /// The model was read as a scene.
    Scene,
    /// A scene placed the model.
    Placed,
    /// The model is a prefab, or a part of one.
    Prefab,
}

/// A factor for the intensity of the entity's [`Light`](super::Light), when it is drawn.
///
/// Baking gives it to the point and spot lights of a model that is lit in true units, which would
/// burn its surfaces to white. Where a bright sun dims all lights, the smaller factor counts.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct LampExposure(pub f32);
