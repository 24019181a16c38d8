//! Scene files in an app: loading them, and `--bake`.

use std::path::{Path, PathBuf};

use dotwork_app::files::{self, has_extension};
use dotwork_app::{
    AddScene, App, NEEDS_FRAMES, Progress, RunningApp, SceneLoader, SceneName, Stage,
};
use dotwork_assets::SceneFile;
use dotwork_ecs::{Component, Failure, Result};

use crate::authoring::loader::AssetLoader;
use crate::authoring::problem::Problem;
use crate::authoring::registry::Authoring;
use crate::authoring::source::SceneSource;
use crate::baking::{Bake, Baking};
use crate::gizmo::Gizmo;
use crate::loaded::LoadedScene;
use crate::prepared::PreparedScene;

/// The flags of baking.
#[derive(clap::Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct BakeFlags {
    /// Bake the scene to FILE and stop
    #[arg(long, value_name = "FILE", conflicts_with = NEEDS_FRAMES)]
    pub bake: Option<PathBuf>,
}

/// Lets an app bake scene files as it loads them, and gives it `--bake`.
pub fn bake_plugin(app: App) -> App {
    app.flags::<BakeFlags>()
        .baking(|baking| baking)
        .scene_loader(SourceSceneLoader)
        .on(Stage::BeforeRun, bake_to_file)
}

/// Authoring types and scene files, for an [`App`].
pub trait AppBaking: Sized {
    /// Changes the app's [`Baking`], such as to add a baking system or a further baker.
    fn baking(self, change: impl FnOnce(Baking) -> Baking) -> Self;

    /// Lets scene files use `T`, and bakes it with its own [`Bake`].
    fn authoring<T: Authoring + Bake>(self) -> Self {
        self.baking(Baking::authoring::<T>)
    }

    /// Lets scene files hold the component `T` as it is. It makes its object dynamic.
    fn component<T: Authoring + Component + Clone>(self) -> Self;

    /// Has `loader` read the files with its extensions, as scenes, models or blobs.
    fn asset_loader(self, loader: impl AssetLoader) -> Self {
        self.baking(|baking| baking.loader(loader))
    }

    /// Has the inspector draw lines in the scene for the authoring type `T`.
    fn gizmo<T: Authoring>(self, draw: fn(&T, &mut Gizmo)) -> Self {
        self.baking(|baking| baking.gizmo(draw))
    }

    /// Like [`App::scene`], for TOML that is compiled into the program. Errors call it `name`. If it
    /// uses other files, give them with [`scene_source`](Self::scene_source).
    fn scene_text(self, name: impl AsRef<Path>, text: impl Into<String>) -> Self {
        self.scene_source(SceneSource::text(name, text))
    }

    /// Like [`App::scene`], for any [`SceneSource`].
    fn scene_source(self, source: SceneSource) -> Self;
}

impl AppBaking for App {
    fn baking(self, change: impl FnOnce(Baking) -> Baking) -> Self {
        self.configure(change)
    }

    fn component<T: Authoring + Component + Clone>(self) -> Self {
        self.baking(Baking::component::<T>).stored::<T>()
    }

    fn scene_source(self, source: SceneSource) -> Self {
        let name = name_of(&source);
        self.scene(name).configure(|_| GivenSource(Some(source)))
    }
}

/// What [`AppBaking::scene_source`] was given.
#[derive(Default)]
struct GivenSource(Option<SceneSource>);

fn name_of(source: &SceneSource) -> SceneName {
    let path = source.path().to_owned();
    if source.is_in_memory() { SceneName::Embedded(path) } else { SceneName::File(path) }
}

/// The [`SceneLoader`] of [`bake_plugin`]. It takes baked files too, to warn if they are stale.
///
/// A plugin that loads source scenes in a way of its own, as the editor does, can leave the rest to
/// this loader.
#[derive(Clone, Copy, Debug)]
pub struct SourceSceneLoader;

