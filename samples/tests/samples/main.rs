//! Each sample's outcome, and the command line from end to end.

mod authoring;
mod baked;
mod boids;
mod chunks;
mod city;
mod colors;
mod command_line;
#[cfg(feature = "navigation")]
mod crowd;
mod dump;
mod groups;
mod inspecting;
mod marching;
#[cfg(feature = "physics")]
mod playground;
mod prefabs;
mod respawn;
mod resuming;
#[cfg(feature = "rollback")]
mod rollback;
mod rotate;
mod same_bits;
mod scatter;
#[cfg(feature = "physics")]
mod shooter;
#[cfg(unix)]
mod signals;
mod spline;
mod squads;
mod support;
mod towers;
mod wave;
mod waypoints;
#[cfg(all(feature = "render", target_os = "linux"))]
mod window;
