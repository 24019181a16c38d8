//! A baked scene and its prefabs in memory, ready to be written or loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use dotwork_ecs::{ComponentType, Entity, World};

use super::Source;
use super::atomic::Staged;
use super::write::Encoded;
use crate::{PrefabRef, SceneError, SceneErrorKind, SceneFile};

/// A world in its stored form, with the prefabs that it loads on request.
///
/// The same world gives the same bytes.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_scene::*;
/// #[derive(Component)]
/// struct Gold(u32);
///
/// let mut level = World::new();
/// level.spawn((Name::new("Chest"), Gold(30)));
/// let bytes = BakedScene::new(&level, 0)?.to_bytes();
///
/// let mut game = World::new();
/// SceneFile::from_bytes(bytes)?.load_into(&mut game, &ComponentTypes::new().with::<Gold>())?;
/// assert_eq!(game.singleton::<Gold>()?.0, 30);
/// # Ok::<(), Failure>(())
/// ```
pub struct BakedScene {
    scene: Encoded,
    fingerprint: u64,
    prefabs: BTreeMap<PrefabRef, Arc<Vec<u8>>>,
    types: BTreeSet<ComponentType>,
}

impl BakedScene {
    /// Encodes each entity of `world`, but those of systems and those that are being cleaned up.
    ///
    /// [`SceneFile::fingerprint`] gives back `fingerprint`, such as a hash of the bakers' versions.
    ///
    /// # Errors
    /// If a component has no stored form, two types share a name, or a section has two metadata
    /// entities.
    pub fn new(world: &World, fingerprint: u64) -> Result<Self, SceneError> {
        let scene = Encoded::new(world, fingerprint, None).map_err(|kind| kind.at(None))?;
        let types = scene.types.iter().copied().collect();
        Ok(Self { scene, fingerprint, prefabs: BTreeMap::new(), types })
    }

    /// Adds what `prefab` refers to: all of `world`, with `root` as the entity to instantiate.
    ///
    /// Add the prefabs that prefabs refer to as well.
    ///
    /// # Errors
    /// As for [`new`](Self::new), or if `root` is not in `world`.
    pub fn add_prefab(
        &mut self,
        prefab: PrefabRef,
        world: &World,
        root: Entity,
    ) -> Result<(), SceneError> {
        let encoded = Encoded::new(world, self.fingerprint, Some(root))
            .map_err(|kind| kind.at(Some(Path::new(prefab.key()))))?;
        self.prefabs.insert(prefab, Arc::new(encoded.to_bytes()));
        self.scene.set_prefabs(self.prefabs.keys().cloned().collect());
        self.types.extend(encoded.types);
        Ok(())
    }

    /// The types that the scene and its prefabs hold, sorted by name.
    pub fn component_types(&self) -> impl Iterator<Item = ComponentType> + '_ {
        self.types.iter().copied()
    }

    /// The bytes of the scene's own file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.scene.to_bytes()
    }

    /// Opens it where it is, with its prefabs, as if it had been written.
    ///
    /// # Errors
    /// Only if its bytes do not read back, which would be a fault of this library.
    pub fn open(&self) -> Result<SceneFile, SceneError> {
        let mut file = SceneFile::from_bytes(self.to_bytes())?;
        let prefabs = self.prefabs.iter();
        file.prefabs =
            prefabs.map(|(key, bytes)| (key.clone(), Source::Memory(bytes.clone()))).collect();
        Ok(file)
    }

    /// Writes the scene to `path`, and each prefab to a file beside it.
    ///
    /// No file is replaced until all are safely on disk, and each is replaced in one step.
    ///
    /// # Errors
    /// If a file cannot be written, or is read-only.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let (path, scene) = (path.as_ref(), self.to_bytes());
        let prefabs = self.prefabs.iter();
        let files =
            prefabs.map(|(prefab, bytes)| (path.with_file_name(prefab.file_name()), &**bytes));
        let failed = |error, path: &Path| SceneErrorKind::from(error).at(Some(path));
        let mut staged = Staged::default();
        for (path, bytes) in files.chain([(path.to_owned(), &scene)]) {
            staged.add(&path, |out| out.write_all(bytes)).map_err(|error| failed(error, &path))?;
        }
        staged.commit().map_err(|(path, error)| failed(error, &path))
    }
}

impl fmt::Debug for BakedScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut scene = f.debug_struct("BakedScene");
        scene.field("types", &self.types).field("prefabs", &self.prefabs.keys()).finish()
    }
}
