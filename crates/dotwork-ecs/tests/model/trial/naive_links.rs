//! What the rules of relationships make of a naive world. It looks at every link each time.

use std::collections::{BTreeMap, BTreeSet};

use dotwork_ecs::*;

use super::kinds::{Value, kind_of};
use super::naive::{Naive, Thing};
use super::relations::{RELATIONS, Relation, relation_of};

/// A reverse list, as the sources that each change linked. Their order within one change is the
/// world's own choice, until a comparison has seen it.
pub type List = Vec<Vec<Entity>>;

impl Thing {
    pub fn targets(&self, relation: &Relation) -> &[Entity] {
        self.parts.get(&relation.links).map_or(&[], |part| &part.value.links)
    }

    pub fn sources(&self, relation: &Relation) -> Vec<Entity> {
        self.lists.get(&relation.list).map(|list| list.concat()).unwrap_or_default()
    }
}

impl Naive {
    pub fn targets(&self, source: Entity, relation: &Relation) -> Vec<Entity> {
        self.things.get(&source).map(|thing| thing.targets(relation).to_vec()).unwrap_or_default()
    }

    /// Each link to an entity, as its source and its target.
    pub fn links(&self, relation: &Relation) -> Vec<(Entity, Entity)> {
        let all = self.things.iter().flat_map(|(&source, thing)| {
            thing.targets(relation).iter().map(move |&target| (source, target))
        });
        all.filter(|link| link.1 != Entity::NULL).collect()
    }

    /// Whether links lead from one entity to the other, or the two are the same.
    pub fn leads_to(&self, from: Entity, to: Entity, relation: &Relation) -> bool {
        let above = || levels(from, |at| self.targets(at, relation)).concat();
        from == to || self.is_alive(from) && above().contains(&to)
    }

    /// Whether giving this value to `source` would close a loop that is forbidden.
    pub fn refuses(&self, source: Entity, component: ComponentType, value: &Value) -> bool {
        relation_of(component).is_some_and(|relation| {
            let closes_loop = |&target: &Entity| self.leads_to(target, source, relation);
            relation.is_acyclic && value.links.iter().any(closes_loop)
        })
    }

    pub fn unlink(&mut self, source: Entity, target: Entity, relation: &Relation) {
        self.edit(source, |thing| match thing.parts.get_mut(&relation.links) {
            Some(part) if relation.is_many => {
                part.value.links.retain(|&link| link != target);
                part.value = (kind_of(relation.links).kept)(&part.value);
            }
            _ => _ = thing.parts.remove(&relation.links),
        });
    }

    /// Updates the lists, and deals with the links to entities that are gone, until nothing is left
    /// to do.
    pub fn settle(&mut self, world: &World) {
        // An entity that dies as a member of a group leaves its own group alone, and one that dies
        // of a link does not. Where both may happen, the world chooses which comes first.
        let groups = self.things.iter().filter_map(|(&owner, thing)| Some((owner, thing.group()?)));
        let members =
            groups.flat_map(|(owner, group)| group.iter().filter(move |it| **it != owner));
        let members: BTreeSet<_> = members.copied().collect();
        let is_destroyed = |entity| !world.chunk_of(entity).is_ok_and(|chunk| !chunk.is_remnant());
        loop {
            RELATIONS.iter().for_each(|relation| self.update_lists(relation));
            let mut broken = Vec::new();
            for relation in RELATIONS.iter() {
                let dangling = self.links(relation).into_iter().filter(|it| !self.is_alive(it.1));
                broken.extend(dangling.map(|(source, target)| (source, target, relation)));
            }
            if broken.is_empty() {
                return;
            }
            for (source, target, relation) in broken {
                if !self.targets(source, relation).contains(&target) {
                    continue;
                } else if !(relation.despawns_source && self.is_alive(source)) {
                    self.unlink(source, target, relation);
                    continue;
                }
                let mut doomed = self.with_group(source);
                doomed.retain(|&it| it == source || !members.contains(&source) || is_destroyed(it));
                while let Some(entity) = doomed.pop() {
                    let things = self.things.get(&entity);
                    let has_link =
                        |it: &Relation| things.is_some_and(|of| !of.targets(it).is_empty());
                    if self.is_alive(entity) && RELATIONS.iter().any(has_link) {
                        doomed.extend(
                            self.with_group(entity).into_iter().filter(|&it| is_destroyed(it)),
                        );
                    }
                    // It may have lost another link or a list first, and so changed its chunk.
                    self.things.entry(entity).and_modify(Thing::change_chunk);
                    self.destroy(entity);
                }
            }
        }
    }

