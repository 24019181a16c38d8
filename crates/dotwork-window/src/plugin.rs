//! The window and screenshots in an app.

use std::path::PathBuf;

use dotwork_app::{App, NEEDS_FRAMES, RunningApp, Stage, files, run_headless, run_without_window};
use dotwork_ecs::Result;
use dotwork_render::{Counters, Picture};

use crate::event_loop::run_window;
use crate::overlay::Overlay;
use crate::screen::Screen;

/// The flags of the window.
#[derive(clap::Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct WindowFlags {
    /// Write the last frame as a PNG, with or without a window
    #[arg(long, value_name = "FILE", group = NEEDS_FRAMES)]
    pub screenshot: Option<PathBuf>,
}

/// Runs an app in a window where there can be one, and gives it `--screenshot`. It needs the
/// plugins of input and cameras.
pub fn window_plugin(app: App) -> App {
    app.flags::<WindowFlags>()
        .configure(|screen: Screen| screen)
        .on(Stage::BeforeRun, schedule_screenshot)
        .on(Stage::BeforeScene, |app| {
            app.state_mut::<Screen>()?.size = app.options().picture_size();
            Ok(())
        })
        .runner(run)
}

/// Overlays, for an [`App`].
pub trait AppOverlays {
    /// Adds an overlay to the window and to screenshots, on top of those before it.
    fn overlay(self, overlay: impl Overlay + 'static) -> Self;
}

impl AppOverlays for App {
    fn overlay(self, overlay: impl Overlay + 'static) -> Self {
        self.configure(|mut screen: Screen| {
            screen.overlays.push(Box::new(overlay));
            screen
        })
    }
}

/// Pictures of a [`RunningApp`].
pub trait RunningAppScreen {
    /// Draws the world as it is now, at the `size` of the options. It needs a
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
    /// If there is no adapter, the camera has no valid projection, or the device fails.
    fn screenshot(&mut self) -> Result<Picture>;

    /// The renderer's statistics for the last picture. They are all 0 before the first.
    fn render_counters(&self) -> Counters;
}

impl RunningAppScreen for RunningApp {
    fn screenshot(&mut self) -> Result<Picture> {
        self.with_state(|app, screen: &mut Screen| screen.screenshot(app))
    }

    fn render_counters(&self) -> Counters {
        self.local().resource::<Screen>().map(|screen| screen.counters()).unwrap_or_default()
    }
}

fn schedule_screenshot(app: &mut RunningApp) -> Result {
    let Some(path) = app.flags::<WindowFlags>().screenshot else { return Ok(()) };
    app.files().add_output("--screenshot", &path)?;
    app.once(Stage::BeforeFinish, |app| {
        // Without `--size`, the picture has the size that the window ended with.
        if let Some(size) = app.options().size {
            app.state_mut::<Screen>()?.size = size;
        }
        let png = app.screenshot()?.to_png()?;
        app.once(Stage::AfterFinish, move |_| files::write(&path, |out| out.write_all(&png)));
        Ok(())
    });
    Ok(())
}

fn run(app: &mut RunningApp) -> Result {
    let no_window = match app.options().headless || app.is_over() {
        true => None,
        false => match run_window(app) {
            Ok(outcome) => return outcome,
            Err(no_window) => Some(no_window),
        },
    };
    if app.flags::<WindowFlags>().screenshot.is_some() {
        // Fail now if no screenshot could be taken later, so that a long run is not wasted.
        app.state_mut::<Screen>()?.device()?;
    }
    match no_window {
        Some(no_window) => run_without_window(app, no_window.reason, no_window.help),
        None => run_headless(app),
    }
}
