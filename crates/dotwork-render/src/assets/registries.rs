//! The `Graphics` registries of the main world and the local world, searched as one.

use dotwork_assets::Blob;
use dotwork_ecs::{ChunkRef, ComponentType};
use dotwork_graphics::{DrawTable, Graphics, Material, MaterialId, Mesh, MeshId, OverrideColumn};

/// The ids and property bindings of either registry apply to the entities of both worlds. The two
/// registries never use the same id.
#[derive(Clone, Copy)]
pub struct Registries<'a> {
    pub main: &'a Graphics,
    pub local: Option<&'a Graphics>,
}

impl<'a> Registries<'a> {
    pub fn mesh(self, id: MeshId, table: Option<&'a DrawTable>) -> Option<&'a Blob<Mesh>> {
        self.both().find_map(|graphics| graphics.mesh(id, table))
    }

    pub fn materials(self, id: MaterialId, table: Option<&'a DrawTable>) -> Option<&'a [Material]> {
        self.both().find_map(|graphics| graphics.materials(id, table))
    }

    /// The columns that override a property, in the order in which they are written.
    pub fn overrides<'w>(self, chunk: ChunkRef<'w>, name: &str) -> Vec<OverrideColumn<'w>> {
        self.both().filter_map(|graphics| graphics.overrides(chunk, name)).collect()
    }

    pub fn override_types(self) -> impl Iterator<Item = ComponentType> + 'a {
        self.both().flat_map(Graphics::override_types)
    }

    fn both(self) -> impl Iterator<Item = &'a Graphics> {
        std::iter::once(self.main).chain(self.local)
    }
}
