//! Prefabs that are loaded while some entity requests them.
//!
//! Two scenes may have different prefabs under one key. So the maps here are keyed by *version*: a
//! reference whose key goes on with a zero character and the hash of the prefab's file. A prefab of
//! format 1 has no hash of its contents, and its version is its bare key.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound::{Included, Unbounded};
use std::path::Path;

use dotwork_describe::Describe;
use dotwork_ecs::{Entity, IncludeDisabled, With, Without, World};

use super::Pace;
use super::components::{BlockingLoad, FromSection, LoadedPrefab, RequestPrefab, SceneSection};
use super::requests::LoadState;
use super::state::{FilePath, StreamingState};
use super::streamer::Context;
use super::task::Progress;
use crate::error::SceneErrorKind;
use crate::file::frames::ByteSource;
use crate::file::prefab_files::{PrefabFile, format_1_hash};
use crate::file::scene_file::{SceneFile, WholeScene};
use crate::prefab::PrefabRef;

#[derive(Describe, Clone, Default)]
pub(super) struct Prefabs {
    /// By version. Sorted, so that prefabs load in the same order in each run.
    slots: BTreeMap<PrefabRef, Slot>,
    /// For each key, the version that a streamed scene named last, and a file in its folder.
    files: BTreeMap<PrefabRef, FilePath>,
    /// Requests whose answer must change. Kept for its memory.
    #[describe(skip)]
    answers: Vec<(Entity, Option<LoadedPrefab>)>,
    /// The requests that had no answer at the start of the last update, with their versions.
    #[describe(skip)]
    open: BTreeMap<Entity, PrefabRef>,
}

#[derive(Describe, Clone)]
struct Slot {
    progress: Progress<Resident>,
    #[describe(skip)]
    is_wanted: bool,
    #[describe(skip)]
    is_blocking: bool,
    /// Where to load it from, or why that is not known.
    #[describe(skip)]
    file: Option<Located>,
}

/// The one copy of a prefab that is in the world.
#[derive(Describe, Clone)]
struct Resident {
    entities: Vec<Entity>,
    root: Entity,
}

type Located = Result<PrefabFile, LocateError>;

#[derive(Clone)]
enum LocateError {
    Unnamed,
    Ambiguous,
}

fn version(prefab: &PrefabRef, file: &PrefabFile) -> PrefabRef {
    match file.hash == format_1_hash(prefab) {
        true => prefab.clone(),
        false => PrefabRef::new(format!("{}\0{:016x}", prefab.key(), file.hash)),
    }
}

/// The key of a version, and what follows it.
fn split(version: &PrefabRef) -> (&str, &str) {
    version.key().split_once('\0').unwrap_or((version.key(), ""))
}

/// The entries for all versions of a prefab.
fn versions<'a, T>(
    map: &'a BTreeMap<PrefabRef, T>,
    prefab: &'a PrefabRef,
) -> impl Iterator<Item = (&'a PrefabRef, &'a T)> {
    map.range((Included(prefab), Unbounded)).take_while(|(it, _)| split(it).0 == prefab.key())
}

impl StreamingState {
    /// `more_may_be_named` says that a scene's header is still on its way.
    pub fn update_prefabs(
        &mut self,
        world: &mut World,
        context: &mut Context,
        more_may_be_named: bool,
    ) {
        let mut unanswered = self.prefabs.keep_answered(world);
        let mut shared = HashMap::new();
        for (entity, prefab) in unanswered.drain(..) {
            let file = self.locate_in_own_scene(entity, &prefab, world, context).map(Ok);
            let file = file.unwrap_or_else(|| {
                let locate = || self.locate(&prefab, context);
                shared.entry(prefab.clone()).or_insert_with(locate).clone()
            });
            self.prefabs.want(entity, &prefab, file, world.has::<BlockingLoad>(entity));
        }
        self.prefabs.slots.retain(|version, slot| {
            if slot.is_wanted {
                slot.load(version, world, context, more_may_be_named);
            } else if let Some(resident) = slot.progress.loaded() {
                // A damaged save may have left any handle here.
                for &entity in &resident.entities {
                    _ = world.contains(entity) && world.despawn(entity);
                }
            }
            slot.is_wanted
        });
        self.prefabs.answer(world);
    }

