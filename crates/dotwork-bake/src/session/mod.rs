//! A baking world that is kept from one pass to the next. A full bake is a session's first pass.
//!
//! A pass matches its [`records`] with the scene's objects, reruns the stale [`bakers`], updates the
//! [`derived`] components such as transforms, and runs the baking systems. Each step works only on the
//! "dirty" objects, which earlier steps have changed. [`output`] then takes the requested entities.

pub(crate) mod assets;
mod bakers;
pub(crate) mod chunk_values;
mod derived;
mod links;
pub(crate) mod output;
mod pose;
mod prefabs;
pub(crate) mod records;
mod spawned;
pub(crate) mod table;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;

use dotwork_ecs::{ComponentType, Entity, ErrorPolicy, Failure, Report, World};
pub use output::Baked;

use self::assets::Assets;
use self::pose::Pose;
use self::prefabs::Prefabs;
use self::records::{CountedPairs, Records, Slot};
use self::spawned::Spawned;
use crate::authoring::files::SourceFile;
use crate::authoring::limits;
use crate::authoring::object::ObjectId;
use crate::authoring::problem::{Place, Problem};
use crate::authoring::scene::AuthoringScene;
use crate::baking::{Baking, Phase};
use crate::error::{BakeError, catch};

/// Bakes one scene again and again, and reruns only the bakers whose inputs have changed.
///
/// ```
/// use dotwork_bake::{BakeSession, Baking, SceneSource};
///
/// let baking = Baking::new();
/// let read = |fov: u32| {
///     let sun = "[[object]]\nname = 'Sun'\nLight = {}";
///     let text = format!("{sun}\n[[object]]\nname = 'Eye'\nCamera = {{ fov = {fov} }}");
///     baking.read(&SceneSource::text("level.toml", text))
/// };
/// let mut session = BakeSession::new(&baking);
/// assert_eq!(session.update(&read(60)?)?.bakers_run, 2);
/// assert_eq!(session.update(&read(90)?)?.bakers_run, 1);
/// assert_eq!(session.output()?.world.entity_count(), 2);
/// # Ok::<(), dotwork_bake::BakeError>(())
/// ```
pub struct BakeSession {
    baking: Baking,
    world: World,
    records: Records,
    assets: Assets,
    prefabs: Prefabs,
    spawned: Spawned,
    table: table::Table,
    /// From each object to the others whose bakers read it.
    dependents: CountedPairs<Slot, Slot>,
    /// The objects that had an error, which the next pass bakes again.
    failed: Vec<Slot>,
    problems: Vec<Problem>,
    warnings: Vec<Problem>,
    scene_files: Vec<SourceFile>,
    state: State,
    /// The message of the first destructor that has panicked in this pass.
    drop_panic: Option<String>,
    /// The entities that may have changed or been destroyed. Only a patcher has them recorded.
    pub(crate) changed: Option<Vec<Entity>>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Baked,
    Failed,
    /// A pass is running, or was ended by a panic.
    Interrupted,
}

/// What one pass of a [`BakeSession`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pass {
    /// How many times a baker ran.
    pub bakers_run: usize,
}

impl BakeSession {
    /// A session that has baked nothing.
    pub fn new(baking: &Baking) -> Self {
        let mut world = World::new();
        world.set_error_policy(ErrorPolicy::Collect);
        Self {
            baking: baking.clone(),
            world,
            records: Records::default(),
            assets: Assets::default(),
            prefabs: Prefabs::default(),
            spawned: Spawned::default(),
            table: table::Table::default(),
            dependents: CountedPairs::default(),
            failed: Vec::new(),
            problems: Vec::new(),
            warnings: Vec::new(),
            scene_files: Vec::new(),
            state: State::Baked,
            drop_panic: None,
            changed: None,
        }
    }

    /// Runs a pass over a scene that [`Baking::read`] gave.
    ///
    /// # Errors
    /// If a baker or a baking system fails or panics. There is then no output until a later pass
    /// succeeds.
    ///
    /// # Panics
    /// If an earlier pass was ended by a panic.
    pub fn update(&mut self, scene: &AuthoringScene) -> Result<Pass, BakeError> {
        assert!(self.state != State::Interrupted, "an earlier baking pass panicked");
        self.state = State::Interrupted;
        let result = self.pass(scene);
        let drop_panic = self.drop_panic.take().map(BakeError::Panic);
        let result = result.and_then(|pass| drop_panic.map_or(Ok(pass), Err));
        self.state = if result.is_ok() { State::Baked } else { State::Failed };
        result
    }

    /// The baking world, which also has what is not output.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The primary entity of an object in the baking world.
    pub fn entity_of(&self, object: ObjectId) -> Option<Entity> {
        self.records.find(object).map(|slot| self.records[slot].node.entity)
    }

    pub(crate) fn records(&self) -> &Records {
        &self.records
    }

    /// The files of the last scene, and those that its bakers read.
    pub(crate) fn files(&self) -> Vec<SourceFile> {
        self.scene_files.iter().cloned().chain(self.assets.files()).collect()
    }

    fn pass(&mut self, scene: &AuthoringScene) -> Result<Pass, BakeError> {
        let undone = self.undo_systems();
        self.failed.extend(undone);
        self.run_systems(Phase::PreBaking)?;
        self.warnings = scene.warnings().to_vec();
        self.scene_files = scene.files().to_vec();

        let bakers_run = self.deferring_links(|session| session.bake_changes(scene));
        self.restore_chunk_values()?;
        let loops = self.refuse_loops(scene);
        if !self.problems.is_empty() {
            // Temporary components stay, for the systems of the pass that succeeds.
            return Err(BakeError::Bakers(std::mem::take(&mut self.problems)));
        }
        loops?;
        self.world.insert_resource(self.table().clone());
        for phase in [Phase::Transform, Phase::Default, Phase::PostBaking] {
            self.run_systems(phase)?;
        }
        self.adopt_spawned(scene);
        self.link_prefabs(scene);
        self.remove_temporaries();
        self.restore_chunk_values()?;
        Ok(Pass { bakers_run })
    }

