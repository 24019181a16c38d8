//! Short programs that each teach a part of dotwork. Each has a scene file in `scenes/`.

use dotwork::App;

pub mod boids;
pub mod chunks;
pub mod city;
pub mod colors;
#[cfg(feature = "navigation")]
pub mod crowd;
pub mod groups;
pub mod marching;
#[cfg(feature = "physics")]
pub mod playground;
pub mod prefabs;
pub mod respawn;
#[cfg(feature = "rollback")]
pub mod rollback;
pub mod rotate;
pub mod scatter;
pub mod scenes;
#[cfg(feature = "physics")]
pub mod shooter;
pub mod spline;
pub mod squads;
pub mod towers;
pub mod wave;
pub mod wave_objects;
pub mod waypoints;

/// One sample.
pub struct Sample {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it is for.
    pub teaches: &'static str,
    /// Builds it, with its own scene.
    pub app: fn() -> App,
}

const fn sample(name: &'static str, app: fn() -> App, teaches: &'static str) -> Sample {
    Sample { name, teaches, app }
}

/// Every sample, in a good order for reading.
pub const SAMPLES: &[Sample] = &[
    sample("wave", wave::app, "A parallel, vectorised job"),
    sample("rotate", rotate::app, "Baking, tags, and three ways to iterate"),
    sample("groups", groups::app, "Shared components"),
    sample("marching", marching::app, "Enableable components"),
    sample("waypoints", waypoints::app, "Dynamic buffers"),
    sample("chunks", chunks::app, "Chunk components and change filters"),
    sample("prefabs", prefabs::app, "Prefabs, linked groups and run requirements"),
    sample("scatter", scatter::app, "Command buffers and random streams"),
    sample("wave-objects", wave_objects::app, "Jobs without the ECS"),
    sample("boids", boids::app, "A chain of jobs joined by containers"),
    sample("towers", towers::app, "Blobs"),
    sample("spline", spline::app, "Baking-only objects and baking systems"),
    sample("respawn", respawn::app, "Prefabs on request, cleanup components and hooks"),
    #[cfg(feature = "physics")]
    sample("shooter", shooter::app, "Physics, playback phases and pooling"),
    #[cfg(feature = "physics")]
    sample("playground", playground::app, "Characters, joints, terrain and vehicles"),
    #[cfg(feature = "navigation")]
    sample("crowd", crowd::app, "Navigation meshes, flow fields and agents"),
    sample("squads", squads::app, "States, relationships, events and observers"),
    sample("colors", colors::app, "Material overrides, and swapping meshes and materials"),
    sample("city", city::app, "Streaming, glTF and detail levels"),
    #[cfg(feature = "rollback")]
    sample("rollback", rollback::app, "Rollback networking, snapshots and the state hash"),
];
