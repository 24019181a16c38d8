//! Ready-made cameras that the player steers. Every app has their systems, and lets scene files
//! use them.
//!
//! ```
//! use dotwork::Options;
//! use dotwork::prelude::*;
//!
//! let mut app = App::new().start(&Options::default())?;
//! let orbit = OrbitCamera { distance: 8.0, ..OrbitCamera::default() };
//! let camera = app.world_mut().spawn(orbit.bundle());
//!
//! app.input_mut()?.scroll(vec2(0.0, 2.0));
//! app.step(1)?;
//! assert!(app.world().get::<LocalTransform>(camera)?.position.length() < 7.0);
//! # Ok::<(), Failure>(())
//! ```

#![forbid(unsafe_code)]

#[cfg(feature = "bake")]
mod bake;
mod fly;
mod orbit;
mod overview;
mod viewer;

pub use fly::FlyCamera;
pub use orbit::OrbitCamera;
pub use viewer::{RunningAppView, Viewer, cameras_plugin};

use dotwork_ecs::{Group, Result, SystemOptions, With, World};
use dotwork_input::{Input, Key};
use dotwork_math::Vec2;

/// A drag from the top of the view to its bottom turns a camera by this many degrees.
const DEGREES_PER_VIEW: f32 = 180.0;
/// Looking straight up or down, a camera would have no left and right.
const STEEPEST_PITCH: f32 = 89.0;

/// The group that moves orbit and fly cameras. It runs after the other systems of
/// [`Simulation`](dotwork_ecs::groups::Simulation), just before transforms, so a camera can follow
/// something with no lag.
#[derive(Clone, Copy, Debug)]
pub struct Cameras;

impl Group for Cameras {}

/// Present while the world is shared with peers. A camera is part of the state, so one player's
/// steering would make the peers differ.
pub(crate) struct Unsteered;

fn add_systems(world: &mut World) -> Result {
    world.add_system(Cameras.trailing().before(dotwork_transform::Transforms))?;
    world.add_system(orbit::orbit_cameras.in_group(Cameras).require::<With<OrbitCamera>>())?;
    world.add_system(fly::fly_cameras.in_group(Cameras).require::<With<FlyCamera>>())?;
    Ok(())
}

/// A motion in heights of the view, which is the same at any pixel density.
fn in_views(pixels: Vec2, input: &Input) -> Vec2 {
    pixels / input.view().size.y.max(1) as f32
}

fn is_shift_held(input: &Input) -> bool {
    input.held(Key::ShiftLeft) || input.held(Key::ShiftRight)
}
