//! Saves: all that a snapshot holds, in a file that outlives the code. `docs/saves.md` sets out the bytes.
//!
//! [`write`] and [`read`] carry a world's [`Image`] to and from the [`records`] of a file, and know
//! nothing of the program's types. [`fit`] then turns an old image into one of today's types.

mod error;
mod fit;
mod migrations;
mod post_load;
mod read;
mod records;
mod route;
mod write;

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dotwork_ecs::image::Image;
use dotwork_ecs::{Snapshot, World};
pub use error::{SaveError, SaveErrorKind};
pub use migrations::Migrations;
pub use records::SAVE_FORMAT_VERSION;

use crate::ComponentTypes;
use crate::error::panic_text;
use crate::file::{Source, Staged};

type Result<T, E = SaveErrorKind> = std::result::Result<T, E>;

/// The state of a world, in a form that another process, and a later version of the program, can load.
///
/// It holds no part of the world that it came from, so another thread can write it.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_scene::*;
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
    image: Image,
    version: u32,
    /// The file that it was read from.
    path: Option<PathBuf>,
}

impl Save {
    /// Captures a world, between two updates.
    ///
    /// # Errors
    /// If a component cannot be cloned, or a value or a waiting command has no stored form.
    pub fn new(world: &mut World) -> Result<Self, SaveError> {
        Self::from_snapshot(&world.snapshot().map_err(|error| refused(error).at(None))?)
    }

    /// Captures the moment of a snapshot, such as the last frame that all players have confirmed.
    ///
    /// # Errors
    /// If a value or a waiting command has no stored form.
    pub fn from_snapshot(snapshot: &Snapshot) -> Result<Self, SaveError> {
        let mut image = snapshot.export().map_err(|error| refused(error).at(None))?;
        post_load::export(&mut image).map_err(|kind| kind.at(None))?;
        Ok(Self { image, version: 0, path: None })
    }

    /// Marks it with a number of the game's own, by which later versions choose their [`Migrations`].
    #[must_use]
    pub fn with_version(self, version: u32) -> Self {
        Self { version, ..self }
    }

    /// What [`with_version`](Self::with_version) gave it, or 0.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The bytes of its file. The same run gives the same bytes.
    ///
    /// # Errors
    /// If a value refers to shared data that is not a blob.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        write::to_bytes(&self.image, self.version).map_err(|kind| kind.at(None))
    }

    /// Replaces the file at `path` in one step: a crash at any moment leaves the old or the new.
    ///
    /// # Errors
    /// If the file cannot be written, or is read-only.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let path = path.as_ref();
        write::to_bytes(&self.image, self.version)
            .and_then(|bytes| Ok(Staged::replace(path, |out| out.write_all(&bytes))?))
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

    fn from_source(source: &Source) -> Result<Self, SaveError> {
        let (image, version) = read::read(source).map_err(|kind| kind.at(source.path()))?;
        Ok(Self { image, version, path: source.path().map(Path::to_owned) })
    }

    /// Replaces the state of `world` with the saved one, or on an error changes nothing. Either
    /// way, `create` hooks that are waiting run first.
    ///
    /// The world must have its systems, plugins and resources already. `types` adds to those that
    /// its entities have and its systems name. Gives a line for each thing that `migrations` dropped.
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
        load(self.image, world, types, migrations).map_err(|kind| kind.at(self.path.as_deref()))
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut save = f.debug_struct("Save");
        save.field("path", &self.path).field("version", &self.version).finish_non_exhaustive()
    }
}

fn load(
    mut image: Image,
    world: &mut World,
    types: &ComponentTypes,
    mut migrations: Migrations,
) -> Result<Vec<String>> {
    let mut known = types.clone().with::<dotwork_ecs::OfSystem>();
    known.extend(world.named_types());
    known.extend(world.chunks().flat_map(|chunk| chunk.types()));
    crate::streaming::add_types(world, &mut known);
    let program = world.outline().map_err(refused)?;
    let fitted = fit::fit(&mut image, &known, &program, &mut migrations)?;
    dotwork_transform::accept_hierarchy_commands(world);
    post_load::import(&mut image, world, &fitted.types)?;

    let steps = migrations.steps;
    if steps.is_empty() {
        return world.import(&image, &fitted.types).map(|()| fitted.dropped).map_err(import_error);
    }
    // The import is guarded too: an old value's destructor could panic once it has been replaced,
    // and leave a world that the steps have not seen.
    let before = world.snapshot().map_err(refused)?;
    let run = AssertUnwindSafe(|| {
        world.import(&image, &fitted.types)?;
        Ok(steps.into_iter().try_for_each(|step| step(world)))
    });
    let failure = match panic::catch_unwind(run) {
        Ok(Ok(Ok(()))) => return Ok(fitted.dropped),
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
