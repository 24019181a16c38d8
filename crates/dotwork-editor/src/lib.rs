//! Live baking, and editing the scene files of a running game. A server or a shipped game leaves
//! this crate out.
//!
//! A [`LiveBake`] patches a running world as its scene's files are saved. The module [`edit`] changes
//! those files from inside the game. [`editor_plugin`] gives both to an app, with `--watch`.

#![forbid(unsafe_code)]

pub mod edit;
#[cfg(feature = "file-events")]
mod events;
mod live;
mod plugin;
mod unsaved;
mod watch;

pub use live::LiveBake;
pub use plugin::{EditorFlags, RunningAppBaking, editor_plugin};
