//! Blobs, baked scene files and streaming for dotwork.

// The macros name this crate by its path, here as anywhere else.
extern crate self as dotwork_scene;

mod blob;
pub mod graphics;
mod name;
mod prefab;
mod section;

#[doc(hidden)]
pub use blob::macro_support;
pub use blob::{Blob, BlobArray, BlobContent, BlobError, BlobStore, InPlace};
pub use dotwork_macros::blob;
pub use name::Name;
pub use prefab::{ArchivedPrefabRef, PrefabRef};
pub use section::{Section, SectionBounds, SectionMetadata};
