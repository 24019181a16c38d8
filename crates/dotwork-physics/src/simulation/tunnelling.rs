//! Prevents tunnelling, in which a dynamic body passes through a solid collider.
//!
//! Rapier sweeps a fast body only against surfaces that it does not touch yet, and unless it is a
//! bullet, only against fixed ones. So a slab that lands on its corner can go on through the floor,
//! and once its centre is through, the contacts push it out on the far side. After each step, a ray
//! is therefore cast along the path of the centre of each convex part. If that path entered a solid,
//! which is called a *crossing*, the body is moved back onto the surface.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::{self as rapier, Pose, Vector};

use super::rays::entry_point;
use super::step::slot_of;
use super::{Entry, RECYCLING_DISTANCE, Simulation};
use crate::convert::entity_from_data;
use crate::shape::{center_of, convex_parts};

/// How many times a body is moved back in one step. If it still crosses something, it returns to
/// where it began the step.
const MAX_TRIES: usize = 3;

/// The path in one step of the centre of a collider, or of one of its hulls.
struct Path<'a> {
    body: &'a rapier::RigidBody,
    handle: rapier::ColliderHandle,
    collider: &'a rapier::Collider,
    part: &'a dyn rapier::Shape,
    /// The collider's pose at the end.
    pose: Pose,
    from: Vector,
    to: Vector,
    /// The distance from the part's centre to its own surface.
    depth: f32,
    seconds: f32,
}

struct Crossing {
    /// The fraction of the path that comes before the crossing.
    fraction: f32,
    /// The move that leaves the collider resting on the surface.
    shift: Vector,
    /// The change of velocity that goes with it.
    rebound: Vector,
}

impl Simulation {
    /// Moves a body back out of any solid that it entered in this step. Its entry must still hold
    /// its pose from before the step.
    pub(super) fn undo_crossings(&mut self, handle: rapier::RigidBodyHandle, seconds: f32) {
        let body = &self.rapier().bodies[handle];
        // No contact acts on a body without mass.
        if !body.is_dynamic() || body.mass() == 0.0 {
            return;
        }
        let start = self.start_of(body, seconds);
        for tries in 0..=MAX_TRIES {
            let body = &self.rapier().bodies[handle];
            let Some(crossing) = self.first_crossing(body, &start, seconds, f32::INFINITY) else {
                return;
            };
            // A sloping surface must not move a body along a locked axis, where its inverse mass is
            // zero.
            let is_free = body.mass_properties().effective_inv_mass.cmpgt(Vector::ZERO);
            let free = |change| Vector::select(is_free, change, Vector::ZERO);
            let (mut pose, velocity) = (*body.position(), body.linvel() + free(crossing.rebound));
            pose.translation += free(crossing.shift);
            self.teleport(handle, if tries < MAX_TRIES { pose } else { start });
            self.rapier.0.bodies[handle].set_linvel(velocity, true);
        }
    }

    /// Whether [`undo_crossings`](Self::undo_crossings) may have anything to do. `penetration` is the
    /// body's from [`penetrations`](Self::penetrations).
    pub(super) fn has_crossing(
        &self,
        body: &rapier::RigidBody,
        start: &Pose,
        seconds: f32,
        penetration: f32,
    ) -> bool {
        body.is_dynamic() && self.first_crossing(body, start, seconds, penetration).is_some()
    }

    /// Gives, for any body, a bound on how deep it is in colliders that are not dynamic. Only those can
    /// stop a slow body, and in a pile most bodies touch none.
    pub(super) fn penetrations(
        &self,
        awake: usize,
    ) -> impl Fn(rapier::RigidBodyHandle) -> f32 + use<> {
        let (world, mut deepest) = (self.rapier(), Vec::new());
        // Where most colliders are not awake, going through them costs more than it saves.
        let is_listed = world.colliders.len() <= 2 * awake;
        let obstacles = world.colliders.iter().take_while(|_| is_listed).filter(|(_, collider)| {
            collider.parent().is_none_or(|parent| !world.bodies[parent].is_dynamic())
        });
        for (handle, _) in obstacles {
            for pair in world.narrow_phase.contact_pairs_with(handle) {
                let other = if pair.collider1 == handle { pair.collider2 } else { pair.collider1 };
                if let Some(body) = world.colliders.get(other).and_then(rapier::Collider::parent) {
                    let slot = slot_of(body);
                    deepest.resize(deepest.len().max(slot + 1), 0.0);
                    deepest[slot] = dotwork_math::max(deepest[slot], penetration_of(pair));
                }
            }
        }
        let unlisted = if is_listed { 0.0 } else { f32::INFINITY };
        move |body| deepest.get(slot_of(body)).copied().unwrap_or(unlisted)
    }

    /// Where a body was before the step.
    fn start_of(&self, body: &rapier::RigidBody, seconds: f32) -> Pose {
        start_from(self.entry(entity_from_data(body.user_data)), body, seconds)
    }

