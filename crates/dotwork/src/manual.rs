//! Runs every Rust block in the README and the manual as a doctest. Each page has a module here,
//! but for the tutorial, whose blocks add up to one program: the tests of `App` follow it.

#[doc = include_str!("../../../README.md")]
mod readme {}

#[doc = include_str!("../../../docs/from-unity.md")]
mod from_unity {}

#[doc = include_str!("../../../docs/from-bevy.md")]
mod from_bevy {}

#[doc = include_str!("../../../docs/jobs.md")]
mod jobs {}

#[doc = include_str!("../../../docs/systems.md")]
mod systems {}

#[doc = include_str!("../../../docs/events.md")]
mod events {}

#[doc = include_str!("../../../docs/observers.md")]
mod observers {}

#[doc = include_str!("../../../docs/relationships.md")]
mod relationships {}
#[doc = include_str!("../../../docs/states.md")]
mod states {}

#[doc = include_str!("../../../docs/time.md")]
mod time {}

#[doc = include_str!("../../../docs/commands.md")]
mod commands {}

#[doc = include_str!("../../../docs/math.md")]
mod math {}

#[doc = include_str!("../../../docs/scene-files.md")]
mod scene_files {}

#[doc = include_str!("../../../docs/transforms.md")]
mod transforms {}

#[doc = include_str!("../../../docs/components.md")]
mod components {}

#[doc = include_str!("../../../docs/queries.md")]
mod queries {}

#[doc = include_str!("../../../docs/command-line.md")]
mod command_line {}

#[doc = include_str!("../../../docs/plugins.md")]
mod plugins {}

#[doc = include_str!("../../../docs/local-world.md")]
mod local_world {}

#[doc = include_str!("../../../docs/input.md")]
mod input {}

#[cfg(feature = "editor")]
#[doc = include_str!("../../../docs/baking.md")]
mod baking {}

#[doc = include_str!("../../../docs/blobs.md")]
mod blobs {}

#[doc = include_str!("../../../docs/streaming.md")]
mod streaming {}

#[doc = include_str!("../../../docs/baked-format.md")]
mod baked_format {}

#[doc = include_str!("../../../docs/saves.md")]
mod saves {}

#[doc = include_str!("../../../docs/migrations.md")]
mod migrations {}

#[doc = include_str!("../../../docs/determinism.md")]
mod determinism {}

#[cfg(feature = "rollback")]
#[doc = include_str!("../../../docs/rollback.md")]
mod rollback {}

#[doc = include_str!("../../../docs/snapshots.md")]
mod snapshots {}

#[cfg(feature = "inspect")]
#[doc = include_str!("../../../docs/inspect.md")]
mod inspect {}

#[cfg(feature = "inspector")]
#[doc = include_str!("../../../docs/debugging.md")]
mod debugging {}

#[cfg(feature = "physics")]
#[doc = include_str!("../../../docs/physics.md")]
mod physics {}

#[cfg(feature = "spatial")]
#[doc = include_str!("../../../docs/spatial.md")]
mod spatial {}

#[cfg(feature = "navigation")]
#[doc = include_str!("../../../docs/navigation.md")]
mod navigation {}

#[cfg(feature = "navigation")]
#[doc = include_str!("../../../docs/paths.md")]
mod paths {}

#[cfg(feature = "navigation")]
#[doc = include_str!("../../../docs/agents.md")]
mod agents {}

#[cfg(feature = "physics")]
#[doc = include_str!("../../../docs/terrain.md")]
mod terrain {}

#[cfg(feature = "physics")]
#[doc = include_str!("../../../docs/colliders.md")]
mod colliders {}

#[cfg(feature = "physics")]
#[doc = include_str!("../../../docs/joints.md")]
mod joints {}

#[cfg(feature = "physics")]
#[doc = include_str!("../../../docs/vehicles.md")]
mod vehicles {}

#[cfg(feature = "physics")]
#[doc = include_str!("../../../docs/casts.md")]
mod casts {}

#[cfg(feature = "physics")]
#[doc = include_str!("../../../docs/characters.md")]
mod characters {}

#[cfg(feature = "render")]
#[doc = include_str!("../../../docs/rendering.md")]
mod rendering {}

#[cfg(feature = "render")]
#[doc = include_str!("../../../docs/materials.md")]
mod materials {}
