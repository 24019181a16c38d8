//! The operations, each done to the world and to the model. Their results must agree.

use std::collections::{BTreeMap, BTreeSet};

use dotwork_ecs::*;

use super::Trial;
use super::kinds::{Kind, Origin, Team, Value, kind_of, required_by};
use super::naive::Thing;
use super::question::Question;
use super::relations::relation_of;

pub type Step = (&'static str, fn(&mut Trial));

macro_rules! steps {
    ($($name:ident)*) => { &[$((stringify!($name), Trial::$name)),*] };
}

/// A step that is listed twice comes twice as often. One that changes both worlds has `world` in
/// its name.
pub const STEPS: &[Step] = steps! {
    spawn_batch spawn_default spawn_default add add add add_default remove remove set set
    set_enabled set_enabled set_enabled set_archetype despawn despawn set_active link link
    instantiate instantiate instantiate_list add_all add_all add_all remove_all remove_types
    despawn_all set_enabled_all set_enabled_all set_chunk_shared trim compact
    relate relate relate write_links write_links edit_list unsettled_excursion
    frame frame_of_both_worlds frame_of_both_worlds send trigger trigger
    swap_worlds move_world move_part_of_world copy_part_of_world copy_component_of_world
    snapshot_excursion image_excursion ring_excursion
    jobs jobs commands_of_a_job command_excursion command_excursion panic_excursion
};

/// Past this many entities, batches are small.
const CROWD: usize = 150;

impl Trial {
    pub fn kind(&mut self) -> &'static Kind {
        self.kinds[self.random.range(0..self.kinds.len())]
    }

    fn enableable_kind(&mut self) -> &'static Kind {
        let first = self.kind();
        (0..8).map(|_| self.kind()).find(|kind| kind.of.is_enableable()).unwrap_or(first)
    }

    pub fn types(&mut self) -> Vec<ComponentType> {
        (0..self.random.range(0..7)).map(|_| self.kind().of).collect()
    }

    /// Mostly one that exists, and otherwise any that ever did, or null.
    pub fn entity(&mut self) -> Entity {
        let Self { random, model, .. } = self;
        let found = match random.chance(0.95) {
            true => model.things.keys().nth(random.range(0..model.things.len().max(1))),
            false => model.handles.get(random.range(0..model.handles.len() + 1)),
        };
        found.copied().unwrap_or(Entity::NULL)
    }

    fn entities(&mut self) -> Vec<Entity> {
        (0..self.random.range(0..6)).map(|_| self.entity()).collect()
    }

    fn count(&mut self) -> usize {
        match self.model.things.len() < CROWD {
            true if self.random.chance(0.01) => self.random.range(500..530),
            true if self.random.chance(0.1) => self.random.range(60..80),
            true => self.random.range(0..20),
            false => self.random.range(0..3),
        }
    }

    pub fn value(&mut self, kind: &Kind) -> Value {
        let is_shared = kind.of.is_shared();
        let number = self.random.range(0..if is_shared { 3 } else { 1000 }) as u32;
        let links = if is_shared && self.random.bool() { Vec::new() } else { self.entities() };
        (kind.kept)(&Value { number, links })
    }

    /// A query or a list, and the entities that it stands for.
    fn targets(&mut self) -> (Targets<'static>, Vec<Entity>, Option<Question>) {
        if self.random.chance(0.3) {
            let list = self.entities();
            return (list.clone().into(), list, None);
        }
        let question = Question::random(&mut self.random, &self.kinds);
        (question.build(&self.world).into(), question.answer(&self.model), Some(question))
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.model.things.contains_key(&entity)
    }

    fn accepts(&self, entity: Entity, kind: &Kind, value: &Value) -> bool {
        self.exists(entity) && !self.model.refuses(entity, kind.of, value)
    }

    /// Gives the entities a value. That of a chunk component is one for all in their chunks.
    fn put(&mut self, entities: &[Entity], kind: &Kind, value: &Value) {
        let put = |thing: &mut Thing| thing.put(kind.of, value.clone());
        entities.iter().for_each(|&entity| self.model.edit(entity, put));
        if kind.of.is_per_chunk() {
            let chunks = entities.iter().map(|&entity| self.world.chunk_of(entity).unwrap());
            let chunks: BTreeSet<_> = chunks.map(ChunkRef::entities).collect();
            for neighbour in chunks.into_iter().flatten() {
                self.model.things.get_mut(neighbour).into_iter().for_each(put);
            }
        }
    }

    /// Takes a step, unless the one that comes up involves more than this world.
    pub fn local_step(&mut self) {
        let (name, step) = STEPS[self.random.range(0..STEPS.len())];
        if !name.contains("world") && !name.contains("excursion") {
            step(self);
        }
    }

    pub fn compare_a_query(&mut self) {
        let question = Question::random(&mut self.random, &self.kinds);
        let (expected, entity) = (question.answer(&self.model), self.entity());
        let is_expected = |entity: &Entity| expected.binary_search(entity).is_ok();
        let in_order: Vec<_> = self.world.entities().filter(is_expected).collect();
        let mut prepared = question.build(&self.world);
        let mut query = self.world.query_prepared(&mut prepared).unwrap();
        assert_eq!(query.entities(), in_order, "{question:?}");
        assert_eq!(query.iter().collect::<Vec<_>>(), in_order);
        let mut visited = Vec::new();
        query.for_each(|entity| visited.push(entity));
        assert_eq!(visited, in_order);
        assert_eq!((query.count(), query.is_empty()), (expected.len(), expected.is_empty()));
        assert_eq!(query.matches(entity), is_expected(&entity));
    }

    fn spawn_batch(&mut self) {
        let kind = self.kind();
        let values: Vec<_> = (0..self.count()).map(|_| self.value(kind)).collect();
        let entities = (kind.spawn_batch)(&mut self.world, &values);
        assert_eq!(entities.len(), values.len());
        entities.iter().for_each(|&entity| self.model.create(entity, Thing::default()));
        for (entity, value) in entities.into_iter().zip(values) {
            self.put(&[entity], kind, &value);
        }
    }

    fn spawn_default(&mut self) {
        let (types, count, mut thing) = (self.types(), self.count(), Thing::default());
        thing.add_defaults(&types);
        thing.add_required(&Thing::default());
        thing.change_chunk();
        let types = types.into_iter().chain([ComponentType::of::<Origin>()]);
        let entities = self.world.spawn_default(types, count).unwrap();
        assert_eq!(entities.len(), count);
        entities.into_iter().for_each(|entity| self.model.create(entity, thing.clone()));
    }

    fn add(&mut self) {
        let (entity, kind) = (self.entity(), self.kind());
        let value = self.value(kind);
        self.add_value(entity, kind, &value);
    }

    pub fn add_value(&mut self, entity: Entity, kind: &Kind, value: &Value) {
        let is_new = self.accepts(entity, kind, value).then(|| !self.model.has(entity, kind.of));
        assert_eq!((kind.add)(&mut self.world, entity, value).ok(), is_new);
        if is_new.is_some() {
            self.put(&[entity], kind, value);
        }
    }

    fn add_default(&mut self) {
        let (entity, types) = (self.entity(), self.types());
        let is_new = types.iter().any(|&of| !self.model.has(entity, of));
        let result = self.world.add_default(entity, types.clone());
        assert_eq!(result.ok(), self.exists(entity).then_some(is_new));
        self.model.edit(entity, |thing| thing.add_defaults(&types));
    }

    fn remove(&mut self) {
        let (entity, kind) = (self.entity(), self.kind());
        assert_eq!((kind.remove)(&mut self.world, entity), self.model.has(entity, kind.of));
        self.model.remove(entity, kind.of);
    }

    fn set(&mut self) {
        let (entity, kind) = (self.entity(), self.kind());
        let value = self.value(kind);
        let is_valid = self.model.has(entity, kind.of) && self.accepts(entity, kind, &value);
        assert_eq!((kind.set)(&mut self.world, entity, &value).is_ok(), is_valid);
        if is_valid {
            self.put(&[entity], kind, &value);
        }
    }

    pub fn switch(&mut self, entities: &[Entity], component: ComponentType, is_on: bool) {
        for entity in entities {
            let thing = self.model.things.get_mut(entity).unwrap();
            thing
                .parts
                .entry(component)
                .and_modify(|part| (part.is_on, part.is_changed) = (is_on, true));
        }
    }

    fn set_enabled(&mut self) {
        let kind = self.enableable_kind();
        for _ in 0..self.random.range(1..40) {
            let (entity, is_on) = (self.entity(), self.random.chance(0.3));
            let is_valid = kind.of.is_enableable() && self.model.has(entity, kind.of);
            assert_eq!((kind.set_enabled)(&mut self.world, entity, is_on).is_ok(), is_valid);
            if is_valid {
                self.switch(&[entity], kind.of, is_on);
            }
        }
    }

    fn set_archetype(&mut self) {
        let (entity, types) = (self.entity(), self.types());
        let keeps_cleanup =
            |thing: &Thing| thing.parts.keys().all(|of| !of.is_cleanup() || types.contains(of));
        let is_valid = self.model.things.get(&entity).is_some_and(keeps_cleanup);
        let origin = self.model.is_alive(entity).then(ComponentType::of::<Origin>);
        let result = self.world.set_archetype(entity, types.iter().copied().chain(origin));
        assert_eq!(result.is_ok(), is_valid);
        if is_valid {
            self.model.edit(entity, |thing| {
                let gained = types.iter().filter(|of| !thing.parts.contains_key(of));
                let required: Vec<_> = gained.flat_map(|&of| required_by(of)).collect();
                thing.parts.retain(|of, _| types.contains(of) || required.contains(of));
                thing.add_defaults(&types);
            });
        }
    }

    fn despawn(&mut self) {
        for entity in self.entities() {
            assert_eq!(self.world.despawn(entity), self.model.is_alive(entity));
            self.model.despawn(entity);
            self.model.settle(&self.world);
        }
    }

    fn set_active(&mut self) {
        let (entity, is_active) = (self.entity(), self.random.chance(0.7));
        let disabled = ComponentType::of::<Disabled>();
        assert_eq!(self.world.set_active(entity, is_active).is_ok(), self.exists(entity));
        if self.exists(entity) && self.model.has(entity, disabled) == is_active {
            for member in BTreeSet::from_iter(self.model.with_group(entity)) {
                self.model.edit(member, |thing| match is_active {
                    true => _ = thing.parts.remove(&disabled),
                    false => thing.put(disabled, Value::default()),
                });
            }
        }
    }

    /// Makes a group that is well formed, which a random value seldom is, and instantiates it.
    fn link(&mut self) {
        let (owner, kind) = (self.entity(), kind_of(ComponentType::of::<LinkedGroup>()));
        let value = Value { number: 0, links: [vec![owner], self.entities()].concat() };
        if (kind.add)(&mut self.world, owner, &value).is_ok() {
            self.put(&[owner], kind, &value);
            self.instantiate_from(owner);
        }
    }

    fn instantiate(&mut self) {
        let owner = self.entity();
        self.instantiate_from(owner);
    }

    fn instantiate_from(&mut self, owner: Entity) {
        let members: BTreeSet<_> = self.model.with_group(owner).into_iter().collect();
        let count = self.count().div_ceil(members.len());
        let is_valid = members.iter().all(|&member| self.model.is_alive(member))
            && self.model.things[&owner].group().is_none_or(|group| group.first() == Some(&owner));
        if !is_valid {
            return assert!(self.world.instantiate_batch(owner, count).is_err());
        }
        for &member in &members {
            self.world.set(member, Origin { source: member.to_bits(), owner }).unwrap();
        }
        let owners = self.world.instantiate_batch(owner, count).unwrap();

        let mut instances = BTreeMap::<Entity, BTreeMap<Entity, Entity>>::new();
        for copy in self.world.entities().filter(|&entity| !self.exists(entity)) {
            let origin = self.world.get::<Origin>(copy).unwrap();
            let source = members.iter().find(|member| member.to_bits() == origin.source).unwrap();
            instances.entry(origin.owner).or_default().insert(*source, copy);
        }
        assert_eq!((owners.len(), instances.len()), (count, count));
        let ungrouped = self.model.things[&owner].has::<OmitLinkedGroup>().then_some(owner);
        for new_owner in owners {
            let copy_of = &instances[&new_owner];
            assert_eq!((copy_of.len(), copy_of[&owner]), (members.len(), new_owner));
            self.model.instantiate(copy_of, ungrouped);
        }
    }

    fn instantiate_list(&mut self) {
        let sources = self.entities();
        let result = self.world.instantiate_list(&sources);
        assert_eq!(result.is_ok(), sources.iter().all(|&source| self.model.is_alive(source)));
        if let Ok(copies) = result {
            self.model.instantiate(&sources.into_iter().zip(copies).collect(), None);
        }
    }

    fn add_all(&mut self) {
        let ((targets, entities, _), kind) = (self.targets(), self.kind());
        let mut value = self.value(kind);
        // A link to a dead target may destroy an entity before its turn, and readers would hear
        // which ones never got the link. That is the world's own choice.
        if self.is_watched && relation_of(kind.of).is_some_and(|it| it.despawns_source) {
            value.links.retain(|&target| self.model.is_alive(target));
            value = (kind.kept)(&value);
        }
        let is_valid = entities.iter().all(|&entity| self.accepts(entity, kind, &value));
        assert_eq!((kind.add_all)(&mut self.world, targets, &value).is_ok(), is_valid);
        if is_valid {
            self.put(&entities, kind, &value);
        }
    }

    fn remove_all(&mut self) {
        let ((targets, entities, _), kind) = (self.targets(), self.kind());
        (kind.remove_all)(&mut self.world, targets).unwrap();
        for entity in entities {
            self.model.remove(entity, kind.of);
        }
    }

    fn remove_types(&mut self) {
        let ((targets, entities, _), types) = (self.targets(), self.types());
        self.world.remove_types(targets, |of| types.contains(&of)).unwrap();
        for entity in entities {
            self.model.edit(entity, |thing| thing.parts.retain(|of, _| !types.contains(of)));
        }
    }

    fn despawn_all(&mut self) {
        let (targets, entities, question) = self.targets();
        let result = self.world.despawn_all(targets);
        if question.is_none() {
            result.unwrap();
            return entities.into_iter().for_each(|entity| self.model.despawn(entity));
        }
        let mut members = entities.iter().flat_map(|&owner| self.model.with_group(owner));
        let is_valid =
            members.all(|member| !self.model.is_alive(member) || entities.contains(&member));
        assert_eq!(result.is_ok(), is_valid);
        if is_valid {
            entities.into_iter().for_each(|entity| self.model.destroy(entity));
        }
    }

    fn set_enabled_all(&mut self) {
        let ((targets, list, question), kind) = (self.targets(), self.enableable_kind());
        let is_on = self.random.bool();
        let is_valid = kind.of.is_enableable()
            && (question.is_some() || list.iter().all(|&entity| self.model.has(entity, kind.of)));
        assert_eq!((kind.set_enabled_all)(&mut self.world, targets, is_on).is_ok(), is_valid);
        if is_valid {
            let entities = question.map_or(list, |question| question.answer_by_chunk(&self.model));
            self.switch(&entities, kind.of, is_on);
        }
    }

    fn set_chunk_shared(&mut self) {
        let (entity, kind) = (self.entity(), kind_of(ComponentType::of::<Team>()));
        let (value, has) = (self.value(kind), self.model.has(entity, kind.of));
        let chunk = self.world.chunk_of(entity).map(|chunk| chunk.entities().to_vec());
        assert_eq!(self.world.set_chunk_shared(entity, Team(value.number)).is_ok(), has);
        for neighbour in chunk.into_iter().flatten().filter(|_| has) {
            self.model.things.get_mut(&neighbour).unwrap().put(kind.of, value.clone());
        }
    }

    fn trim(&mut self) {
        let before = (self.world.entities().collect::<Vec<_>>(), self.world.state_hash());
        self.world.trim();
        assert_eq!((self.world.entities().collect(), self.world.state_hash()), before);
    }

    fn compact(&mut self) {
        self.world.compact();
        let things = self.model.things.values_mut();
        things.filter(|thing| !thing.is_remnant).for_each(Thing::change_chunk);
    }

    /// Gives the other model what `take` makes of each of `entities`, under its new handle.
    fn arrive(&mut self, entities: &[Entity], map: &EntityMap, take: fn(&Thing) -> Thing) {
        let arrived: BTreeSet<_> = map.iter().map(|(old, _)| old).collect();
        assert_eq!(arrived, entities.iter().copied().collect());
        for (old, new) in map.iter() {
            let mut thing = take(&self.model.things[&old]);
            thing.map_links(|link| map.get(link).unwrap_or(Entity::NULL));
            self.other.1.create(new, thing);
        }
    }

    fn move_world(&mut self) {
        let entities: Vec<_> = self.world.entities().collect();
        let map = self.other.0.move_from(&mut self.world);
        assert!(map.iter().map(|(old, _)| old).eq(entities.iter().copied()));
        self.arrive(&entities, &map, Thing::clone);
        entities.iter().for_each(|&entity| self.model.take_out(entity));
        self.swap_worlds();
    }

    fn move_part_of_world(&mut self) {
        let question = Question::random(&mut self.random, &self.kinds);
        let (query, entities) = (question.build(&self.world), question.answer(&self.model));
        let map = self.other.0.move_matching_from(&mut self.world, &query).unwrap();
        self.arrive(&entities, &map, Thing::clone);
        entities.iter().for_each(|&entity| self.model.take_out(entity));
    }

    fn copy_part_of_world(&mut self) {
        let entities = self.entities();
        let result = self.other.0.copy_from(&self.world, &entities);
        assert_eq!(result.is_ok(), entities.iter().all(|&entity| self.model.is_alive(entity)));
        if let Ok(map) = result {
            self.arrive(&entities, &map, Thing::copy);
        }
    }

    fn copy_component_of_world(&mut self) {
        let (from, kind) = (self.entity(), self.kind());
        let mut part =
            self.model.things.get(&from).and_then(|thing| thing.parts.get(&kind.of)).cloned();
        self.swap_worlds();
        let to = self.entity();
        let result = self.world.copy_component_from(to, &self.other.0, from, kind.of, &mut |_| to);
        part.iter_mut().for_each(|part| part.value.links.fill(to));
        part.take_if(|part| !self.accepts(to, kind, &part.value));
        assert_eq!(result.is_ok(), part.is_some());
        if let Some(part) = part {
            self.model.is_copying = true;
            self.put(&[to], kind, &part.value);
            self.model.is_copying = false;
            self.switch(&[to], kind.of, part.is_on);
        }
    }
}
