//! Still trees, changes by entity, relationships, observers and events.

use bench_harness::data::{self, Body, DT, Forest, Hundredths, Links, Pose};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use dotwork::prelude::*;
use dotwork::transform::transform_plugin;

use crate::changes::{add_or_remove, report_with_values};
use crate::components::{Key, *};

pub const CONTENDERS: Contenders = &[
    (HierarchyChurn, Plain, |setup| Trees::new(setup).churning(setup)),
    (HierarchyTag, Plain, |setup| Trees::new(setup).tagging(setup)),
    (Changed1pct, Plain, changed),
    (Relate, Plain, relate),
    (Observe, Plain, observe),
    (Events, Plain, events),
];

#[derive(Component)]
struct Tag;

struct Trees(World);

impl Trees {
    fn new(setup: Setup) -> Self {
        let mut world = empty(setup);
        world.add_plugin(transform_plugin).expect(VALID);
        Self(world)
    }
}

impl Forest for Trees {
    type Handle = Entity;

    fn spawn(&mut self, pose: Pose, parent: Option<Entity>) -> Entity {
        let placed = (transform(pose), LocalToWorld::default());
        match parent {
            Some(parent) => self.0.spawn((placed, Parent(parent))),
            None => self.0.spawn(placed),
        }
    }

    fn destroy(&mut self, root: Entity) {
        self.0.despawn_recursive(root);
    }

    fn move_tag(&mut self, old: Option<Entity>, new: Entity) {
        if let Some(old) = old {
            self.0.remove::<Tag>(old);
        }
        self.0.add(new, Tag).expect(ALIVE);
    }

    fn propagate(&mut self) {
        self.0.update(DT.into());
    }

    fn read(&mut self, node: Entity) -> Option<([f32; 12], bool)> {
        Some((self.0.try_get::<LocalToWorld>(node)?.0.to_cols_array(), self.0.has::<Tag>(node)))
    }

    fn count(&mut self) -> usize {
        self.0.query::<&LocalTransform>().count()
    }
}

#[derive(Component, Clone, Copy)]
#[component(tracked)]
struct Watched(f32);

#[derive(Component, Clone, Copy)]
struct Tally(f32);

#[simd]
fn tally(mut changed: Query<(&Watched, &mut Tally), Changed<Watched>>) {
    changed.for_each(|(value, tally)| tally.0 += value.0);
}

fn changed(setup: Setup) -> Contender {
    let rows = (0..setup.entities).map(|_| (Watched(0.0), Tally(0.0)));
    let (mut world, entities) = world_of(setup, rows);
    world.add_system(tally).expect(VALID);
    let written = Hundredths::new(&entities);
    Contender::new(
        world,
        move |world, frame| {
            for &entity in written.of(frame) {
                world.get_mut::<Watched>(entity).expect(ALIVE).0 = frame.time();
            }
            world.update(DT.into());
        },
        |world, check| {
            for (value, tally) in world.query::<(&Watched, &Tally)>() {
                check.next_row(&[value.0, tally.0]);
            }
        },
    )
}

#[derive(Component, Clone, Copy)]
#[component(relationship)]
struct Targets(Entity);

struct Related(World);

fn relate(setup: Setup) -> Contender {
    let (world, sources) = world_of(setup, bodies(setup));
    Related(world).relating(sources)
}

impl Links for Related {
    type Handle = Entity;

    fn bits(handle: Entity) -> u64 {
        handle.to_bits()
    }

    fn spawn_target(&mut self) -> Entity {
        self.0.spawn(())
    }

    fn link(&mut self, pairs: impl Iterator<Item = (Entity, Entity)>) {
        for (source, target) in pairs {
            self.0.add(source, Targets(target)).expect(ALIVE);
        }
    }

    fn each_source(&mut self, target: Entity, visit: impl FnMut(Entity)) {
        self.0.sources::<Targets>(target).for_each(visit);
    }

    fn destroy(&mut self, target: Entity) {
        self.0.despawn(target);
    }

    fn read(&mut self, source: Entity) -> Option<(Body, Option<Entity>)> {
        let world = &self.0;
        let body = body(world.try_get(source)?, world.try_get(source)?, world.try_get(source)?);
        Some((body, world.try_get::<Targets>(source).map(|link| link.0)))
    }
}

/// The sums of the floats that came, and of those that went.
#[derive(Describe, Clone, Default)]
struct Sums([f64; 2]);

fn sum_added(added: OnAdd<Value>, values: Lookup<&Value>, mut sums: ResMut<Sums>) {
    for &entity in &added {
        sums.0[0] += f64::from(values.try_get(entity).expect(ALIVE).0);
    }
}

fn sum_removed(removed: OnRemove<Value>, mut sums: ResMut<Sums>) {
    for (_, value) in &removed {
        sums.0[1] += f64::from(value.0);
    }
}

fn observe(setup: Setup) -> Contender {
    let (mut world, entities) = world_of(setup, bodies(setup));
    world.insert_resource(Sums::default());
    world.add_observer(sum_added).expect(VALID);
    world.add_observer(sum_removed).expect(VALID);
    Contender::new(
        world,
        move |world, frame| {
            add_or_remove(world, &entities, frame);
            world.update(DT.into());
        },
        |world, check| {
            report_with_values(world, check);
            check.totals(&world.resource::<Sums>().expect(VALID).0);
        },
    )
}

#[derive(Component, Clone, Copy)]
struct Ticks(u32);

#[derive(Event, Clone, Copy)]
struct Hit(u32, u32);

#[simd]
fn send_hits(mut senders: Query<(&Key, &Ticks)>, mut hits: EventWriter<Hit>) {
    let job = senders.job().with(hits.writer());
    job.schedule_parallel(|(key, ticks), hits| hits.send(Hit(key.0, ticks.0)));
}

#[simd]
fn read_hits(hits: EventReader<Hit>, jobs: Jobs, mut score: ResMut<JobCell<u64>>) {
    let job = jobs.with((hits.each(), score.reduce(0, |a, b| a + b))).all_indices();
    job.schedule_parallel(|_, (hit, sum)| *sum += data::score(hit.0, hit.1));
}

fn events(setup: Setup) -> Contender {
    let rows = (0..setup.entities).map(|index| (Key(index as u32), Ticks(data::ticks(index))));
    let (mut world, _) = world_of(setup, rows);
    world.insert_resource(JobCell::new(0_u64));
    world.add_system(send_hits).expect(VALID);
    world.add_system(read_hits).expect(VALID);
    Contender::new(
        0,
        move |total: &mut u64, _| {
            world.update(DT.into());
            *total += world.resource::<JobCell<u64>>().expect(VALID).get();
        },
        |total, check| check.totals(&[*total as f64]),
    )
}
