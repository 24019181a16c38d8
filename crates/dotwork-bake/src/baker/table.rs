//! Adding to the scene's mesh and material table.

use std::sync::Arc;

use dotwork_assets::Blob;
use dotwork_ecs::{Failure, Result};
use dotwork_graphics::{Drawable, Material, MaterialId, Mesh, MeshId};

use super::Baker;
use crate::authoring::messages::quote;
use crate::session::table::TableEntry;

impl Baker<'_> {
    /// Puts a mesh in the scene's table, and gives it with its bounds and the default material.
    ///
    /// Any entity of the scene can be drawn with it, so its id may be kept to swap in later.
    ///
    /// # Errors
    /// If its lists differ in length, an index is out of range, or it is too large for a blob.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> Result<Drawable> {
        let blob = self.blobs().insert(mesh)?;
        if let Some(fault) = blob.fault() {
            return Err(Failure::new(format!(
                "cannot add the mesh {}: {fault}",
                quote(&mesh.name)
            )));
        }
        Ok(Drawable::new(self.add_mesh_blob(blob.clone()), blob.bounds()))
    }

    /// Puts a material in the scene's table, or an array with one for each submesh.
    pub fn add_material(&mut self, materials: impl Into<Arc<[Material]>>) -> MaterialId {
        let materials = materials.into();
        let id = MaterialId::in_table(&materials);
        self.run.uncommon().table.push(TableEntry::Materials(id, materials));
        id
    }

    pub(crate) fn add_mesh_blob(&mut self, mesh: Blob<Mesh>) -> MeshId {
        let id = MeshId::in_table(&mesh);
        self.run.uncommon().table.push(TableEntry::Mesh(mesh));
        id
    }
}
