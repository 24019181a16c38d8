//! An app's saves: which types they may hold, and how old ones are brought up to date.

use std::path::Path;

use super::terminal::{self, Progress};
use super::{App, RunningApp, running};
use crate::ecs::{Failure, Result};
use crate::scene::{ComponentTypes, Migrations, Save, SaveCheck};

pub(super) struct Saving {
    version: u32,
    migrations: Box<dyn Fn(u32) -> Migrations>,
    pub types: ComponentTypes,
    pub discards_unclaimed: bool,
    /// It is made once the app has been set up.
    pub check: Option<SaveCheck>,
    /// Whether the run will end with a save, so that each frame is checked.
    is_promised: bool,
}

impl Default for Saving {
    fn default() -> Self {
        let (migrations, types) = (Box::new(|_| Migrations::new()), ComponentTypes::new());
        Self {
            version: 0,
            migrations,
            types,
            discards_unclaimed: false,
            check: None,
            is_promised: false,
        }
    }
}

impl Saving {
    /// Reads a save, unless a later version of the program wrote it.
    pub fn open(&self, path: &Path) -> Result<Save> {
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

impl App {
    /// Gives the program's saves a version, which is 0 at first, and says how to load older ones.
    /// `migrations` gets the version of the save at hand. A save of a later version is refused.
    pub fn saves(mut self, version: u32, migrations: impl Fn(u32) -> Migrations + 'static) -> Self {
        (self.saving.version, self.saving.migrations) = (version, Box::new(migrations));
        self
    }
}

impl RunningApp {
    /// Writes the world to a file, as `--save` does.
    ///
    /// # Errors
    /// If a part of the state cannot be saved, or could not be loaded by a new run, if the file
    /// cannot be written, or if a rollback session runs the world.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result {
        Ok(self.capture()?.write(path)?)
    }

    /// Replaces the world's state with that of a save, as `--load` does, or on an error changes
    /// nothing. Whatever the migrations discard is listed on standard error.
    ///
    /// # Errors
    /// If the file is unreadable, damaged or of a later version, if it holds data that nothing claims,
    /// or if a rollback session runs the world.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result {
        self.resume(self.saving.open(path.as_ref())?)
    }

    pub(super) fn capture(&mut self) -> Result<Save> {
        self.refuse_if_driven()?;
        let save = Save::with_types(&mut self.world, &self.saving.types)?;
        self.saving.check.iter().try_for_each(|check| check.check_save(&save, &self.world))?;
        Ok(save.with_version(self.saving.version))
    }

    /// Says that the run will end with a save. From now on, state that would fail it is an error
    /// as soon as it appears.
    pub(super) fn promise_save(&mut self) -> Result {
        self.saving.is_promised = true;
        self.check_promised_save()
    }

    pub(super) fn check_promised_save(&mut self) -> Result {
        let Saving { check: Some(check), is_promised: true, .. } = &mut self.saving else {
            return Ok(());
        };
        check.check_world(&mut self.world).map_err(|error| {
            let frame = self.world.time().tick();
            Failure::new(format_args!("--save cannot hold the state of frame {frame}: {error}"))
        })
    }

    pub(super) fn resume(&mut self, save: Save) -> Result {
        self.refuse_if_driven()?;
        let _progress = Progress::start("loading the save", None);
        let mut migrations = (self.saving.migrations)(save.version());
        if self.saving.discards_unclaimed {
            migrations = migrations.discard_unclaimed();
        }
        running::checked(&mut self.world, |world| {
            for what in save.load_into(world, &self.saving.types, migrations)? {
                terminal::say(format_args!("warning: discarded {what} from the save"));
            }
            Ok(())
        })
    }

    fn refuse_if_driven(&self) -> Result {
        match self.driver {
            Some(_) => Err(Failure::new("a rollback session runs this world, so it has no saves")),
            None => Ok(()),
        }
    }
}
