//! Gives a dynamic body with several colliders the same inertia on every platform.
//!
//! Rapier adds up the inertias of a body's colliders with the platform's `acos` and `cos`, and that
//! cannot be switched off. But it skips a collider whose mass properties, once moved into the body's
//! space, equal those of nothing bit for bit. So the sum is made here and given to one collider, and
//! the others get such properties. For a few rotations there are none. If two colliders of a body have
//! those, its inertia is still right, but its last bits are the platform's.

use std::mem;

use dotwork_math::round;
use rapier3d::prelude::{self as rapier, MassProperties, Pose, Rotation, Vector};

use super::Simulation;
use crate::convert::Owner;
use crate::shape::Moments;

/// The coarsest rounding of a collider's rotation that is tried, as a number of binary places. It
/// turns the collider by less than a fiftieth of a degree.
const FEWEST_PLACES: u32 = 12;

impl Simulation {
    /// Notes that a collider of this body has come, gone or changed.
    pub(super) fn note_collider_change(&mut self, body: Option<rapier::RigidBodyHandle>) {
        let is_dynamic =
            |body: &_| self.rapier.0.bodies.get(*body).is_some_and(|it| it.is_dynamic());
        self.unweighed.extend(body.filter(is_dynamic));
    }

    /// Brings the masses of the noted bodies up to date. Call it before anything uses their inertia.
    pub(super) fn update_masses(&mut self) {
        let mut bodies = mem::take(&mut self.unweighed);
        bodies.sort_unstable_by_key(|body| body.into_raw_parts());
        bodies.dedup();
        bodies.into_iter().for_each(|body| self.weigh(body));
    }

    fn weigh(&mut self, handle: rapier::RigidBodyHandle) {
        let Some(body) = self.rapier().bodies.get(handle) else { return };
        let part = |&handle: &rapier::ColliderHandle| {
            let collider = &self.rapier().colliders[handle];
            let known = self.entry(Owner::of(collider).collider)?.collider.known()?;
            Some((
                handle,
                known.pose.to_rapier(),
                self.shapes.mass_properties(known, collider.shape()),
            ))
        };
        let mut parts = Vec::from_iter(body.colliders().iter().filter_map(part));
        if body.is_dynamic() && parts.len() > 1 {
            let mut moments = Moments::default();
            parts.iter().for_each(|(_, pose, own)| moments.add(&own.transform_by(pose)));
            let vanished = Vec::from_iter(parts.iter().map(|part| vanishing(part.1)));
            let carrier = vanished.iter().position(Option::is_none).unwrap_or(0);
            let total =
                (parts[carrier].1, moments.total().transform_by(&parts[carrier].1.inverse()));
            for ((_, pose, properties), vanished) in parts.iter_mut().zip(vanished) {
                (*pose, *properties) = vanished.unwrap_or((*pose, Default::default()));
            }
            (parts[carrier].1, parts[carrier].2) = total;
        }
        let world = &mut self.rapier.0;
        for (handle, pose, properties) in parts {
            world.colliders[handle].set_mass_properties(properties);
            if world.colliders[handle].position_wrt_parent() != Some(&pose) {
                world.colliders[handle].set_position_wrt_parent(pose);
            }
        }
        world.bodies[handle].recompute_mass_properties_from_colliders(&world.colliders);
    }
}

/// A pose that is very near to this one, and the properties that it turns into exactly nothing.
///
/// For that, a rotation times its inverse must round to exactly the identity. That is likely once its
/// three smaller elements have few binary places, so ever fewer are tried.
fn vanishing(pose: Pose) -> Option<(Pose, MassProperties)> {
    let elements = pose.rotation.to_array();
    let largest = (0..4).max_by(|&a, &b| elements[a].abs().total_cmp(&elements[b].abs()))?;
    let tries = (FEWEST_PLACES..=24).rev().flat_map(|places| (0..81).map(move |at| (places, at)));
    let rotations = tries.map(|(places, at): (u32, u32)| {
        // Each digit of `at` in base 3 moves one element by a step, or leaves it.
        let nudge =
            |element: usize| [0.0, 1.0, -1.0][(at / 3_u32.pow(element as u32) % 3) as usize];
        let steps = (1 << places) as f32;
        let mut rounded: [f32; 4] =
            std::array::from_fn(|it| (round(elements[it] * steps) + nudge(it)) / steps);
        rounded[largest] = 0.0;
        let rest = (1.0 - rounded.iter().map(|it| it * it).sum::<f32>()).sqrt();
        rounded[largest] = (rest + nudge(largest) * 0.5 * f32::EPSILON).copysign(elements[largest]);
        Rotation::from_array(rounded)
    });
    let cancels = |rotation: &Rotation| *rotation * rotation.inverse() == Rotation::IDENTITY;
    let rotation = [pose.rotation].into_iter().chain(rotations).find(cancels)?;
    let center = rotation.inverse() * -pose.translation;
    let nothing =
        MassProperties::with_principal_inertia_frame(center, 0.0, Vector::ZERO, rotation.inverse());
    Some((Pose::from_parts(-(rotation * center), rotation), nothing))
}

#[cfg(test)]
mod tests {
    use dotwork_math::{Quat, Random};

    use super::*;
    use crate::convert;

    /// The public API cannot show which arithmetic Rapier has used.
    #[test]
    fn shp_06_rapier_skips_a_collider_in_nearly_any_pose() {
        let (mut random, mut failures) = (Random::new(1, 0, 0), 0);
        for _ in 0..3_000 {
            let mut angle = || {
                random.range(-3.2..3.2)
                    * [0.0, 1e-5, 1e-3, 0.03, 1.0][random.range(0..5_u32) as usize]
            };
            let rotation = Quat::from_rotation_y(angle())
                * Quat::from_rotation_x(angle())
                * Quat::from_rotation_z(angle());
            let rotation = if random.chance(0.3) { random.rotation() } else { rotation };
            let wanted = convert::Pose { position: 9.0 * random.in_sphere(), rotation }.to_rapier();
            let Some((pose, properties)) = vanishing(wanted) else {
                failures += 1;
                continue;
            };
            assert_eq!(properties.transform_by(&pose), MassProperties::default());
            assert!(pose.rotation.abs_diff_eq(wanted.rotation, 5e-4));
            assert!(pose.translation.abs_diff_eq(wanted.translation, 1e-4));
        }
        assert!(failures < 15, "{failures}");
    }
}
