//! Scene files, glTF and bakers. A shipped game leaves this crate out.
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

// The derive names this crate by its absolute path, here as anywhere else.
extern crate self as dotwork_bake;

mod baker;
mod baking;
pub mod builtin;
mod changes;
pub mod edit;
mod error;
pub mod field;
mod files;
mod fingerprint;
mod gizmo;
mod graphics;
#[cfg(feature = "json-schema")]
mod json_schema;
pub mod limits;
mod live;
mod model;
mod object;
mod plugin;
mod problem;
mod read;
mod registry;
mod scene;
pub mod schema;
mod session;
mod source;
mod streamed;
mod wording;

pub use baker::{Baker, BakingOnlyEntity, TransformUsage};
pub use baking::{Bake, Baking, Phase};
pub use changes::Change;
pub use dotwork_macros::Authoring;
pub use error::BakeError;
pub use field::references::{AssetPath, EmbeddedPrefab, ObjectRef, StreamedPrefab};
pub use files::SourceFile;
pub use fingerprint::Fingerprint;
pub use gizmo::Gizmo;
pub use live::{LiveBake, Patch};
pub use model::{ModelMesh, ModelNode};
pub use object::{AuthoringComponent, Object, ObjectId};
pub use plugin::{AppBaking, BakeFlags, RunningAppBaking, bake_plugin};
pub use problem::{Location, Place, Position, Problem, ReadError};
pub use registry::{Authoring, AuthoringType, AuthoringTypeId, RegisterError, Registry};
pub use scene::AuthoringScene;
pub use session::{BakeSession, Baked, Pass};
pub use source::SceneSource;
