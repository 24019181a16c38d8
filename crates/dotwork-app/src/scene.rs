//! Which scene an app has, where its files come from, and who loads it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dotwork_ecs::{Failure, Result};

use crate::builder::App;
use crate::files::FileStore;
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

    /// Does all that can fail, such as reading and baking the scene, and changes neither the world
    /// nor a plugin's state. So the old scene goes on running if a new one is missing or damaged.
    ///
    /// # Errors
    /// If the scene cannot be loaded.
    fn read(&self, app: &mut RunningApp, scene: &SceneName) -> Result<AddScene>;
}

/// Adds the entities of a scene that a [`SceneLoader`] has read to the app's world.
pub type AddScene = Box<dyn FnOnce(&mut RunningApp) -> Result>;

impl RunningApp {
    /// The app's scene, if it has one.
    pub fn scene(&self) -> Option<&SceneName> {
        self.scene.as_ref()
    }

    /// The place from which the app reads scenes, prefabs and saves.
    pub fn file_store(&self) -> &Arc<dyn FileStore> {
        &self.file_store
    }

    pub(crate) fn read_scene(&mut self, scene: Option<&SceneName>) -> Result<AddScene> {
        let Some(scene) = scene else { return Ok(Box::new(|_| Ok(()))) };
        let loader = self.scene_loaders.iter().rev().find(|loader| loader.accepts(scene));
        let Some(loader) = loader.cloned() else {
            let path = scene.path().display();
            return Err(Failure::new(format_args!(
                "no plugin of this app loads the scene `{path}`"
            )));
        };
        let _progress = Progress::start("loading the scene", None);
        loader.read(self, scene)
    }
}

impl App {
    /// Reads scenes, prefabs and saves from `store`, and writes saves there, in place of the disk.
    /// What a flag such as `--dump` writes still goes to the disk.
    pub fn file_store(mut self, store: impl FileStore + 'static) -> Self {
        self.app.file_store = Arc::new(store);
        self
    }
}
