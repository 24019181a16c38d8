//! Prefabs that are loaded while some entity requests them.

use std::collections::BTreeMap;
use std::path::Path;

use dotwork_ecs::columns::Arrivals;
use dotwork_ecs::{Entity, IncludeDisabled, With, Without, World};

use super::streamer::Context;
use super::task::Progress;
use super::{BlockingLoad, LoadState, LoadedPrefab, Pace, RequestPrefab};
use crate::file::Whole;
use crate::{PrefabRef, SceneErrorKind, SceneFile};

#[derive(Default)]
pub(super) struct Prefabs {
    /// Sorted, so that prefabs load in the same order in each run.
    slots: BTreeMap<PrefabRef, Slot>,
    /// Requests whose answer must change. Kept for its memory.
    answers: Vec<(Entity, Option<LoadedPrefab>)>,
}

struct Slot {
    progress: Progress<Whole, (Arrivals, Entity)>,
    is_wanted: bool,
    is_blocking: bool,
}

impl Prefabs {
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
        // A scene that names a prefab may know a better place for it.
        for prefab in context.newly_named.drain(..) {
            self.slots.entry(prefab).and_modify(|slot| slot.progress.forget_failure());
        }
        self.slots.retain(|prefab, slot| {
            if slot.is_wanted {
                slot.load(prefab, world, context, more_may_be_named);
            } else if let Some((entities, _)) = slot.progress.loaded() {
                entities.iter().for_each(|entity| _ = world.despawn(entity));
            }
            slot.is_wanted
        });
        self.answer(world);
    }

    fn answer(&mut self, world: &mut World) {
        type Request<'a> = (Entity, &'a RequestPrefab, Option<&'a LoadedPrefab>);
        for (entity, request, given) in world.query_filtered::<Request, IncludeDisabled>() {
            let loaded = self.slots.get(&request.0).and_then(|slot| slot.progress.loaded());
            let answer = loaded.map(|&(_, root)| LoadedPrefab { root });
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
        world: &mut World,
        context: &mut Context,
        may_wait: bool,
    ) {
        let Some(source) = context.prefab_sources.get(prefab) else {
            if !may_wait && matches!(self.progress, Progress::Idle) {
                let why = "no scene that was loaded refers to this prefab\n\
                           help: load such a scene, or pass its file to `provide_prefabs`";
                let error = SceneErrorKind::Refused(why.into()).at(Some(Path::new(prefab.key())));
                self.progress = Progress::Failed(error.clone());
                context.errors.push(error);
            }
            return;
        };
        let pace = if self.is_blocking { Pace::Blocking } else { context.pace };
        let outcome = self.progress.advance(pace, || {
            context.slots.start(pace, source.path().unwrap_or(Path::new(prefab.key())), || {
                let (source, types) = (source.clone(), context.types.clone());
                move || {
                    let file = SceneFile::from_source(source)?;
                    Some(file.read_whole(&types)?).filter(Whole::has_root).ok_or_else(|| {
                        file.error(SceneErrorKind::corrupt("it has no root, so it is no prefab"))
                    })
                }
            })
        });
        match outcome {
            Some(Ok(whole)) => self.progress = Progress::Loaded(whole.attach(world)),
            Some(Err(error)) => context.errors.push(error),
            None => {}
        }
    }
}
