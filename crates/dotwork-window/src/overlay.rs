//! Overlays, with which a tool or a UI draws over the window and screenshots.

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
    /// Its size in pixels.
    pub size: UVec2,
    /// The window, or `None` for a screenshot.
    pub window: Option<&'a Window>,
}

/// How the next frame is to be run and drawn. Overlays can change it in [`Overlay::plan`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FramePlan {
    /// Whether the world is updated. A screenshot never updates it.
    pub steps: bool,
    /// The top left corner of the scene's rectangle. The game's cursor is measured from it.
    pub origin: UVec2,
    /// The size of that rectangle.
    pub size: UVec2,
    /// Whether the cursor stays free, though the game asks to lock it.
    pub frees_cursor: bool,
    /// How long the picture will stay unchanged if no event comes. The window may sleep for that
    /// long.
    pub rest: Duration,
}

impl FramePlan {
    pub(crate) fn whole(canvas: Canvas<'_>) -> Self {
        let (origin, rest) = (UVec2::ZERO, Duration::ZERO);
        Self { steps: true, origin, size: canvas.size, frees_cursor: false, rest }
    }

    /// Clamps the scene's rectangle to the canvas, keeping at least one pixel.
    pub(crate) fn within(self, canvas: Canvas<'_>) -> Self {
        let origin = self.origin.min(canvas.size - 1);
        Self { origin, size: self.size.clamp(UVec2::ONE, canvas.size - origin), ..self }
    }
}

/// What an overlay needs in order to draw over a frame whose scene has been drawn.
#[non_exhaustive]
pub struct Painting<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    /// The renderer that drew the scene.
    pub renderer: &'a mut Renderer,
    /// The view from which the scene was drawn.
    pub view: &'a View,
    /// The canvas on which the scene was drawn.
    pub canvas: Canvas<'a>,
    /// The texture of the whole canvas.
    pub target: &'a wgpu::TextureView,
}

/// Something that is drawn over the scene, and may take events from the game.
///
/// In each frame, `event` is called for each event and then `plan`. Then the world is updated, the
/// scene is drawn and `paint` is called. While the window is hidden, a frame ends after the update.
pub trait Overlay {
    /// Sees an event before the game does, and says whether to keep it from the game. The game
    /// still learns of releases, so that no button sticks.
    fn event(&mut self, _window: &Window, _event: &WindowEvent) -> bool {
        false
    }

    /// Changes the plan that the overlays above it have made.
    fn plan(
        &mut self,
        _app: &mut RunningApp,
        _canvas: Canvas<'_>,
        plan: FramePlan,
    ) -> Result<FramePlan> {
        Ok(plan)
    }

    /// Draws over the scene.
    fn paint(&mut self, _app: &mut RunningApp, _painting: Painting<'_>) -> Result {
        Ok(())
    }

    /// Called before the overlay is moved to another device, so that it can drop its GPU resources.
    /// It cannot detect that by comparing devices, since those of two wgpu instances may compare
    /// equal.
    fn close_device(&mut self) {}
}
