//! Preparing a section in a private world, and merging it into the main one.
//!
//! All that takes time for each entity happens in [`Staged::load`], off the main thread. What is
//! left for [`Staged::merge`] is to hand out handles and to rewrite references.

use std::borrow::Cow;
use std::sync::Arc;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Shape};
use dotwork_ecs::columns::{Arrivals, LooseChunk};
use dotwork_ecs::{Entity, ErrorPolicy, IncludeDisabled, IncludePrefabs, World};

use super::PostLoadSystem;
use super::components::{FromSection, PostLoadCommands};
use super::links::{ExternalReferences, SectionLinks, placeholder_for, placeholder_target};
use super::scenes::SectionSlot;
use super::state::describe_as;
use crate::error::{SceneError, SceneErrorKind};
use crate::file::numbering::{Numbering, group_and_number, private_world};
use crate::file::read::Pooled;
use crate::file::scene_file::SceneFile;
use crate::types::ComponentTypes;

/// All that another thread needs to load a section.
pub(super) struct SectionJob {
    pub file: SceneFile,
    pub number: u32,
    /// The digest of the section 0 that is in the world.
    pub zero_digest: Option<u64>,
    pub tag: FromSection,
    pub types: Arc<ComponentTypes>,
    pub commands: Option<PostLoadCommands>,
    pub systems: Vec<PostLoadSystem>,
}

/// A section that is ready to merge. References among its entities are stored handles in group 0.
pub(super) struct Staged {
    chunks: Vec<LooseChunk>,
    /// If other sections refer to this one: the stored handle that each of the file's entities has now.
    handles: Vec<Entity>,
    digest: u64,
    external: ExternalReferences,
    pooled: Vec<Pooled>,
}

/// A file's metadata entities. Each reference in them is a placeholder, or null.
pub(super) struct Metadata {
    pub chunks: Vec<LooseChunk>,
    pub external: ExternalReferences,
}

/// A section that has merged. It resolves the others' references to it.
#[derive(Clone)]
pub(super) struct Merged {
    /// What each of the file's entities became: a stored handle that indexes `arrivals`, or if there
    /// are none, its handle in the world.
    handles: Arc<Vec<Entity>>,
    arrivals: Option<Arc<Arrivals>>,
    /// The digest of the stored section. A later process checks it before it relies on the numbers.
    digest: u64,
    /// Keeps large shared values in memory for the sections that load while this one is there.
    _pooled: Vec<Pooled>,
}

describe_as!(
    Merged,
    (u64, Vec<Entity>),
    |merged| {
        let numbers = 0..merged.handles.len() as u32;
        (merged.digest, numbers.map(|number| merged.entity(number).unwrap_or_default()).collect())
    },
    |(digest, handles)| Self {
        handles: Arc::new(handles),
        arrivals: None,
        digest,
        _pooled: Vec::new()
    }
);

impl Staged {
    pub fn load(job: SectionJob) -> Result<Self, SceneError> {
        let (file, zero_digest) = (&job.file, job.file.digest(0)?);
        let found = file.sections().binary_search_by_key(&job.number, |record| record.number);
        let own = found.ok().filter(|_| job.zero_digest.is_none_or(|zero| zero == zero_digest));
        let own = own.ok_or_else(|| file.error(rebaked_error(job.number)))?;
        let (chunks, pooled) = file.read_group(own, &job.types)?;
        let (mut world, mut leads_out) = (private_world(), false);
        let arrivals =
            world.attach_chunks(chunks, |stored, arrivals| match group_and_number(stored) {
                Some((group, number)) if group == own => arrivals.get(number).unwrap_or_default(),
                other => {
                    leads_out |= other.is_some_and(|(group, _)| group != 0);
                    placeholder_for(stored, file)
                }
            });
        file.finish_group(&mut world, &job.types, placeholder_target)?;
        process(&mut world, &job)
            .map_err(|failure| file.error(SceneErrorKind::PostLoad(failure.to_string())))?;

        // Section 0 is there for as long as any other, so references to it need not be tracked.
        let external = if leads_out {
            ExternalReferences::of(&mut world, file, 1)?
        } else {
            ExternalReferences::default()
        };
        let mut numbering = Numbering::default();
        world.chunks().for_each(|chunk| numbering.add(0, chunk));
        let mut chunks = world.detach_chunks();
        LooseChunk::map_entities(&mut chunks, &mut |entity| match placeholder_target(entity) {
            Some(_) => entity,
            None => numbering.get(entity),
        });
        let is_target = own == 0 || file.is_referred_to(own);
        let handles = is_target.then(|| arrivals.iter().map(|at| numbering.get(at)).collect());
        let (handles, digest) = (handles.unwrap_or_default(), file.digest(own)?);
        Ok(Self { chunks, handles, digest, external, pooled })
    }

