//! Loading and unloading scenes while the game runs.
//!
//! Requests are components. How far each has come is in the [`state`], which snapshots and saves
//! capture. Open files and the results of threads are caches, which are made again when missing.

pub(crate) mod components;
mod links;
mod prefabs;
pub(crate) mod requests;
mod scenes;
pub(crate) mod shared_commands;
mod staging;
mod state;
pub(crate) mod streamer;
mod task;
mod worklist;

use std::fmt;
use std::sync::Arc;

use dotwork_app::files::FileStore;
use dotwork_ecs::{
    ComponentType, IntoSystem, Plugin, Result, SystemConfig, SystemOptions, World, groups,
};

use self::components::{BlockingLoad, FromSection, LoadedPrefab, PostLoadCommands};
use self::components::{RequestLoad, Scene, SceneSection};
use self::streamer::stream_scenes;
use crate::file::scene_file::disk;
use crate::types::ComponentTypes;

/// Makes a new copy of a system for each private world.
type PostLoadSystem = Arc<dyn Fn() -> SystemConfig + Send + Sync>;

/// The plugin that streams scenes and prefabs. It enables the methods of [`SceneLoading`](crate::SceneLoading).
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_assets::*;
/// # let mut level = World::new();
/// # level.spawn(Name::new("Gate"));
/// # let baked = BakedScene::new(&level, 0)?;
/// let mut world = World::new();
/// world.add_plugin(Streaming::new(ComponentTypes::new()))?;
/// world.provide_scene("level.scene", &baked)?;
///
/// let scene = world.load_scene("level.scene", LoadOptions::default().blocking());
/// world.update(0.0);
/// assert_eq!(world.scene_state(scene), LoadState::Loaded);
/// assert_eq!(world.singleton::<Name>()?.as_str(), "Gate");
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Streaming {
    types: ComponentTypes,
    store: Arc<dyn FileStore>,
    pace: Pace,
    limit: usize,
    post_load: Vec<PostLoadSystem>,
}

/// When a load enters the world, unless its request is a blocking one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// In the first update after its thread has finished. That differs from run to run.
    #[default]
    Background,
    /// Exactly this many updates after it starts, waiting for its thread if need be. Runs repeat.
    Delayed(u32),
    /// In the update in which it starts, with no thread. Runs repeat.
    Blocking,
}

impl Streaming {
    /// Streams files that hold these types.
    pub fn new(types: ComponentTypes) -> Self {
        Self { types, store: disk(), pace: Pace::default(), limit: 4, post_load: Vec::new() }
    }

    /// Reads scenes and prefabs from `store`, in place of the disk.
    pub fn file_store(self, store: Arc<dyn FileStore>) -> Self {
        Self { store, ..self }
    }

    /// Says when loads enter the world.
    pub fn pace(self, pace: Pace) -> Self {
        Self { pace, ..self }
    }

    /// Sets how many sections and prefabs load at once: 4 at first, and at least 1.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit: limit.max(1), ..self }
    }

    /// Adds a system that runs once in the private world of each section, before it is merged.
    pub fn post_load<M>(
        mut self,
        system: impl IntoSystem<M> + Clone + Send + Sync + 'static,
    ) -> Self {
        self.post_load.push(Arc::new(move || system.clone().into_config()));
        self
    }
}

impl Plugin for Streaming {
    fn build(self, world: &mut World) -> Result {
        world.add_system(stream_scenes.in_group(groups::Initialization))?;
        streamer::Streamer::install(self, world);
        Ok(())
    }
}

/// Adds the types that streaming puts in a world: its own, and those of the files that it can load.
pub fn add_streamed_types(world: &World, types: &mut ComponentTypes) {
    types.extend(ComponentType::list::<(Scene, SceneSection, RequestLoad, BlockingLoad)>());
    types.extend(ComponentType::list::<(FromSection, PostLoadCommands, LoadedPrefab)>());
    types.insert(ComponentType::of::<links::SectionLinks>());
    if let Some(streamer) = streamer::Streamer::find(world) {
        streamer.with(|_, context| types.extend(context.types.iter()));
    }
}

impl fmt::Debug for Streaming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut streaming = f.debug_struct("Streaming");
        streaming.field("pace", &self.pace).field("limit", &self.limit).finish_non_exhaustive()
    }
}
