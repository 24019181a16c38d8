//! The editor in an app: `--watch`, and keeping the scene ready to be edited.

use dotwork_app::{App, NEEDS_FRAMES, RunningApp, SceneLoader, SceneName, Stage};
use dotwork_bake::{Baking, Patch, Problem, SceneSource, SourceSceneLoader};
use dotwork_ecs::{Failure, Result, World};
use dotwork_saves::SaveFlags;

use crate::edit::EditableScene;
use crate::live::LiveBake;

/// The flags of the editor.
#[derive(clap::Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct EditorFlags {
    /// Patch the world whenever the scene's files are saved. Runs in real time, with no end by default
    #[arg(long, group = NEEDS_FRAMES)]
    pub watch: bool,
}

/// Gives an app `--watch`, and lets its scene be edited. Add it after `bake_plugin`.
pub fn editor_plugin(app: App) -> App {
    app.flags::<EditorFlags>()
        .configure(|editable: Editable| editable)
        .scene_loader(EditableLoader)
        .on(Stage::BeforeScene, check_watch)
        .on(Stage::BeforeFrame, follow_edits)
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
    /// If the app does not have [`editor_plugin`].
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
        Self(EditableScene::unavailable(
            "This app has no scene. Name one with --scene or `App::scene`.",
        ))
    }
}

fn check_watch(app: &mut RunningApp) -> Result {
    if !app.flags::<EditorFlags>().watch {
        return Ok(());
    }
    app.refuse_if_driven("--watch")?;
    if app.flags::<SaveFlags>().load.is_some() {
        return Err(Failure::new("--watch cannot patch a world that --load has replaced"));
    }
    if SourceSceneLoader::source_for_flag(app, "--watch")?.is_in_memory() {
        let message = "--watch cannot follow a scene that is compiled in; name a file with --scene";
        return Err(Failure::new(message));
    }
    app.run_in_real_time();
    Ok(())
}

/// Loads scenes as [`SourceSceneLoader`] does, and keeps what editing them needs.
struct EditableLoader;

impl SceneLoader for EditableLoader {
    fn accepts(&self, scene: &SceneName) -> bool {
        SourceSceneLoader.accepts(scene)
    }

    fn load(&self, app: &mut RunningApp, scene: &SceneName) -> Result {
        let editable = match SourceSceneLoader::source_of(app, scene) {
            Some(source) => load_source(app, &source)?,
            None => {
                SourceSceneLoader.load(app, scene)?;
                EditableScene::unavailable(format!(
                    "`{}` is a baked scene, which holds no source values. \
                     To edit them, run the scene's .toml file with --scene.",
                    scene.path().display()
                ))
            }
        };
        app.state_mut::<Editable>()?.0 = editable;
        Ok(())
    }
}

fn load_source(app: &mut RunningApp, source: &SceneSource) -> Result<EditableScene> {
    let is_watched = app.flags::<EditorFlags>().watch;
    let (baking, world) = app.state_and_world::<Baking>()?;
    let editable = match is_watched {
        true => LiveBake::start(baking, source, world)?.into(),
        false => EditableScene::load(baking, source, world)?,
    };
    warn(editable.warnings());
    if is_watched {
        log::info!("watching the scene's files for edits");
    }
    editable.inputs().iter().try_for_each(|path| app.files().add_input("the scene", path))?;
    Ok(if app.flags::<SaveFlags>().load.is_some() {
        EditableScene::unavailable("This world came from a save (--load), not from the scene.")
    } else if let Some(driver) = app.driver() {
        EditableScene::unavailable(format!("The scene cannot be edited in {}.", driver.name()))
    } else {
        editable
    })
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
