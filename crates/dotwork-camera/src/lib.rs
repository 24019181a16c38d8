//! Ready-made cameras that the player steers. They work in both worlds of an app, and scene
//! files can use them.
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
mod plugin;
mod steering;
mod viewer;

pub use fly::FlyCamera;
pub use orbit::OrbitCamera;
pub use plugin::{Cameras, cameras_plugin};
pub use viewer::RunningAppView;
