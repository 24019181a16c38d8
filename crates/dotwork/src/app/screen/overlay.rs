//! The one place where a tool, such as an inspector, joins the window and screenshots.

use std::time::Duration;

use winit::event::WindowEvent;
use winit::window::Window;

use crate::app::RunningApp;
use crate::ecs::{Result, World};
use crate::math::UVec2;
use crate::render::{Gpu, Renderer, wgpu};
use crate::scene::graphics::View;

/// What a frame is drawn on.
#[derive(Clone, Copy)]
pub(super) struct Canvas<'a> {
    /// In pixels.
    pub size: UVec2,
    /// A screenshot has none.
    #[cfg_attr(
        not(feature = "inspector"),
        expect(dead_code, reason = "only the inspector reads it")
    )]
    pub window: Option<&'a Window>,
}

/// What an overlay decides about a frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    /// Whether the world is updated. A screenshot never updates it.
    pub steps: bool,
    /// The top left corner of the scene's rectangle. The game's cursor is measured from it.
    pub origin: UVec2,
    /// The size of that rectangle.
    pub size: UVec2,
    /// Whether the cursor stays free, though the game asks to lock it.
    pub frees_cursor: bool,
    /// How long the picture will stay as it is, if no event comes.
    pub rest: Duration,
}

impl Plan {
    pub fn whole(canvas: Canvas<'_>) -> Self {
        let (origin, rest) = (UVec2::ZERO, Duration::ZERO);
        Self { steps: true, origin, size: canvas.size, frees_cursor: false, rest }
    }

    /// The same, with a rectangle of at least one pixel that lies on the canvas.
    pub fn within(self, canvas: Canvas<'_>) -> Self {
        let origin = self.origin.min(canvas.size - 1);
        Self { origin, size: self.size.clamp(UVec2::ONE, canvas.size - origin), ..self }
    }
}

/// A frame whose scene has been drawn.
#[cfg_attr(not(feature = "inspector"), expect(dead_code, reason = "only the inspector reads it"))]
pub(super) struct Painting<'a> {
    pub gpu: &'a Gpu,
    pub renderer: &'a mut Renderer,
    pub world: &'a World,
    pub view: &'a View,
    pub canvas: Canvas<'a>,
    /// The whole canvas.
    pub target: &'a wgpu::TextureView,
    #[cfg(feature = "inspector")]
    pub inspector: &'a mut crate::inspector::Inspector,
}

/// A frame is: `event` for each event, `plan`, the update, the scene, and `paint`. A hidden
/// window's frames end after the update.
pub(super) trait Overlay {
    /// Sees an event before the game does, and says whether to keep it from the game. The game
    /// still learns of releases, so that no button sticks.
    fn event(&mut self, _window: &Window, _event: &WindowEvent) -> bool {
        false
    }

    fn plan(&mut self, _app: &mut RunningApp, canvas: Canvas<'_>) -> Result<Plan> {
        Ok(Plan::whole(canvas))
    }

    fn paint(&mut self, _painting: Painting<'_>) -> Result {
        Ok(())
    }

    /// Drops what it has made on the device, since it will next paint on another. It could not tell
    /// by itself: devices of two instances of wgpu may compare equal.
    fn close_device(&mut self) {}
}

/// The scene alone.
pub(super) struct Plain;

impl Overlay for Plain {}

/// The overlay that the program was built with.
pub(super) fn choose() -> Box<dyn Overlay> {
    #[cfg(feature = "inspector")]
    return Box::new(super::inspector::InspectorOverlay::default());
    #[cfg(not(feature = "inspector"))]
    Box::new(Plain)
}
