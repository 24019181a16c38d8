//! Where an app's scene comes from, and bringing it into the world.

use std::path::{Path, PathBuf};

use super::terminal::Progress;
#[cfg(feature = "bake")]
use crate::bake::{Baking, SceneSource};
use crate::ecs::{Result, World};
use crate::scene::{ComponentTypes, Pace, SceneFile, SceneLoading, Streaming};

/// A load takes the same number of updates in every run, so that streaming keeps runs repeatable.
const DEFAULT_PACE: Pace = Pace::Delayed(3);

pub(super) const AUTHORED_EXTENSIONS: [&str; 3] = ["toml", "gltf", "glb"];

#[derive(Default)]
pub(super) enum Source {
    #[default]
    None,
    File(PathBuf),
    #[cfg(feature = "bake")]
    Authored(SceneSource),
}

/// An app's scene, with all that it takes to load it.
#[derive(Default)]
pub(super) struct Scene {
    pub source: Source,
    pub types: ComponentTypes,
    pub streaming: Vec<Box<dyn FnOnce(Streaming) -> Streaming>>,
    #[cfg(feature = "bake")]
    pub baking: Baking,
}

impl Scene {
    /// The scene's path, if it is on disk.
    pub fn file(&self) -> Option<&Path> {
        match &self.source {
            Source::None => None,
            Source::File(path) => Some(path),
            #[cfg(feature = "bake")]
            Source::Authored(source) => (!source.is_in_memory()).then(|| source.path()),
        }
    }

    pub fn add_streaming(&mut self, world: &mut World) -> Result {
        let plugin = Streaming::new(self.types.clone()).pace(DEFAULT_PACE);
        world.add_plugin(self.streaming.drain(..).fold(plugin, |plugin, change| change(plugin)))
    }

    /// Loads a baked scene, if there is one.
    pub fn load(&self, world: &mut World) -> Result {
        let _progress = Progress::start("loading the scene", None);
        let Some(path) = self.file() else { return Ok(()) };
        let file = SceneFile::open(path)?;
        #[cfg(feature = "bake")]
        self.warn_if_stale(path, &file);
        file.load_into(world, &self.types)?;
        world.provide_prefabs(&file);
        Ok(())
    }
}

pub(super) fn has_extension(path: &Path, any: &[&str]) -> bool {
    path.extension().is_some_and(|found| any.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
