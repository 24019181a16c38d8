//! Change detection, relationships, observers and messages.

use std::marker::PhantomData;

use bench_harness::data::{self, Body, Hundredths, Links};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;
use bevy_ecs::world::DeferredWorld;
use bevy_utils::Parallel;
use bytemuck::{Pod, cast};

use super::changes::{SparseValue, add_or_remove, report_values};
use super::frames::{serial_schedule, start_pool};
use super::{DENSE, world_of};
use crate::components::*;

pub(super) const CONTENDERS: Contenders = &[
    (Changed1pct, Plain, changed_plain),
    (Changed1pct, Tuned, changed_tuned),
    (Relate, Plain, relate::<Targets, false>),
    (Relate, Tuned, relate::<Targets, true>),
    (Relate, Tuned, relate::<SparseTargets, false>),
    (Relate, Tuned, relate::<SparseTargets, true>),
    (Observe, Plain, |setup| observe::<Value>(setup, add_observers)),
    (Observe, Tuned, |setup| observe::<SparseValue>(setup, add_hooks)),
    (Events, Plain, |setup| events(setup, (send_in_parallel, read_hits).chain())),
    (Events, Plain, |setup| events(setup, (send_each, read_hits).chain())),
    (Events, Plain, |setup| events(setup, (send_batch, read_hits).chain())),
    (Events, Tuned, |setup| events(setup, (send_slices, read_hits).chain())),
];

fn changed(
    mut world: World,
    entities: Vec<Entity>,
    mut react: impl FnMut(&mut World) + 'static,
) -> Contender {
    let (written, mut values) = (Hundredths::new(&entities), world.query::<&mut Value>());
    world.clear_trackers();
    Contender::new(
        world,
        move |world, frame| {
            let mut values = values.query_mut(&mut *world);
            for &entity in written.of(frame) {
                values.get_mut(entity).expect("it has a value").0 = frame.time();
            }
            react(world);
            world.clear_trackers();
        },
        move |world, check| {
            let mut query = world.query::<(&Value, &Tally)>();
            for (value, tally) in entities.iter().filter_map(|&e| query.get(world, e).ok()) {
                check.next_row(&[value.0, tally.0]);
            }
        },
    )
}

fn changed_plain(setup: Setup) -> Contender {
    let (mut world, entities) = world_of(tallies(setup.entities));
    let mut query = world.query_filtered::<(&Value, &mut Tally), Changed<Value>>();
    changed(world, entities, move |world| {
        query.iter_mut(world).for_each(|(value, mut tally)| tally.0 += value.0);
    })
}

/// Reads the ticks as a slice, and tests 16 at a time with no branch, which vectorises.
fn changed_tuned(setup: Setup) -> Contender {
    const BLOCK: usize = 16;
    let (mut world, entities) = world_of(tallies(setup.entities));
    let mut query = world.query::<(Ref<Value>, &mut Tally)>();
    changed(world, entities, move |world| {
        let now = world.change_tick();
        for (values, mut tallies) in query.contiguous_iter_mut(world).expect(DENSE) {
            let (ticks, tallies) =
                (values.changed_ticks_slice(), tallies.bypass_change_detection());
            for (block, ticks) in ticks.chunks(BLOCK).enumerate() {
                if ticks.iter().fold(false, |any, &tick| any | (tick == now)) {
                    for (row, _) in (block * BLOCK..).zip(ticks).filter(|(_, tick)| **tick == now) {
                        tallies[row].0 += values[row].0;
                    }
                }
            }
        }
    })
}

#[derive(Component)]
#[relationship(relationship_target = TargetedBy)]
struct Targets(Entity);

#[derive(Component)]
#[relationship_target(relationship = Targets)]
struct TargetedBy(Vec<Entity>);

#[derive(Component)]
#[component(storage = "SparseSet")]
#[relationship(relationship_target = SparselyTargetedBy)]
struct SparseTargets(Entity);

#[derive(Component)]
#[relationship_target(relationship = SparseTargets)]
struct SparselyTargetedBy(Vec<Entity>);

/// A world whose links are `R`s. They are inserted one by one, or else in one batch.
struct Linked<R, const IS_BATCHED: bool>(World, PhantomData<R>);

fn relate<R: Relationship, const IS_BATCHED: bool>(setup: Setup) -> Contender {
    let (world, sources) = world_of(bodies(setup.entities));
    Linked::<R, IS_BATCHED>(world, PhantomData).relating(sources)
}

impl<R: Relationship, const IS_BATCHED: bool> Links for Linked<R, IS_BATCHED> {
    type Handle = Entity;

    fn bits(handle: Entity) -> u64 {
        handle.to_bits()
    }

    fn spawn_target(&mut self) -> Entity {
        self.0.spawn_empty().id()
    }