    /// The prefab of the streamed scene that the requesting entity came with, or is part of.
    fn locate_in_own_scene(
        &mut self,
        entity: Entity,
        prefab: &PrefabRef,
        world: &World,
        context: &Context,
    ) -> Option<PrefabFile> {
        let section = world.try_get::<FromSection>(entity).map_or(entity, |tag| tag.section());
        let scene = world.try_get::<SceneSection>(section).map_or(entity, |section| section.scene);
        let at = self.position_of(scene)?;
        self.instances[at].prefab(prefab, context)
    }

    /// The prefab on which all scenes agree that are there, or else that of the last one to name it.
    fn locate(&mut self, prefab: &PrefabRef, context: &Context) -> Located {
        let streamed = self.instances.iter_mut().filter_map(|scene| scene.prefab(prefab, context));
        let mut found: Vec<_> = streamed.collect();
        let is_any_streamed = !found.is_empty();
        found.splice(..0, context.provided_prefabs.get(prefab).cloned());
        let mut hashes =
            found.iter().map(|file| file.hash).filter(|&it| it != format_1_hash(prefab));
        if hashes.next().is_some_and(|first| hashes.any(|other| other != first)) {
            return Err(LocateError::Ambiguous);
        }
        let named =
            versions(&self.prefabs.files, prefab).next().map(|(version, path)| PrefabFile {
                hash: u64::from_str_radix(split(version).1, 16).unwrap_or(format_1_hash(prefab)),
                source: ByteSource::File(context.store.clone(), path.given.to_path_buf()),
            });
        named.filter(|_| !is_any_streamed).or(found.pop()).ok_or(LocateError::Unnamed)
    }
}

impl Prefabs {
    /// Notes where a streamed scene's prefabs are. Those in memory were provided with the scene.
    pub fn learn(&mut self, scene: &SceneFile) {
        for (prefab, file) in scene.prefabs.iter() {
            self.forget(prefab);
            self.files
                .extend(file.source.path().map(|it| (version(prefab, file), FilePath::new(it))));
        }
    }

    /// Serves a scene's prefabs from where it has them, in every timeline.
    pub fn provide(&mut self, scene: &SceneFile, context: &mut Context) {
        for (prefab, file) in scene.prefabs.iter() {
            self.forget(prefab);
            context.provided_prefabs.insert(prefab.clone(), file.clone());
        }
    }

    /// Forgets where a prefab was. The new place may be a better one, so a failed load is tried again.
    fn forget(&mut self, prefab: &PrefabRef) {
        let named = versions(&self.files, prefab).next().map(|(version, _)| version.clone());
        named.iter().for_each(|version| _ = self.files.remove(version));
        let slots = self.slots.range_mut((Included(prefab), Unbounded));
        (slots.take_while(|(version, _)| split(version).0 == prefab.key()))
            .for_each(|(_, slot)| slot.progress.forget_failure());
    }

    pub fn loading(&self) -> usize {
        self.slots.values().filter(|slot| slot.progress.is_loading()).count()
    }

    /// Marks the copies that requests have been given, which they keep. Gives the other requests.
    fn keep_answered(&mut self, world: &mut World) -> Vec<(Entity, PrefabRef)> {
        self.slots
            .values_mut()
            .for_each(|slot| (slot.is_wanted, slot.is_blocking) = (false, false));
        self.open.clear();
        let mut unanswered = Vec::new();
        type Request<'a> = (Entity, &'a RequestPrefab, Option<&'a LoadedPrefab>);
        for (entity, RequestPrefab(prefab), given) in
            world.query_filtered::<Request, IncludeDisabled>()
        {
            let slots = self.slots.range_mut((Included(prefab), Unbounded));
            let mut slots = slots.take_while(|(version, _)| split(version).0 == prefab.key());
            match slots.find(|(_, slot)| given.is_some() && slot.answer() == given.copied()) {
                Some((_, slot)) => slot.is_wanted = true,
                None => unanswered.push((entity, prefab.clone())),
            }
        }
        unanswered
    }

