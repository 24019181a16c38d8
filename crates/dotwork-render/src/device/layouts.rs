//! The bind group layouts of the shaders.

use wgpu::{BindingType, BufferBindingType, SamplerBindingType, TextureSampleType};

use crate::gpu::Gpu;

/// The number of texture slots in a material.
pub const TEXTURES: usize = 5;

pub struct Layouts {
    pub camera: wgpu::BindGroupLayout,
    /// For shadow passes: like `camera`, but without the lights and the shadow maps. A map cannot
    /// be read while it is being drawn.
    pub shadow: wgpu::BindGroupLayout,
    pub material: wgpu::BindGroupLayout,
    pub page: wgpu::BindGroupLayout,
    pub copy: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = |types: &[BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            };
            let entries = &(0..).zip(types).map(entry).collect::<Vec<_>>();
            gpu.device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let uniform = buffer(BufferBindingType::Uniform);
        let storage = buffer(BufferBindingType::Storage { read_only: true });
        let image = [
            texture(TextureSampleType::Float { filterable: true }, wgpu::TextureViewDimension::D2),
            BindingType::Sampler(SamplerBindingType::Filtering),
        ];
        Self {
            camera: layout(&[
                uniform,
                texture(TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array),
                BindingType::Sampler(SamplerBindingType::Comparison),
                storage,
                storage,
            ]),
            shadow: layout(&[uniform]),
            material: layout(&[&[uniform, storage][..], &image.repeat(TEXTURES)].concat()),
            page: layout(&[storage]),
            copy: layout(&image),
        }
    }
}

pub fn pipeline_layout(gpu: &Gpu, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
    gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &groups.iter().copied().map(Some).collect::<Vec<_>>(),
        immediate_size: 0,
    })
}
