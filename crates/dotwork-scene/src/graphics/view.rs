//! Cameras and lights.

use dotwork_describe::Describe;
use dotwork_ecs::Component;

/// A camera that looks along its entity's -Z, with +Y up.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// How space maps to the picture.
    pub projection: Projection,
    /// Width over height. Without it, the window decides.
    pub aspect_ratio: Option<f32>,
    /// The distance of the nearest thing drawn.
    pub near: f32,
    /// The distance of the farthest thing drawn, if there is a limit.
    pub far: Option<f32>,
}

/// How a camera maps space to the picture.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Distant things look smaller.
    Perspective {
        /// The angle from the bottom of the picture to the top, in radians.
        vertical_fov: f32,
    },
    /// Size does not depend on distance.
    Orthographic {
        /// The distance from the bottom of the picture to the top.
        height: f32,
    },
}

/// A light that shines along its entity's -Z, if it has a direction.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The shape of the light.
    pub kind: LightKind,
    /// Its colour.
    pub color: [f32; 3],
    /// Lux for a sun, and candela for the others.
    pub intensity: f32,
    /// The distance at which a point or spot light ends, if there is a limit.
    pub range: Option<f32>,
}

/// The shape of a light.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Parallel rays.
    Sun,
    /// Rays in every direction from a point.
    Point,
    /// A cone of rays from a point.
    Spot {
        /// The angle from the axis at which the light starts to fade, in radians.
        inner_angle: f32,
        /// The angle from the axis at which it ends, in radians.
        outer_angle: f32,
    },
}
