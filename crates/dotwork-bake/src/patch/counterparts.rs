//! Keeping a running world in step with a baking world.
//!
//! What is baked now is compared with what was baked before, never with the running world. So a
//! value that the game has changed stays, unless an edit changes that very component.

use dotwork_ecs::{
    ComponentType, Entity, EntityMap, Error, IncludeDisabled, IncludePrefabs, LinkedGroup, With,
    World,
};
use dotwork_graphics::{DrawTable, Drawn};
use foldhash::{HashMap, HashSet};

use super::{Patch, draw_table};
use crate::error::catch;
use crate::session::chunk_values::{ChunkValues, ValueGroup, has_chunk_values, value_hash};
use crate::session::output::{copy_baked_component, is_kept};
use crate::session::{BakeSession, remove_types};

/// The state of an entity of the baking world when it was last copied to the running world.
#[derive(Default)]
struct BakedState {
    /// A hash of each value and its enabled bit. A value with an opaque field has none.
    components: Vec<(ComponentType, Option<u64>)>,
    references: Vec<Entity>,
}

impl BakedState {
    fn has(&self, component: ComponentType) -> bool {
        self.components.iter().any(|known| known.0 == component)
    }

    /// Whether it gets the scene's table, which the baking world does not hold.
    fn needs_table(&self) -> bool {
        self.has(ComponentType::of::<Drawn>()) && !self.has(ComponentType::of::<DrawTable>())
    }
}

/// For each entity that is output, its counterpart in the running world. No result depends on the
/// order of the map.
pub(super) struct Counterparts {
    entities: HashMap<Entity, (Entity, BakedState)>,
    /// Those that baking systems created, in order.
    spawned: Vec<Entity>,
    table: DrawTable,
}

/// The new state of each entity that may differ, or none if it has left the output.
pub(super) struct Differences(Vec<(Entity, Option<BakedState>)>);

impl Counterparts {
    /// Starts from the session's present output, given as pairs of an entity and its counterpart.
    pub(super) fn new(
        session: &BakeSession,
        pairs: &mut dyn Iterator<Item = (Entity, Entity)>,
    ) -> Result<Self, Error> {
        let mut hasher = ValueHasher::new(session);
        let entry = |(entity, counterpart)| Ok((entity, (counterpart, hasher.state(entity)?)));
        let entities = pairs.map(entry).collect::<Result<_, Error>>()?;
        Ok(Self {
            entities,
            spawned: session.spawned_entities().collect(),
            table: session.table().clone(),
        })
    }

    /// Follows the counterparts as they move to another world.
    pub(super) fn rewrite_handles(&mut self, moved: &EntityMap) {
        for (counterpart, _) in self.entities.values_mut() {
            *counterpart = moved.get(*counterpart).unwrap_or(Entity::NULL);
        }
    }

    /// An entity's handle in the running world, and the types that were copied to it.
    pub(super) fn get(
        &self,
        entity: Entity,
    ) -> Option<(Entity, impl Iterator<Item = ComponentType>)> {
        let (counterpart, state) = self.entities.get(&entity)?;
        Some((*counterpart, state.components.iter().map(|known| known.0)))
    }

    /// Does all of a patch that can fail, and changes nothing in the running world.
    pub(super) fn compare(&mut self, session: &BakeSession) -> Result<Differences, Error> {
        // Systems create their entities anew in each pass, so those are matched by their order.
        let before = std::mem::replace(&mut self.spawned, session.spawned_entities().collect());
        for (old, &new) in before.iter().zip(&self.spawned) {
            let known = self.entities.remove(old);
            self.entities.extend(known.map(|known| (new, known)));
        }
        let mut to_check = session.changed.clone().unwrap_or_default();
        to_check.extend(&self.spawned);
        let has_moved =
            |entity: &&Entity| session.is_output(**entity) != self.entities.contains_key(*entity);
        // These entities have entered or left the output. A reference to one changes to or from null,
        // although the component that holds it was not written.
        let moved: HashSet<_> = to_check.iter().filter(has_moved).copied().collect();
        if !moved.is_empty() {
            let refers = |state: &BakedState| state.references.iter().any(|to| moved.contains(to));
            to_check.extend(
                self.entities.iter().filter(|(_, entry)| refers(&entry.1)).map(|(key, _)| key),
            );
        }
        to_check.sort_unstable();
        to_check.dedup();

        let mut hasher = ValueHasher::new(session);
        let state = |entity| {
            Ok((entity, session.is_output(entity).then(|| hasher.state(entity)).transpose()?))
        };
        to_check.into_iter().map(state).collect::<Result<_, _>>().map(Differences)
    }

