//! Reading the state of physics in a save of the first release, which held Rapier's own serial form.
//!
//! That state cannot be validated, so it is never stepped or queried. Whatever the entries lack is
//! read from it through accessors that check every index, and then a new simulation is built.

use dotwork_describe::{Describe, Entity};
use rapier3d::prelude as rapier;

use crate::check::Checked;
use crate::convert::{from_vector, velocity_of};
use crate::shape::Shapes;
use crate::simulation::{
    self, Checkpoint, ColliderPair, KnownBody, KnownCollider, Map, Motion, SavedEntity, Simulation,
};

#[derive(Describe)]
pub(super) struct Entry {
    body: Presence<KnownBody>,
    collider: Presence<KnownCollider>,
}

#[derive(Describe, Clone, Copy)]
enum Presence<T> {
    Out,
    Refused,
    /// The pair is the index and generation of its handle in Rapier.
    In((u32, u32), T),
}

impl<T> Presence<T> {
    fn without_handle(self) -> simulation::Presence<T> {
        match self {
            Self::Out => simulation::Presence::Out,
            Self::Refused => simulation::Presence::Refused,
            Self::In(_, known) => simulation::Presence::In(known),
        }
    }
}

/// The fields of Rapier's world that come before its colliders. Those are left unread, since a forged
/// shape could be nested deeply enough to overflow the stack.
type Prefix = (
    rapier::Vector,
    rapier::IntegrationParameters,
    rapier::IslandManager,
    rapier::BroadPhaseBvh,
    rapier::NarrowPhase,
    rapier::RigidBodySet,
);

pub(super) fn read(entries: Vec<(Entity, Entry)>, bytes: &[u8]) -> Checked<Simulation> {
    let ((gravity, _, _, _, narrow, bodies), _) =
        postcard::take_from_bytes::<Prefix>(bytes).map_err(|why| why.to_string())?;
    let (mut entities, mut owners) = (Vec::new(), Map::default());
    for (entity, Entry { body, mut collider }) in entries {
        let mut motion = Motion::default();
        if let Presence::In((index, generation), _) = body
            && let Some(body) =
                bodies.get(rapier::RigidBodyHandle::from_raw_parts(index, generation))
        {
            (motion.velocity, motion.is_asleep) = (velocity_of(body), body.is_sleeping());
        }
        if let Presence::In((index, generation), known) = collider {
            owners.insert(rapier::ColliderHandle::from_raw_parts(index, generation), known.owner);
            if known.mesh.is_some() {
                // The next step takes its geometry from its `ColliderMesh`.
                collider = Presence::Out;
            }
        }
        let entry =
            simulation::Entry { body: body.without_handle(), collider: collider.without_handle() };
        entities.push(SavedEntity { entity, entry, motion });
    }

    let pair = |first, second, is_trigger| {
        Some(ColliderPair {
            first: *owners.get(&first)?,
            second: *owners.get(&second)?,
            is_trigger,
        })
    };
    let solids = narrow.contact_pairs().filter(|found| found.has_any_active_contact());
    let solids = solids.filter_map(|found| pair(found.collider1, found.collider2, false));
    // Rapier's own iterator over intersections would panic at an edge to a missing node.
    let graph = narrow.intersection_graph().raw_graph();
    let collider = |node| graph.node_weight(node).copied();
    let triggers = graph.raw_edges().iter().filter(|edge| edge.weight.intersecting);
    let triggers =
        triggers.filter_map(|edge| pair(collider(edge.source())?, collider(edge.target())?, true));

    let touching = solids.chain(triggers).collect();
    let checkpoint =
        Checkpoint { gravity: from_vector(gravity), entities, touching, ..Checkpoint::default() };
    checkpoint.check()?;
    Simulation::build(checkpoint, &Shapes::default(), None)
}
