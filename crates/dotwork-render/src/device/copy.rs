//! Blits one texture onto another, for mipmaps and for targets that cannot be drawn to directly.

use std::collections::HashMap;

use dotwork_math::UVec2;
use wgpu::{BindingResource, TextureFormat};

use super::layouts::{Layouts, pipeline_layout};
use crate::gpu::Gpu;

pub struct Blitter {
    gpu: Gpu,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    pipelines: HashMap<(TextureFormat, bool), wgpu::RenderPipeline>,
}

impl Blitter {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let module = gpu.shader("copy", include_str!("../shaders/copy.wgsl"));
        let layout = layouts.copy.clone();
        Self { gpu: gpu.clone(), module, layout, sampler, pipelines: HashMap::new() }
    }

    /// Stretches `from` over `area` of `to`, given as an origin and a size, or over all of `to`.
    /// With `encodes_srgb`, the shader applies the sRGB transfer function.
    pub fn copy(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::TextureView,
        to: &wgpu::TextureView,
        area: Option<(UVec2, UVec2)>,
        encodes_srgb: bool,
    ) {
        let (gpu, module, format) = (&self.gpu, &self.module, to.texture().format());
        let pipeline = self.pipelines.entry((format, encodes_srgb)).or_insert_with(|| {
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("copy"),
                layout: Some(&pipeline_layout(gpu, &[&self.layout])),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(if encodes_srgb { "as_srgb" } else { "as_it_is" }),
                    compilation_options: Default::default(),
                    targets: &[Some(format.into())],
                }),
                multiview_mask: None,
                cache: None,
            })
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("copy"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: to,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        if let Some((origin, size)) = area {
            pass.set_viewport(
                origin.x as f32,
                origin.y as f32,
                size.x as f32,
                size.y as f32,
                0.0,
                1.0,
            );
            pass.set_scissor_rect(origin.x, origin.y, size.x, size.y);
        }
        let resources =
            [BindingResource::TextureView(from), BindingResource::Sampler(&self.sampler)];
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &gpu.bind(&self.layout, resources), &[]);
        pass.draw(0..3, 0..1);
    }
}
