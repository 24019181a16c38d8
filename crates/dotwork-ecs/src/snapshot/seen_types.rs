//! The component types that a world has seen: those that its queries name, or its entities have
//! had.

use super::Snapshot;
use super::image::Image;
use crate::component::{ComponentType, Info};
use crate::error::Error;
use crate::util::{HashSet, sort_by};
use crate::world::{World, WorldId};

/// Each update of this looks only at the archetypes and queries that are new since the last.
#[derive(Debug, Default)]
pub(super) struct SeenTypes {
    world: Option<WorldId>,
    archetypes_seen: usize,
    named_seen: usize,
    stored: HashSet<&'static Info>,
    named: Vec<ComponentType>,
}

impl SeenTypes {
    pub fn update(&mut self, world: &World) {
        if self.world != Some(world.id) {
            *self = Self { world: Some(world.id), ..Self::default() };
        }
        let archetypes = &world.storage().archetypes;
        for archetype in &archetypes[self.archetypes_seen..] {
            self.stored.extend(archetype.types.iter().copied());
        }
        self.archetypes_seen = archetypes.len();
        if self.named_seen != world.named_type_count() {
            self.named = world.named_types();
            self.named_seen = self.named.len();
        }
    }
}

impl Snapshot {
    /// The component types that its world's queries had named or its entities had ever had, sorted.
    pub fn component_types(&self) -> Vec<ComponentType> {
        let stored = self.seen_types.stored.iter().filter(|info| !info.is_hidden());
        let mut types = Vec::from_iter(stored.map(|info| info.public()));
        types.extend(&self.seen_types.named);
        sort_by(&mut types, Ord::cmp);
        types.dedup();
        types
    }
}

/// Notices when a world gains a kind of state that it did not have: a type of component, a type of
/// resource, or a system. Only then can it have become impossible to save.
#[derive(Debug, Default)]
pub struct StateWatch {
    seen_types: SeenTypes,
    counts: Option<[usize; 3]>,
}

impl StateWatch {
    /// An image without the waiting commands, if anything is new since the last call.
    pub fn image_if_new(&mut self, world: &mut World) -> Result<Option<Image>, Error> {
        self.seen_types.update(world);
        let counts =
            [self.seen_types.stored.len(), world.resources.type_count(), world.systems.added()];
        if self.counts.replace(counts) == Some(counts) {
            return Ok(None);
        }
        // This snapshot is only a check, so it must not make later resources count as inserted
        // during play.
        let stage = world.stage;
        let snapshot = world.snapshot();
        world.stage = stage;
        let snapshot = snapshot?;
        snapshot.storage.check_defaults()?;
        snapshot.export_state().map(Some)
    }
}
