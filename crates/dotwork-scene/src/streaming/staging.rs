//! A section's way through its private world and into the main one.
//!
//! All that takes time for each entity happens in [`Staged::load`], off the main thread. What is
//! left for [`Staged::merge`] is to hand out handles and to rewrite references.

use std::borrow::Cow;
use std::sync::Arc;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Shape};
use dotwork_ecs::columns::{Arrivals, LooseChunk};
use dotwork_ecs::{Entity, ErrorPolicy, IncludeDisabled, IncludePrefabs, World};
use dotwork_jobs::Pool;

use super::ledger::describe_as;
use super::{FromSection, PostLoadCommands, PostLoadSystem};
use crate::file::{Numbering, place, place_of};
use crate::{ComponentTypes, SceneError, SceneErrorKind, SceneFile};

/// The group that marks a reference to section 0 from another. No new world has such a generation.
const SECTION_ZERO: usize = Entity::MAX_GENERATION as usize - 1;

/// What a load needs, for another thread.
pub(super) struct Order {
    pub file: SceneFile,
    pub number: u32,
    /// That of the section 0 which is in the world.
    pub zero_digest: Option<u64>,
    pub tag: FromSection,
    pub types: Arc<ComponentTypes>,
    pub commands: Option<PostLoadCommands>,
    pub systems: Vec<PostLoadSystem>,
}

/// A section that is ready to merge. References among its entities are places in group 0.
pub(super) struct Staged {
    chunks: Vec<LooseChunk>,
    /// For section 0: the place that each of the file's entities has now.
    places: Vec<Entity>,
    digest: u64,
}

/// A section that has merged. That of section 0 resolves the others' references to it.
#[derive(Clone)]
pub(super) struct Merged {
    /// What each of the file's entities became: a place among `arrivals`, or with none, a handle.
    places: Arc<Vec<Entity>>,
    arrivals: Option<Arc<Arrivals>>,
    /// Of the file's section 0, by which a later process tells that the numbers still hold.
    digest: u64,
}

describe_as!(
    Merged,
    (u64, Vec<Entity>),
    |merged| {
        let numbers = 0..merged.places.len() as u32;
        (merged.digest, numbers.map(|number| merged.entity(number).unwrap_or_default()).collect())
    },
    |(digest, handles)| Self { places: Arc::new(handles), arrivals: None, digest }
);

impl Staged {
    pub fn load(order: Order) -> Result<Self, SceneError> {
        let digest = order.file.section_zero_digest()?;
        let found = order.file.sections().iter().position(|record| record.number == order.number);
        let Some(own) = found.filter(|_| order.zero_digest.is_none_or(|zero| zero == digest))
        else {
            return Err(order.file.error(SceneErrorKind::Refused(format!(
                "section {} cannot join what a save holds of this scene, which has been baked \
                 anew\nhelp: despawn the scene entity, and load the scene again",
                order.number
            ))));
        };
        let chunks = order.file.read_group(own, &order.types)?;
        // The pool's threads belong to the frame.
        let mut world = World::with_pool(Pool::new(1));
        let arrivals = world.attach_chunks(chunks, |stored, arrivals| match place_of(stored) {
            Some((group, number)) if group == own => arrivals.get(number).unwrap_or_default(),
            Some((0, number)) => place(SECTION_ZERO, number),
            _ => Entity::NULL,
        });
        process(&mut world, &order)
            .map_err(|failure| order.file.error(SceneErrorKind::PostLoad(failure.to_string())))?;

        let mut numbering = Numbering::default();
        world.chunks().for_each(|chunk| numbering.add(0, chunk));
        let mut chunks = world.detach_chunks();
        LooseChunk::map_entities(&mut chunks, &mut |entity| match place_of(entity) {
            Some((SECTION_ZERO, _)) => entity,
            _ => numbering.get(entity),
        });
        let places = (own == 0).then(|| arrivals.iter().map(|at| numbering.get(at)).collect());
        Ok(Self { chunks, places: places.unwrap_or_default(), digest })
    }

    pub fn merge(self, world: &mut World, zero: Option<&Merged>) -> Merged {
        let arrivals = world.attach_chunks(self.chunks, |place, arrivals| {
            let entity = match place_of(place) {
                Some((SECTION_ZERO, number)) => zero.and_then(|zero| zero.entity(number)),
                Some((_, number)) => arrivals.get(number),
                None => None,
            };
            entity.unwrap_or_default()
        });
        let arrivals = (!self.places.is_empty()).then(|| Arc::new(arrivals));
        Merged { places: Arc::new(self.places), arrivals, digest: self.digest }
    }
}

impl Merged {
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// What the file's entity of this number became.
    fn entity(&self, number: u32) -> Option<Entity> {
        let place = *self.places.get(number as usize)?;
        self.arrivals.as_ref().map_or(Some(place), |arrivals| arrivals.get(place_of(place)?.1))
    }
}

/// Plays the commands, runs the systems, and tags all that is then there.
fn process(world: &mut World, order: &Order) -> dotwork_ecs::Result {
    world.set_error_policy(ErrorPolicy::Collect);
    if let Some(PostLoadCommands(commands)) = &order.commands {
        commands.0.lock().play(world)?;
    }
    for system in &order.systems {
        world.add_system(system())?;
    }
    if !order.systems.is_empty() {
        world.update(0.0);
    }
    if let Some(report) = world.take_reports().first() {
        return Err(dotwork_ecs::Failure::new(report));
    }
    let all = world.select::<(IncludePrefabs, IncludeDisabled)>();
    Ok(world.add_all(all, order.tag)?)
}
