//! Saves in an app: the flags, the game's version, and saving and loading between frames.

use std::path::{Path, PathBuf};

use dotwork_app::{App, NEEDS_FRAMES, Progress, RunningApp, Stage, checked, files};
use dotwork_assets::{ComponentTypes, Migrations};
use dotwork_ecs::{Failure, Result};

use crate::check::SaveCheck;
use crate::save::Save;

/// The flags of saves.
#[derive(clap::Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct SaveFlags {
    /// Start from this save
    #[arg(long, value_name = "FILE", group = NEEDS_FRAMES)]
    pub load: Option<PathBuf>,

    /// With --load, leave behind saved data that the program no longer claims
    #[arg(long, requires = "load")]
    pub discard_unclaimed: bool,

    /// Save at the end
    #[arg(long, value_name = "FILE", group = NEEDS_FRAMES)]
    pub save: Option<PathBuf>,
}

/// Gives an app `--save`, `--load`, the methods of [`RunningAppSaves`], and requests such as
/// [`SaveGame`](crate::SaveGame).
pub fn saves_plugin(app: App) -> App {
    app.flags::<SaveFlags>()
        .configure(|saving: Saving| saving)
        .on(Stage::BeforeRun, plan_outputs)
        .on(Stage::BeforeScene, plan_load)
}

/// Versions of saves, for an [`App`].
pub trait AppSaves {
    /// Gives the program's saves a version, which is 0 at first, and says how to load older ones.
    /// `migrations` gets the version of the save at hand. A save of a later version is refused.
    fn saves(self, version: u32, migrations: impl Fn(u32) -> Migrations + 'static) -> Self;
}

impl AppSaves for App {
    fn saves(self, version: u32, migrations: impl Fn(u32) -> Migrations + 'static) -> Self {
        self.configure(|saving| Saving { version, migrations: Box::new(migrations), ..saving })
    }
}

/// Saving and loading between the frames of a [`RunningApp`].
pub trait RunningAppSaves {
    /// Writes the world to a file, as `--save` does.
    ///
    /// # Errors
    /// If a part of the state cannot be saved, or could not be loaded by a new run, if the file
    /// cannot be written, or if a rollback session runs the world.
    fn save(&mut self, path: impl AsRef<Path>) -> Result;

    /// Replaces the world's state with that of a save, as `--load` does, or on an error changes
    /// nothing. If the save was made in another scene, that scene is started first. Whatever the
    /// migrations discard is logged.
    ///
    /// # Errors
    /// If the file is unreadable, damaged or of a later version, if it holds data that nothing claims,
    /// or if a rollback session runs the world.
    fn load(&mut self, path: impl AsRef<Path>) -> Result;
}

impl RunningAppSaves for RunningApp {
    fn save(&mut self, path: impl AsRef<Path>) -> Result {
        Ok(capture(self)?.write_in(&**self.file_store(), path.as_ref())?)
    }

    fn load(&mut self, path: impl AsRef<Path>) -> Result {
        self.refuse_if_driven("loading a save")?;
        let save = open(self, path.as_ref())?;
        resume(self, save)
    }
}

/// The plugin's state.
struct Saving {
    version: u32,
    migrations: Box<dyn Fn(u32) -> Migrations>,
    /// What a new run could load. It is made each time that a scene has been set up.
    check: Option<SaveCheck>,
}

impl Default for Saving {
    fn default() -> Self {
        Self { version: 0, migrations: Box::new(|_| Migrations::new()), check: None }
    }
}

/// Checks the files of `--load` and `--save`, and adds the hooks that write the save.
fn plan_outputs(app: &mut RunningApp) -> Result {
    let SaveFlags { load, save, .. } = app.flags();
    // A new save may replace the one that the run started from.
    let is_replaced = |load: &PathBuf| save.iter().any(|save| files::is_same_file(save, load));
    if let Some(path) = load.filter(|load| !is_replaced(load)) {
        app.files().add_input("--load", &path)?;
    }
    let Some(path) = save else { return Ok(()) };
    app.files().add_output("--save", &path)?;
    // Adding the hook this late puts it after the one that loads a save.
    app.once(Stage::BeforeSetup, |app| {
        app.once(Stage::AfterSetup, check_world);
        Ok(())
    });
    app.on(Stage::AfterFrame, check_world);
    // The state is taken before the finishing code, which will run at the end of the resumed game too.
    app.once(Stage::BeforeFinish, |app| {
        let bytes = capture(app)?.to_bytes()?;
        app.once(Stage::AfterFinish, move |_| files::write(&path, |out| out.write_all(&bytes)));
        Ok(())
    });
    Ok(())
}

/// Reads the file of `--load` before the scene, so that a bad one is refused at once.
fn plan_load(app: &mut RunningApp) -> Result {
    let SaveFlags { load, save, .. } = app.flags();
    if save.is_some() {
        app.refuse_if_driven("--save")?;
    }
    app.on(Stage::AfterSetup, |app| {
        app.state_mut::<Saving>()?.check =
            Some(SaveCheck::new(app.world(), &ComponentTypes::of(app)));
        Ok(())
    });
    let Some(path) = load else { return Ok(()) };
    app.refuse_if_driven("--load")?;
    let save = open(app, &path)?;
    check_version(app, &save)?;
    if let Some(scene) = &save.contents.scene {
        app.skip_to_scene(scene.clone());
    }
    app.once(Stage::AfterSetup, |app| resume(app, save));
    Ok(())
}

/// Fails as soon as the world has state that the save at the end of the run could not hold.
fn check_world(app: &mut RunningApp) -> Result {
    app.with_state(|app, saving: &mut Saving| {
        let Some(check) = &mut saving.check else { return Ok(()) };
        check.check_world(app.world_mut()).map_err(|error| {
            let frame = app.world().time().tick();
            Failure::new(format_args!("--save cannot hold the state of frame {frame}: {error}"))
        })
    })
}

pub(crate) fn capture(app: &mut RunningApp) -> Result<Save> {
    app.refuse_if_driven("a save")?;
    let types = ComponentTypes::of(app);
    let mut save = Save::with_types(app.world_mut(), &types)?;
    save.contents.scene = app.changed_scene().cloned();
    let saving = app.state::<Saving>()?;
    saving.check.iter().try_for_each(|check| check.check_save(&save, app.world()))?;
    Ok(save.with_version(saving.version))
}

fn open(app: &RunningApp, path: &Path) -> Result<Save> {
    let _progress = Progress::start("reading the save", None);
    Ok(Save::open_in(app.file_store(), path)?)
}

/// Refuses a save that a later version of the program wrote.
fn check_version(app: &RunningApp, save: &Save) -> Result {
    let (saved, own) = (save.version(), app.state::<Saving>()?.version);
    if saved <= own {
        return Ok(());
    }
    Err(save.refusal(format_args!(
        "it is of version {saved} of this program, and this is version {own}\n\
         help: update the program"
    )))?
}

pub(crate) fn resume(app: &mut RunningApp, save: Save) -> Result {
    check_version(app, &save)?;
    let mut migrations = (app.state::<Saving>()?.migrations)(save.version());
    if app.flags::<SaveFlags>().discard_unclaimed {
        migrations = migrations.discard_unclaimed();
    }
    app.resume(save.contents.scene.clone(), |app| {
        let _progress = Progress::start("loading the save", None);
        let types = ComponentTypes::of(app);
        checked(app.world_mut(), |world| {
            for what in save.load_into(world, &types, migrations)? {
                log::warn!("discarded {what} from the save");
            }
            Ok(())
        })
    })
}