    /// Patches the running world. Returns each entity for which a `Clone` or `Drop` panicked, with the
    /// message. The rest is still applied, and the next comparison finds what was not.
    pub(super) fn apply(
        &mut self,
        Differences(differences): Differences,
        session: &BakeSession,
        world: &mut World,
        patch: &mut Patch,
    ) -> Vec<(Entity, String)> {
        let mut panics = Vec::new();
        // All handles must exist before any reference is copied.
        for (entity, state) in &differences {
            if state.is_some() && !self.entities.contains_key(entity) {
                self.entities.insert(*entity, (world.spawn(()), BakedState::default()));
                patch.created += 1;
            } else if let Some((gone, _)) =
                state.is_none().then(|| self.entities.remove(entity)).flatten()
            {
                // The members of its group are baked entities too, and may stay.
                world.remove::<LinkedGroup>(gone);
                match catch(|| world.despawn(gone)) {
                    Ok(was_there) => patch.destroyed += usize::from(was_there),
                    Err(message) => panics.push((*entity, message)),
                }
            }
        }
        let (mut drawn, mut values) = (Vec::new(), None::<ChunkValues>);
        for (entity, state) in differences {
            let Some(mut state) = state else { continue };
            let (target, old) = &self.entities[&entity];
            let (target, is_new) = (*target, old.components.is_empty());
            // An entity that the game has destroyed is not brought back.
            if world.chunk_of(target).is_ok_and(|chunk| !chunk.is_remnant()) {
                let has_values = state.components.iter().any(|known| known.0.is_per_chunk())
                    || world.chunk_of(target).is_ok_and(has_chunk_values);
                let is_same = state.components == old.components
                    && state.components.iter().all(|known| known.1.is_some());
                let mut values = (has_values && !is_same).then(|| values.get_or_insert_default());
                if let Some(values) = &mut values {
                    let noted = catch(|| values.note(world, target, |_| true));
                    panics.extend(noted.err().map(|message| (entity, message)));
                }
                if old.needs_table() && !state.needs_table() {
                    world.remove::<DrawTable>(target);
                }
                drawn.extend(state.needs_table().then_some(target));
                let differs = self.copy_differences(
                    session.world(),
                    entity,
                    &mut state,
                    world,
                    values,
                    &mut panics,
                );
                patch.changed += usize::from(differs && !is_new);
            }
            self.entities.insert(entity, (target, state));
        }
        if self.table != *session.table() {
            draw_table::replace(world, &self.table, session.table());
        }
        self.table = session.table().clone();
        for entity in drawn {
            // This fails only if the game has filled the entity's limit of 16 shared components.
            _ = world.add(entity, self.table.clone());
        }
        if let Some(values) = values {
            let restored = catch(|| values.restore(world));
            panics.extend(restored.err().map(|message| (Entity::NULL, message)));
            _ = world.remove_all::<ValueGroup>(world.select::<(
                With<ValueGroup>,
                IncludePrefabs,
                IncludeDisabled,
            )>());
        }
        panics
    }

    /// Writes the components that differ, and says whether there were any.
    fn copy_differences(
        &self,
        baked: &World,
        entity: Entity,
        state: &mut BakedState,
        world: &mut World,
        mut values: Option<&mut ChunkValues>,
        panics: &mut Vec<(Entity, String)>,
    ) -> bool {
        let (target, old) = &self.entities[&entity];
        let mut differs = old.components.iter().any(|known| !state.has(known.0));
        if differs {
            let is_gone = |component| old.has(component) && !state.has(component);
            let removed = catch(|| remove_types(world, &[*target], is_gone));
            panics.extend(removed.err().map(|message| (entity, message)));
        }
        let mut rewrite = |to| self.entities.get(&to).map_or(Entity::NULL, |known| known.0);
        for entry in
            state.components.iter_mut().filter(|c| c.1.is_none() || !old.components.contains(c))
        {
            let copy = || {
                copy_baked_component(world, *target, baked, entity, entry.0, &mut rewrite)?;
                let values = values.as_mut().filter(|_| entry.0.is_per_chunk());
                values.map_or(Ok(()), |values| values.note(world, *target, |ty| ty == entry.0))
            };
            match catch(copy) {
                // `compare` has shown that it can be cloned, so only the limit on shared types can fail it.
                Ok(copied) => differs |= copied.is_ok(),
                Err(message) => {
                    entry.1 = None;
                    panics.push((entity, message));
                }
            }
        }
        differs
    }
}

/// Hashes one value at a time, by copying it to an entity that has a chunk to itself.
struct ValueHasher<'a> {
    session: &'a BakeSession,
    scratch: World,
    holders: HashMap<ComponentType, Entity>,
}

impl<'a> ValueHasher<'a> {
    fn new(session: &'a BakeSession) -> Self {
        Self { session, scratch: World::new(), holders: HashMap::default() }
    }

    fn state(&mut self, entity: Entity) -> Result<BakedState, Error> {
        let (session, baked) = (self.session, self.session.world());
        let mut state = BakedState::default();
        for component in baked.chunk_of(entity)?.types().filter(|&component| is_kept(component)) {
            let holder = *self.holders.entry(component).or_insert_with(|| self.scratch.spawn(()));
            self.scratch.copy_component_from(holder, baked, entity, component, &mut |to| {
                state.references.push(to);
                // The scratch world would act on a link that happened to name one of its own entities.
                let foreign = Entity::from_parts(to.index(), to.generation() ^ (1 << 29));
                if session.is_output(to) { foreign } else { Entity::NULL }
            })?;
            state
                .components
                .push((component, value_hash(self.scratch.chunk_of(holder)?, component)));
        }
        Ok(state)
    }
}
