//! An app's saves: their flags, and how old ones are brought up to date.

use std::path::{Path, PathBuf};

use dotwork_app::{App, NEEDS_FRAMES, Progress, RunningApp, Stage, checked, files};
use dotwork_ecs::{Failure, Result};

use crate::{Migrations, Save, SaveCheck};
use dotwork_assets::ComponentTypes;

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

/// Gives an app `--save`, `--load` and the methods of [`RunningAppSaves`].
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
    /// nothing. Whatever the migrations discard is logged.
    ///
    /// # Errors
    /// If the file is unreadable, damaged or of a later version, if it holds data that nothing claims,
    /// or if a rollback session runs the world.
    fn load(&mut self, path: impl AsRef<Path>) -> Result;
}

impl RunningAppSaves for RunningApp {
    fn save(&mut self, path: impl AsRef<Path>) -> Result {
        Ok(capture(self)?.write(path)?)
    }

    fn load(&mut self, path: impl AsRef<Path>) -> Result {
        let save = self.state::<Saving>()?.open(path.as_ref())?;
        resume(self, save)
    }
}

struct Saving {
    version: u32,
    migrations: Box<dyn Fn(u32) -> Migrations>,
    /// It is made once the app has been set up.
    check: Option<SaveCheck>,
}

impl Default for Saving {
    fn default() -> Self {
        Self { version: 0, migrations: Box::new(|_| Migrations::new()), check: None }
    }
}

impl Saving {
    /// Reads a save, unless a later version of the program wrote it.
    fn open(&self, path: &Path) -> Result<Save> {
        let _progress = Progress::start("reading the save", None);
        let save = Save::open(path)?;
        if save.version() > self.version {
            return Err(Failure::new(format_args!(
                "save file {path:?}: it is of version {} of this program, and this is version {}\n\
                 help: update the program",
                save.version(),
                self.version
            )));
        }
        Ok(save)
    }
}

fn plan_outputs(app: &mut RunningApp) -> Result {
    let SaveFlags { load, save, .. } = app.flags();
    // A new save may replace the one that the run started from.
    let is_replaced = |load: &PathBuf| save.iter().any(|save| files::is_same_file(save, load));
    if let Some(path) = load.filter(|load| !is_replaced(load)) {
        app.files().add_input("--load", &path)?;
    }
    let Some(path) = save else { return Ok(()) };
    app.files().add_output("--save", &path)?;
    // This goes after the hook that loads a save, which is added before the scene.
    app.once(Stage::BeforeSetup, |app| {
        app.once(Stage::AfterSetup, check_world);
        Ok(())
    });
    app.on(Stage::AfterFrame, check_world);
    // Before the finishing code, which will run at the end of the resumed game too.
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
    load.iter().try_for_each(|_| app.refuse_if_driven("--load"))?;
    save.iter().try_for_each(|_| app.refuse_if_driven("--save"))?;
    let save = load.map(|path| app.state::<Saving>()?.open(&path)).transpose()?;
    app.once(Stage::AfterSetup, |app| {
        app.state::<Saving>()?.check = Some(SaveCheck::new(app.world(), &ComponentTypes::of(app)));
        save.map_or(Ok(()), |save| resume(app, save))
    });
    Ok(())
}

/// Fails as soon as the world has state that the save at the end of the run could not hold.
fn check_world(app: &mut RunningApp) -> Result {
    let (saving, world) = app.state_and_world::<Saving>()?;
    let Some(check) = &mut saving.check else { return Ok(()) };
    check.check_world(world).map_err(|error| {
        let frame = world.time().tick();
        Failure::new(format_args!("--save cannot hold the state of frame {frame}: {error}"))
    })
}

fn capture(app: &mut RunningApp) -> Result<Save> {
    app.refuse_if_driven("a save")?;
    let types = ComponentTypes::of(app);
    let (saving, world) = app.state_and_world::<Saving>()?;
    let save = Save::with_types(world, &types)?;
    saving.check.iter().try_for_each(|check| check.check_save(&save, world))?;
    Ok(save.with_version(saving.version))
}

fn resume(app: &mut RunningApp, save: Save) -> Result {
    app.refuse_if_driven("a save")?;
    let _progress = Progress::start("loading the save", None);
    let mut migrations = (app.state::<Saving>()?.migrations)(save.version());
    if app.flags::<SaveFlags>().discard_unclaimed {
        migrations = migrations.discard_unclaimed();
    }
    let types = ComponentTypes::of(app);
    checked(app.world_mut(), |world| {
        for what in save.load_into(world, &types, migrations)? {
            log::warn!("discarded {what} from the save");
        }
        Ok(())
    })
}
