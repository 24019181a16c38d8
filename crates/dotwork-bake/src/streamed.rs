//! Baking a scene together with the prefabs that it loads on request.

use std::path::{Path, PathBuf};

use dotwork_app::files::Staged;
use dotwork_assets::{BakedScene, ComponentTypes, PrefabRef, SceneLoading, Streaming};
use dotwork_ecs::{Failure, World, sorting};
use foldhash::{HashMap, HashSet};

use crate::authoring::field::references::AssetPath;
use crate::authoring::files::SourceFile;
use crate::authoring::messages::quote;
use crate::authoring::problem::Problem;
use crate::authoring::read::Request;
use crate::authoring::source::SceneSource;
use crate::baking::Baking;
use crate::error::BakeError;
use crate::session::Baked;

/// The streamed prefabs that a scene leads to, directly or through one another, sorted by path.
#[derive(Default)]
pub(crate) struct StreamedPrefabs(Vec<(AssetPath, Baked)>);

impl StreamedPrefabs {
    /// Bakes those that are new or whose files have changed.
    pub(crate) fn update(
        &mut self,
        baking: &Baking,
        source: &SceneSource,
        mut waiting: Vec<AssetPath>,
    ) -> Result<(), BakeError> {
        let (mut old, mut seen) = (HashMap::from_iter(self.0.drain(..)), HashSet::default());
        while let Some(file) = waiting.pop() {
            if !seen.insert(file.clone()) {
                continue;
            }
            let is_current = |baked: &Baked| baked.files.iter().all(|file| file.is_current(source));
            let baked = match old.remove(&file).filter(is_current) {
                Some(baked) => baked,
                None => baking.bake_as(&source.sibling(file.path()), Request::Prefab)?,
            };
            waiting.extend(baked.streamed.iter().cloned());
            self.0.push((file, baked));
        }
        sorting::sort_by(&mut self.0, |a, b| a.0.cmp(&b.0));
        Ok(())
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = Problem> {
        self.0.iter().flat_map(|(_, baked)| &baked.warnings).cloned()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = SourceFile> {
        self.0.iter().flat_map(|(_, baked)| &baked.files).cloned()
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().flat_map(|(_, baked)| &baked.inputs)
    }

    fn encode_with(&self, world: &World, baking: &Baking) -> Result<BakedScene, BakeError> {
        let mut scene = BakedScene::new(world, baking.fingerprint()).map_err(BakeError::output)?;
        for (file, baked) in &self.0 {
            let root = baked.first.ok_or_else(|| {
                let name = quote(file.name());
                BakeError::Output(Failure::new(format!("the root of {name} is baking-only")))
            })?;
            let prefab = PrefabRef::new(file.name());
            scene.add_prefab(prefab, &baked.world, root).map_err(BakeError::output)?;
        }
        Ok(scene)
    }

    /// Encodes the prefabs as a baked scene that has no entities of its own.
    pub(crate) fn encode(
        &self,
        baking: &Baking,
        source: &SceneSource,
    ) -> Result<EncodedPrefabs, BakeError> {
        let scene = (!self.0.is_empty()).then(|| self.encode_with(&World::new(), baking));
        let path = source.path().with_added_extension("prefabs");
        Ok(EncodedPrefabs { scene: scene.transpose()?, path })
    }
}

/// A scene's streamed prefabs in their stored form, if it has any.
pub(crate) struct EncodedPrefabs {
    scene: Option<BakedScene>,
    /// The name under which a world knows them. No file has it.
    path: PathBuf,
}

impl EncodedPrefabs {
    /// Lets a world's later requests load the prefabs from memory.
    pub(crate) fn provide_to(self, world: &mut World) -> Result<(), BakeError> {
        let Some(scene) = self.scene else { return Ok(()) };
        world.add_plugin(Streaming::new(ComponentTypes::new())).map_err(BakeError::Output)?;
        world.provide_scene(self.path, &scene).map_err(BakeError::output)
    }
}

impl Baking {
    /// Bakes a scene and its streamed prefabs to their stored form, and returns the warnings too.
    ///
    /// # Errors
    /// If the scene cannot be read, or a baker or a baking system fails or panics. Also if a
    /// component has no stored form.
    pub fn bake_scene(
        &self,
        source: &SceneSource,
    ) -> Result<(BakedScene, Vec<Problem>), BakeError> {
        let (baked, prefabs) = self.bake_with_prefabs(source)?;
        Ok((prefabs.encode_with(&baked.world, self)?, baked.warnings))
    }

    /// Writes [`bake_scene`](Self::bake_scene) to `path`, with each streamed prefab in a file beside
    /// it. Returns the warnings.
    ///
    /// # Errors
    /// As for [`bake_scene`](Self::bake_scene), or if a file cannot be written, or `path` is one
    /// that the scene uses.
    pub fn bake_to_file(
        &self,
        source: &SceneSource,
        path: impl AsRef<Path>,
    ) -> Result<Vec<Problem>, BakeError> {
        let (path, (baked, prefabs)) = (path.as_ref(), self.bake_with_prefabs(source)?);
        if baked.inputs.contains(&Staged::target_of(path)) {
            return Err(BakeError::Output(Failure::new(format_args!(
                "the bake would overwrite `{}`, which the scene uses\nhelp: give it another name",
                path.display()
            ))));
        }
        prefabs.encode_with(&baked.world, self)?.write(path).map_err(BakeError::output)?;
        Ok(baked.warnings)
    }

    pub(crate) fn bake_with_prefabs(
        &self,
        source: &SceneSource,
    ) -> Result<(Baked, StreamedPrefabs), BakeError> {
        let (mut baked, mut prefabs) = (self.bake(source)?, StreamedPrefabs::default());
        prefabs.update(self, source, baked.streamed.clone())?;
        baked.warnings.extend(prefabs.warnings());
        baked.inputs.extend(prefabs.inputs().cloned());
        Ok((baked, prefabs))
    }
}
