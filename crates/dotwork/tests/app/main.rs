//! `App`, with no command line.

mod cameras;
mod determinism;
mod failures;
mod features;
#[cfg(feature = "physics")]
mod formats;
mod frames;
mod input;
#[cfg(feature = "inspector")]
mod inspector;
mod local;
#[cfg(feature = "gltf")]
mod model_cameras;
#[cfg(feature = "render")]
mod overlays;
mod plugins;
#[cfg(feature = "bake")]
mod requests;
#[cfg(feature = "rollback")]
mod rollback;
mod saves;
mod smooth;
#[cfg(feature = "bake")]
mod split;
mod states;
mod structure;
#[cfg(feature = "bake")]
mod teaching;
mod ticks;
mod traits;
