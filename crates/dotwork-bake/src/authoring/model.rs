//! What the objects of a model show: meshes with their materials, cameras and lights.

use std::sync::Arc;

use dotwork_assets::Blob;
use dotwork_ecs::{Failure, Result};
use dotwork_graphics::{Camera, Light, LightKind, Material, Mesh, Projection};

use crate::authoring::field::{Field, Input, Reader, Shape, Value};
use crate::authoring::fingerprint::{Digest, Fingerprint};
use crate::authoring::registry::Authoring;

/// The mesh, camera and light of a model's node. Only a [loader](crate::loader) can give an object
/// this component.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelNode {
    /// Its mesh, which is shared by every node and every placement that shows it.
    pub mesh: Option<Arc<ModelMesh>>,
    /// Its camera.
    pub camera: Option<Camera>,
    /// Its light.
    pub light: Option<Light>,
    /// If it has a [lamp](Self::has_lamp), the most lux that the model's lamps cast on the model.
    /// The baker dims lamps that would draw everything white. At 0 the lamp is left as it is.
    pub peak_lux: f32,
}

impl ModelNode {
    /// A node that shows a mesh.
    pub fn with_mesh(mesh: impl Into<Arc<ModelMesh>>) -> Self {
        Self { mesh: Some(mesh.into()), ..Self::default() }
    }

    /// Whether it has a point or spot light.
    pub fn has_lamp(&self) -> bool {
        self.light.is_some_and(|light| light.kind != LightKind::Sun)
    }

    /// Whether all the numbers of its camera and its light are finite.
    pub fn is_finite(&self) -> bool {
        self.numbers().iter().flatten().all(|number| number.is_finite())
    }

    /// Everything in its camera and in its light.
    fn numbers(&self) -> [Vec<f32>; 2] {
        [self.camera.map(camera_numbers), self.light.map(light_numbers)]
            .map(Option::unwrap_or_default)
    }
}

/// A mesh of a model, with its materials.
#[derive(Clone, Debug)]
pub struct ModelMesh {
    /// The triangles, in a submesh for each material.
    pub geometry: Blob<Mesh>,
    /// The material of each submesh.
    pub materials: Vec<Material>,
    /// Covers the geometry and the materials, with their images and shaders.
    content: Fingerprint,
}

impl ModelMesh {
    /// Checks a mesh and stores it in a blob.
    ///
    /// # Errors
    /// If its lists differ in length, an index is out of range, it is too large for a blob, or there
    /// is not one material for each submesh.
    pub fn new(mesh: &Mesh, materials: Vec<Material>) -> Result<Self> {
        let (submeshes, count) = (mesh.submeshes.len(), materials.len());
        if submeshes != count {
            let message = format!("it has {submeshes} submeshes, but {count} materials");
            return Err(Failure::new(message));
        }
        let geometry = Blob::new(mesh)?;
        if let Some(fault) = geometry.fault() {
            return Err(Failure::new(fault));
        }
        let mut content = Digest::new();
        content.bytes(&geometry.content_hash().to_le_bytes());
        for Material { surface, images, shader, .. } in &materials {
            content.count(images.len()).count(shader.iter().len());
            let parts = images.iter().map(Blob::content_hash);
            for hash in parts.chain(shader.iter().map(Blob::content_hash)) {
                content.bytes(&hash.to_le_bytes());
            }
            content.bytes(&surface.content_hash().to_le_bytes());
        }
        Ok(Self { geometry, materials, content: content.finish() })
    }
}

impl Authoring for ModelNode {
    const NAME: &'static str = "ModelNode";
}

impl Field for ModelNode {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        reader.expected(input, "left out, because only a model can supply it")
    }

    fn schema() -> Shape {
        Shape::String
    }

    fn to_value(&self) -> Value {
        let ([camera, light], mut digest) = (self.numbers(), Digest::new());
        digest.part(self.mesh.as_ref().map(|mesh| mesh.content));
        digest.floats(&camera).floats(&light).floats(&[self.peak_lux]);
        Value::String(format!("{:?}", digest.finish()))
    }
}

/// Everything in a camera, with -1 for what is absent.
fn camera_numbers(camera: Camera) -> Vec<f32> {
    let (fov, height) = match camera.projection {
        Projection::Perspective { vertical_fov } => (vertical_fov, -1.0),
        Projection::Orthographic { height } => (-1.0, height),
    };
    let (aspect_ratio, far) = (camera.aspect_ratio.unwrap_or(-1.0), camera.far.unwrap_or(-1.0));
    // A float holds 16 bits exactly, but not 32.
    let [low_layers, high_layers] =
        [camera.layers & 0xffff, camera.layers >> 16].map(|it| it as f32);
    vec![fov, height, aspect_ratio, camera.near, far, camera.detail_bias, low_layers, high_layers]
}

/// Everything in a light, with -1 for what is absent.
fn light_numbers(light: Light) -> Vec<f32> {
    let shape = match light.kind {
        LightKind::Sun => [0.0, -1.0, -1.0],
        LightKind::Point => [1.0, -1.0, -1.0],
        LightKind::Spot { inner_angle, outer_angle } => [2.0, inner_angle, outer_angle],
    };
    [&shape[..], &light.color.to_array(), &[light.intensity, light.range.unwrap_or(-1.0)]].concat()
}
