//! The calls that request scenes and report their state.

use std::path::Path;
use std::sync::Arc;

use dotwork_describe::Describe;
use dotwork_ecs::{Entity, World};

use super::components::Scene;
use super::scenes::Instance;
use super::state::FilePath;
use super::streamer::Streamer;
use super::task::Progress;
use super::worklist::Cache;
use crate::error::SceneError;
use crate::file::baked::BakedScene;
use crate::file::scene_file::SceneFile;

/// How [`SceneLoading::load_scene`] loads. At first: every section, in the background.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct LoadOptions {
    pub(super) auto_load: AutoLoad,
    pub(super) is_blocking: bool,
    pub(super) is_new_instance: bool,
}

impl LoadOptions {
    /// Finishes the load in the next update, however long that takes.
    pub fn blocking(self) -> Self {
        Self { is_blocking: true, ..self }
    }

    /// Makes a separate copy of the scene, which no other request will find.
    pub fn new_instance(self) -> Self {
        Self { is_new_instance: true, ..self }
    }

    /// Chooses the sections that load with no request of their own.
    pub fn auto_load(self, auto_load: AutoLoad) -> Self {
        Self { auto_load, ..self }
    }
}

/// Which sections of a scene get a [`RequestLoad`](crate::RequestLoad) from the library.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AutoLoad {
    /// All of them, once.
    #[default]
    All,
    /// None. Only the scene and section entities appear.
    Off,
    /// Section 0, those with empty bounds, and those near a [`StreamingFocus`](crate::StreamingFocus).
    ByDistance,
}

/// How far a scene, section or prefab has come.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadState {
    /// No content is there, and none is requested.
    Unloaded,
    /// It is requested, and waits for an update, for section 0 or for its turn.
    Waiting,
    /// It is being read.
    Loading,
    /// Of a scene: some sections are loaded, and the others are not requested.
    PartlyLoaded,
    /// It is in the world. Of a scene: all of its sections are.
    Loaded,
    /// It could not be loaded. Of a scene: its header or one of its sections could not.
    Failed(SceneError),
}

/// Scene streaming, as methods of [`World`]. See [`Streaming`](crate::Streaming) for an example.
///
/// # Panics
/// Each method panics if the world lacks that plugin.
pub trait SceneLoading: sealed::Sealed {
    /// Requests the baked scene at `path`, and gives its scene entity at once.
    ///
    /// Another request for that path gives the same entity, applies its own options, and tries
    /// again whatever had failed.
    fn load_scene(&mut self, path: impl AsRef<Path>, options: LoadOptions) -> Entity;

    /// Destroys the content of a scene now, and says whether `scene` is one.
    ///
    /// The scene and section entities stay. To be rid of them too, despawn the scene entity.
    fn unload_scene(&mut self, scene: Entity) -> bool;

    /// The state of a scene entity, a section entity, or an entity with a [`RequestPrefab`](crate::RequestPrefab).
    ///
    /// Any other entity is `Unloaded`.
    fn scene_state(&self, entity: Entity) -> LoadState;

    /// A scene's section entities, by rising number. There are none until its header is read.
    fn scene_sections(&self, scene: Entity) -> Vec<Entity>;

    /// Serves later requests for `path` from memory, with the scene's prefabs and types.
    fn provide_scene(
        &mut self,
        path: impl AsRef<Path>,
        scene: &BakedScene,
    ) -> Result<(), SceneError>;

    /// Says where the prefabs of a scene are that was loaded whole, so that they can be requested.
    fn provide_prefabs(&mut self, scene: &SceneFile);
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for dotwork_ecs::World {}
}

impl SceneLoading for World {
    #[track_caller]
    fn load_scene(&mut self, path: impl AsRef<Path>, options: LoadOptions) -> Entity {
        let path = FilePath::new(path);
        Streamer::of(self).with(|state, context| {
            state.worklist.0 = None;
            let file = context.provided_scenes.get(&path.key).cloned();
            let known = state.index().by_path.get(&path.key).copied();
            let known = known.map(|at| &mut state.instances[at]);
            if let Some(scene) =
                known.filter(|it| !options.is_new_instance && self.has::<Scene>(it.entity))
            {
                (scene.options, scene.is_newly_requested) = (options, true);
                scene.forget_failures();
                if scene.header.loaded().is_none() {
                    scene.file = file;
                }
                return scene.entity;
            }
            let (entity, at) = (self.spawn(Scene), state.instances.len());
            let scene = Instance {
                entity,
                path,
                options,
                is_newly_requested: true,
                file,
                header: Progress::Idle,
                sections: Vec::new(),
                worklist: Cache::default(),
            };
            state.index().add(at, &scene);
            state.instances.push(scene);
            entity
        })
    }

    #[track_caller]
    fn unload_scene(&mut self, scene: Entity) -> bool {
        Streamer::of(self).with(|state, _| {
            state.worklist.0 = None;
            state.position_of(scene).map(|at| state.instances[at].unload(self)).is_some()
        })
    }

    #[track_caller]
    fn scene_state(&self, entity: Entity) -> LoadState {
        Streamer::of(self).with(|state, context| {
            if let Some(at) = state.position_of(entity) {
                state.follow_requests(&mut context.requests, self);
                return state.instances[at].state(self, state.worklist.0.is_some());
            }
            let section = state.find_section(entity, self).map(|(_, slot)| slot.state(self));
            section.or_else(|| state.prefabs.state(entity, self)).unwrap_or(LoadState::Unloaded)
        })
    }

    #[track_caller]
    fn scene_sections(&self, scene: Entity) -> Vec<Entity> {
        Streamer::of(self).with(|state, _| {
            let sections = state.position_of(scene).map(|at| &state.instances[at].sections);
            sections.into_iter().flatten().map(|section| section.entity).collect()
        })
    }

    #[track_caller]
    fn provide_scene(
        &mut self,
        path: impl AsRef<Path>,
        scene: &BakedScene,
    ) -> Result<(), SceneError> {
        let file = scene.open()?;
        Streamer::of(self).with(|state, context| {
            Arc::make_mut(&mut context.types).extend(scene.component_types());
            state.prefabs.provide(&file, context);
            context.provided_scenes.insert(FilePath::new(path).key, file);
        });
        Ok(())
    }

    #[track_caller]
    fn provide_prefabs(&mut self, scene: &SceneFile) {
        Streamer::of(self).with(|state, context| state.prefabs.provide(scene, context));
    }
}
