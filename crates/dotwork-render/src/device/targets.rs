//! The textures that passes draw into.

use dotwork_math::UVec2;
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use super::FrameInputs;
use super::buffers::ResizableBuffer;
use super::layouts::Layouts;
use crate::frame::{MAX_CASCADES, Uniforms};
use crate::gpu::{Gpu, texture};

/// Depth is reversed, with 0 farthest, which spreads a float's precision evenly over distance.
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The format and sample count of the camera's colour target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TargetFormat {
    pub format: TextureFormat,
    pub samples: u32,
}

impl TargetFormat {
    pub fn color_target(self, is_blended: bool) -> wgpu::ColorTargetState {
        let blend = is_blended.then_some(wgpu::BlendState::ALPHA_BLENDING);
        wgpu::ColorTargetState { blend, ..self.format.into() }
    }

    pub fn multisample(self) -> wgpu::MultisampleState {
        wgpu::MultisampleState { count: self.samples, ..Default::default() }
    }
}

/// The camera's textures for pictures of one size.
pub struct CameraTargets {
    pub key: (UVec2, TargetFormat, bool),
    pub depth: wgpu::TextureView,
    pub samples: Option<wgpu::TextureView>,
    /// The frame is drawn here and then copied, if the real target cannot be drawn to directly.
    pub intermediate: Option<wgpu::TextureView>,
}

impl CameraTargets {
    pub fn new(gpu: &Gpu, key @ (size, output, is_direct): (UVec2, TargetFormat, bool)) -> Self {
        let make = |label, format, sample_count, usage| {
            let plain = texture(label, size, format, TextureUsages::RENDER_ATTACHMENT | usage);
            let texture =
                gpu.device.create_texture(&wgpu::TextureDescriptor { sample_count, ..plain });
            texture.create_view(&Default::default())
        };
        let (TargetFormat { format, samples }, unread) = (output, TextureUsages::empty());
        Self {
            key,
            depth: make("depth", DEPTH_FORMAT, samples, unread),
            samples: (samples > 1).then(|| make("samples", format, samples, unread)),
            intermediate: (!is_direct)
                .then(|| make("picture", format, 1, TextureUsages::TEXTURE_BINDING)),
        }
    }
}

/// The uniforms of the pass that draws one shadow map.
pub struct ShadowPassInputs {
    pub uniforms: wgpu::Buffer,
    pub binding: wgpu::BindGroup,
}

/// What the camera's pass reads.
pub struct CameraInputs {
    uniforms: wgpu::Buffer,
    shadow_maps: wgpu::TextureView,
    shadow_sampler: wgpu::Sampler,
    lights: ResizableBuffer,
    light_lists: ResizableBuffer,
    /// The bind group, with the buffers of lights and light lists that it was made for.
    bound: Option<([wgpu::Buffer; 2], wgpu::BindGroup)>,
}

impl CameraInputs {
    /// Uploads a frame's uniforms and lights.
    pub fn fill(&mut self, gpu: &Gpu, layouts: &Layouts, frame: &FrameInputs) -> &wgpu::BindGroup {
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&frame.uniforms));
        let limit = gpu.device.limits().max_storage_buffer_binding_size;
        let contents = [
            (&mut self.lights, bytemuck::cast_slice(&frame.lighting.lights)),
            (&mut self.light_lists, bytemuck::cast_slice(&frame.lighting.light_lists)),
        ];
        let usage = wgpu::BufferUsages::STORAGE;
        let [lights, lists] = contents.map(|(buffer, bytes)| buffer.fill(gpu, bytes, limit, usage));
        self.bound.take_if(|(buffers, _)| buffers.each_ref() != [lights, lists]);
        let (_, binding) = self.bound.get_or_insert_with(|| {
            let resources = [
                self.uniforms.as_entire_binding(),
                BindingResource::TextureView(&self.shadow_maps),
                BindingResource::Sampler(&self.shadow_sampler),
                lights.as_entire_binding(),
                lists.as_entire_binding(),
            ];
            ([lights.clone(), lists.clone()], gpu.bind(&layouts.camera, resources))
        });
        binding
    }
}

/// The sun's shadow maps, with the inputs of the passes that draw them and of the one that reads them.
pub struct PassResources {
    pub camera: CameraInputs,
    pub shadows: Vec<(ShadowPassInputs, wgpu::TextureView)>,
}

impl PassResources {
    pub fn new(gpu: &Gpu, layouts: &Layouts, map_size: u32, maps: usize) -> Self {
        let size = UVec2::splat(if maps == 0 { 1 } else { map_size });
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let mut descriptor = texture("shadow maps", size, DEPTH_FORMAT, usage);
        descriptor.size.depth_or_array_layers = maps.clamp(1, MAX_CASCADES) as u32;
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
        let uniforms =
            || gpu.buffer("frame", size_of::<Uniforms>() as u64, wgpu::BufferUsages::UNIFORM);
        let shadow = |layer| {
            let uniforms = uniforms();
            let binding = gpu.bind(&layouts.shadow, [uniforms.as_entire_binding()]);
            (
                ShadowPassInputs { uniforms, binding },
                view(wgpu::TextureViewDimension::D2, layer, Some(1)),
            )
        };
        Self {
            camera: CameraInputs {
                uniforms: uniforms(),
                shadow_maps: view(wgpu::TextureViewDimension::D2Array, 0, None),
                shadow_sampler: sampler,
                lights: ResizableBuffer::default(),
                light_lists: ResizableBuffer::default(),
                bound: None,
            },
            shadows: (0..maps as u32).map(shadow).collect(),
        }
    }
}
