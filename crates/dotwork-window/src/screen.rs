//! Draws an app. The window and screenshots share this code.

use dotwork_app::RunningApp;
use dotwork_camera::RunningAppView;
use dotwork_ecs::{Failure, Result};
use dotwork_math::UVec2;
use dotwork_render::{Counters, Gpu, Picture, Renderer, wgpu};

use crate::overlay::{Canvas, FramePlan, Overlay, Painting};

#[derive(Default)]
pub(crate) struct Screen {
    /// `None` until the first picture is needed, so that a headless run needs no adapter.
    graphics: Option<Device>,
    /// From the lowest to the topmost.
    pub overlays: Vec<Box<dyn Overlay>>,
    /// The size of the last canvas, or that of the options.
    pub size: UVec2,
}

struct Device {
    gpu: Gpu,
    renderer: Renderer,
}

impl Screen {
    /// Drops the renderer and the overlays' GPU resources.
    pub fn close_device(&mut self) {
        self.graphics = None;
        self.overlays.iter_mut().for_each(|overlay| overlay.close_device());
    }

    /// Draws on this device from now on.
    pub fn draw_on(&mut self, gpu: &Gpu) {
        self.close_device();
        self.graphics = Some(Device { renderer: Renderer::new(gpu), gpu: gpu.clone() });
    }

    /// The device in use, unless it is lost, or else a new one that needs no window.
    pub fn device(&mut self) -> Result<Gpu> {
        if let Some(graphics) = self.graphics.as_ref().filter(|graphics| !graphics.gpu.is_lost()) {
            return Ok(graphics.gpu.clone());
        }
        self.close_device();
        let refuse = |error| Failure::new(format_args!("cannot take a screenshot: {error}"));
        let gpu = Gpu::new().map_err(refuse)?;
        self.draw_on(&gpu);
        Ok(gpu)
    }

    pub fn counters(&self) -> Counters {
        self.graphics.as_ref().map(|graphics| graphics.renderer.counters()).unwrap_or_default()
    }

    pub fn screenshot(&mut self, app: &mut RunningApp) -> Result<Picture> {
        let canvas = Canvas { size: self.size, window: None };
        let gpu = self.device()?;
        let texture = gpu.offscreen_target(canvas.size)?;
        let plan = self.plan(app, canvas)?;
        self.draw(app, canvas, plan, &texture)?;
        Ok(gpu.read(&texture)?)
    }

    pub fn plan(&mut self, app: &mut RunningApp, canvas: Canvas<'_>) -> Result<FramePlan> {
        let mut plan = FramePlan::whole(canvas);
        for overlay in self.overlays.iter_mut().rev() {
            plan = overlay.plan(app, canvas, plan)?.within(canvas);
        }
        self.size = canvas.size;
        app.set_view_size(plan.size);
        Ok(plan)
    }

    pub fn draw(
        &mut self,
        app: &mut RunningApp,
        canvas: Canvas<'_>,
        plan: FramePlan,
        texture: &wgpu::Texture,
    ) -> Result {
        let Some(Device { gpu, renderer }) = &mut self.graphics else { return Ok(()) };
        app.prepare_picture()?;
        let view = &app.view_within(|world, local| renderer.bounds_with_local(world, local));
        let target = &texture.create_view(&Default::default());
        let drawn = renderer.render_with_local(app.world(), app.local(), view, target, plan.origin);
        renderer.take_warnings().iter().for_each(|warning| log::warn!("{warning}"));
        drawn?;
        for overlay in &mut self.overlays {
            overlay.paint(app, Painting { gpu, renderer, view, canvas, target })?;
        }
        Ok(())
    }
}
