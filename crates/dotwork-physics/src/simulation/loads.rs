//! Carrying the forces at contacts through a checkpoint.
//!
//! The solver starts each step from the impulses of the last. Without them a tall stack would sag and
//! topple at every restart. Rapier has no way to set them, so the [dispatcher](super::dispatcher) puts
//! them into contacts as those are found.

use dotwork_describe::Describe;
use dotwork_ecs::Entity;
use dotwork_math::Vec3;
use rapier3d::prelude::{ContactManifold, ContactPair, NEW_CONTACT_BIT, Shape};

use super::{Map, Simulation};
use crate::check::{self, Checked};
use crate::convert::{Owner, from_vector, to_vector};

/// What one contact point bore in the last step, as the first collider felt it.
#[derive(Describe, Clone, Copy, PartialEq)]
pub(crate) struct Load {
    colliders: [Entity; 2],
    /// In each collider's own space.
    points: [Vec3; 2],
    push: f32,
    twist: f32,
    friction: Vec3,
}

impl Load {
    /// The simulation itself can make one that fails this, which is then not carried.
    pub fn check(&self) -> Checked {
        let amounts = Vec3::new(self.push, self.twist, 0.0);
        let vectors = [self.points[0], self.points[1], self.friction, amounts];
        vectors.into_iter().try_for_each(|vector| check::vector("a contact", vector))
    }
}

/// Loads by the addresses of two shapes. Each collider has a shape of its own, and no order comes from
/// the addresses.
#[derive(Default)]
pub(super) struct Loads(Map<[usize; 2], Vec<Load>>);

fn address(shape: &dyn Shape) -> usize {
    std::ptr::from_ref(shape).addr()
}

impl Loads {
    pub fn new(simulation: &Simulation, loads: &[Load]) -> Self {
        let mut all = Self::default();
        for load in loads {
            let shape = |entity| Some(address(simulation.collider(entity)?.1.shape()));
            if let [Some(first), Some(second)] = load.colliders.map(shape) {
                all.0.entry([first, second]).or_default().push(*load);
            }
        }
        all
    }

    /// Gives each point at which these two shapes touch the nearest load. Some points are all but the
    /// same, and the solver picks one of those.
    pub fn apply(&self, a: &dyn Shape, b: &dyn Shape, manifolds: &mut [ContactManifold]) {
        let (a, b) = (address(a), address(b));
        // Rapier may now have the two the other way round.
        for (key, side, sign) in [([a, b], 0, 1.0), ([b, a], 1, -1.0)] {
            let Some(loads) = self.0.get(&key) else { continue };
            for point in manifolds.iter_mut().flat_map(|manifold| &mut manifold.points) {
                let gap = |load: &Load| to_vector(load.points[side]).distance(point.local_p1);
                let Some(load) = loads.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))) else {
                    continue;
                };
                // A contact with no `impulse` would count as new, and bounce.
                (point.data.impulse, point.data.warmstart_impulse) = (load.push, load.push);
                point.data.warmstart_twist_impulse = load.twist;
                point.data.warmstart_tangent_world = to_vector(load.friction) * sign;
            }
        }
    }
}

impl Simulation {
    pub(super) fn loads(&self) -> Vec<Load> {
        let (world, mut loads) = (self.rapier(), Vec::new());
        let entity = |handle| world.colliders.get(handle).map(|found| Owner::of(found).collider);
        let is_touching = |pair: &&ContactPair| pair.has_any_active_contact();
        for pair in world.narrow_phase.contact_pairs().filter(is_touching) {
            let Some((a, b)) = entity(pair.collider1).zip(entity(pair.collider2)) else { continue };
            let points = pair.solver_manifolds().iter().flat_map(|manifold| {
                let solved = manifold.data.solver_contacts.iter();
                solved.filter_map(|it| {
                    manifold.points.get((it.contact_id[0] & !NEW_CONTACT_BIT) as usize)
                })
            });
            let found = points.map(|point| Load {
                colliders: [a, b],
                points: [point.local_p1, point.local_p2].map(from_vector),
                push: point.data.warmstart_impulse,
                twist: point.data.warmstart_twist_impulse,
                friction: from_vector(point.data.warmstart_tangent_world),
            });
            loads.extend(found.filter(|load| load.check().is_ok()));
        }
        loads
    }
}
