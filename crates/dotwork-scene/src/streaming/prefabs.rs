//! Prefabs that are loaded while some entity requests them.

use std::collections::BTreeMap;
use std::path::Path;

use dotwork_describe::Describe;
use dotwork_ecs::{Entity, IncludeDisabled, With, Without, World};

use super::ledger::FilePath;
use super::streamer::Context;
use super::task::Progress;
use super::{BlockingLoad, LoadState, LoadedPrefab, Pace, RequestPrefab};
use crate::file::{Source, Whole};
use crate::{PrefabRef, SceneErrorKind, SceneFile};

#[derive(Describe, Clone, Default)]
pub(super) struct Prefabs {
    /// Sorted, so that prefabs load in the same order in each run.
    slots: BTreeMap<PrefabRef, Slot>,
    /// The files that the headers of streamed scenes have named. They win over provided ones.
    files: BTreeMap<PrefabRef, FilePath>,
    /// Requests whose answer must change. Kept for its memory.
    #[describe(skip)]
    answers: Vec<(Entity, Option<LoadedPrefab>)>,
}

#[derive(Describe, Clone)]
struct Slot {
    progress: Progress<Resident>,
    #[describe(skip)]
    is_wanted: bool,
    #[describe(skip)]
    is_blocking: bool,
}

/// The one copy of a prefab that is in the world.
#[derive(Describe, Clone)]
struct Resident {
    entities: Vec<Entity>,
    root: Entity,
}

impl Prefabs {
    /// Notes where a streamed scene's prefabs are. Those in memory were provided with the scene.
    pub fn learn(&mut self, file: &SceneFile) {
        for (prefab, source) in file.prefabs.iter() {
            self.relocate(prefab, source.path());
        }
    }

    /// Serves a scene's prefabs from where it has them, in every timeline.
    pub fn provide(&mut self, file: &SceneFile, context: &mut Context) {
        context.provided_prefabs.extend(file.prefabs.iter().cloned());
        file.prefabs.iter().for_each(|(prefab, _)| self.relocate(prefab, None));
    }

    /// The new place may be a better one, so a load that failed is tried again.
    fn relocate(&mut self, prefab: &PrefabRef, path: Option<&Path>) {
        match path {
            Some(path) => self.files.insert(prefab.clone(), FilePath::new(path)),
            None => self.files.remove(prefab),
        };
        if let Some(slot) = self.slots.get_mut(prefab) {
            slot.progress.forget_failure();
        }
    }

    pub fn loading(&self) -> usize {
        self.slots.values().filter(|slot| slot.progress.is_loading()).count()
    }

    /// `more_may_be_named` says that a scene's header is still on its way.
    pub fn update(&mut self, world: &mut World, context: &mut Context, more_may_be_named: bool) {
        self.slots
            .values_mut()
            .for_each(|slot| (slot.is_wanted, slot.is_blocking) = (false, false));
        let requests =
            world.query_filtered::<(&RequestPrefab, Option<&BlockingLoad>), IncludeDisabled>();
        for (RequestPrefab(prefab), blocking) in requests {
            if !self.slots.contains_key(prefab) {
                let slot = Slot { progress: Progress::Idle, is_wanted: true, is_blocking: false };
                self.slots.insert(prefab.clone(), slot);
            }
            let slot = self.slots.get_mut(prefab).expect("it was just put there");
            slot.is_wanted = true;
            slot.is_blocking |= blocking.is_some();
        }
        self.slots.retain(|prefab, slot| {
            if slot.is_wanted {
                slot.load(prefab, self.files.get(prefab), world, context, more_may_be_named);
            } else if let Some(resident) = slot.progress.loaded() {
                resident.entities.iter().for_each(|&entity| _ = world.despawn(entity));
            }
            slot.is_wanted
        });
        self.answer(world);
    }

    fn answer(&mut self, world: &mut World) {
        type Request<'a> = (Entity, &'a RequestPrefab, Option<&'a LoadedPrefab>);
        for (entity, request, given) in world.query_filtered::<Request, IncludeDisabled>() {
            let loaded = self.slots.get(&request.0).and_then(|slot| slot.progress.loaded());
            let answer = loaded.map(|resident| LoadedPrefab { root: resident.root });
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

    pub fn state(&self, prefab: &PrefabRef) -> LoadState {
        self.slots.get(prefab).map_or(LoadState::Waiting, |slot| slot.progress.state(true))
    }
}

impl Slot {
    fn load(
        &mut self,
        prefab: &PrefabRef,
        file: Option<&FilePath>,
        world: &mut World,
        context: &mut Context,
        may_wait: bool,
    ) {
        if matches!(self.progress, Progress::Loaded(_) | Progress::Failed(_)) {
            return;
        }
        let named = file.map(|file| Source::Path(file.given.to_path_buf()));
        let Some(source) = named.or_else(|| context.provided_prefabs.get(prefab).cloned()) else {
            if !may_wait {
                let why = "no scene that was loaded refers to this prefab\n\
                           help: load such a scene, or pass its file to `provide_prefabs`";
                let error = SceneErrorKind::Refused(why.into()).at(Some(Path::new(prefab.key())));
                self.progress = Progress::failed(&error);
                context.errors.push(error);
            }
            return;
        };
        let pace = if self.is_blocking { Pace::Blocking } else { context.pace };
        let path = source.path().unwrap_or(Path::new(prefab.key()));
        let outcome = self.progress.advance(pace, &mut context.slots, path, || {
            let (source, types) = (source.clone(), context.types.clone());
            move || {
                let file = SceneFile::from_source(source)?;
                Some(file.read_whole(&types)?).filter(Whole::has_root).ok_or_else(|| {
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