    fn update_lists(&mut self, relation: &Relation) {
        let mut linked = BTreeMap::<Entity, BTreeSet<Entity>>::new();
        for (source, target) in self.links(relation) {
            linked.entry(target).or_default().insert(source);
        }
        for (target, thing) in self.things.iter_mut().filter(|(_, thing)| !thing.is_remnant) {
            let mut new = linked.remove(target).unwrap_or_default();
            let Some(mut list) =
                thing.lists.remove(&relation.list).or((!new.is_empty()).then(List::new))
            else {
                continue;
            };
            list.iter_mut().for_each(|sources| sources.retain(|source| new.remove(source)));
            if list.iter().all(Vec::is_empty) {
                thing.change_chunk();
            }
            list.push(new.into_iter().collect());
            list.retain(|sources| !sources.is_empty());
            if !list.is_empty() {
                thing.lists.insert(relation.list, list);
            }
        }
    }

    /// Checks an entity's lists, and learns the order that the world chose where it had a choice.
    pub fn compare_lists(thing: &mut Thing, entity: Entity, chunk: ChunkRef, world: &World) {
        let count = chunk.types().filter(|of| of.is_reverse_list()).count();
        assert_eq!(count, thing.lists.len(), "the lists of {entity} in {chunk:?}: {thing:?}");
        for relation in RELATIONS.iter().filter(|_| count > 0) {
            let found = (relation.sources)(world, entity);
            let expected = thing.lists.remove(&relation.list).unwrap_or_default();
            assert!(
                is_in_order(&found, &expected),
                "{} of {entity}: {found:?}, {expected:?}",
                relation.list
            );
            if !found.is_empty() {
                thing.lists.insert(relation.list, found.iter().map(|&it| vec![it]).collect());
            }
        }
    }

    pub fn compare_walks(&self, world: &World, entity: Entity, relation: &Relation) {
        let (found, above) =
            ((relation.ancestors)(world, entity), levels(entity, |at| self.targets(at, relation)));
        assert!(is_in_order(&found, &above), "above {entity}: {found:?}, {above:?}");
        let sources = |at| self.things.get(&at).map(|it| it.sources(relation)).unwrap_or_default();
        assert_eq!((relation.descendants)(world, entity), levels(entity, sources).concat());
    }
}

/// Whether `found` is the members of `groups`, with each group in any order.
fn is_in_order(mut found: &[Entity], groups: &[Vec<Entity>]) -> bool {
    let has_next = |group: &Vec<Entity>| {
        let next = found.split_off(..group.len()).map(BTreeSet::from_iter);
        next == Some(group.iter().collect())
    };
    groups.iter().all(has_next) && found.is_empty()
}

/// The entities that are one step from `start`, two steps, and so on.
fn levels(start: Entity, neighbours: impl Fn(Entity) -> Vec<Entity>) -> Vec<Vec<Entity>> {
    let (mut seen, mut levels) = (BTreeSet::from([start, Entity::NULL]), vec![vec![start]]);
    while let Some(last) = levels.last().filter(|last| !last.is_empty()) {
        let next = last.iter().flat_map(|&at| neighbours(at)).filter(|&at| seen.insert(at));
        levels.push(next.collect());
    }
    levels.split_off(1)
}
