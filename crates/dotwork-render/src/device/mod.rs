//! The GPU side of the renderer, which uploads data and records the passes of a [`FramePlan`].

mod buffers;
mod copy;
mod images;
mod layouts;
mod lines;
mod material;
mod mesh;
mod pipelines;
mod targets;
mod wgsl;

use dotwork_graphics::{Color, DebugLine};
use dotwork_math::UVec2;
use wgpu::{LoadOp, Operations, StoreOp, TextureFormat};

use self::buffers::Buffers;
use self::copy::Blitter;
use self::images::Images;
use self::layouts::Layouts;
use self::lines::Lines;
pub use self::material::LoadedMaterial;
pub use self::mesh::LoadedMesh;
use self::pipelines::{PipelineCache, PipelineKey, ShaderId};
use self::targets::{CameraTargets, PassResources, TargetFormat};
use crate::assets::{AlphaMode, DrawPart, SWEEP_PERIOD};
use crate::error::{Warning, Warnings};
use crate::frame::{Draw, FramePlan, Lighting, Uniforms};
use crate::gpu::Gpu;
use crate::scene::Scene;
use crate::settings::{Counters, Settings};

/// What a frame needs besides its plan.
pub struct FrameInputs<'a> {
    pub uniforms: Uniforms,
    pub lighting: &'a Lighting,
    pub lines: &'a [DebugLine],
    pub background: Color,
    pub target: &'a wgpu::TextureView,
    pub origin: UVec2,
    pub size: UVec2,
}

pub struct DeviceRenderer {
    gpu: Gpu,
    settings: Settings,
    layouts: Layouts,
    buffers: Buffers,
    images: Images,
    pipelines: PipelineCache,
    blitter: Blitter,
    lines: Lines,
    passes: PassResources,
    targets: Option<CameraTargets>,
    frames: u64,
}

impl DeviceRenderer {
    pub fn new(gpu: &Gpu, settings: Settings) -> Self {
        let layouts = Layouts::new(gpu);
        Self {
            gpu: gpu.clone(),
            settings,
            buffers: Buffers::new(gpu, settings.buffer_limit),
            images: Images::new(gpu),
            pipelines: PipelineCache::new(gpu, &layouts),
            blitter: Blitter::new(gpu, &layouts),
            lines: Lines::new(settings.buffer_limit),
            passes: PassResources::new(gpu, &layouts, settings.shadow_map_size, 0),
            targets: None,
            frames: 0,
            layouts,
        }
    }

    /// Uploads the instance data and the instance lists that have changed.
    pub fn upload(&mut self, scene: &mut Scene, plan: &mut FramePlan, counters: &mut Counters) {
        self.buffers.upload_blocks(&self.gpu, &self.layouts, scene, counters);
        if !std::mem::replace(&mut plan.is_uploaded, true) {
            self.buffers.upload_lists(&self.gpu, &plan.lists);
        }
    }

