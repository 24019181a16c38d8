//! Where an app's scene comes from, and bringing it into the world.

use std::path::{Path, PathBuf};

use super::terminal::Progress;
use crate::ecs::{Result, World};

#[derive(Default)]
pub(super) struct Scene {
    file: Option<PathBuf>,
}

impl Scene {
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn set_file(&mut self, path: PathBuf) {
        self.file = Some(path);
    }

    pub fn load(self, _world: &mut World) -> Result {
        let _progress = Progress::start("loading the scene", None);
        Ok(())
    }
}
