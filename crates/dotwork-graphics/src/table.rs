//! The meshes and materials of a scene.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dotwork_assets::Blob;
use dotwork_describe::Describe;
use dotwork_ecs::Component;

use crate::drawn::Drawn;
use crate::ids::{MaterialId, MeshId};
use crate::material::Material;
use crate::mesh::Mesh;

/// The meshes and materials that the entities of one scene choose from. Baking makes it.
///
/// Equal tables are stored once in a world, and released with their last entity.
///
/// ```
/// # use {dotwork_assets::*, dotwork_graphics::*};
/// let red = [Material::new(&Surface::from(Color::RED))?];
/// let table = DrawTable::new([], [red.clone().into()]);
/// assert_eq!(table.materials(MaterialId::in_table(&red)), Some(&red[..]));
/// # Ok::<(), BlobError>(())
/// ```
#[derive(Component, Clone, Default)]
#[component(shared)]
pub struct DrawTable(Arc<Entries>);

#[derive(Describe, Clone, Default)]
struct Entries {
    meshes: BTreeMap<MeshId, Blob<Mesh>>,
    materials: BTreeMap<MaterialId, Arc<[Material]>>,
}

impl DrawTable {
    /// A table of meshes, and of lists with a material for each submesh. Equal ones are merged.
    pub fn new(
        meshes: impl IntoIterator<Item = Blob<Mesh>>,
        materials: impl IntoIterator<Item = Arc<[Material]>>,
    ) -> Self {
        Self::of_lists(meshes.into_iter().collect(), materials.into_iter().collect())
    }

    fn of_lists(meshes: Vec<Blob<Mesh>>, materials: Vec<Arc<[Material]>>) -> Self {
        let meshes = meshes.into_iter().map(|mesh| (MeshId::in_table(&mesh), mesh));
        let materials = materials.into_iter().map(|list| (MaterialId::in_table(&list), list));
        Self(Arc::new(Entries { meshes: meshes.collect(), materials: materials.collect() }))
    }

    /// One of its meshes.
    pub fn mesh(&self, id: MeshId) -> Option<&Blob<Mesh>> {
        self.0.meshes.get(&id)
    }

    /// One of its lists of materials.
    pub fn materials(&self, id: MaterialId) -> Option<&[Material]> {
        self.0.materials.get(&id).map(|list| &list[..])
    }

    /// The ids of its meshes, in order.
    pub fn mesh_ids(&self) -> impl ExactSizeIterator<Item = MeshId> + '_ {
        self.0.meshes.keys().copied()
    }

    /// The ids of its lists of materials, in order.
    pub fn material_ids(&self) -> impl ExactSizeIterator<Item = MaterialId> + '_ {
        self.0.materials.keys().copied()
    }

    /// Whether it has all that `drawn` needs from a table.
    pub fn serves(&self, Drawn { mesh, material }: Drawn) -> bool {
        (!mesh.is_in_table() || self.mesh(mesh).is_some())
            && (!material.is_in_table() || self.materials(material).is_some())
    }
}

/// Tables compare by their ids, which are hashes of contents, so each section loads an equal table.
impl PartialEq for DrawTable {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.mesh_ids().eq(other.mesh_ids())
                && self.material_ids().eq(other.material_ids()))
    }
}

impl Eq for DrawTable {}

/// Each entity that gets a table hashes it, so this looks at a few entries only.
impl Hash for DrawTable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.meshes.len(), self.0.materials.len()).hash(state);
        self.mesh_ids().take(4).for_each(|id| id.hash(state));
        self.material_ids().take(4).for_each(|id| id.hash(state));
    }
}

impl fmt::Debug for DrawTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (meshes, materials) = (self.0.meshes.len(), self.0.materials.len());
        write!(f, "DrawTable({meshes} meshes, {materials} materials)")
    }
}
