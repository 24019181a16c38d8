//! Drawing debug lines.

use std::collections::HashMap;

use dotwork_graphics::{Color, DebugLine};
use dotwork_math::Vec3;

use super::buffers::ResizableBuffer;
use super::layouts::{Layouts, pipeline_layout};
use super::targets::{DEPTH_FORMAT, TargetFormat};
use crate::gpu::Gpu;

const SOURCE: &str =
    concat!(include_str!("../shaders/common.wgsl"), include_str!("../shaders/lines.wgsl"));

/// The size of a line: two vertices, each with a position and a colour.
const LINE_BYTES: u64 = 56;

pub struct Lines {
    buffers: Vec<ResizableBuffer>,
    buffer_limit: u64,
    pipelines: HashMap<TargetFormat, wgpu::RenderPipeline>,
}

impl Lines {
    pub fn new(buffer_limit: u64) -> Self {
        Self { buffers: Vec::new(), buffer_limit, pipelines: HashMap::new() }
    }

    /// Draws the lines in the camera's pass. Its bind group must be set already.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        pass: &mut wgpu::RenderPass,
        output: TargetFormat,
        lines: &[DebugLine],
    ) {
        let vertex = |at: Vec3, Color { r, g, b, a }| [at.x, at.y, at.z, r, g, b, a];
        let batches = lines.chunks((self.buffer_limit / LINE_BYTES) as usize);
        self.buffers.resize_with(batches.len(), ResizableBuffer::default);
        for (batch, buffer) in batches.zip(&mut self.buffers) {
            let valid = batch.iter().filter(|line| line.from.is_finite() && line.to.is_finite());
            let vertices: Vec<_> = valid
                .flat_map(|line| [line.from, line.to].map(|end| vertex(end, line.color)))
                .collect();
            if vertices.is_empty() {
                continue;
            }
            let bytes = bytemuck::cast_slice(&vertices);
            let buffer = buffer.fill(gpu, bytes, self.buffer_limit, wgpu::BufferUsages::VERTEX);
            pass.set_pipeline(
                self.pipelines.entry(output).or_insert_with(|| pipeline(gpu, layouts, output)),
            );
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..vertices.len() as u32, 0..1);
        }
    }
}

fn pipeline(gpu: &Gpu, layouts: &Layouts, output: TargetFormat) -> wgpu::RenderPipeline {
    let module = &gpu.shader("lines", SOURCE);
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("lines"),
        layout: Some(&pipeline_layout(gpu, &[&layouts.camera])),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: LINE_BYTES / 2,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x4],
            })],
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::LineList,
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: output.multisample(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(output.color_target(true))],
        }),
        multiview_mask: None,
        cache: None,
    })
}
