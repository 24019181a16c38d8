//! Images, and the ways that they are laid on surfaces.

use dotwork_assets::blob;

/// An image and the way that it is laid on a surface.
#[blob]
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// Which of [`Material::images`](crate::Material::images) it shows.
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
    /// Whether a distant image is drawn from smaller copies, which are smoothed.
    pub mipmaps: bool,
    /// An exact filter for a distant image, in place of what `smooth` and `mipmaps` imply.
    pub min_filter: Option<MinFilter>,
}

impl ArchivedTexture {
    /// The filter that is used where the image is shown smaller than it is.
    pub fn effective_min_filter(&self) -> MinFilter {
        match self.min_filter.as_ref() {
            Some(ArchivedMinFilter::Nearest) => MinFilter::Nearest,
            Some(ArchivedMinFilter::Linear) => MinFilter::Linear,
            Some(ArchivedMinFilter::NearestMipmapNearest) => MinFilter::NearestMipmapNearest,
            Some(ArchivedMinFilter::LinearMipmapNearest) => MinFilter::LinearMipmapNearest,
            Some(ArchivedMinFilter::NearestMipmapLinear) => MinFilter::NearestMipmapLinear,
            Some(ArchivedMinFilter::LinearMipmapLinear) => MinFilter::LinearMipmapLinear,
            None if self.mipmaps => MinFilter::LinearMipmapLinear,
            None if self.smooth => MinFilter::Linear,
            None => MinFilter::Nearest,
        }
    }
}

/// Image 0, laid on as it is, repeating and smooth.
impl Default for Texture {
    fn default() -> Self {
        Self {
            image: 0,
            uv_set: 0,
            scale: [1.0; 2],
            rotation: 0.0,
            offset: [0.0; 2],
            wrap: [Wrap::Repeat; 2],
            smooth: true,
            mipmaps: true,
            min_filter: None,
        }
    }
}

/// The filter for an image that is shown smaller than it is. The names are glTF's.
#[blob]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MinFilter {
    /// The nearest pixel of the image itself.
    Nearest,
    /// A blend of four pixels of the image itself.
    Linear,
    /// The nearest pixel of the mipmap that fits best.
    NearestMipmapNearest,
    /// A blend of four pixels of the mipmap that fits best.
    LinearMipmapNearest,
    /// A blend of the nearest pixel in each of two mipmaps.
    NearestMipmapLinear,
    /// A blend of four pixels in each of two mipmaps.
    LinearMipmapLinear,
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

impl Image {
    /// An image with the contents of a file of this format.
    pub fn new(format: ImageFormat, bytes: impl Into<Vec<u8>>) -> Self {
        Self { format, bytes: bytes.into() }
    }
}

/// The encoding of an [`Image`].
#[blob]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
}
