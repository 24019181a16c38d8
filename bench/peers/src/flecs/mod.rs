//! flecs_ecs. Queries are cached. The tuned forms take each table's columns as slices.

mod changes;
mod everyday;
mod forest;
mod frames;
mod loops;
mod reacting;
mod suite;
mod worlds;

use bench_harness::{Check, Library, Roster, Setup};
use bytemuck::Pod;
use flecs_ecs::prelude::*;

use crate::components::{self, Position, Rotation, Velocity};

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
    ] {
        roster.add_all(Library::Flecs, contenders);
    }
}

/// Spawns `$rows` in one batch and gives their handles. Each `$column` names a member of a row.
macro_rules! spawn_all {
    ($world:expr, $rows:expr, ($first:ident $(, $column:ident)+)) => {{
        let ($first, $($column),+): (Vec<_>, $($crate::flecs::spawn_all!(@vec $column)),+) =
            $rows.collect();
        $world.entity_bulk($first.len() as u32).set(&$first)$(.set(&$column))+.build()
    }};
    (@vec $column:ident) => { Vec<_> };
}

use spawn_all;

fn fill(world: &World, setup: Setup) -> Vec<Entity> {
    spawn_all!(world, components::bodies(setup.entities), (positions, velocities, rotations))
}

fn filled(setup: Setup) -> World {
    let world = World::new();
    fill(&world, setup);
    world
}

/// Reads a component by handle, through flecs's own `ecs_get_id`.
///
/// Never call `get`, `try_get` or `cloned` here. Without `flecs_safety_locks` they crash, because
/// the bindings of flecs_ecs 0.2.2 expect a return value that only the locking build has.
#[expect(unsafe_code, reason = "flecs returns an untyped pointer")]
fn read<T: ComponentId + Pod>(view: EntityView) -> Option<T> {
    let component = view.get_untyped(T::id()).cast::<T>();
    // SAFETY: flecs returns null or the entity's `T`, which nothing writes during this call.
    unsafe { component.as_ref().copied() }
}

fn report(world: &mut World, check: &mut Check) {
    let query = world.new_query::<(&Position, &Velocity, &Rotation)>();
    query.each(|(p, v, r)| check.body(components::body(p, v, r), &[]));
}
