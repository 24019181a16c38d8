//! The scene's one mesh and material table.
//!
//! Ids are hashes of contents, so a baker knows its own at once and an edit renumbers nothing. The
//! baking world holds no table: it is put on the output, a chunk at a time.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dotwork_assets::Blob;
use dotwork_ecs::{Error, IncludeDisabled, IncludePrefabs, With, Without, World};
use dotwork_graphics::{DrawTable, Drawn, Material, MaterialId, Mesh, MeshId};

use super::BakeSession;
use super::records::{Links, Slot};

/// What a baker put in the table. Entries compare by id.
#[derive(Clone)]
pub(crate) enum Entry {
    Mesh(Blob<Mesh>),
    Materials(MaterialId, Arc<[Material]>),
}

impl Entry {
    fn id(&self) -> Result<MeshId, MaterialId> {
        match self {
            Self::Mesh(mesh) => Ok(MeshId::in_table(mesh)),
            Self::Materials(id, _) => Err(*id),
        }
    }
}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Entry {}

#[derive(Default)]
pub(super) struct Table {
    /// From the prefab that a baker's object is in, or from the scene itself.
    pub(super) entries: Links<Option<Slot>, Entry>,
    /// Emptied when an entry comes or goes, or a prefab comes into use or goes out of it.
    pub(super) built: OnceCell<DrawTable>,
}

impl BakeSession {
    pub(crate) fn table(&self) -> &DrawTable {
        self.table.built.get_or_init(|| {
            let (mut meshes, mut materials) = (Vec::new(), Vec::new());
            let homes = self.prefabs.used.iter().map(|&root| Some(root)).chain([None]);
            for entry in homes.flat_map(|home| self.table.entries.targets(&home)) {
                match entry {
                    Entry::Mesh(mesh) => meshes.push(mesh.clone()),
                    Entry::Materials(_, list) => materials.push(list.clone()),
                }
            }
            DrawTable::new(meshes, materials)
        })
    }

    /// Gives the table to all that is drawn, unless a baker gave it one of its own.
    pub(super) fn attach_table(&self, world: &mut World) -> Result<(), Error> {
        type Bare = (With<Drawn>, Without<DrawTable>, IncludePrefabs, IncludeDisabled);
        world.add_all(world.select::<Bare>(), self.table().clone())
    }
}
