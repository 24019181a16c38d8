//! The part of an app that needs the baker.

use std::path::Path;

use super::loading::{AUTHORED_EXTENSIONS, Scene, Source, has_extension};
use super::terminal::{self, Progress};
use super::{App, Options, RunningApp, output};
use crate::bake::edit::{EditError, EditableScene};
use crate::bake::{Authoring, Bake, Baking, Gizmo, LiveBake, Patch, Problem, SceneSource};
use crate::ecs::{Component, Failure, Result, World};
use crate::scene::SceneFile;

impl App {
    /// Lets scene files use `T`, and bakes it with its own [`Bake`].
    pub fn authoring<T: Authoring + Bake>(self) -> Self {
        self.baking(Baking::authoring::<T>)
    }

    /// Lets scene files hold the component `T` as it is. It makes its object dynamic.
    pub fn component<T: Authoring + Component + Clone>(self) -> Self {
        self.baking(Baking::component::<T>).stored::<T>()
    }

    /// Has the inspector draw lines in the scene for the authoring type `T`.
    pub fn gizmo<T: Authoring>(self, draw: fn(&T, &mut Gizmo)) -> Self {
        self.baking(|baking| baking.gizmo(draw))
    }

    /// Changes the app's [`Baking`], such as to add a baking system or a further baker.
    pub fn baking(mut self, change: impl FnOnce(Baking) -> Baking) -> Self {
        self.scene.baking = change(self.scene.baking);
        self
    }

    /// Like [`scene`](Self::scene), for TOML that is compiled into the program. Errors call it
    /// `name`. If it uses other files, give them with [`scene_source`](Self::scene_source).
    pub fn scene_text(self, name: impl AsRef<Path>, text: impl Into<String>) -> Self {
        self.scene_source(SceneSource::text(name, text))
    }

    /// Like [`scene`](Self::scene), for any [`SceneSource`].
    pub fn scene_source(mut self, source: SceneSource) -> Self {
        self.scene.source = Source::Authored(source);
        self
    }

    /// Does what `--bake` asks.
    pub(super) fn bake_to(self, path: &Path, options: &Options) -> Result {
        let (_, scene) = self.into_checked(options)?;
        let source = scene.source_for("--bake")?;
        if has_extension(path, &AUTHORED_EXTENSIONS) || output::is_same_file(path, source.path()) {
            return Err(Failure::new(format_args!(
                "--bake will not write `{}`, which is named like a source file\n\
                 help: end the name with `.scene`",
                path.display()
            )));
        }
        output::check_replaceable(path)?;
        let _progress = Progress::start("baking the scene", None);
        warn(&scene.baking.bake_to_file(&source, path)?);
        Ok(())
    }
}

impl RunningApp {
    /// The scene's source objects, with the world to give to [`LiveBake::edit`]. The first call
    /// bakes the scene again on the side, and changes nothing in the world.
    ///
    /// # Errors
    /// If the world was not made from a source scene.
    pub fn live_scene(&mut self) -> std::result::Result<(&mut LiveBake, &mut World), EditError> {
        Ok((self.scene.open()?, &mut self.world))
    }
}

impl Scene {
    /// The scene, if it is one to bake. A baked file is known by its contents; its extension only
    /// decides which reader explains what is wrong with it.
    fn authored(&self) -> Option<SceneSource> {
        match &self.source {
            Source::None => None,
            Source::Authored(source) => Some(source.clone()),
            Source::File(path) if SceneFile::is_baked(path) || has_extension(path, &["scene"]) => {
                None
            }
            // Nothing is a valid scene in TOML, but is far more likely a baked one that was cut short.
            Source::File(path) if is_empty(path) && !has_extension(path, &AUTHORED_EXTENSIONS) => {
                None
            }
            Source::File(path) => Some(SceneSource::file(path)),
        }
    }

    fn source_for(&self, flag: &str) -> Result<SceneSource> {
        self.authored().ok_or_else(|| {
            Failure::new(format_args!(
                "{flag} needs a .toml, .gltf or .glb file; name one with --scene"
            ))
        })
    }

    /// Loads the scene, of whatever kind, and gives what an editor can open later.
    pub(super) fn load_editable(
        &self,
        world: &mut World,
        options: &Options,
        has_peers: bool,
    ) -> Result<EditableScene> {
        if options.watch {
            let editable = EditableScene::from(self.watch(world)?);
            return output::check_unused(options, editable.inputs()).map(|()| editable);
        }
        let Some(source) = self.authored() else {
            self.load(world)?;
            return Ok(EditableScene::unavailable(match self.file() {
                Some(path) => format!(
                    "`{}` is a baked scene, which holds no source values. \
                     To edit them, run the scene's .toml file with --scene.",
                    path.display()
                ),
                None => "This app has no scene. Name one with --scene or `App::scene`.".to_owned(),
            }));
        };
        let _progress = Progress::start("loading the scene", None);
        let editable = EditableScene::load(&self.baking, &source, world)?;
        warn(editable.warnings());
        output::check_unused(options, editable.inputs())?;
        Ok(if options.load.is_some() {
            EditableScene::unavailable("This world came from a save (--load), not from the scene.")
        } else if has_peers {
            EditableScene::unavailable(
                "A rollback session cannot be edited: its peers would differ.",
            )
        } else {
            editable
        })
    }

    /// Loads the scene, and starts to watch its files.
    fn watch(&self, world: &mut World) -> Result<LiveBake> {
        let source = self.source_for("--watch")?;
        if source.is_in_memory() {
            let message =
                "--watch cannot follow a scene that is compiled in; name a file with --scene";
            return Err(Failure::new(message));
        }
        let _progress = Progress::start("loading the scene", None);
        let live = LiveBake::start(&self.baking, &source, world)?;
        warn(live.warnings());
        Ok(live)
    }

    pub(super) fn warn_if_stale(&self, path: &Path, file: &SceneFile) {
        if file.fingerprint() != self.baking.fingerprint() {
            let path = path.display();
            terminal::say(format_args!(
                "warning: `{path}` is stale: it was made by other bakers or with other defaults; bake it again"
            ));
        }
    }
}

/// Patches the world if an edit is ready. A broken one is only reported, since the next may mend it.
pub(super) fn follow_edits(live: &mut LiveBake, world: &mut World) {
    match live.poll(world) {
        None => {}
        Some(Ok(Patch { created, changed, destroyed, .. })) => {
            warn(live.warnings());
            terminal::say(format_args!(
                "rebaked: {created} created, {changed} changed, {destroyed} destroyed"
            ));
        }
        Some(Err(error)) => terminal::say(format_args!("error: {error}\nThe world is as it was.")),
    }
}

fn warn(warnings: &[Problem]) {
    warnings.iter().for_each(|warning| terminal::say(format_args!("warning: {warning}")));
}

fn is_empty(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() == 0)
}
