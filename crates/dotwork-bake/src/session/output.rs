//! Taking the requested entities out of the baking world, in an order that depends on the scene alone
//! and not on the edits that led to it.

use std::path::PathBuf;

use dotwork_ecs::{Component, ComponentType, Entity, EntityMap, Failure, World, sorting};
use dotwork_ecs::{Error, IncludeDisabled, IncludePrefabs, With};
use foldhash::HashMap;

use super::chunk_values::{ChunkValues, ValueGroup};
use super::{BakeSession, State};
use crate::authoring::field::references::AssetPath;
use crate::authoring::files::SourceFile;
use crate::authoring::problem::Problem;
use crate::authoring::source::SceneText;
use crate::baker::BakingOnlyEntity;
use crate::error::BakeError;

/// Marks an entity that a baker asked for. It is a cleanup component, so that a copy which a baking
/// system makes of the entity does not get it.
#[derive(Component, Clone, Copy)]
#[component(cleanup, baking_only)]
pub(super) struct Requested;

/// Adding this tag moves an entity to the end of another archetype. Adding it to all entities in turn
/// therefore puts the rows in that order.
#[derive(Component, Clone, Copy)]
struct Arranged;

/// The result of a bake.
#[derive(Debug)]
#[non_exhaustive]
pub struct Baked {
    /// The entities. Those of one archetype are in the order of their objects, and those that
    /// baking systems created follow.
    pub world: World,
    /// What was left out of models, and anything else that is allowed but suspect.
    pub warnings: Vec<Problem>,
    pub(crate) files: Vec<SourceFile>,
    /// The real path of each file that the scene names, read or not. A session does not keep them.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) streamed: Vec<AssetPath>,
    /// The entity of the first object, which is the root if the scene is a prefab.
    pub(crate) first: Option<Entity>,
    /// The entities, in the order of their objects.
    pub(crate) order: Vec<Entity>,
    /// The scene and prefab files as they were read. A session does not keep them.
    pub(crate) texts: Vec<SceneText>,
    /// Sorted by entity.
    origins: Vec<(Entity, ComponentType, &'static str)>,
}

impl Baked {
    /// The name of the baker that added a component to an entity of [`world`](Self::world). There
    /// is none for what a baking system added, or for names, transforms and the like.
    pub fn added_by(&self, entity: Entity, component: ComponentType) -> Option<&'static str> {
        let from = &self.origins[self.origins.partition_point(|origin| origin.0 < entity)..];
        let mut own = from.iter().take_while(|origin| origin.0 == entity);
        own.find(|origin| origin.1 == component).map(|origin| origin.2)
    }
}

/// Whether components of a type leave the baking world. Reverse lists are not copied or compared, since
/// each world makes its own from the links.
pub(crate) fn is_kept(component: ComponentType) -> bool {
    !(component.has_mark("baking_only") || component.is_reverse_list())
}

/// Copies one component of the baked entity `from`. Of the types that it requires, `to` gains only
/// those that a fresh bake would have, and so none that is baking-only or that a system removed.
pub(crate) fn copy_baked_component(
    world: &mut World,
    to: Entity,
    baked: &World,
    from: Entity,
    component: ComponentType,
    map: &mut dyn FnMut(Entity) -> Entity,
) -> Result<(), Error> {
    let has = |world: &World, entity, wanted| {
        world.chunk_of(entity).is_ok_and(|chunk| chunk.types().any(|own| own == wanted))
    };
    let mut unwanted = component.required();
    unwanted.retain(|&it| !(has(world, to, it) || is_kept(it) && has(baked, from, it)));
    world.copy_component_from(to, baked, from, component, map)?;
    match unwanted.is_empty() {
        true => Ok(()),
        false => world.remove_types(&[to][..], |it| unwanted.contains(&it)),
    }
}

impl BakeSession {
    /// A copy of what the last pass baked. It equals what [`Baking::bake`](crate::Baking::bake)
    /// gives, but needs each component to be `Clone`.
    ///
    /// # Errors
    /// If the last pass failed, or a component cannot be cloned.
    pub fn output(&self) -> Result<Baked, BakeError> {
        BakeError::catching(|| self.copy_output()).map(|(baked, _)| baked)
    }

