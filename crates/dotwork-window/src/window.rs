//! An open window, and the frames that run in it.

use std::sync::Arc;
use std::time::Instant;

use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::{DeviceEvent, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Window};

use dotwork_app::RunningApp;
use dotwork_ecs::{Failure, Result};
use dotwork_input::{self as input, RunningAppInput};
use dotwork_math::UVec2;

use crate::display::NoWindow;
use crate::events::EventTranslator;
use crate::overlay::{Canvas, FramePlan, Overlay};
use crate::pace::{FramePacer, NextAction};
use crate::screen::Screen;
use crate::surface::Surface;

const DRIVER_HELP: &str = "install a Vulkan, Metal or DirectX 12 driver. On Debian or Ubuntu, \
    mesa-vulkan-drivers and libvulkan1 give one that needs no GPU";
/// How many lost devices are replaced. Without a limit, a scene that is too heavy for the driver
/// would reset it for ever.
const MAX_LOST_DEVICES: u32 = 5;

pub(super) struct OpenWindow {
    surface: Surface,
    lost_devices: u32,
    window: Arc<Window>,
    translator: EventTranslator,
    pacer: FramePacer,
    in_real_time: bool,
    /// Real seconds that a rollback session has yet to run.
    backlog: f64,
    /// The last size that had any pixels.
    size: UVec2,
    is_empty: bool,
    is_occluded: bool,
    has_focus: bool,
    title: String,
}

impl OpenWindow {
    /// The error says why there can be no window.
    pub fn open(event_loop: &ActiveEventLoop, app: &mut RunningApp) -> Result<Self, NoWindow> {
        let size = app.options().picture_size();
        let title = app.world().resource::<input::Window>().map(|asked| asked.title.clone());
        let title = title.unwrap_or_default();
        // It stays hidden until it is known that something can draw in it.
        let attributes = Window::default_attributes()
            .with_title(or_program_name(&title))
            .with_inner_size(LogicalSize::new(size.x, size.y))
            .with_visible(false);
        let window = event_loop.create_window(attributes);
        let refused = |error| NoWindow::new(format!("it was refused ({error})"));
        let window = Arc::new(window.map_err(refused)?);
        let surface = Surface::open(window.clone()).map_err(|error| {
            // The renderer's error may end with a line of help, which this replaces.
            let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
            NoWindow {
                reason: format!("no graphics adapter can draw in one ({cause})"),
                help: Some(DRIVER_HELP),
            }
        })?;
        if let (Some(gpu), Ok(screen)) = (surface.gpu(), app.state_mut::<Screen>()) {
            screen.draw_on(gpu);
        }
        window.set_visible(true);

        let mut open = Self {
            surface,
            lost_devices: 0,
            translator: EventTranslator::new(window.scale_factor() as f32),
            pacer: FramePacer::new(Instant::now()),
            in_real_time: app.options().dt.is_none(),
            backlog: 0.0,
            size,
            is_empty: false,
            is_occluded: false,
            has_focus: window.has_focus(),
            title,
            window,
        };
        open.resize(open.window.inner_size());
        open.update_refresh_rate();
        Ok(open)
    }

