//! An app whose scene is loaded, stepped a frame at a time.

use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dotwork_ecs::{ComponentType, ErrorPolicy, Failure, Result, World};

use crate::driver::{Driver, POLL_INTERVAL};
use crate::files::{Disk, FileStore, FilesInUse};
use crate::interrupt::is_interrupted;
use crate::options::{DEFAULT_DT, Options};
use crate::reports::checked;
use crate::requests::Requests;
use crate::restart::Restarts;
use crate::scene::{SceneLoader, SceneName};
use crate::stage::{Hooks, Stage};

/// Set-up or finishing code.
pub(crate) type Task = Box<dyn FnMut(&mut World) -> Result>;

/// An app that has loaded its scene and is ready for frames. See [`App::start`](crate::App::start).
/// A plugin's hooks get it too, from the first [`Stage`] on.
pub struct RunningApp {
    pub(crate) world: World,
    pub(crate) local: World,
    pub(crate) options: Options,
    pub(crate) scene: Option<SceneName>,
    pub(crate) scene_loaders: Vec<Rc<dyn SceneLoader>>,
    pub(crate) types: BTreeSet<ComponentType>,
    pub(crate) files: FilesInUse,
    pub(crate) file_store: Arc<dyn FileStore>,
    pub(crate) restarts: Restarts,
    pub(crate) hooks: Hooks,
    pub(crate) setup: Vec<Task>,
    pub(crate) local_setup: Vec<Task>,
    pub(crate) finish: Vec<Task>,
    pub(crate) driver: Option<Box<dyn Driver>>,
    pub(crate) is_exiting: bool,
    pub(crate) is_concluded: bool,
    pub(crate) is_live: bool,
    /// The time that the simulation's updates have taken. Only a whole run reads the clock.
    pub(crate) update_time: Option<Duration>,
    frames: u64,
    seconds: f64,
}

impl RunningApp {
    pub(crate) fn new() -> Self {
        let [world, local] = [(); 2].map(|()| {
            let mut world = World::new();
            world.set_error_policy(ErrorPolicy::Collect);
            Requests::install(&mut world);
            world
        });
        Self {
            world,
            local,
            options: Options::default(),
            scene: None,
            scene_loaders: Vec::new(),
            types: BTreeSet::new(),
            files: FilesInUse::default(),
            file_store: Arc::new(Disk),
            restarts: Restarts::default(),
            hooks: Hooks::default(),
            setup: Vec::new(),
            local_setup: Vec::new(),
            finish: Vec::new(),
            driver: None,
            is_exiting: false,
            is_concluded: false,
            is_live: false,
            update_time: None,
            frames: 0,
            seconds: 0.0,
        }
    }