    fn link(&mut self, pairs: impl Iterator<Item = (Entity, Entity)>) {
        let links = pairs.map(|(source, target)| (source, R::from(target)));
        if IS_BATCHED {
            self.0.insert_batch(links);
            self.0.flush();
        } else {
            links.for_each(|(source, link)| _ = self.0.entity_mut(source).insert(link));
        }
    }

    fn each_source(&mut self, target: Entity, visit: impl FnMut(Entity)) {
        if let Some(sources) = self.0.get::<R::RelationshipTarget>(target) {
            sources.iter().for_each(visit);
        }
    }

    fn destroy(&mut self, target: Entity) {
        self.0.despawn(target);
    }

    fn read(&mut self, source: Entity) -> Option<(Body, Option<Entity>)> {
        let source = self.0.get_entity(source).ok()?;
        Some((body(source.get()?, source.get()?, source.get()?), source.get().map(R::get)))
    }
}

/// The sums of the floats that came, and of those that went.
#[derive(Resource, Default)]
struct Sums([f64; 2]);

fn add_observers(world: &mut World) {
    world.add_observer(|add: On<Add<Value>>, values: Query<&Value>, mut sums: ResMut<Sums>| {
        sums.0[0] += f64::from(values.get(add.entity).expect("it has a value").0);
    });
    world.add_observer(|gone: On<Remove<Value>>, values: Query<&Value>, mut sums: ResMut<Sums>| {
        sums.0[1] += f64::from(values.get(gone.entity).expect("it has a value").0);
    });
}

/// A type can have only one hook of a kind, but that is quicker than an observer.
fn add_hooks(world: &mut World) {
    fn sum_up<const SUM: usize>(mut world: DeferredWorld, context: HookContext) {
        let value: f32 = cast(*world.get::<SparseValue>(context.entity).expect("it has a value"));
        world.resource_mut::<Sums>().0[SUM] += f64::from(value);
    }
    world.register_component_hooks::<SparseValue>().on_add(sum_up::<0>).on_remove(sum_up::<1>);
}

fn observe<V: Component + Pod>(setup: Setup, watch: fn(&mut World)) -> Contender {
    let (mut world, entities) = world_of(bodies(setup.entities));
    world.init_resource::<Sums>();
    watch(&mut world);
    Contender::new(
        world,
        move |world, frame| add_or_remove::<V>(world, &entities, frame),
        |world, check| {
            report_values::<V>(world, check);
            check.totals(&world.resource::<Sums>().0);
        },
    )
}

#[derive(Message)]
struct Hit(Key, Ticks);

#[derive(Resource, Default)]
struct Score(u64);

/// A `MessageWriter` cannot be shared, so each thread collects its messages first.
fn send_in_parallel(
    senders: Query<(&Key, &Ticks)>,
    mut lists: Local<Parallel<Vec<Hit>>>,
    mut hits: MessageWriter<Hit>,
) {
    senders.par_iter().for_each_init(
        || lists.borrow_local_mut(),
        |list, (&key, &ticks)| list.push(Hit(key, ticks)),
    );
    lists.iter_mut().for_each(|list| _ = hits.write_batch(list.drain(..)));
}

fn send_each(senders: Query<(&Key, &Ticks)>, mut hits: MessageWriter<Hit>) {
    senders.iter().for_each(|(&key, &ticks)| _ = hits.write(Hit(key, ticks)));
}

fn send_slices(senders: Query<(&Key, &Ticks)>, mut hits: MessageWriter<Hit>) {
    for (keys, ticks) in senders.contiguous_iter().expect(DENSE) {
        hits.write_batch(keys.iter().zip(ticks).map(|(&key, &ticks)| Hit(key, ticks)));
    }
}

fn send_batch(senders: Query<(&Key, &Ticks)>, mut hits: MessageWriter<Hit>) {
    hits.write_batch(senders.iter().map(|(&key, &ticks)| Hit(key, ticks)));
}

/// `par_read` has no way to sum up but a thread-local or an atomic for each message.
fn read_hits(mut hits: MessageReader<Hit>, mut score: ResMut<Score>) {
    score.0 += hits.read().map(|Hit(key, ticks)| data::score(key.0, ticks.0)).sum::<u64>();
}

fn events(setup: Setup, systems: ScheduleConfigs<ScheduleSystem>) -> Contender {
    start_pool(setup);
    let (mut world, mut schedule) = (world_of(senders(setup.entities)).0, serial_schedule());
    world.init_resource::<Messages<Hit>>();
    world.init_resource::<Score>();
    schedule.add_systems(systems);
    Contender::new(
        world,
        move |world, _| {
            schedule.run(world);
            world.resource_mut::<Messages<Hit>>().update();
        },
        |world, check| check.totals(&[world.resource::<Score>().0 as f64]),
    )
}