impl SourceSceneLoader {
    /// The source of a scene, unless it is a baked one. A baked file is known by its contents; its
    /// extension only decides which reader explains what is wrong with it.
    pub fn source_of(app: &RunningApp, scene: &SceneName) -> Option<SceneSource> {
        let given = app.state::<GivenSource>().ok().and_then(|given| given.0.clone());
        if let Some(source) = given.filter(|source| name_of(source) == *scene) {
            return Some(match source.is_in_memory() {
                true => source,
                false => source.with_store(app.file_store()),
            });
        }
        let path = scene.file()?;
        // An empty file is valid TOML, but is far more likely a baked scene that was cut short.
        let is_empty = app.file_store().open(path).is_ok_and(|file| file.len() == 0);
        let is_baked = SceneFile::is_baked_in(app.file_store(), path)
            || has_extension(path, &["scene"])
            || is_empty && !is_named_like_source(app, path);
        (!is_baked).then(|| SceneSource::file(path).with_store(app.file_store()))
    }

    /// The source of the app's own scene, for a flag that needs one.
    ///
    /// # Errors
    /// If the app has no scene, or a baked one. The error names `flag`.
    pub fn source_for_flag(app: &RunningApp, flag: &str) -> Result<SceneSource> {
        if let Some(source) = app.scene().and_then(|scene| Self::source_of(app, scene)) {
            return Ok(source);
        }
        let file = app.state::<Baking>()?.registry().loaders.describe(&["toml"]);
        Err(Failure::new(format_args!("{flag} needs {file}; name one with --scene")))
    }

    /// Ends a [`SceneLoader::read`]: logs the scene's warnings, and keeps the run's outputs off its
    /// files. The step that this returns adds the scene to the world, and then gives it to `keep`.
    ///
    /// # Errors
    /// If an output of the run would overwrite one of the scene's files.
    pub fn finish_reading<T: 'static>(
        app: &mut RunningApp,
        scene: PreparedScene<T>,
        keep: fn(&mut RunningApp, T) -> Result,
    ) -> Result<AddScene> {
        warn(&scene.warnings);
        scene.inputs.iter().try_for_each(|path| app.files().add_input("the scene", path))?;
        Ok(Box::new(move |app| {
            let added = scene.add_to(app.world_mut())?;
            keep(app, added)
        }))
    }
}

impl SceneLoader for SourceSceneLoader {
    fn accepts(&self, _: &SceneName) -> bool {
        true
    }

    fn read(&self, app: &mut RunningApp, scene: &SceneName) -> Result<AddScene> {
        let Some(source) = Self::source_of(app, scene) else {
            return read_and_check_baked(app, scene.path());
        };
        let prepared = LoadedScene::prepare(app.state()?, &source)?;
        Self::finish_reading(app, prepared, |_, _| Ok(()))
    }
}

fn is_named_like_source(app: &RunningApp, path: &Path) -> bool {
    app.state::<Baking>().is_ok_and(|baking| baking.registry().loaders.is_source(path))
}

/// Does what `--bake` asks.
fn bake_to_file(app: &mut RunningApp) -> Result {
    let Some(path) = app.flags::<BakeFlags>().bake else { return Ok(()) };
    let source = SourceSceneLoader::source_for_flag(app, "--bake")?;
    if is_named_like_source(app, &path) || files::is_same_file(&path, source.path()) {
        return Err(Failure::new(format_args!(
            "--bake will not write `{}`, which is named like a source file\n\
             help: end the name with `.scene`",
            path.display()
        )));
    }
    files::check_replaceable(&path)?;
    let _progress = Progress::start("baking the scene", None);
    warn(&app.state::<Baking>()?.bake_to_file(&source, &path)?);
    app.exit();
    Ok(())
}

fn read_and_check_baked(app: &mut RunningApp, path: &Path) -> Result<AddScene> {
    let (file, path) = (SceneFile::open_in(app.file_store(), path)?, path.display());
    if file.fingerprint() != app.state::<Baking>()?.fingerprint() {
        log::warn!(
            "`{path}` is stale: it was made by other bakers or with other defaults; bake it again"
        );
    }
    dotwork_assets::read_baked(app, file)
}

fn warn(warnings: &[Problem]) {
    warnings.iter().for_each(|warning| log::warn!("{warning}"));
}
