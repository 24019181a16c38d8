//! Blobs, baked scene files and streaming for dotwork.
//!
//! | To | Use |
//! |---|---|
//! | Share immutable data among entities | [`Blob`], [`BlobStore`] |
//! | Write a world to a file | [`BakedScene`] |
//! | Load all of a file at once | [`SceneFile`], [`ComponentTypes`] |
//! | Load sections and prefabs as the game runs | [`Streaming`], [`SceneLoading`] |

// The macros name this crate by its path, here as anywhere else.
extern crate self as dotwork_assets;

mod blob;
mod error;
mod file;
mod layer;
mod name;
mod plugin;
mod prefab;
mod section;
mod streaming;
mod types;

#[doc(hidden)]
pub use blob::macro_support;
pub use blob::{Blob, BlobArray, BlobContent, BlobError, BlobStore, InPlace};
pub use dotwork_macros::blob;
#[doc(hidden)]
pub use error::panic_text;
pub use error::{SceneError, SceneErrorKind};
pub use file::{BAKED_FORMAT_VERSION, BakedScene, SceneFile};
pub use layer::StoredLayer;
pub use name::Name;
pub use plugin::{AppStreaming, SOURCE_EXTENSIONS, load_baked, scenes_plugin};
pub use prefab::{ArchivedPrefabRef, PrefabRef};
/// The crate whose types, such as `ArchivedString`, are what the fields of a [`Blob`] read as.
pub use rkyv;
pub use section::{LocalBounds, Section, SectionBounds, SectionMetadata};
pub use streaming::{
    AutoLoad, BlockingLoad, FromSection, LoadOptions, LoadState, LoadedPrefab, Pace,
    PostLoadCommands, RequestLoad, RequestPrefab, Scene, SceneLoading, SceneSection, Streaming,
    StreamingFocus, stream_scenes,
};
pub use types::ComponentTypes;

/// What another kind of file, such as a save, shares with baked scenes.
pub mod container {
    pub use crate::blob::RawBlob;
    pub use crate::file::{Format, FrameSequence, Source, assemble};
    pub use crate::streaming::{SharedCommands, add_types};
}
pub use inventory;
