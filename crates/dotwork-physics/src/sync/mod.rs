//! One step: tell the simulation what changed in the world, run it, and write back what moved.

mod ancestors;
mod bodies;
mod changes;
mod colliders;
mod forces;
mod joints;
mod pending;
mod poses;
mod singletons;

use std::sync::Arc;

use dotwork_ecs::{Cache, Changed, Entity, OrderChanged, Result, Time, World};

use self::bodies::CarriedBody;
use self::changes::Changes;
pub(crate) use self::pending::{PendingColliders, find_pending_colliders};
use self::poses::PoseCache;
pub(crate) use self::poses::of_collider as pose_of_collider;
use crate::body::Impulse;
use crate::check::{self, Faults};
use crate::simulation::Simulation;
use crate::state::Physics;
use crate::{contact, events, vehicle};

pub(crate) fn step_physics(world: &mut World, time: Time, mut changes: Cache<Changes>) -> Result {
    world.with_resource(|world, physics: &mut Physics| {
        step(world, physics, &mut changes, time.delta())
    })?
}

/// Runs one step. It must never return early, because change detection shows each change only once.
fn step(world: &mut World, physics: &mut Physics, changes: &mut Changes, seconds: f32) -> Result {
    // A `Parent` that was written in place may not be in its list of children yet.
    world.update_links();
    changes.start(world, physics.stepped_at);
    (physics.stepped_at, physics.pending) = (world.version(), None);
    // This copies the simulation only if a snapshot or a job still shares it.
    let simulation = Arc::make_mut(&mut physics.simulation);
    let mut faults = Faults::default();
    // Jobs that use nothing of physics' run beside the step.
    world.flush_jobs();
    if simulation.is_restart_due() {
        simulation.in_parallel(world, Simulation::restart_from_now);
    }
    singletons::sync_all(world, simulation, &mut faults);

    let carried_bodies = sync_entities(world, simulation, changes, &mut faults);
    simulation.restart_after_many_removals();
    simulation.weigh_bodies();
    forces::sync_all(world, simulation, changes, &mut faults);
    apply_impulses(world, simulation, &mut faults);
    crate::character::push_bodies(world, simulation, seconds);

    let (pushes, posed) = vehicle::drive_vehicles(world, physics, seconds, &mut faults);
    let simulation = Arc::make_mut(&mut physics.simulation);
    if !pushes.is_empty() {
        simulation.push(pushes);
    }
    // A system's own writes do not show in its change filters.
    for wheel in posed {
        changes.ancestors.mark_descendants(world, wheel);
        changes.ancestors.stale.extend(simulation.entry(wheel).map(|_| (wheel, ())));
    }
    let has_target = bodies::set_carried_targets(simulation, &carried_bodies, seconds);
    let outcome = simulation.in_parallel(world, move |simulation| simulation.step(seconds));
    for entity in outcome.stopped {
        let why = "its motion overflowed; look for a huge push on a tiny mass";
        faults.add(world, "has stopped", entity, why);
    }
    for moved in outcome.moved {
        // A system's own writes do not show in its change filters.
        if moved.pose.is_some() {
            changes.ancestors.mark_descendants(world, moved.entity);
        }
        bodies::write_back(world, moved);
    }
    bodies::correct_carried_poses(world, simulation, &carried_bodies, &has_target);
    events::deliver(world, outcome.contacts);
    joints::write_back(world, outcome.joints);
    contact::send_events(world, simulation, &mut faults);
    changes.finish(physics.stepped_at);
    faults.into_result()
}

/// Brings the simulation's bodies up to date, and then its colliders and joints.
fn sync_entities(
    world: &mut World,
    simulation: &mut Simulation,
    changes: &mut Changes,
    faults: &mut Faults,
) -> Vec<CarriedBody> {
    let mut visits = changes.visits(world, simulation.needs_full_sync());
    let (mut poses, stale) = (PoseCache::new(world), changes.ancestors.stale.len());
    // The colliders below a body depend on whether it is in the simulation, and of what kind.
    for &entity in &visits.all {
        if bodies::sync_entity(&mut poses, simulation, entity, faults) {
            changes.ancestors.mark_descendants(world, entity);
        }
    }
    let missing = changes.missing(world, simulation);
    if !missing.is_empty() {
        missing.iter().for_each(|&entity| changes.ancestors.mark_descendants(world, entity));
        simulation.remove_entities(missing);
    }
    if changes.ancestors.stale.len() > stale {
        visits = changes.visits(world, simulation.needs_full_sync());
    }

    let mut poses = PoseCache::new(world);
    for &entity in &visits.all {
        colliders::sync_entity(&mut poses, simulation, entity, faults);
    }
    changes.ancestors.remember(world, &visits.children);
    let carried_bodies = bodies::carried_bodies(&mut poses, simulation, &visits.children);
    // A carrier may wake in the middle of any step, so each step needs all that it carries.
    changes.ancestors.stale.extend(carried_bodies.iter().map(|carried| (carried.entity, ())));
    joints::sync_all(world, simulation, changes, &visits.all, faults);
    carried_bodies
}

fn apply_impulses(world: &mut World, simulation: &mut Simulation, faults: &mut Faults) {
    let written = world.query_filtered::<(Entity, &Impulse), (Changed<Impulse>, OrderChanged)>();
    let pushed = written.iter().filter(|(_, impulse)| **impulse != Impulse::default());
    for entity in pushed.map(|(entity, _)| entity).collect::<Vec<_>>() {
        let Ok(impulse) = world.get_mut::<Impulse>(entity).map(std::mem::take) else { continue };
        if let Err(why) = check::impulse(&impulse) {
            faults.add(world, "drops the impulse of", entity, &why);
        } else {
            simulation.apply_impulse(entity, impulse);
        }
    }
}
