//! A world as a map of maps, which follows the rules in the plainest way.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use dotwork_ecs::*;
// A random seed would look like new coverage to a fuzzer.
use foldhash::fast::FixedState;

use super::hearing::{Heard, Record, Topic};
use super::kinds::{Origin, Value, kind_of, required_by};
use super::naive_links::List;

#[derive(Clone, Debug)]
pub struct Part {
    pub value: Value,
    pub is_on: bool,
    /// False for a chunk component whose entity has just changed chunk. Which chunk it went to is
    /// the world's own choice, so the value is taken from there.
    pub is_known: bool,
    /// How often it was given a value.
    sets: u32,
    /// Whether the entity has gained it since the last frame, and whether it was written.
    pub is_added: bool,
    pub is_changed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Thing {
    pub parts: HashMap<ComponentType, Part, FixedState>,
    /// Its reverse lists, by their types.
    pub lists: HashMap<ComponentType, List, FixedState>,
    pub is_remnant: bool,
}

impl Thing {
    pub fn has<T: Component>(&self) -> bool {
        self.parts.contains_key(&ComponentType::of::<T>())
    }

    pub fn group(&self) -> Option<&[Entity]> {
        self.parts.get(&ComponentType::of::<LinkedGroup>()).map(|part| &part.value.links[..])
    }

    pub fn put(&mut self, component: ComponentType, value: Value) {
        let old = self.parts.get(&component);
        let (is_on, sets, is_added) =
            old.map_or((true, 1, true), |old| (old.is_on, old.sets + 1, old.is_added));
        let part = Part { value, is_on, is_known: true, sets, is_added, is_changed: true };
        self.parts.insert(component, part);
    }

    pub fn add_defaults(&mut self, types: &[ComponentType]) {
        for &component in types {
            if !self.parts.contains_key(&component) {
                self.put(component, (kind_of(component).default)());
            }
        }
    }

    /// Adds what is required by the types that it has gained since it was `before`.
    pub fn add_required(&mut self, before: &Self) {
        let gained = self.parts.keys().filter(|of| !before.parts.contains_key(of));
        self.add_defaults(&Vec::from_iter(gained.flat_map(|&of| required_by(of))));
    }

    pub fn change_chunk(&mut self) {
        self.parts.iter_mut().for_each(|(of, part)| part.is_known = !of.is_per_chunk());
    }

    pub fn has_cleanup(&self) -> bool {
        self.parts.keys().any(|of| of.is_cleanup())
    }

    /// What all entities of a chunk have in common.
    fn chunk_key(&self) -> HashMap<ComponentType, Option<Value>, FixedState> {
        let parts = self.parts.iter();
        parts.map(|(&of, part)| (of, of.is_shared().then(|| part.value.clone()))).collect()
    }

    /// A copy without cleanup components.
    pub fn copy(&self) -> Self {
        let mut copy = self.clone();
        copy.parts.retain(|of, _| !of.is_cleanup());
        copy.change_chunk();
        copy
    }

    pub fn map_links(&mut self, map: impl Fn(Entity) -> Entity) {
        for part in self.parts.values_mut() {
            part.value.links.iter_mut().for_each(|link| *link = map(*link));
        }
        self.lists.values_mut().flatten().flatten().for_each(|source| *source = map(*source));
    }
}

#[derive(Clone, Default)]
pub struct Naive {
    pub things: BTreeMap<Entity, Thing>,
    /// Every handle that was ever given out, in order.
    pub handles: Vec<Entity>,
    seen: HashSet<Entity, FixedState>,
    /// Set while a component is copied, which does not bring what it requires.
    pub is_copying: bool,
    /// The types whose changes have readers.
    watched: Vec<ComponentType>,
    /// What the readers must have heard by the end of the next frame.
    pub history: Vec<Record>,
}

impl Naive {
    pub fn watching(watched: Vec<ComponentType>) -> Self {
        Self { watched, ..Self::default() }
    }

    /// Records how an entity's parts have changed. One that does not exist has none.
    fn note(&mut self, entity: Entity, before: &Thing, is_destruction: bool) {
        let after = self.things.get(&entity);
        for &of in &self.watched {
            let (old, new) = (before.parts.get(&of), after.and_then(|thing| thing.parts.get(&of)));
            let topics: &[Topic] = match (old, new) {
                (None, Some(_)) => &[Topic::Add, Topic::Set],
                (Some(old), Some(new)) if old.sets != new.sets => &[Topic::Set],
                (Some(_), None) if is_destruction => &[Topic::Remove, Topic::Destroy],
                (Some(_), None) => &[Topic::Remove],
                _ => &[],
            };
            let value = old.filter(|_| new.is_none()).map(|old| old.value.clone());
            let is_read = |topic: &&Topic| {
                !of.is_relationship() || matches!(topic, Topic::Add | Topic::Remove)
            };
            for &topic in topics.iter().filter(is_read) {
                let value = value.clone().unwrap_or_default();
                self.history.push(Record::new(topic, Some(of), entity, value));
            }
        }
    }

