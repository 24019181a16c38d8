//! Starting a scene: the first one, and again for a restart, a change of scene or a save of another.
//!
//! Just before the first scene loads, the world holds only what the builder gave it, so a copy of it
//! is cheap. Every later start rewinds the world to that copy, and then does what the first one did.
//! That is why it gives the same bits as a new run.

use std::{fmt, mem};

use dotwork_ecs::parts::{Signature, StartPoint, SystemFunction};
use dotwork_ecs::{Captured, Entity, Failure, LinkedGroup, Result, World};

use crate::builder::{App, run_task};
use crate::reports::checked;
use crate::requests::{Request, Requests};
use crate::running::RunningApp;
use crate::scene::{AddScene, SceneName};
use crate::stage::Stage;

/// Starts the game again from the scene that the run began with, exactly as a new run would.
///
/// The scene is read again and the set-up code runs again. The local world stays as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Restart;

impl Request for Restart {
    type Output = ();

    fn carry_out(self, app: &mut RunningApp) -> Result {
        app.refuse_if_driven("a restart")?;
        let outcome = app.start_again(app.restarts.first_scene.clone(), |_| Ok(()));
        outcome.map_err(|error| Failure::new(format_args!("cannot restart: {error}")))?;
        app.finish_replacing(false)
    }
}

/// Replaces the level. It is a [`Restart`] in another scene, after which what is kept comes back.
///
/// ```
/// # use dotwork_app::*;
/// # use dotwork_describe::Describe;
/// # use dotwork_ecs::*;
/// #[derive(Describe, Clone)]
/// struct Score(u32);
/// #[derive(Component, Clone)]
/// struct Player {
///     has_won: bool,
/// }
///
/// fn leave(player: Single<(Entity, &Player)>, mut requests: ResMut<Requests>) {
///     let (entity, player) = player.into_inner();
///     if player.has_won {
///         let change = ChangeScene::to("cave.toml").keep([entity]).keep_resource::<Score>();
///         requests.send(change.then(|mut player: Single<&mut Player>| player.has_won = false));
///     }
/// }
/// ```
#[must_use = "a request does nothing until it is sent"]
pub struct ChangeScene {
    scene: SceneName,
    entities: Vec<Entity>,
    resources: Vec<fn(&World) -> Result<KeptResource>>,
    then: Vec<Box<dyn FnMut(&mut World) -> Result + Send>>,
}

/// Inserts the copy of a resource, and rewrites the handles in it.
type KeptResource = Box<dyn FnOnce(&mut World, &mut dyn FnMut(Entity) -> Entity)>;

impl ChangeScene {
    /// Changes to `scene`, which is named as for [`App::scene`], and keeps nothing. The scene that is
    /// running may be named too, to play it again.
    pub fn to(scene: impl Into<SceneName>) -> Self {
        Self { scene: scene.into(), entities: Vec::new(), resources: Vec::new(), then: Vec::new() }
    }

    /// Keeps these entities, each with its [`LinkedGroup`]. Their components must be `Clone`.
    ///
    /// They get new handles. References to kept entities are rewritten, in kept resources too, and
    /// all others become null. So keep a prefab that they refer to as well.
    pub fn keep(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.entities.extend(entities);
        self
    }

    /// Keeps a resource, in place of the value that a new run would give it.
    pub fn keep_resource<T: Captured>(mut self) -> Self {
        self.resources.push(|world| {
            let mut value = T::clone(world.resource()?);
            Ok(Box::new(move |world, map| {
                value.map_entities(map);
                world.insert_resource(value);
            }))
        });
        self
    }

    /// Runs a system function once, after what is kept has arrived and before the first frame, such
    /// as to move the player to the entrance. If it fails, so does the change.
    pub fn then<M>(
        mut self,
        mut system: impl Signature<fn(M)> + SystemFunction<M> + Send + 'static,
    ) -> Self {
        self.then.push(Box::new(move |world| run_task(world, &mut system)));
        self
    }

    fn change(self, app: &mut RunningApp) -> Result {
        let world = &app.world;
        let members = self.entities.iter().filter_map(|&it| world.try_get::<LinkedGroup>(it));
        let members = members.flat_map(|group| group.iter().map(|member| member.0));
        let members = members.filter(|&member| world.contains(member));
        let entities = Vec::from_iter(self.entities.iter().copied().chain(members));

        let mut kept = World::with_pool(world.pool().clone());
        let copies = kept.copy_from(world, &entities)?;
        let resources = self.resources.iter().map(|copy| copy(world));
        let resources = resources.collect::<Result<Vec<_>>>()?;
        app.start_again(Some(self.scene), |app| {
            checked(&mut app.world, |world| {
                let moved = world.move_from(&mut kept);
                let mut map =
                    |old| copies.get(old).and_then(|copy| moved.get(copy)).unwrap_or(Entity::NULL);
                resources.into_iter().for_each(|insert| insert(world, &mut map));
                self.then.into_iter().try_for_each(|mut task| task(world))
            })
        })
    }
}

impl Request for ChangeScene {
    type Output = ();

    fn carry_out(self, app: &mut RunningApp) -> Result {
        app.refuse_if_driven("a change of scene")?;
        let action = format!("cannot change to the scene `{}`", self.scene.path().display());
        self.change(app).map_err(|error| Failure::new(format_args!("{action}: {error}")))?;
        app.finish_replacing(false)
    }
}

impl fmt::Debug for ChangeScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChangeScene").field("scene", &self.scene).finish_non_exhaustive()
    }
}

