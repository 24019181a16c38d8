//! Observers, relationships and events.

use std::cell::Cell;
use std::rc::Rc;

use bench_harness::data::{self, Body, DT, Hundredths, Links};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use flecs_ecs::prelude::*;

use super::changes::{add_or_remove, report_values, with_sparse_values};
use super::{fill, read, spawn_all};
use crate::components::*;

pub(super) const CONTENDERS: Contenders = &[
    (Changed1pct, Plain, changed),
    (Relate, Plain, |setup| relate(setup, |link| link)),
    (Relate, Plain, |setup| relate(setup, |link| link.add(flecs::Exclusive::ID))),
    (Relate, Plain, |setup| relate(setup, |link| link.add(flecs::DontFragment::ID))),
    (Relate, Plain, |setup| {
        relate(setup, |link| link.add(flecs::DontFragment::ID).add(flecs::Exclusive::ID))
    }),
    (Observe, Plain, |setup| observe(World::new(), setup, add_observers)),
    (Observe, Tuned, |setup| observe(World::new(), setup, add_hooks)),
    (Observe, Tuned, |setup| observe(with_sparse_values(), setup, add_hooks)),
    (Events, Plain, |setup| events(setup, enqueue_in_parallel)),
    (Events, Plain, |setup| events(setup, emit_on_one_thread)),
];

/// flecs detects changes by the table. For changes by the entity, its manual has `OnSet`.
fn changed(setup: Setup) -> Contender {
    let world = World::new();
    let entities = spawn_all!(world, tallies(setup.entities), (values, tallies));
    let mut observer = world.observer::<flecs::OnSet, (&Value, &mut Tally)>();
    observer.term_at(1).filter().each(|(value, tally)| tally.0 += value.0);
    drop(observer);
    let written = Hundredths::new(&entities);
    Contender::new(
        world,
        move |world, frame| {
            let value = Value(frame.time());
            written.of(frame).iter().for_each(|&e| _ = world.entity_from_id(e).set(value));
        },
        // One table holds them all, in the order of creation.
        |world, check| {
            let query = world.new_query::<(&Value, &Tally)>();
            query.each(|(value, tally)| check.next_row(&[value.0, tally.0]));
        },
    )
}

struct Linked {
    world: World,
    relationship: Entity,
}

/// `add_traits` chooses among flecs's forms of relationship.
fn relate(setup: Setup, add_traits: fn(EntityView) -> EntityView) -> Contender {
    let world = World::new();
    let (relationship, sources) = (add_traits(world.entity()).id(), fill(&world, setup));
    Linked { world, relationship }.relating(sources)
}

impl Links for Linked {
    type Handle = Entity;

    fn bits(handle: Entity) -> u64 {
        *handle
    }

    fn spawn_target(&mut self) -> Entity {
        self.world.entity().id()
    }

    fn link(&mut self, pairs: impl Iterator<Item = (Entity, Entity)>) {
        for (source, target) in pairs {
            self.world.entity_from_id(source).add((self.relationship, target));
        }
    }

    fn each_source(&mut self, target: Entity, mut visit: impl FnMut(Entity)) {
        let target = self.world.entity_from_id(target);
        target.each_child_of(self.relationship, |source| visit(source.id()));
    }

    fn destroy(&mut self, target: Entity) {
        self.world.entity_from_id(target).destruct();
    }

    fn read(&mut self, source: Entity) -> Option<(Body, Option<Entity>)> {
        let source = self.world.try_get_alive(source)?;
        let target = source.target(self.relationship, 0).map(|target| target.id());
        Some((body(&read(source)?, &read(source)?, &read(source)?), target))
    }
}

/// The sums of the floats that came, and of those that went.
#[derive(Clone, Default)]
struct Sums(Rc<[Cell<f64>; 2]>);

impl Sums {
    fn add(&self, sum: usize, value: &Value) {
        self.0[sum].update(|sum| sum + f64::from(value.0));
    }
}

/// A value is not there yet in `OnAdd`, so the observer of what comes is of `OnSet`.
fn add_observers(world: &World, sums: Sums) {
    let came = sums.clone();
    world.observer::<flecs::OnSet, &Value>().each(move |value| came.add(0, value));
    world.observer::<flecs::OnRemove, &Value>().each(move |value| sums.add(1, value));
}

/// A type can have only one hook of a kind, but that is quicker than an observer.
fn add_hooks(world: &World, sums: Sums) {
    let came = sums.clone();
    let component = world.component::<Value>().on_set(move |_, value| came.add(0, value));
    component.on_remove(move |_, value| sums.add(1, value));
}

fn observe(world: World, setup: Setup, watch: fn(&World, Sums)) -> Contender {
    let sums = Sums::default();
    watch(&world, sums.clone());
    let entities = fill(&world, setup);
    Contender::new(
        world,
        move |world, frame| add_or_remove(world, &entities, frame),
        move |world, check| {
            report_values(world, check);
            check.totals(&sums.0.each_ref().map(Cell::get));
        },
    )
}

#[derive(Component)]
struct Hit(Key, Ticks);

/// Each thread queues its events, and the observer gets them at the end of the frame.
fn enqueue_in_parallel(world: &World, setup: Setup) {
    let mut system = world.system::<(&Key, &Ticks)>();
    system.par_each_entity(|sender, (&key, &ticks)| sender.enqueue(Hit(key, ticks)));
    world.set_threads(setup.threads as i32);
}

fn emit_on_one_thread(world: &World, _: Setup) {
    let mut system = world.system::<(&Key, &Ticks)>();
    system.each_entity(|sender, (&key, &ticks)| sender.emit(&Hit(key, ticks)));
}

/// flecs has no queue that a system reads. Its events go to observers.
fn events(setup: Setup, add_sender: fn(&World, Setup)) -> Contender {
    let (world, score) = (World::new(), Rc::new(Cell::new(0)));
    spawn_all!(world, senders(setup.entities), (keys, ticks));
    let sum = score.clone();
    world.observer::<Hit, ()>().with(flecs::Any::ID).each_iter(move |event, _, ()| {
        let Hit(key, ticks) = event.param();
        sum.update(|sum| sum + data::score(key.0, ticks.0));
    });
    add_sender(&world, setup);
    Contender::new(
        world,
        |world, _| _ = world.progress_time(DT),
        move |_, check| check.totals(&[score.get() as f64]),
    )
}
