//! Meshes.

use std::sync::Arc;

use dotwork_graphics::{Mesh, Submesh};
use gltf::Semantic;
use gltf::accessor::DataType::{F32, U8, U16, U32};
use gltf::accessor::Dimensions::{Scalar, Vec2, Vec3, Vec4};
use gltf::mesh::Mode;

use crate::accessor::Elements;
use crate::materials::{Materials, UvSets};
use crate::model::{Model, invalid, label};
use dotwork_bake::ModelMesh;

impl Model<'_, '_> {
    pub(crate) fn mesh(
        &mut self,
        mesh: &gltf::Mesh<'_>,
        cache: &mut Materials,
    ) -> Option<Arc<ModelMesh>> {
        let label = label("mesh", mesh.name(), mesh.index());
        let name = mesh.name().unwrap_or_default().to_owned();
        let (mut submeshes, mut materials) = (Vec::new(), Vec::new());
        for source in mesh.primitives() {
            if !matches!(source.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
                self.warn(format!("{label} has points or lines, which are left out"));
                continue;
            }
            if source.get(&Semantic::Positions).is_none() {
                self.warn(format!("{label} has a part with no positions, which is left out"));
                continue;
            }
            if source.morph_targets().len() > 0 {
                self.warn(format!("{label} has morph targets, which are left out"));
            }
            let (material, uv_sets) = self.material(&source.material(), cache)?;
            submeshes.push(self.primitive(&source, uv_sets, &label)?);
            materials.push(material);
        }
        match ModelMesh::new(&Mesh { name, submeshes }, materials) {
            Ok(mesh) => Some(Arc::new(mesh)),
            Err(error) => self.error(format!("cannot store {label}: {error}")),
        }
    }

    fn primitive(
        &mut self,
        source: &gltf::Primitive<'_>,
        uv_sets: UvSets,
        label: &str,
    ) -> Option<Submesh> {
        let vertices = source.get(&Semantic::Positions).map_or(0, |positions| positions.count());
        let mut attributes = Vec::new();
        for (semantic, accessor) in source.attributes() {
            let (dimensions, types): (&[_], &[_]) = match semantic {
                Semantic::Positions | Semantic::Normals => (&[Vec3], &[F32]),
                Semantic::Tangents => (&[Vec4], &[F32]),
                Semantic::TexCoords(set) if uv_sets.contains(&set) => (&[Vec2], &[U8, U16, F32]),
                Semantic::Colors(0) => (&[Vec3, Vec4], &[U8, U16, F32]),
                // These need no warning of their own, since there is one about skins.
                Semantic::Joints(_) | Semantic::Weights(_) => continue,
                other => {
                    let name = dotwork_bake::messages::quote(&other.to_string());
                    self.warn(format!("{label} has the attribute {name}, which is left out"));
                    continue;
                }
            };
            let elements = self.elements(&accessor, dimensions, types)?;
            if elements.count != vertices {
                return self.error(invalid(format!("the attributes of {label} differ in length")));
            }
            attributes.push((semantic, elements));
        }

        let mut indices = self.indices(source, vertices)?;
        if indices.iter().any(|&index| index as usize >= vertices) {
            return self.error(invalid(format!("{label} has an index beyond its vertices")));
        }
        let kept = keep_vertices(&mut indices, vertices);
        let floats: usize = attributes.iter().map(|(semantic, _)| width(semantic)).sum();
        self.spend(kept.len() as u64 * (floats * size_of::<f32>()) as u64)?;

        let find = |wanted| attributes.iter().find(|(semantic, _)| *semantic == wanted);
        let find = |wanted| find(wanted).map(|(_, elements)| elements);
        // glTF has tangents ignored where there are no normals.
        let tangents = find(Semantic::Normals).and(find(Semantic::Tangents));
        let part = Submesh {
            positions: gather::<_, 3>(find(Semantic::Positions), &kept),
            normals: gather::<_, 3>(find(Semantic::Normals), &kept),
            tangents: gather::<_, 4>(tangents, &kept),
            uvs: gather::<_, 2>(find(Semantic::TexCoords(uv_sets[0])), &kept),
            second_uvs: gather::<_, 2>(find(Semantic::TexCoords(uv_sets[1])), &kept),
            colors: gather::<_, 4>(find(Semantic::Colors(0)), &kept),
            triangles: triangles(&indices, source.mode()),
            ..Submesh::default()
        };
        if !is_finite(&part) {
            return self.error(invalid(format!("{label} has a number that is not finite")));
        }
        Some(part)
    }

    /// The vertex at each corner of a primitive.
    fn indices(&mut self, source: &gltf::Primitive<'_>, vertices: usize) -> Option<Vec<u32>> {
        let stored = match source.indices() {
            Some(accessor) => Some(self.elements(&accessor, &[Scalar], &[U8, U16, U32])?),
            None => None,
        };
        let count = stored.as_ref().map_or(vertices, |stored| stored.count);
        // Each corner of a strip or fan makes a whole triangle.
        let copies = if source.mode() == Mode::Triangles { 1 } else { 4 };
        self.spend(count as u64 * copies * size_of::<u32>() as u64)?;
        let index = |at| stored.as_ref().map_or(at as u32, |stored| stored.integer(at));
        Some((0..count).map(index).collect())
    }
}

/// The vertices to keep, with `indices` renumbered to match.
///
/// Some exporters give all primitives one list of vertices, of which each uses a few. A copy of that
/// list for each would grow with the square of the model.
fn keep_vertices(indices: &mut [u32], vertices: usize) -> Vec<u32> {
    if indices.len() >= vertices {
        return (0..vertices as u32).collect();
    }
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|other| other < index) as u32;
    }
    used
}

/// How many floats a vertex has of an attribute.
fn width(semantic: &Semantic) -> usize {
    match semantic {
        Semantic::TexCoords(_) => 2,
        Semantic::Positions | Semantic::Normals => 3,
        _ => 4,
    }
}

fn gather<T: From<[f32; N]>, const N: usize>(from: Option<&Elements<'_>>, kept: &[u32]) -> Vec<T> {
    let Some(from) = from else { return Vec::new() };
    kept.iter().map(|&vertex| from.floats(vertex as usize).into()).collect()
}

fn is_finite(part: &Submesh) -> bool {
    part.positions.iter().chain(&part.normals).all(|vector| vector.is_finite())
        && part.uvs.iter().chain(&part.second_uvs).all(|vector| vector.is_finite())
        && part.tangents.iter().chain(&part.colors).flatten().all(|number| number.is_finite())
}

fn triangles(indices: &[u32], mode: Mode) -> Vec<[u32; 3]> {
    let windows = indices.windows(3);
    match mode {
        // Every other triangle of a strip is wound backwards.
        Mode::TriangleStrip => {
            windows.enumerate().map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]).collect()
        }
        Mode::TriangleFan => windows.map(|w| [w[1], w[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
