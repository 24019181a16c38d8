//! Keeping a running world in step with a baking world.
//!
//! What is baked now is compared with what was baked before, never with the running world. So a
//! value that the game has changed stays, unless an edit changes that very component.

use std::collections::{HashMap, HashSet};

use dotwork_describe::Encoder;
use dotwork_ecs::{ComponentType, Entity, Error, LinkedGroup, World};
use dotwork_scene::graphics::{DrawTable, Drawn};

use super::{Patch, table};
use crate::BakeSession;
use crate::error::catch;
use crate::fingerprint::Digest;
use crate::session::{is_kept, may_refer, remove_types, section_of};

/// What an entity of the baking world was when it was last sent.
#[derive(Default)]
struct State {
    /// A hash of each value and its enabled bit. A value with an opaque field has none.
    components: Vec<(ComponentType, Option<u64>)>,
    references: Vec<Entity>,
    section: u32,
}

impl State {
    fn has(&self, component: ComponentType) -> bool {
        self.components.iter().any(|known| known.0 == component)
    }

    /// Whether it gets the scene's table, which the baking world does not hold.
    fn needs_table(&self) -> bool {
        self.has(ComponentType::of::<Drawn>()) && !self.has(ComponentType::of::<DrawTable>())
    }
}

/// For each entity that is output, its counterpart in the running world. No order comes from it.
pub(super) struct Mirror {
    entities: HashMap<Entity, (Entity, State)>,
    table: DrawTable,
}

/// The new state of each entity that may differ, or none if it has left the output.
pub(super) struct Differences(Vec<(Entity, Option<State>)>);

impl Mirror {
    /// Starts from the session's present output, with counterparts to be named by `connect`.
    pub(super) fn new(
        session: &BakeSession,
        entities: impl Iterator<Item = Entity>,
    ) -> Result<Self, Error> {
        let mut probe = Probe::new(session);
        let entry = |entity| Ok((entity, (Entity::NULL, probe.state(entity)?)));
        let entities = entities.map(entry).collect::<Result<_, Error>>()?;
        Ok(Self { entities, table: session.table().clone() })
    }

    pub(super) fn connect(&mut self, counterpart: impl Fn(Entity) -> Entity) {
        self.entities.iter_mut().for_each(|(&entity, entry)| entry.0 = counterpart(entity));
    }

    /// An entity's handle in the running world, and the types that it was sent.
    pub(super) fn counterpart(
        &self,
        entity: Entity,
    ) -> Option<(Entity, impl Iterator<Item = ComponentType>)> {
        let (counterpart, state) = self.entities.get(&entity)?;
        Some((*counterpart, state.components.iter().map(|known| known.0)))
    }

    /// Does all of a patch that can fail, and changes nothing.
    pub(super) fn compare(&self, session: &BakeSession) -> Result<Differences, Error> {
        let mut suspects = session.changed.clone().unwrap_or_default();
        let has_moved = |entity: &&Entity| {
            let now = session.is_output(**entity).then(|| section_of(session.world(), **entity));
            now != self.entities.get(*entity).map(|(_, state)| state.section)
        };
        // A reference to one of these may turn null, or stop being so, with no write to its holder.
        let moved: HashSet<_> = suspects.iter().filter(has_moved).copied().collect();
        if !moved.is_empty() {
            let refers = |state: &State| state.references.iter().any(|to| moved.contains(to));
            suspects.extend(
                self.entities.iter().filter(|(_, entry)| refers(&entry.1)).map(|(key, _)| key),
            );
        }
        suspects.sort_unstable();
        suspects.dedup();

        let mut probe = Probe::new(session);
        let state = |entity| {
            Ok((entity, session.is_output(entity).then(|| probe.state(entity)).transpose()?))
        };
        suspects.into_iter().map(state).collect::<Result<_, _>>().map(Differences)
    }

    /// Gives each entity for which a `Clone` or `Drop` panicked, with the message. All else is done,
    /// and what did not arrive counts as different at the next comparison.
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
                self.entities.insert(*entity, (world.spawn(()), State::default()));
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
        let mut drawn = Vec::new();
        for (entity, state) in differences {
            let Some(mut state) = state else { continue };
            let (target, old) = &self.entities[&entity];
            let (target, is_new) = (*target, old.components.is_empty());
            // What the game has destroyed stays so.
            if world.chunk_of(target).is_ok_and(|chunk| !chunk.is_remnant()) {
                if old.needs_table() && !state.needs_table() {
                    world.remove::<DrawTable>(target);
                }
                drawn.extend(state.needs_table().then_some(target));
                let differs = self.send(session.world(), entity, &mut state, world, &mut panics);
                patch.changed += usize::from(differs && !is_new);
            }
            self.entities.insert(entity, (target, state));
        }
        if self.table != *session.table() {
            table::replace(world, &self.table, session.table());
        }
        self.table = session.table().clone();
        for entity in drawn {
            // Only a 17th shared type, beside the game's own, is refused.
            _ = world.add(entity, self.table.clone());
        }
        panics
    }

    /// Writes the components that differ, and says whether there were any.
    fn send(
        &self,
        baked: &World,
        entity: Entity,
        state: &mut State,
        world: &mut World,
        panics: &mut Vec<(Entity, String)>,
    ) -> bool {
        let (target, old) = &self.entities[&entity];
        let mut differs = old.components.iter().any(|known| !state.has(known.0));
        if differs {
            let is_gone = |component| old.has(component) && !state.has(component);
            let removed = catch(|| remove_types(world, &[*target], is_gone));
            panics.extend(removed.err().map(|message| (entity, message)));
        }
        let section = state.section;
        let mut rewrite = |to| match self.entities.get(&to) {
            Some((counterpart, _)) if may_refer(baked, section, to) => *counterpart,
            _ => Entity::NULL,
        };
        for entry in
            state.components.iter_mut().filter(|c| c.1.is_none() || !old.components.contains(c))
        {
            let copy = || world.copy_component_from(*target, baked, entity, entry.0, &mut rewrite);
            match catch(copy) {
                // The probe has cloned it. Only a 17th shared type, beside the game's own, is refused.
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
struct Probe<'a> {
    session: &'a BakeSession,
    scratch: World,
    holders: HashMap<ComponentType, Entity>,
}

impl<'a> Probe<'a> {
    fn new(session: &'a BakeSession) -> Self {
        Self { session, scratch: World::new(), holders: HashMap::new() }
    }

    fn state(&mut self, entity: Entity) -> Result<State, Error> {
        let (session, baked) = (self.session, self.session.world());
        let mut state = State { section: section_of(baked, entity), ..State::default() };
        for component in baked.chunk_of(entity)?.types().filter(|&component| is_kept(component)) {
            let holder = *self.holders.entry(component).or_insert_with(|| self.scratch.spawn(()));
            self.scratch.copy_component_from(holder, baked, entity, component, &mut |to| {
                state.references.push(to);
                let is_kept = session.is_output(to) && may_refer(baked, state.section, to);
                if is_kept { to } else { Entity::NULL }
            })?;

            let (chunk, mut encoder) = (self.scratch.chunk_of(holder)?, Encoder::new());
            let is_encoded = chunk.encode(component, &mut encoder).is_ok();
            let mut digest = Digest::new();
            digest.count(chunk.enabled_rows(component).map_or(0, |rows| rows.len()));
            encoder.blobs().iter().for_each(|b| _ = digest.bytes(&b.content_hash().to_le_bytes()));
            let bytes = encoder.finish().ok().filter(|_| is_encoded);
            state.components.push((component, bytes.map(|b| digest.bytes(&b).finish().short())));
        }
        Ok(state)
    }
}
