//! Patching a running world to a newer reading of its scene.
//!
//! This is the part of live baking that needs the private state of a [`BakeSession`]. Watching files and
//! editing their text are the editor's jobs.

mod counterparts;
mod draw_table;
mod inspect;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{fmt, thread};

use dotwork_ecs::{Entity, Failure, World};
use foldhash::HashMap;

use self::counterparts::{Counterparts, Differences};
pub use self::inspect::{BakedComponent, BakedEntity};
use crate::authoring::files::SourceFile;
use crate::authoring::object::ObjectId;
use crate::authoring::problem::{Problem, ReadError};
use crate::authoring::scene::AuthoringScene;
use crate::authoring::source::SceneSource;
use crate::baking::Baking;
use crate::error::BakeError;
use crate::loaded::LoadedScene;
use crate::prepared::PreparedScene;
use crate::session::BakeSession;
use crate::streamed::StreamedPrefabs;

/// A scene in a running world that can be patched to a newer reading of its files. `LiveBake` is
/// one of these with a file watcher; use this type for a tool that learns of edits in another way.
///
/// Each method must be given the world that it was started in. All baked components must be `Clone`.
///
/// ```
/// use dotwork_bake::{Baking, ScenePatcher, SceneSource};
///
/// let level = |x| SceneSource::text("level.toml", format!("object = [{{ name = 'Sun', Light.intensity = {x} }}]"));
/// let (baking, mut world) = (Baking::new(), dotwork_ecs::World::new());
/// let mut patcher = ScenePatcher::prepare(&baking, &level(1))?.add_to(&mut world)?;
/// assert_eq!(patcher.patch(baking.read(&level(5))?, &mut world)?.changed, 1);
/// # Ok::<(), dotwork_bake::BakeError>(())
/// ```
pub struct ScenePatcher {
    baking: Baking,
    source: SceneSource,
    /// What the world was last patched to.
    scene: AuthoringScene,
    session: BakeSession,
    counterparts: Counterparts,
    prefabs: StreamedPrefabs,
    warnings: Vec<Problem>,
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

impl ScenePatcher {
    /// Reads and bakes a scene. Adding it to a world gives that world what [`Baking::load`] would,
    /// and returns the patcher.
    ///
    /// # Errors
    /// If the scene cannot be read, or a baker or a baking system fails or panics. Also if a
    /// component cannot be cloned.
    pub fn prepare(
        baking: &Baking,
        source: &SceneSource,
    ) -> Result<PreparedScene<Self>, BakeError> {
        let (mut session, scene) = (BakeSession::new(baking), baking.read(source)?);
        session.update(&scene)?;
        session.changed = Some(Vec::new());
        let (baked, copies) = session.copy_output()?;
        let counterparts =
            Counterparts::new(&session, &mut copies.into_iter()).map_err(BakeError::output)?;
        let mut this = Self::new(baking, source, scene, (session, counterparts), baked.warnings);
        this.prefabs.update(baking, source, baked.streamed)?;
        this.warnings.extend(this.prefabs.warnings());
        Ok(PreparedScene {
            world: baked.world,
            prefabs: this.prefabs.encode(baking, source)?,
            inputs: this.inputs().map(Path::to_owned).collect(),
            warnings: this.warnings.clone(),
            scene: this,
            rewrite_handles: |this, moved| this.counterparts.rewrite_handles(moved),
        })
    }

    /// Takes over a scene that was loaded earlier. This bakes it again in a separate world, and does not
    /// touch the world.
    ///
    /// # Errors
    /// If a model or an asset has changed since the load, or a component cannot be cloned.
    pub fn attach(loaded: &LoadedScene) -> Result<Self, Failure> {
        if let Some(file) = loaded.files.iter().find(|file| !file.is_current(&loaded.as_read)) {
            return Err(Failure::new(format_args!(
                "`{}` has changed since it was loaded\nhelp: start the program again",
                file.path.display()
            )));
        }
        let scene = loaded.baking.read(&loaded.as_read)?;
        let baked = bake_and_match(&loaded.baking, &scene, &loaded.handles)?;
        Ok(Self::new(&loaded.baking, &loaded.source, scene, baked, loaded.warnings().to_vec()))
    }

