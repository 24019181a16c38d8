//! Opening a window, and handing it the window system's events until the run ends.

use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use dotwork_app::{LONGEST_SLEEP, RunningApp};
use dotwork_ecs::{Failure, Result};

use crate::display::NoWindow;
use crate::window::OpenWindow;

/// Runs the frames in a window. The outer error says why there can be none; no frame has run then.
pub(crate) fn run_window(app: &mut RunningApp) -> Result<Result, NoWindow> {
    let event_loop = super::display::connect()?;
    let no_window = Some(NoWindow::new("the window system did not start"));
    let mut handler = Handler { app, window: None, no_window, outcome: Ok(()) };
    let ending = event_loop.run_app(&mut handler);
    let broken = |error| Failure::new(format_args!("the window system failed: {error}"));
    handler.no_window.map_or(Ok(handler.outcome.and(ending.map_err(broken))), Err)
}

struct Handler<'a> {
    app: &'a mut RunningApp,
    window: Option<OpenWindow>,
    /// Why no window has opened, until one has.
    no_window: Option<NoWindow>,
    outcome: Result,
}

impl Handler<'_> {
    /// Calls `work` on the window unless the run is ending. Exits the event loop if `work` fails or
    /// ends the run.
    fn with_window(
        &mut self,
        event_loop: &ActiveEventLoop,
        work: impl FnOnce(&mut OpenWindow, &mut RunningApp) -> Result,
    ) {
        let Some(window) = self.window.as_mut().filter(|_| !event_loop.exiting()) else { return };
        self.outcome = work(window, self.app);
        if self.outcome.is_err() || self.app.is_over() {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_some() || event_loop.exiting() {
            return;
        }
        match OpenWindow::open(event_loop, self.app) {
            Ok(window) => (self.window, self.no_window) = (Some(window), None),
            Err(reason) => {
                self.no_window = Some(reason);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.with_window(event_loop, |window, app| window.window_event(app, &event));
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.with_window(event_loop, |window, app| window.device_event(app, &event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.with_window(event_loop, |window, app| {
            let until = window.idle(app)?.unwrap_or_else(Instant::now);
            let until = until.min(Instant::now() + LONGEST_SLEEP);
            event_loop.set_control_flow(ControlFlow::WaitUntil(until));
            Ok(())
        });
    }

    /// The run is concluded here, since after Quit in the Dock of macOS `run_app` never returns.
    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        // The surface must be dropped while the connection to the display is still open.
        if self.window.take().is_none() || self.outcome.is_err() {
            return;
        }
        self.outcome = self.app.conclude();
        let is_last_chance = cfg!(target_os = "macos") && !event_loop.exiting();
        if let (Err(error), true) = (&self.outcome, is_last_chance) {
            log::error!("{error}");
        }
    }
}
