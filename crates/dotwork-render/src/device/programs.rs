//! Shader modules, and the pipelines that are made from them as draws need them.

use std::collections::HashMap;

use super::layouts::{Layouts, pipeline_layout};
use super::mesh::VERTEX_LAYOUTS;
use super::targets::{DEPTH_FORMAT, Output};
use super::wgsl::{ShaderError, ShaderText};
use crate::assets::{Coverage, MaterialEntry};
use crate::error::{Warning, Warnings};
use crate::gpu::Gpu;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ProgramId(usize);

impl ProgramId {
    pub const STANDARD: Self = Self(0);
    /// Stands in for a shader that does not compile.
    const MAGENTA: Self = Self(1);
}

/// All that tells one pipeline from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    pub program: ProgramId,
    /// `None` for a shadow map.
    pub output: Option<Output>,
    pub coverage: Coverage,
    pub textures: u32,
    pub is_unlit: bool,
    pub is_double_sided: bool,
    pub is_mirrored: bool,
    /// Whether it reads the vertices' coordinates, colours and tangents.
    pub is_detailed: bool,
}

struct Program {
    name: String,
    text: String,
    module: Option<wgpu::ShaderModule>,
}

pub struct Programs {
    gpu: Gpu,
    programs: Vec<Program>,
    ids: HashMap<(String, ShaderText), ProgramId>,
    pipelines: HashMap<Variant, wgpu::RenderPipeline>,
    camera_layout: wgpu::PipelineLayout,
    sun_layout: wgpu::PipelineLayout,
}

impl Programs {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let magenta = "let glow = vec3f(1.0, 0.0, 1.0);
            return Surface(vec4f(glow, 1.0), 0.0, 1.0, glow, base.normal, 0.0);";
        let program = |(name, body): (&str, &str)| Program {
            name: name.into(),
            text: ShaderText::built_in(body).text,
            module: None,
        };
        Self {
            gpu: gpu.clone(),
            programs: [("standard", "return base;"), ("magenta", magenta)].map(program).into(),
            ids: HashMap::new(),
            pipelines: HashMap::new(),
            camera_layout: pipeline_layout(
                gpu,
                &[&layouts.camera, &layouts.material, &layouts.page],
            ),
            sun_layout: pipeline_layout(gpu, &[&layouts.sun, &layouts.material, &layouts.page]),
        }
    }

    pub fn for_material(&mut self, entry: &MaterialEntry, warnings: &mut Warnings) -> ProgramId {
        let Some(shader) = &entry.source.shader else { return ProgramId::STANDARD };
        let name = shader.name.to_string();
        let source =
            ShaderText::new(&shader.source, &entry.source.surface.properties, &entry.properties);
        source.and_then(|source| self.add(name.clone(), source)).unwrap_or_else(
            |ShaderError { line, reason }| {
                warnings.add(Warning::Shader { name, line, reason });
                ProgramId::MAGENTA
            },
        )
    }

    fn add(&mut self, name: String, source: ShaderText) -> Result<ProgramId, ShaderError> {
        let key = (name, source);
        if let Some(&id) = self.ids.get(&key) {
            return Ok(id);
        }
        key.1.check()?;
        let id = ProgramId(self.programs.len());
        self.programs.push(Program { name: key.0.clone(), text: key.1.text.clone(), module: None });
        self.ids.insert(key, id);
        Ok(id)
    }

    pub fn pipeline(&mut self, variant: Variant, warnings: &mut Warnings) -> wgpu::RenderPipeline {
        if let Some(pipeline) = self.pipelines.get(&variant) {
            return pipeline.clone();
        }
        let pipeline = match variant.program {
            ProgramId::STANDARD | ProgramId::MAGENTA => self.build(variant),
            // Valid WGSL can still ask for what the pipeline does not have, such as a binding.
            ProgramId(index) => {
                self.gpu.clone().guarded(|| self.build(variant)).unwrap_or_else(|error| {
                    let (name, reason) = (self.programs[index].name.clone(), error.to_string());
                    warnings.add(Warning::Shader { name, line: None, reason });
                    self.pipeline(Variant { program: ProgramId::MAGENTA, ..variant }, warnings)
                })
            }
        };
        self.pipelines.insert(variant, pipeline.clone());
        pipeline
    }

    fn build(&mut self, variant: Variant) -> wgpu::RenderPipeline {
        let Program { name, text, module } = &mut self.programs[variant.program.0];
        let module = &*module.get_or_insert_with(|| self.gpu.shader(name, text));
        let is_blended = variant.coverage == Coverage::Blend;
        let compilation_options = wgpu::PipelineCompilationOptions {
            constants: &[
                ("DW_TEXTURES", variant.textures.into()),
                ("DW_CUTOUT", (variant.coverage == Coverage::Cutout).into()),
                ("DW_BLEND", is_blended.into()),
                ("DW_UNLIT", variant.is_unlit.into()),
            ],
            ..Default::default()
        };
        let fragment = match (variant.output, variant.coverage) {
            (Some(_), _) => Some("dw_color_fragment"),
            (None, Coverage::Opaque) => None,
            (None, _) => Some("dw_shadow_fragment"),
        };
        let (vertex, buffers) = match (fragment, variant.is_detailed) {
            (None, _) => ("dw_depth_vertex", &VERTEX_LAYOUTS[..2]),
            (_, false) => ("dw_plain_vertex", &VERTEX_LAYOUTS[..2]),
            (_, true) => ("dw_detailed_vertex", &VERTEX_LAYOUTS[..]),
        };
        let target = variant.output.map(|output| Some(output.color_target(is_blended)));
        let is_shadow = variant.output.is_none();
        self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: Some(if is_shadow { &self.sun_layout } else { &self.camera_layout }),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: compilation_options.clone(),
                buffers,
            },
            primitive: wgpu::PrimitiveState {
                front_face: if variant.is_mirrored {
                    wgpu::FrontFace::Cw
                } else {
                    wgpu::FrontFace::Ccw
                },
                cull_mode: (!variant.is_double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(is_shadow || !is_blended),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: wgpu::DepthBiasState {
                    slope_scale: if is_shadow { -1.0 } else { 0.0 },
                    ..Default::default()
                },
            }),
            multisample: variant.output.map(Output::multisample).unwrap_or_default(),
            fragment: fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options,
                targets: target.as_slice(),
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