    pub fn create(&mut self, entity: Entity, mut thing: Thing) {
        thing.parts.values_mut().for_each(|part| (part.is_added, part.is_changed) = (true, true));
        assert!(self.seen.insert(entity), "{entity} was given out twice");
        self.handles.push(entity);
        self.things.insert(entity, thing);
        self.note(entity, &Thing::default(), false);
    }

    pub fn is_alive(&self, entity: Entity) -> bool {
        self.things.get(&entity).is_some_and(|thing| !thing.is_remnant)
    }

    pub fn has(&self, entity: Entity, component: ComponentType) -> bool {
        self.things.get(&entity).is_some_and(|thing| thing.parts.contains_key(&component))
    }

    /// Changes an entity if it exists.
    pub fn edit(&mut self, entity: Entity, change: impl FnOnce(&mut Thing)) {
        let Some(thing) = self.things.get_mut(&entity) else { return };
        let before = thing.clone();
        change(thing);
        if !self.is_copying {
            thing.add_required(&before);
        }
        if thing.is_remnant && !thing.has_cleanup() {
            self.things.remove(&entity);
        } else if thing.chunk_key() != before.chunk_key() {
            thing.change_chunk();
        }
        self.note(entity, &before, !self.things.contains_key(&entity));
    }

    pub fn remove(&mut self, entity: Entity, component: ComponentType) {
        self.edit(entity, |thing| _ = thing.parts.remove(&component));
    }

    /// Forgets an entity that has left for another world.
    pub fn take_out(&mut self, entity: Entity) {
        let before = self.things.remove(&entity).expect("the entity exists");
        self.note(entity, &before, true);
    }

    pub fn destroy(&mut self, entity: Entity) {
        let Some(thing) = self.things.get_mut(&entity).filter(|thing| !thing.is_remnant) else {
            return;
        };
        let before = thing.clone();
        thing.is_remnant = true;
        thing.lists.clear();
        thing.parts.retain(|of, _| of.is_cleanup());
        if thing.parts.is_empty() {
            self.things.remove(&entity);
        }
        self.note(entity, &before, true);
    }

    pub fn with_group(&self, owner: Entity) -> Vec<Entity> {
        let listed = self.things.get(&owner).and_then(Thing::group).unwrap_or_default();
        [&[owner], listed].concat()
    }

    pub fn despawn(&mut self, entity: Entity) {
        if self.is_alive(entity) {
            self.with_group(entity).into_iter().for_each(|member| self.destroy(member));
        }
    }

    /// Adds one instance, given the copy of each of its sources.
    pub fn instantiate(&mut self, copy_of: &BTreeMap<Entity, Entity>, ungrouped: Option<Entity>) {
        for (source, &entity) in copy_of {
            let mut copy = self.things[source].copy();
            copy.parts.remove(&ComponentType::of::<Prefab>());
            if ungrouped == Some(*source) {
                copy.parts.remove(&ComponentType::of::<LinkedGroup>());
                copy.parts.remove(&ComponentType::of::<OmitLinkedGroup>());
            }
            copy.map_links(|link| copy_of.get(&link).copied().unwrap_or(link));
            self.create(entity, copy);
        }
    }

    /// Checks that `world` holds the same, and says how many tokens that takes.
    pub fn compare(&mut self, world: &World) -> usize {
        self.settle(world);
        // Once a world has been hashed, the check also compares what it kept with a fresh hash.
        world.state_hash().unwrap();
        world.check_invariants();
        assert_eq!(world.entity_count(), self.things.len());
        let (mut tokens, mut shared) = (0, BTreeSet::new());
        for chunk in world.chunks() {
            let types = chunk.types().filter(|&of| of != ComponentType::of::<Origin>());
            let kinds: Vec<_> = types.filter(|of| !of.is_reverse_list()).map(kind_of).collect();
            assert!(chunk.entities().len() <= chunk.capacity());
            for (row, &entity) in chunk.entities().iter().enumerate() {
                let thing = self.things.get_mut(&entity).expect("the entity should not exist");
                assert_eq!(thing.is_remnant, chunk.is_remnant(), "{entity}");
                assert_eq!(thing.parts.len(), kinds.len(), "{entity} in {chunk:?}: {thing:?}");
                Self::compare_lists(thing, entity, chunk, world);
                for kind in &kinds {
                    let (value, is_on) = (kind.get)(world, entity).unwrap();
                    let part = thing.parts.get_mut(&kind.of).expect("a type too many");
                    if !std::mem::replace(&mut part.is_known, true) {
                        part.value = value.clone();
                    }
                    assert_eq!(
                        (&value, is_on),
                        (&part.value, part.is_on),
                        "{} of {entity}",
                        kind.of
                    );
                    let is_first = match kind.of.is_shared() {
                        true => row == 0 && shared.insert((kind.of, value)),
                        false => row == 0 || !kind.of.is_per_chunk(),
                    };
                    tokens += usize::from(is_first) * (kind.tokens)(&part.value);
                }
            }
        }
        // The world keeps each old value until its reader has had it.
        let count = |records: &[Record]| records.iter().map(Record::tokens).sum::<usize>();
        tokens + count(&self.history) - count(&world.resource::<Heard>().unwrap().0)
    }
}
