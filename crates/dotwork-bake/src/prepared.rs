//! A scene that has been baked, but has yet to be added to a world.

use std::fmt;
use std::path::PathBuf;

use dotwork_ecs::{EntityMap, World};

use crate::authoring::problem::Problem;
use crate::error::BakeError;
use crate::streamed::EncodedPrefabs;

/// A baked scene that is ready to be added to a world, after which it is a `T`.
///
/// Loading has two steps so that a game can bake its next scene, which may fail, before it gives up
/// the present one. [`LoadedScene::prepare`](crate::LoadedScene::prepare) and
/// [`ScenePatcher::prepare`](crate::ScenePatcher::prepare) do the first step.
#[must_use = "no world has the scene until it is added to one"]
pub struct PreparedScene<T> {
    pub(crate) world: World,
    pub(crate) prefabs: EncodedPrefabs,
    /// The real path of each file on disk that the scene names.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) warnings: Vec<Problem>,
    /// Its handles are those of `world`, until `rewrite_handles` is told where the entities went.
    pub(crate) scene: T,
    pub(crate) rewrite_handles: fn(&mut T, &EntityMap),
}

impl<T> PreparedScene<T> {
    /// Moves the scene's entities into a world, and lets that world load its streamed prefabs.
    ///
    /// # Errors
    /// If the scene has streamed prefabs, and streaming cannot be added to the world.
    pub fn add_to(mut self, world: &mut World) -> Result<T, BakeError> {
        self.prefabs.provide_to(world)?;
        (self.rewrite_handles)(&mut self.scene, &world.move_from(&mut self.world));
        Ok(self.scene)
    }
}

impl<T: fmt::Debug> fmt::Debug for PreparedScene<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PreparedScene").field(&self.scene).finish()
    }
}
