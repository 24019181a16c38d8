//! Instanced drawing of dotwork's entities on wgpu.
//!
//! What is drawn is described in [`dotwork_graphics`]. A [`Renderer`] reads that from a
//! world, and never writes to it.
//!
//! ```
//! use dotwork_math::{UVec2, Vec3};
//! use dotwork_render::{Gpu, Renderer};
//! use dotwork_graphics::{BaseColor, Camera, Color, Drawable, View};
//! use dotwork_transform::LocalTransform;
//!
//! let mut world = dotwork_ecs::World::new();
//! world.spawn((Drawable::CUBE.at(LocalTransform::IDENTITY), BaseColor(Color::RED)));
//!
//! let view = View::looking_at(Camera::default(), Vec3::splat(2.0), Vec3::ZERO, UVec2::splat(64));
//! let picture = Renderer::new(&Gpu::new()?).screenshot(&world, &view)?;
//! let [red, green, ..] = picture.pixel(32, 28);
//! assert!(red > 200 && green < 100);
//! # Ok::<(), dotwork_render::Error>(())
//! ```

#![forbid(unsafe_code)]

mod adapter;
mod assets;
mod device;
mod error;
mod frame;
mod gpu;
mod pick;
mod picture;
mod renderer;
mod scene;
mod settings;

pub use error::{Error, Warning};
pub use gpu::Gpu;
pub use pick::Hit;
pub use picture::Picture;
pub use renderer::Renderer;
pub use settings::{Counters, Settings};
pub use wgpu;
