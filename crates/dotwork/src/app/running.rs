//! An app whose scene is loaded, stepped a frame at a time.

use std::fmt::{self, Write};
use std::panic::{self, AssertUnwindSafe};

use super::driver::POLL_INTERVAL;
use super::saving::Saving;
use super::{Driver, Hook, terminal};
use crate::ecs::{Failure, Report, Result, World};
use crate::scene::panic_text;

/// A failed frame lists this many of its errors. A parallel job can make a million alike.
const MOST_LISTED: usize = 10;

/// An app that has loaded its scene and is ready for frames. See [`App::start`](super::App::start).
pub struct RunningApp {
    pub(super) world: World,
    pub(super) viewer: super::viewer::Viewer,
    #[cfg(feature = "render")]
    pub(super) screen: super::screen::Screen,
    #[cfg(feature = "inspector")]
    pub(super) inspector: crate::inspector::Inspector,
    pub(super) dt: f64,
    pub(super) finish: Vec<Hook>,
    pub(super) driver: Option<Box<dyn Driver>>,
    pub(super) saving: Saving,
    pub(super) checks_determinism: bool,
    #[cfg(feature = "bake")]
    pub(super) scene: crate::bake::edit::EditableScene,
}

impl RunningApp {
    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to query or change between frames.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Runs this many frames. With a rollback session, it waits for the peers.
    ///
    /// # Errors
    /// After a frame in which a system or a command fails. The rest do not run.
    pub fn step(&mut self, frames: u64) -> Result {
        for _ in 0..frames {
            while !self.try_frame()? {
                std::thread::sleep(POLL_INTERVAL);
            }
        }
        Ok(())
    }

    /// Runs a frame, unless the driver has none yet. The input is then kept for the next try.
    pub(super) fn try_frame(&mut self) -> Result<bool> {
        #[cfg(feature = "bake")]
        if let Some(live) = self.scene.opened() {
            super::authoring::follow_edits(live, &mut self.world);
        }
        self.viewer.begin_frame(&mut self.world)?;
        // The cap guards against stalls of a real clock, which a fixed frame time has none of.
        self.world.set_max_delta(self.dt.max(self.world.max_delta()));
        let (dt, frame, mut has_run) = (self.dt, self.world.time().tick() + 1, true);
        let update = |world: &mut World| {
            match &mut self.driver {
                Some(driver) => has_run = driver.frame(world, dt)?,
                None if self.checks_determinism => world.check_determinism(dt)?,
                None => world.update(dt),
            }
            Ok(())
        };
        #[cfg(feature = "inspector")]
        let update = |world: &mut World| self.inspector.record(world, dt, update);
        let outcome = checked(&mut self.world, update)
            .map_err(|error| Failure::new(format_args!("in frame {frame}, {error}")));
        // A frame that failed has used its input too, and a caller may go on to the next.
        let ending = if has_run { self.viewer.end_frame(&mut self.world) } else { Ok(()) };
        outcome.and(ending).and_then(|()| self.check_promised_save()).map(|()| has_run)
    }

    /// Runs the code given to [`App::finish`](super::App::finish), and hands over the world.
    ///
    /// # Errors
    /// If that code fails, or a rollback session cannot be finished.
    pub fn finish(mut self) -> Result<World> {
        #[cfg(feature = "inspector")]
        self.set_inspecting(false);
        if let Some(driver) = self.driver {
            checked(&mut self.world, |world| driver.finish(world, self.dt))?;
        }
        for hook in self.finish {
            checked(&mut self.world, hook)?;
        }
        Ok(self.world)
    }
}

impl fmt::Debug for RunningApp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunningApp").field("world", &self.world).finish_non_exhaustive()
    }
}

/// Runs `work`. It fails if that does, if it panics, or if the world collected an error meanwhile.
pub(super) fn checked(world: &mut World, work: impl FnOnce(&mut World) -> Result) -> Result {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(world)));
    let (warnings, errors): (Vec<_>, Vec<_>) = (world.take_reports().into_iter())
        .partition(|report| matches!(report, Report::Warning { .. }));
    warnings.iter().for_each(|warning| terminal::say(format_args!("warning: {warning}")));
    let outcome = outcome.unwrap_or_else(|payload| Err(Failure::new(panic_text(&*payload))));
    if errors.is_empty() {
        return outcome;
    }

    let mut message = String::new();
    for error in errors.iter().take(MOST_LISTED) {
        writeln!(message, "{error}")?;
    }
    if errors.len() > MOST_LISTED {
        writeln!(message, "and {} more errors", errors.len() - MOST_LISTED)?;
    }
    if let Err(error) = outcome {
        writeln!(message, "{error}")?;
    }
    Err(Failure::new(message.trim_end()))
}
