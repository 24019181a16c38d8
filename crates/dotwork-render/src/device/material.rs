//! Materials on the device.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use dotwork_graphics::{ArchivedAlpha, ArchivedPropertyValue, ArchivedSurface, ArchivedTexture};
use dotwork_math::sin_cos;
use wgpu::{BindingResource, BufferUsages};

use super::DeviceRenderer;
use super::images::LoadedImage;
use super::layouts::TEXTURES;
use super::pipelines::ShaderId;
use crate::assets::CachedMaterial;
use crate::error::{Warning, Warnings};

/// A blended surface casts a shadow where it is at least this opaque.
const BLENDED_SHADOW_CUTOFF: f32 = 0.5;

/// See `DwMaterial` in `shaders/surface.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialUniforms {
    color: [f32; 4],
    emission: [f32; 3],
    cutoff: f32,
    pbr: [f32; 4],
    uv_transforms: [[f32; 8]; TEXTURES],
}

pub struct LoadedMaterial {
    pub binding: wgpu::BindGroup,
    /// A bit mask of the texture slots that are in use.
    pub textures: u32,
    pub shader_id: ShaderId,
    /// Keeps its images in the cache, for other materials to share.
    _images: Vec<Arc<LoadedImage>>,
}

impl DeviceRenderer {
    pub(super) fn load_material(
        &mut self,
        entry: &CachedMaterial,
        warnings: &mut Warnings,
    ) -> LoadedMaterial {
        let (surface, images) = (&*entry.source.surface, &entry.source.images);
        let slots = [
            (&surface.color_texture, true),
            (&surface.metallic_roughness_texture, false),
            (&surface.normal_texture, false),
            (&surface.occlusion_texture, false),
            (&surface.emission_texture, true),
        ];
        let (mut uniforms, mut textures, mut held) = (MaterialUniforms::of(surface), 0, Vec::new());
        let mut bound = vec![self.images.blank.clone(); TEXTURES];
        for (slot, (texture, is_srgb)) in slots.into_iter().enumerate() {
            let Some(texture) = texture.as_ref() else {
                continue;
            };
            let mut warn = |reason| {
                warnings.add(Warning::Texture { material: surface.name.to_string(), reason })
            };
            let index = u32::from(texture.image);
            let Some(image) = images.get(index as usize) else {
                warn(format!("it uses image {index}, but has {} images", images.len()));
                continue;
            };
            let image = self.images.load(image, is_srgb, &mut self.blitter);
            match &*image {
                Ok(view) => {
                    bound[slot] = (view.clone(), self.images.sampler(texture));
                    uniforms.uv_transforms[slot] = uv_transform(texture);
                    textures |= 1 << slot;
                }
                Err(reason) => warn(format!("image {index} cannot be decoded: {reason}")),
            }
            held.push(image);
        }

        let mut values: Vec<_> = surface.properties.iter().map(|one| padded(&one.value)).collect();
        // A binding cannot be empty.
        values.push([0.0; 4]);
        let uniforms = self.gpu.buffer_of("material", &[uniforms], BufferUsages::UNIFORM);
        let values = self.gpu.buffer_of("properties", &values, BufferUsages::STORAGE);
        let pairs = bound.iter().flat_map(|(view, sampler)| {
            [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
        });
        let resources = [uniforms.as_entire_binding(), values.as_entire_binding()].into_iter();
        LoadedMaterial {
            binding: self.gpu.bind(&self.layouts.material, resources.chain(pairs)),
            textures,
            shader_id: self.pipelines.shader_for(entry, warnings),
            _images: held,
        }
    }
}

impl MaterialUniforms {
    fn of(surface: &ArchivedSurface) -> Self {
        let pbr =
            [surface.metallic, surface.roughness, surface.normal_scale, surface.occlusion_strength];
        Self {
            color: surface.color.map(f32::from),
            emission: surface.emission.map(f32::from),
            cutoff: match surface.alpha {
                ArchivedAlpha::Cutout(cutoff) => cutoff.into(),
                ArchivedAlpha::Opaque | ArchivedAlpha::Blend => BLENDED_SHADOW_CUTOFF,
            },
            pbr: pbr.map(f32::from),
            ..Self::zeroed()
        }
    }
}

fn uv_transform(texture: &ArchivedTexture) -> [f32; 8] {
    let ([x, y], [u, v]) = (texture.scale.map(f32::from), texture.offset.map(f32::from));
    let (sin, cos) = sin_cos(texture.rotation.into());
    [cos * x, sin * y, u, texture.uv_set.into(), -sin * x, cos * y, v, 0.0]
}

fn padded(value: &ArchivedPropertyValue) -> [f32; 4] {
    let numbers = match value {
        ArchivedPropertyValue::Float(one) => std::slice::from_ref(one),
        ArchivedPropertyValue::Vec2(all) => all,
        ArchivedPropertyValue::Vec3(all) => all,
        ArchivedPropertyValue::Vec4(all) => all,
    };
    std::array::from_fn(|at| numbers.get(at).map_or(0.0, |&number| number.into()))
}
