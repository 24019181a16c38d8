//! What a renderer draws, as data: meshes, materials, cameras and lights.
//!
//! Units and conventions are glTF's. Colours are linear, with straight alpha last.
//!
//! ```
//! use dotwork_math::Vec3;
//! use dotwork_scene::graphics::{LocalBounds, Material, Mesh, MeshInstance, Submesh, Surface};
//! use dotwork_scene::{Blob, BlobError};
//!
//! let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
//! let part = Submesh { positions, triangles: vec![[0, 1, 2]], ..Submesh::default() };
//! let mesh = Mesh { name: "Shard".into(), submeshes: vec![part] };
//! let red = Blob::new(&Surface { color: [1.0, 0.0, 0.0, 1.0], ..Surface::default() })?;
//! let shard = MeshInstance::new(Blob::new(&mesh)?, [Material { surface: red, images: vec![] }]);
//!
//! assert_eq!(shard.mesh.triangle_count(), 1);
//! dotwork_ecs::World::new().spawn((LocalBounds(shard.mesh.bounds()), shard));
//! # Ok::<(), BlobError>(())
//! ```

mod material;
mod mesh;
mod view;

pub use material::*;
pub use mesh::*;
pub use view::*;
