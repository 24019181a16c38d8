//! Cameras, lights and the surroundings.

use dotwork_describe::Describe;
use dotwork_ecs::Component;

use crate::color::Color;

/// A camera that looks along its entity's +Z, with +Y up, so `look_at` aims it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// How space maps to the picture.
    pub projection: Projection,
    /// The width over height that a model asks for. A [`View`](super::View) follows its picture.
    pub aspect_ratio: Option<f32>,
    /// The distance of the nearest thing drawn.
    pub near: f32,
    /// The distance of the farthest thing drawn, if there is a limit.
    pub far: Option<f32>,
    /// A bit for each layer that it draws.
    pub layers: u32,
    /// Multiplies the distances at which detail levels change.
    pub detail_bias: f32,
}

/// A perspective camera of 60 degrees that sees every layer, from 0.1 outwards.
impl Default for Camera {
    fn default() -> Self {
        Self {
            projection: Projection::Perspective { vertical_fov: 60_f32.to_radians() },
            aspect_ratio: None,
            near: 0.1,
            far: None,
            layers: u32::MAX,
            detail_bias: 1.0,
        }
    }
}

/// What surrounds a scene. The first entity that has it counts; without one, the default does.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Environment {
    /// What shows where nothing is drawn.
    pub background: Color,
    /// The light that comes from all around.
    pub ambient: Color,
    /// The distance at which things have faded into the background, if they do.
    pub fog: Option<f32>,
}

/// A pale sky.
impl Default for Environment {
    fn default() -> Self {
        Self {
            background: Color::rgb(0.52, 0.66, 0.82),
            ambient: Color::rgb(0.33, 0.36, 0.42),
            fog: None,
        }
    }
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

/// A light that shines along its entity's +Z, if it has a direction.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The shape of the light.
    pub kind: LightKind,
    /// Its colour. The alpha is unused.
    pub color: Color,
    /// Lux for a sun, and candela for the others.
    pub intensity: f32,
    /// The distance at which a point or spot light ends, if there is a limit.
    pub range: Option<f32>,
}

impl Light {
    /// A light with no limit to its range.
    ///
    /// ```
    /// # use dotwork_graphics::*;
    /// let torch = Light { range: Some(9.0), ..Light::point(Color::hex(0xffb060), 40.0) };
    /// assert_eq!(torch.kind, LightKind::Point);
    /// ```
    pub const fn new(kind: LightKind, color: Color, intensity: f32) -> Self {
        Self { kind, color, intensity, range: None }
    }

    /// Parallel rays of so many lux.
    pub const fn sun(color: Color, intensity: f32) -> Self {
        Self::new(LightKind::Sun, color, intensity)
    }

    /// A lamp of so many candela.
    pub const fn point(color: Color, intensity: f32) -> Self {
        Self::new(LightKind::Point, color, intensity)
    }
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
