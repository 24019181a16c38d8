//! bevy_ecs. Lone queries run from a cached `QueryState`, which spares them a schedule's cost.
//! The tuned forms take contiguous slices and bypass change detection.

mod boids;
mod changes;
mod everyday;
mod forest;
mod frames;
mod loops;
mod reacting;
mod scatter;
mod suite;
mod worlds;

use bench_harness::{Check, Library, Roster, Setup};
use bevy_ecs::prelude::*;

use crate::components::{self, Position, Rotation, Velocity};

const DENSE: &str = "these components are stored in tables";

pub(crate) fn register(roster: &mut Roster) {
    for contenders in [
        loops::CONTENDERS,
        changes::CONTENDERS,
        frames::CONTENDERS,
        suite::CONTENDERS,
        worlds::CONTENDERS,
        everyday::CONTENDERS,
        forest::CONTENDERS,
        reacting::CONTENDERS,
        boids::CONTENDERS,
        scatter::CONTENDERS,
    ] {
        roster.add_all(Library::Bevy, contenders);
    }
}

fn world_of<B: Bundle<Effect: bevy_ecs::bundle::NoBundleEffect>>(
    rows: impl Iterator<Item = B>,
) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch(rows).collect();
    (world, entities)
}

fn filled(setup: Setup) -> World {
    world_of(components::bodies(setup.entities)).0
}

fn report(world: &mut World, check: &mut Check) {
    for (p, v, r) in world.query::<(&Position, &Velocity, &Rotation)>().iter(world) {
        check.body(components::body(p, v, r), &[]);
    }
}
