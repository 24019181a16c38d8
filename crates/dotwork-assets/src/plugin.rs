//! Baked scenes and streaming in an app.

use std::path::Path;
use std::sync::Arc;

use dotwork_app::files::{Staged, has_extension};
use dotwork_app::{AddScene, App, RunningApp, SceneLoader, SceneName, Stage};
use dotwork_ecs::Result;

use crate::file::scene_file::SceneFile;
use crate::migration::rules::Migrations;
use crate::streaming::requests::SceneLoading;
use crate::streaming::{Pace, Streaming};
use crate::types::{ComponentTypes, StandingMigrations};

/// A load takes the same number of updates in every run, so that streaming keeps runs repeatable.
const DEFAULT_PACE: Pace = Pace::Delayed(3);

/// The extensions of the files that scenes are baked from.
pub const SOURCE_EXTENSIONS: [&str; 3] = ["toml", "gltf", "glb"];

/// Lets an app load a baked scene as its own, and stream others.
pub fn scenes_plugin(app: App) -> App {
    app.scene_loader(BakedLoader)
        .configure(|changes: StreamingChanges| changes)
        .on(Stage::BeforeScene, add_streaming)
        .change(|app| {
            app.files().protect("a scene, prefab or model", is_scene);
            Ok(())
        })
}

/// Streaming, for an [`App`].
pub trait AppStreaming {
    /// Changes the app's [`Streaming`]. At first each load takes three updates, so that runs repeat.
    fn streaming(self, change: impl FnOnce(Streaming) -> Streaming + 'static) -> Self;
}

impl AppStreaming for App {
    fn streaming(self, change: impl FnOnce(Streaming) -> Streaming + 'static) -> Self {
        self.configure(|mut changes: StreamingChanges| {
            changes.0.push(Box::new(change));
            changes
        })
    }
}

/// Migrations, for an [`App`].
pub trait AppMigrations {
    /// Adds [standing migrations](ComponentTypes::with_migrations) for all baked scenes, saves and their
    /// blobs. The game and each of its plugins can add their own.
    fn migrations(self, migrations: impl Fn() -> Migrations + Send + Sync + 'static) -> Self;
}

impl AppMigrations for App {
    fn migrations(self, migrations: impl Fn() -> Migrations + Send + Sync + 'static) -> Self {
        self.configure(|mut standing: StandingMigrations| {
            standing.0.push(Arc::new(migrations));
            standing
        })
    }
}

/// The changes to [`Streaming`], which wait until all of the app's types are known.
#[derive(Default)]
struct StreamingChanges(Vec<Box<dyn FnOnce(Streaming) -> Streaming>>);

fn add_streaming(app: &mut RunningApp) -> Result {
    let changes = std::mem::take(&mut app.state_mut::<StreamingChanges>()?.0);
    let plugin = Streaming::new(ComponentTypes::of(app)).pace(DEFAULT_PACE);
    let plugin = plugin.file_store(app.file_store().clone());
    app.world_mut().add_plugin(changes.into_iter().fold(plugin, |plugin, change| change(plugin)))
}

/// Reads a baked scene for a [`SceneLoader`]. The function that this returns adds its entities to the
/// app's world, and offers its prefabs.
///
/// # Errors
/// As [`SceneFile::load_into`].
pub fn read_baked(app: &RunningApp, file: SceneFile) -> Result<AddScene> {
    let scene = file.read_whole(&ComponentTypes::of(app))?;
    Ok(Box::new(move |app| {
        scene.attach(app.world_mut());
        app.world_mut().provide_prefabs(&file);
        Ok(())
    }))
}

/// It takes any file that no other loader does, since its errors say what a file is instead.
struct BakedLoader;

impl SceneLoader for BakedLoader {
    fn accepts(&self, scene: &SceneName) -> bool {
        scene.file().is_some()
    }

    fn read(&self, app: &mut RunningApp, scene: &SceneName) -> Result<AddScene> {
        read_baked(app, SceneFile::open_in(app.file_store(), scene.path())?)
    }
}

fn is_scene(path: &Path) -> bool {
    let target = Staged::target_of(path);
    let is_source = [path, &target].iter().any(|it| has_extension(it, &SOURCE_EXTENSIONS));
    target.is_file() && is_source || SceneFile::is_baked(path)
}
