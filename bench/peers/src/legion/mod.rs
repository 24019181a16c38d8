//! legion. The tuned forms take each archetype's columns as slices.

mod changes;
mod everyday;
mod frames;
mod loops;
mod suite;
mod worlds;

use bench_harness::{Check, Library, Roster, Setup};
use legion::storage::IntoComponentSource;
use legion::{Entity, IntoQuery, World};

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
        roster.add_all(Library::Legion, contenders);
    }
}

fn world_of(rows: impl IntoComponentSource) -> (World, Vec<Entity>) {
    let mut world = World::default();
    let entities = world.extend(rows).to_vec();
    (world, entities)
}

fn filled(setup: Setup) -> World {
    world_of(components::bodies(setup.entities)).0
}

fn report(world: &mut World, check: &mut Check) {
    for (p, v, r) in <(&Position, &Velocity, &Rotation)>::query().iter(world) {
        check.body(components::body(p, v, r), &[]);
    }
}
