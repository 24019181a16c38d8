//! A loaded scene that becomes a live one when an editor first opens it.

use std::fmt;
use std::path::{Path, PathBuf};

use dotwork_ecs::World;

use super::EditError;
use crate::live::LiveBake;
use dotwork_bake::{BakeError, Baking, Problem, SceneSource};
use dotwork_bake::{LoadedScene, ScenePatcher};

/// The scene of a running world, for an editor to open at any time; or the reason that there is
/// nothing to edit.
///
/// Until it is opened it holds only the scene's text and its entities' handles. Opening it bakes
/// the scene again on the side, and does not touch the world.
pub struct EditableScene(State);

enum State {
    Closed(Box<LoadedScene>),
    Open(Box<LiveBake>),
    Unavailable(String),
}

impl EditableScene {
    /// Does exactly what [`Baking::load`] does, and remembers enough to be opened later.
    ///
    /// # Errors
    /// If the scene cannot be read, or a baker or a baking system fails or panics.
    pub fn load(
        baking: &Baking,
        source: &SceneSource,
        world: &mut World,
    ) -> Result<Self, BakeError> {
        Ok(LoadedScene::prepare(baking, source)?.add_to(world)?.into())
    }

    /// One that cannot be opened. `reason` is a sentence for the user.
    pub fn unavailable(reason: impl Into<String>) -> Self {
        Self(State::Unavailable(reason.into()))
    }

    /// The live scene. One that was [loaded](Self::load) does not watch its files.
    ///
    /// # Errors
    /// If it is unavailable, or a model or asset has changed since the load.
    pub fn open(&mut self) -> Result<&mut LiveBake, EditError> {
        if let State::Closed(loaded) = &self.0 {
            self.0 = match ScenePatcher::attach(loaded) {
                Ok(patcher) => State::Open(Box::new(LiveBake::unwatched(patcher))),
                Err(error) => State::Unavailable(format!("The scene cannot be edited: {error}")),
            };
        }
        match &mut self.0 {
            State::Open(live) => Ok(live),
            State::Unavailable(reason) => Err(EditError::Refused(reason.clone())),
            State::Closed(_) => unreachable!("it was opened above"),
        }
    }

    /// The live scene, if it is open already.
    pub fn opened(&mut self) -> Option<&mut LiveBake> {
        match &mut self.0 {
            State::Open(live) => Some(live),
            _ => None,
        }
    }

    /// The files on disk that the scene is made from or names: itself, its prefabs, models and
    /// assets, and theirs. The paths are absolute, with links followed.
    pub fn inputs(&self) -> Vec<&Path> {
        match &self.0 {
            State::Closed(loaded) => loaded.inputs().iter().map(PathBuf::as_path).collect(),
            State::Open(live) => live.patcher.inputs().collect(),
            State::Unavailable(_) => Vec::new(),
        }
    }

    /// The warnings of the last bake.
    pub fn warnings(&self) -> &[Problem] {
        match &self.0 {
            State::Closed(loaded) => loaded.warnings(),
            State::Open(live) => live.warnings(),
            State::Unavailable(_) => &[],
        }
    }
}

impl From<LoadedScene> for EditableScene {
    fn from(loaded: LoadedScene) -> Self {
        Self(State::Closed(Box::new(loaded)))
    }
}

impl From<LiveBake> for EditableScene {
    fn from(live: LiveBake) -> Self {
        Self(State::Open(Box::new(live)))
    }
}

impl fmt::Debug for EditableScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state: &dyn fmt::Debug = match &self.0 {
            State::Closed(_) => &"not opened",
            State::Open(live) => live,
            State::Unavailable(reason) => reason,
        };
        f.debug_tuple("EditableScene").field(state).finish()
    }
}
