//! The bakers of models' nodes and of the built-in authoring types.

mod detail;
mod renderer;

use std::sync::Arc;

use dotwork_assets::Blob;
use dotwork_ecs::{Failure, Result};
use dotwork_graphics::{
    self as graphics, Image, LampExposure, Material, Mesh, ModelCamera, Shader,
};
use dotwork_math::{Aabb, Vec3};
use foldhash::HashMap;

use crate::authoring::builtin::{
    Camera, Environment, Light, LodGroup, MaterialOverride, MeshRenderer,
};
use crate::authoring::field::references::{AssetPath, ObjectRef};
use crate::authoring::model::ModelNode;
use crate::baker::{Baker, TransformUsage};
use crate::baking::{Bake, Baking, Phase};

/// Lamps that cast no more than this many lux are left as they are.
const BEARABLE_LUX: f32 = 30.0;
/// Blender multiplies its lights by this when it exports them.
const LUMENS_PER_WATT: f32 = 683.0;
/// The least and the most that dimmed lamps cast on the brightest surface.
const DIMMED_LUX: (f32, f32) = (2.0, 5.0);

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
        // A `Camera` or a `Light` on the same object, as from an override, replaces the model's.
        let object = baker.object();
        if let Some(camera) = self.camera.filter(|_| baker.get::<Camera>(object).is_none()) {
            add_camera(camera, baker)?;
            let (entity, origin) = (baker.entity(TransformUsage::None), origin(baker));
            baker.add(entity, origin)?;
        }
        if let Some(light) = self.light.filter(|_| baker.get::<Light>(object).is_none()) {
            add_light(light, baker)?;
            if let Some(factor) = self.has_lamp().then(|| lamp_exposure(self, baker)).flatten() {
                let entity = baker.entity(TransformUsage::None);
                baker.add(entity, LampExposure(factor))?;
            }
        }
        Ok(())
    }
}

/// How the node that is being baked came into the scene. That is a part of an object's identity, so
/// no edit changes it and the baker need not record it as read.
fn origin(baker: &Baker) -> ModelCamera {
    let object = &baker.scene.objects()[baker.index];
    match object.placed_by {
        _ if object.prefab_root.is_some() || baker.scene.is_prefab => ModelCamera::Prefab,
        Some(_) => ModelCamera::Placed,
        None => ModelCamera::Scene,
    }
}

/// A model that is placed at half its size has its surfaces four times as bright.
fn lamp_exposure(node: &ModelNode, baker: &mut Baker) -> Option<f32> {
    let objects = baker.scene.objects();
    let scale_squared = objects[baker.index].placed_by.map_or(1.0, |placer| {
        let axes = baker.world_matrix(ObjectRef(objects[placer].id)).matrix3;
        [axes.x_axis, axes.y_axis, axes.z_axis].map(Vec3::length_squared).iter().sum::<f32>() / 3.0
    });
    dimming_factor(node.peak_lux / scale_squared)
}

/// The factor for lamps whose brightest surface gets this many lux, unless they need none.
fn dimming_factor(peak_lux: f32) -> Option<f32> {
    let dimmed = (peak_lux / LUMENS_PER_WATT).clamp(DIMMED_LUX.0, DIMMED_LUX.1);
    (peak_lux > BEARABLE_LUX && peak_lux.is_finite()).then(|| dimmed / peak_lux)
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
