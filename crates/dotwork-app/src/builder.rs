//! Putting an app together.

use std::fmt;
use std::rc::Rc;

use dotwork_ecs::parts::{Signature, SystemFunction, SystemLabel, SystemList};
use dotwork_ecs::{
    Bundle, Captured, ComponentType, Failure, IntoSystem, Plugin, Result, StateValue, World,
};

use crate::driver::Driver;
use crate::flags::FlagParser;
use crate::headless::run_headless;
use crate::running::{RunningApp, Task};
use crate::scene::{SceneLoader, SceneName};
use crate::stage::Stage;

pub(crate) type Runner = Box<dyn FnOnce(&mut RunningApp) -> Result>;

/// A program that is being put together: its systems, its plugins and its scene.
///
/// A game starts from `App::new()`, which dotwork's prelude provides, and which has the default
/// plugins. A mistake in building an app, such as a system whose parameters conflict, is kept until
/// it is run. All such mistakes are then reported in one error.
///
/// ```
/// # use dotwork_app::App;
/// # use dotwork_ecs::*;
/// # use dotwork_app::Options;
/// #[derive(Component)]
/// struct Height(f32);
///
/// fn fall(time: Time, mut things: Query<&mut Height>) {
///     let step = 6.0 * time.delta();
///     things.schedule_parallel(move |height| height.0 -= step);
/// }
///
/// let app = App::empty().setup(|mut commands: Commands| _ = commands.spawn(Height(3.0))).system(fall);
///
/// // A program would end with `app.run()`. A test steps the frames itself.
/// let mut app = app.start(&Options::default())?;
/// app.step(30)?;
/// assert!(app.world().singleton::<Height>()?.0.abs() < 1e-5);
/// # Ok::<(), Failure>(())
/// ```
#[must_use = "an app does nothing until it is run or started"]
pub struct App {
    pub(crate) app: RunningApp,
    pub(crate) flag_parsers: Vec<FlagParser>,
    pub(crate) runner: Runner,
    /// What went wrong in building it. Starting it reports all of them.
    pub(crate) mistakes: Vec<Failure>,
}

impl App {
    /// An app with no plugins, no scene and a loop that opens no window.
    pub fn empty() -> Self {
        let runner = Box::new(run_headless);
        Self { app: RunningApp::new(), flag_parsers: Vec::new(), runner, mistakes: Vec::new() }
    }

    /// Adds a system or a group. See [`World::add_system`].
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn system<M>(self, system: impl Signature<M> + IntoSystem<M>) -> Self {
        self.change(|app| Ok(app.world.add_system(system).map(drop)?))
    }

    /// Adds a system that runs whenever it has something to read. See [`World::add_observer`].
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn observer<M>(self, system: impl Signature<M> + IntoSystem<M>) -> Self {
        self.change(|app| Ok(app.world.add_observer(system).map(drop)?))
    }

    /// Adds a tuple of systems to a group, in order. See [`World::add_systems_in`].
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn systems_in<G, M>(
        self,
        group: impl SystemLabel<G>,
        systems: impl Signature<M> + SystemList<M>,
    ) -> Self {
        self.change(|app| Ok(app.world.add_systems_in(group, systems)?))
    }

    /// Adds a state to the simulation, and has the local world follow it. Add it before the systems
    /// that name it. See [`World::add_state`] and [`World::follow_state`].
    pub fn state<S: StateValue>(self, initial: S) -> Self {
        self.change(|app| {
            app.world.add_state(initial)?;
            Ok(app.local.with_simulation(&mut app.world, World::follow_state::<S>)?)
        })
    }

    /// Adds a plugin of the app: a function that adds anything that an app can have.
    pub fn with(self, plugin: impl FnOnce(Self) -> Self) -> Self {
        plugin(self)
    }

    /// Adds a plugin of the simulation's world: a function that takes it and returns a `Result`.
    pub fn plugin(self, plugin: impl Plugin) -> Self {
        self.change(|app| app.world.add_plugin(plugin))
    }

    /// Stores a resource, in place of any of its type. It is part of snapshots, saves and the hash.
    pub fn resource<T: Captured>(mut self, value: T) -> Self {
        self.app.world.insert_resource(value);
        self
    }

