//! Carrying out a frame's plan on the device.

mod buffers;
mod copy;
mod images;
mod layouts;
mod lines;
mod material;
mod mesh;
mod programs;
mod targets;
mod wgsl;

use dotwork_graphics::{Color, DebugLine};
use dotwork_math::UVec2;
use wgpu::{LoadOp, Operations, StoreOp, TextureFormat};

use self::buffers::Buffers;
use self::copy::Copier;
use self::images::Images;
use self::layouts::Layouts;
use self::lines::Lines;
pub use self::material::LoadedMaterial;
pub use self::mesh::LoadedMesh;
use self::programs::{ProgramId, Programs, Variant};
use self::targets::{CameraTargets, Output, Passes};
use crate::assets::{Coverage, Part, SWEEP_PERIOD};
use crate::error::{Warning, Warnings};
use crate::frame::{Draw, FramePlan, Lighting, Uniforms};
use crate::gpu::Gpu;
use crate::scene::Scene;
use crate::settings::{Counters, Settings};

/// What a frame needs besides its plan.
pub struct Frame<'a> {
    pub uniforms: Uniforms,
    pub lighting: &'a Lighting,
    pub lines: &'a [DebugLine],
    pub background: Color,
    pub target: &'a wgpu::TextureView,
    pub origin: UVec2,
    pub size: UVec2,
}

pub struct Painter {
    gpu: Gpu,
    settings: Settings,
    layouts: Layouts,
    buffers: Buffers,
    images: Images,
    programs: Programs,
    copier: Copier,
    lines: Lines,
    passes: Passes,
    targets: Option<CameraTargets>,
    frames: u64,
}

impl Painter {
    pub fn new(gpu: &Gpu, settings: Settings) -> Self {
        let layouts = Layouts::new(gpu);
        Self {
            gpu: gpu.clone(),
            settings,
            buffers: Buffers::new(gpu, settings.buffer_limit),
            images: Images::new(gpu),
            programs: Programs::new(gpu, &layouts),
            copier: Copier::new(gpu, &layouts),
            lines: Lines::new(settings.buffer_limit),
            passes: Passes::new(gpu, &layouts, settings.shadow_map_size, 0),
            targets: None,
            frames: 0,
            layouts,
        }
    }

    /// Sends the instance data and the lists that the device does not have.
    pub fn upload(&mut self, scene: &mut Scene, plan: &mut FramePlan, counters: &mut Counters) {
        self.buffers.upload_blocks(&self.gpu, &self.layouts, scene, counters);
        if !std::mem::replace(&mut plan.is_uploaded, true) {
            self.buffers.upload_lists(&self.gpu, &plan.lists);
        }
    }

    pub fn paint(&mut self, frame: &Frame, plan: &FramePlan, warnings: &mut Warnings) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.paint_shadows(&mut encoder, frame, plan, warnings);
        self.paint_view(&mut encoder, frame, plan, warnings);
        self.gpu.queue.submit([encoder.finish()]);
        self.frames += 1;
        if self.frames.is_multiple_of(SWEEP_PERIOD) {
            self.images.loaded.sweep();
        }
    }

    fn paint_shadows(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        plan: &FramePlan,
        warnings: &mut Warnings,
    ) {
        let (size, maps) = (self.settings.shadow_map_size, plan.shadow_draws.len());
        if maps > self.passes.shadows.len() {
            self.passes = Passes::new(&self.gpu, &self.layouts, size, maps);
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

    fn paint_view(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        plan: &FramePlan,
        warnings: &mut Warnings,
    ) {
        use TextureFormat::{
            Bgra8UnormSrgb, Rg11b10Ufloat, Rgba8UnormSrgb, Rgba16Float, Rgba32Float,
        };
        let texture = frame.target.texture();
        let is_direct = matches!(texture.format(), Rgba8UnormSrgb | Bgra8UnormSrgb)
            && frame.size == UVec2::new(texture.width(), texture.height());
        let output = Output {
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
        // Lines go between the solid and the blended, so that they show through glass.
        let solid =
            plan.draws.partition_point(|draw| draw.part.material.coverage != Coverage::Blend);
        self.draw(&mut pass, &plan.draws[..solid], Some(output), warnings);
        self.lines.draw(&self.gpu, &self.layouts, &mut pass, output, frame.lines);
        self.draw(&mut pass, &plan.draws[solid..], Some(output), warnings);
        drop(pass);

        if let Some(picture) = &targets.intermediate {
            let takes_linear = texture.format().is_srgb()
                || matches!(texture.format(), Rgba16Float | Rgba32Float | Rg11b10Ufloat);
            let area = Some((frame.origin, frame.size));
            self.copier.copy(encoder, picture, frame.target, area, !takes_linear);
        }
        self.targets = Some(targets);
    }

    fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass,
        draws: &[Draw],
        output: Option<Output>,
        warnings: &mut Warnings,
    ) {
        let mut current = None;
        for draw in draws {
            let Part { geometry, material: entry } = &draw.part;
            let mesh = geometry.loaded.get_or_init(|| {
                let name = geometry.mesh.name.to_string();
                let loaded = LoadedMesh::new(&self.gpu, geometry.submesh());
                loaded.map_err(|reason| warnings.add(Warning::Mesh { name, reason })).ok()
            });
            let Some(mesh) = mesh else { continue };
            let material = entry.loaded.get_or_init(|| self.load_material(entry, warnings));

            let is_shaded = output.is_some() || entry.coverage != Coverage::Opaque;
            let (program, textures) = if is_shaded {
                (material.program, material.textures)
            } else {
                (ProgramId::STANDARD, 0)
            };
            let variant = Variant {
                program,
                output,
                coverage: entry.coverage,
                textures,
                is_unlit: output.is_some() && entry.source.surface.unlit,
                is_double_sided: entry.is_double_sided,
                is_mirrored: draw.key.is_mirrored,
                is_detailed: is_shaded
                    && (mesh.has_colors || textures != 0 || program != ProgramId::STANDARD),
            };
            if current.replace(variant) != Some(variant) {
                pass.set_pipeline(&self.programs.pipeline(variant, warnings));
            }
            pass.set_bind_group(1, &material.binding, &[]);
            pass.set_bind_group(2, &self.buffers.pages[draw.key.page].binding, &[]);
            // Not every device can start a draw at an instance other than 0, so the buffer is offset.
            let ids = self.buffers.lists[draw.list].slice(u64::from(draw.instances.start) * 4..);
            pass.set_vertex_buffer(0, ids);
            pass.set_vertex_buffer(1, mesh.vertices.slice(..));
            pass.set_vertex_buffer(2, mesh.details.slice(..));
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
