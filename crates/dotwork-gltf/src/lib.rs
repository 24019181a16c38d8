//! The loader of glTF and GLB models. Each node of a model's default scene becomes an object.
//!
//! It is a [default loader](dotwork_bake::loader::default_loader): in a program that links this
//! crate, every `Baking` and `Registry` reads `.gltf` and `.glb` files.
//!
//! ```
//! use dotwork_bake::{Baking, SceneSource};
//! use dotwork_gltf as _;
//!
//! let model = r#"{ "asset": { "version": "2.0" }, "nodes": [{ "name": "Door" }] }"#;
//! assert_eq!(Baking::new().read(&SceneSource::text("house.gltf", model))?.path(0), "Door");
//! # Ok::<(), dotwork_bake::BakeError>(())
//! ```
//!
//! The gltf crate panics on some files that pass its validation, so each module here checks what
//! it is about to ask for.

#![forbid(unsafe_code)]

mod accessor;
mod container;
mod exposure;
mod extras;
mod geometry;
mod json;
mod materials;
mod model;
mod node;
mod resources;

use dotwork_bake::loader::{AssetLoader, LoadContext, default_loader};

use crate::model::{Model, allowance};

/// Reads `.gltf` and `.glb` files.
#[derive(Clone, Copy, Debug)]
pub struct GltfLoader;

default_loader!(GltfLoader);

impl AssetLoader for GltfLoader {
    fn extensions(&self) -> &[&'static str] {
        &["gltf", "glb"]
    }

    fn recognizes(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(b"glTF")
    }

    fn load(&self, bytes: Vec<u8>, context: &mut LoadContext<'_>) -> Option<()> {
        let file_bytes = bytes.len() as u64;
        let (gltf, binary_chunk) = container::open(bytes, context)?;
        let (buffers, other_bytes) = resources::load_buffers(&gltf, binary_chunk, context)?;
        let budget = allowance(file_bytes + other_bytes);
        Model { context, gltf: &gltf, buffers: &buffers, budget }.add_nodes()
    }
}
