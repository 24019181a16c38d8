//! Blobs: immutable blocks that are read in place, in rkyv's layout.

mod bounded;
pub(crate) mod content;
pub(crate) mod error;
pub(crate) mod handle;
pub(crate) mod in_place;
mod laid_out;
pub(crate) mod layout;
pub(crate) mod raw;
pub(crate) mod store;
pub(crate) mod table;
pub(crate) mod transcode;

/// What `#[blob]` generates code against.
pub mod macro_support {
    pub use dotwork_macros::BlobLayout;
    pub use rkyv;

    pub use super::in_place::{AsArray, AsInPlace};
    pub use super::laid_out::{Foreign, LaidOut, Probe};
    pub use super::layout::{Layout, Records};
}