    /// As [`output`](Self::output), with a map from each entity of the baking world to its copy.
    pub(crate) fn copy_output(&self) -> Result<(Baked, HashMap<Entity, Entity>), BakeError> {
        let (entities, mut staging) = (self.output_entities()?, World::new());
        let copies = staging.spawn_batch(entities.iter().map(|_| ()));
        let mut copy_of: HashMap<_, _> = entities.iter().copied().zip(copies.clone()).collect();
        let mut rewrite = |entity| copy_of.get(&entity).copied().unwrap_or(Entity::NULL);
        let mut values = ChunkValues::default();
        for (&from, &to) in entities.iter().zip(&copies) {
            let types = self.world.chunk_of(from).map_err(BakeError::output)?.types();
            for component in types.filter(|&component| is_kept(component)) {
                copy_baked_component(&mut staging, to, &self.world, from, component, &mut rewrite)
                    .map_err(BakeError::output)?;
                if component.is_per_chunk() {
                    values
                        .note(&mut staging, to, |ty| ty == component)
                        .map_err(BakeError::output)?;
                }
            }
        }
        let (world, moved) =
            arrange(&mut staging, &copies, &mut values).map_err(BakeError::output)?;
        copy_of.values_mut().for_each(|copy| *copy = moved.get(*copy).unwrap_or(Entity::NULL));
        Ok((self.describe(world, &entities, |entity| copy_of.get(&entity).copied())?, copy_of))
    }

    /// Moves the entities out of the session, so their components need not be `Clone`.
    pub(crate) fn into_output(mut self) -> Result<Baked, BakeError> {
        let entities = self.output_entities()?;
        let (world, moved) = arrange(&mut self.world, &entities, &mut self.assets.chunk_values)
            .map_err(BakeError::output)?;
        self.describe(world, &entities, |entity| moved.get(entity))
    }

    pub(crate) fn is_output(&self, entity: Entity) -> bool {
        (self.world.has::<Requested>(entity) || self.spawned.is_output(entity))
            && !self.world.has::<BakingOnlyEntity>(entity)
            && self.world.chunk_of(entity).is_ok_and(|chunk| !chunk.is_remnant())
    }

    pub(crate) fn output_entities(&self) -> Result<Vec<Entity>, BakeError> {
        if self.state != State::Baked {
            return Err(BakeError::Output(Failure::new("the last baking pass failed")));
        }
        let all = self.records.in_order().flat_map(|record| record.entities());
        Ok(all.chain(self.spawned_entities()).filter(|&entity| self.is_output(entity)).collect())
    }

    fn describe(
        &self,
        mut world: World,
        entities: &[Entity],
        new: impl Fn(Entity) -> Option<Entity>,
    ) -> Result<Baked, BakeError> {
        self.attach_table(&mut world).map_err(BakeError::output)?;
        let mut origins = Vec::new();
        for run in self.records.in_order().flat_map(|record| &record.runs) {
            let name = self.baking.bakers[run.baker].name;
            let kept = run.added.iter().filter(|added| is_kept(added.1));
            origins.extend(kept.filter_map(|&(entity, ty)| Some((new(entity)?, ty, name))));
        }
        sorting::sort_by_key(&mut origins, |origin| origin.0);
        let first = self.records.in_order().next().and_then(|record| new(record.node.entity));
        let (warnings, inputs, texts) = (self.warnings.clone(), Vec::new(), Vec::new());
        let (files, streamed) = (self.files(), self.streamed_prefabs());
        let order = entities.iter().map(|&entity| new(entity).unwrap_or(Entity::NULL)).collect();
        Ok(Baked { world, warnings, files, inputs, streamed, first, order, texts, origins })
    }
}

/// Moves `entities` to a new world, in that order. References to any others become null.
fn arrange(
    from: &mut World,
    entities: &[Entity],
    values: &mut ChunkValues,
) -> Result<(World, EntityMap), dotwork_ecs::Error> {
    from.remove_types(from.select::<(IncludePrefabs, IncludeDisabled)>(), |ty| {
        !is_kept(ty) && ty != ComponentType::of::<ValueGroup>()
    })?;
    // Each reverse list gets just the sources that are output, in the order of the scene.
    let position: HashMap<_, _> = entities.iter().copied().zip(0_usize..).collect();
    let linking = from.chunks().filter(|chunk| chunk.types().any(ComponentType::is_relationship));
    let linking = linking.flat_map(|chunk| chunk.entities()).copied();
    let left_behind: Vec<_> = linking.filter(|entity| !position.contains_key(entity)).collect();
    from.remove_types(left_behind, ComponentType::is_relationship)?;
    from.sort_reverse_lists(|source| position.get(&source));
    values.forget_removed(from)?;
    for &entity in entities {
        from.add(entity, Arranged)?;
    }
    values.restore(from)?;
    let mut world = World::new();
    let arranged = from.select::<(With<Arranged>, IncludePrefabs, IncludeDisabled)>();
    let moved = world.move_matching_from(from, &arranged)?;
    world.remove_all::<(Arranged, ValueGroup)>(
        world.select::<(IncludePrefabs, IncludeDisabled)>(),
    )?;
    Ok((world, moved))
}
