//! Reads the impulses that contacts carried in the last step.

use dotwork_math::Vec3;
use rapier3d::prelude::{self as rapier, ContactManifold, NEW_CONTACT_BIT};

use crate::convert::from_vector;

/// One patch of contact between two colliders, as it acted on one of them.
pub(crate) struct Touch {
    pub other: rapier::ColliderHandle,
    /// The centre of pressure, in world space.
    pub point: Vec3,
    pub normal: Vec3,
    /// The impulse over the whole step, friction included.
    pub impulse: Vec3,
}

/// The patches that pressed on a collider, in Rapier's repeatable order.
pub(crate) fn touches_of(
    world: &rapier::PhysicsWorld,
    collider: rapier::ColliderHandle,
) -> impl Iterator<Item = Touch> {
    let pairs = world.narrow_phase.contact_pairs_with(collider);
    pairs.flat_map(move |pair| {
        touches_in(world, pair).map(move |touch| match pair.collider1 == collider {
            true => touch,
            false => Touch {
                other: pair.collider1,
                normal: -touch.normal,
                impulse: -touch.impulse,
                ..touch
            },
        })
    })
}

/// The patches of a pair, as they acted on its first collider.
pub(crate) fn touches_in<'a>(
    world: &'a rapier::PhysicsWorld,
    pair: &'a rapier::ContactPair,
) -> impl Iterator<Item = Touch> {
    pair.solver_manifolds().iter().filter_map(|manifold| {
        let (mut total, mut last) = (0.0, 0.0);
        let (mut moment, mut friction) = (rapier::Vector::ZERO, rapier::Vector::ZERO);
        for point in solved_points(manifold) {
            total += point.data.impulse;
            last += point.data.warmstart_impulse;
            moment += point.local_p1 * point.data.impulse;
            // Each point has the friction of the whole patch.
            friction = point.data.warmstart_tangent_world;
        }
        let collider = world.colliders.get(pair.collider1).filter(|_| total > 0.0)?;
        let local = manifold.subshape_pos1().map_or(moment / total, |part| part * (moment / total));
        // Rapier keeps the friction of only the last substep, so take it to have been in proportion.
        let friction = if last > 0.0 { friction / last * total } else { rapier::Vector::ZERO };
        Some(Touch {
            other: pair.collider2,
            point: from_vector(collider.position() * local),
            normal: from_vector(-manifold.data.normal),
            impulse: from_vector(friction - manifold.data.normal * total),
        })
    })
}

/// The points of a manifold that the solver used.
pub(super) fn solved_points(
    manifold: &ContactManifold,
) -> impl Iterator<Item = &rapier3d::parry::query::TrackedContact<rapier::ContactData>> {
    let solved = manifold.data.solver_contacts.iter();
    solved.filter_map(|it| manifold.points.get((it.contact_id[0] & !NEW_CONTACT_BIT) as usize))
}
