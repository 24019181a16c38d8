//! Meshes, materials, textures, cameras and lights as plain data, in glTF's units and conventions.

use std::fmt;
use std::sync::Arc;

pub use dotwork_scene::graphics::Color;

/// Triangles, in one part per material.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The name in the model, or nothing.
    pub name: String,
    /// The parts.
    pub primitives: Vec<Primitive>,
}

impl Mesh {
    /// How many triangles all the parts hold.
    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.triangles.len()).sum()
    }
}

/// Triangles of one material. Each list of vertex data is empty or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Primitive {
    /// Where each vertex is.
    pub positions: Vec<[f32; 3]>,
    /// Unit normals. Without them, shading is flat.
    pub normals: Vec<[f32; 3]>,
    /// Unit tangents, with the bitangent's sign last.
    pub tangents: Vec<[f32; 4]>,
    /// Two sets of texture coordinates, with the origin at the image's top left.
    pub uvs: [Vec<[f32; 2]>; 2],
    /// Linear vertex colours, which multiply the base colour.
    pub colors: Vec<[f32; 4]>,
    /// Indices into `positions`, anticlockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// How the surface looks.
    pub material: Arc<Material>,
}

/// A metallic-roughness surface. Each texture multiplies its factor.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The name in the model, or nothing.
    pub name: String,
    /// The base colour.
    pub color: Color,
    /// An sRGB image of the base colour.
    pub color_texture: Option<Texture>,
    /// From 0 for a non-metal to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1 for matt.
    pub roughness: f32,
    /// A linear image with roughness in green and metalness in blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// Normals in tangent space.
    pub normal_texture: Option<Texture>,
    /// Scales the X and Y of `normal_texture`.
    pub normal_scale: f32,
    /// A linear image with the share of ambient light in red.
    pub occlusion_texture: Option<Texture>,
    /// How much of `occlusion_texture` applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// The light given off, its strength included.
    pub emission: Color,
    /// An sRGB image of the light given off.
    pub emission_texture: Option<Texture>,
    /// What the base colour's alpha does.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, with no lighting.
    pub unlit: bool,
}

/// Plain matt white.
impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: Color::WHITE,
            color_texture: None,
            metallic: 0.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emission: Color::BLACK,
            emission_texture: None,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
        }
    }
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// The surface is absent where alpha is below this value.
    Cutout(f32),
    /// The surface is blended with what lies behind.
    Blend,
}

/// An image and the way that it is laid on a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// The image, which textures share.
    pub image: Arc<Image>,
    /// Which of [`Primitive::uvs`] places it: 0 or 1.
    pub uv_set: u8,
    /// Multiplies the coordinates, first.
    pub scale: [f32; 2],
    /// Turns the coordinates anticlockwise, in radians, second.
    pub rotation: f32,
    /// Is added to the coordinates, last.
    pub offset: [f32; 2],
    /// What lies beyond the edges, across and down.
    pub wrap: [Wrap; 2],
    /// Whether an enlarged image is smoothed, or shows its pixels.
    pub smooth: bool,
    /// Whether a distant image is drawn from smaller copies.
    pub mipmaps: bool,
}

/// What lies beyond the edge of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, flipped each time.
    Mirror,
    /// The pixel at the edge.
    Clamp,
}

/// An image, still compressed.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    /// How `bytes` are encoded.
    pub format: ImageFormat,
    /// The contents of the image file.
    pub bytes: Vec<u8>,
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({:?}, {} bytes)", self.format, self.bytes.len())
    }
}

/// The encoding of an [`Image`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
}

/// A camera that looks along its object's -Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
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
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// A light that shines along its object's -Z, if it has a direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The shape of the light.
    pub kind: LightKind,
    /// Its colour.
    pub color: Color,
    /// Lux for a sun, and candela for the others.
    pub intensity: f32,
    /// The distance at which a point or spot light ends, if there is a limit.
    pub range: Option<f32>,
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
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
