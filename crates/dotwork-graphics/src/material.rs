//! How surfaces look.

use std::sync::Arc;

use dotwork_assets::{Blob, BlobError, blob};
use dotwork_describe::Describe;
use dotwork_math::{Vec2, Vec3};

use crate::color::Color;
use crate::texture::{Image, Texture};

/// A surface with its images and shader, which are blobs of their own so that materials can share
/// them.
#[derive(Describe, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Material {
    /// The factors and textures.
    pub surface: Blob<Surface>,
    /// The images that the textures show.
    pub images: Vec<Blob<Image>>,
    /// Code that changes the surface, if it is not the standard one.
    pub shader: Option<Blob<Shader>>,
}

impl Material {
    /// A material with no images and the standard shading.
    ///
    /// # Errors
    /// If the surface is too large for a blob.
    pub fn new(surface: &Surface) -> Result<Self, BlobError> {
        Blob::new(surface).map(Self::from)
    }

    /// Adds the next of its [`images`](Self::images).
    ///
    /// # Errors
    /// If the value is beyond a blob's limits of size or depth.
    pub fn with_image(mut self, image: &Image) -> Result<Self, BlobError> {
        self.images.push(Blob::new(image)?);
        Ok(self)
    }

    /// Shades it with WGSL. Errors in the code are reported under `name`.
    ///
    /// # Errors
    /// If the value is beyond a blob's limits of size or depth.
    pub fn with_shader(mut self, name: &str, source: &str) -> Result<Self, BlobError> {
        self.shader = Some(Blob::new(&Shader { name: name.into(), source: source.into() })?);
        Ok(self)
    }
}

impl From<Blob<Surface>> for Material {
    fn from(surface: Blob<Surface>) -> Self {
        Self { surface, images: Vec::new(), shader: None }
    }
}

impl From<Material> for Arc<[Material]> {
    fn from(material: Material) -> Self {
        Arc::new([material])
    }
}

/// A user's WGSL.
#[blob]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    /// What error messages call it, such as the name of its file.
    pub name: String,
    /// The code.
    pub source: String,
}

/// A value that a [`Shader`] reads by name, and that an entity can override.
#[blob]
#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    /// A WGSL identifier.
    pub name: String,
    /// The material's own value, which also sets the type.
    pub value: PropertyValue,
}

impl Property {
    /// A property with a number, a vector or a colour as its value.
    pub fn new(name: &str, value: impl Into<PropertyValue>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

/// The value of a [`Property`].
#[blob]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PropertyValue {
    /// An `f32`.
    Float(f32),
    /// A `vec2f`.
    Vec2([f32; 2]),
    /// A `vec3f`.
    Vec3([f32; 3]),
    /// A `vec4f`, such as a colour.
    Vec4([f32; 4]),
}

impl PropertyValue {
    /// Its numbers, padded with zeros.
    #[inline(always)]
    pub const fn to_array(self) -> [f32; 4] {
        match self {
            Self::Float(x) => [x, 0.0, 0.0, 0.0],
            Self::Vec2([x, y]) => [x, y, 0.0, 0.0],
            Self::Vec3([x, y, z]) => [x, y, z, 0.0],
            Self::Vec4(all) => all,
        }
    }
}

macro_rules! property_values {
    ($($from:ty => $variant:ident $convert:expr;)*) => {$(
        impl From<$from> for PropertyValue {
            #[inline(always)]
            fn from(value: $from) -> Self {
                Self::$variant($convert(value))
            }
        }
    )*};
}

property_values! {
    f32 => Float f32::from;
    Vec2 => Vec2 Vec2::into;
    Vec3 => Vec3 Vec3::into;
    [f32; 4] => Vec4 std::convert::identity;
    Color => Vec4 Color::to_array;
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
    /// The values that the material's [`Shader`] reads.
    pub properties: Vec<Property>,
}

/// The default surface in a colour. It is blended if the colour is not opaque.
impl From<Color> for Surface {
    fn from(color: Color) -> Self {
        let alpha = if color.a < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        Self { color: color.to_array(), alpha, ..Self::default() }
    }
}

/// White, and neither shiny nor matt.
impl Default for Surface {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: [1.0; 4],
            color_texture: None,
            metallic: 0.0,
            roughness: 0.5,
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
            properties: Vec::new(),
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
