//! A bound on the time that Rapier spends sweeping one body.
//!
//! When a cylinder starts a step in contact, Parry samples its path at intervals of its thickness. At a
//! high enough speed, that never ends. Such a sweep is cut short here, and left to [`super::crossing`].

use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::prelude::{ContactData, ContactManifold, ContactManifoldData, Pose, Shape, Vector};

const MOST_SAMPLES: f32 = 64.0;

/// Parry's own dispatcher, but for that bound.
pub(super) struct Dispatcher;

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
        fn intersection_test(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection;
        fn distance(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        fn contact(pose: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32) -> Option<Contact>;
        fn closest_points(pose: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32) -> ClosestPoints;
        fn cast_shapes(
            pose: &Pose, velocity: Vector, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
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
        let travel = motion_a.linvel.distance(motion_b.linvel) * (end - start);
        let is_short = travel <= MOST_SAMPLES * (a.ccd_thickness() + b.ccd_thickness());
        let stops = stops_in_contact || !is_short;
        DefaultQueryDispatcher.cast_shapes_nonlinear(motion_a, a, motion_b, b, start, end, stops)
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    delegate! {
        fn contact_manifolds(
            pose: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32,
            manifolds: &mut Vec<ContactManifold>, workspace: &mut Option<ContactManifoldsWorkspace>
        ) -> ();
        fn contact_manifold_convex_convex(
            pose: &Pose, a: &dyn Shape, b: &dyn Shape, normals_a: Option<&dyn NormalConstraints>,
            normals_b: Option<&dyn NormalConstraints>, reach: f32, manifold: &mut ContactManifold
        ) -> ();
    }
}
