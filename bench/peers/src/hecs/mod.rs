//! hecs. Its systems are ordinary functions, and its threads are rayon's. The tuned forms borrow
//! whole columns from archetypes.

mod changes;
mod everyday;
mod frames;
mod loops;
mod suite;
mod worlds;

use bench_harness::{Check, Library, Roster, Setup};
use hecs::{Bundle, Component, Entity, World};

use crate::components::{self, Position, Rotation, Velocity};

pub(crate) fn register(roster: &mut Roster) {
    for contenders in [
        loops::CONTENDERS,
        changes::CONTENDERS,
        frames::CONTENDERS,
        suite::CONTENDERS,
        worlds::CONTENDERS,
        everyday::CONTENDERS,
    ] {
        roster.add_all(Library::Hecs, contenders);
    }
}

fn world_of<B: Bundle + 'static>(rows: impl Iterator<Item = B>) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch(rows).collect();
    (world, entities)
}

fn filled(setup: Setup) -> World {
    world_of(components::bodies(setup.entities)).0
}

/// Calls `work` with the column of each archetype that has it.
fn column<A: Component>(world: &World, mut work: impl FnMut(&mut [A])) {
    world.archetypes().filter_map(|table| table.get::<&mut A>()).for_each(|mut a| work(&mut a));
}

/// Calls `work` with the two columns of each archetype that has both.
fn columns<A: Component, B: Component>(world: &World, mut work: impl FnMut(&mut [A], &mut [B])) {
    for table in world.archetypes() {
        if let (Some(mut a), Some(mut b)) = (table.get::<&mut A>(), table.get::<&mut B>()) {
            work(&mut a, &mut b);
        }
    }
}

fn report(world: &mut World, check: &mut Check) {
    for (p, v, r) in world.query_mut::<(&Position, &Velocity, &Rotation)>() {
        check.body(components::body(p, v, r), &[]);
    }
}