    /// The simulation's world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The simulation's world, to query or change between frames.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The options that the app was started with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The component types that were given as [stored](crate::App::stored), or that systems name.
    pub fn stored_types(&self) -> impl Iterator<Item = ComponentType> + '_ {
        self.types.iter().copied()
    }

    /// The files that the run reads and writes.
    pub fn files(&mut self) -> &mut FilesInUse {
        &mut self.files
    }

    /// The state of a plugin, which [`App::configure`](crate::App::configure) made.
    ///
    /// # Errors
    /// If the app has none of this type, or it is lent out.
    pub fn state<T: 'static>(&self) -> Result<&T> {
        Ok(self.local.resource()?)
    }

    /// The state of a plugin, for writing.
    ///
    /// # Errors
    /// As [`state`](Self::state).
    pub fn state_mut<T: 'static>(&mut self) -> Result<&mut T> {
        Ok(self.local.resource_mut()?)
    }

    /// The state of a plugin, together with the simulation's world.
    ///
    /// # Errors
    /// As [`state`](Self::state).
    pub fn state_and_world<T: 'static>(&mut self) -> Result<(&mut T, &mut World)> {
        Ok((self.local.resource_mut()?, &mut self.world))
    }

    /// Lends the state of a plugin together with the app, which lacks it meanwhile.
    ///
    /// # Errors
    /// As [`state`](Self::state), or the error of `work`.
    pub fn with_state<T: 'static, R>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut T) -> Result<R>,
    ) -> Result<R> {
        let mut state = self.local.remove_resource::<T>()?;
        let outcome = work(self, &mut state);
        self.local.insert_local_resource(state);
        outcome
    }

    /// What runs the frames in place of a plain update, if anything does.
    pub fn driver(&self) -> Option<&dyn Driver> {
        self.driver.as_deref()
    }

    /// The most frames that a rollback can go back. It is 0 with no [`Driver`].
    pub fn rollback_window(&self) -> u64 {
        self.driver().map_or(0, Driver::rollback_window)
    }

    /// Refuses something that would edit, rewind or replace a world that a [`Driver`] runs.
    ///
    /// # Errors
    /// If there is a driver. The message names it, and `what`.
    pub fn refuse_if_driven(&self, what: &str) -> Result {
        let refusal = |name| Failure::new(format_args!("{what} cannot be used with {name}"));
        self.driver().map(|driver| refusal(driver.name())).map_or(Ok(()), Err)
    }

    /// The seconds that a frame adds where no clock decides: those of `--dt`, or 1/60.
    pub fn frame_time(&self) -> f64 {
        self.options.dt.unwrap_or(DEFAULT_DT)
    }

    /// How many frames this app has run.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// The mean milliseconds of an update so far. It is 0 outside a whole run, or with no frames.
    pub fn milliseconds_per_frame(&self) -> f64 {
        self.update_time.unwrap_or_default().as_secs_f64() * 1e3 / self.frames.max(1) as f64
    }

    /// Asks for the end of the run, as closing its window does.
    pub fn exit(&mut self) {
        self.is_exiting = true;
    }

    /// Has a run with no window keep to real time and go on until it is stopped, as one with a
    /// window does. This suits a server, or a scene that is being edited.
    pub fn run_in_real_time(&mut self) {
        self.is_live = true;
    }

    /// Whether a loop should stop: `--frames` have run, or [`exit`](Self::exit) or a signal asks for it.
    pub fn is_over(&self) -> bool {
        let has_run_all = self.options.frames.is_some_and(|limit| self.frames >= limit);
        has_run_all || self.is_exiting || is_interrupted()
    }

    /// Runs this many frames of the [`frame_time`](Self::frame_time). It waits for a driver, and
    /// updates the local world once after each frame.
    ///
    /// # Errors
    /// After a frame in which a system or a command fails. The rest do not run.
    pub fn step(&mut self, frames: u64) -> Result {
        let seconds = self.frame_time();
        for _ in 0..frames {
            while !self.simulate(seconds)? {
                std::thread::sleep(POLL_INTERVAL);
            }
            self.update_local(seconds)?;
        }
        Ok(())
    }

    /// Runs one frame that adds `seconds` to the time: [`simulate`](Self::simulate), and then
    /// [`update_local`](Self::update_local). It never waits.
    ///
    /// It gives `false` if a [`Driver`] has no frame yet. The local world is updated all the same.
    ///
    /// # Errors
    /// If a system, a command or a hook fails. The app can go on to the next frame.
    pub fn tick(&mut self, seconds: f64) -> Result<bool> {
        let has_run = self.simulate(seconds)?;
        self.update_local(seconds)?;
        Ok(has_run)
    }

    /// The first half of a [`tick`](Self::tick), which updates only the simulation. It is for a loop
    /// that shows frames at another rate than it simulates them.
    ///
    /// # Errors
    /// As [`tick`](Self::tick).
    pub fn simulate(&mut self, seconds: f64) -> Result<bool> {
        self.reach(Stage::BeforeFrame)?;
        // The world caps a frame's time in case a real clock stalls. Here the loop has decided it.
        self.world.set_max_delta(seconds.max(self.world.max_delta()));
        self.seconds = seconds;
        self.reach(Stage::BeforeUpdate)?;
        let (frame, mut has_run) = (self.world.time().tick() + 1, true);
        let start = self.update_time.map(|_| Instant::now());
        let outcome = checked(&mut self.world, |world| {
            match &mut self.driver {
                Some(driver) => has_run = driver.frame(world, seconds)?,
                None if self.options.check_determinism => world.check_determinism(seconds)?,
                None => world.update(seconds),
            }
            Ok(())
        });
        if let (Some(total), Some(start)) = (&mut self.update_time, start) {
            *total += start.elapsed();
        }
        let outcome =
            outcome.map_err(|error| Failure::new(format_args!("in frame {frame}, {error}")));
        let mut outcome = outcome.and(self.reach(Stage::AfterUpdate));
        if has_run {
            self.frames += 1;
            Requests::forget_outcomes(&mut self.world);
            outcome = outcome.and(self.reach(Stage::AfterFrame));
        }
        outcome.and_then(|()| self.carry_out_requests()).map(|()| has_run)
    }

    /// The seconds that were given to the latest frame of the simulation.
    pub fn tick_seconds(&self) -> f64 {
        self.seconds
    }
}

impl fmt::Debug for RunningApp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunningApp").field("world", &self.world).finish_non_exhaustive()
    }
}
