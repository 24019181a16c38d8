//! What loads need that is no part of the simulation, and the system that moves streaming on.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use dotwork_ecs::{Failure, Result, World};
use dotwork_math::Vec3;
use dotwork_transform::LocalToWorld;

use super::agenda::SceneAgenda;
use super::ledger::{Ledger, LedgerCell, lock};
use super::scenes::Instance;
use super::task::Slots;
use super::{AutoLoad, Pace, PostLoadSystem, Scene, Streaming, StreamingFocus};
use crate::file::PrefabFile;
use crate::{ComponentTypes, PrefabRef, SceneError, SceneFile};

/// The program's settings, and scratch space. A restore leaves it alone.
pub(super) struct Context {
    pub types: Arc<ComponentTypes>,
    pub pace: Pace,
    pub post_load: Vec<PostLoadSystem>,
    /// For sections and prefabs.
    pub slots: Slots,
    pub header_slots: Slots,
    /// Scenes that are served from memory, by their keys.
    pub provided_scenes: HashMap<Arc<Path>, SceneFile>,
    pub provided_prefabs: HashMap<PrefabRef, PrefabFile>,
    /// The files that instances have open, by their keys. Instances that share one share its blobs.
    pub open_scenes: HashMap<Arc<Path>, SceneFile>,
    pub foci: Vec<(Vec3, StreamingFocus)>,
    /// Whether content has been destroyed in this update. Requests may have gone with it.
    pub has_unloaded: bool,
    /// What has gone wrong in this update.
    pub errors: Vec<SceneError>,
}

/// Both of streaming's resources, apart from the world so that they can be used together with it.
pub(super) struct Streamer {
    ledger: Arc<Mutex<Ledger>>,
    context: Arc<Mutex<Context>>,
}

impl Streamer {
    pub fn install(settings: Streaming, world: &mut World) {
        world.insert_resource(LedgerCell::default());
        world.insert_left_out_resource(Arc::new(Mutex::new(Context {
            types: Arc::new(settings.types),
            pace: settings.pace,
            post_load: settings.post_load,
            slots: Slots::new(settings.limit),
            header_slots: Slots::new(settings.limit),
            provided_scenes: HashMap::new(),
            provided_prefabs: HashMap::new(),
            open_scenes: HashMap::new(),
            foci: Vec::new(),
            has_unloaded: false,
            errors: Vec::new(),
        })));
    }

    pub fn find(world: &World) -> Option<Self> {
        let ledger = world.resource::<LedgerCell>().ok()?.0.clone();
        Some(Self { ledger, context: Arc::clone(world.resource().ok()?) })
    }

    #[track_caller]
    pub fn of(world: &World) -> Self {
        Self::find(world).expect(
            "this world does not stream scenes\n\
             help: call `world.add_plugin(Streaming::new(types))` first",
        )
    }

    pub fn with<R>(&self, change: impl FnOnce(&mut Ledger, &mut Context) -> R) -> R {
        change(&mut lock(&self.ledger), &mut lock(&self.context))
    }
}

/// The system that starts loads, merges those that are due, and unloads what is no longer wanted.
///
/// It runs in `Initialization`. Name it to order another system before or after it.
///
/// # Errors
/// Each load that failed in this update, once.
///
/// # Panics
/// If the world lacks the [`Streaming`] plugin.
pub fn stream_scenes(world: &mut World) -> Result {
    Streamer::of(world).with(|ledger, context| {
        let mut agenda = match ledger.agenda.0.take().filter(|agenda| agenda.is_current(world)) {
            Some(agenda) => follow_agenda(agenda, ledger, world, context),
            None => review_all(ledger, world, context),
        };
        agenda.end_update(world);
        let is_opening = !agenda.waiting_headers.is_empty()
            || agenda.due.iter().any(|&at| ledger.instances[at].header.is_loading());
        ledger.agenda.0 = (!std::mem::take(&mut context.has_unloaded)).then_some(agenda);
        ledger.update_prefabs(world, context, is_opening);

        let mut errors = std::mem::take(&mut context.errors);
        match errors.len() {
            0 => Ok(()),
            1 => Err(errors.remove(0).into()),
            _ => Err(Failure::new(
                Vec::from_iter(errors.iter().map(SceneError::to_string)).join("\n"),
            )),
        }
    })
}

/// Updates every instance, and removes those whose scene entity is gone.
fn review_all(ledger: &mut Ledger, world: &mut World, context: &mut Context) -> SceneAgenda {
    let Ledger { instances, prefabs, index, .. } = ledger;
    instances.iter_mut().for_each(|scene| scene.agenda.0 = None);
    context.begin_update(instances.iter(), prefabs.loading(), world);
    context.open_scenes.clear();
    let (mut agenda, mut kept) = (SceneAgenda::default(), 0);
    instances.retain_mut(|scene| {
        if !world.has::<Scene>(scene.entity) {
            scene.remove(world);
            (index.0, context.has_unloaded) = (None, true);
            return false;
        }
        scene.share_file(context);
        scene.update(world, prefabs, context);
        agenda.note(kept, scene);
        kept += 1;
        true
    });
    agenda
}

/// Updates the instances that have something to do.
fn follow_agenda(
    mut agenda: SceneAgenda,
    Ledger { instances, prefabs, .. }: &mut Ledger,
    world: &mut World,
    context: &mut Context,
) -> SceneAgenda {
    context.begin_update(agenda.due.iter().map(|&at| &instances[at]), prefabs.loading(), world);
    let mut from = 0;
    loop {
        let [header, section] =
            [&context.header_slots, &context.slots].map(|it| it.has_room(context.pace));
        let Some(at) = agenda.next(from, header, section) else { return agenda };
        instances[at].update(world, prefabs, context);
        agenda.note(at, &instances[at]);
        from = at + 1;
    }
}

impl Context {
    /// Counts the loads under way and finds the foci. `active` has each instance that needs either.
    fn begin_update<'a>(
        &mut self,
        active: impl Iterator<Item = &'a Instance>,
        prefabs_loading: usize,
        world: &mut World,
    ) {
        (self.header_slots.loading, self.slots.loading) = (0, prefabs_loading);
        let mut needs_foci = false;
        for scene in active {
            self.header_slots.loading += usize::from(scene.header.is_loading());
            self.slots.loading += scene.sections_loading();
            needs_foci |= scene.options.auto_load == AutoLoad::ByDistance;
        }
        self.foci.clear();
        if needs_foci {
            let foci = world.query::<(&LocalToWorld, &StreamingFocus)>().into_iter();
            self.foci.extend(foci.map(|(place, focus)| (place.0.translation, *focus)));
        }
    }
}
