//! Chooses the shape for a `Collider` in a scene file, and makes its mesh.

use dotwork_bake::builtin::{MeshRenderer, MeshSource, Shape};
use dotwork_bake::{Baker, ModelMesh, ModelNode};
use dotwork_describe::StateHasher;
use dotwork_ecs::{Failure, Result};
use dotwork_math::Vec3;
use dotwork_terrain::TerrainAuthoring;

use super::Decomposition;
use crate::collider::{Collider, ColliderShape};
use crate::convert::{from_vector, to_shape};
use crate::mesh::ColliderMesh;

/// The thickness of the box below a plane that serves as its collider, before scaling.
const PLANE_DEPTH: f32 = 0.1;

/// A collider with the shape and the centre for the baker's object, and the mesh that it needs.
/// `is_dynamic` walks up the hierarchy, so it is called only for the shapes that depend on it.
pub(crate) fn fit(
    baker: &mut Baker,
    written: Option<ColliderShape>,
    decomposition: Option<Decomposition>,
    is_dynamic: impl Fn(&mut Baker) -> bool,
) -> Result<(Collider, Option<ColliderMesh>)> {
    let object = baker.object();
    let (built_in, node) = match baker.get::<MeshRenderer>(object).map(|renderer| &renderer.mesh) {
        Some(MeshSource::Shape(shape)) => (Some(*shape), None),
        Some(MeshSource::Model(node)) => (None, Some(node)),
        _ => (None, baker.get::<ModelNode>(object)),
    };
    let model = node.and_then(|node| node.mesh.as_deref());
    let has_terrain = baker.get::<TerrainAuthoring>(object).is_some();
    let collider = match (written.or(decomposition.map(|_| ColliderShape::Hulls)), built_in, model)
    {
        (Some(shape), ..) => Collider::new(shape),
        (None, ..) if has_terrain => Collider::new(ColliderShape::HeightField),
        (None, Some(shape), _) => matching(shape)?,
        (None, None, Some(_)) if is_dynamic(baker) => Collider::new(ColliderShape::Hull),
        (None, None, Some(_)) => Collider::new(ColliderShape::Mesh),
        (None, None, None) => Collider::default(),
    };
    let fault = match (collider.shape, model) {
        (shape, _) if decomposition.is_some() && shape != ColliderShape::Hulls => {
            "`decomposition` is only for the shape \"hulls\""
        }
        (ColliderShape::Mesh, _) if is_dynamic(baker) => {
            "a dynamic body cannot have the shape \"mesh\"; use \"hull\" or \"hulls\""
        }
        (ColliderShape::HeightField, _) if !has_terrain => "this `shape` needs a `Terrain`",
        (ColliderShape::HeightField, _) if is_dynamic(baker) => {
            "a terrain cannot be part of a dynamic body"
        }
        (shape, _) if !shape.uses_mesh() => return Ok((collider, None)),
        (shape, Some(model)) => {
            let mesh = shared_mesh(baker, model, shape, decomposition.unwrap_or_default())?;
            return Ok((collider, Some(mesh)));
        }
        (_, None) => "this `shape` needs the mesh of a model",
    };
    Err(Failure::new(fault))
}

/// The collider that matches a built-in mesh.
fn matching(shape: Shape) -> Result<Collider> {
    match shape {
        Shape::Cube => Ok(Collider::default()),
        Shape::Sphere => Ok(Collider::sphere(0.5)),
        Shape::Capsule => Ok(Collider::capsule(0.5, 2.0)),
        Shape::Cylinder => Ok(Collider::cylinder(0.5, 1.0)),
        Shape::Cone => Ok(Collider::cone(0.5, 1.0)),
        Shape::Plane => Ok(Collider {
            center: Vec3::new(0.0, -0.5 * PLANE_DEPTH, 0.0),
            ..Collider::cuboid(Vec3::new(1.0, PLANE_DEPTH, 1.0))
        }),
        _ => Err(Failure::new("no collider fits this object's mesh, so give it a `shape`")),
    }
}

/// The mesh for a shape. It is made once, however many objects show the model.
fn shared_mesh(
    baker: &mut Baker,
    model: &ModelMesh,
    shape: ColliderShape,
    settings: Decomposition,
) -> Result<ColliderMesh> {
    let Decomposition { max_hulls, tolerance, resolution } = settings;
    let mut inputs = StateHasher::new();
    inputs.value(&(model.geometry.content_hash(), shape, (max_hulls, tolerance, resolution)));
    let inputs = inputs.finish();
    if let Some(known) = baker.blobs().get(inputs) {
        return Ok(ColliderMesh(known));
    }
    let made = mesh_for(model, shape, settings)?.0.to_value()?;
    Ok(ColliderMesh(baker.blobs().insert_with_hash(inputs, &made)?))
}

/// The triangles of a model's mesh, only the corners of its hull, or its convex pieces.
fn mesh_for(
    model: &ModelMesh,
    shape: ColliderShape,
    settings: Decomposition,
) -> Result<ColliderMesh> {
    let (mut points, mut triangles) = (Vec::new(), Vec::new());
    for part in model.geometry.submeshes.iter() {
        let first = points.len() as u32;
        points.extend(part.positions.iter().copied());
        triangles.extend(part.triangles.iter().map(|corners| corners.map(|index| first + index)));
    }
    let mesh = ColliderMesh::new(points, triangles)?;
    let mesh = if shape == ColliderShape::Hulls { mesh.decomposed(settings)? } else { mesh };
    let built = to_shape(shape, Some(&mesh), Vec3::ONE).map_err(Failure::new)?;
    match built.as_convex_polyhedron() {
        Some(hull) => {
            ColliderMesh::new(hull.points().iter().copied().map(from_vector).collect(), Vec::new())
        }
        None => Ok(mesh),
    }
}