    /// Merges the section at position `own`, or on an error changes nothing.
    pub fn merge(
        self,
        world: &mut World,
        sections: &[SectionSlot],
        own: usize,
    ) -> Result<Merged, SceneErrorKind> {
        SectionLinks::check(world, &sections[own], self.digest)?;
        self.external.check(world, sections)?;
        let (zero, resolved) = (sections[0].merged(), self.external.resolve(world, sections));
        let arrivals = world.attach_chunks(self.chunks, |stored, arrivals| {
            let entity = match placeholder_target(stored) {
                Some((0, number)) => zero.and_then(|zero| zero.entity(number)),
                Some(_) => resolved.get(&stored).copied(),
                None => group_and_number(stored).and_then(|(_, number)| arrivals.get(number)),
            };
            entity.unwrap_or_default()
        });
        self.external.register(world, sections, |at| arrivals.get(at));
        let arrivals = (!self.handles.is_empty()).then(|| Arc::new(arrivals));
        let (handles, digest) = (Arc::new(self.handles), self.digest);
        let merged = Merged { handles, arrivals, digest, _pooled: self.pooled };
        SectionLinks::connect(world, sections[own].entity, &merged);
        Ok(merged)
    }
}

impl Metadata {
    pub fn load(file: &SceneFile, types: &ComponentTypes) -> Result<Self, SceneError> {
        let (chunks, _) = file.read_group(file.sections().len(), types)?;
        if chunks.is_empty() {
            return Ok(Self { chunks, external: ExternalReferences::default() });
        }
        let mut world = private_world();
        world.attach_chunks(chunks, |stored, _| placeholder_for(stored, file));
        file.finish_group(&mut world, types, placeholder_target)?;
        let external = ExternalReferences::of(&mut world, file, 0)?;
        Ok(Self { chunks: world.detach_chunks(), external })
    }
}

/// The error for a section whose file is not the one that a save's other sections came from.
pub(super) fn rebaked_error(section: u32) -> SceneErrorKind {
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
        !self.handles.is_empty()
    }

    /// What the file's entity of this number became.
    pub fn entity(&self, number: u32) -> Option<Entity> {
        let stored = *self.handles.get(number as usize)?;
        self.arrivals
            .as_ref()
            .map_or(Some(stored), |arrivals| arrivals.get(group_and_number(stored)?.1))
    }
}

/// Plays the commands, runs the systems, and tags all that is then there.
fn process(world: &mut World, job: &SectionJob) -> dotwork_ecs::Result {
    world.set_error_policy(ErrorPolicy::Collect);
    if let Some(PostLoadCommands(commands)) = &job.commands {
        commands.0.lock().play(world)?;
    }
    for system in &job.systems {
        world.add_system(system())?;
    }
    if !job.systems.is_empty() {
        world.update(0.0);
    }
    if let Some(report) = world.take_reports().first() {
        return Err(dotwork_ecs::Failure::new(report));
    }
    let all = world.select::<(IncludePrefabs, IncludeDisabled)>();
    Ok(world.add_all(all, job.tag)?)
}
