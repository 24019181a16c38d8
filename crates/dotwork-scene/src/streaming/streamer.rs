//! What loads need that is no part of the simulation, and the system that moves streaming on.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use dotwork_ecs::{Failure, Result, World};
use dotwork_math::Vec3;
use dotwork_transform::LocalToWorld;

use super::ledger::{Ledger, LedgerCell, lock};
use super::scenes::Instance;
use super::task::{Progress, Slots};
use super::{AutoLoad, Pace, PostLoadSystem, Scene, Streaming, StreamingFocus};
use crate::file::Source;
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
    pub provided_prefabs: HashMap<PrefabRef, Source>,
    pub foci: Vec<(Vec3, StreamingFocus)>,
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
            foci: Vec::new(),
            errors: Vec::new(),
        })));
    }

    pub fn find(world: &World) -> Option<Self> {
        let ledger = world.resource::<LedgerCell>().ok()?.0.clone();
        Some(Self { ledger, context: Arc::clone(&*world.resource().ok()?) })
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
    Streamer::of(world).with(|Ledger { instances, prefabs }, context| {
        context.header_slots.loading =
            instances.iter().filter(|scene| scene.header.is_loading()).count();
        context.slots.loading =
            instances.iter().map(Instance::sections_loading).sum::<usize>() + prefabs.loading();
        context.foci.clear();
        if instances.iter().any(|scene| scene.options.auto_load == AutoLoad::ByDistance) {
            let foci = world.query::<(&LocalToWorld, &StreamingFocus)>().into_iter();
            context.foci.extend(foci.map(|(place, focus)| (place.0.translation, *focus)));
        }
        instances.retain_mut(|scene| {
            let is_alive = world.has::<Scene>(scene.entity);
            match is_alive {
                true => scene.update(world, prefabs, context),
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
