//! The ids of meshes and materials.
//!
//! The top two bits say where an id leads: 00 to a built-in, 01 to what was registered at run time,
//! and 1x to a table. A table's ids are hashes of contents, so baking one object never renumbers
//! another, and an id means the same in every table that has it. A table from a file keeps its ids,
//! even if its blobs are migrated.

use dotwork_assets::Blob;
use dotwork_describe::Describe;
use dotwork_ecs::Split;
use twox_hash::XxHash3_64;

use crate::material::Material;
use crate::mesh::Mesh;

const REGISTERED: u64 = 1 << 62;
const IN_TABLE: u64 = 1 << 63;

/// Where an id leads.
pub(super) enum Location {
    BuiltIn(usize),
    Registered(usize),
    Table,
}

fn location(id: u64) -> Location {
    match id {
        IN_TABLE.. => Location::Table,
        REGISTERED.. => {
            Location::Registered(usize::try_from(id - REGISTERED).unwrap_or(usize::MAX))
        }
        _ => Location::BuiltIn(usize::try_from(id).unwrap_or(usize::MAX)),
    }
}

/// Names a mesh: a built-in, an entry of the entity's [`DrawTable`](super::DrawTable), or one that
/// was added to [`Graphics`](super::Graphics).
///
/// The built-ins are centred on the origin and 1 across.
#[derive(Describe, Split, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[split(whole)]
pub struct MeshId(u64);

impl MeshId {
    /// A cube.
    pub const CUBE: Self = Self(0);
    /// A sphere.
    pub const SPHERE: Self = Self(1);
    /// A capsule along Y, 2 high.
    pub const CAPSULE: Self = Self(2);
    /// A cylinder along Y.
    pub const CYLINDER: Self = Self(3);
    /// A square that faces +Y.
    pub const PLANE: Self = Self(4);
    /// A cone with its tip at +Y.
    pub const CONE: Self = Self(5);

    /// The id that a mesh gets when a table is made of it.
    pub fn in_table(mesh: &Blob<Mesh>) -> Self {
        Self(mesh.content_hash() | IN_TABLE)
    }

    /// Whether it names an entry of a table.
    pub fn is_in_table(self) -> bool {
        self.0 >= IN_TABLE
    }

    pub(super) fn registered(index: usize) -> Self {
        Self(REGISTERED + index as u64)
    }

    pub(super) fn location(self) -> Location {
        location(self.0)
    }
}

/// Names a material for each submesh, in the same three ways as a [`MeshId`].
///
/// If a mesh has more submeshes than the id has materials, the last material serves the rest.
#[derive(Describe, Split, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[split(whole)]
pub struct MaterialId(u64);

impl MaterialId {
    /// White, and neither shiny nor matt.
    pub const DEFAULT: Self = Self(0);

    /// The id that a list of materials gets when a table is made of it.
    pub fn in_table(materials: &[Material]) -> Self {
        let mut bytes = Vec::new();
        for Material { surface, images, shader } in materials {
            let shader = shader.as_ref().map_or(0, Blob::content_hash);
            let head = [surface.content_hash(), shader, images.len() as u64];
            let hashes = head.into_iter().chain(images.iter().map(Blob::content_hash));
            bytes.extend(hashes.flat_map(u64::to_le_bytes));
        }
        Self(XxHash3_64::oneshot(&bytes) | IN_TABLE)
    }

    /// Whether it names an entry of a table.
    pub fn is_in_table(self) -> bool {
        self.0 >= IN_TABLE
    }

    pub(super) fn registered(index: usize) -> Self {
        Self(REGISTERED + index as u64)
    }

    pub(super) fn location(self) -> Location {
        location(self.0)
    }
}
