//! Nodes, with their transforms, cameras and lights.

use std::collections::HashMap;
use std::sync::Arc;

use dotwork_graphics::{Camera, Color, Light, LightKind, Projection};
use dotwork_math::{Affine3, Quat, Vec3, compose_affine, decompose_affine};
use gltf::khr_lights_punctual::Kind as GltfLight;

use dotwork_bake::{ModelMesh, ModelNode};

use crate::materials::Materials;
use crate::model::{Model, invalid};
use crate::{exposure, extras};

const NOT_FINITE: &str = "the node has a number that is not finite";

/// glTF allows a wider field of view, which no picture can have.
const WIDEST_FOV: f32 = 179.99_f32.to_radians();

impl Model<'_, '_> {
    /// Adds an object for each node of the default scene, parents first.
    pub(crate) fn add_nodes(&mut self) -> Option<()> {
        let name = |node: gltf::Node<'_>| match node.name().filter(|name| !name.is_empty()) {
            Some(name) => Arc::<str>::from(name),
            None => format!("Node {}", node.index()).into(),
        };
        let names: Vec<_> = self.gltf.nodes().map(name).collect();
        let places = self.context.node_places(names.clone());

        // Each node comes with its parent's object and its parent's matrix in the model's space.
        let mut pending: Vec<_> = self.roots().into_iter().rev().map(|root| (root, None)).collect();
        let mut seen = vec![false; names.len()];
        let (mut meshes, mut materials) = (HashMap::new(), Materials::default());
        // What the nodes show, with their matrices, and the object of each.
        let (mut shown, mut owners) = (Vec::new(), Vec::new());
        while let Some((node, parent)) = pending.pop() {
            let place = places[node.index()];
            if std::mem::replace(&mut seen[node.index()], true) {
                let message = invalid("the node has two parents, or is its own ancestor");
                return self.context.error(place, message, None);
            }
            let (parent, parent_matrix) = Option::unzip(parent);
            let object = self.context.add_object(names[node.index()].clone(), parent, place)?;
            let mesh = node.mesh().and_then(|mesh| {
                meshes
                    .entry(mesh.index())
                    .or_insert_with(|| self.mesh(&mesh, &mut materials))
                    .clone()
            });
            let (position, rotation, scale) = transform(&node);
            let local = compose_affine(position, rotation, scale);
            let matrix = parent_matrix.map_or(local, |above: Affine3| above * local);
            let is_finite = position.is_finite() && scale.is_finite();
            match if is_finite { self.contents(&node, mesh) } else { Err(NOT_FINITE) } {
                Ok(contents) => {
                    self.context.set_transform(object, position, rotation, scale);
                    owners.extend(contents.is_some().then_some(object));
                    shown.extend(contents.map(|contents| (contents, matrix)));
                }
                Err(cause) => _ = self.context.error::<()>(place, invalid(cause), None),
            }
            if let Some(json) = node.extras() {
                extras::read(json.get(), place, object, self.context);
            }
            let first_child = pending.len();
            pending.extend(node.children().map(|child| (child, Some((object, matrix)))));
            pending[first_child..].reverse();
        }
        let peak_lux = exposure::peak_lux(&shown);
        for ((mut node, _), owner) in shown.into_iter().zip(owners) {
            if node.has_lamp() {
                node.peak_lux = peak_lux;
            }
            self.context.set_node(owner, node);
        }
        Some(())
    }

    /// A node's mesh, camera and light, if it has any of them.
    fn contents(
        &self,
        node: &gltf::Node<'_>,
        mesh: Option<Arc<ModelMesh>>,
    ) -> Result<Option<ModelNode>, &'static str> {
        let mut shown = ModelNode::default();
        shown.mesh = mesh.filter(|mesh| !mesh.materials.is_empty());
        shown.camera = node.camera().map(|camera| self.camera(camera.index())).transpose()?;
        shown.light = self.light(node)?;
        if !shown.is_finite() {
            return Err(NOT_FINITE);
        }
        let has_any = shown.mesh.is_some() || shown.camera.is_some() || shown.light.is_some();
        Ok(has_any.then_some(shown))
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

impl<'a> Model<'a, '_> {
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
    match (normalized(turn), node.transform()) {
        // The crate finds no rotation in a matrix that flattens an axis.
        (None, gltf::scene::Transform::Matrix { matrix }) => {
            let [x, y, z, w] = matrix.map(|column| Vec3::from_slice(&column));
            decompose_affine(&Affine3::from_cols(x, y, z, w))
        }
        (turn, _) => (position.into(), turn.unwrap_or(Quat::IDENTITY), scale.into()),
    }
}

/// The rotation of a quaternion of any finite length but zero.
fn normalized(parts: [f32; 4]) -> Option<Quat> {
    let length = parts.iter().map(|&part| f64::from(part) * f64::from(part)).sum::<f64>().sqrt();
    let [x, y, z, w] = parts.map(|part| (f64::from(part) / length) as f32);
    (length > 0.0 && length.is_finite()).then_some(Quat { x, y, z, w })
}
