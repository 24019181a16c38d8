//! The optional parts of `dotwork::bake`. Depend on `dotwork`, or on the tools' own crates.
//!
//! A program gets live editing and glTF if it has both of the features `bake` and `render`. Cargo
//! cannot make a dependency follow two features, so `bake` brings in this crate, and `render` turns
//! on its features if it is there. Neither a server nor a game without baking compiles the tools.

#![forbid(unsafe_code)]

#[cfg(feature = "editor")]
pub use dotwork_editor::{EditorFlags, LiveBake, RunningAppBaking, edit, editor_plugin};
#[cfg(feature = "gltf")]
pub use dotwork_gltf::GltfLoader;
