//! Where a tool, such as an inspector, joins the window and screenshots.

use std::time::Duration;

use winit::event::WindowEvent;
use winit::window::Window;

use dotwork_app::RunningApp;
use dotwork_ecs::Result;
use dotwork_graphics::View;
use dotwork_math::UVec2;
use dotwork_render::{Gpu, Renderer, wgpu};

/// What a frame is drawn on.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Canvas<'a> {
    /// In pixels.
    pub size: UVec2,
    /// A screenshot has none.
    pub window: Option<&'a Window>,
}

/// What an overlay decides about a frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Plan {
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
    pub(crate) fn whole(canvas: Canvas<'_>) -> Self {
        let (origin, rest) = (UVec2::ZERO, Duration::ZERO);
        Self { steps: true, origin, size: canvas.size, frees_cursor: false, rest }
    }

    /// The same, with a rectangle of at least one pixel that lies on the canvas.
    pub(crate) fn within(self, canvas: Canvas<'_>) -> Self {
        let origin = self.origin.min(canvas.size - 1);
        Self { origin, size: self.size.clamp(UVec2::ONE, canvas.size - origin), ..self }
    }
}

/// A frame whose scene has been drawn.
#[non_exhaustive]
pub struct Painting<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    /// The renderer that drew the scene.
    pub renderer: &'a mut Renderer,
    /// What the scene was drawn through.
    pub view: &'a View,
    /// What it was drawn on.
    pub canvas: Canvas<'a>,
    /// The whole canvas.
    pub target: &'a wgpu::TextureView,
}

/// Something that is drawn over the scene, and may take events from the game.
///
/// A frame is: `event` for each event, `plan`, the update, the scene, and `paint`. A hidden
/// window's frames end after the update.
pub trait Overlay {
    /// Sees an event before the game does, and says whether to keep it from the game. The game
    /// still learns of releases, so that no button sticks.
    fn event(&mut self, _window: &Window, _event: &WindowEvent) -> bool {
        false
    }

    /// Changes the plan that the overlays above it have made.
    fn plan(&mut self, _app: &mut RunningApp, _canvas: Canvas<'_>, plan: Plan) -> Result<Plan> {
        Ok(plan)
    }

    /// Draws over the scene.
    fn paint(&mut self, _app: &mut RunningApp, _painting: Painting<'_>) -> Result {
        Ok(())
    }

    /// Drops what it has made on the device, since it will next paint on another. It could not tell
    /// by itself: devices of two instances of wgpu may compare equal.
    fn close_device(&mut self) {}
}
