//! `App`, with no command line.

mod cameras;
mod determinism;
mod failures;
#[cfg(feature = "physics")]
mod formats;
mod frames;
mod input;
#[cfg(feature = "inspector")]
mod inspector;
#[cfg(feature = "gltf")]
mod model_cameras;
#[cfg(feature = "rollback")]
mod rollback;
mod saves;
#[cfg(feature = "bake")]
mod teaching;
mod ticks;
mod traits;
