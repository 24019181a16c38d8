//! Saving and loading as requests, which a system sends and the app carries out between frames.

use std::path::PathBuf;

use dotwork_app::{Request, RunningApp};
use dotwork_ecs::Result;

use crate::plugin::{RunningAppSaves, capture, resume};
use crate::save::Save;

/// Writes the game to a file, as [`RunningAppSaves::save`] does.
///
/// ```
/// # use dotwork_app::{*, files::MemoryStore};
/// # use dotwork_ecs::*;
/// # use dotwork_saves::*;
/// fn menu(time: Time, mut requests: ResMut<Requests>) {
///     match time.tick() {
///         2 => requests.send(SaveGame::to("quick.save")),
///         5 => requests.send(LoadGame::from_file("quick.save")),
///         _ => {}
///     }
/// }
///
/// let app = App::empty().with(saves_plugin).file_store(MemoryStore::default()).system(menu);
/// let mut app = app.start(&Options::default())?;
/// app.step(5)?;
/// assert_eq!(app.world().time().tick(), 2);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct SaveGame(PathBuf);

impl SaveGame {
    /// Replaces the file at `path`.
    pub fn to(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }
}

impl Request for SaveGame {
    type Output = ();

    fn carry_out(self, app: &mut RunningApp) -> Result {
        app.save(self.0)
    }
}

/// Gives the bytes of a save as its outcome, such as to send them to a player who joins late.
#[derive(Clone, Copy, Debug, Default)]
pub struct SaveToBytes;

impl Request for SaveToBytes {
    type Output = Vec<u8>;

    fn carry_out(self, app: &mut RunningApp) -> Result<Vec<u8>> {
        Ok(capture(app)?.to_bytes()?)
    }
}

/// Replaces the game with a saved one, as [`RunningAppSaves::load`] does.
#[derive(Clone, Debug)]
pub struct LoadGame(Origin);

#[derive(Clone, Debug)]
enum Origin {
    File(PathBuf),
    Bytes(Vec<u8>),
}

impl LoadGame {
    /// Loads the file at `path`.
    pub fn from_file(path: impl Into<PathBuf>) -> Self {
        Self(Origin::File(path.into()))
    }

    /// Loads what [`SaveToBytes`] gave, or the contents of a file.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self(Origin::Bytes(bytes))
    }
}

impl Request for LoadGame {
    type Output = ();

    fn carry_out(self, app: &mut RunningApp) -> Result {
        match self.0 {
            Origin::File(path) => app.load(path),
            Origin::Bytes(bytes) => {
                app.refuse_if_driven("loading a save")?;
                resume(app, Save::from_bytes(bytes)?)
            }
        }
    }
}
