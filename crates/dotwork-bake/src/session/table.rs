//! The scene's one mesh and material table.
//!
//! Ids are hashes of contents, so a baker knows its own at once and an edit renumbers nothing. The
//! baking world has the table only as a resource. It is put on the output a chunk at a time.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dotwork_assets::Blob;
use dotwork_ecs::{Error, IncludeDisabled, IncludePrefabs, With, Without, World};
use dotwork_graphics::{DrawTable, Drawn, Material, MaterialId, Mesh, MeshId};

use super::BakeSession;
use super::records::{CountedPairs, Slot};

/// What a baker put in the table. Entries compare by id.
#[derive(Clone)]
pub(crate) enum TableEntry {
    Mesh(Blob<Mesh>),
    Materials(MaterialId, Arc<[Material]>),
}

impl TableEntry {
    fn id(&self) -> Result<MeshId, MaterialId> {
        match self {
            Self::Mesh(mesh) => Ok(MeshId::in_table(mesh)),
            Self::Materials(id, _) => Err(*id),
        }
    }
}

impl Hash for TableEntry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl PartialEq for TableEntry {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for TableEntry {}

#[derive(Default)]
pub(super) struct Table {
    /// The key is the root of the prefab that the baker's object is in, or `None` for the scene itself.
    pub(super) entries: CountedPairs<Option<Slot>, TableEntry>,
    /// A cache, which is cleared when the entries or the set of used prefabs change.
    pub(super) built: OnceCell<DrawTable>,
}

impl BakeSession {
    pub(crate) fn table(&self) -> &DrawTable {
        self.table.built.get_or_init(|| {
            let (mut meshes, mut materials) = (Vec::new(), Vec::new());
            let prefabs = self.prefabs.used.iter().map(|&root| Some(root)).chain([None]);
            for entry in prefabs.flat_map(|prefab| self.table.entries.targets(&prefab)) {
                match entry {
                    TableEntry::Mesh(mesh) => meshes.push(mesh.clone()),
                    TableEntry::Materials(_, list) => materials.push(list.clone()),
                }
            }
            DrawTable::new(meshes, materials)
        })
    }

    /// Adds the table to each entity with `Drawn`, unless a baker gave it a table of its own.
    pub(super) fn attach_table(&self, world: &mut World) -> Result<(), Error> {
        type Bare = (With<Drawn>, Without<DrawTable>, IncludePrefabs, IncludeDisabled);
        world.add_all(world.select::<Bare>(), self.table().clone())
    }
}
