//! The editor in an app: `--watch`, and keeping the scene ready to be edited.

use dotwork_app::{AddScene, App, NEEDS_FRAMES, RunningApp, SceneLoader, SceneName, Stage};
use dotwork_bake::{LoadedScene, Patch, ScenePatcher, SourceSceneLoader};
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
        .once(Stage::AfterSetup, switch_scene)
        .on(Stage::AfterReplace, switch_scene)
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
        let (Editable { running: scene, .. }, world) = self.state_and_world()?;
        Ok((scene, world))
    }
}

/// The editor's state in an app.
struct Editable {
    running: EditableScene,
    /// The scene that was added last. If its set-up code fails, the old game comes back and
    /// `running` still describes the world, so this takes its place only once the start has succeeded.
    starting: Option<EditableScene>,
}

impl Default for Editable {
    fn default() -> Self {
        let reason = "This app has no scene. Name one with --scene or `App::scene`.";
        Self { running: EditableScene::unavailable(reason), starting: None }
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
        let message = "--watch cannot follow a scene that is compiled in or read from a file store; \
                       name a file on the disk with --scene";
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

    fn read(&self, app: &mut RunningApp, scene: &SceneName) -> Result<AddScene> {
        let Some(source) = SourceSceneLoader::source_of(app, scene) else {
            let add_baked = SourceSceneLoader.read(app, scene)?;
            let reason = format!(
                "`{}` is a baked scene, which holds no source values. \
                 To edit them, run the scene's .toml file with --scene.",
                scene.path().display()
            );
            return Ok(Box::new(|app| {
                add_baked(app)?;
                keep_scene(app, EditableScene::unavailable(reason))
            }));
        };
        if app.flags::<EditorFlags>().watch {
            let prepared = ScenePatcher::prepare(app.state()?, &source)?;
            SourceSceneLoader::finish_reading(app, prepared, |app, patcher| {
                let live = LiveBake::watching(patcher);
                log::info!("watching the scene's files for edits");
                keep_scene(app, live.into())
            })
        } else {
            let prepared = LoadedScene::prepare(app.state()?, &source)?;
            SourceSceneLoader::finish_reading(app, prepared, |app, it| keep_scene(app, it.into()))
        }
    }
}

fn keep_scene(app: &mut RunningApp, scene: EditableScene) -> Result {
    app.state_mut::<Editable>()?.starting = Some(scene);
    Ok(())
}

/// Gives the editor the scene that the world now holds, after a start, a restart or a load.
fn switch_scene(app: &mut RunningApp) -> Result {
    let started = app.state_mut::<Editable>()?.starting.take().filter(|_| app.scene().is_some());
    app.state_mut::<Editable>()?.running = if app.is_resumed() {
        EditableScene::unavailable("This world came from a save (--load), not from the scene.")
    } else if let Some(driver) = app.driver() {
        EditableScene::unavailable(format!("The scene cannot be edited in {}.", driver.name()))
    } else {
        started.unwrap_or_else(|| Editable::default().running)
    };
    Ok(())
}

/// Patches the world if an edit is ready. A broken one is only logged, since the next may fix it.
fn follow_edits(app: &mut RunningApp) -> Result {
    let (scene, world) = app.editable_scene()?;
    let Some(live) = scene.opened() else { return Ok(()) };
    match live.poll(world) {
        None => {}
        Some(Ok(Patch { created, changed, destroyed, .. })) => {
            live.warnings().iter().for_each(|warning| log::warn!("{warning}"));
            log::info!("rebaked: {created} created, {changed} changed, {destroyed} destroyed");
        }
        Some(Err(error)) => log::error!("{error}\nThe world is as it was."),
    }
    Ok(())
}
