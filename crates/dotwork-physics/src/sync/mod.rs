//! One step: tell the simulation what changed in the world, run it, and write back what moved.

mod bodies;
mod colliders;
mod pending;
mod poses;

use std::sync::Arc;

use dotwork_ecs::{
    AnyOf, Changed, DidChange, Entity, IgnoreEnabled, OrderChanged, Result, Time, World,
};
use dotwork_transform::{LocalToWorld, LocalTransform, Parent, PostTransform};

pub(crate) use self::pending::{PendingColliders, find_pending_colliders};
use self::poses::PoseCache;
use crate::body::{Body, Gravity, Impulse, Velocity};
use crate::check::{self, Faults};
use crate::collider::Collider;
use crate::events;
use crate::mesh::ColliderMesh;
use crate::simulation::Simulation;
use crate::state::Physics;

/// The entities that have an entry.
type Tracked = (AnyOf<(Body, Collider)>, IgnoreEnabled);

pub(crate) fn step_physics(world: &mut World, time: Time) -> Result {
    world.with_resource(|world, physics: &mut Physics| step(world, physics, time.delta()))?
}

/// Runs one step. It must never return early, because change detection shows each change only once.
fn step(world: &mut World, physics: &mut Physics, seconds: f32) -> Result {
    (physics.stepped_at, physics.pending) = (world.version(), None);
    // This copies the simulation only if a snapshot or a job still shares it.
    let simulation = Arc::make_mut(&mut physics.simulation);
    let mut faults = Faults::default();
    simulation.restart_if_due();
    sync_gravity(world, simulation, &mut faults);

    let (changed, children) = changed_entities(world, simulation.needs_full_sync());
    let mut poses = PoseCache::new(world);
    for &entity in &changed {
        bodies::sync_entity(&mut poses, simulation, entity, &mut faults);
    }
    let carried_bodies = bodies::carried_bodies(&mut poses, simulation, &children);
    remove_missing(world, simulation);
    let mut poses = PoseCache::new(world);
    for &entity in &changed {
        colliders::sync_entity(&mut poses, simulation, entity, &mut faults);
    }
    simulation.restart_after_many_removals();
    apply_impulses(world, simulation, &mut faults);

    let has_target = bodies::set_carried_targets(simulation, &carried_bodies, seconds);
    let outcome = simulation.step(seconds);
    for entity in outcome.stopped {
        let why = "its motion overflowed; look for a huge push on a tiny mass";
        faults.add(world, "has stopped", entity, why);
    }
    outcome.moved.into_iter().for_each(|moved| bodies::write_back(world, moved));
    bodies::correct_carried_poses(world, simulation, &carried_bodies, &has_target);
    events::deliver(world, outcome.contacts);
    faults.into_result()
}

fn sync_gravity(world: &mut World, simulation: &mut Simulation, faults: &mut Faults) {
    let written = world.query::<(Entity, &Gravity)>();
    let written: Vec<_> = written.iter().map(|(entity, gravity)| (entity, gravity.0)).collect();
    for &(entity, _) in written.iter().skip(1) {
        faults.add(world, "ignores the gravity of", entity, "another entity has `Gravity` too");
    }
    let mut gravity = Gravity::default().0;
    if let Some(&(entity, first)) = written.first() {
        if let Err(why) = check::vector("`Gravity`", first) {
            return faults.add(world, "ignores the gravity of", entity, &why);
        }
        gravity = first;
    }
    if simulation.gravity() != gravity {
        simulation.set_gravity(gravity);
    }
}

/// Returns two lists. The first has the entities to synchronise: those in chunks that something
/// else has written since the last step, and all that have a parent, since their own chunks do not
/// show that an ancestor changed. The second has only those with a parent.
fn changed_entities(world: &mut World, is_all_new: bool) -> (Vec<Entity>, Vec<Entity>) {
    type Settings =
        (DidChange<Body>, DidChange<Collider>, DidChange<ColliderMesh>, DidChange<Velocity>);
    type Transforms =
        (DidChange<LocalTransform>, DidChange<PostTransform>, DidChange<LocalToWorld>);
    type Links = (Option<&'static LocalTransform>, Option<&'static Parent>);

    let (mut changed, mut children) = (Vec::new(), Vec::new());
    for chunk in world.query_filtered::<(Settings, Transforms, Links), Tracked>().chunks() {
        let ((body, collider, mesh, velocity), (local, post, matrix), (locals, parents)) =
            chunk.columns;
        let has_moved = if locals.is_some() { local.get() || post.get() } else { matrix.get() };
        let was_set = body.get() || collider.get() || mesh.get() || velocity.get();
        if is_all_new || chunk.order_changed || was_set || has_moved || parents.is_some() {
            changed.extend(chunk.entities);
        }
        if parents.is_some() {
            children.extend(chunk.entities);
        }
    }
    (changed, children)
}

/// Drops the entries of entities that were destroyed or disabled, or that lost both `Body` and
/// `Collider`.
///
/// Every tracked entity has an entry by now, so the difference in counts is how many entries must
/// go. The search starts with the newest, so it seldom reaches a level's long-lived colliders.
fn remove_missing(world: &mut World, simulation: &mut Simulation) {
    let tracked = world.query_filtered::<(), Tracked>();
    let surplus = simulation.entities().len().saturating_sub(tracked.count_unfiltered());
    if surplus > 0 {
        let missing = simulation.entities().rev().filter(|&it| !tracked.matches_unfiltered(it));
        let missing = missing.take(surplus).collect();
        simulation.remove_entities(missing);
    }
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
