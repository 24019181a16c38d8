//! Steps on relationships. Their links are components like any other, which all steps work on too.

use dotwork_ecs::*;

use super::Trial;
use super::excursions::{fingerprint, import};
use super::kinds::{Value, kind_of};
use super::relations::{RELATIONS, Relation, relation_of};

impl Trial {
    /// Mostly one whose type the other steps use too.
    pub fn relation(&mut self) -> &'static Relation {
        let any = &RELATIONS[self.random.range(0..RELATIONS.len())];
        (0..12).find_map(|_| relation_of(self.kind().of)).unwrap_or(any)
    }

    /// One of the entities that have this type, if there are any.
    pub fn holder(&mut self, of: ComponentType) -> Entity {
        let things = self.model.things.iter();
        let has = things.filter(|(_, it)| it.parts.contains_key(&of) || it.lists.contains_key(&of));
        let holders: Vec<_> = has.map(|(&entity, _)| entity).collect();
        holders.get(self.random.range(0..holders.len().max(1))).copied().unwrap_or_default()
    }

    /// Makes the long lists, long chains and loops that random values seldom do.
    pub fn relate(&mut self) {
        let (kind, shape, mut last) =
            (kind_of(self.relation().links), self.random.range(0..3), self.entity());
        let most = if self.random.chance(0.2) { 70 } else { 10 };
        for _ in 0..self.random.range(1..most) {
            let (source, mut value) = (self.entity(), self.value(kind));
            value.links.truncate(if shape == 0 { 2 } else { self.random.range(0..2) });
            value.links.splice(..0, (shape > 0).then_some(last));
            self.add_value(source, kind, &(kind.kept)(&value));
            self.model.settle(&self.world);
            last = if shape == 1 && self.model.is_alive(source) { source } else { last };
        }
    }

    /// Overwrites some links through references, and gives each source with its value.
    fn write_in_place(&mut self, relation: &Relation) -> Vec<(Entity, Value)> {
        let write = if self.random.bool() { relation.write } else { relation.write_in_query };
        let mut written = Vec::new();
        for _ in 0..self.random.range(1..6) {
            let (source, kind) = (self.holder(relation.links), kind_of(relation.links));
            let mut value = self.value(kind);
            value.links.splice(..0, self.random.bool().then(|| self.holder(relation.links)));
            let value = (kind.kept)(&value);
            written.extend(write(&mut self.world, source, &value).then_some((source, value)));
        }
        written
    }

    pub fn write_links(&mut self) {
        let relation = self.relation();
        let written = self.write_in_place(relation);
        self.world.set_error_policy(ErrorPolicy::Ignore);
        match self.random.bool() {
            true => self.world.update_links(),
            false => CommandBuffer::new().play(&mut self.world).unwrap(),
        }
        for (source, value) in &written {
            self.model.edit(*source, |thing| thing.put(relation.links, value.clone()));
        }
        // Which link of a loop goes is the world's own choice, but it must be one that was written.
        let mut refused = self.model.links(relation);
        refused.retain(|&(source, target)| {
            let kept = (kind_of(relation.links).get)(&self.world, source);
            let is_destroyed = self.model.is_alive(source) && self.is_remnant(source);
            relation.is_acyclic
                && written.iter().any(|it| it.0 == source)
                && self.model.leads_to(target, source, relation)
                && self.world.contains(source)
                && !is_destroyed
                && !kept.is_ok_and(|(value, _)| value.links.contains(&target))
        });
        refused
            .into_iter()
            .for_each(|(source, target)| self.model.unlink(source, target, relation));
        self.model.settle(&self.world);
        for (source, target) in self.model.links(relation) {
            assert!(!(relation.is_acyclic && self.model.leads_to(target, source, relation)));
        }
    }

    /// Replaces a reverse list by one with some of its sources and some strangers, or removes it.
    pub fn edit_list(&mut self) {
        let relation = self.relation();
        let target = self.holder(relation.list);
        let Some(sources) = self.model.things.get(&target).map(|it| it.sources(relation)) else {
            return assert!(!(relation.remove_list)(&mut self.world, target));
        };
        if self.random.chance(0.3) {
            assert!((relation.remove_list)(&mut self.world, target));
            return sources.into_iter().for_each(|it| self.model.unlink(it, target, relation));
        }
        let mut pick = |_| match self.random.chance(0.8) {
            true => sources[self.random.range(0..sources.len())],
            false => self.entity(),
        };
        let given: Vec<_> = (0..sources.len()).map(&mut pick).collect();
        (relation.set_list)(&mut self.world, target, &given).unwrap();
        let list = given.into_iter().map(|source| vec![source]).collect();
        self.model.things.get_mut(&target).unwrap().lists.insert(relation.list, list);
    }

    /// Makes changes while lists are out of date, which the model does not follow. The lists must be
    /// right afterwards, and the same again if the world was saved in between.
    pub fn unsettled_excursion(&mut self) {
        let (start, relation) = (self.world.snapshot().unwrap(), self.relation());
        self.world.set_error_policy(ErrorPolicy::Ignore);
        self.write_in_place(relation);
        let (middle, is_imported) = (self.world.snapshot().unwrap(), self.random.bool());
        let (random, mut ends) = (self.random, Vec::new());
        for _ in 0..2 {
            self.random = random;
            self.change_unsettled(relation);
            self.world.check_invariants();
            ends.push(fingerprint(&self.world));
            match is_imported {
                true => import(&mut self.world, &middle.export().unwrap()),
                false => self.world.restore(&middle).unwrap(),
            }
        }
        assert_eq!(ends[0], ends[1], "is imported: {is_imported}");
        self.world.restore(&start).unwrap();
    }

    fn change_unsettled(&mut self, relation: &Relation) {
        let change = |trial: &mut Self| {
            for _ in 0..trial.random.range(1..8) {
                match trial.random.range(0..5) {
                    0 => _ = trial.write_in_place(relation),
                    1 => {
                        let target = trial.holder(relation.list);
                        trial.world.despawn(target);
                    }
                    _ => trial.change_world_alone(),
                }
            }
        };
        if self.random.bool() {
            change(self);
        } else {
            let mut outer = std::mem::take(&mut self.world);
            outer.defer_links(|world| {
                std::mem::swap(world, &mut self.world);
                change(self);
                std::mem::swap(world, &mut self.world);
            });
            self.world = outer;
        }
        self.world.update_links();
    }
}
