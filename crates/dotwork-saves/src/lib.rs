//! Saves: all that a snapshot holds, in a file that later versions of a program can load.
//!
//! Start from [`Save`], or in an app from [`saves_plugin`]. `docs/saves.md` sets out the bytes.

// `write` and `read` turn a world's image into the `records` of a file and back, and know nothing of
// the program's types. `migrate` then turns an old image into one of the current types.
mod build;
mod check;
mod error;
mod load;
mod migrate;
mod namesakes;
mod plugin;
mod post_load;
mod read;
mod records;
mod requests;
mod save;
mod write;

pub use check::SaveCheck;
pub use dotwork_assets::Migrations;
pub use error::{SaveError, SaveErrorKind};
pub use plugin::{AppSaves, RunningAppSaves, SaveFlags, saves_plugin};
pub use records::SAVE_FORMAT_VERSION;
pub use requests::{LoadGame, SaveGame, SaveToBytes};
pub use save::Save;
