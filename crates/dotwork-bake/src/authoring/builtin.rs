//! The authoring types that every [`Registry`](crate::Registry) starts with.

use dotwork_graphics::{self as graphics, Color};
use dotwork_macros::Authoring;

pub use crate::authoring::field::looks::{MeshSource, OverrideFile, Properties};
use crate::authoring::field::references::{AssetPath, ObjectRef};

/// Draws a mesh.
#[derive(Authoring, Clone, Debug)]
#[non_exhaustive]
pub struct MeshRenderer {
    /// The name of a shape, a model that has one mesh, or one mesh of a model as `FILE#NAME`.
    pub mesh: MeshSource,
    /// How its surface looks. Without it, a shape is white and a model's mesh has its own materials.
    pub material: Option<Material>,
    /// The layer that it is drawn in.
    #[authoring(default, range = 0..=31)]
    pub layer: u8,
    /// Whether it shades other things.
    #[authoring(default = true)]
    pub casts_shadows: bool,
    /// Whether other things shade it.
    #[authoring(default = true)]
    pub receives_shadows: bool,
}

/// A built-in mesh.
#[derive(Authoring, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// A cube.
    Cube,
    /// A sphere.
    Sphere,
    /// A capsule along Y.
    Capsule,
    /// A cylinder along Y.
    Cylinder,
    /// A square that faces +Y.
    Plane,
    /// A cone with its tip at +Y.
    Cone,
}

/// A metallic-roughness surface.
#[derive(Authoring, Clone, Debug, PartialEq)]
#[authoring(default)]
#[non_exhaustive]
pub struct Material {
    /// The base colour.
    pub color: Color,
    /// A PNG or JPEG image that multiplies the base colour.
    pub texture: Option<AssetPath>,
    /// From 0 for a non-metal to 1 for a metal.
    #[authoring(range = 0.0..=1.0)]
    pub metallic: f32,
    /// From 0 for a mirror to 1 for matt.
    #[authoring(range = 0.0..=1.0)]
    pub roughness: f32,
    /// The light that it gives off.
    pub emission: Color,
    /// What the base colour's alpha does.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, with no lighting.
    pub unlit: bool,
    /// A WGSL file that changes the surface.
    pub shader: Option<AssetPath>,
    /// The values that the shader reads, by name.
    pub properties: Properties,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Color::WHITE,
            texture: None,
            metallic: 0.0,
            roughness: 0.5,
            emission: Color::BLACK,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            shader: None,
            properties: Properties::default(),
        }
    }
}

/// What a material's alpha does.
#[derive(Authoring, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// The surface is absent where alpha is below this value.
    Cutout(#[authoring(range = 0.0..=1.0)] f32),
    /// The surface is blended with what lies behind.
    Blend,
}

/// A camera that looks along the object's -Z, with +Y up, as in glTF. Its entity is turned to face
/// the same way with its +Z.
#[derive(Authoring, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The angle from the bottom of the picture to the top, in degrees.
    #[authoring(default = 60.0, range = 0.01..180.0)]
    pub fov: f32,
    /// Makes the camera orthographic, showing this distance from the bottom to the top.
    #[authoring(range = 0.0001..)]
    pub orthographic_height: Option<f32>,
    /// The distance of the nearest thing drawn.
    #[authoring(default = 0.1, range = 0.0001..)]
    pub near: f32,
    /// The distance of the farthest thing drawn. Without it there is no limit.
    #[authoring(range = 0.0001..)]
    pub far: Option<f32>,
    /// The layers that it draws. Without it, it draws all.
    #[authoring(range = 0..=31)]
    pub layers: Option<Vec<u8>>,
    /// Multiplies the distances at which detail levels change.
    #[authoring(default = 1.0, range = 0.0001..)]
    pub detail_bias: f32,
}

