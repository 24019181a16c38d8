//! Blobs, baked scene files, streaming and saves.
//!
//! | To | Use |
//! |---|---|
//! | Share immutable data among entities | [`Blob`], [`BlobStore`] |
//! | Write a world to a file | [`BakedScene`] |
//! | Load all of a file at once | [`SceneFile`], [`ComponentTypes`] |
//! | Load sections and prefabs as the game runs | [`Streaming`], [`SceneLoading`] |
//! | Save a game, and load it in a later version | [`Save`], [`Migrations`] |
//! | Say what is drawn | [`graphics`] |

pub use dotwork_assets::*;
pub use dotwork_graphics as graphics;
pub use dotwork_saves::*;
