//! Steps that send events, and the frame after which all must have been heard.

use std::iter::repeat;

use dotwork_ecs::*;

use super::Trial;
use super::excursions::import;
use super::hearing::*;
use super::kinds::{Managed, Plain, Value};
use super::ledger::Token;
use super::naive::{Naive, Part};
use super::relations::{Obeys, relation_of};

impl Trial {
    /// Runs a frame. The readers must then have heard just what the model has recorded.
    pub fn frame(&mut self) {
        self.world.update(0.01);
        self.record_filters();
        let heard = std::mem::take(&mut self.world.resource_mut::<Heard>().unwrap().0);
        // The order of entities within one change is the world's own choice.
        let [heard, expected] = [heard, std::mem::take(&mut self.model.history)].map(|mut all| {
            all.sort_by(|a, b| (a.topic, &a.kind, a.entity).cmp(&(b.topic, &b.kind, b.entity)));
            all
        });
        let differs = (0..).find(|&at| heard.get(at) != expected.get(at) || at >= heard.len());
        let around =
            |all: &[Record]| all.iter().skip(differs.unwrap()).take(2).cloned().collect::<Vec<_>>();
        assert_eq!(around(&heard), around(&expected));
    }

    pub fn frame_of_both_worlds(&mut self) {
        for _ in 0..2 {
            self.swap_worlds();
            self.frame();
        }
    }

    fn record_filters(&mut self) {
        let Naive { things, history, .. } = &mut self.model;
        for (topic, types) in filtered_types().into_iter().filter(|_| self.is_watched) {
            for (of, (&entity, thing)) in types.into_iter().flat_map(|of| repeat(of).zip(&*things))
            {
                let passes = |part: &Part| {
                    if topic == Topic::Added { part.is_added } else { part.is_changed }
                };
                if thing.parts.get(&of).is_some_and(passes) {
                    history.push(Record::new(topic, Some(of), entity, Value::default()));
                }
            }
        }
        let parts = things.values_mut().flat_map(|thing| thing.parts.values_mut());
        parts.for_each(|part| (part.is_added, part.is_changed) = (false, false));
    }

    /// Sends events from outside, or from a system and its parallel job.
    pub fn send(&mut self) {
        let mut pings = vec![Ping(self.random.range(0..1000) as u32, self.entity())];
        let first = pings[0].clone();
        if self.random.bool() {
            self.world.send(first);
        } else {
            let mut plain = self.world.query::<(Entity, &Plain)>();
            pings.extend(plain.iter_mut().map(|(entity, plain)| Ping(plain.0, entity)));
            pings.push(first.clone());
            let system = move |mut all: Query<(Entity, &Plain)>, mut pings: EventWriter<Ping>| {
                pings.send(first.clone());
                let job = all.job().with(pings.writer());
                job.schedule_parallel(|(entity, plain), pings| pings.send(Ping(plain.0, entity)));
                pings.send(first.clone());
            };
            self.world.run(system).unwrap();
        }
        for topic in [Topic::Sent, Topic::SentToObserver] {
            self.model.history.extend(pings.iter().map(|ping| ping_record(topic, ping)));
        }
    }

    /// Aims events at entities. They travel up a relationship, and their observer changes the world.
    pub fn trigger(&mut self) {
        let relation = relation_of(ComponentType::of::<Obeys>()).unwrap();
        let (mut wave, mut commands) = (Vec::new(), self.random.bool().then(CommandBuffer::new));
        for _ in 0..self.random.range(1..5) {
            let target =
                if self.random.bool() { self.holder(relation.links) } else { self.entity() };
            let (number, exists) = (self.random.range(0..8) as u32, self.exists(target));
            match &mut commands {
                Some(commands) if exists => commands.trigger(target, Order(Token::new(number))),
                Some(_) => {}
                None => assert_eq!(
                    self.world.trigger(target, Order(Token::new(number))).is_ok(),
                    exists
                ),
            }
            wave.extend(exists.then_some((target, target, number)));
        }
        if self.random.chance(0.3) {
            let image = self.world.snapshot().unwrap().export().unwrap();
            import(&mut self.world, &image);
        }
        match &mut commands {
            Some(commands) => commands.play(&mut self.world).unwrap(),
            None => self.world.run_observers(),
        }

        while !wave.is_empty() {
            let mut next = Vec::new();
            for &(target, origin, number) in wave.iter().filter(|order| order.2 != STOP) {
                let above = self.model.targets(target, relation);
                next.extend(above.into_iter().map(|above| (above, origin, number)));
            }
            for (target, origin, number) in wave {
                self.model.history.push(order_record(target, origin, number));
                match number {
                    DESPAWN => self.model.despawn(target),
                    REMOVE_MANAGED => self.model.remove(target, ComponentType::of::<Managed>()),
                    _ => {}
                }
                self.model.settle(&self.world);
            }
            wave = next.into_iter().filter(|order| self.exists(order.0)).collect();
        }
        self.frame();
    }
}
