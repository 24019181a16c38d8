//! Meshes.

use std::sync::Arc;

use dotwork_scene::graphics::{Mesh, Submesh};
use gltf::Semantic;
use gltf::accessor::DataType::{F32, U8, U16, U32};
use gltf::accessor::Dimensions::{Scalar, Vec2, Vec3, Vec4};
use gltf::mesh::Mode;

use super::materials::Materials;
use super::{Decoded, Model, ModelMesh, invalid, label};
use crate::fingerprint::Digest;

impl Model<'_> {
    pub(super) fn mesh(
        &mut self,
        mesh: &gltf::Mesh<'_>,
        cache: &mut Materials,
    ) -> Option<Decoded<Arc<ModelMesh>>> {
        let label = label("mesh", mesh.name(), mesh.index());
        let name = mesh.name().unwrap_or_default().to_owned();
        let (mut content, mut submeshes, mut materials) = (Digest::new(), Vec::new(), Vec::new());
        for source in mesh.primitives() {
            if !matches!(source.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
                self.warn(format!("{label} has points or lines, which are left out"));
                continue;
            }
            if source.morph_targets().len() > 0 {
                self.warn(format!("{label} has morph targets, which are left out"));
            }
            submeshes.push(self.primitive(&source, &label)?);
            let (material, material_content) = self.material(&source.material(), cache)?;
            content.part(Some(material_content));
            materials.push(material);
        }
        let (geometry, geometry_content) = self.blob(&Mesh { name, submeshes }, &label)?;
        let content = content.part(Some(geometry_content)).finish();
        Some((Arc::new(ModelMesh { geometry, materials }), content))
    }

    fn primitive(&mut self, source: &gltf::Primitive<'_>, label: &str) -> Option<Submesh> {
        let vertices = source.get(&Semantic::Positions).map_or(0, |positions| positions.count());
        for (semantic, accessor) in source.attributes() {
            let (dimensions, types): (&[_], &[_]) = match semantic {
                Semantic::Positions | Semantic::Normals => (&[Vec3], &[F32]),
                Semantic::Tangents => (&[Vec4], &[F32]),
                Semantic::TexCoords(0 | 1) => (&[Vec2], &[U8, U16, F32]),
                Semantic::Colors(0) => (&[Vec3, Vec4], &[U8, U16, F32]),
                // The warning about skins covers these.
                Semantic::Joints(_) | Semantic::Weights(_) => continue,
                other => {
                    let name = crate::wording::quote(&other.to_string());
                    self.warn(format!("{label} has the attribute {name}, which is left out"));
                    continue;
                }
            };
            self.check_accessor(&accessor, dimensions, types)?;
            if accessor.count() != vertices {
                return self.error(invalid(format!("the attributes of {label} differ in length")));
            }
        }
        if let Some(indices) = source.indices() {
            self.check_accessor(&indices, &[Scalar], &[U8, U16, U32])?;
        }
        if source.mode() != Mode::Triangles {
            let corners = source.indices().map_or(vertices, |indices| indices.count());
            self.spend(corners as u64 * size_of::<[u32; 3]>() as u64)?;
        }

        let reader = source.reader(|buffer| Some(&self.buffers[buffer.index()][..]));
        let uvs = |set| gather(reader.read_tex_coords(set).map(|uvs| uvs.into_f32()));
        let indices: Vec<u32> = match reader.read_indices() {
            Some(indices) => indices.into_u32().collect(),
            None => (0..vertices as u32).collect(),
        };
        let part = Submesh {
            positions: gather(reader.read_positions()),
            normals: gather(reader.read_normals()),
            tangents: gather(reader.read_tangents()),
            uvs: uvs(0),
            second_uvs: uvs(1),
            colors: gather(reader.read_colors(0).map(|colors| colors.into_rgba_f32())),
            triangles: triangles(&indices, source.mode()),
        };
        if indices.iter().any(|&index| index as usize >= vertices) {
            return self.error(invalid(format!("{label} has an index beyond its vertices")));
        }
        if !is_finite(&part) {
            return self.error(invalid(format!("{label} has a number that is not finite")));
        }
        Some(part)
    }
}

fn gather<T>(items: Option<impl Iterator<Item: Into<T>>>) -> Vec<T> {
    items.map(|items| items.map(Into::into).collect()).unwrap_or_default()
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