    fn first_crossing(
        &self,
        body: &rapier::RigidBody,
        start: &Pose,
        seconds: f32,
        penetration: f32,
    ) -> Option<Crossing> {
        let (world, mut first) = (self.rapier(), None::<Crossing>);
        let colliders = body.colliders().iter().map(|&handle| (handle, &world.colliders[handle]));
        let parts = colliders.flat_map(|(handle, collider)| {
            convex_parts(collider.shape()).map(move |part| (handle, collider, part))
        });
        for (handle, collider, part) in parts {
            let Some(offset) = collider.position_wrt_parent().filter(|_| !collider.is_sensor())
            else {
                continue;
            };
            let (center, depth) = center_of(part);
            let pose = body.position() * offset;
            let (from, to) = (*start * (*offset * center), pose * center);
            let path = Path { body, handle, collider, part, pose, from, to, depth, seconds };
            let mut try_against = |other| {
                let crossing = self.crossing(&path, other);
                first = first.take().into_iter().chain(crossing).min_by(earlier);
            };
            if from.distance(to) > 0.5 * depth {
                let bounds = Aabb::new(from.min(to), from.max(to));
                let pipeline = world.query_pipeline();
                pipeline
                    .intersect_aabb_conservative(bounds)
                    .for_each(|(other, _)| try_against(other));
            } else if penetration >= 0.5 * depth {
                // A move this short can only cross a collider that it already penetrates deeply.
                let is_deep = |pair: &&rapier::ContactPair| penetration_of(pair) >= 0.5 * depth;
                let pairs = world.narrow_phase.contact_pairs_with(handle).filter(is_deep);
                let others = pairs.flat_map(|pair| [pair.collider1, pair.collider2]);
                others.filter(|&other| other != handle).for_each(try_against);
            }
        }
        first
    }

    fn crossing(&self, path: &Path, handle: rapier::ColliderHandle) -> Option<Crossing> {
        let world = self.rapier();
        let (other, own) = (&world.colliders[handle], path.collider);
        if other.is_sensor()
            || other.parent() == own.parent()
            || !other.collision_groups().test(own.collision_groups())
            || self.is_contact_disabled(own, other)
        {
            return None;
        }
        let parent_body = other.parent().map(|parent_body| &world.bodies[parent_body]);
        let is_dynamic = parent_body.is_some_and(|parent_body| parent_body.is_dynamic());
        let was_touching = || {
            let pair = world.narrow_phase.contact_pair(path.handle, handle);
            pair.is_some_and(|pair| pair.has_any_active_contact())
        };
        // Of two dynamic bodies, the faster one is put back, and only if it is fast.
        if let Some(parent_body) = parent_body.filter(|_| is_dynamic)
            && (path.from.distance(path.to) <= path.depth
                || parent_body.linvel().length_squared() > path.body.linvel().length_squared())
        {
            return None;
        }

        let (fraction, point, normal) =
            match parent_body.filter(|parent_body| parent_body.is_moving()) {
                None => entry_point(other, path.from, path.to)?,
                Some(parent_body) => {
                    // The start of the path moves with the obstacle. If that turns fast, neither taking its
                    // turn into account nor leaving it out gives the true path, so both must agree.
                    let (before, after) =
                        (self.start_of(parent_body, path.seconds), parent_body.position());
                    let travel =
                        parent_body.center_of_mass() - before * parent_body.local_center_of_mass();
                    entry_point(other, path.from + travel, path.to)?;
                    entry_point(other, after * before.inverse_transform_point(path.from), path.to)?
                }
            };
        let lowest = path.part.as_support_map()?.support_point(&path.pose, -normal);
        let shift = point + normal * normal.dot(path.to - lowest) - path.to;

        // A new contact keeps its full speed, which the next step needs in order to bounce and to
        // report the hit. But an existing contact has failed to stop the body once and may fail
        // again, so there the velocity into the surface is removed.
        let mut rebound = Vector::ZERO;
        if !is_dynamic && was_touching() {
            let surface = parent_body
                .map_or(Vector::ZERO, |parent_body| parent_body.velocity_at_point(point));
            rebound = normal * dotwork_math::max(normal.dot(surface - path.body.linvel()), 0.0);
        }
        shift.is_finite().then_some(Crossing { fraction, shift, rebound })
    }
}

/// Where a body with this entry was before the step.
pub(super) fn start_from(entry: Option<&Entry>, body: &rapier::RigidBody, seconds: f32) -> Pose {
    match entry.and_then(|entry| entry.body.known()) {
        Some(known) if known.is_driven() => known.pose.to_rapier(),
        _ => body.predict_position_using_velocity(-seconds),
    }
}

/// A bound on how deep two colliders are in each other. Without a contact point there is no bound.
fn penetration_of(pair: &rapier::ContactPair) -> f32 {
    pair.find_deepest_contact().map_or(f32::INFINITY, |(_, point)| RECYCLING_DISTANCE - point.dist)
}

fn earlier(a: &Crossing, b: &Crossing) -> std::cmp::Ordering {
    a.fraction.total_cmp(&b.fraction)
}
