//! How surfaces look.

use dotwork_describe::Describe;
use dotwork_ecs::Component;

use crate::{Blob, blob};

/// A surface with its images, which are blobs of their own so that materials can share them.
#[derive(Describe, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Material {
    /// The factors and textures.
    pub surface: Blob<Surface>,
    /// The images that the textures show.
    pub images: Vec<Blob<Image>>,
}

/// Replaces properties of an entity's materials, for that entity alone.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfaceOverride {
    /// The base colour.
    pub color: Option<[f32; 4]>,
    /// How metallic it is.
    pub metallic: Option<f32>,
    /// How rough it is.
    pub roughness: Option<f32>,
    /// The light given off.
    pub emission: Option<[f32; 3]>,
}

/// A metallic-roughness surface. Each texture multiplies its factor.
#[blob]
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// The name in the model, or nothing.
    pub name: String,
    /// The base colour.
    pub color: [f32; 4],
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
    pub emission: [f32; 3],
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
impl Default for Surface {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: [1.0; 4],
            color_texture: None,
            metallic: 0.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emission: [0.0; 3],
            emission_texture: None,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
        }
    }
}

/// What a material's alpha does.
#[blob]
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
#[blob]
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// Which of [`Material::images`] it shows.
    pub image: u32,
    /// Which set of texture coordinates places it: 0 or 1.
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
#[blob]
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
#[blob]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// How `bytes` are encoded.
    pub format: ImageFormat,
    /// The contents of the image file.
    pub bytes: Vec<u8>,
}

/// The encoding of an [`Image`].
#[blob]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
}
