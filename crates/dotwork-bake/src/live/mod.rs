//! Live baking: patching a running world as its scene's files are saved.

mod attach;
mod editing;
#[cfg(feature = "file-events")]
mod events;
mod looking;
mod mirror;
mod table;
mod watch;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::{fmt, fs, panic};

use dotwork_ecs::{Entity, World};

pub(crate) use self::attach::Loaded;
use self::editing::Unsaved;
use self::mirror::Mirror;
use self::watch::Watcher;
use crate::streamed::StreamedPrefabs;
use crate::{
    AuthoringScene, BakeError, BakeSession, Baking, ObjectId, Problem, ReadError, SceneSource,
};

type Reading = Result<AuthoringScene, BakeError>;

/// A scene in a running world that follows the edits to its files, and can itself be
/// [edited](crate::edit).
///
/// Each method must be given the world that it was started in. All baked components must be `Clone`.
///
/// ```
/// use dotwork_bake::{Baking, LiveBake, SceneSource};
/// use dotwork_scene::graphics::Light;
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
    baking: Baking,
    source: SceneSource,
    /// What the world was last patched to.
    scene: AuthoringScene,
    session: BakeSession,
    mirror: Mirror,
    prefabs: StreamedPrefabs,
    watcher: Option<Watcher>,
    reader: Option<JoinHandle<Reading>>,
    warnings: Vec<Problem>,
    unsaved: Unsaved,
    revision: u64,
    objects_by_entity: OnceCell<HashMap<Entity, ObjectId>>,
}

/// What one edit did to the running world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patch {
    /// How many times one of the scene's bakers ran.
    pub bakers_run: usize,
    /// How many entities are new.
    pub created: usize,
    /// How many kept their handles, but gained, lost or changed a component.
    pub changed: usize,
    /// How many were destroyed.
    pub destroyed: usize,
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
        let (mut session, scene) = (BakeSession::new(baking), baking.read(source)?);
        session.update(&scene)?;
        session.changed = Some(Vec::new());
        let (mut baked, copies) = session.copy_output()?;
        let mirror = Mirror::new(&session, copies.keys().copied()).map_err(BakeError::output)?;
        let mut live = Self::new(baking, source, scene, session, mirror, baked.warnings);
        live.prefabs.update(baking, source, baked.streamed)?;
        live.warnings.extend(live.prefabs.warnings());
        live.watcher = Some(Watcher::new());
        live.watch(None);
        live.prefabs.provide(baking, source, world)?;
        let moved = world.move_from(&mut baked.world);
        live.mirror.connect(|entity| moved.get(copies[&entity]).unwrap_or(Entity::NULL));
        Ok(live)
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
            let (baking, source) = (self.baking.clone(), self.unsaved.over(&self.source));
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
        self.finish(self.baking.read(&self.unsaved.over(&self.source)), world)
    }

    /// The warnings of the last bake that succeeded.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The real path of each file that the scene or its streamed prefabs name.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.scene.inputs.iter().chain(self.prefabs.inputs()).map(PathBuf::as_path)
    }

    fn new(
        baking: &Baking,
        source: &SceneSource,
        scene: AuthoringScene,
        session: BakeSession,
        mirror: Mirror,
        warnings: Vec<Problem>,
    ) -> Self {
        Self {
            baking: baking.clone(),
            source: source.clone(),
            scene,
            session,
            mirror,
            prefabs: StreamedPrefabs::default(),
            watcher: None,
            reader: None,
            warnings,
            unsaved: Unsaved::default(),
            revision: 0,
            objects_by_entity: OnceCell::new(),
        }
    }

    fn finish(&mut self, reading: Reading, world: &mut World) -> Result<Patch, BakeError> {
        let baked = BakeError::catching(|| {
            let scene = reading?;
            let baked = self.bake(&scene)?;
            let differences = self.mirror.compare(&self.session).map_err(BakeError::output)?;
            self.prefabs.provide(&self.baking, &self.source, world)?;
            Ok((scene, baked, differences))
        });
        self.watch(baked.as_ref().err());
        let (scene, (mut patch, warnings), differences) = baked?;

        let panics = self.mirror.apply(differences, &self.session, world, &mut patch);
        self.session.changed = Some(panics.iter().map(|&(entity, _)| entity).collect());
        self.warnings = warnings;
        self.revision += 1;
        self.objects_by_entity.take();
        let old = std::mem::replace(&mut self.scene, scene);
        // Freeing a large scene takes far longer than the pass. Without a thread it is freed here.
        _ = thread::Builder::new().spawn(move || drop(old));
        match panics.first() {
            None => Ok(patch),
            Some((_, message)) => Err(BakeError::Panic(format!(
                "{message}\nThe world has the rest of the edit, and gets that component with the next"
            ))),
        }
    }

    fn bake(&mut self, scene: &AuthoringScene) -> Result<(Patch, Vec<Problem>), BakeError> {
        if scene.objects().is_empty() {
            // This is what a save looks like halfway, and obeying it would cost every handle.
            let problems = scene.warnings().to_vec();
            return Err(BakeError::Read(ReadError { problems, files: Vec::new() }));
        }
        let patch =
            Patch { bakers_run: self.session.update(scene)?.bakers_run, ..Patch::default() };
        self.prefabs.update(&self.baking, &scene.source, self.session.streamed_prefabs())?;
        Ok((patch, scene.warnings().iter().cloned().chain(self.prefabs.warnings()).collect()))
    }

    /// Watches the files that were baked and, after an error, all that might mend it.
    fn watch(&mut self, error: Option<&BakeError>) {
        let Some(watcher) = self.watcher.as_mut().filter(|_| !self.source.is_in_memory()) else {
            return;
        };
        let known: BTreeSet<_> = watcher.files().cloned().collect();
        let baked: Vec<_> = self.session.files().into_iter().chain(self.prefabs.files()).collect();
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
        if baked.iter().any(|file| !known.contains(&file.path) && !file.is_current(&self.source)) {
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
        f.debug_struct("LiveBake").field("source", &self.source).finish_non_exhaustive()
    }
}