    /// Stores a resource that is no part of the simulation's state, such as a device or input.
    pub fn left_out_resource<T: Send + 'static>(mut self, value: T) -> Self {
        self.app.world.insert_left_out_resource(value);
        self
    }

    /// Runs a system function after the scene has loaded and before the first frame, and again after
    /// each restart or change of scene. Its commands are played at once. Several run in the order
    /// that they were added.
    pub fn setup<M>(mut self, system: impl Signature<fn(M)> + SystemFunction<M> + 'static) -> Self {
        self.app.setup.push(task(system));
        self
    }

    /// Runs a system function once, after the last frame of a run that has not failed.
    pub fn finish<M>(
        mut self,
        system: impl Signature<fn(M)> + SystemFunction<M> + 'static,
    ) -> Self {
        self.app.finish.push(task(system));
        self
    }

    /// Names the program's scene, in place of an earlier one. With the default plugins it is a
    /// `.toml`, `.gltf`, `.glb` or baked file. A relative path starts at the current directory.
    pub fn scene(mut self, scene: impl Into<SceneName>) -> Self {
        self.app.scene = Some(scene.into());
        self
    }

    /// Lets baked scenes and saves hold a component, or a tuple of them. Only a generic type that no
    /// system names needs this, since the others register themselves.
    pub fn stored<B: Bundle>(mut self) -> Self {
        self.app.types.extend(ComponentType::list::<B>());
        self
    }

    /// Changes the state of a plugin, which starts as the default. The state is a resource of the
    /// local world, and need not be `Send`. See [`RunningApp::state`].
    pub fn configure<T: Default + 'static>(mut self, change: impl FnOnce(T) -> T) -> Self {
        let state = self.app.local.remove_resource().unwrap_or_default();
        self.app.local.insert_local_resource(change(state));
        self
    }

    /// Runs `hook` each time that the app reaches a stage.
    pub fn on(
        mut self,
        stage: Stage,
        hook: impl FnMut(&mut RunningApp) -> Result + 'static,
    ) -> Self {
        self.app.on(stage, hook);
        self
    }

    /// Runs `hook` the first time that the app reaches a stage.
    pub fn once(
        mut self,
        stage: Stage,
        hook: impl FnOnce(&mut RunningApp) -> Result + 'static,
    ) -> Self {
        self.app.once(stage, hook);
        self
    }

    /// Adds a kind of scene. Of the loaders that accept a scene, the last to be added loads it.
    pub fn scene_loader(mut self, loader: impl SceneLoader + 'static) -> Self {
        self.app.scene_loaders.push(Rc::new(loader));
        self
    }

    /// Has `driver` run each frame, in place of a plain update or an earlier driver.
    pub fn driver(mut self, driver: impl Driver + 'static) -> Self {
        self.app.driver = Some(Box::new(driver));
        self
    }

    /// Replaces the loop of a whole run. The function gets the app with its scene loaded, and calls
    /// [`tick`](RunningApp::tick) until the run [is over](RunningApp::is_over).
    ///
    /// ```
    /// # use dotwork_app::App;
    /// let twice_as_fast = App::empty().runner(|app| {
    ///     while !app.is_over() {
    ///         app.tick(2.0 * app.frame_time())?;
    ///     }
    ///     assert_eq!(app.world().time().elapsed(), 1.0);
    ///     Ok(())
    /// });
    /// twice_as_fast.run_from(["game", "--frames", "4", "--dt", "0.125"])?;
    /// # Ok::<(), dotwork_ecs::Failure>(())
    /// ```
    pub fn runner(mut self, runner: impl FnOnce(&mut RunningApp) -> Result + 'static) -> Self {
        self.runner = Box::new(runner);
        self
    }

    /// The simulation's world, before the scene is loaded into it.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.app.world
    }

    /// Changes the app at once, as a hook would. An error is kept until the app is run.
    pub fn change(mut self, change: impl FnOnce(&mut RunningApp) -> Result) -> Self {
        self.mistakes.extend(change(&mut self.app).err());
        self
    }
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("App").field("scene", &self.app.scene).finish_non_exhaustive()
    }
}

pub(crate) fn task<M, F: SystemFunction<M> + 'static>(mut system: F) -> Task {
    Box::new(move |world| run_task(world, &mut system))
}

pub(crate) fn run_task<M, F: SystemFunction<M>>(world: &mut World, system: &mut F) -> Result {
    let name = std::any::type_name::<F>();
    world.run_mut(system).map_err(|error| Failure::new(format_args!("`{name}` failed: {error}")))
}
