//! A section's way through its private world and into the main one.
//!
//! All that takes time for each entity happens in [`Staged::load`], off the main thread. What is
//! left for [`Staged::merge`] is to hand out handles and to rewrite references.

use std::borrow::Cow;
use std::sync::Arc;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Shape};
use dotwork_ecs::columns::{Arrivals, LooseChunk};
use dotwork_ecs::{Entity, ErrorPolicy, IncludeDisabled, IncludePrefabs, World};

use super::ledger::describe_as;
use super::links::{Outward, SectionLinks, mark_for, marked};
use super::scenes::SectionSlot;
use super::{FromSection, PostLoadCommands, PostLoadSystem};
use crate::file::{Numbering, Pooled, place_of, private_world};
use crate::{ComponentTypes, SceneError, SceneErrorKind, SceneFile};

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
    /// If other sections refer to this one: the place that each of the file's entities has now.
    places: Vec<Entity>,
    digest: u64,
    outward: Outward,
    pooled: Vec<Pooled>,
}

/// A file's metadata entities. Each reference in them is a mark, or null.
pub(super) struct Metadata {
    pub chunks: Vec<LooseChunk>,
    pub outward: Outward,
}

/// A section that has merged. It resolves the others' references to it.
#[derive(Clone)]
pub(super) struct Merged {
    /// What each of the file's entities became: a place among `arrivals`, or with none, a handle.
    places: Arc<Vec<Entity>>,
    arrivals: Option<Arc<Arrivals>>,
    /// Of the section in the file, by which a later process tells that the numbers still hold.
    digest: u64,
    /// Held for the sections that load while this one is there.
    _pooled: Vec<Pooled>,
}

describe_as!(
    Merged,
    (u64, Vec<Entity>),
    |merged| {
        let numbers = 0..merged.places.len() as u32;
        (merged.digest, numbers.map(|number| merged.entity(number).unwrap_or_default()).collect())
    },
    |(digest, handles)| Self {
        places: Arc::new(handles),
        arrivals: None,
        digest,
        _pooled: Vec::new()
    }
);

impl Staged {
    pub fn load(order: Order) -> Result<Self, SceneError> {
        let (file, zero_digest) = (&order.file, order.file.digest(0)?);
        let found = file.sections().binary_search_by_key(&order.number, |record| record.number);
        let own = found.ok().filter(|_| order.zero_digest.is_none_or(|zero| zero == zero_digest));
        let own = own.ok_or_else(|| file.error(baked_anew(order.number)))?;
        let (chunks, pooled) = file.read_group(own, &order.types)?;
        let (mut world, mut leads_out) = (private_world(), false);
        let arrivals = world.attach_chunks(chunks, |stored, arrivals| match place_of(stored) {
            Some((group, number)) if group == own => arrivals.get(number).unwrap_or_default(),
            other => {
                leads_out |= other.is_some_and(|(group, _)| group != 0);
                mark_for(stored, file)
            }
        });
        file.upgrade_group(&mut world, &order.types, marked)?;
        process(&mut world, &order)
            .map_err(|failure| file.error(SceneErrorKind::PostLoad(failure.to_string())))?;

        // Section 0 is there for as long as any other, so references to it need no upkeep.
        let outward =
            if leads_out { Outward::of(&mut world, file, 1)? } else { Outward::default() };
        let mut numbering = Numbering::default();
        world.chunks().for_each(|chunk| numbering.add(0, chunk));
        let mut chunks = world.detach_chunks();
        LooseChunk::map_entities(&mut chunks, &mut |entity| match marked(entity) {
            Some(_) => entity,
            None => numbering.get(entity),
        });
        let is_target = own == 0 || file.is_referred_to(own);
        let places = is_target.then(|| arrivals.iter().map(|at| numbering.get(at)).collect());
        let (places, digest) = (places.unwrap_or_default(), file.digest(own)?);
        Ok(Self { chunks, places, digest, outward, pooled })
    }

    /// Merges the section at position `own`, or on an error changes nothing.
    pub fn merge(
        self,
        world: &mut World,
        sections: &[SectionSlot],
        own: usize,
    ) -> Result<Merged, SceneErrorKind> {
        SectionLinks::check(world, &sections[own], self.digest)?;
        self.outward.check(world, sections)?;
        let (zero, resolved) = (sections[0].merged(), self.outward.resolve(world, sections));
        let arrivals = world.attach_chunks(self.chunks, |place, arrivals| {
            let entity = match marked(place) {
                Some((0, number)) => zero.and_then(|zero| zero.entity(number)),
                Some(_) => resolved.get(&place).copied(),
                None => place_of(place).and_then(|(_, number)| arrivals.get(number)),
            };
            entity.unwrap_or_default()
        });
        self.outward.register(world, sections, |at| arrivals.get(at));
        let arrivals = (!self.places.is_empty()).then(|| Arc::new(arrivals));
        let (places, digest) = (Arc::new(self.places), self.digest);
        let merged = Merged { places, arrivals, digest, _pooled: self.pooled };
        SectionLinks::connect(world, sections[own].entity, &merged);
        Ok(merged)
    }
}

impl Metadata {
    pub fn load(file: &SceneFile, types: &ComponentTypes) -> Result<Self, SceneError> {
        let (chunks, _) = file.read_group(file.sections().len(), types)?;
        if chunks.is_empty() {
            return Ok(Self { chunks, outward: Outward::default() });
        }
        let mut world = private_world();
        world.attach_chunks(chunks, |stored, _| mark_for(stored, file));
        file.upgrade_group(&mut world, types, marked)?;
        let outward = Outward::of(&mut world, file, 0)?;
        Ok(Self { chunks: world.detach_chunks(), outward })
    }
}

/// The error for a section whose file is not the one that a save's other sections came from.
pub(super) fn baked_anew(section: u32) -> SceneErrorKind {
    SceneErrorKind::Refused(format!(
        "section {section} cannot join what a save holds of this scene, which has been baked \
         anew\nhelp: despawn the scene entity, and load the scene again"
    ))
}

impl Merged {
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// Whether it knows what the file's entities became.
    pub fn has_numbers(&self) -> bool {
        !self.places.is_empty()
    }

    /// What the file's entity of this number became.
    pub fn entity(&self, number: u32) -> Option<Entity> {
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
