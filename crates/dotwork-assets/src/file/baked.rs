//! A baked scene and its prefabs in memory, ready to be written or loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use dotwork_ecs::{ComponentType, Entity, World};

use super::prefab_files::{FolderLock, PrefabFile, is_named_as_prefab};
use super::scene_file::SceneFile;
use super::write::Encoded;
use crate::error::{SceneError, SceneErrorKind};
use crate::prefab::PrefabRef;
use dotwork_app::files::Staged;

/// A world in its stored form, with the prefabs that it loads on request.
///
/// The same world gives the same bytes.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_assets::*;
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
    prefabs: BTreeMap<PrefabRef, (PrefabFile, Arc<Vec<u8>>)>,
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
        let bytes = Arc::new(encoded.to_bytes([]));
        self.prefabs.insert(prefab.clone(), (PrefabFile::new(&prefab, bytes.clone()), bytes));
        self.types.extend(encoded.types);
        Ok(())
    }

    /// The types that the scene and its prefabs hold, sorted by name.
    pub fn component_types(&self) -> impl Iterator<Item = ComponentType> + '_ {
        self.types.iter().copied()
    }

    /// The bytes of the scene's own file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.scene
            .to_bytes(self.prefabs.iter().map(|(prefab, (file, _))| (prefab.clone(), file.hash)))
    }

    /// Opens it where it is, with its prefabs, as if it had been written.
    ///
    /// # Errors
    /// Only if its bytes do not read back, which would be a fault of this library.
    pub fn open(&self) -> Result<SceneFile, SceneError> {
        let mut file = SceneFile::from_bytes(self.to_bytes())?;
        let prefabs = self.prefabs.iter().map(|(prefab, (file, _))| (prefab.clone(), file.clone()));
        file.prefabs = Arc::new(prefabs.collect());
        Ok(file)
    }

    /// Writes the scene to `path`, and each prefab to a file beside it.
    ///
    /// At every moment `path` holds the old scene or the new one, each with its own prefabs. Other
    /// scenes in the folder keep theirs. Those that only the old scene had are then removed.
    ///
    /// # Errors
    /// If a file cannot be written or is read-only, or `path` is named like a prefab's file.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        if [path, &Staged::target_of(path)].into_iter().any(is_named_as_prefab) {
            let why = "it is named like the file of a prefab\nhelp: end the name with `.scene`";
            return Err(SceneErrorKind::Refused(why.into()).at(Some(path)));
        }
        let failed = |error, path: &Path| SceneErrorKind::from(error).at(Some(path));
        let lock = FolderLock::acquire(path);
        let mut staged = Staged::default();
        for (prefab, (file, bytes)) in &self.prefabs {
            let path = file.path_beside(path, prefab);
            if fs::metadata(&path).is_ok_and(|old| old.is_file() && old.len() == bytes.len() as u64)
                && fs::read(&path).is_ok_and(|old| old == **bytes)
            {
                continue;
            }
            // Such a link leads to something else than this prefab, which must not be overwritten.
            let unlinked = if path.is_symlink() { fs::remove_file(&path) } else { Ok(()) };
            (unlinked.and_then(|()| staged.add(&path, |out| out.write_all(bytes))))
                .map_err(|error| failed(error, &path))?;
        }
        let (scene, replaced) = (self.to_bytes(), SceneFile::open(path).ok());
        staged.add(path, |out| out.write_all(&scene)).map_err(|error| failed(error, path))?;
        staged.commit().map_err(|(path, error)| failed(error, &path))?;
        lock.remove_unused(replaced.as_ref());
        Ok(())
    }
}

impl fmt::Debug for BakedScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut scene = f.debug_struct("BakedScene");
        scene.field("types", &self.types).field("prefabs", &self.prefabs.keys()).finish()
    }
}
