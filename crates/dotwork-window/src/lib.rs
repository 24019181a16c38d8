//! The window of an app, and its screenshots. A tool or a game's UI joins both as an [`Overlay`].

#![forbid(unsafe_code)]

mod display;
mod event_loop;
mod events;
mod overlay;
mod pace;
mod plugin;
mod screen;
mod surface;
mod window;

pub use overlay::{Canvas, FramePlan, Overlay, Painting};
pub use plugin::{AppOverlays, RunningAppScreen, WindowFlags, window_plugin};
/// The window system, whose events an [`Overlay`] gets.
pub use winit;
