//! Going on from a save without stepping its state, whose indices Rapier would use unchecked.
//!
//! The step builds a new simulation from the components. What they cannot say is read from the old one
//! first, through accessors that check every index.

use std::mem;

use dotwork_ecs::Entity;

use super::bodies;
use crate::events::Pair;
use crate::state::{Entry, Presence, State, body_handle};
use crate::{BodyKind, Velocity, check};

/// What a rebuilt simulation takes over from the stored one.
#[derive(Default)]
pub(super) struct Inheritance {
    velocities: Vec<(Entity, Velocity)>,
    /// What touched, and so must not be heard to begin again.
    pub touching: Vec<Pair>,
}

impl Inheritance {
    /// Empties a state that cannot be trusted, and leaves any other alone.
    pub fn take(state: &mut State) -> Self {
        if !state.is_untrusted {
            return Self::default();
        }
        let mut old = mem::take(state);
        state.told = mem::take(&mut old.told);

        let velocity = |&entity: &Entity| {
            let velocity = bodies::velocity_of(old.rapier.bodies.get(old.body_of(entity)?)?);
            check::velocity(&velocity).is_ok().then_some((entity, velocity))
        };
        let velocities = old.entries.keys().filter_map(velocity).collect();
        Self { velocities, touching: touching(&old) }
    }

    /// Sets off the dynamic bodies that have no `Velocity` to say how they move.
    pub fn restore_motion(&self, state: &mut State) {
        for &(entity, velocity) in &self.velocities {
            if let Some(Entry { body: Presence::In(parts, known), .. }) = state.entries.get(&entity)
                && known.settings.kind == BodyKind::Dynamic
                && known.velocity.is_none()
                && let Some(body) = state.rapier.bodies.get_mut(body_handle(*parts))
            {
                bodies::set_velocity(body, Some(velocity));
            }
        }
    }
}

fn touching(state: &State) -> Vec<Pair> {
    let narrow = &state.rapier.narrow_phase;
    let pair = |first, second, is_trigger| Pair::of(state, first, second, is_trigger);
    let solids = narrow.contact_pairs().filter(|found| found.has_any_active_contact());
    let solids = solids.filter_map(|found| pair(found.collider1, found.collider2, false));

    // Rapier's own list of these would panic at an edge that leads nowhere.
    let graph = narrow.intersection_graph().raw_graph();
    let collider = |node| graph.node_weight(node).copied();
    let triggers = graph.raw_edges().iter().filter(|edge| edge.weight.intersecting);
    let triggers =
        triggers.filter_map(|edge| pair(collider(edge.source())?, collider(edge.target())?, true));
    solids.chain(triggers).collect()
}
