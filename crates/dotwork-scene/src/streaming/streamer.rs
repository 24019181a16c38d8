//! The state of streaming in one world, and the system that moves it on.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use dotwork_ecs::{Failure, Result, World};
use dotwork_math::Vec3;
use dotwork_transform::LocalToWorld;

use super::prefabs::Prefabs;
use super::scenes::Instance;
use super::task::{Progress, Slots};
use super::{AutoLoad, Pace, PostLoadSystem, Scene, Streaming, StreamingFocus};
use crate::file::Source;
use crate::{ComponentTypes, PrefabRef, SceneError, SceneFile};

pub(super) struct Streamer {
    /// In the order of their requests, which is the order that they take turns in.
    pub instances: Vec<Instance>,
    pub prefabs: Prefabs,
    /// Scenes that are served from memory, by their keys.
    pub provided: HashMap<PathBuf, SceneFile>,
    pub context: Context,
}

/// What every load needs.
pub(super) struct Context {
    pub types: Arc<ComponentTypes>,
    pub pace: Pace,
    pub post_load: Vec<PostLoadSystem>,
    /// For sections and prefabs.
    pub slots: Slots,
    pub header_slots: Slots,
    pub prefab_sources: HashMap<PrefabRef, Source>,
    /// The prefabs whose source has been set since the last update.
    pub newly_named: Vec<PrefabRef>,
    pub foci: Vec<(Vec3, StreamingFocus)>,
    /// What has gone wrong in this update.
    pub errors: Vec<SceneError>,
}

impl Context {
    pub fn learn_prefabs(&mut self, file: &SceneFile) {
        self.prefab_sources.extend(file.prefabs.iter().cloned());
        self.newly_named.extend(file.prefabs.iter().map(|(prefab, _)| prefab.clone()));
    }
}

/// The resource. It is behind an `Arc` so that it can be used together with the world.
#[derive(Clone)]
pub(super) struct Shared(Arc<Mutex<Streamer>>);

impl Shared {
    pub fn new(settings: Streaming) -> Self {
        let context = Context {
            types: Arc::new(settings.types),
            pace: settings.pace,
            post_load: settings.post_load,
            slots: Slots::new(settings.limit),
            header_slots: Slots::new(settings.limit),
            prefab_sources: HashMap::new(),
            newly_named: Vec::new(),
            foci: Vec::new(),
            errors: Vec::new(),
        };
        let (instances, prefabs, provided) = Default::default();
        Self(Arc::new(Mutex::new(Streamer { instances, prefabs, provided, context })))
    }

    #[track_caller]
    pub fn of(world: &World) -> Self {
        match world.resource::<Self>() {
            Ok(shared) => shared.clone(),
            Err(_) => panic!(
                "this world does not stream scenes\n\
                 help: call `world.add_plugin(Streaming::new(types))` first"
            ),
        }
    }

    pub fn with<R>(&self, change: impl FnOnce(&mut Streamer) -> R) -> R {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The system that starts loads, merges those that are due, and unloads what is no longer wanted.
///
/// It runs in `Initialization`. Name it to order another system before or after it.
///
/// # Panics
/// If the world lacks the [`Streaming`] plugin.
pub fn stream_scenes(world: &mut World) -> Result {
    Shared::of(world).with(|Streamer { instances, prefabs, context, .. }| {
        context.foci.clear();
        if instances.iter().any(|scene| scene.options.auto_load == AutoLoad::ByDistance) {
            let foci = world.query::<(&LocalToWorld, &StreamingFocus)>().into_iter();
            context.foci.extend(foci.map(|(place, focus)| (place.0.translation, *focus)));
        }
        instances.retain_mut(|scene| {
            let is_alive = world.has::<Scene>(scene.entity);
            match is_alive {
                true => scene.update(world, context),
                false => scene.remove(world),
            }
            is_alive
        });
        let is_opening =
            |scene: &Instance| matches!(scene.header, Progress::Idle | Progress::Loading(_));
        prefabs.update(world, context, instances.iter().any(is_opening));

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
