//! Keeping dynamic bodies on their own side of what they hit.
//!
//! Rapier sweeps a fast body only against surfaces that it does not touch yet, and unless it is a
//! bullet, only against fixed ones. So a slab that lands on its corner can go on through the floor, and
//! once its middle is through, the contacts push it out on the far side. After each step, the middle of
//! each collider is therefore traced along its path. If it entered a solid, the body is put back on
//! that surface.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::{self as rapier, Pose, Vector};

use super::rays::entry_point;
use super::{RECYCLING_DISTANCE, Simulation};
use crate::convert::entity_from_data;

/// How often a body is put back in one step. If it still crosses something, it stays where it began.
const TRIES: usize = 3;

/// The path of a collider's middle in one step.
struct Path<'a> {
    body: &'a rapier::RigidBody,
    handle: rapier::ColliderHandle,
    collider: &'a rapier::Collider,
    /// The collider's pose at the end.
    pose: Pose,
    from: Vector,
    to: Vector,
    /// How far the middle is from the surface.
    depth: f32,
    seconds: f32,
}

struct Crossing {
    /// The share of the path that came before it.
    fraction: f32,
    /// The move that leaves the collider resting on the surface.
    shift: Vector,
    /// The change of velocity that goes with it.
    rebound: Vector,
}

impl Simulation {
    /// The body's entry must still hold its pose from before the step.
    pub(super) fn undo_crossings(&mut self, handle: rapier::RigidBodyHandle, seconds: f32) {
        let body = &self.rapier().bodies[handle];
        // No contact acts on a body without mass.
        if !body.is_dynamic() || body.mass() == 0.0 {
            return;
        }
        let start = self.start_of(body, seconds);
        for tries in 0..=TRIES {
            let body = &self.rapier().bodies[handle];
            let Some(crossing) = self.first_crossing(body, &start, seconds) else { return };
            // A sloping surface must not lift a body along a locked axis, where its mass is endless.
            let is_free = body.mass_properties().effective_inv_mass.cmpgt(Vector::ZERO);
            let free = |change| Vector::select(is_free, change, Vector::ZERO);
            let (mut pose, velocity) = (*body.position(), body.linvel() + free(crossing.rebound));
            pose.translation += free(crossing.shift);
            self.teleport(handle, if tries < TRIES { pose } else { start });
            self.rapier.0.bodies[handle].set_linvel(velocity, true);
        }
    }

    /// Where a body was before the step.
    fn start_of(&self, body: &rapier::RigidBody, seconds: f32) -> Pose {
        match self.entry(entity_from_data(body.user_data)).and_then(|entry| entry.body.known()) {
            Some(known) if known.is_driven() => known.pose.to_rapier(),
            _ => body.predict_position_using_velocity(-seconds),
        }
    }

    fn first_crossing(
        &self,
        body: &rapier::RigidBody,
        start: &Pose,
        seconds: f32,
    ) -> Option<Crossing> {
        let (world, mut first) = (self.rapier(), None::<Crossing>);
        for &handle in body.colliders() {
            let collider = &world.colliders[handle];
            let Some(offset) = collider.position_wrt_parent().filter(|_| !collider.is_sensor())
            else {
                continue;
            };
            let (middle, depth) = middle_of(collider.shape());
            let pose = body.position() * offset;
            let (from, to) = (*start * (*offset * middle), pose * middle);
            let path = Path { body, handle, collider, pose, from, to, depth, seconds };
            let mut try_against = |other| {
                let crossing = self.crossing(&path, other);
                first = first.take().into_iter().chain(crossing).min_by(earlier);
            };
            if from.distance(to) > 0.5 * depth {
                let bounds = Aabb::new(from.min(to), from.max(to));
                let scene = world.query_pipeline();
                scene.intersect_aabb_conservative(bounds).for_each(|(other, _)| try_against(other));
            } else {
                // So short a move can only be pressed through something that it is deep in already,
                // or with which no contact was found.
                let is_deep = |pair: &&rapier::ContactPair| {
                    let deepest = pair.find_deepest_contact();
                    deepest.is_none_or(|found| RECYCLING_DISTANCE - found.1.dist >= 0.5 * depth)
                };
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
        {
            return None;
        }
        let holder = other.parent().map(|holder| &world.bodies[holder]);
        let is_dynamic = holder.is_some_and(|holder| holder.is_dynamic());
        let was_touching = || {
            let pair = world.narrow_phase.contact_pair(path.handle, handle);
            pair.is_some_and(|pair| pair.has_any_active_contact())
        };
        // Of two dynamic bodies, the faster one is put back, and only if it is fast.
        if let Some(holder) = holder.filter(|_| is_dynamic)
            && (path.from.distance(path.to) <= path.depth
                || holder.linvel().length_squared() > path.body.linvel().length_squared())
        {
            return None;
        }

        let (fraction, point, normal) = match holder.filter(|holder| holder.is_moving()) {
            None => entry_point(other, path.from, path.to)?,
            Some(holder) => {
                // The start of the path moves with the obstacle. If that turns fast, neither taking its
                // turn into account nor leaving it out gives the true path, so both must agree.
                let (before, after) = (self.start_of(holder, path.seconds), holder.position());
                let travel = holder.center_of_mass() - before * holder.local_center_of_mass();
                entry_point(other, path.from + travel, path.to)?;
                entry_point(other, after * before.inverse_transform_point(path.from), path.to)?
            }
        };
        let lowest = own.shape().as_support_map()?.support_point(&path.pose, -normal);
        let shift = point + normal * normal.dot(path.to - lowest) - path.to;

        // The next step meets a new contact at full speed, which it needs to bounce and to report the
        // hit. But a contact that has failed to stop the body once may well fail again.
        let mut rebound = Vector::ZERO;
        if !is_dynamic && was_touching() {
            let surface = holder.map_or(Vector::ZERO, |holder| holder.velocity_at_point(point));
            rebound = normal * dotwork_math::max(normal.dot(surface - path.body.linvel()), 0.0);
        }
        shift.is_finite().then_some(Crossing { fraction, shift, rebound })
    }
}

fn earlier(a: &Crossing, b: &Crossing) -> std::cmp::Ordering {
    a.fraction.total_cmp(&b.fraction)
}

/// A point well inside a shape, and how far it is from the surface at least.
fn middle_of(shape: &dyn rapier::Shape) -> (Vector, f32) {
    match shape.as_convex_polyhedron().map(|hull| hull.points()) {
        // A hull can be thin in any direction, so it gets the depth of a thin one.
        Some(points) => (points.iter().sum::<Vector>() / points.len() as f32, 0.01),
        // Parry's `ccd_thickness` would not do, since for a coin it is the radius.
        None => (Vector::ZERO, shape.compute_local_aabb().half_extents().min_element()),
    }
}
