//! The textures that passes draw into.

use dotwork_math::UVec2;
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use super::layouts::Layouts;
use crate::Gpu;
use crate::frame::{MOST_CASCADES, Uniforms};
use crate::gpu::texture;

/// Depth is reversed, with 0 farthest, which spreads a float's precision evenly over distance.
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// What the camera's pipelines write.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Output {
    pub format: TextureFormat,
    pub samples: u32,
}

impl Output {
    pub fn color_target(self, is_blended: bool) -> wgpu::ColorTargetState {
        let blend = is_blended.then_some(wgpu::BlendState::ALPHA_BLENDING);
        wgpu::ColorTargetState { blend, ..self.format.into() }
    }

    pub fn multisample(self) -> wgpu::MultisampleState {
        wgpu::MultisampleState { count: self.samples, ..Default::default() }
    }
}

/// The camera's textures for pictures of one size.
pub struct Canvas {
    pub key: (UVec2, Output, bool),
    pub depth: wgpu::TextureView,
    pub samples: Option<wgpu::TextureView>,
    /// Takes the picture on its way to a target that cannot be drawn to directly.
    pub detour: Option<wgpu::TextureView>,
}

impl Canvas {
    pub fn new(gpu: &Gpu, key @ (size, output, is_direct): (UVec2, Output, bool)) -> Self {
        let make = |label, format, sample_count, usage| {
            let plain = texture(label, size, format, TextureUsages::RENDER_ATTACHMENT | usage);
            let texture =
                gpu.device.create_texture(&wgpu::TextureDescriptor { sample_count, ..plain });
            texture.create_view(&Default::default())
        };
        let (Output { format, samples }, unread) = (output, TextureUsages::empty());
        Self {
            key,
            depth: make("depth", DEPTH_FORMAT, samples, unread),
            samples: (samples > 1).then(|| make("samples", format, samples, unread)),
            detour: (!is_direct)
                .then(|| make("picture", format, 1, TextureUsages::TEXTURE_BINDING)),
        }
    }
}

/// The uniforms of one pass.
pub struct PassInputs {
    pub uniforms: wgpu::Buffer,
    pub binding: wgpu::BindGroup,
}

/// The sun's shadow maps, with the inputs of the passes that draw them and of the one that reads them.
pub struct Passes {
    pub camera: PassInputs,
    pub shadows: Vec<(PassInputs, wgpu::TextureView)>,
}

impl Passes {
    pub fn new(gpu: &Gpu, layouts: &Layouts, map_size: u32, maps: usize) -> Self {
        let size = UVec2::splat(if maps == 0 { 1 } else { map_size });
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let mut descriptor = texture("shadow maps", size, DEPTH_FORMAT, usage);
        descriptor.size.depth_or_array_layers = maps.clamp(1, MOST_CASCADES) as u32;
        let texture = gpu.device.create_texture(&descriptor);
        let view = |dimension, base_array_layer, array_layer_count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count,
                ..Default::default()
            })
        };
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let inputs = |layout, more: &[BindingResource]| {
            let uniforms =
                gpu.buffer("frame", size_of::<Uniforms>() as u64, wgpu::BufferUsages::UNIFORM);
            let mut resources = vec![uniforms.as_entire_binding()];
            resources.extend_from_slice(more);
            PassInputs { binding: gpu.bind(layout, resources), uniforms }
        };
        let all = view(wgpu::TextureViewDimension::D2Array, 0, None);
        let shadow = |layer| {
            (inputs(&layouts.sun, &[]), view(wgpu::TextureViewDimension::D2, layer, Some(1)))
        };
        Self {
            camera: inputs(
                &layouts.camera,
                &[BindingResource::TextureView(&all), BindingResource::Sampler(&sampler)],
            ),
            shadows: (0..maps as u32).map(shadow).collect(),
        }
    }
}
