//! The part of an app that needs the baker.

use std::path::Path;

use super::App;
use super::loading::{Scene, Source};
use super::terminal;
use crate::bake::{Authoring, Bake, Baking, SceneSource};
use crate::ecs::{Component, Result, World};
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
}

impl Scene {
    pub(super) fn bake_into(&self, source: &SceneSource, world: &mut World) -> Result {
        let mut baked = self.baking.bake(source)?;
        baked.warnings.iter().for_each(|warning| terminal::say(format_args!("warning: {warning}")));
        world.move_from(&mut baked.world);
        Ok(())
    }

    pub(super) fn warn_if_stale(&self, path: &Path, file: &SceneFile) {
        if file.fingerprint() != self.baking.fingerprint() {
            let path = path.display();
            terminal::say(format_args!(
                "warning: `{path}` was made by other bakers; bake it again"
            ));
        }
    }
}
