//! Triangles.

use std::collections::BTreeMap;

use dotwork_assets::blob;
use dotwork_math::{Aabb, Vec2, Vec3};

use crate::attributes::{AttributeValue, AttributeValues};

/// Triangles, in one part per material.
#[blob]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The name in the model, or nothing.
    pub name: String,
    /// The parts.
    pub submeshes: Vec<Submesh>,
}

impl Mesh {
    /// A mesh with these parts.
    pub fn new(name: impl Into<String>, submeshes: impl Into<Vec<Submesh>>) -> Self {
        Self { name: name.into(), submeshes: submeshes.into() }
    }
}

impl ArchivedMesh {
    /// How many triangles all the parts hold.
    pub fn triangle_count(&self) -> usize {
        self.submeshes.iter().map(|part| part.triangles.len()).sum()
    }

    /// The box around all vertices. It visits each of them.
    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.submeshes.iter().flat_map(|part| part.positions.iter().copied()))
    }

    /// Why it cannot be drawn, if it cannot. It visits each triangle.
    pub fn fault(&self) -> Option<String> {
        self.submeshes.iter().enumerate().find_map(|(index, part)| {
            let count = part.positions.len();
            let lists = [
                ("normals", part.normals.len()),
                ("tangents", part.tangents.len()),
                ("uvs", part.uvs.len()),
                ("second_uvs", part.second_uvs.len()),
                ("colors", part.colors.len()),
            ];
            let mut fields = lists.iter().map(|list| list.0).chain(["positions", "triangles"]);
            if let Some(name) = fields.find(|name| part.attributes.contains_key(*name)) {
                return Some(format!(
                    "submesh {index} has an attribute `{name}`, which belongs in the field of that name"
                ));
            }
            let named = part.attributes.iter().map(|(name, values)| (name.as_str(), values.count()));
            let mut lists = lists.into_iter().chain(named);
            let start = format!("submesh {index} has {count} positions, but");
            if let Some((name, len)) = lists.find(|(_, len)| ![0, count].contains(len)) {
                return Some(format!("{start} {len} {name}"));
            }
            let corner = part.triangles.iter().flatten().find(|&&at| at as usize >= count)?;
            Some(format!("{start} a triangle uses the index {corner}"))
        })
    }
}

/// Triangles of one material. Each list of vertex data is empty or as long as `positions`.
///
/// What the renderer reads has fields of its own, and any other data is a named attribute. Start from
/// [`new`](Self::new) or `..Submesh::default()`, since later releases may add fields.
///
/// ```
/// # use {dotwork_assets::*, dotwork_graphics::*, dotwork_math::Vec3};
/// let blade = Submesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]])
///     .with_attribute("sway", vec![0.0_f32, 0.0, 1.0])
///     .with_attribute(Submesh::JOINTS, vec![[0_u16; 4]; 3]);
/// let grass = Blob::new(&Mesh::new("Grass", [blade]))?;
/// assert_eq!(grass.submeshes[0].attribute::<f32>("sway"), Some(&[0.0, 0.0, 1.0][..]));
/// # Ok::<(), BlobError>(())
/// ```
#[blob]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Submesh {
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// Unit normals. Without them, shading is flat.
    pub normals: Vec<Vec3>,
    /// Unit tangents, with the bitangent's sign last.
    pub tangents: Vec<[f32; 4]>,
    /// Texture coordinates, with the origin at the image's top left.
    pub uvs: Vec<Vec2>,
    /// A second set of texture coordinates.
    pub second_uvs: Vec<Vec2>,
    /// Vertex colours, which multiply the base colour.
    pub colors: Vec<[f32; 4]>,
    /// Indices into `positions`, anticlockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Further vertex data, by name. No attribute may have the name of one of the lists above.
    pub attributes: BTreeMap<String, AttributeValues>,
}

impl Submesh {
    /// The name of the attribute with the four joints that move each vertex, as `[u16; 4]`.
    pub const JOINTS: &str = "joints";
    /// The name of the attribute with the share of each of those joints, as `[f32; 4]`.
    pub const WEIGHTS: &str = "weights";

    /// Triangles that have only positions.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { positions, triangles, ..Self::default() }
    }

    /// Adds or replaces one of its [`attributes`](Self::attributes).
    #[must_use]
    pub fn with_attribute<T: AttributeValue>(mut self, name: &str, values: Vec<T>) -> Self {
        self.attributes.insert(name.into(), values.into());
        self
    }
}

impl ArchivedSubmesh {
    /// The values of an attribute, if the submesh has one of this name and type.
    pub fn attribute<T: AttributeValue>(&self, name: &str) -> Option<&[T]> {
        self.attributes.get(name)?.as_slice()
    }
}