    /// Reruns the bakers whose inputs differ in `scene`, and patches the world. After an error the
    /// world is as it was, and the next patch also brings the changes of this one.
    ///
    /// # Errors
    /// If the scene has no objects, or a baker or a baking system fails or panics. Also if a
    /// component's `Clone` or `Drop` panics in the world itself, which gets the rest of the patch.
    pub fn patch(&mut self, scene: AuthoringScene, world: &mut World) -> Result<Patch, BakeError> {
        let (mut patch, differences) = BakeError::catching(|| self.rebake(&scene, world))?;
        // Between two of its steps, a link may lead to an entity that is gone, or close a loop.
        let panics = world.defer_links(|world| {
            self.counterparts.apply(differences, &self.session, world, &mut patch)
        });
        self.session.changed = Some(panics.iter().map(|&(entity, _)| entity).collect());
        self.warnings = scene.warnings().iter().cloned().chain(self.prefabs.warnings()).collect();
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

    /// Like [`patch`](Self::patch), for an edit that is dropped if it is refused. The present scene
    /// is then baked again, so that [`entities_of`](Self::entities_of) and gizmos still show it.
    ///
    /// # Errors
    /// As for that method.
    pub fn patch_or_undo(
        &mut self,
        scene: AuthoringScene,
        world: &mut World,
    ) -> Result<Patch, BakeError> {
        let handle = |entity| self.counterparts.get(entity).map_or(Entity::NULL, |to| to.0);
        let entities = self.session.output_entities().ok();
        let handles: Option<Vec<_>> = entities.map(|all| all.into_iter().map(handle).collect());
        let revision = self.revision;
        let result = self.patch(scene, world);
        if let Some(handles) = handles.filter(|_| self.revision == revision) {
            (self.session, self.counterparts) =
                bake_and_match(&self.baking, &self.scene, &handles)?;
        }
        result
    }

    /// The bakers, which must also [read](Baking::read) each scene that is patched to.
    pub fn baking(&self) -> &Baking {
        &self.baking
    }

    /// The source that it was started with.
    pub fn source(&self) -> &SceneSource {
        &self.source
    }

    /// The scene that the world was last patched to.
    pub fn scene(&self) -> &AuthoringScene {
        &self.scene
    }

    /// A number that rises with each patch that reaches the world.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The warnings of the last bake that succeeded.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The files that the last bake read, with those of its bakers and streamed prefabs.
    pub fn files(&self) -> Vec<SourceFile> {
        self.session.files().into_iter().chain(self.prefabs.files()).collect()
    }

    /// The real path of each file on disk that the scene or its streamed prefabs name, read or not.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.scene.inputs.iter().chain(self.prefabs.inputs()).map(PathBuf::as_path)
    }

    fn new(
        baking: &Baking,
        source: &SceneSource,
        scene: AuthoringScene,
        (session, counterparts): (BakeSession, Counterparts),
        warnings: Vec<Problem>,
    ) -> Self {
        Self {
            baking: baking.clone(),
            source: source.clone(),
            scene,
            session,
            counterparts,
            prefabs: StreamedPrefabs::default(),
            warnings,
            revision: 0,
            objects_by_entity: OnceCell::new(),
        }
    }

    /// Does all of a patch that can fail, and changes no entity of the running world.
    fn rebake(
        &mut self,
        scene: &AuthoringScene,
        world: &mut World,
    ) -> Result<(Patch, Differences), BakeError> {
        if scene.objects().is_empty() {
            // A file that is half saved looks like this, and obeying it would destroy every entity.
            let problems = scene.warnings().to_vec();
            return Err(BakeError::Read(ReadError { problems, files: Vec::new() }));
        }
        let bakers_run = self.session.update(scene)?.bakers_run;
        self.prefabs.update(&self.baking, &scene.source, self.session.streamed_prefabs())?;
        let differences = self.counterparts.compare(&self.session).map_err(BakeError::output)?;
        self.prefabs.encode(&self.baking, &self.source)?.provide_to(world)?;
        Ok((Patch { bakers_run, ..Patch::default() }, differences))
    }
}

/// Bakes a scene in a new session, and pairs the entities that it outputs with `handles`, which are
/// their counterparts in the running world, in order.
fn bake_and_match(
    baking: &Baking,
    scene: &AuthoringScene,
    handles: &[Entity],
) -> Result<(BakeSession, Counterparts), BakeError> {
    let mut session = BakeSession::new(baking);
    session.update(scene)?;
    session.changed = Some(Vec::new());
    let entities = session.output_entities()?;
    if entities.len() != handles.len() {
        let message = "baking it again gave other entities; a baker must keep no state";
        return Err(BakeError::Output(Failure::new(message)));
    }
    let pairs = &mut entities.into_iter().zip(handles.iter().copied());
    let counterparts = Counterparts::new(&session, pairs).map_err(BakeError::output)?;
    Ok((session, counterparts))
}

impl fmt::Debug for ScenePatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScenePatcher").field("source", &self.source).finish_non_exhaustive()
    }
}
