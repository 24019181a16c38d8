//! A data-oriented stack for games and large simulations.
//!
//! Start from [`App`] and the [`prelude`]. Each layer is a module, and works without those below it
//! in this table.
//!
//! | Module | Holds |
//! |---|---|
//! | [`math`] | Vectors, rotations, random numbers and SIMD dispatch, all bit-exact |
//! | [`jobs`] | The thread pool, jobs, containers and profiling |
//! | [`describe`] | One description of a type, for hashes, dumps and files |
//! | [`ecs`] | Worlds, components, queries, commands and systems |
//! | [`transform`] | Transforms and hierarchies |
//! | [`scene`] | Blobs, what is drawn, baked files, streaming and saves |
//! | `inspect` | A running world as plain data, with the feature `inspect`: entities, systems, profiles and history |
//! | `bake` | Scene files, glTF and bakers. Turn the feature `bake` off to ship without it |
//! | `spatial`, `terrain` | An index for finding neighbours, and ground from a grid of heights, with the features of those names |
//! | `physics` | Rigid bodies, joints, characters, vehicles and casts, with the feature `physics` |
//! | `navigation` | Navigation meshes, paths, flow fields and agents, with the feature `navigation` |
//! | [`input`], [`camera`] | The keyboard, mouse and window as data, and cameras that they steer |
//! | [`local`] | Entities and effects of the local world, which holds what differs between players |
//! | `render` | The renderer. Turn the feature `render` on for it, for a window and for screenshots |
//! | `inspector` | Editor windows for a running app. Turn the feature `inspector` on for them |
//! | `rollback` | Rollback networking through GGRS. Turn the feature `rollback` on for it |
//!
//! With `default-features = false` there is only the ECS and what it rests on. The feature `transform`
//! adds that module, and `app` all up to `scene`, with `App`, `input` and `camera`.
//!
//! What these pages show is the API. Items that they hide serve dotwork's macros, and may
//! change in any release.

#![forbid(unsafe_code)]

// The derives name this crate as its users do.
extern crate self as dotwork;

#[cfg(feature = "bake")]
pub mod bake;
#[cfg(feature = "app")]
mod defaults;
#[cfg(all(doctest, checkout, feature = "bake"))]
mod manual;
#[cfg(feature = "app")]
mod options;
pub mod prelude;
#[cfg(feature = "app")]
pub mod scene;

/// The parser behind [`Options`], for a program that adds flags of its own.
#[cfg(feature = "app")]
pub use clap;
pub use dotwork_describe as describe;
pub use dotwork_ecs as ecs;
#[cfg(feature = "inspect")]
pub use dotwork_inspector::model as inspect;
#[cfg(feature = "inspector")]
pub use dotwork_inspector::ui as inspector;
pub use dotwork_jobs as jobs;
pub use dotwork_math as math;
#[cfg(feature = "navigation")]
pub use dotwork_navigation as navigation;
#[cfg(feature = "physics")]
pub use dotwork_physics as physics;
#[cfg(feature = "render")]
pub use dotwork_render as render;
#[cfg(feature = "rollback")]
pub use dotwork_rollback as rollback;
#[cfg(feature = "spatial")]
pub use dotwork_spatial as spatial;
#[cfg(feature = "terrain")]
pub use dotwork_terrain as terrain;
#[cfg(feature = "transform")]
pub use dotwork_transform as transform;
#[cfg(feature = "render")]
pub use dotwork_window as window;
#[cfg(feature = "app")]
pub use {
    defaults::DefaultPlugins,
    dotwork_app::{self as app, App, RunningApp},
    dotwork_camera as camera, dotwork_cli as cli, dotwork_input as input, dotwork_local as local,
    options::Options,
};
