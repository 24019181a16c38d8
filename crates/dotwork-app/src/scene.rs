//! Which scene an app has, and who loads it.

use std::path::{Path, PathBuf};

use dotwork_ecs::{Failure, Result};

use crate::running::RunningApp;
use crate::terminal::Progress;

/// Names an app's scene.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneName {
    /// A file. A relative path starts at the current directory.
    File(PathBuf),
    /// A scene that is compiled into the program, which its loader knows by this name.
    Embedded(PathBuf),
}

impl SceneName {
    /// Its path or its name.
    pub fn path(&self) -> &Path {
        let (Self::File(path) | Self::Embedded(path)) = self;
        path
    }

    /// Its path, if it is a file.
    pub fn file(&self) -> Option<&Path> {
        matches!(self, Self::File(_)).then(|| self.path())
    }
}

impl<P: Into<PathBuf>> From<P> for SceneName {
    fn from(path: P) -> Self {
        Self::File(path.into())
    }
}

/// Loads one kind of scene. See [`App::scene_loader`](crate::App::scene_loader).
pub trait SceneLoader {
    /// Whether the scene is of this loader's kind.
    fn accepts(&self, scene: &SceneName) -> bool;

    /// Adds the scene's entities to the app's world.
    fn load(&self, app: &mut RunningApp, scene: &SceneName) -> Result;
}

impl RunningApp {
    /// The app's scene, if it has one.
    pub fn scene(&self) -> Option<&SceneName> {
        self.scene.as_ref()
    }

    pub(crate) fn load_scene(&mut self) -> Result {
        let Some(scene) = self.scene.clone() else { return Ok(()) };
        let loader = self.scene_loaders.iter().rev().find(|loader| loader.accepts(&scene));
        let Some(loader) = loader.cloned() else {
            let path = scene.path().display();
            return Err(Failure::new(format_args!(
                "no plugin of this app loads the scene `{path}`"
            )));
        };
        let _progress = Progress::start("loading the scene", None);
        loader.load(self, &scene)
    }
}
