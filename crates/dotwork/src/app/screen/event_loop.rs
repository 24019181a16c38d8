//! Opening a window, and handing it the window system's events until the run ends.

use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::window::OpenWindow;
use crate::app::frames::{NoWindow, Tally};
use crate::app::{Options, RunningApp};
use crate::ecs::{Failure, Result};

/// Runs the frames in a window. The outer error says why there can be none; no frame has run then.
pub(in crate::app) fn run_window(
    app: &mut RunningApp,
    options: &Options,
) -> Result<Result<Tally>, NoWindow> {
    let event_loop = super::display::connect()?;
    let mut handler = Handler { app, options, window: None, outcome: None };
    let ending = event_loop.run_app(&mut handler);
    let stillborn = || Err(NoWindow::new("the window system did not start"));
    handler.outcome.unwrap_or_else(stillborn).map(|tally| {
        let broken = |error| Failure::new(format_args!("the window system failed: {error}"));
        tally.and_then(|tally| ending.map(|()| tally).map_err(broken))
    })
}

struct Handler<'a> {
    app: &'a mut RunningApp,
    options: &'a Options,
    window: Option<OpenWindow>,
    outcome: Option<Result<Result<Tally>, NoWindow>>,
}

impl Handler<'_> {
    /// Works on the window while the run lasts, and ends the run if that fails or finishes it.
    fn with_window(
        &mut self,
        event_loop: &ActiveEventLoop,
        work: impl FnOnce(&mut OpenWindow, &mut RunningApp) -> Result,
    ) {
        let Some(window) = self.window.as_mut().filter(|_| !event_loop.exiting()) else { return };
        let outcome = work(window, self.app);
        if outcome.is_err()
            || window.is_closed
            || window.tally.is_over(self.app, self.options.frames)
        {
            event_loop.exit();
        }
        self.outcome = Some(Ok(outcome.map(|()| window.tally)));
    }
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_some() || event_loop.exiting() {
            return;
        }
        match OpenWindow::open(event_loop, self.app, self.options) {
            Ok(window) => self.window = Some(window),
            Err(reason) => {
                self.outcome = Some(Err(reason));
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
            event_loop.set_control_flow(ControlFlow::WaitUntil(until));
            Ok(())
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the connection to the display is still there.
        self.window = None;
    }
}
