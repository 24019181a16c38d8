//! Blobs, baked scene files and streaming for dotwork.
//!
//! | To | Use |
//! |---|---|
//! | Share immutable data among entities | [`Blob`], [`BlobStore`] |
//! | Write a world to a file | [`BakedScene`] |
//! | Load all of a file at once | [`SceneFile`], [`ComponentTypes`] |
//! | Load sections and prefabs as the game runs | [`Streaming`], [`SceneLoading`] |
//! | Load what older types wrote | [`Migrations`], [`StoredLayer`] |

// The macros name this crate by its path, here as anywhere else.
extern crate self as dotwork_assets;

mod blob;
mod error;
mod file;
mod hierarchy_upgrade;
mod layer;
pub mod migration;
mod name;
mod plugin;
mod prefab;
mod section;
mod streaming;
mod sync;
mod types;

pub use blob::content::BlobContent;
pub use blob::error::BlobError;
pub use blob::handle::Blob;
pub use blob::in_place::{BlobArray, InPlace};
#[doc(hidden)]
pub use blob::macro_support;
pub use blob::store::BlobStore;
pub use dotwork_macros::blob;
pub use error::{SceneError, SceneErrorKind};
pub use file::baked::BakedScene;
pub use file::frames::BAKED_FORMAT_VERSION;
pub use file::scene_file::SceneFile;
/// The crate whose `submit!` registers a [`StoredLayer`].
pub use inventory;
pub use layer::{Format1Upgrade, StoredLayer};
pub use migration::rules::Migrations;
pub use name::Name;
pub use plugin::{AppMigrations, AppStreaming, SOURCE_EXTENSIONS, read_baked, scenes_plugin};
pub use prefab::{ArchivedPrefabRef, PrefabRef};
/// The crate whose types, such as `ArchivedString`, are what the fields of a [`Blob`] read as.
pub use rkyv;
pub use section::{LocalBounds, Section, SectionBounds, SectionMetadata};
pub use streaming::components::{
    BlockingLoad, FromSection, LoadedPrefab, PostLoadCommands, RequestLoad, RequestPrefab, Scene,
    SceneSection, StreamingFocus,
};
pub use streaming::requests::{AutoLoad, LoadOptions, LoadState, SceneLoading};
pub use streaming::streamer::stream_scenes;
pub use streaming::{Pace, Streaming};
pub use types::ComponentTypes;

/// The parts of a baked scene that another kind of file, such as a save, can be made of too:
/// checksummed frames, and a table of blobs.
pub mod container {
    pub use crate::blob::raw::RawBlob;
    pub use crate::blob::table::{BlobTable, BlobTypes};
    pub use crate::error::quoted;
    pub use crate::file::frames::{ByteSource, ChunkFrames, Format, FrameSequence, assemble};
    pub use crate::streaming::add_streamed_types;
    pub use crate::streaming::shared_commands::SharedCommands;
}