/// Puts a copy of one left-out resource back into a world.
type ResourceCopy = Box<dyn Fn(&mut World)>;

/// What an app keeps so that it can start again.
#[derive(Default)]
pub(crate) struct Restarts {
    first_scene: Option<SceneName>,
    /// The world before the first scene, or why it could not be copied.
    start: Option<Result<(StartPoint, Vec<ResourceCopy>)>>,
    /// For each type that was given to [`App::reset_with_scene`], how to copy it.
    scene_resources: Vec<fn(&World) -> Option<ResourceCopy>>,
    is_resumed: bool,
    /// Whether the latest start failed after the old game was given up.
    pub is_half_started: bool,
}

impl App {
    /// Has each restart and change of scene give a left-out resource of the simulation the value that
    /// it had before the first scene. This is for one that a scene or the set-up code adds to, such
    /// as a list of meshes. Other left-out resources stay as they are.
    pub fn reset_with_scene<T: Clone + Send + 'static>(mut self) -> Self {
        self.app.restarts.scene_resources.push(|world| {
            let value = T::clone(world.resource().ok()?);
            Some(Box::new(move |world| world.insert_left_out_resource(value.clone())))
        });
        self
    }
}

/// What a plugin needs to store a game and bring it back.
impl RunningApp {
    /// The scene that is running, if it is not the one that the run began with.
    pub fn changed_scene(&self) -> Option<&SceneName> {
        self.scene.as_ref().filter(|&scene| Some(scene) != self.restarts.first_scene.as_ref())
    }

    /// In a hook of [`Stage::BeforeScene`], has the run go straight to a later scene, as if it had
    /// changed to it. A [`Restart`] still goes back to the program's own.
    pub fn skip_to_scene(&mut self, scene: SceneName) {
        self.scene = Some(scene);
    }

    /// Has `load` replace the simulation's state with a stored one, and tells the other plugins.
    /// `load` must change nothing if it fails.
    ///
    /// `scene` is the [`changed_scene`](Self::changed_scene) of the stored game. If another is running,
    /// that one is started first, so that what a stored game leaves out, such as meshes, is there.
    ///
    /// # Errors
    /// If the scene cannot be started or `load` fails. The game then goes on as it was.
    pub fn resume(
        &mut self,
        scene: Option<SceneName>,
        load: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        match scene.or_else(|| self.restarts.first_scene.clone()) {
            scene if scene == self.scene => load(self)?,
            scene => self.start_again(scene, load)?,
        }
        self.finish_replacing(true)
    }

    /// Whether the simulation's state came from [`resume`](Self::resume). Its entities are then not
    /// the ones that the scene's loader made.
    pub fn is_resumed(&self) -> bool {
        self.restarts.is_resumed
    }
}

impl RunningApp {
    pub(crate) fn start_first_scene(&mut self) -> Result {
        self.restarts.first_scene = self.scene.clone();
        self.reach(Stage::BeforeScene)?;
        // A game that never restarts need not be one that can be copied, so an error waits.
        let start = self.world.start_point().map_err(Failure::from);
        self.restarts.start = Some(start.map(|start| (start, self.copy_scene_resources())));
        let add_scene = self.read_scene(self.scene.clone().as_ref())?;
        self.set_up(add_scene)
    }

    fn set_up(&mut self, add_scene: AddScene) -> Result {
        add_scene(self)?;
        self.reach(Stage::BeforeSetup)?;
        self.setup.iter_mut().try_for_each(|task| checked(&mut self.world, task))?;
        self.reach(Stage::AfterSetup)
    }

    fn copy_scene_resources(&self) -> Vec<ResourceCopy> {
        self.restarts.scene_resources.iter().filter_map(|copy| copy(&self.world)).collect()
    }

    /// Starts `scene` as a new run would, and runs `then`. On an error it puts the old game back.
    fn start_again(
        &mut self,
        scene: Option<SceneName>,
        then: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let add_scene = self.read_scene(scene.as_ref())?;
        // Only the game's own code can fail from here on. Undoing that takes a snapshot, which a
        // world with a component that is not `Clone` does not allow.
        let (old_state, old_resources) = (self.world.snapshot(), self.copy_scene_resources());
        match &self.restarts.start {
            Some(Ok((start, resources))) => {
                self.world.start_over(start)?;
                resources.iter().for_each(|put_back| put_back(&mut self.world));
            }
            Some(Err(error)) => return Err(Failure::new(error)),
            None => return Err(Failure::new("the app has yet to load its first scene")),
        }
        let old_scene = mem::replace(&mut self.scene, scene);
        let old_requests =
            Requests::of(&mut self.world).map_or(0, |requests| requests.waiting.len());
        let was_resumed = mem::take(&mut self.restarts.is_resumed);

        let Err(error) = self.set_up(add_scene).and_then(|()| then(self)) else { return Ok(()) };
        if let Err(why) = old_state.and_then(|state| self.world.restore(&state)) {
            self.restarts.is_half_started = true;
            return Err(Failure::new(format_args!("{error}\nThe old game cannot go on: {why}")));
        }
        old_resources.iter().for_each(|put_back| put_back(&mut self.world));
        Requests::of(&mut self.world).into_iter().for_each(|it| it.waiting.truncate(old_requests));
        (self.scene, self.restarts.is_resumed) = (old_scene, was_resumed);
        Err(error)
    }

    fn finish_replacing(&mut self, is_resumed: bool) -> Result {
        self.restarts.is_resumed = is_resumed;
        let outcome = self.reach(Stage::AfterReplace);
        self.restarts.is_half_started = outcome.is_err();
        outcome
    }
}
