//! A save in memory: capturing it, writing and reading it, and loading it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dotwork_app::files::{Disk, FileStore};
use dotwork_assets::container::ByteSource;
use dotwork_assets::{ComponentTypes, Migrations};
use dotwork_ecs::image::FilterUse;
use dotwork_ecs::{Snapshot, World};

use crate::error::{Result, SaveError, refused};
use crate::load::load;
use crate::namesakes::used_types;
use crate::records::{Contents, SAVE_FORMAT_VERSION};
use crate::{build, namesakes, post_load, read, write};

/// The state of a world, in a form that another process, and a later version of the program, can load.
///
/// It holds no part of the world that it came from, so another thread can write it.
///
/// ```
/// # use dotwork_ecs::*;
/// # use {dotwork_assets::*, dotwork_saves::*};
/// #[derive(Component, Clone)]
/// struct Gold(u32);
///
/// let mut world = World::new();
/// let chest = world.spawn(Gold(30));
/// let bytes = Save::new(&mut world)?.to_bytes()?;
///
/// let (mut resumed, types) = (World::new(), ComponentTypes::new().with::<Gold>());
/// Save::from_bytes(bytes)?.load_into(&mut resumed, &types, Migrations::new())?;
/// assert_eq!(resumed.get::<Gold>(chest)?.0, 30);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone)]
pub struct Save {
    pub(crate) contents: Contents,
    /// The file that it was read from.
    path: Option<PathBuf>,
}

impl Save {
    /// Captures a world, between two updates.
    ///
    /// # Errors
    /// If a component cannot be cloned, or a value or a waiting command has no stored form.
    pub fn new(world: &mut World) -> Result<Self, SaveError> {
        Self::with_types(world, &ComponentTypes::new())
    }

    /// Like [`new`](Self::new), for a program whose loads are given `types`.
    pub(crate) fn with_types(world: &mut World, types: &ComponentTypes) -> Result<Self, SaveError> {
        let snapshot = world.snapshot().map_err(|error| refused(error).at(None))?;
        Self::capture(&snapshot, &used_types(world, types))
    }

    /// Captures the moment of a snapshot, such as the last frame that all players have confirmed.
    ///
    /// # Errors
    /// If a value or a waiting command has no stored form.
    pub fn from_snapshot(snapshot: &Snapshot) -> Result<Self, SaveError> {
        Self::capture(snapshot, &ComponentTypes::new())
    }

    fn capture(snapshot: &Snapshot, types: &ComponentTypes) -> Result<Self, SaveError> {
        let mut image = snapshot.export().map_err(|error| refused(error).at(None))?;
        post_load::export(&mut image).map_err(|kind| kind.at(None))?;
        let namesakes =
            namesakes::find(&image, snapshot.component_types().into_iter().chain(types.iter()));
        let mut filters = image.systems.iter().flat_map(|system| &system.filters);
        let build =
            filters.any(|of| of.usage == FilterUse::Renewed).then(build::this_build).flatten();
        let contents = Contents {
            image,
            version: 0,
            format: SAVE_FORMAT_VERSION,
            namesakes,
            build,
            scene: None,
            stored_times: None,
        };
        Ok(Self { contents, path: None })
    }

    /// Marks it with a number of the game's own, by which later versions choose their [`Migrations`].
    #[must_use]
    pub fn with_version(mut self, version: u32) -> Self {
        self.contents.version = version;
        self
    }

    /// What [`with_version`](Self::with_version) gave it, or 0.
    pub fn version(&self) -> u32 {
        self.contents.version
    }

    /// The bytes of its file. The same run gives the same bytes.
    ///
    /// # Errors
    /// If a value refers to shared data that is not a blob.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        write::to_bytes(&self.contents).map_err(|kind| kind.at(None))
    }

    /// Replaces the file at `path` in one step: a crash at any moment leaves the old or the new.
    ///
    /// # Errors
    /// If the file cannot be written, or is read-only.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        self.write_in(&Disk, path.as_ref())
    }

    pub(crate) fn write_in(&self, store: &dyn FileStore, path: &Path) -> Result<(), SaveError> {
        write::to_bytes(&self.contents)
            .and_then(|bytes| Ok(store.write(path, &bytes)?))
            .map_err(|kind| kind.at(Some(path)))
    }

    /// Reads all of a file, and checks its checksums.
    ///
    /// # Errors
    /// If it cannot be read, or is cut short, damaged, newer or of another kind.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        Self::from_source(&ByteSource::File(Arc::new(Disk), path.as_ref().to_owned()))
    }

    /// Reads the bytes of a file, such as from a console's storage or a download.
    ///
    /// # Errors
    /// If the file is cut short, damaged, newer or of another kind.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, SaveError> {
        Self::from_source(&ByteSource::Memory(Arc::new(bytes)))
    }

    pub(crate) fn open_in(store: &Arc<dyn FileStore>, path: &Path) -> Result<Self, SaveError> {
        Self::from_source(&ByteSource::File(store.clone(), path.to_owned()))
    }

    pub(crate) fn refusal(&self, reason: impl ToString) -> SaveError {
        refused(reason).at(self.path.as_deref())
    }

    fn from_source(source: &ByteSource) -> Result<Self, SaveError> {
        let contents = read::read(source).map_err(|kind| kind.at(source.path()))?;
        Ok(Self { contents, path: source.path().map(Path::to_owned) })
    }

    /// Replaces the state of `world` with the saved one, or on an error changes nothing. Either
    /// way, `create` hooks that are waiting run first.
    ///
    /// The world must have its systems and plugins already. `types` adds to the component types that
    /// its systems name and that are registered, and its standing migrations apply after `migrations`.
    /// Returns a line for each thing that they dropped.
    ///
    /// # Errors
    /// If the save holds data that nothing claims, a type has changed too much, a value is invalid,
    /// or a migration fails or panics.
    pub fn load_into(
        self,
        world: &mut World,
        types: &ComponentTypes,
        migrations: Migrations,
    ) -> Result<Vec<String>, SaveError> {
        load(self.contents, world, types, migrations).map_err(|kind| kind.at(self.path.as_deref()))
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut save = f.debug_struct("Save");
        save.field("path", &self.path).field("version", &self.version()).finish_non_exhaustive()
    }
}
