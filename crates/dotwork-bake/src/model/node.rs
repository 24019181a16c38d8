//! Nodes, with their transforms, cameras and lights.

use std::collections::HashMap;
use std::sync::Arc;

use dotwork_math::{Affine3, Quat, Vec3, compose_affine, decompose_affine};
use dotwork_scene::graphics::{Camera, Color, Light, LightKind, Projection};
use gltf::khr_lights_punctual::Kind as GltfLight;

use super::materials::Materials;
use super::{Decoded, Model, ModelMesh, ModelNode, exposure, extras, invalid};
use crate::field::input::Kind;
use crate::field::{Input, rotation};
use crate::fingerprint::Digest;
use crate::problem::Content;
use crate::read::draft::{Draft, Parent, Written};
use crate::{AuthoringComponent, AuthoringTypeId, Place, limits};

const NOT_FINITE: &str = "the node has a number that is not finite";

/// glTF allows a wider field of view, which no picture can have.
const WIDEST_FOV: f32 = 179.99_f32.to_radians();

impl Model<'_> {
    /// The nodes of the default scene, parents first.
    pub(super) fn nodes(&mut self) -> Option<Vec<Draft>> {
        let gltf = self.gltf;
        if gltf.nodes().len() > limits::OBJECTS {
            self.loader.over_limit(self.place, "too many objects", limits::OBJECTS);
            return None;
        }
        let name = |node: gltf::Node<'_>| match node.name().filter(|name| !name.is_empty()) {
            Some(name) => Arc::<str>::from(name),
            None => format!("Node {}", node.index()).into(),
        };
        let names: Vec<_> = gltf.nodes().map(name).collect();
        self.loader.sources[self.place.source as usize].content =
            Content::Model { node_names: names.clone() };

        let mut pending: Vec<_> = self.roots().into_iter().rev().map(|root| (root, None)).collect();
        let mut seen = vec![false; names.len()];
        let (mut meshes, mut materials) = (HashMap::new(), Materials::default());
        let (mut drafts, mut matrices) = (Vec::new(), Vec::<Affine3>::new());
        // What the nodes show, with their matrices, and the index of each one's draft.
        let (mut shown, mut owners) = (Vec::new(), Vec::new());
        while let Some((node, parent)) = pending.pop() {
            let place = Place::at(self.place.source, node.index());
            if std::mem::replace(&mut seen[node.index()], true) {
                let message = invalid("the node has two parents, or is its own ancestor");
                self.loader.errors.add(place, message, None);
                return None;
            }
            let mut draft = Draft::new(Arc::clone(&names[node.index()]), place);
            draft.parent = parent.map_or(Parent::None, Parent::Index);
            let mesh = node.mesh().and_then(|mesh| {
                meshes
                    .entry(mesh.index())
                    .or_insert_with(|| self.mesh(&mesh, &mut materials))
                    .clone()
            });
            let (position, turn, scale) = transform(&node);
            (draft.settings.position, draft.settings.scale) = (Some(position), Some(scale));
            draft.settings.rotation = Some(turn);
            let local = compose_affine(position, turn, scale);
            matrices.push(parent.map_or(local, |parent| matrices[parent] * local));
            let is_finite = position.is_finite() && scale.is_finite();
            match if is_finite { self.contents(&node, mesh) } else { Err(NOT_FINITE) } {
                Ok(None) => {}
                Ok(Some(contents)) => {
                    shown.push((contents, matrices[drafts.len()]));
                    owners.push(drafts.len());
                }
                Err(cause) => self.loader.errors.add(place, invalid(cause), None),
            }
            if let Some(json) = node.extras() {
                extras::read(json.get(), place, &mut draft.settings, self.loader);
            }
            let first_child = pending.len();
            pending.extend(node.children().map(|child| (child, Some(drafts.len()))));
            pending[first_child..].reverse();
            drafts.push(draft);
        }
        let peak_lux = exposure::peak_lux(&shown);
        for ((mut node, _), owner) in shown.into_iter().zip(owners) {
            if node.has_lamp() {
                node.peak_lux = peak_lux;
                node.content = Digest::new().part(Some(node.content)).floats(&[peak_lux]).finish();
            }
            add_node(&mut drafts[owner], node);
        }
        if drafts.is_empty() {
            self.warn("the file has no objects".to_owned());
        }
        Some(drafts)
    }

    /// A node's mesh, camera and light, if it has any of them.
    fn contents(
        &self,
        node: &gltf::Node<'_>,
        mesh: Option<Decoded<Arc<ModelMesh>>>,
    ) -> Result<Option<ModelNode>, &'static str> {
        let camera = node.camera().map(|camera| self.camera(camera.index())).transpose()?;
        let light = self.light(node)?;
        let (mesh, mesh_content) = mesh.filter(|(mesh, _)| !mesh.materials.is_empty()).unzip();
        let mut content = Digest::new();
        content.part(mesh_content);
        for numbers in [camera.map(camera_numbers), light.map(light_numbers)] {
            let numbers = numbers.unwrap_or_default();
            if !numbers.iter().all(|number| number.is_finite()) {
                return Err(NOT_FINITE);
            }
            content.floats(&numbers);
        }
        let has_any = mesh.is_some() || camera.is_some() || light.is_some();
        let content = content.finish();
        Ok(has_any.then_some(ModelNode { mesh, camera, light, peak_lux: 0.0, content }))
    }

    fn camera(&self, index: usize) -> Result<Camera, &'static str> {
        use gltf::json::camera::Type;
        let json = &self.gltf.as_json().cameras[index];
        match (json.type_.unwrap(), &json.perspective, &json.orthographic) {
            (Type::Perspective, Some(lens), _) => Ok(Camera {
                projection: Projection::Perspective { vertical_fov: lens.yfov.min(WIDEST_FOV) },
                aspect_ratio: lens.aspect_ratio,
                near: lens.znear,
                far: lens.zfar,
                ..Camera::default()
            }),
            (Type::Orthographic, _, Some(lens)) => Ok(Camera {
                projection: Projection::Orthographic { height: 2.0 * lens.ymag.abs() },
                aspect_ratio: Some((lens.xmag / lens.ymag).abs()),
                near: lens.znear,
                far: Some(lens.zfar),
                ..Camera::default()
            }),
            _ => Err("the node's camera lacks the settings for its type"),
        }
    }

    fn light(&self, node: &gltf::Node<'_>) -> Result<Option<Light>, &'static str> {
        let extensions = self.gltf.as_json().nodes[node.index()].extensions.as_ref();
        let Some(used) = extensions.and_then(|all| all.khr_lights_punctual.as_ref()) else {
            return Ok(None);
        };
        let light = self.gltf.lights().and_then(|mut lights| lights.nth(used.light.value()));
        let light = light.ok_or("the node's light does not exist")?;
        let kind = match light.kind() {
            GltfLight::Directional => LightKind::Sun,
            GltfLight::Point => LightKind::Point,
            GltfLight::Spot { inner_cone_angle, outer_cone_angle } => {
                LightKind::Spot { inner_angle: inner_cone_angle, outer_angle: outer_cone_angle }
            }
        };
        let ([r, g, b], intensity, range) = (light.color(), light.intensity(), light.range());
        Ok(Some(Light { kind, color: Color::rgb(r, g, b), intensity, range }))
    }
}