    pub fn draw_frame(&mut self, frame: &FrameInputs, plan: &FramePlan, warnings: &mut Warnings) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.draw_shadows(&mut encoder, frame, plan, warnings);
        self.draw_camera(&mut encoder, frame, plan, warnings);
        self.gpu.queue.submit([encoder.finish()]);
        self.frames += 1;
        if self.frames.is_multiple_of(SWEEP_PERIOD) {
            self.images.loaded.sweep();
        }
    }

    fn draw_shadows(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &FrameInputs,
        plan: &FramePlan,
        warnings: &mut Warnings,
    ) {
        let (size, maps) = (self.settings.shadow_map_size, plan.shadow_draws.len());
        if maps > self.passes.shadows.len() {
            self.passes = PassResources::new(&self.gpu, &self.layouts, size, maps);
        }
        for (index, draws) in plan.shadow_draws.iter().enumerate() {
            let (inputs, map) = &self.passes.shadows[index];
            let mut uniforms = frame.uniforms;
            uniforms.clip_from_eye = uniforms.cascades[index];
            self.gpu.queue.write_buffer(&inputs.uniforms, 0, bytemuck::bytes_of(&uniforms));
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("shadows"),
                depth_stencil_attachment: Some(cleared_depth(map, StoreOp::Store)),
                ..Default::default()
            });
            pass.set_bind_group(0, &inputs.binding, &[]);
            self.draw(&mut pass, draws, None, warnings);
        }
    }

    fn draw_camera(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &FrameInputs,
        plan: &FramePlan,
        warnings: &mut Warnings,
    ) {
        use TextureFormat::{
            Bgra8UnormSrgb, Rg11b10Ufloat, Rgba8UnormSrgb, Rgba16Float, Rgba32Float,
        };
        let texture = frame.target.texture();
        let is_direct = matches!(texture.format(), Rgba8UnormSrgb | Bgra8UnormSrgb)
            && frame.size == UVec2::new(texture.width(), texture.height());
        let output = TargetFormat {
            format: if is_direct { texture.format() } else { Rgba8UnormSrgb },
            samples: if self.settings.anti_aliasing { 4 } else { 1 },
        };
        let key = (frame.size, output, is_direct);
        let kept = self.targets.take().filter(|targets| targets.key == key);
        let targets = kept.unwrap_or_else(|| CameraTargets::new(&self.gpu, key));

        let inputs = self.passes.camera.fill(&self.gpu, &self.layouts, frame);
        let picture = targets.intermediate.as_ref().unwrap_or(frame.target);
        let [r, g, b, _] = frame.background.to_array().map(f64::from);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("camera"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: targets.samples.as_ref().unwrap_or(picture),
                depth_slice: None,
                resolve_target: targets.samples.as_ref().map(|_| picture),
                ops: Operations {
                    load: LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }),
                    store: if targets.samples.is_some() {
                        StoreOp::Discard
                    } else {
                        StoreOp::Store
                    },
                },
            })],
            depth_stencil_attachment: Some(cleared_depth(&targets.depth, StoreOp::Discard)),
            ..Default::default()
        });
        pass.set_bind_group(0, inputs, &[]);
        // Lines are drawn after opaque meshes and before blended ones, so that they show through
        // glass.
        let solid =
            plan.draws.partition_point(|draw| draw.part.material.alpha_mode != AlphaMode::Blend);
        self.draw(&mut pass, &plan.draws[..solid], Some(output), warnings);
        self.lines.draw(&self.gpu, &self.layouts, &mut pass, output, frame.lines);
        self.draw(&mut pass, &plan.draws[solid..], Some(output), warnings);
        drop(pass);

        if let Some(picture) = &targets.intermediate {
            let is_linear_target = texture.format().is_srgb()
                || matches!(texture.format(), Rgba16Float | Rgba32Float | Rg11b10Ufloat);
            let area = Some((frame.origin, frame.size));
            self.blitter.copy(encoder, picture, frame.target, area, !is_linear_target);
        }
        self.targets = Some(targets);
    }

    fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass,
        draws: &[Draw],
        output: Option<TargetFormat>,
        warnings: &mut Warnings,
    ) {
        let mut current = None;
        for draw in draws {
            let DrawPart { geometry, material: entry } = &draw.part;
            let mesh = geometry.loaded.get_or_init(|| {
                let name = geometry.mesh.name.to_string();
                let loaded = LoadedMesh::new(&self.gpu, geometry.submesh());
                loaded.map_err(|reason| warnings.add(Warning::Mesh { name, reason })).ok()
            });
            let Some(mesh) = mesh else { continue };
            let material = entry.loaded.get_or_init(|| self.load_material(entry, warnings));

            let needs_material = output.is_some() || entry.alpha_mode != AlphaMode::Opaque;
            let (shader_id, textures) = if needs_material {
                (material.shader_id, material.textures)
            } else {
                (ShaderId::STANDARD, 0)
            };
            let key = PipelineKey {
                shader_id,
                output,
                alpha_mode: entry.alpha_mode,
                textures,
                is_unlit: output.is_some() && entry.source.surface.unlit,
                is_double_sided: entry.is_double_sided,
                is_mirrored: draw.key.is_mirrored,
                has_extras: needs_material
                    && (mesh.has_colors || textures != 0 || shader_id != ShaderId::STANDARD),
            };
            if current.replace(key) != Some(key) {
                pass.set_pipeline(&self.pipelines.pipeline(key, warnings));
            }
            pass.set_bind_group(1, &material.binding, &[]);
            pass.set_bind_group(2, &self.buffers.pages[draw.key.page].binding, &[]);
            // Not every device can start a draw at an instance other than 0, so the buffer is offset.
            let ids = self.buffers.lists[draw.list].slice(u64::from(draw.instances.start) * 4..);
            pass.set_vertex_buffer(0, ids);
            pass.set_vertex_buffer(1, mesh.vertices.slice(..));
            pass.set_vertex_buffer(2, mesh.extras.slice(..));
            pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..mesh.index_count, 0, 0..draw.instances.len() as u32);
        }
    }
}

fn cleared_depth(
    view: &wgpu::TextureView,
    store: StoreOp,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(Operations { load: LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
