//! Wraps Parry's geometric queries, to [warm start](super::warm_start) new contacts, to find
//! contacts with large boxes reliably, to limit the cost of sweeps, and to add height fields.
//!
//! When a cylinder starts a step in contact, Parry samples its path at intervals of its thickness.
//! At a high enough speed, that practically never ends. Such a sweep is cut short here, and left to
//! [`super::tunnelling`].

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::prelude::{
    ContactData, ContactManifold, ContactManifoldData, Cuboid, Pose, Shape, ShapeType, Vector,
};

use super::warm_start::WarmStart;
use crate::shape::{HeightField, height_field};

const MAX_SAMPLES: f32 = 64.0;
/// How many metres of a large box are kept on each side of what touches it.
const PIECE_MARGIN: f32 = 1.0;
/// A box counts as large if one of its half extents exceeds this.
const LARGE: f32 = 8.0;

/// The query dispatcher. It holds the impulses with which new contacts are warm started.
#[derive(Default)]
pub(super) struct Dispatcher(pub WarmStart);

/// Passes methods on to Parry's dispatcher.
macro_rules! delegate {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> Result<$output, Unsupported> {
            DefaultQueryDispatcher.$name($($argument),*)
        }
    )*};
}

impl QueryDispatcher for Dispatcher {
    delegate! {
        fn distance(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        fn contact(pose: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32) -> Option<Contact>;
        fn closest_points(pose: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32) -> ClosestPoints;
        fn cast_shapes(
            pose: &Pose, velocity: Vector, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
    }

    fn intersection_test(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        let Some(field) = a.as_shape::<HeightField>() else {
            return match b.as_shape::<HeightField>() {
                Some(_) => self.intersection_test(&pose.inverse(), b, a),
                None => DefaultQueryDispatcher.intersection_test(pose, a, b),
            };
        };
        let mut is_met = false;
        field.for_each_triangle(&b.compute_aabb(pose), |_, triangle| {
            is_met =
                is_met || self.intersection_test(pose, triangle, b).is_ok_and(|it| it.intersecting);
        });
        Ok(ShapeIntersection::new(is_met))
    }

    fn cast_shapes_nonlinear(
        &self,
        motion_a: &NonlinearRigidMotion,
        a: &dyn Shape,
        motion_b: &NonlinearRigidMotion,
        b: &dyn Shape,
        start: f32,
        end: f32,
        stops_in_contact: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        // Rapier passes the fast shape first, and takes the other to stand still.
        if let Some(field) = b.as_shape::<HeightField>() {
            let ground = motion_b.position_at_time(start);
            let pose = ground.inv_mul(&motion_a.position_at_time(start));
            let velocity = ground.rotation.inverse() * motion_a.linvel;
            let hit =
                height_field::sweep(field, (a, &pose), velocity, end - start, !stops_in_contact);
            return Ok(hit.map(|hit| ShapeCastHit {
                time_of_impact: start + hit.time_of_impact,
                ..hit.swapped()
            }));
        }
        let travel = motion_a.linvel.distance(motion_b.linvel) * (end - start);
        let is_short = travel <= MAX_SAMPLES * (a.ccd_thickness() + b.ccd_thickness());
        let stops = stops_in_contact || !is_short;
        DefaultQueryDispatcher.cast_shapes_nonlinear(motion_a, a, motion_b, b, start, end, stops)
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        reach: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let is_new = manifolds.is_empty();
        let mut find = |pose: &Pose, a: &dyn Shape, b: &dyn Shape, shifts: [Vector; 2]| {
            shift_points(manifolds, shifts.map(|shift| -shift));
            let found =
                DefaultQueryDispatcher.contact_manifolds(pose, a, b, reach, manifolds, workspace);
            shift_points(manifolds, shifts);
            found
        };
        if let Some(field) = a.as_shape::<HeightField>() {
            height_field::find_contacts((field, false), (b, pose), reach, manifolds, workspace);
        } else if let Some(field) = b.as_shape::<HeightField>() {
            height_field::find_contacts(
                (field, true),
                (a, &pose.inverse()),
                reach,
                manifolds,
                workspace,
            );
        } else if let Some((piece, center)) = piece_near(a, b, || *pose) {
            find(&(Pose::from_translation(-center) * pose), &piece, b, [center, Vector::ZERO])?;
        } else if let Some((piece, center)) = piece_near(b, a, || pose.inverse()) {
            find(&(pose * Pose::from_translation(center)), a, &piece, [Vector::ZERO, center])?;
        } else {
            DefaultQueryDispatcher.contact_manifolds(pose, a, b, reach, manifolds, workspace)?;
        }
        if is_new {
            self.0.apply(pose, [a, b], manifolds);
        }
        Ok(())
    }

    delegate! {
        fn contact_manifold_convex_convex(
            pose: &Pose, a: &dyn Shape, b: &dyn Shape, normals_a: Option<&dyn NormalConstraints>,
            normals_b: Option<&dyn NormalConstraints>, reach: f32, manifold: &mut ContactManifold
        ) -> ();
    }
}

/// The piece of a large box that surrounds another shape, and its centre in the box's space.
///
/// Parry finds the contacts of a capsule, cylinder, cone or hull iteratively, and on a box as large
/// as a floor it often finds none. `pose` gives the pose of `other` in the box's space.
fn piece_near(
    large: &dyn Shape,
    other: &dyn Shape,
    pose: impl FnOnce() -> Pose,
) -> Option<(Cuboid, Vector)> {
    let whole = large.as_cuboid().filter(|it| it.half_extents.max_element() > LARGE)?.local_aabb();
    if !matches!(
        other.shape_type(),
        ShapeType::Capsule
            | ShapeType::Cylinder
            | ShapeType::Cone
            | ShapeType::ConvexPolyhedron
            | ShapeType::Compound
    ) {
        return None;
    }
    let around = other.compute_aabb(&pose()).loosened(PIECE_MARGIN);
    // Deep inside the box, a piece would have none of the true faces.
    let piece = whole.intersection(&around).filter(|_| !whole.contains(&around))?;
    Some((Cuboid::new(piece.half_extents()), piece.center()))
}

fn shift_points(manifolds: &mut [ContactManifold], [first, second]: [Vector; 2]) {
    for point in manifolds.iter_mut().flat_map(|manifold| &mut manifold.points) {
        (point.local_p1, point.local_p2) = (point.local_p1 + first, point.local_p2 + second);
    }
}
