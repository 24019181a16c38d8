//! Shader modules, and the pipelines that are made from them as draws need them.

use std::collections::HashMap;

use super::layouts::{Layouts, pipeline_layout};
use super::mesh::VERTEX_LAYOUTS;
use super::targets::{DEPTH_FORMAT, TargetFormat};
use super::wgsl::{ShaderError, ShaderText};
use crate::assets::{AlphaMode, CachedMaterial};
use crate::error::{Warning, Warnings};
use crate::gpu::Gpu;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShaderId(usize);

impl ShaderId {
    pub const STANDARD: Self = Self(0);
    /// Stands in for a shader that does not compile.
    const MAGENTA: Self = Self(1);
}

/// Everything that distinguishes one render pipeline from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub shader_id: ShaderId,
    /// `None` for a shadow map.
    pub output: Option<TargetFormat>,
    pub alpha_mode: AlphaMode,
    pub textures: u32,
    pub is_unlit: bool,
    pub is_double_sided: bool,
    pub is_mirrored: bool,
    /// Whether it reads the vertices' texture coordinates, colours and tangents.
    pub has_extras: bool,
}

struct Shader {
    name: String,
    text: String,
    module: Option<wgpu::ShaderModule>,
}

pub struct PipelineCache {
    gpu: Gpu,
    shaders: Vec<Shader>,
    ids: HashMap<(String, ShaderText), ShaderId>,
    pipelines: HashMap<PipelineKey, wgpu::RenderPipeline>,
    camera_layout: wgpu::PipelineLayout,
    shadow_layout: wgpu::PipelineLayout,
}

impl PipelineCache {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let magenta = "let glow = vec3f(1.0, 0.0, 1.0);
            return Surface(vec4f(glow, 1.0), 0.0, 1.0, glow, base.normal, 0.0);";
        let built_in = |(name, body): (&str, &str)| Shader {
            name: name.into(),
            text: ShaderText::built_in(body).text,
            module: None,
        };
        Self {
            gpu: gpu.clone(),
            shaders: [("standard", "return base;"), ("magenta", magenta)].map(built_in).into(),
            ids: HashMap::new(),
            pipelines: HashMap::new(),
            camera_layout: pipeline_layout(
                gpu,
                &[&layouts.camera, &layouts.material, &layouts.page],
            ),
            shadow_layout: pipeline_layout(
                gpu,
                &[&layouts.shadow, &layouts.material, &layouts.page],
            ),
        }
    }

    pub fn shader_for(&mut self, entry: &CachedMaterial, warnings: &mut Warnings) -> ShaderId {
        let Some(shader) = &entry.source.shader else { return ShaderId::STANDARD };
        let name = shader.name.to_string();
        let source =
            ShaderText::new(&shader.source, &entry.source.surface.properties, &entry.properties);
        source.and_then(|source| self.add(name.clone(), source)).unwrap_or_else(
            |ShaderError { line, reason }| {
                warnings.add(Warning::Shader { name, line, reason });
                ShaderId::MAGENTA
            },
        )
    }

    fn add(&mut self, name: String, source: ShaderText) -> Result<ShaderId, ShaderError> {
        let key = (name, source);
        if let Some(&id) = self.ids.get(&key) {
            return Ok(id);
        }
        key.1.check()?;
        let id = ShaderId(self.shaders.len());
        self.shaders.push(Shader { name: key.0.clone(), text: key.1.text.clone(), module: None });
        self.ids.insert(key, id);
        Ok(id)
    }

    pub fn pipeline(&mut self, key: PipelineKey, warnings: &mut Warnings) -> wgpu::RenderPipeline {
        if let Some(pipeline) = self.pipelines.get(&key) {
            return pipeline.clone();
        }
        let pipeline = match key.shader_id {
            ShaderId::STANDARD | ShaderId::MAGENTA => self.build(key),
            // Valid WGSL can still ask for what the pipeline does not have, such as a binding.
            ShaderId(index) => {
                self.gpu.clone().with_error_scopes(|| self.build(key)).unwrap_or_else(|error| {
                    let (name, reason) = (self.shaders[index].name.clone(), error.to_string());
                    warnings.add(Warning::Shader { name, line: None, reason });
                    self.pipeline(PipelineKey { shader_id: ShaderId::MAGENTA, ..key }, warnings)
                })
            }
        };
        self.pipelines.insert(key, pipeline.clone());
        pipeline
    }

    fn build(&mut self, key: PipelineKey) -> wgpu::RenderPipeline {
        let Shader { name, text, module } = &mut self.shaders[key.shader_id.0];
        let module = &*module.get_or_insert_with(|| self.gpu.shader(name, text));
        let is_blended = key.alpha_mode == AlphaMode::Blend;
        let compilation_options = wgpu::PipelineCompilationOptions {
            constants: &[
                ("DW_TEXTURES", key.textures.into()),
                ("DW_CUTOUT", (key.alpha_mode == AlphaMode::Cutout).into()),
                ("DW_BLEND", is_blended.into()),
                ("DW_UNLIT", key.is_unlit.into()),
            ],
            ..Default::default()
        };
        let fragment = match (key.output, key.alpha_mode) {
            (Some(_), _) => Some("dw_color_fragment"),
            (None, AlphaMode::Opaque) => None,
            (None, _) => Some("dw_shadow_fragment"),
        };
        let (vertex, buffers) = match (fragment, key.has_extras) {
            (None, _) => ("dw_depth_vertex", &VERTEX_LAYOUTS[..2]),
            (_, false) => ("dw_vertex", &VERTEX_LAYOUTS[..2]),
            (_, true) => ("dw_vertex_with_extras", &VERTEX_LAYOUTS[..]),
        };
        let target = key.output.map(|output| Some(output.color_target(is_blended)));
        let is_shadow = key.output.is_none();
        self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: Some(if is_shadow { &self.shadow_layout } else { &self.camera_layout }),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: compilation_options.clone(),
                buffers,
            },
            primitive: wgpu::PrimitiveState {
                front_face: if key.is_mirrored {
                    wgpu::FrontFace::Cw
                } else {
                    wgpu::FrontFace::Ccw
                },
                cull_mode: (!key.is_double_sided).then_some(wgpu::Face::Back),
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
            multisample: key.output.map(TargetFormat::multisample).unwrap_or_default(),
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
