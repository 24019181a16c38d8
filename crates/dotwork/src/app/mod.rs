//! A program: its systems, its scene and its command line.

#[cfg(feature = "bake")]
mod authoring;
mod driver;
mod dump;
mod frames;
#[cfg(feature = "inspector")]
mod inspecting;
mod interrupt;
mod loading;
mod options;
mod output;
#[cfg(feature = "physics")]
mod physics;
mod run;
mod running;
mod saving;
#[cfg(feature = "render")]
mod screen;
mod terminal;
mod ticker;
mod viewer;

use std::fmt;
use std::path::PathBuf;

use clap::Parser;
pub(crate) use driver::Driver;
pub use options::Options;
pub use running::RunningApp;
#[cfg(feature = "rollback")]
pub(crate) use {driver::POLL_INTERVAL, interrupt::is_interrupted, terminal::say};

use self::loading::{Scene, Source};
use self::saving::Saving;
use crate::ecs::parts::{Signature, SystemFunction, SystemLabel, SystemList};
use crate::ecs::{
    Bundle, Captured, ComponentType, ErrorPolicy, Failure, IntoSystem, Plugin, Result, World,
};
use crate::jobs::Pool;
use crate::scene::Streaming;
use crate::transform::transform_plugin;

const DEFAULT_DT: f64 = 1.0 / 60.0;

/// Code that runs once.
type Hook = Box<dyn FnOnce(&mut World) -> Result>;

/// A world with transforms, and what it takes to run it as a program.
///
/// A mistake in building it, such as a system whose parameters conflict, is kept until it is run.
///
/// ```
/// use dotwork::prelude::*;
///
/// #[derive(Component)]
/// struct Height(f32);
///
/// fn fall(time: Time, mut things: Query<&mut Height>) {
///     let step = 6.0 * time.delta();
///     things.schedule_parallel(move |height| height.0 -= step);
/// }
///
/// let app = App::new().setup(|mut commands: Commands| _ = commands.spawn(Height(3.0))).system(fall);
///
/// // A program would end with `app.run()`. A test steps the frames itself.
/// let mut app = app.start(&Options::default())?;
/// app.step(30)?;
/// assert!(app.world().singleton::<Height>()?.0.abs() < 1e-5);
/// # Ok::<(), Failure>(())
/// ```
#[must_use = "an app does nothing until it is run or started"]
pub struct App {
    world: World,
    scene: Scene,
    saving: Saving,
    setup: Vec<Hook>,
    finish: Vec<Hook>,
    driver: Option<Box<dyn Driver>>,
    first_error: Option<Failure>,
}

impl App {
    /// An app with no scene, and no systems but those of transforms, cameras and streaming.
    pub fn new() -> Self {
        let mut world = World::new();
        world.set_error_policy(ErrorPolicy::Collect);
        let (scene, saving, setup, finish) = Default::default();
        Self { world, scene, saving, setup, finish, driver: None, first_error: None }
            .plugin(transform_plugin)
            .with_viewer()
    }

    /// Adds a system or a group. See [`World::add_system`].
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn system<M>(self, system: impl Signature<M> + IntoSystem<M>) -> Self {
        self.change(|world| Ok(world.add_system(system).map(drop)?))
    }

    /// Adds a tuple of systems to a group, in order. See [`World::add_systems_in`].
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn systems_in<G, M>(
        self,
        group: impl SystemLabel<G>,
        systems: impl Signature<M> + SystemList<M>,
    ) -> Self {
        self.change(|world| Ok(world.add_systems_in(group, systems)?))
    }

    /// Hands the app to a function. A part of a game, or a library, can so add its bakers and stored
    /// types along with its systems, which a [`plugin`](Self::plugin) cannot.
    pub fn with(self, part: impl FnOnce(Self) -> Self) -> Self {
        part(self)
    }

    /// Builds a plugin, now. A function that takes the world and returns a `Result` is one.
    pub fn plugin(self, plugin: impl Plugin) -> Self {
        self.change(|world| world.add_plugin(plugin))
    }

    /// Stores a resource, in place of any of its type. It is part of snapshots, saves and the hash.
    pub fn resource<T: Captured>(mut self, value: T) -> Self {
        self.world.insert_resource(value);
        self
    }

