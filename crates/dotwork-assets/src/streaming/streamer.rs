//! The settings and caches of streaming, which snapshots leave out, and the system that runs it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use dotwork_app::files::FileStore;
use dotwork_ecs::{Failure, Result, World};
use dotwork_math::Vec3;
use dotwork_transform::LocalToWorld;

use super::components::{Scene, StreamingFocus};
use super::requests::AutoLoad;
use super::scenes::Instance;
use super::state::{SharedState, StreamingState};
use super::task::Slots;
use super::worklist::{RequestLog, SceneWorklist};
use super::{Pace, PostLoadSystem, Streaming};
use crate::error::SceneError;
use crate::file::prefab_files::PrefabFile;
use crate::file::scene_file::SceneFile;
use crate::prefab::PrefabRef;
use crate::sync::lock;
use crate::types::ComponentTypes;

/// The program's settings, and scratch space. A restore leaves it alone.
pub(super) struct Context {
    pub types: Arc<ComponentTypes>,
    pub store: Arc<dyn FileStore>,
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
    pub requests: RequestLog,
    /// What has gone wrong in this update.
    pub errors: Vec<SceneError>,
}

/// Handles to both of streaming's resources, which can be used while the world is borrowed.
pub(super) struct Streamer {
    state: Arc<Mutex<StreamingState>>,
    context: Arc<Mutex<Context>>,
}

impl Streamer {
    pub fn install(settings: Streaming, world: &mut World) {
        world.insert_resource(SharedState::default());
        world.insert_left_out_resource(Arc::new(Mutex::new(Context {
            types: Arc::new(settings.types),
            store: settings.store,
            pace: settings.pace,
            post_load: settings.post_load,
            slots: Slots::new(settings.limit),
            header_slots: Slots::new(settings.limit),
            provided_scenes: HashMap::new(),
            provided_prefabs: HashMap::new(),
            open_scenes: HashMap::new(),
            foci: Vec::new(),
            requests: RequestLog::default(),
            errors: Vec::new(),
        })));
    }

    pub fn find(world: &World) -> Option<Self> {
        let state = world.resource::<SharedState>().ok()?.0.clone();
        Some(Self { state, context: Arc::clone(world.resource().ok()?) })
    }

    #[track_caller]
    pub fn of(world: &World) -> Self {
        Self::find(world).expect(
            "this world does not stream scenes\n\
             help: call `world.add_plugin(Streaming::new(types))` first",
        )
    }

    pub fn with<R>(&self, change: impl FnOnce(&mut StreamingState, &mut Context) -> R) -> R {
        change(&mut lock(&self.state), &mut lock(&self.context))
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
    Streamer::of(world).with(|state, context| {
        state.follow_requests(&mut context.requests, world);
        let worklist = match state.worklist.0.take() {
            Some(worklist) => update_listed(worklist, state, world, context),
            None => update_all(state, world, context),
        };
        let is_opening = !worklist.waiting_headers.is_empty()
            || worklist.due.iter().any(|&at| state.instances[at].header.is_loading());
        state.worklist.0 = Some(worklist);
        state.update_prefabs(world, context, is_opening);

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
fn update_all(
    state: &mut StreamingState,
    world: &mut World,
    context: &mut Context,
) -> SceneWorklist {
    let StreamingState { instances, prefabs, index, .. } = state;
    instances.iter_mut().for_each(|scene| scene.worklist.0 = None);
    context.begin_update(instances.iter(), prefabs.loading(), world);
    context.open_scenes.clear();
    let (mut worklist, mut kept) = (SceneWorklist::default(), 0);
    instances.retain_mut(|scene| {
        if !world.has::<Scene>(scene.entity) {
            scene.remove(world);
            index.0 = None;
            return false;
        }
        scene.share_file(context);
        scene.update(world, prefabs, context);
        worklist.note(kept, scene);
        kept += 1;
        true
    });
    worklist
}

/// Updates the instances that have something to do.
fn update_listed(
    mut worklist: SceneWorklist,
    StreamingState { instances, prefabs, .. }: &mut StreamingState,
    world: &mut World,
    context: &mut Context,
) -> SceneWorklist {
    context.begin_update(worklist.due.iter().map(|&at| &instances[at]), prefabs.loading(), world);
    let mut from = 0;
    loop {
        let [header, section] =
            [&context.header_slots, &context.slots].map(|it| it.has_room(context.pace));
        let Some(at) = worklist.next(from, header, section) else { return worklist };
        instances[at].update(world, prefabs, context);
        worklist.note(at, &instances[at]);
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