impl<'a> Model<'a> {
    /// A file with no scene is a library of nodes, and all of them are read.
    fn roots(&self) -> Vec<gltf::Node<'a>> {
        if let Some(scene) = self.gltf.default_scene().or_else(|| self.gltf.scenes().next()) {
            return scene.nodes().collect();
        }
        let mut is_child = vec![false; self.gltf.nodes().len()];
        for child in self.gltf.nodes().flat_map(|node| node.children()) {
            is_child[child.index()] = true;
        }
        self.gltf.nodes().filter(|node| !is_child[node.index()]).collect()
    }
}

/// A node's position, rotation and scale.
fn transform(node: &gltf::Node<'_>) -> (Vec3, Quat, Vec3) {
    let (position, turn, scale) = node.transform().decomposed();
    match (rotation::normalized(turn), node.transform()) {
        // The crate finds no rotation in a matrix that flattens an axis.
        (None, gltf::scene::Transform::Matrix { matrix }) => {
            let [x, y, z, w] = matrix.map(|column| Vec3::from_slice(&column));
            decompose_affine(&Affine3::from_cols(x, y, z, w))
        }
        (turn, _) => (position.into(), turn.unwrap_or(Quat::IDENTITY), scale.into()),
    }
}

fn add_node(draft: &mut Draft, node: ModelNode) {
    let (ty, place) = (AuthoringTypeId::MODEL_NODE, draft.place);
    let shared = Some(AuthoringComponent::new(ty, Arc::new(node), true, place)).into();
    // No file can override this type, so its input is never read.
    let input = Input { place, kind: Kind::Table(Vec::new()) };
    draft.settings.components.push(Written { ty, place, input, shared });
}

/// Everything in a camera, with -1 for what is absent.
fn camera_numbers(camera: Camera) -> Vec<f32> {
    let (fov, height) = match camera.projection {
        Projection::Perspective { vertical_fov } => (vertical_fov, -1.0),
        Projection::Orthographic { height } => (-1.0, height),
    };
    vec![fov, height, camera.aspect_ratio.unwrap_or(-1.0), camera.near, camera.far.unwrap_or(-1.0)]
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
