//! Gives a dynamic body with several colliders the same inertia on every platform.
//!
//! Rapier adds up the inertias of a body's colliders with the platform's `acos` and `cos`, and that
//! cannot be switched off. But it skips a collider whose mass properties, once moved into the body's
//! space, equal those of nothing bit for bit. So the sum is made here and given to the first collider,
//! and the others get such properties.

use std::mem;

use dotwork_math::{Random, round};
use rapier3d::prelude::{self as rapier, MassProperties, Pose, Rotation, Vector};

use super::Simulation;
use crate::convert::Owner;
use crate::shape::Moments;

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
            parts[0].2 = moments.total().transform_by(&parts[0].1.inverse());
            for (_, pose, properties) in &mut parts[1..] {
                (*pose, *properties) = vanishing(*pose);
            }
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
fn vanishing(pose: Pose) -> (Pose, MassProperties) {
    let cancels = |rotation: &Rotation| *rotation * rotation.inverse() == Rotation::IDENTITY;
    let mut candidates = [pose.rotation].into_iter().chain(rotations_near(pose.rotation));
    let rotation = candidates.find(cancels).unwrap_or(Rotation::IDENTITY);
    let (inverse, inertia) = (rotation.inverse(), Vector::ZERO);
    let center = inverse * -pose.translation;
    let nothing = MassProperties::with_principal_inertia_frame(center, 0.0, inertia, inverse);
    (Pose::from_parts(-(rotation * center), rotation), nothing)
}

/// Rotations that are ever further from this one, and ever more likely to give exactly the identity
/// when multiplied by their inverses. Three elements of each have few binary places, so that their
/// products are exact, and the fourth makes its length 1.
fn rotations_near(rotation: Rotation) -> impl Iterator<Item = Rotation> {
    let (wanted, mut random) = (rotation.to_array(), Random::new(0, 0, 0));
    let tries = |places: u32| std::iter::repeat_n(places, if places > 16 { 32 } else { 512 });
    (1..=23).rev().flat_map(tries).filter_map(move |places| {
        let (steps, free) = ((1 << places) as f32, random.range(0..4_usize));
        let mut elements =
            wanted.map(|it| (round(it * steps) + random.range(-2..3) as f32) / steps);
        elements[free] = 0.0;
        let rest = (1.0 - elements.iter().map(|it| it * it).sum::<f32>()).sqrt();
        let nudge = random.range(-1..2) as f32 * 0.5 * f32::EPSILON;
        elements[free] = (rest + nudge).copysign(wanted[free]);
        let is_near = (elements[free] - wanted[free]).abs() <= 4.0 / steps;
        is_near.then(|| Rotation::from_array(elements))
    })
}

#[cfg(test)]
mod tests {
    use dotwork_math::Quat;

    use super::*;
    use crate::convert;

    /// The public API cannot show which arithmetic Rapier has used.
    #[test]
    fn shp_06_rapier_skips_a_collider_in_any_pose() {
        let (mut random, mut worst) = (Random::new(1, 0, 0), 0.0_f32);
        for round in 0..4_000 {
            // Elements that are equal, zero or of very different sizes are the hard cases.
            let elements = [(); 4].map(|()| match (round % 3, random.range(-1.0..1.0)) {
                (0, any) => any,
                (1, any) => any * [0.0, 1e-5, 1e-3, 0.03, 1.0, 1.0][random.range(0..6_usize)],
                (_, any) => random.range(-2..3) as f32 + any * [0.0, 1e-7, 1e-3][round / 3 % 3],
            });
            let Some(rotation) = Quat::from_array(elements).try_normalize() else { continue };
            let wanted = convert::Pose { position: 9.0 * random.in_sphere(), rotation }.to_rapier();
            let (pose, properties) = vanishing(wanted);
            assert_eq!(properties.transform_by(&pose), MassProperties::default());
            assert!(pose.translation.abs_diff_eq(wanted.translation, 1e-4));
            worst = worst.max(2.0 * (pose.rotation - wanted.rotation).length().to_degrees());
        }
        assert!(worst < 0.12, "{worst} degrees");
    }
}