    /// Stores a resource that is no part of the simulation's state, such as a device or input.
    pub fn left_out_resource<T: Send + 'static>(mut self, value: T) -> Self {
        self.world.insert_left_out_resource(value);
        self
    }

    /// Runs a system function once, after the scene has loaded and before the first frame. Its
    /// commands are played at once. Several run in the order that they were added.
    pub fn setup<M>(mut self, system: impl Signature<fn(M)> + SystemFunction<M> + 'static) -> Self {
        self.setup.push(once(system));
        self
    }

    /// Runs a system function once, after the last frame of a run that has not failed.
    pub fn finish<M>(
        mut self,
        system: impl Signature<fn(M)> + SystemFunction<M> + 'static,
    ) -> Self {
        self.finish.push(once(system));
        self
    }

    /// Names the program's scene, in place of an earlier one: a `.toml`, `.gltf`, `.glb` or baked
    /// file. A relative path starts at the current directory.
    pub fn scene(mut self, path: impl Into<PathBuf>) -> Self {
        self.scene.source = Source::File(path.into());
        self
    }

    /// Lets baked scenes and saves hold a component, or a tuple of them. The library's types need
    /// no such call, nor do those that a system's parameters or requirements name.
    pub fn stored<B: Bundle>(mut self) -> Self {
        self.scene.types.extend(ComponentType::list::<B>());
        self
    }

    /// Changes the app's [`Streaming`]. At first each load takes three updates, so that runs repeat.
    pub fn streaming(mut self, change: impl FnOnce(Streaming) -> Streaming + 'static) -> Self {
        self.scene.streaming.push(Box::new(change));
        self
    }

    /// The world, before the scene is loaded into it.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Reads [`Options`] from the command line, and runs with them.
    ///
    /// After `--help` or a wrong flag it prints the answer and ends the process.
    ///
    /// # Errors
    /// As [`run_with`](Self::run_with).
    pub fn run(self) -> Result {
        self.run_with(&Options::parse())
    }

    /// Loads the scene, runs the frames and writes what `options` ask for, with no look at the
    /// command line.
    ///
    /// Ctrl-C or SIGTERM ends the run as closing its window does, and a second one ends the process.
    ///
    /// # Errors
    /// If the app cannot [`start`](Self::start), a frame fails, or a file cannot be written.
    pub fn run_with(self, options: &Options) -> Result {
        #[cfg(feature = "bake")]
        if let Some(path) = &options.bake {
            return self.bake_to(path, options);
        }
        run::run(self, options)
    }

    /// Loads the scene and runs the set-up code, and leaves the frames to the caller. Of the
    /// options it ignores those that end a run or write something.
    ///
    /// # Errors
    /// On the first mistake in building the app, an option that is out of range, a scene or save
    /// that does not load, or set-up code that fails.
    pub fn start(mut self, options: &Options) -> Result<RunningApp> {
        let (setup, finish) = (std::mem::take(&mut self.setup), std::mem::take(&mut self.finish));
        let driver = self.driver.take();
        if let Some(flag) = options.needs_plain_updates().filter(|_| driver.is_some()) {
            return Err(Failure::new(format!("{flag} cannot be used with a rollback session")));
        }
        if options.is_live() && options.load.is_some() {
            return Err(Failure::new("--watch cannot patch a world that --load has replaced"));
        }
        let mut saving = std::mem::take(&mut self.saving);
        let (mut world, mut scene) = self.into_checked(options)?;
        let dt = options::check_dt(options.dt.unwrap_or(DEFAULT_DT)).map_err(Failure::new)?;
        configure_jobs(&mut world, options)?;
        // Before the scene, so that a bad file is refused at once.
        let save = options.load.as_deref().map(|path| saving.open(path)).transpose()?;
        scene.types.extend(world.named_types());
        scene.add_streaming(&mut world)?;

        #[cfg(feature = "bake")]
        let editable = scene.load_editable(&mut world, options, driver.is_some())?;
        #[cfg(not(feature = "bake"))]
        scene.load(&mut world)?;
        let size = options::check_size(options.size.unwrap_or(viewer::DEFAULT_SIZE));
        let viewer = viewer::Viewer::start(&mut world, size.map_err(Failure::new)?)?;
        for hook in setup {
            running::checked(&mut world, hook)?;
        }
        saving.check = Some(crate::scene::SaveCheck::new(&world, &scene.types));
        (saving.types, saving.discards_unclaimed) = (scene.types, options.discard_unclaimed);
        let mut app = RunningApp {
            world,
            viewer,
            #[cfg(feature = "render")]
            screen: screen::Screen::new(options),
            #[cfg(feature = "inspector")]
            inspector: Default::default(),
            dt,
            finish,
            driver,
            saving,
            checks_determinism: options.check_determinism,
            #[cfg(feature = "bake")]
            scene: editable,
        };
        save.map_or(Ok(()), |save| app.resume(save))?;
        #[cfg(feature = "inspector")]
        app.start_inspecting(options);
        Ok(app)
    }

    #[cfg(feature = "rollback")]
    pub(crate) fn driver(mut self, driver: impl Driver + 'static) -> Self {
        self.driver = Some(Box::new(driver));
        self
    }

    /// The world and the scene that `options` choose, or the first mistake in building the app.
    fn into_checked(mut self, options: &Options) -> Result<(World, Scene)> {
        self.first_error.map_or(Ok(()), Err)?;
        if let Some(path) = &options.scene {
            self.scene.source = Source::File(path.clone());
        }
        Ok((self.world, self.scene))
    }

    fn change(mut self, change: impl FnOnce(&mut World) -> Result) -> Self {
        if self.first_error.is_none() {
            self.first_error = change(&mut self.world).err();
        }
        self
    }
}

impl Default for App {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("App").field("scene", &self.scene.file()).finish_non_exhaustive()
    }
}

fn once<M, F: SystemFunction<M> + 'static>(system: F) -> Hook {
    let name = std::any::type_name::<F>();
    let blame = move |error| Failure::new(format_args!("`{name}` failed: {error}"));
    Box::new(move |world| world.run(system).map_err(blame))
}

fn configure_jobs(world: &mut World, options: &Options) -> Result {
    if let Some(threads) = options.threads {
        world.set_pool(Pool::try_new(threads)?);
    }
    if let Some(simd) = options.simd {
        world.set_pool(world.pool().clone().with_simd(simd));
    }
    if options.no_fusion {
        world.set_fusion(false);
    }
    Ok(())
}
