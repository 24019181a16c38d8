//! Triangles.

use dotwork_math::{Aabb, Vec2, Vec3};

use dotwork_assets::blob;

/// Triangles, in one part per material.
#[blob]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The name in the model, or nothing.
    pub name: String,
    /// The parts.
    pub submeshes: Vec<Submesh>,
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
            let start = format!("submesh {index} has {count} positions, but");
            if let Some((name, len)) = lists.iter().find(|(_, len)| ![0, count].contains(len)) {
                return Some(format!("{start} {len} {name}"));
            }
            let corner = part.triangles.iter().flatten().find(|&&at| at as usize >= count)?;
            Some(format!("{start} a triangle uses the index {corner}"))
        })
    }
}

/// Triangles of one material. Each list of vertex data is empty or as long as `positions`.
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
}
