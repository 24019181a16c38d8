//! The bakers of models' nodes and of the built-in authoring types.

mod convert;
mod detail;
mod shapes;

use std::collections::HashMap;
use std::sync::Arc;

use dotwork_ecs::{Failure, Result};
use dotwork_scene::Blob;
use dotwork_scene::graphics::{self, Image, ImageFormat, LocalBounds, Mesh, MeshInstance};

use crate::builtin::{Camera, Light, LodGroup, MaterialOverride, MeshRenderer};
use crate::wording::quote;
use crate::{AssetPath, Bake, Baker, Baking, ModelNode, Phase, TransformUsage};

/// What one pass has converted, so that a mesh or image is laid out once however often it is used.
/// The addresses are those of the scene's data, which outlives the pass.
#[derive(Default)]
pub(crate) struct Cache {
    models: HashMap<usize, (MeshInstance, LocalBounds)>,
    images: HashMap<usize, Blob<Image>>,
    shapes: HashMap<u8, (Blob<Mesh>, LocalBounds)>,
    textures: HashMap<AssetPath, Blob<Image>>,
}

pub(crate) fn install(baking: Baking) -> Baking {
    baking
        .authoring::<ModelNode>()
        .authoring::<MeshRenderer>()
        .authoring::<MaterialOverride>()
        .authoring::<Camera>()
        .authoring::<Light>()
        .authoring::<LodGroup>()
        .system(Phase::Transform, detail::assign_detail_levels)
}

impl Bake for ModelNode {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        if let Some(mesh) = &self.mesh {
            let address = Arc::as_ptr(mesh).addr();
            if !baker.assets.graphics.models.contains_key(&address) {
                let blob = baker.blobs().insert(&convert::mesh(mesh))?;
                let parts = mesh.primitives.iter();
                let materials = parts.map(|part| convert::material(&part.material, baker.assets));
                let materials = materials.collect::<Result<Vec<_>>>()?;
                let bounds = LocalBounds(blob.bounds());
                let drawn = (MeshInstance::new(blob, materials), bounds);
                baker.assets.graphics.models.insert(address, drawn);
            }
            let entity = baker.entity(TransformUsage::Renderable);
            baker.add(entity, baker.assets.graphics.models[&address].clone())?;
        }
        self.camera.map_or(Ok(()), |camera| add_camera(camera, baker))?;
        self.light.map_or(Ok(()), |light| add_light(light, baker))
    }
}

impl Bake for MeshRenderer {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        let shape = self.mesh as u8;
        if !baker.assets.graphics.shapes.contains_key(&shape) {
            let mesh = baker.blobs().insert(&shapes::mesh(self.mesh))?;
            let bounds = LocalBounds(mesh.bounds());
            baker.assets.graphics.shapes.insert(shape, (mesh, bounds));
        }
        let (mesh, bounds) = baker.assets.graphics.shapes[&shape].clone();
        let images = self.material.texture.iter().map(|file| texture(file, baker));
        let images = images.collect::<Result<_>>()?;
        let surface = baker.blobs().insert(&convert::written_surface(&self.material))?;

        let mut instance = MeshInstance::new(mesh, [graphics::Material { surface, images }]);
        instance.layer = self.layer;
        instance.casts_shadows = self.casts_shadows;
        instance.receives_shadows = self.receives_shadows;
        let entity = baker.entity(TransformUsage::Renderable);
        baker.add(entity, (instance, bounds))
    }
}

fn texture(file: &AssetPath, baker: &mut Baker) -> Result<Blob<Image>> {
    let bytes = baker.read(file)?;
    if let Some(known) = baker.assets.graphics.textures.get(file) {
        return Ok(known.clone());
    }
    let format = match *bytes {
        [0x89, b'P', b'N', b'G', ..] => ImageFormat::Png,
        [0xff, 0xd8, 0xff, ..] => ImageFormat::Jpeg,
        _ => {
            return Err(Failure::new(format!("{} is not a PNG or JPEG image", quote(file.name()))));
        }
    };
    let image = baker.blobs().insert(&Image { format, bytes: bytes.to_vec() })?;
    baker.assets.graphics.textures.insert(file.clone(), image.clone());
    Ok(image)
}

impl Bake for MaterialOverride {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        let Self { color, metallic, roughness, emission } = *self;
        let (color, emission) = (color.map(|color| color.to_array()), emission.map(convert::rgb));
        let entity = baker.entity(TransformUsage::Renderable);
        baker.add(entity, graphics::SurfaceOverride { color, metallic, roughness, emission })
    }
}

impl Bake for Camera {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        if self.far.is_some_and(|far| far <= self.near) {
            return Err(Failure::new("`far` must be more than `near`"));
        }
        add_camera((*self).into(), baker)
    }
}

impl Bake for Light {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        add_light((*self).into(), baker)
    }
}

fn add_camera(camera: crate::assets::Camera, baker: &mut Baker) -> Result<()> {
    let entity = baker.entity(TransformUsage::Dynamic);
    baker.add(entity, convert::camera(camera))
}

fn add_light(light: crate::assets::Light, baker: &mut Baker) -> Result<()> {
    let entity = baker.entity(TransformUsage::Renderable);
    baker.add(entity, convert::light(light))
}
