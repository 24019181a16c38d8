//! The calls that ask for scenes, and ask after them.

use std::path::{self, Component, Path, PathBuf};
use std::sync::Arc;

use dotwork_ecs::{Entity, World};

use super::scenes::Instance;
use super::streamer::{Shared, Streamer};
use super::task::Progress;
use super::{RequestPrefab, Scene};
use crate::{BakedScene, SceneError, SceneFile};

/// How [`SceneLoading::load_scene`] loads. At first: every section, in the background.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct LoadOptions {
    pub(super) auto_load: AutoLoad,
    pub(super) is_blocking: bool,
    is_new_instance: bool,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
pub trait SceneLoading {
    /// Requests the baked scene at `path`, and gives its scene entity at once.
    ///
    /// Another request for that path gives the same entity, applies its own options, and tries
    /// again whatever had failed.
    fn load_scene(&mut self, path: impl AsRef<Path>, options: LoadOptions) -> Entity;

    /// Destroys the content of a scene now, and says whether `scene` is one.
    ///
    /// The scene and section entities stay. To be rid of them too, despawn the scene entity.
    fn unload_scene(&mut self, scene: Entity) -> bool;

    /// The state of a scene entity, a section entity, or an entity with a [`RequestPrefab`].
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

impl SceneLoading for World {
    #[track_caller]
    fn load_scene(&mut self, path: impl AsRef<Path>, options: LoadOptions) -> Entity {
        let (path, key) = (path.as_ref(), key_of(path.as_ref()));
        Shared::of(self).with(|Streamer { instances, provided, .. }| {
            let mut alike = instances.iter_mut().filter(|scene| scene.key == key);
            let is_found = |scene: &&mut Instance| {
                !(options.is_new_instance || scene.options.is_new_instance)
                    && self.has::<Scene>(scene.entity)
            };
            if let Some(scene) = alike.find(is_found) {
                (scene.options, scene.is_newly_requested) = (options, true);
                scene.forget_failures();
                scene.opened = provided.get(&key).cloned();
                return scene.entity;
            }
            // Instances that share an open file share its blobs.
            let alike = instances
                .iter()
                .filter(|scene| scene.key == key && self.has::<Scene>(scene.entity));
            let opened = provided
                .get(&key)
                .or(alike.filter_map(|scene| scene.header.loaded()).next())
                .cloned();
            let entity = self.spawn(Scene);
            instances.push(Instance {
                entity,
                path: path.to_owned(),
                key,
                options,
                is_newly_requested: true,
                opened,
                header: Progress::Idle,
                sections: Vec::new(),
            });
            entity
        })
    }

    #[track_caller]
    fn unload_scene(&mut self, scene: Entity) -> bool {
        Shared::of(self).with(|streamer| {
            let instance = streamer.instances.iter_mut().find(|instance| instance.entity == scene);
            instance.map(|instance| instance.unload(self)).is_some()
        })
    }

    #[track_caller]
    fn scene_state(&self, entity: Entity) -> LoadState {
        Shared::of(self).with(|Streamer { instances, prefabs, .. }| {
            let scene = instances.iter().find(|scene| scene.entity == entity);
            let mut sections = instances.iter().flat_map(|scene| &scene.sections);
            (scene.map(|scene| scene.state(self)))
                .or_else(|| Some(sections.find(|section| section.entity == entity)?.state(self)))
                .or_else(|| Some(prefabs.state(&self.try_get::<RequestPrefab>(entity)?.0)))
                .unwrap_or(LoadState::Unloaded)
        })
    }

    #[track_caller]
    fn scene_sections(&self, scene: Entity) -> Vec<Entity> {
        Shared::of(self).with(|streamer| {
            let instance = streamer.instances.iter().filter(|instance| instance.entity == scene);
            instance.flat_map(|instance| &instance.sections).map(|section| section.entity).collect()
        })
    }

    #[track_caller]
    fn provide_scene(
        &mut self,
        path: impl AsRef<Path>,
        scene: &BakedScene,
    ) -> Result<(), SceneError> {
        let file = scene.open()?;
        Shared::of(self).with(|Streamer { provided, context, .. }| {
            Arc::make_mut(&mut context.types).extend(scene.component_types());
            context.learn_prefabs(&file);
            provided.insert(key_of(path.as_ref()), file);
        });
        Ok(())
    }

    #[track_caller]
    fn provide_prefabs(&mut self, scene: &SceneFile) {
        Shared::of(self).with(|streamer| streamer.context.learn_prefabs(scene));
    }
}

/// One spelling for a path, found without waiting for a disk.
fn key_of(path: &Path) -> PathBuf {
    let mut key = PathBuf::new();
    for part in path::absolute(path).as_deref().unwrap_or(path).components() {
        if part != Component::ParentDir || !key.pop() {
            key.push(part);
        }
    }
    key
}
