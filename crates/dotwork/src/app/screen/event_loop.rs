//! Opening a window, and handing it the window system's events until the run ends.

use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::window::OpenWindow;
use crate::app::frames::{Conclude, LONGEST_SLEEP, NoWindow};
use crate::app::{Options, RunningApp, terminal};
use crate::ecs::{Failure, Result};

/// Runs the frames in a window, and concludes the run. The outer error hands the app back with the
/// reason why there can be no window; no frame has run then.
pub(in crate::app) fn run_window(
    app: RunningApp,
    options: &Options,
    conclude: Conclude<'_>,
) -> Result<Result, Box<(RunningApp, NoWindow)>> {
    let event_loop = match super::display::connect() {
        Ok(event_loop) => event_loop,
        Err(lack) => return Err(Box::new((app, lack))),
    };
    let lack = Some(NoWindow::new("the window system did not start"));
    let (app, window, outcome) = (Some(app), None, Ok(()));
    let mut handler = Handler { app, options, conclude, window, lack, outcome };
    let ending = event_loop.run_app(&mut handler);
    let broken = |error| Failure::new(format_args!("the window system failed: {error}"));
    match handler.app.zip(handler.lack) {
        Some(unused) => Err(Box::new(unused)),
        None => Ok(handler.outcome.and(ending.map_err(broken))),
    }
}

struct Handler<'a> {
    /// It is taken to conclude the run.
    app: Option<RunningApp>,
    options: &'a Options,
    conclude: Conclude<'a>,
    window: Option<OpenWindow>,
    /// Why no window has opened, until one has.
    lack: Option<NoWindow>,
    outcome: Result,
}

impl Handler<'_> {
    /// Works on the window while the run lasts, and ends the run if that fails or finishes it.
    fn with_window(
        &mut self,
        event_loop: &ActiveEventLoop,
        work: impl FnOnce(&mut OpenWindow, &mut RunningApp) -> Result,
    ) {
        let window = self.window.as_mut().filter(|_| !event_loop.exiting());
        let Some((window, app)) = window.zip(self.app.as_mut()) else { return };
        self.outcome = work(window, app);
        if self.outcome.is_err()
            || window.is_closed
            || window.tally.is_over(app, self.options.frames)
        {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let is_due = self.window.is_none() && !event_loop.exiting();
        let Some(app) = self.app.as_mut().filter(|_| is_due) else { return };
        match OpenWindow::open(event_loop, app, self.options) {
            Ok(window) => (self.window, self.lack) = (Some(window), None),
            Err(reason) => {
                self.lack = Some(reason);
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
        // The surface must go while the connection to the display is still there.
        let Some(tally) = self.window.take().map(|window| window.tally) else { return };
        let Some(app) = self.app.take_if(|_| self.outcome.is_ok()) else { return };
        self.outcome = (self.conclude)(app, tally);
        let is_last_chance = cfg!(target_os = "macos") && !event_loop.exiting();
        if let (Err(error), true) = (&self.outcome, is_last_chance) {
            terminal::say(format_args!("error: {error}"));
        }
    }
}