    fn want(&mut self, entity: Entity, prefab: &PrefabRef, file: Located, is_blocking: bool) {
        let version = match &file {
            // What is known by its key alone stands for every version.
            _ if self.slots.contains_key(prefab) => prefab.clone(),
            Ok(file) => version(prefab, file),
            Err(_) => PrefabRef::new(format!("{}\0", prefab.key())),
        };
        let slot = self.slots.entry(version.clone()).or_insert(Slot {
            progress: Progress::Idle,
            is_wanted: false,
            is_blocking: false,
            file: None,
        });
        (slot.is_wanted, slot.file) = (true, Some(file));
        slot.is_blocking |= is_blocking;
        self.open.insert(entity, version);
    }

    fn answer(&mut self, world: &mut World) {
        type Request<'a> = (Entity, Option<&'a LoadedPrefab>);
        type Asking = (With<RequestPrefab>, IncludeDisabled);
        for (entity, given) in world.query_filtered::<Request, Asking>() {
            let Some(version) = self.open.get(&entity) else { continue };
            let answer = self.slots.get(version).and_then(Slot::answer);
            if answer != given.copied() {
                self.answers.push((entity, answer));
            }
        }
        type Withdrawn = (With<LoadedPrefab>, Without<RequestPrefab>, IncludeDisabled);
        let withdrawn = world.query_filtered::<Entity, Withdrawn>();
        self.answers.extend(withdrawn.into_iter().map(|entity| (entity, None)));
        for (entity, answer) in self.answers.drain(..) {
            match answer {
                Some(answer) => _ = world.add(entity, answer).expect("the entity is alive"),
                None => _ = world.remove::<LoadedPrefab>(entity),
            }
        }
    }

    /// The state of an entity's request, unless it has none.
    pub fn state(&self, entity: Entity, world: &World) -> Option<LoadState> {
        let RequestPrefab(prefab) = world.try_get(entity)?;
        let given = world.try_get::<LoadedPrefab>(entity).copied();
        let slots = || versions(&self.slots, prefab);
        let slot = (slots().find(|(_, slot)| given.is_some() && slot.answer() == given))
            .or_else(|| slots().find(|(version, _)| self.open.get(&entity) == Some(version)))
            .or_else(|| slots().next());
        Some(slot.map_or(LoadState::Waiting, |(_, slot)| slot.progress.state(true)))
    }
}

impl Slot {
    fn answer(&self) -> Option<LoadedPrefab> {
        self.progress.loaded().map(|resident| LoadedPrefab { root: resident.root })
    }

    fn load(
        &mut self,
        version: &PrefabRef,
        world: &mut World,
        context: &mut Context,
        may_wait: bool,
    ) {
        let file = match (&self.progress, self.file.take()) {
            (Progress::Loaded(_) | Progress::Failed(_), _) | (_, None) => return,
            (_, Some(Err(LocateError::Unnamed))) if may_wait => return,
            (_, Some(file)) => file,
        };
        let prefab = PrefabRef::new(split(version).0);
        let key = Path::new(prefab.key());
        let file = match file {
            Ok(file) => file,
            Err(why) => {
                let error = SceneErrorKind::Refused(why.text().into()).at(Some(key));
                self.progress = Progress::failed(&error);
                return context.errors.push(error);
            }
        };
        let pace = if self.is_blocking { Pace::Blocking } else { context.pace };
        let outcome = self.progress.advance(pace, &mut context.slots, key, || {
            let (prefab, types) = (prefab.clone(), context.types.clone());
            move || {
                let file = file.open(&prefab)?;
                Some(file.read_whole(&types)?).filter(WholeScene::has_root).ok_or_else(|| {
                    file.error(SceneErrorKind::corrupt("it has no root, so it is no prefab"))
                })
            }
        });
        match outcome {
            Some(Ok(whole)) => {
                let (arrivals, root) = whole.attach(world);
                let entities = arrivals.iter().collect();
                self.progress = Progress::Loaded(Resident { entities, root });
            }
            Some(Err(error)) => context.errors.push(error),
            None => {}
        }
    }
}

impl LocateError {
    fn text(&self) -> &'static str {
        match self {
            Self::Unnamed => {
                "no scene that was loaded refers to this prefab\n\
                 help: load such a scene, or pass its file to `provide_prefabs`"
            }
            Self::Ambiguous => {
                "the loaded scenes have different prefabs of this name\n\
                 help: if they should be one, bake those scenes again; if not, put the request on an \
                 entity of a streamed scene, or bake them with one `SceneSource::with_root`"
            }
        }
    }
}
