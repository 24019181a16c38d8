//! Drawing an app, in a window or for a screenshot. Both take the one path in this file.

mod display;
mod event_loop;
mod events;
#[cfg(feature = "inspector")]
mod inspector;
mod overlay;
mod pace;
mod surface;
mod window;

pub(super) use event_loop::run_window;

use self::overlay::{Canvas, Overlay, Painting, Plan};
use super::{Options, RunningApp, terminal};
use crate::ecs::{Failure, Result};
use crate::math::UVec2;
use crate::render::{Counters, Gpu, Picture, Renderer, wgpu};

pub(super) struct Screen {
    /// Nothing until the first picture is needed, so that a headless run needs no adapter.
    graphics: Option<Graphics>,
    overlay: Box<dyn Overlay>,
    /// The size of the last canvas, or that of the options.
    size: UVec2,
}

struct Graphics {
    gpu: Gpu,
    renderer: Renderer,
}

impl Screen {
    pub fn new(options: &Options) -> Self {
        let size = options.size.unwrap_or(super::viewer::DEFAULT_SIZE);
        Self { graphics: None, overlay: overlay::choose(), size }
    }

    /// Lets go of all that was made on the device.
    fn close_device(&mut self) {
        self.graphics = None;
        self.overlay.close_device();
    }

    /// Draws on this device from now on.
    fn draw_on(&mut self, gpu: &Gpu) {
        self.close_device();
        self.graphics = Some(Graphics { renderer: Renderer::new(gpu), gpu: gpu.clone() });
    }

    /// The device in use, unless it is lost, or else a new one that needs no window.
    fn device(&mut self) -> Result<Gpu> {
        if let Some(graphics) = self.graphics.as_ref().filter(|graphics| !graphics.gpu.is_lost()) {
            return Ok(graphics.gpu.clone());
        }
        self.close_device();
        let refuse = |error| Failure::new(format_args!("cannot take a screenshot: {error}"));
        let gpu = Gpu::new().map_err(refuse)?;
        self.draw_on(&gpu);
        Ok(gpu)
    }
}

impl RunningApp {
    /// Draws the world as it is now, at the [`size`](Options::size) of the options. It needs a
    /// graphics adapter, but no display.
    ///
    /// ```
    /// use dotwork::Options;
    /// use dotwork::prelude::*;
    ///
    /// let mut options = Options::default();
    /// options.size = Some(UVec2::new(64, 48));
    /// let mut app = App::new().start(&options)?;
    /// app.world_mut().spawn((Drawable::CUBE.at(LocalTransform::IDENTITY), BaseColor(Color::RED)));
    ///
    /// let [red, green, ..] = app.screenshot()?.pixel(32, 30);
    /// assert!(red > green);
    /// assert_eq!(app.render_counters().visible, 1);
    /// # Ok::<(), Failure>(())
    /// ```
    ///
    /// # Errors
    /// If there is no adapter, the camera has no sound projection, or the device fails.
    pub fn screenshot(&mut self) -> Result<Picture> {
        let canvas = Canvas { size: self.screen.size, window: None };
        let gpu = self.screen.device()?;
        let texture = gpu.offscreen_target(canvas.size)?;
        let plan = self.plan(canvas)?;
        self.draw(canvas, plan, &texture)?;
        Ok(gpu.read(&texture)?)
    }

    /// What the renderer did for the last picture. They are all 0 before the first.
    pub fn render_counters(&self) -> Counters {
        self.screen
            .graphics
            .as_ref()
            .map(|graphics| graphics.renderer.counters())
            .unwrap_or_default()
    }

    /// Fails now if no screenshot could be taken later, so that a long run is not wasted.
    pub(super) fn require_gpu(&mut self) -> Result {
        self.screen.device().map(drop)
    }

    /// A screenshot of this size, or of the window's.
    pub(super) fn png(&mut self, size: Option<UVec2>) -> Result<Vec<u8>> {
        self.screen.size = size.unwrap_or(self.screen.size);
        Ok(self.screenshot()?.to_png()?)
    }

    fn plan(&mut self, canvas: Canvas<'_>) -> Result<Plan> {
        let mut overlay = std::mem::replace(&mut self.screen.overlay, Box::new(overlay::Plain));
        let plan = overlay.plan(self, canvas);
        self.screen.overlay = overlay;
        let plan = plan?.within(canvas);
        (self.screen.size, self.viewer.size) = (canvas.size, plan.size);
        Ok(plan)
    }

    fn draw(&mut self, canvas: Canvas<'_>, plan: Plan, texture: &wgpu::Texture) -> Result {
        let Some(Graphics { gpu, renderer }) = &mut self.screen.graphics else { return Ok(()) };
        let view = &self.viewer.look(&mut self.world, |world| renderer.bounds(world));
        let (world, target) = (&self.world, &texture.create_view(&Default::default()));
        let drawn = renderer.render_at(world, view, target, plan.origin);
        for warning in renderer.take_warnings() {
            terminal::say(format_args!("warning: {warning}"));
        }
        drawn?;
        self.screen.overlay.paint(Painting {
            gpu,
            renderer,
            world,
            view,
            canvas,
            target,
            #[cfg(feature = "inspector")]
            inspector: &mut self.inspector,
        })
    }
}

#[cfg(all(test, feature = "inspector"))]
mod tests {
    use super::*;
    use crate::App;

    #[test]
    fn the_inspector_is_drawn_on_the_device_that_replaces_a_lost_one() -> Result {
        let options = Options { size: Some(UVec2::new(320, 200)), ..Options::default() };
        let mut app = App::new().start(&options)?;
        let plain = app.screenshot()?;
        app.set_inspecting(true);
        let before = app.screenshot()?;

        let doomed = app.screen.device()?;
        doomed.device.destroy();
        _ = doomed.device.poll(wgpu::PollType::wait_indefinitely());
        assert!(doomed.is_lost());

        let corner = |picture: Picture| picture.pixel(1, 1);
        let [plain, before, after] = [plain, before, app.screenshot()?].map(corner);
        assert!(after == before && after != plain, "{plain:?}, {before:?}, {after:?}");
        Ok(())
    }
}
