//! The bakers of models' nodes and of the built-in authoring types.

mod convert;
mod detail;
mod renderer;

use std::collections::HashMap;
use std::sync::Arc;

use dotwork_ecs::{Failure, Result};
use dotwork_math::Aabb;
use dotwork_scene::Blob;
use dotwork_scene::graphics::{self, Image, Material, Mesh, Shader};

use crate::builtin::{Camera, Environment, Light, LodGroup, MaterialOverride, MeshRenderer};
use crate::{AssetPath, Bake, Baker, Baking, ModelNode, Phase, TransformUsage};

/// What one pass has converted, so that a mesh or image is laid out once however often it is used.
/// The addresses are those of the scene's data, which outlives the pass.
#[derive(Default)]
pub(crate) struct Cache {
    models: HashMap<usize, Model>,
    images: HashMap<usize, Blob<Image>>,
    textures: HashMap<AssetPath, Blob<Image>>,
    shaders: HashMap<AssetPath, Blob<Shader>>,
}

type Model = (Aabb, Blob<Mesh>, Arc<[Material]>);

pub(crate) fn install(baking: Baking) -> Baking {
    baking
        .authoring::<ModelNode>()
        .authoring::<MeshRenderer>()
        .authoring::<MaterialOverride>()
        .authoring::<Camera>()
        .authoring::<Light>()
        .authoring::<Environment>()
        .authoring::<LodGroup>()
        .system(Phase::Transform, detail::assign_detail_levels)
}

impl Bake for ModelNode {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        if let Some(mesh) = &self.mesh {
            let drawable = renderer::model(mesh, None, baker)?;
            let entity = baker.entity(TransformUsage::Renderable);
            baker.add(entity, drawable.components())?;
        }
        self.camera.map_or(Ok(()), |camera| add_camera(convert::camera(camera), baker))?;
        self.light.map_or(Ok(()), |light| add_light(light, baker))
    }
}

impl Bake for Environment {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        let Self { background, ambient, fog } = *self;
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, graphics::Environment { background, ambient, fog })
    }
}

impl Bake for Camera {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        if self.far.is_some_and(|far| far <= self.near) {
            return Err(Failure::new("`far` must be more than `near`"));
        }
        let layers = self
            .layers
            .as_ref()
            .map_or(u32::MAX, |layers| layers.iter().fold(0, |mask, layer| mask | 1 << layer));
        let lens = convert::camera(self.into());
        add_camera(graphics::Camera { layers, detail_bias: self.detail_bias, ..lens }, baker)
    }
}

impl Bake for Light {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        add_light((*self).into(), baker)
    }
}

fn add_camera(camera: graphics::Camera, baker: &mut Baker) -> Result<()> {
    let entity = baker.entity(TransformUsage::Dynamic);
    baker.add(entity, camera)
}

fn add_light(light: crate::assets::Light, baker: &mut Baker) -> Result<()> {
    let entity = baker.entity(TransformUsage::Renderable);
    baker.add(entity, convert::light(light))
}
