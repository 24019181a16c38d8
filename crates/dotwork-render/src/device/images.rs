//! Images and samplers on the device.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use dotwork_assets::Blob;
use dotwork_graphics::{ArchivedImageFormat, ArchivedTexture, ArchivedWrap, Image, MinFilter};
use dotwork_math::UVec2;
use image::RgbaImage;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, TextureFormat, TextureUsages};

use super::copy::Blitter;
use crate::assets::Cache;
use crate::gpu::{Gpu, texture};

/// The limit on an image's pixels, since the header of a tiny file can claim any size. This many
/// take 512 MiB once decoded.
const MAX_PIXELS: u64 = 1 << 27;

/// An image with its mipmaps, or why it cannot be decoded.
pub type LoadedImage = Result<wgpu::TextureView, String>;

pub struct Images {
    gpu: Gpu,
    /// Keyed by content hash, and by whether the image is sRGB.
    pub loaded: Cache<(u64, bool), LoadedImage>,
    samplers: HashMap<([AddressMode; 2], bool, MinFilter), wgpu::Sampler>,
    /// Stands in for a texture that a material lacks.
    pub blank: (wgpu::TextureView, wgpu::Sampler),
}

impl Images {
    pub fn new(gpu: &Gpu) -> Self {
        let white = RgbaImage::from_pixel(1, 1, image::Rgba([255; 4]));
        let white = upload(gpu, &white, false).create_view(&Default::default());
        let blank = (white, gpu.device.create_sampler(&Default::default()));
        Self { gpu: gpu.clone(), loaded: Cache::default(), samplers: HashMap::new(), blank }
    }

    pub fn load(
        &mut self,
        image: &Blob<Image>,
        is_srgb: bool,
        blitter: &mut Blitter,
    ) -> Arc<LoadedImage> {
        let gpu = &self.gpu;
        self.loaded.get_or((image.content_hash(), is_srgb), || {
            let pixels = decode(image, gpu.device.limits().max_texture_dimension_2d);
            Arc::new(pixels.map(|pixels| {
                let texture = upload(gpu, &pixels, is_srgb);
                fill_mipmaps(gpu, &texture, blitter);
                texture.create_view(&Default::default())
            }))
        })
    }

    pub fn sampler(&mut self, texture: &ArchivedTexture) -> wgpu::Sampler {
        let wrap = texture.wrap.each_ref().map(|wrap| match wrap {
            ArchivedWrap::Repeat => AddressMode::Repeat,
            ArchivedWrap::Mirror => AddressMode::MirrorRepeat,
            ArchivedWrap::Clamp => AddressMode::ClampToEdge,
        });
        let (smooth, min) = (texture.smooth, texture.effective_min_filter());
        let make = || {
            let (min_filter, mipmap_filter) = match min {
                MinFilter::Nearest => (FilterMode::Nearest, None),
                MinFilter::Linear => (FilterMode::Linear, None),
                MinFilter::NearestMipmapNearest => {
                    (FilterMode::Nearest, Some(MipmapFilterMode::Nearest))
                }
                MinFilter::LinearMipmapNearest => {
                    (FilterMode::Linear, Some(MipmapFilterMode::Nearest))
                }
                MinFilter::NearestMipmapLinear => {
                    (FilterMode::Nearest, Some(MipmapFilterMode::Linear))
                }
                MinFilter::LinearMipmapLinear => {
                    (FilterMode::Linear, Some(MipmapFilterMode::Linear))
                }
            };
            let is_all_linear = smooth && min == MinFilter::LinearMipmapLinear;
            let is_software = self.gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
            self.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wrap[0],
                address_mode_v: wrap[1],
                mag_filter: if smooth { FilterMode::Linear } else { FilterMode::Nearest },
                min_filter,
                mipmap_filter: mipmap_filter.unwrap_or(MipmapFilterMode::Nearest),
                // Without mipmaps, clamp the level to 0.25, which rounds to the base image. A clamp
                // of 0 would make the magnification filter always apply.
                lod_max_clamp: if mipmap_filter.is_some() { 32.0 } else { 0.25 },
                anisotropy_clamp: if is_all_linear && !is_software { 8 } else { 1 },
                ..Default::default()
            })
        };
        self.samplers.entry((wrap, smooth, min)).or_insert_with(make).clone()
    }
}

fn decode(image: &Blob<Image>, longest_side: u32) -> Result<RgbaImage, String> {
    let format = match image.format {
        ArchivedImageFormat::Png => image::ImageFormat::Png,
        ArchivedImageFormat::Jpeg => image::ImageFormat::Jpeg,
    };
    let header = image::ImageReader::with_format(Cursor::new(&*image.bytes), format);
    let (width, height) = header.into_dimensions().map_err(|error| error.to_string())?;
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!("it has {width}x{height} pixels, and may have {MAX_PIXELS} in all"));
    }
    let decoded = image::load_from_memory_with_format(&image.bytes, format);
    let pixels = decoded.map_err(|error| error.to_string())?.into_rgba8();
    let size = UVec2::from(pixels.dimensions());
    let fitted = size.min(UVec2::splat(longest_side));
    match size.min_element() {
        0 => Err("it has no pixels".into()),
        _ if fitted == size => Ok(pixels),
        _ => Ok(image::imageops::thumbnail(&pixels, fitted.x, fitted.y)),
    }
}

fn upload(gpu: &Gpu, pixels: &RgbaImage, is_srgb: bool) -> wgpu::Texture {
    let size = UVec2::from(pixels.dimensions());
    let format = if is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    let usage =
        TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT;
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: size.max_element().ilog2() + 1,
        ..texture("image", size, format, usage)
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.x * 4), ..Default::default() };
    gpu.queue.write_texture(texture.as_image_copy(), pixels, layout, texture.size());
    texture
}

/// Generates the mipmaps on the GPU, which averages in linear space, as an sRGB image needs.
fn fill_mipmaps(gpu: &Gpu, texture: &wgpu::Texture, blitter: &mut Blitter) {
    let level = |base_mip_level| {
        let one = wgpu::TextureViewDescriptor {
            base_mip_level,
            mip_level_count: Some(1),
            ..Default::default()
        };
        texture.create_view(&one)
    };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    for index in 1..texture.mip_level_count() {
        blitter.copy(&mut encoder, &level(index - 1), &level(index), None, false);
    }
    gpu.queue.submit([encoder.finish()]);
}
