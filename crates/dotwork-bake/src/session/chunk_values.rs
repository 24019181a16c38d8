//! Keeping the values of chunk components while their entities move.
//!
//! A chunk component belongs to its chunk, so an entity that gains or loses a type leaves the value
//! behind, and two entities in one chunk overwrite each other's. A bake does both all the time. So
//! it copies each distinct value aside, and gives the entities a shared [`ValueGroup`] that names their
//! copies. That keeps them in chunks of their own, into which the values are then put back.

use dotwork_describe::Encoder;
use dotwork_ecs::{ChunkRef, Component, ComponentType, Entity, Error, World};
use foldhash::HashMap;

use crate::authoring::fingerprint::Digest;

/// The index of an entity's chunk values in a [`ChunkValues`].
#[derive(Component, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[component(shared, baking_only)]
#[describe(name = "ChunkValueGroup")]
pub(crate) struct ValueGroup(u32);

/// One value that has been copied aside.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SavedValue {
    component: ComponentType,
    hash: Option<u64>,
    holder: Entity,
}

/// The copies of one world's chunk values. Its maps are never iterated.
#[derive(Default)]
pub(crate) struct ChunkValues {
    /// Has one entity for each copy.
    holders: World,
    by_hash: HashMap<(ComponentType, u64), SavedValue>,
    groups: Vec<Vec<SavedValue>>,
    by_values: HashMap<Vec<SavedValue>, ValueGroup>,
    defaults: HashMap<ComponentType, Option<u64>>,
}

impl ChunkValues {
    /// Puts an entity in the group of the values that it now sees, for the types that `is_new`
    /// accepts, and of those that it had for the others. Call [`restore`](Self::restore) afterwards.
    pub(crate) fn note(
        &mut self,
        world: &mut World,
        entity: Entity,
        is_new: impl Fn(ComponentType) -> bool,
    ) -> Result<(), Error> {
        let group = self.group_for(world, world.chunk_of(entity)?, |_, ty| is_new(ty))?;
        world.add(entity, group).map(drop)
    }

    /// Records the chunk values that were written since the version `before`, and restores those that
    /// entities lost by moving to another chunk.
    pub(crate) fn follow(&mut self, world: &mut World, before: u64) -> Result<(), Error> {
        self.regroup(world, |this, chunk, ty| {
            // A chunk that was made for entities that moved starts with the default.
            chunk.order_version() <= before || value_hash(chunk, ty) != this.default_hash(ty)
        })
    }

    /// Merges the groups that differed only in types that their entities have lost.
    pub(crate) fn forget_removed(&mut self, world: &mut World) -> Result<(), Error> {
        self.regroup(world, |_, _, _| false)
    }

    /// Gives each chunk the values of its group.
    pub(crate) fn restore(&self, world: &mut World) -> Result<(), Error> {
        if self.groups.is_empty() {
            return Ok(());
        }
        let mut lost = Vec::new();
        for chunk in world.chunks() {
            let is_lost = |copy: &&SavedValue| {
                chunk.types().any(|own| own == copy.component)
                    && (copy.hash.is_none() || value_hash(chunk, copy.component) != copy.hash)
            };
            lost.extend(
                self.values_of(chunk).iter().filter(is_lost).map(|it| (chunk.entities()[0], it)),
            );
        }
        lost.into_iter().try_for_each(|(entity, copy)| {
            world.copy_component_from(
                entity,
                &self.holders,
                copy.holder,
                copy.component,
                &mut |same| same,
            )
        })
    }

    fn regroup(
        &mut self,
        world: &mut World,
        is_new: impl Fn(&mut Self, ChunkRef, ComponentType) -> bool,
    ) -> Result<(), Error> {
        let mut moves = Vec::new();
        for chunk in world
            .chunks()
            .filter(|&chunk| chunk.get::<ValueGroup>().is_some() || has_chunk_values(chunk))
        {
            if !chunk.is_remnant() {
                let group = self.group_for(world, chunk, |this, ty| is_new(this, chunk, ty))?;
                let group = has_chunk_values(chunk).then_some(group);
                if chunk.get::<ValueGroup>() != group.as_ref() {
                    moves.extend(chunk.entities().iter().map(|&entity| (entity, group)));
                }
            }
        }
        for (entity, group) in moves {
            match group {
                Some(group) => _ = world.add(entity, group)?,
                None => _ = world.remove::<ValueGroup>(entity),
            }
        }
        self.restore(world)
    }

    fn values_of(&self, chunk: ChunkRef) -> &[SavedValue] {
        chunk
            .get::<ValueGroup>()
            .and_then(|group| self.groups.get(group.0 as usize))
            .map_or(&[], |it| it)
    }

    fn group_for(
        &mut self,
        world: &World,
        chunk: ChunkRef,
        mut is_new: impl FnMut(&mut Self, ComponentType) -> bool,
    ) -> Result<ValueGroup, Error> {
        let mut values = Vec::new();
        for ty in chunk.types().filter(|ty| ty.is_per_chunk()) {
            let old = self.values_of(chunk).iter().find(|old| old.component == ty).copied();
            values.push(match old.filter(|_| !is_new(self, ty)) {
                Some(old) => old,
                None => self.copy(world, chunk, ty)?,
            });
        }
        Ok(*self.by_values.entry(values).or_insert_with_key(|values| {
            self.groups.push(values.clone());
            ValueGroup(self.groups.len() as u32 - 1)
        }))
    }

    /// Copies a chunk's value aside, unless an equal one is there. A value with no hash is always copied.
    fn copy(
        &mut self,
        world: &World,
        chunk: ChunkRef,
        component: ComponentType,
    ) -> Result<SavedValue, Error> {
        let hash = value_hash(chunk, component);
        if let Some(&known) = hash.and_then(|hash| self.by_hash.get(&(component, hash))) {
            return Ok(known);
        }
        // A shared value of its own gives the holder a chunk of its own.
        let holder = self.holders.spawn(ValueGroup(self.holders.entity_count() as u32));
        self.holders.copy_component_from(
            holder,
            world,
            chunk.entities()[0],
            component,
            &mut |same| same,
        )?;
        let copy = SavedValue { component, hash, holder };
        self.by_hash.extend(hash.map(|hash| ((component, hash), copy)));
        Ok(copy)
    }

    fn default_hash(&mut self, ty: ComponentType) -> Option<u64> {
        *self.defaults.entry(ty).or_insert_with(|| {
            let entity = self.holders.spawn(());
            self.holders.add_default(entity, [ty]).ok()?;
            value_hash(self.holders.chunk_of(entity).ok()?, ty)
        })
    }
}

pub(crate) fn has_chunk_values(chunk: ChunkRef) -> bool {
    chunk.types().any(ComponentType::is_per_chunk)
}

/// A hash of all that a chunk has of a type, enabled bits included, unless a field is opaque.
pub(crate) fn value_hash(chunk: ChunkRef, component: ComponentType) -> Option<u64> {
    let (mut encoder, mut digest) = (Encoder::new(), Digest::new());
    chunk.encode(component, &mut encoder).ok()?;
    let enabled = chunk.enabled_rows(component).filter(|_| component.is_enableable());
    digest.count(enabled.map_or(0, |rows| rows.len()));
    encoder.blobs().iter().for_each(|blob| _ = digest.bytes(&blob.content_hash().to_le_bytes()));
    Some(digest.bytes(&encoder.finish().ok()?).finish().short())
}
