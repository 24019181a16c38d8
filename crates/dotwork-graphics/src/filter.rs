//! How a texture is filtered where it is shown smaller than it is.
//!
//! The two flags of a [`Texture`] imply three of the six filters. Any other choice is stored as a
//! property of the surface, under a name that shaders may not use, because the layout of a texture
//! is fixed by the files that hold one.

use super::{ArchivedPropertyValue, ArchivedSurface, ArchivedTexture, Property, Surface, Texture};

/// One of the textures of a [`Surface`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureSlot {
    /// [`Surface::color_texture`].
    Color,
    /// [`Surface::metallic_roughness_texture`].
    MetallicRoughness,
    /// [`Surface::normal_texture`].
    Normal,
    /// [`Surface::occlusion_texture`].
    Occlusion,
    /// [`Surface::emission_texture`].
    Emission,
}

impl TextureSlot {
    /// The name of the property that holds its filter.
    fn property(self) -> &'static str {
        match self {
            Self::Color => "dw_color_filter",
            Self::MetallicRoughness => "dw_metallic_roughness_filter",
            Self::Normal => "dw_normal_filter",
            Self::Occlusion => "dw_occlusion_filter",
            Self::Emission => "dw_emission_filter",
        }
    }
}

/// The filter for an image that is shown smaller than it is. The names and numbers are glTF's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MinFilter {
    /// The nearest pixel of the image itself.
    Nearest = 9728,
    /// A blend of four pixels of the image itself.
    Linear = 9729,
    /// The nearest pixel of the mipmap that fits best.
    NearestMipmapNearest = 9984,
    /// A blend of four pixels of the mipmap that fits best.
    LinearMipmapNearest = 9985,
    /// A blend of the nearest pixel in each of two mipmaps.
    NearestMipmapLinear = 9986,
    /// A blend of four pixels in each of two mipmaps.
    LinearMipmapLinear = 9987,
}

impl MinFilter {
    const ALL: [Self; 6] = [
        Self::Nearest,
        Self::Linear,
        Self::NearestMipmapNearest,
        Self::LinearMipmapNearest,
        Self::NearestMipmapLinear,
        Self::LinearMipmapLinear,
    ];

    /// The filter of a texture that has these flags and no property.
    fn implied(smooth: bool, mipmaps: bool) -> Self {
        match (smooth, mipmaps) {
            (_, true) => Self::LinearMipmapLinear,
            (true, false) => Self::Linear,
            (false, false) => Self::Nearest,
        }
    }

    fn number(self) -> f32 {
        f32::from(self as u16)
    }
}

impl Surface {
    /// Sets or removes one of the textures.
    pub fn texture_mut(&mut self, slot: TextureSlot) -> &mut Option<Texture> {
        match slot {
            TextureSlot::Color => &mut self.color_texture,
            TextureSlot::MetallicRoughness => &mut self.metallic_roughness_texture,
            TextureSlot::Normal => &mut self.normal_texture,
            TextureSlot::Occlusion => &mut self.occlusion_texture,
            TextureSlot::Emission => &mut self.emission_texture,
        }
    }

    /// Chooses the filter for one of its textures, if it has that texture. Call it after you have
    /// set the texture's `smooth` and the surface's `properties`, to which it may add one.
    ///
    /// ```
    /// # use dotwork_graphics::*;
    /// let pixel_art = Texture { smooth: false, ..Texture::default() };
    /// let mut surface = Surface { color_texture: Some(pixel_art), ..Surface::default() };
    /// surface.set_min_filter(TextureSlot::Color, MinFilter::NearestMipmapLinear);
    /// let stored = Material::new(&surface)?.surface;
    /// assert_eq!(stored.min_filter(TextureSlot::Color), Some(MinFilter::NearestMipmapLinear));
    /// # Ok::<(), dotwork_assets::BlobError>(())
    /// ```
    pub fn set_min_filter(&mut self, slot: TextureSlot, filter: MinFilter) {
        self.properties.retain(|property| property.name != slot.property());
        let Some(texture) = self.texture_mut(slot) else { return };
        texture.mipmaps = !matches!(filter, MinFilter::Nearest | MinFilter::Linear);
        if filter != MinFilter::implied(texture.smooth, texture.mipmaps) {
            self.properties.push(Property::new(slot.property(), filter.number()));
        }
    }
}

impl ArchivedSurface {
    /// One of its textures.
    pub fn texture(&self, slot: TextureSlot) -> Option<&ArchivedTexture> {
        match slot {
            TextureSlot::Color => self.color_texture.as_ref(),
            TextureSlot::MetallicRoughness => self.metallic_roughness_texture.as_ref(),
            TextureSlot::Normal => self.normal_texture.as_ref(),
            TextureSlot::Occlusion => self.occlusion_texture.as_ref(),
            TextureSlot::Emission => self.emission_texture.as_ref(),
        }
    }

    /// The filter for one of its textures, if it has that texture.
    pub fn min_filter(&self, slot: TextureSlot) -> Option<MinFilter> {
        let texture = self.texture(slot)?;
        let property = self.properties.iter().find(|property| property.name == slot.property());
        let chosen = property.and_then(|property| match property.value {
            ArchivedPropertyValue::Float(number) => {
                MinFilter::ALL.into_iter().find(|filter| filter.number() == f32::from(number))
            }
            _ => None,
        });
        Some(chosen.unwrap_or(MinFilter::implied(texture.smooth, texture.mipmaps)))
    }
}
