//! A world as a map of maps, which follows the rules in the plainest way.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use dotwork_ecs::*;
// A random seed would look like new coverage to a fuzzer.
use foldhash::fast::FixedState;

use super::kinds::{Origin, Value, kind_of};
use super::naive_links::List;

#[derive(Clone, Debug)]
pub struct Part {
    pub value: Value,
    pub is_on: bool,
    /// False for a chunk component whose entity has just changed chunk. Which chunk it went to is
    /// the world's own choice, so the value is taken from there.
    pub is_known: bool,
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
        let is_on = self.parts.get(&component).is_none_or(|part| part.is_on);
        self.parts.insert(component, Part { value, is_on, is_known: true });
    }

    pub fn add_defaults(&mut self, types: &[ComponentType]) {
        for &component in types {
            if !self.parts.contains_key(&component) {
                self.put(component, (kind_of(component).default)());
            }
        }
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
}

impl Naive {
    pub fn create(&mut self, entity: Entity, thing: Thing) {
        assert!(self.seen.insert(entity), "{entity} was given out twice");
        self.handles.push(entity);
        self.things.insert(entity, thing);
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
        let before = thing.chunk_key();
        change(thing);
        if thing.is_remnant && !thing.has_cleanup() {
            self.things.remove(&entity);
        } else if thing.chunk_key() != before {
            thing.change_chunk();
        }
    }

    pub fn destroy(&mut self, entity: Entity) {
        let Some(thing) = self.things.get_mut(&entity).filter(|thing| !thing.is_remnant) else {
            return;
        };
        thing.is_remnant = true;
        thing.lists.clear();
        thing.parts.retain(|of, _| of.is_cleanup());
        if thing.parts.is_empty() {
            self.things.remove(&entity);
        }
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
        tokens
    }
}