    /// Brings the entities up to date with the objects, and returns how many bakers ran.
    fn bake_changes(&mut self, scene: &AuthoringScene) -> usize {
        let diff = self.records.align(scene, || self.world.spawn(()));
        let mut dirty = std::mem::take(&mut self.failed);
        for &slot in &diff.removed {
            self.remove(slot, &mut dirty);
        }
        for &index in &diff.changed {
            let parent = scene.objects[index].parent.map(|parent| self.records.order[parent]);
            let slot = self.records.order[index];
            self.spawned.own(self.records[slot].node.entity, slot);
            let before = std::mem::replace(&mut self.records[slot].parent, parent);
            dirty.extend([Some(slot), before, parent].into_iter().flatten());
        }
        let is_any_inherited = self.assets.is_any_inherited;
        self.visit_downwards(scene, diff.changed, |records, index| {
            let local = Pose::local(&scene.objects[index]);
            let slot = records.order[index];
            let pose = records[slot].parent.map_or(local, |above| records[above].pose.then(&local));
            dirty.push(slot);
            !std::mem::replace(&mut records[slot].pose, pose).is_same(&pose) || is_any_inherited
        });

        let bakers_run = self.run_bakers(scene, &mut dirty);
        self.assets.graphics = Default::default();
        self.find_used_prefabs(scene, &mut dirty);
        self.update_derived(scene, self.indices(&dirty));
        bakers_run
    }

    fn restore_chunk_values(&mut self) -> Result<(), BakeError> {
        let (values, world) = (&self.assets.chunk_values, &mut self.world);
        BakeError::catching(|| values.restore(world).map_err(BakeError::output))
    }

    /// The indices in the scene of these objects, sorted and without repeats or removed objects.
    fn indices(&self, slots: &[Slot]) -> Vec<usize> {
        let mut indices: Vec<_> =
            slots.iter().filter_map(|&at| self.records.index_of(at)).collect();
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// Visits the sorted `starts`, and the children of each object for which `visit` returns true.
    /// Each is visited once, after its parent.
    fn visit_downwards(
        &mut self,
        scene: &AuthoringScene,
        starts: Vec<usize>,
        mut visit: impl FnMut(&mut Records, usize) -> bool,
    ) {
        let (mut starts, mut children) = (starts.into_iter().peekable(), BinaryHeap::new());
        loop {
            let child = children.peek().map(|&Reverse(child)| child);
            let Some(index) = starts.peek().copied().into_iter().chain(child).min() else { return };
            starts.next_if_eq(&index);
            if child == Some(index) {
                children.pop();
            }
            if visit(&mut self.records, index) {
                children.extend(scene.children(index).map(Reverse));
            }
        }
    }

    fn run_systems(&mut self, phase: Phase) -> Result<(), BakeError> {
        for system in self.baking.systems.iter().filter(|system| system.phase == phase) {
            let before = self.world.version();
            let result = catch(|| (system.run)(&mut self.world))
                .unwrap_or_else(|text| Err(Failure::new(format_args!("it panicked: {text}"))));
            self.spawned.watch(&self.world, before);
            let (values, world) = (&mut self.assets.chunk_values, &mut self.world);
            BakeError::catching(|| values.follow(world, before).map_err(BakeError::output))?;
            if let Some(changed) = &mut self.changed {
                let written = self.world.chunks().filter(|chunk| {
                    let mut versions = chunk.types().filter_map(|ty| chunk.change_version(ty));
                    chunk.order_version() > before || versions.any(|version| version > before)
                });
                written.for_each(|chunk| changed.extend(chunk.entities()));
            }
            let mut reports = self.world.take_reports().into_iter();
            let skipped = reports.find(|report| !matches!(report, Report::Warning { .. }));
            if let Some(error) = result.err().or(skipped.map(Failure::new)) {
                return Err(BakeError::System { name: system.name, error });
            }
        }
        Ok(())
    }

    fn remove_temporaries(&mut self) {
        let chunks = self.world.chunks().filter(|c| c.types().any(|of| of.has_mark("temporary")));
        let marked: Vec<_> = chunks.flat_map(|chunk| chunk.entities()).copied().collect();
        self.dropping(|world| remove_types(world, &marked, |of| of.has_mark("temporary")));
    }

    /// Makes a change that drops components. The world finishes it even if a destructor panics, so
    /// the pass can too, and fails at its end.
    fn dropping(&mut self, change: impl FnOnce(&mut World)) {
        let panic = catch(|| change(&mut self.world)).err();
        self.drop_panic = self.drop_panic.take().or(panic);
    }

    fn report(&mut self, scene: &AuthoringScene, index: usize, place: Place, message: String) {
        self.failed.push(self.records.order[index]);
        if self.problems.len() < limits::PROBLEMS {
            self.problems.push(Problem { location: scene.location(place), message, help: None });
        }
    }
}

pub(crate) fn remove_types(
    world: &mut World,
    entities: &[Entity],
    is_removed: impl Fn(ComponentType) -> bool,
) {
    world.remove_types(entities, is_removed).expect("baked entities are no placeholders");
}

impl fmt::Debug for BakeSession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let objects = self.records.order.len();
        f.debug_struct("BakeSession").field("objects", &objects).finish_non_exhaustive()
    }
}
