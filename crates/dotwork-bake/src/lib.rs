//! Scene files and bakers. A shipped game leaves this crate out.
//!
//! [`Baking`] turns a scene file into a world of entities, with a [`Bake`] for each authoring type.
//! A [`BakeSession`] does so again after each edit, and repeats only the work that the edit affects.
//!
//! Reading also works alone. A [`Registry`] names the [`Authoring`] types that a program understands. [`AuthoringScene::read`]
//! turns a scene file, with the prefabs and models that it uses, into a flat list of [`Object`]s
//! holding values of those types, or into a [`ReadError`] that lists everything wrong with it.
//!
//! ```
//! use dotwork_bake::{Authoring, AuthoringScene, Registry};
//!
//! /// Spins an object about Y.
//! #[derive(Authoring)]
//! struct RotationSpeed {
//!     #[authoring(default = 90.0, range = -720.0..=720.0)]
//!     degrees_per_second: f32,
//! }
//!
//! let mut registry = Registry::new();
//! registry.register::<RotationSpeed>()?;
//!
//! let text = "[[object]]\nname = 'Cube'\nRotationSpeed = { degrees_per_second = 45 }";
//! let scene = AuthoringScene::parse(text, "cubes.toml", &registry)?;
//! let speed = scene.objects()[0].get::<RotationSpeed>().unwrap();
//! assert_eq!(speed.degrees_per_second, 45.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
#![cfg_attr(not(feature = "patch"), allow(dead_code, reason = "some items serve only patching"))]

// The derive names this crate by its absolute path, here as anywhere else.
extern crate self as dotwork_bake;

mod authoring;
mod baker;
mod baking;
mod error;
mod gizmo;
mod graphics;
mod loaded;
#[cfg(feature = "patch")]
mod patch;
mod plugin;
mod prepared;
mod session;
mod streamed;

pub use authoring::changes::Change;
pub use authoring::field::references::{AssetPath, EmbeddedPrefab, ObjectRef, StreamedPrefab};
pub use authoring::files::SourceFile;
pub use authoring::fingerprint::Fingerprint;
pub use authoring::model::{ModelMesh, ModelNode};
pub use authoring::object::{AuthoringComponent, Object, ObjectId};
pub use authoring::problem::{Location, Place, Position, Problem, ReadError};
pub use authoring::registry::{Authoring, AuthoringType, AuthoringTypeId, RegisterError, Registry};
pub use authoring::scene::AuthoringScene;
pub use authoring::source::SceneSource;
pub use authoring::written::ObjectText;
pub use authoring::{builtin, field, limits, loader, messages};
pub use baker::{Baker, BakingOnlyEntity, ExtraEntityOf, TransformUsage};
pub use baking::{Bake, Baking, Phase};
pub use dotwork_macros::Authoring;
pub use error::BakeError;
pub use gizmo::Gizmo;
pub use loaded::LoadedScene;
#[cfg(feature = "patch")]
pub use patch::{BakedComponent, BakedEntity, Patch, ScenePatcher};
pub use plugin::{AppBaking, BakeFlags, SourceSceneLoader, bake_plugin};
pub use prepared::PreparedScene;
pub use session::{BakeSession, Baked, Pass};
