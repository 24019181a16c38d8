//! Baking a scene into a running world, and remembering enough to patch it later.
//!
//! Baking the same bytes gives the same entities in the same order. So a load keeps only the
//! scene's text and the handles in that order, and a later bake can be matched with them.

use std::fmt;
use std::path::PathBuf;

use dotwork_ecs::{Entity, World};

use crate::authoring::files::SourceFile;
use crate::authoring::problem::Problem;
use crate::authoring::source::SceneSource;
use crate::baking::Baking;
use crate::error::BakeError;
use crate::prepared::PreparedScene;
use crate::session::Baked;

/// A scene that was baked into a running world. It holds the scene's text and its entities' handles,
/// which [`ScenePatcher::attach`](crate::ScenePatcher::attach) needs.
pub struct LoadedScene {
    pub(crate) baking: Baking,
    pub(crate) source: SceneSource,
    /// The source with its scene and prefab files as they were.
    pub(crate) as_read: SceneSource,
    pub(crate) files: Vec<SourceFile>,
    pub(crate) handles: Vec<Entity>,
    inputs: Vec<PathBuf>,
    warnings: Vec<Problem>,
}

impl LoadedScene {
    /// Reads and bakes a scene, as the first half of [`Baking::load`].
    ///
    /// # Errors
    /// As for that method.
    pub fn prepare(
        baking: &Baking,
        source: &SceneSource,
    ) -> Result<PreparedScene<Self>, BakeError> {
        let (baked, prefabs) = baking.bake_with_prefabs(source)?;
        let prefabs = prefabs.encode(baking, source)?;
        let Baked { world, texts, files, order: handles, inputs, warnings, .. } = baked;
        let (baking, as_read) = (baking.clone(), source.with_contents(texts));
        Ok(PreparedScene {
            world,
            prefabs,
            inputs: inputs.clone(),
            warnings: warnings.clone(),
            scene: Self {
                baking,
                source: source.clone(),
                as_read,
                files,
                handles,
                inputs,
                warnings,
            },
            rewrite_handles: |scene, moved| {
                for entity in &mut scene.handles {
                    *entity = moved.get(*entity).unwrap_or(Entity::NULL);
                }
            },
        })
    }

    /// The files on disk that the scene is made from or names: itself, its prefabs, models and
    /// assets, and theirs. The paths are absolute, with links followed.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// The warnings of the bake.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

impl fmt::Debug for LoadedScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadedScene").field("source", &self.source).finish_non_exhaustive()
    }
}

impl Baking {
    /// Bakes a scene into a running world, and returns the warnings.
    ///
    /// Its streamed prefabs are baked too, and wait in memory to be requested. If it has any, and
    /// the world lacks the `Streaming` plugin, that is added with its default settings.
    ///
    /// # Errors
    /// If the scene cannot be read, or a baker or a baking system fails or panics. The world is
    /// then as it was.
    pub fn load(&self, source: &SceneSource, world: &mut World) -> Result<Vec<Problem>, BakeError> {
        Ok(LoadedScene::prepare(self, source)?.add_to(world)?.warnings)
    }
}
