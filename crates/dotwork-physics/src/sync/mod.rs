//! One step: tell Rapier what changed in the world, run it, and write back what moved.

mod bodies;
mod colliders;
mod placement;
mod rebuild;

use std::sync::Arc;

use dotwork_ecs::{
    AnyOf, Changed, DidChange, Entity, IgnoreEnabled, OrderChanged, Result, Time, World,
};
use dotwork_transform::{LocalToWorld, LocalTransform, Parent, PostTransform};

use self::rebuild::Inheritance;
use crate::check::{self, Faults};
use crate::convert::to_vector;
use crate::events::{self, Collector};
use crate::state::State;
use crate::{Body, Collider, ColliderMesh, Gravity, Impulse, Physics, Velocity};

/// The entities that have an entry.
type Tracked = (AnyOf<(Body, Collider)>, IgnoreEnabled);

pub(crate) fn step_physics(world: &mut World, time: Time) -> Result {
    // This copies the state only if a snapshot or a job still shares it.
    world.with_resource(|world, physics: &mut Physics| {
        step(world, Arc::make_mut(&mut physics.0), time.delta())
    })?
}

/// It never returns early: a change that one step passed over would not show again.
fn step(world: &mut World, state: &mut State, seconds: f32) -> Result {
    let mut faults = Faults::default();
    let inheritance = Inheritance::take(state);
    follow_gravity(world, state, &mut faults);

    let changed = changed_entities(world, state.entries.is_empty());
    for &entity in &changed {
        bodies::follow(world, state, entity, &mut faults);
    }
    inheritance.restore_motion(state);
    forget_missing(world, state);
    for &entity in &changed {
        colliders::follow(world, state, entity, &mut faults);
    }
    spend_impulses(world, state, &mut faults);

    let was_awake: Vec<_> = state.rapier.islands.active_bodies().collect();
    let collector = Collector::default();
    state.rapier.integration_parameters.dt = seconds;
    state.rapier.step_with_events(&(), &collector);

    bodies::write_back(world, state, &was_awake, &mut faults);
    state.departed.sort_by_key(|left| left.0);
    events::deliver(world, state, collector, &inheritance.touching);
    faults.into_result()
}

fn follow_gravity(world: &mut World, state: &mut State, faults: &mut Faults) {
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
    if state.rapier.gravity != to_vector(gravity) {
        state.rapier.gravity = to_vector(gravity);
        state.rapier.wake_up_all(true);
    }
}

/// The entities in chunks that something else has written since the last step, and all that have a
/// parent, since their own chunks do not show that an ancestor changed. In a rebuild, all are new.
fn changed_entities(world: &mut World, is_all_new: bool) -> Vec<Entity> {
    type Settings =
        (DidChange<Body>, DidChange<Collider>, DidChange<ColliderMesh>, DidChange<Velocity>);
    type Places = (DidChange<LocalTransform>, DidChange<PostTransform>, DidChange<LocalToWorld>);
    type Links = (Option<&'static LocalTransform>, Option<&'static Parent>);

    let mut changed = Vec::new();
    for chunk in world.query_filtered::<(Settings, Places, Links), Tracked>().chunks() {
        let ((body, collider, mesh, velocity), (local, post, matrix), (locals, parents)) =
            chunk.columns;
        let has_moved = if locals.is_some() { local.get() || post.get() } else { matrix.get() };
        let was_set = body.get() || collider.get() || mesh.get() || velocity.get();
        if is_all_new || chunk.order_changed || was_set || has_moved || parents.is_some() {
            changed.extend(chunk.entities);
        }
    }
    changed
}

/// Drops the entries of entities that were destroyed, disabled or stripped.
///
/// Every tracked entity has an entry by now, so the surplus is how many there are to find. The search
/// starts with the newest, which keeps it away from a level's lasting colliders.
fn forget_missing(world: &mut World, state: &mut State) {
    let tracked = world.query_filtered::<(), Tracked>();
    let count = tracked.count_unfiltered();
    for at in (0..state.entries.len()).rev() {
        if state.entries.len() <= count {
            break;
        }
        let is_missing = |(&entity, _)| !tracked.matches_unfiltered(entity);
        if state.entries.get_index(at).is_some_and(is_missing)
            && let Some((_, entry)) = state.entries.swap_remove_index(at)
        {
            state.remove_body(entry.body);
            state.remove_collider(entry.collider);
        }
    }
}

fn spend_impulses(world: &mut World, state: &mut State, faults: &mut Faults) {
    let written = world.query_filtered::<(Entity, &Impulse), (Changed<Impulse>, OrderChanged)>();
    let pushed = written.iter().filter(|(_, impulse)| **impulse != Impulse::default());
    for entity in pushed.map(|(entity, _)| entity).collect::<Vec<_>>() {
        let Ok(impulse) = world.get_mut::<Impulse>(entity).map(std::mem::take) else { continue };
        if let Err(why) = check::impulse(&impulse) {
            faults.add(world, "drops the impulse of", entity, &why);
        } else if let Some(handle) = state.body_of(entity)
            && let Some(body) = state.rapier.bodies.get_mut(handle)
        {
            // Its colliders may have changed in this very step.
            body.recompute_mass_properties_from_colliders(&state.rapier.colliders);
            body.apply_impulse(to_vector(impulse.linear), true);
            body.apply_torque_impulse(to_vector(impulse.angular), true);
        }
    }
}
