//! Steps whose changes come later than the call: jobs and commands.

use std::collections::HashMap;

use dotwork_ecs::*;

use super::Trial;
use super::excursions::fingerprint;
use super::kinds::{Plain, Switch, Tag, Text, Value};
use super::question::Question;

/// Enough entities that a job goes to the pool, and is not run at once.
const CROWD: u32 = 1100;

fn stirred(number: u32) -> u32 {
    (number * 7 + 1) % 1000
}

impl Trial {
    /// The entities that a query for `T` visits, with the number in each one's `T`.
    fn visited<T: Component>(&self) -> Vec<(Entity, u32)> {
        let things = self.model.things.iter();
        let shown = things.filter(|(_, thing)| !thing.has::<Prefab>() && !thing.has::<Disabled>());
        let parts = shown
            .filter_map(|(&at, thing)| Some((at, thing.parts.get(&ComponentType::of::<T>())?)));
        parts.filter(|(_, part)| part.is_on).map(|(at, part)| (at, part.value.number)).collect()
    }

    fn set_number<T: Component>(&mut self, entity: Entity, number: u32) {
        let part =
            self.model.things.get_mut(&entity).unwrap().parts.entry(ComponentType::of::<T>());
        part.and_modify(|part| part.value.number = number);
    }

    /// Schedules three jobs, and makes another change without waiting for them.
    pub fn jobs(&mut self) {
        let size = if self.random.chance(0.2) { CROWD } else { 0 };
        let crowd = self.world.spawn_batch((0..size).map(|n| (Plain(n), Text::default())));
        self.world.set_fusion(self.random.bool());
        self.world.query::<&mut Plain>().schedule_parallel(|plain| plain.0 = stirred(plain.0));
        let mut labelled = self.world.query::<(&Plain, &mut Text)>();
        labelled.schedule_parallel(|(plain, text)| text.0 = plain.0.to_string());
        let mut switches = self.world.query::<(&mut Switch, EnabledMut<Switch>)>();
        switches.schedule(|(switch, mut is_on)| is_on.set(switch.0 % 2 == 0));

        for (entity, number) in self.visited::<Plain>() {
            self.set_number::<Plain>(entity, stirred(number));
            self.set_number::<Text>(entity, stirred(number));
        }
        for (entity, number) in self.visited::<Switch>() {
            self.switch(&[entity], ComponentType::of::<Switch>(), number % 2 == 0);
        }
        match size {
            0 => self.local_step(),
            _ => self.world.despawn_all(crowd).unwrap(),
        }
    }

    pub fn commands_of_a_job(&mut self) {
        let (mut commands, divisor) = (CommandBuffer::new(), self.random.range(1..4) as u32);
        let mut all = self.world.query::<(Entity, &Plain)>();
        all.job().with(commands.writer()).schedule_parallel(move |(entity, plain), commands| {
            if plain.0 % divisor == 0 {
                commands.add(entity, (Tag, Text(plain.0.to_string())));
            }
        });
        commands.play(&mut self.world).unwrap();
        for (entity, number) in self.visited::<Plain>() {
            if number % divisor == 0 {
                self.model.edit(entity, |thing| {
                    thing.put(ComponentType::of::<Tag>(), Value::default());
                    thing.put(ComponentType::of::<Text>(), Value { number, links: Vec::new() });
                });
            }
        }
    }

    /// Makes some changes at once, goes back, and must get the same world from them as commands.
    pub fn command_excursion(&mut self) {
        let start = self.world.snapshot().unwrap();
        let mut commands = if self.random.chance(0.3) {
            CommandBuffer::replayable()
        } else {
            CommandBuffer::new()
        };
        let (mut placeholders, mut newest) = (HashMap::new(), None);
        let remnants = Vec::from_iter(self.world.entities().filter(|&it| self.is_remnant(it)));
        for _ in 0..self.random.range(1..12) {
            if let Some((real, placeholder)) =
                self.do_and_record(&mut commands, &placeholders, newest, &remnants)
            {
                placeholders.insert(real, placeholder);
                newest = Some(real);
            }
        }
        self.world.run_observers();
        let end = fingerprint(&self.world);
        self.world.restore(&start).unwrap();
        self.world.set_error_policy(ErrorPolicy::Ignore);
        commands.play(&mut self.world).unwrap();
        self.world.check_invariants();
        assert_eq!(fingerprint(&self.world), end);
        self.world.restore(&start).unwrap();
    }

    /// Makes a random change that the model does not follow.
    pub fn change_world_alone(&mut self) {
        self.do_and_record(&mut CommandBuffer::new(), &HashMap::new(), None, &[]);
    }

    pub fn is_remnant(&self, entity: Entity) -> bool {
        self.world.chunk_of(entity).is_ok_and(|chunk| chunk.is_remnant())
    }

    /// Gives the handle and the placeholder of the entity that it creates, if any.
    fn do_and_record(
        &mut self,
        commands: &mut CommandBuffer,
        placeholders: &HashMap<Entity, Entity>,
        newest: Option<Entity>,
        old_remnants: &[Entity],
    ) -> Option<(Entity, Entity)> {
        let (verb, kind) = (self.random.range(0..15), self.kind());
        let entity = newest.filter(|_| self.random.bool()).unwrap_or_else(|| self.entity());
        let (mut value, types, is_on) = (self.value(kind), self.types(), self.random.bool());
        value.links.extend(newest);
        let deferred = |entity| placeholders.get(&entity).copied().unwrap_or(entity);
        let (target, links) = (deferred(entity), value.links.iter().copied().map(deferred));
        let later = Value { links: links.collect(), ..value };
        let query = Question::random(&mut self.random, &self.kinds).build(&self.world);

        let is_just_destroyed = self.is_remnant(entity) && !old_remnants.contains(&entity);
        let (world, record) = (&mut self.world, &kind.record);
        match verb {
            0..3 => {
                let real = (kind.spawn_batch)(world, &[value])[0];
                return Some((real, (record.spawn)(commands, &later)));
            }
            3 => {
                let placeholder = commands.instantiate(target);
                return world.instantiate(entity).ok().map(|real| (real, placeholder));
            }
            // A command adds nothing to an entity that its own playback has destroyed.
            4..7 if is_just_destroyed => (record.add)(commands, target, &later),
            11 if is_just_destroyed => commands.add_default(target, types),
            4..7 => _ = ((kind.add)(world, entity, &value), (record.add)(commands, target, &later)),
            7 => _ = ((kind.set)(world, entity, &value), (record.set)(commands, target, &later)),
            8 => _ = ((kind.remove)(world, entity), (record.remove)(commands, target)),
            9 => _ = (world.despawn(entity), commands.despawn(target)),
            10 => _ = (world.set_active(entity, is_on), commands.set_active(target, is_on)),
            11 => {
                _ = (world.add_default(entity, types.clone()), commands.add_default(target, types))
            }
            12 => {
                _ = (kind.set_enabled)(world, entity, is_on);
                (record.set_enabled)(commands, target, is_on);
            }
            13 => {
                _ = (kind.add_all)(world, (&query).into(), &value);
                (record.add_all)(commands, query.into(), &later);
            }
            _ => _ = (world.despawn_all(&query), commands.despawn_all(query)),
        }
        None
    }
}
