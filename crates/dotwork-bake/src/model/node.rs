//! Nodes, with their transforms, cameras and lights.

use std::collections::HashMap;
use std::sync::Arc;

use dotwork_math::{Quat, Vec3};
use dotwork_scene::graphics::{Camera, Color, Light, LightKind, Projection};
use gltf::khr_lights_punctual::Kind as GltfLight;

use super::materials::Materials;
use super::{Decoded, Model, ModelMesh, ModelNode, extras, invalid};
use crate::field::input::Kind;
use crate::field::{Input, rotation};
use crate::fingerprint::Digest;
use crate::problem::Content;
use crate::read::draft::{Draft, Parent, Written};
use crate::{AuthoringComponent, AuthoringTypeId, Place, limits};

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
        let mut drafts = Vec::new();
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
            if let Err(cause) = self.fill(&mut draft, &node, mesh) {
                self.loader.errors.add(place, invalid(cause), None);
            }
            if let Some(json) = node.extras() {
                extras::read(json.get(), place, &mut draft.settings, self.loader);
            }
            let first_child = pending.len();
            pending.extend(node.children().map(|child| (child, Some(drafts.len()))));
            pending[first_child..].reverse();
            drafts.push(draft);
        }
        if drafts.is_empty() {
            self.warn("the file has no objects".to_owned());
        }
        Some(drafts)
    }

    fn fill(
        &self,
        draft: &mut Draft,
        node: &gltf::Node<'_>,
        mesh: Option<Decoded<Arc<ModelMesh>>>,
    ) -> Result<(), &'static str> {
        let (position, turn, scale) = node.transform().decomposed();
        let mut numbers = [position, scale].concat();
        draft.settings.position = Some(Vec3::from_array(position));
        // A matrix that flattens an axis has no rotation to find.
        draft.settings.rotation = Some(rotation::normalized(turn).unwrap_or(Quat::IDENTITY));
        draft.settings.scale = Some(Vec3::from_array(scale));

        let camera = node.camera().map(|camera| self.camera(camera.index())).transpose()?;
        let light = self.light(node)?;
        let (mesh, mesh_content) = mesh.filter(|(mesh, _)| !mesh.materials.is_empty()).unzip();
        let mut content = Digest::new();
        content.part(mesh_content);
        for own in [camera.map(camera_numbers), light.map(light_numbers)] {
            let own = own.unwrap_or_default();
            content.floats(&own);
            numbers.extend(own);
        }
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err("the node has a number that is not finite");
        }
        if mesh.is_some() || camera.is_some() || light.is_some() {
            let (ty, place) = (AuthoringTypeId::MODEL_NODE, draft.place);
            let value = Arc::new(ModelNode { mesh, camera, light, content: content.finish() });
            let shared = Some(AuthoringComponent::new(ty, value, true, place)).into();
            // No file can override this type, so its input is never read.
            let input = Input { place, kind: Kind::Table(Vec::new()) };
            draft.settings.components.push(Written { ty, place, input, shared });
        }
        Ok(())
    }

    fn camera(&self, index: usize) -> Result<Camera, &'static str> {
        use gltf::json::camera::Type;
        let json = &self.gltf.as_json().cameras[index];
        match (json.type_.unwrap(), &json.perspective, &json.orthographic) {
            (Type::Perspective, Some(lens), _) => Ok(Camera {
                projection: Projection::Perspective { vertical_fov: lens.yfov },
                aspect_ratio: lens.aspect_ratio,
                near: lens.znear,
                far: lens.zfar,
                ..Camera::default()
            }),
            (Type::Orthographic, _, Some(lens)) => Ok(Camera {
                projection: Projection::Orthographic { height: 2.0 * lens.ymag },
                aspect_ratio: Some(lens.xmag / lens.ymag),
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
