//! Saves: all that a snapshot holds, in a file that outlives the code. `docs/saves.md` sets out the bytes.
//!
//! [`write`] and [`read`] carry a world's [`Image`] to and from the [`records`] of a file, and know
//! nothing of the program's types. [`fit`] then turns an old image into one of today's types.

mod build;
mod check;
mod error;
mod fit;
mod migrations;
mod namesakes;
mod plugin;
mod post_load;
pub use plugin::{AppSaves, RunningAppSaves, SaveFlags, saves_plugin};
mod read;
mod records;
mod requests;
mod route;
mod write;

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use check::SaveCheck;
use dotwork_ecs::image::{FilterUse, Image};
use dotwork_ecs::{Snapshot, World};
pub use error::{SaveError, SaveErrorKind};
pub use migrations::Migrations;
pub use records::SAVE_FORMAT_VERSION;
pub use requests::{LoadGame, SaveGame, SaveToBytes};

use self::namesakes::Namesake;
use dotwork_app::SceneName;
use dotwork_app::files::{Disk, FileStore};
use dotwork_assets::ComponentTypes;
use dotwork_assets::container::Source;
use dotwork_assets::panic_text;

type Result<T, E = SaveErrorKind> = std::result::Result<T, E>;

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
    contents: Contents,
    /// The file that it was read from.
    path: Option<PathBuf>,
}

/// All that a file holds.
#[derive(Clone)]
struct Contents {
    image: Image,
    /// The game's own version.
    version: u32,
    /// The version of the format.
    format: u32,
    namesakes: Vec<Namesake>,
    /// The executable that wrote it. It is noted only where a load needs it, which is for a filter
    /// that its system has set again in every update.
    build: Option<u64>,
    /// The scene that the app had changed to, if it had.
    scene: Option<SceneName>,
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
    #[doc(hidden)]
    pub fn with_types(world: &mut World, types: &ComponentTypes) -> Result<Self, SaveError> {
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

    fn write_in(&self, store: &dyn FileStore, path: &Path) -> Result<(), SaveError> {
        write::to_bytes(&self.contents)
            .and_then(|bytes| Ok(store.write(path, &bytes)?))
            .map_err(|kind| kind.at(Some(path)))
    }

    /// Reads all of a file, and checks its checksums.
    ///
    /// # Errors
    /// If it cannot be read, or is cut short, damaged, newer or of another kind.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        Self::from_source(&Source::Path(path.as_ref().to_owned()))
    }

    /// Reads the bytes of a file, such as from a console's storage or a download.
    ///
    /// # Errors
    /// If the file is cut short, damaged, newer or of another kind.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, SaveError> {
        Self::from_source(&Source::Memory(Arc::new(bytes)))
    }

    fn open_in(store: &Arc<dyn FileStore>, path: &Path) -> Result<Self, SaveError> {
        let bytes = store.read(path).map_err(|error| SaveErrorKind::from(error).at(Some(path)))?;
        let contents = read::read(&Source::Memory(Arc::new(bytes)));
        Ok(Self {
            contents: contents.map_err(|kind| kind.at(Some(path)))?,
            path: Some(path.into()),
        })
    }

    fn refusal(&self, reason: impl ToString) -> SaveError {
        refused(reason).at(self.path.as_deref())
    }

    fn from_source(source: &Source) -> Result<Self, SaveError> {
        let contents = read::read(source).map_err(|kind| kind.at(source.path()))?;
        Ok(Self { contents, path: source.path().map(Path::to_owned) })
    }

    /// Replaces the state of `world` with the saved one, or on an error changes nothing. Either
    /// way, `create` hooks that are waiting run first.
    ///
    /// The world must have its systems and plugins already. `types` adds to the component types that
    /// its systems name and that are registered. Gives a line for each thing that `migrations` dropped.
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

/// The component types that a program is set up with, which have the first claim to a name.
fn used_types(world: &World, given: &ComponentTypes) -> ComponentTypes {
    let mut types = given.clone().with::<dotwork_ecs::OfSystem>();
    types.extend(world.named_types());
    dotwork_assets::container::add_types(world, &mut types);
    types
}

fn load(
    mut contents: Contents,
    world: &mut World,
    types: &ComponentTypes,
    mut migrations: Migrations,
) -> Result<Vec<String>> {
    let mut fitted = fit::fit(&mut contents, world, types, &mut migrations)?;
    let Contents { mut image, format, .. } = contents;
    if format == 1 {
        for layer in dotwork_assets::StoredLayer::all() {
            (layer.upgrade_commands)(&mut image, &mut fitted.types);
        }
    }
    dotwork_transform::accept_hierarchy_commands(world);
    post_load::import(&mut image, world, &fitted.types)?;

    let import = |world: &mut World| {
        let removed = world.begin_import(&image, &fitted.types)?;
        if format == 1 {
            dotwork_assets::StoredLayer::all().iter().for_each(|it| (it.upgrade_world)(world));
        }
        Ok(removed)
    };
    let steps = migrations.steps;
    if steps.is_empty() {
        let removed = import(world).map_err(import_error)?;
        removed.finish(world);
        return Ok(fitted.dropped);
    }
    // The import is guarded too: an old value's destructor could panic once it has been replaced,
    // and leave a world that the steps have not seen.
    let before = world.snapshot().map_err(refused)?;
    let run = AssertUnwindSafe(|| {
        let removed = import(world)?;
        Ok(steps.into_iter().try_for_each(|step| step(world)).map(|()| removed))
    });
    let failure = match panic::catch_unwind(run) {
        Ok(Ok(Ok(removed))) => {
            removed.finish(world);
            return Ok(fitted.dropped);
        }
        Ok(Err(error)) => return Err(import_error(error)),
        Ok(Ok(Err(failure))) => failure.to_string(),
        Err(payload) => format!("it panicked: {}", panic_text(&*payload)),
    };
    let undone = world.restore(&before).err();
    let undone = undone.map(|error| format!("\nThe load could not be undone: {error}"));
    Err(SaveErrorKind::Migration(format!("{failure}{}", undone.unwrap_or_default())))
}

fn import_error(error: dotwork_ecs::Error) -> SaveErrorKind {
    match error {
        dotwork_ecs::Error::Image { reason, .. } => SaveErrorKind::Invalid(reason),
        error => refused(error),
    }
}

fn refused(reason: impl ToString) -> SaveErrorKind {
    SaveErrorKind::Refused(reason.to_string())
}