    pub fn window_event(&mut self, app: &mut RunningApp, event: &WindowEvent) -> Result {
        let is_taken = |overlay: &mut Box<dyn Overlay>| overlay.event(&self.window, event);
        let taken = app.state_mut::<Screen>()?.overlays.iter_mut().rev().any(is_taken);
        self.translator.window_event(event, taken, app.input_mut()?);
        if cfg!(target_os = "macos") && self.translator.asks_to_quit(event) {
            app.exit();
        }
        if *event != WindowEvent::RedrawRequested {
            self.pacer.wake(Instant::now());
        }
        match *event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => app.exit(),
            WindowEvent::Resized(size) => self.resize(size),
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => {
                self.update_refresh_rate()
            }
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::Focused(has_focus) => self.has_focus = has_focus,
            WindowEvent::RedrawRequested => return self.frame(app, !self.is_empty),
            _ => {}
        }
        Ok(())
    }

    pub fn device_event(&mut self, app: &mut RunningApp, event: &DeviceEvent) -> Result {
        self.translator.device_event(event, app.input_mut()?);
        Ok(())
    }

    /// Runs or requests a frame if one is due. Returns the time to sleep until, if there is any to
    /// spare.
    pub fn idle(&mut self, app: &mut RunningApp) -> Result<Option<Instant>> {
        // Each window system has its own way to say that a window is minimised.
        let is_visible =
            || !self.is_empty && !self.is_occluded && self.window.is_minimized() != Some(true);
        match self.pacer.next(Instant::now(), is_visible) {
            NextAction::Wait(until) => Ok(Some(until)),
            NextAction::RequestRedraw(until) => {
                self.window.request_redraw();
                Ok(Some(until))
            }
            NextAction::RunWithoutDrawing => self.frame(app, false).map(|()| None),
        }
    }

    fn frame(&mut self, app: &mut RunningApp, is_drawn: bool) -> Result {
        let since_last = self.pacer.begin_frame(Instant::now(), is_drawn);
        let window = self.window.clone();
        let canvas = Canvas { size: self.size, window: Some(&window) };
        let plan = app.with_state(|app, screen: &mut Screen| screen.plan(app, canvas))?;
        self.translator.origin = plan.origin.as_vec2();
        let passed = since_last.filter(|_| self.in_real_time).map(|time| time.as_secs_f64());
        let passed = passed.map(|seconds| seconds.min(app.world().max_delta()));
        if plan.steps {
            self.simulate(app, passed)?;
        } else {
            // What the player does during a pause is not kept for the simulation.
            app.input_mut()?.end_frame();
        }
        app.update_local(passed.unwrap_or(app.frame_time()))?;
        self.apply_settings(app.world().resource()?, plan.frees_cursor);

        if !is_drawn || self.show(app, canvas, plan)? {
            self.pacer.rest(Instant::now(), plan.rest);
        }
        Ok(())
    }

    /// Draws the frame, and says whether it reached the window.
    fn show(&mut self, app: &mut RunningApp, canvas: Canvas<'_>, plan: FramePlan) -> Result<bool> {
        if self.surface.gpu().is_none() && !self.replace_device(app)? {
            return Ok(false);
        }
        let Some(image) = self.surface.acquire(self.size)? else { return Ok(false) };
        match app
            .with_state(|app, screen: &mut Screen| screen.draw(app, canvas, plan, &image.texture))
        {
            Ok(()) => self.surface.present(image),
            Err(_) if self.surface.gpu().is_none() => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    fn replace_device(&mut self, app: &mut RunningApp) -> Result<bool> {
        if self.lost_devices == MAX_LOST_DEVICES {
            return Err(Failure::new(
                "the graphics device is lost again and again\n\
                 help: a driver resets when a frame takes too long; draw less, or run --headless",
            ));
        }
        let screen = app.state_mut::<Screen>()?;
        screen.close_device();
        if !self.surface.recover()? {
            return Ok(false);
        }
        log::warn!("the graphics device was lost; drawing on a new one");
        self.surface.gpu().inspect(|gpu| screen.draw_on(gpu));
        self.lost_devices += 1;
        Ok(true)
    }

    /// Runs the simulation's frames for the real seconds that have `passed`, or else one frame.
    fn simulate(&mut self, app: &mut RunningApp, passed: Option<f64>) -> Result {
        let fixed = app.frame_time();
        let (Some(passed), Some(driver)) = (passed, app.driver()) else {
            return app.simulate(passed.unwrap_or(fixed)).map(drop);
        };
        // Peers must agree on each frame's time, whatever their displays' rates.
        self.backlog += passed + driver.extra_frames() as f64 * fixed;
        while self.backlog >= fixed && !app.is_over() {
            self.backlog -= fixed;
            app.simulate(fixed)?;
        }
        Ok(())
    }

    /// Sets the title and locks the cursor, as systems have asked.
    fn apply_settings(&mut self, asked: &input::Window, frees_cursor: bool) {
        if asked.title != self.title {
            self.title.clone_from(&asked.title);
            self.window.set_title(&or_program_name(&self.title));
        }
        let locks = asked.locks_cursor && self.has_focus && !frees_cursor;
        if locks != self.translator.is_locked {
            // A window system supports only one of the two modes. After a refusal, the next frame tries again.
            let grab = |mode| self.window.set_cursor_grab(mode).is_ok();
            self.translator.is_locked = match locks {
                true => grab(CursorGrabMode::Locked) || grab(CursorGrabMode::Confined),
                false => !grab(CursorGrabMode::None),
            };
            self.window.set_cursor_visible(!self.translator.is_locked);
        }
    }

    fn resize(&mut self, PhysicalSize { width, height }: PhysicalSize<u32>) {
        self.is_empty = width == 0 || height == 0;
        if !self.is_empty {
            self.size = UVec2::new(width, height).min(self.surface.limit);
        }
    }

    fn update_refresh_rate(&mut self) {
        let monitor = self.window.current_monitor();
        self.pacer.set_refresh_rate(monitor.and_then(|monitor| monitor.refresh_rate_millihertz()));
    }
}

/// The title, without the control characters that a window system would refuse.
fn or_program_name(title: &str) -> String {
    if !title.is_empty() {
        return title.replace(char::is_control, " ");
    }
    let program = std::env::current_exe().ok();
    let name = program.as_deref().and_then(|path| path.file_stem());
    name.map_or("dotwork".into(), |name| name.to_string_lossy().into_owned())
}