impl From<&Camera> for graphics::Camera {
    fn from(camera: &Camera) -> Self {
        let projection = match camera.orthographic_height {
            Some(height) => graphics::Projection::Orthographic { height },
            None => graphics::Projection::Perspective { vertical_fov: camera.fov.to_radians() },
        };
        let mask = |layers: &Vec<u8>| layers.iter().fold(0, |mask, layer| mask | 1 << layer);
        let Camera { near, far, detail_bias, .. } = *camera;
        let layers = camera.layers.as_ref().map_or(u32::MAX, mask);
        Self { projection, aspect_ratio: None, near, far, layers, detail_bias }
    }
}

/// A light that shines along the object's -Z, if it has a direction. Its entity is then turned to
/// face the same way with its +Z.
#[derive(Authoring, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// The shape of the light.
    #[authoring(default = LightKind::Sun)]
    pub kind: LightKind,
    /// Its colour.
    #[authoring(default = Color::WHITE)]
    pub color: Color,
    /// Lux for a sun, and candela for the others. A sun of 3 makes matt white look white.
    #[authoring(default = 2.5, range = 0.0..)]
    pub intensity: f32,
    /// The distance at which a point or spot light ends. Without it there is no limit.
    #[authoring(range = 0.0..)]
    pub range: Option<f32>,
}

/// The shape of a light.
#[derive(Authoring, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays.
    Sun,
    /// Rays in every direction from a point.
    Point,
    /// A cone of rays from a point.
    Spot {
        /// The angle from the axis at which the light starts to fade, in degrees.
        #[authoring(default, range = 0.0..=90.0)]
        inner_angle: f32,
        /// The angle from the axis at which it ends, in degrees.
        #[authoring(default = 45.0, range = 0.0..=90.0)]
        outer_angle: f32,
    },
}

impl From<Light> for graphics::Light {
    fn from(Light { kind, color, intensity, range }: Light) -> Self {
        let kind = match kind {
            LightKind::Sun => graphics::LightKind::Sun,
            LightKind::Point => graphics::LightKind::Point,
            LightKind::Spot { inner_angle, outer_angle } => graphics::LightKind::Spot {
                inner_angle: inner_angle.to_radians(),
                outer_angle: outer_angle.to_radians(),
            },
        };
        Self { kind, color, intensity, range }
    }
}

/// The background, the ambient light and the fog.
#[derive(Authoring, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// What shows where nothing is drawn.
    #[authoring(default = graphics::Environment::default().background)]
    pub background: Color,
    /// The light that comes from all around.
    #[authoring(default = graphics::Environment::default().ambient)]
    pub ambient: Color,
    /// The distance at which things have faded into the background. Without it they never do.
    #[authoring(range = 0.0001..)]
    pub fog: Option<f32>,
}

/// Draws one of several objects, by their distance from the camera.
#[derive(Authoring, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LodGroup {
    /// The detail levels, nearest first. Each starts where the one before it ends.
    pub levels: Vec<LodLevel>,
}

/// One detail level.
#[derive(Authoring, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LodLevel {
    /// The object that is drawn, with its descendants.
    pub object: ObjectRef,
    /// The distance at which it ends. Without it there is no limit.
    #[authoring(range = 0.0..)]
    pub far: Option<f32>,
}

/// Changes properties of the material for this object alone.
#[derive(Authoring, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaterialOverride {
    /// A TOML file with any of the other fields, for many objects to share. Those written here win.
    pub file: Option<OverrideFile>,
    /// Replaces the base colour.
    pub color: Option<Color>,
    /// Replaces how metallic it is.
    #[authoring(range = 0.0..=1.0)]
    pub metallic: Option<f32>,
    /// Replaces how rough it is.
    #[authoring(range = 0.0..=1.0)]
    pub roughness: Option<f32>,
    /// Replaces the light that it gives off.
    pub emission: Option<Color>,
    /// Replaces properties of the material's shader, by name.
    #[authoring(default)]
    pub properties: Properties,
}
