//! Live baking: patching a running world as its scene's files are saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::{fmt, fs, panic};

use dotwork_bake::{AuthoringScene, BakeError, Baking, ObjectId, Patch, Problem, Registry};
use dotwork_bake::{ScenePatcher, SceneSource};
use dotwork_ecs::{Entity, World};
use dotwork_graphics::DebugLines;

use crate::edit::SourceObject;
use crate::unsaved::Unsaved;
use crate::watch::Watcher;

type Reading = Result<AuthoringScene, BakeError>;

/// A scene in a running world that follows the edits to its files, and can itself be
/// [edited](crate::edit).
///
/// Each method must be given the world that it was started in. All baked components must be `Clone`.
///
/// ```
/// use dotwork_bake::{Baking, SceneSource};
/// use dotwork_editor::LiveBake;
/// use dotwork_graphics::Light;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("level.toml");
/// std::fs::write(&path, "[[object]]\nname = 'Sun'\nLight = { intensity = 1 }")?;
/// let mut world = dotwork_ecs::World::new();
/// let mut live = LiveBake::start(&Baking::new(), &SceneSource::file(&path), &mut world)?;
/// let sun = world.find_singleton::<Light>()?.unwrap();
///
/// std::fs::write(&path, "[[object]]\nname = 'Sun'\nLight = { intensity = 5 }")?;
/// live.reload(&mut world)?; // A game calls `poll` in each frame instead.
/// assert_eq!(world.get::<Light>(sun)?.intensity, 5.0);
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
pub struct LiveBake {
    pub(crate) patcher: ScenePatcher,
    pub(crate) watcher: Option<Watcher>,
    /// The thread that is reading the files after a save.
    pub(crate) reader: Option<JoinHandle<Reading>>,
    pub(crate) unsaved: Unsaved,
}

impl LiveBake {
    /// Gives a world what [`Baking::load`] would, and starts to watch the scene's files.
    ///
    /// # Errors
    /// If the scene cannot be read, or a baker or a baking system fails or panics. Also if a
    /// component cannot be cloned.
    pub fn start(
        baking: &Baking,
        source: &SceneSource,
        world: &mut World,
    ) -> Result<Self, BakeError> {
        Ok(Self::watching(ScenePatcher::prepare(baking, source)?.add_to(world)?))
    }

    /// Call it once a frame. After a save it has the files read on another thread, and a later call
    /// patches the world and returns the outcome. After an error the world is as it was.
    ///
    /// A panic in a baker, or in other code of the program's, is such an error.
    pub fn poll(&mut self, world: &mut World) -> Option<Result<Patch, BakeError>> {
        if let Some(reader) = self.reader.take_if(|reader| reader.is_finished()) {
            let reading = reader.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
            return Some(self.finish(reading, world));
        }
        if self.reader.is_none() && self.watcher.as_mut().is_some_and(Watcher::take_edit) {
            let (baking, source) =
                (self.patcher.baking().clone(), self.unsaved.over(self.patcher.source()));
            match thread::Builder::new()
                .name("scene reader".into())
                .spawn(move || baking.read(&source))
            {
                Ok(reader) => self.reader = Some(reader),
                Err(_) => return Some(self.reload(world)),
            }
        }
        None
    }

    /// Reads the files and patches the world at once, whether or not a save was noticed. A file
    /// with unsaved edits is not read.
    ///
    /// # Errors
    /// If the scene cannot be read, or a baker or a baking system fails or panics.
    pub fn reload(&mut self, world: &mut World) -> Result<Patch, BakeError> {
        // What another thread is reading would be older than this.
        self.reader = None;
        self.finish(self.patcher.baking().read(&self.unsaved.over(self.patcher.source())), world)
    }

    /// The warnings of the last bake that succeeded.
    pub fn warnings(&self) -> &[Problem] {
        self.patcher.warnings()
    }

    /// The scene as it was last baked, with any unsaved edits.
    pub fn scene(&self) -> &AuthoringScene {
        self.patcher.scene()
    }

    /// The authoring types that its objects can have.
    pub fn registry(&self) -> &Registry {
        self.patcher.baking().registry()
    }

    /// A number that rises with each rebake, so that an editor knows when to look again.
    pub fn revision(&self) -> u64 {
        self.patcher.revision()
    }

    /// An object's source values and baked entities. This scans its file, so keep the answer
    /// until the [`revision`](Self::revision) changes.
    pub fn object(&self, id: ObjectId) -> Option<SourceObject> {
        let scene = self.scene();
        let mut object = SourceObject::read(scene, self.registry(), scene.index_of(id)?);
        object.entities = self.patcher.entities_of(id);
        Some(object)
    }

    /// The object that an entity of the running world was baked from. There is none for one that
    /// the game made, an instance of a prefab included.
    pub fn object_of(&self, entity: Entity) -> Option<ObjectId> {
        self.patcher.object_of(entity)
    }

    /// Draws the [gizmos](Baking::gizmo) of an object's enabled components.
    pub fn draw_gizmos(&self, id: ObjectId, lines: &mut DebugLines) {
        self.patcher.draw_gizmos(id, lines);
    }

    pub(crate) fn watching(patcher: ScenePatcher) -> Self {
        let mut live = Self { watcher: Some(Watcher::new()), ..Self::unwatched(patcher) };
        live.watch(None);
        live
    }

    pub(crate) fn unwatched(patcher: ScenePatcher) -> Self {
        Self { patcher, watcher: None, reader: None, unsaved: Unsaved::default() }
    }

    /// Patches the world to what was read, and watches the files that this now depends on.
    fn finish(&mut self, reading: Reading, world: &mut World) -> Result<Patch, BakeError> {
        let patched = reading.and_then(|scene| self.patcher.patch(scene, world));
        self.watch(patched.as_ref().err());
        patched
    }

    /// Watches the files that were baked and, after an error, all in which it might be fixed.
    pub(crate) fn watch(&mut self, error: Option<&BakeError>) {
        let source = self.patcher.source();
        let Some(watcher) = self.watcher.as_mut().filter(|_| !source.is_in_memory()) else {
            return;
        };
        let known: BTreeSet<_> = watcher.files().cloned().collect();
        let baked = self.patcher.files();
        let mut files: BTreeSet<_> = baked.iter().map(|file| file.path.clone()).collect();
        files.extend(error.iter().flat_map(|_| known.iter().cloned()));
        match error {
            Some(BakeError::Read(error)) => files.extend(error.files().iter().map(|f| real(f))),
            Some(BakeError::Bakers(all)) => {
                files.extend(all.iter().map(|p| real(&p.location.file)))
            }
            _ => {}
        }
        watcher.watch(files);
        // A file may have been saved after it was read and before it was watched.
        if baked.iter().any(|file| !known.contains(&file.path) && !file.is_current(source)) {
            watcher.note_edit();
        }
    }
}

/// The path that a watcher reports for a file, which need not exist.
fn real(file: &Path) -> PathBuf {
    let through = |folder: &Path| {
        Some(
            fs::canonicalize(folder)
                .ok()?
                .join(file.strip_prefix(folder).ok()?)
                .components()
                .collect(),
        )
    };
    file.ancestors().find_map(through).unwrap_or_else(|| file.to_owned())
}

impl fmt::Debug for LiveBake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LiveBake").field("source", self.patcher.source()).finish_non_exhaustive()
    }
}
