//! Preserves the solver's warm start across a checkpoint.
//!
//! The solver starts each step from the impulses of the last. Without them a tall stack would sag and
//! topple at every restart. Rapier has no way to set them, so the [dispatcher](super::dispatcher) puts
//! them into contacts as those are found.

use std::ops::Range;

use dotwork_describe::Describe;
use dotwork_ecs::Entity;
use dotwork_math::Vec3;
use rapier3d::prelude::{ContactData, ContactManifold, ContactPair, Pose, Shape};

use super::pressure::solved_points;
use super::{Map, Simulation};
use crate::check::{self, Checked};
use crate::convert::{Owner, from_vector, to_vector};

/// The impulses at one contact point in the last step, as they acted on the first collider.
#[derive(Describe, Clone, Copy, PartialEq)]
pub(crate) struct ContactImpulse {
    colliders: [Entity; 2],
    /// In each collider's own space.
    points: [Vec3; 2],
    /// In the last substep, as the twist and the friction are.
    normal: f32,
    /// Along the normal, in the whole step.
    total: f32,
    twist: f32,
    friction: Vec3,
}

impl ContactImpulse {
    /// Checks that the values are in range. The simulation itself can produce ones that are not,
    /// and those are left out of a checkpoint.
    pub fn check(&self) -> Checked {
        let amounts = Vec3::new(self.normal, self.twist, self.total);
        let vectors = [self.points[0], self.points[1], self.friction, amounts];
        vectors.into_iter().try_for_each(|vector| check::vector("a contact", vector))
    }

    fn give_to(&self, point: &mut ContactData, sign: f32) {
        // A contact with no `impulse` would count as new, and bounce.
        (point.impulse, point.warmstart_impulse) = (self.total, self.normal);
        point.warmstart_twist_impulse = self.twist;
        point.warmstart_tangent_world = to_vector(self.friction) * sign;
    }

    /// For a shape of many parts, which has more points than the solver used. Only one of them may
    /// get this impulse, or the forces that sleeping bodies report would be too great.
    fn give_to_nearest(&self, manifolds: &mut [ContactManifold], side: usize, sign: f32) {
        let points = manifolds.iter_mut().flat_map(|manifold| {
            let part = manifold.subshape_pos1().copied().unwrap_or_default();
            let goal = part.inverse_transform_point(to_vector(self.points[side]));
            manifold.points.iter_mut().map(move |point| (point.local_p1.distance(goal), point))
        });
        let unused = points.filter(|(_, point)| point.data.impulse == 0.0);
        if let Some((_, point)) = unused.min_by(|a, b| a.0.total_cmp(&b.0)) {
            self.give_to(&mut point.data, sign);
        }
    }
}

/// Contact impulses, by the pair of colliders that they belong to.
#[derive(Default)]
pub(super) struct WarmStart {
    impulses: Vec<ContactImpulse>,
    /// A pair's impulses, and which of their two colliders is its first.
    pairs: Map<Key, (Range<usize>, usize)>,
}

/// All that the dispatcher is told of a pair: the addresses of the two shapes, which colliders may
/// share, and the bits of their relative pose. The addresses never decide an order.
type Key = ([usize; 2], [u32; 3], [u32; 4]);

fn key(pose: &Pose, shapes: [&dyn Shape; 2]) -> Key {
    let (position, rotation) = (pose.translation.to_array(), pose.rotation.to_array());
    let addresses = shapes.map(|shape| std::ptr::from_ref(shape).addr());
    (addresses, position.map(f32::to_bits), rotation.map(f32::to_bits))
}

impl WarmStart {
    pub fn new(simulation: &Simulation, impulses: &[ContactImpulse]) -> Self {
        let (mut pairs, mut run) = (Map::default(), 0..0);
        for of_pair in impulses.chunk_by(|a, b| a.colliders == b.colliders) {
            run = run.end..run.end + of_pair.len();
            let colliders = of_pair[0].colliders.map(|entity| simulation.collider(entity));
            let [Some((_, a)), Some((_, b))] = colliders else { continue };
            // Rapier may now have the two the other way round.
            for (side, (a, b)) in [(a, b), (b, a)].into_iter().enumerate() {
                let pose = a.position().inv_mul(b.position());
                pairs.insert(key(&pose, [a.shape(), b.shape()]), (run.clone(), side));
            }
        }
        Self { impulses: impulses.to_vec(), pairs }
    }

    /// Gives each contact point between these two shapes the impulse of the nearest saved point.
    /// The match need not be exact, because the solver picks just one of several nearly equal
    /// points.
    pub fn apply(&self, pose: &Pose, shapes: [&dyn Shape; 2], manifolds: &mut [ContactManifold]) {
        let Some(&(ref run, side)) = self.pairs.get(&key(pose, shapes)) else { return };
        let (impulses, sign) = (&self.impulses[run.clone()], [1.0, -1.0][side]);
        if manifolds.len() > 1 {
            return impulses.iter().for_each(|it| it.give_to_nearest(manifolds, side, sign));
        }
        for point in manifolds.iter_mut().flat_map(|manifold| &mut manifold.points) {
            let gap =
                |impulse: &ContactImpulse| to_vector(impulse.points[side]).distance(point.local_p1);
            if let Some(impulse) = impulses.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))) {
                impulse.give_to(&mut point.data, sign);
            }
        }
    }
}

impl Simulation {
    pub(super) fn impulses(&self) -> Vec<ContactImpulse> {
        let (world, mut impulses) = (self.rapier(), Vec::new());
        let entity = |handle| world.colliders.get(handle).map(|found| Owner::of(found).collider);
        let is_touching = |pair: &&ContactPair| pair.has_any_active_contact();
        for pair in world.narrow_phase.contact_pairs().filter(is_touching) {
            let Some((a, b)) = entity(pair.collider1).zip(entity(pair.collider2)) else { continue };
            let points = pair.solver_manifolds().iter().flat_map(solved_points);
            let found = points.map(|point| ContactImpulse {
                colliders: [a, b],
                points: [point.local_p1, point.local_p2].map(from_vector),
                normal: point.data.warmstart_impulse,
                total: point.data.impulse,
                twist: point.data.warmstart_twist_impulse,
                friction: from_vector(point.data.warmstart_tangent_world),
            });
            impulses.extend(found.filter(|impulse| impulse.check().is_ok()));
        }
        impulses
    }
}
