//! Scene files in an app: loading them, `--bake` and `--watch`.

use std::path::{Path, PathBuf};

use dotwork_app::files::{self, has_extension};
use dotwork_app::{App, NEEDS_FRAMES, Progress, RunningApp, SceneLoader, SceneName, Stage};
use dotwork_ecs::{Component, Failure, Result, World};
use dotwork_scene::{SOURCE_EXTENSIONS, SaveFlags, SceneFile, load_baked};

use crate::edit::EditableScene;
use crate::{Authoring, Bake, Baking, Gizmo, LiveBake, Patch, Problem, SceneSource};

/// The flags of baking.
#[derive(clap::Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct BakeFlags {
    /// Bake the scene to FILE and stop
    #[arg(long, value_name = "FILE", conflicts_with = NEEDS_FRAMES)]
    pub bake: Option<PathBuf>,

    /// Patch the world whenever the scene's files are saved. Runs in real time, with no end by default
    #[arg(long, group = NEEDS_FRAMES)]
    pub watch: bool,
}

/// Lets an app bake scene files as it loads them, and gives it `--bake` and `--watch`.
pub fn bake_plugin(app: App) -> App {
    let no_scene = "This app has no scene. Name one with --scene or `App::scene`.";
    app.flags::<BakeFlags>()
        .baking(|baking| baking)
        .configure(|_: Editable| Editable(EditableScene::unavailable(no_scene)))
        .scene_loader(SourceLoader)
        .on(Stage::BeforeRun, bake_to_file)
        .on(Stage::BeforeScene, check_watch)
        .on(Stage::BeforeFrame, follow_edits)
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

/// The source of the scene of a [`RunningApp`].
pub trait RunningAppBaking {
    /// The scene's source objects, with the world to give to [`LiveBake::edit`]. The first call
    /// bakes the scene again on the side, and changes nothing in the world.
    ///
    /// # Errors
    /// If the world was not made from a source scene.
    fn live_scene(&mut self) -> Result<(&mut LiveBake, &mut World)>;

    /// The same for an editor, which opens the scene only when it is asked to.
    ///
    /// # Errors
    /// If the app does not have [`bake_plugin`].
    fn editable_scene(&mut self) -> Result<(&mut EditableScene, &mut World)>;
}

impl RunningAppBaking for RunningApp {
    fn live_scene(&mut self) -> Result<(&mut LiveBake, &mut World)> {
        let (scene, world) = self.editable_scene()?;
        Ok((scene.open()?, world))
    }

    fn editable_scene(&mut self) -> Result<(&mut EditableScene, &mut World)> {
        let (Editable(scene), world) = self.state_and_world()?;
        Ok((scene, world))
    }
}

struct Editable(EditableScene);

impl Default for Editable {
    fn default() -> Self {
        Self(EditableScene::unavailable(""))
    }
}

/// What [`AppBaking::scene_source`] was given.
#[derive(Default)]
struct GivenSource(Option<SceneSource>);

fn name_of(source: &SceneSource) -> SceneName {
    let path = source.path().to_owned();
    if source.is_in_memory() { SceneName::Embedded(path) } else { SceneName::File(path) }
}

/// The scene, if it is one to bake. A baked file is known by its contents; its extension only
/// decides which reader explains what is wrong with it.
fn source_of(app: &RunningApp, scene: &SceneName) -> Option<SceneSource> {
    let given = app.state::<GivenSource>().ok().and_then(|given| given.0.clone());
    if let Some(source) = given.filter(|source| name_of(source) == *scene) {
        return Some(source);
    }
    let path = scene.file()?;
    // Nothing is a valid scene in TOML, but is far more likely a baked one that was cut short.
    let is_empty = path.metadata().is_ok_and(|found| found.is_file() && found.len() == 0);
    let is_baked = SceneFile::is_baked(path)
        || has_extension(path, &["scene"])
        || is_empty && !has_extension(path, &SOURCE_EXTENSIONS);
    (!is_baked).then(|| SceneSource::file(path))
}

fn source_for(app: &RunningApp, flag: &str) -> Result<SceneSource> {
    app.scene().and_then(|scene| source_of(app, scene)).ok_or_else(|| {
        Failure::new(format_args!(
            "{flag} needs a .toml, .gltf or .glb file; name one with --scene"
        ))
    })
}

/// Does what `--bake` asks.
fn bake_to_file(app: &mut RunningApp) -> Result {
    let Some(path) = app.flags::<BakeFlags>().bake else { return Ok(()) };
    let source = source_for(app, "--bake")?;
    if has_extension(&path, &SOURCE_EXTENSIONS) || files::is_same_file(&path, source.path()) {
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

fn check_watch(app: &mut RunningApp) -> Result {
    if !app.flags::<BakeFlags>().watch {
        return Ok(());
    }
    app.refuse_if_driven("--watch")?;
    if app.flags::<SaveFlags>().load.is_some() {
        return Err(Failure::new("--watch cannot patch a world that --load has replaced"));
    }
    if source_for(app, "--watch")?.is_in_memory() {
        let message = "--watch cannot follow a scene that is compiled in; name a file with --scene";
        return Err(Failure::new(message));
    }
    app.run_in_real_time();
    Ok(())
}

/// It takes baked files too, to say when other bakers made them.
struct SourceLoader;

impl SceneLoader for SourceLoader {
    fn accepts(&self, _: &SceneName) -> bool {
        true
    }

    fn load(&self, app: &mut RunningApp, scene: &SceneName) -> Result {
        let editable = match source_of(app, scene) {
            Some(source) => load_source(app, &source)?,
            None => load_and_check_baked(app, scene.path())?,
        };
        app.state::<Editable>()?.0 = editable;
        Ok(())
    }
}

fn load_source(app: &mut RunningApp, source: &SceneSource) -> Result<EditableScene> {
    let is_watched = app.flags::<BakeFlags>().watch;
    let (baking, world) = app.state_and_world::<Baking>()?;
    let editable = if is_watched {
        let live = LiveBake::start(baking, source, world)?;
        warn(live.warnings());
        log::info!("watching the scene's files for edits");
        EditableScene::from(live)
    } else {
        let editable = EditableScene::load(baking, source, world)?;
        warn(editable.warnings());
        editable
    };
    editable.inputs().iter().try_for_each(|path| app.files().add_input("the scene", path))?;
    Ok(if app.flags::<SaveFlags>().load.is_some() {
        EditableScene::unavailable("This world came from a save (--load), not from the scene.")
    } else if let Some(driver) = app.driver() {
        EditableScene::unavailable(format!("The scene cannot be edited in {}.", driver.name()))
    } else {
        editable
    })
}

fn load_and_check_baked(app: &mut RunningApp, path: &Path) -> Result<EditableScene> {
    let (file, path) = (SceneFile::open(path)?, path.display());
    if file.fingerprint() != app.state::<Baking>()?.fingerprint() {
        log::warn!(
            "`{path}` is stale: it was made by other bakers or with other defaults; bake it again"
        );
    }
    load_baked(app, &file)?;
    Ok(EditableScene::unavailable(format!(
        "`{path}` is a baked scene, which holds no source values. \
         To edit them, run the scene's .toml file with --scene."
    )))
}

/// Patches the world if an edit is ready. A broken one is only reported, since the next may mend it.
fn follow_edits(app: &mut RunningApp) -> Result {
    let (scene, world) = app.editable_scene()?;
    let Some(live) = scene.opened() else { return Ok(()) };
    match live.poll(world) {
        None => {}
        Some(Ok(Patch { created, changed, destroyed, .. })) => {
            warn(live.warnings());
            log::info!("rebaked: {created} created, {changed} changed, {destroyed} destroyed");
        }
        Some(Err(error)) => log::error!("{error}\nThe world is as it was."),
    }
    Ok(())
}

fn warn(warnings: &[Problem]) {
    warnings.iter().for_each(|warning| log::warn!("{warning}"));
}
