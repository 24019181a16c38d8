//! The cache of the meshes and materials in use. Each is kept once, however many `DrawTable`s hold
//! it.
//!
//! They are uploaded when they are first drawn, and released some frames after their last entity
//! has gone.

mod cache;
mod registries;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use dotwork_assets::Blob;
use dotwork_graphics::{
    ArchivedAlpha, ArchivedSubmesh, DrawTable, Drawn, Material, MaterialId, Mesh, MeshId,
};
use dotwork_math::Aabb;

pub use self::cache::Cache;
pub use self::registries::Registries;
use crate::device::{LoadedMaterial, LoadedMesh};
use crate::error::{Warning, Warnings};

/// The properties that every material has, in the order of their numbers.
pub const BUILT_IN_PROPERTIES: [&str; 4] = ["color", "metallic", "roughness", "emission"];

/// The number of frames between two sweeps of the caches.
pub const SWEEP_PERIOD: u64 = 64;

/// A submesh with its material, which is what one draw call shows.
#[derive(Clone)]
pub struct DrawPart {
    pub geometry: Arc<CachedSubmesh>,
    pub material: Arc<CachedMaterial>,
}

pub struct CachedSubmesh {
    pub serial: u64,
    pub mesh: Blob<Mesh>,
    index: usize,
    /// The box around the submesh.
    pub bounds: Aabb,
    pub loaded: OnceLock<Option<LoadedMesh>>,
}

impl CachedSubmesh {
    /// The submesh. Its indices and attributes were validated when it entered the cache.
    pub fn submesh(&self) -> &ArchivedSubmesh {
        &self.mesh.submeshes[self.index]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AlphaMode {
    Opaque,
    Cutout,
    Blend,
}

pub struct CachedMaterial {
    pub serial: u64,
    pub source: Material,
    pub alpha_mode: AlphaMode,
    pub is_double_sided: bool,
    /// For each of the surface's own properties, its index in `Assets::property_names`.
    pub properties: Vec<u32>,
    pub loaded: OnceLock<LoadedMaterial>,
}

pub struct Assets {
    parts: Cache<Drawn, [DrawPart]>,
    geometries: Cache<(u64, usize), CachedSubmesh>,
    materials: Cache<MaterialId, CachedMaterial>,
    /// What the ids from the `Graphics` registries referred to when they were looked up.
    registered: (HashMap<MeshId, Blob<Mesh>>, HashMap<MaterialId, Vec<Material>>),
    property_names: Vec<String>,
    serials: u64,
    frames: u64,
}

impl Default for Assets {
    fn default() -> Self {
        Self {
            parts: Cache::default(),
            geometries: Cache::default(),
            materials: Cache::default(),
            registered: Default::default(),
            property_names: BUILT_IN_PROPERTIES.map(String::from).into(),
            serials: 0,
            frames: 0,
        }
    }
}

impl Assets {
    pub fn submeshes(&self) -> usize {
        self.geometries.len()
    }

    pub fn property_name(&self, number: u32) -> &str {
        &self.property_names[number as usize]
    }

    /// Whether the cached ids still refer to the same meshes and materials. They may not if a
    /// registry was replaced.
    pub fn matches_registries(&self, graphics: Registries) -> bool {
        let (meshes, materials) = &self.registered;
        meshes.iter().all(|(&id, mesh)| graphics.mesh(id, None) == Some(mesh))
            && materials.iter().all(|(&id, list)| graphics.materials(id, None) == Some(list))
    }

    pub fn clear_id_cache(&mut self) {
        self.registered = Default::default();
        self.parts = Cache::default();
    }

    /// Call once per frame. Every [`SWEEP_PERIOD`] frames it evicts what is no longer in use.
    pub fn sweep(&mut self) {
        self.frames += 1;
        if self.frames.is_multiple_of(SWEEP_PERIOD) {
            self.parts.sweep();
            self.geometries.sweep();
            self.materials.sweep();
        }
    }

    /// The parts to draw for a `Drawn`, or `None` if one of its ids is unknown.
    pub fn parts(
        &mut self,
        drawn: Drawn,
        graphics: Registries,
        table: Option<&DrawTable>,
        warnings: &mut Warnings,
    ) -> Option<Arc<[DrawPart]>> {
        let (mesh, materials) =
            match (graphics.mesh(drawn.mesh, table), graphics.materials(drawn.material, table)) {
                (Some(mesh), Some(materials)) => (mesh, materials),
                (None, _) => return unknown(drawn.mesh, warnings),
                (_, None) => return unknown(drawn.material, warnings),
            };
        if let Some(parts) = self.parts.get(&drawn) {
            return Some(parts);
        }
        if !drawn.mesh.is_in_table() {
            self.registered.0.insert(drawn.mesh, mesh.clone());
        }
        if !drawn.material.is_in_table() {
            self.registered.1.insert(drawn.material, materials.to_vec());
        }
        let mut parts = Vec::new();
        if let Some(reason) = mesh.fault() {
            warnings.add(Warning::Mesh { name: mesh.name.to_string(), reason });
        } else {
            let filled = |&index: &usize| !mesh.submeshes[index].triangles.is_empty();
            for index in (0..mesh.submeshes.len()).filter(filled) {
                let material = self.material(&materials[index.min(materials.len() - 1)]);
                parts.push(DrawPart { geometry: self.geometry(mesh, index), material });
            }
        }
        Some(self.parts.get_or(drawn, || parts.into()))
    }

    fn geometry(&mut self, mesh: &Blob<Mesh>, index: usize) -> Arc<CachedSubmesh> {
        self.geometries.get_or((mesh.content_hash(), index), || {
            self.serials += 1;
            let (serial, mesh) = (self.serials, mesh.clone());
            let bounds = Aabb::from_points(mesh.submeshes[index].positions.iter().copied());
            Arc::new(CachedSubmesh { serial, mesh, index, bounds, loaded: OnceLock::new() })
        })
    }

    fn material(&mut self, material: &Material) -> Arc<CachedMaterial> {
        self.materials.get_or(MaterialId::in_table(std::slice::from_ref(material)), || {
            let (surface, names) = (&material.surface, &mut self.property_names);
            let mut number = |name: &str| {
                names.iter().position(|known| known == name).unwrap_or_else(|| {
                    names.push(name.to_owned());
                    names.len() - 1
                }) as u32
            };
            self.serials += 1;
            Arc::new(CachedMaterial {
                serial: self.serials,
                source: material.clone(),
                alpha_mode: match surface.alpha {
                    ArchivedAlpha::Opaque => AlphaMode::Opaque,
                    ArchivedAlpha::Cutout(_) => AlphaMode::Cutout,
                    ArchivedAlpha::Blend => AlphaMode::Blend,
                },
                is_double_sided: surface.double_sided,
                properties: surface.properties.iter().map(|one| number(&one.name)).collect(),
                loaded: OnceLock::new(),
            })
        })
    }
}

fn unknown(id: impl std::fmt::Debug, warnings: &mut Warnings) -> Option<Arc<[DrawPart]>> {
    warnings.add(Warning::Unknown { id: format!("{id:?}") });
    None
}
