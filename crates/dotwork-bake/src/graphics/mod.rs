//! The bakers of models' nodes and of the built-in authoring types.

mod detail;
mod renderer;

use std::collections::HashMap;
use std::sync::Arc;

use dotwork_ecs::{Failure, Result};
use dotwork_math::Aabb;
use dotwork_scene::Blob;
use dotwork_scene::graphics::{self, Image, ImageFormat, Material, Mesh, Shader};

use crate::builtin::{Camera, Environment, Light, LodGroup, MaterialOverride, MeshRenderer};
use crate::{AssetPath, Bake, Baker, Baking, ModelNode, Phase, TransformUsage};

/// What one pass has put in the store, so that a mesh or image is compared once however often it is used.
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
            let drawable = renderer::model(mesh, None, baker);
            let entity = baker.entity(TransformUsage::Renderable);
            baker.add(entity, drawable.components())?;
        }
        self.camera.map_or(Ok(()), |camera| add_camera(camera, baker))?;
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
        add_camera(self.into(), baker)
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

fn add_light(light: graphics::Light, baker: &mut Baker) -> Result<()> {
    let entity = baker.entity(TransformUsage::Renderable);
    baker.add(entity, light)
}

pub(crate) fn image_format(bytes: &[u8]) -> Option<ImageFormat> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some(ImageFormat::Png),
        [0xff, 0xd8, 0xff, ..] => Some(ImageFormat::Jpeg),
        _ => None,
    }
}
