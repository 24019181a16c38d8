//! The contacts of a shape with a height field, and how far a fast one may move before it has any.
//!
//! Parry meets each triangle alone. It gets them relative to their first corner, which keeps its
//! precision on a large terrain.

use dotwork_math::IVec2;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher, QueryDispatcher,
    ShapeCastHit, ShapeCastOptions, TypedWorkspaceData, WorkspaceData,
};
use rapier3d::prelude::{ContactManifold, HalfSpace, Pose, Shape, Triangle, Vector};

use super::{Facet, HeightField};
use crate::shape::{center_of, convex_parts};

/// The offsets of the six points that share an edge with a point of the grid.
const RING: [IVec2; 6] =
    [IVec2::X, IVec2::Y, IVec2::new(-1, 1), IVec2::NEG_X, IVec2::NEG_Y, IVec2::new(1, -1)];
/// An edge counts as square to a normal if the cosine between them is below this.
const SQUARE: f32 = 1e-3;
/// A neighbour may rise through the plane of a contact at this slope, which covers rounding.
const LEVEL: f32 = 2e-4;
/// A sweep over more cells than this is left to the test of the body's centre, which follows the path.
const MAX_SWEPT_CELLS: i32 = 4_096;

/// Updates the manifolds between a height field and a shape that has `pose` in its space. There is one
/// for each pair of a convex part and a triangle that nearly touch. `is_second` says that the field is
/// the second shape of the manifolds.
pub(crate) fn find_contacts(
    (field, is_second): (&HeightField, bool),
    (shape, pose): (&dyn Shape, &Pose),
    reach: f32,
    manifolds: &mut Vec<ContactManifold>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) {
    workspace.get_or_insert_with(|| ContactManifoldsWorkspace(Box::new(ManyManifolds)));
    let key = |it: &ContactManifold| match is_second {
        true => (it.subshape1, it.subshape2),
        false => (it.subshape2, it.subshape1),
    };
    // Both lists are sorted by part and then by triangle.
    let mut old = std::mem::take(manifolds).into_iter().peekable();
    let mut normals = OuterNormals {
        field: field.clone(),
        indices: [IVec2::ZERO; 3],
        triangle: Triangle::default(),
        face: Vector::Y,
    };
    for (number, part) in (0..).zip(convex_parts(shape)) {
        let Some(support) = part.as_support_map() else { continue };
        let center = pose * center_of(part).0;
        let below_center = field.facet_at(center).map(|facet| facet.id);
        field.for_each_facet(&part.compute_aabb(pose).loosened(reach), |facet| {
            let (origin, triangle, pose) = facet.around(pose);
            let Some(face) = triangle.normal() else { return };
            if face.dot(support.support_point(&pose, -face)) > reach {
                return;
            }
            (normals.indices, normals.triangle, normals.face) =
                (facet.indices, facet.triangle, face);
            // A triangle alone would push a part that is more than half buried out through its back.
            let is_buried = below_center == Some(facet.id)
                && face.dot(center - origin) < 0.0
                && face.dot(support.support_point(&pose, face)) > 0.0;
            let solid = HalfSpace::new(face);
            let (ground, normals): (&dyn Shape, Option<&dyn NormalConstraints>) =
                if is_buried { (&solid, None) } else { (&triangle, Some(&normals)) };

            while old.next_if(|it| key(it) < (number, facet.id)).is_some() {}
            let mut manifold =
                old.next_if(|it| key(it) == (number, facet.id)).unwrap_or_else(|| {
                    let (first, second) =
                        if is_second { (number, facet.id) } else { (facet.id, number) };
                    ContactManifold::with_data(first, second, Default::default())
                });
            let shift = |manifold: &mut ContactManifold, by: Vector| {
                for point in &mut manifold.points {
                    *(if is_second { &mut point.local_p2 } else { &mut point.local_p1 }) += by;
                }
            };
            shift(&mut manifold, -origin);
            let (parry, out) = (DefaultQueryDispatcher, &mut manifold);
            _ = match is_second {
                true => parry.contact_manifold_convex_convex(
                    &pose.inverse(),
                    part,
                    ground,
                    None,
                    normals,
                    reach,
                    out,
                ),
                false => parry
                    .contact_manifold_convex_convex(&pose, ground, part, normals, None, reach, out),
            };
            shift(&mut manifold, origin);
            if !manifold.points.is_empty() {
                manifolds.push(manifold);
            }
        });
    }
}

/// The first hit of a shape that starts at `pose` and moves without turning. For a solid shape, a
/// triangle counts only if the shape could sink deep into it. Otherwise one that slides fast over the
/// ground would be stopped at each edge.
pub(crate) fn sweep(
    field: &HeightField,
    (shape, pose): (&dyn Shape, &Pose),
    velocity: Vector,
    seconds: f32,
    is_solid: bool,
) -> Option<ShapeCastHit> {
    let start = shape.compute_aabb(pose);
    let region = start.merged(&start.translated(velocity * seconds));
    field
        .cells_in(&region)
        .filter(|&(first, last)| (last - first + 1).element_product() <= MAX_SWEPT_CELLS)?;
    let (mut first, depth) = (None::<ShapeCastHit>, 0.5 * shape.ccd_thickness());
    field.for_each_facet(&region, |facet| {
        let (origin, triangle, pose) = facet.around(pose);
        if is_solid && triangle.normal().is_none_or(|face| -face.dot(velocity) * seconds < depth) {
            return;
        }
        let limit = first.map_or(seconds, |hit| hit.time_of_impact);
        let options = ShapeCastOptions::with_max_time_of_impact(limit);
        let hit = DefaultQueryDispatcher.cast_shapes(&pose, velocity, &triangle, shape, options);
        if let Ok(Some(hit)) = hit
            && (hit.time_of_impact > 0.0 || !is_solid)
        {
            first = Some(ShapeCastHit { witness1: hit.witness1 + origin, ..hit });
        }
    });
    first
}

impl Facet {
    /// Its first corner, and its triangle and a pose relative to that corner.
    fn around(&self, pose: &Pose) -> (Vector, Triangle, Pose) {
        let Triangle { a, b, c } = self.triangle;
        (
            a,
            Triangle::new(Vector::ZERO, b - a, c - a),
            Pose::from_parts(pose.translation - a, pose.rotation),
        )
    }
}

/// Keeps a body from catching on the edges between triangles. A contact at an edge or a corner is real
/// only if the ground beyond falls away from it. Any other gets the normal of the face.
struct OuterNormals {
    field: HeightField,
    indices: [IVec2; 3],
    triangle: Triangle,
    face: Vector,
}

impl NormalConstraints for OuterNormals {
    fn project_local_normal_mut(&self, normal: &mut Vector) -> bool {
        let upward = normal.dot(self.face);
        if upward < -SQUARE {
            return false;
        }
        if normal.distance_squared(self.face) < LEVEL * LEVEL {
            return true;
        }
        let mut corners = [0, 1, 2].map(|at| (self.indices[at], self.triangle.vertices()[at]));
        corners.sort_by(|a, b| {
            normal.dot(b.1 - self.triangle.a).total_cmp(&normal.dot(a.1 - self.triangle.a))
        });
        let [(top, origin), (second, along), (third, _)] = corners;
        let slope_to = |point: Vector| normal.dot((point - origin).normalize_or_zero());
        let rises = |index| self.field.point(index).is_some_and(|point| slope_to(point) > LEVEL);
        let is_inner = match slope_to(along) > -SQUARE {
            // The two triangles at an edge make a parallelogram of the grid.
            true => rises(top + second - third),
            false => RING.into_iter().any(|offset| rises(top + offset)),
        };
        if is_inner {
            *normal = self.face;
        }
        true
    }
}

/// Rapier allows the manifolds of a pair to come and go only if the pair has a workspace.
struct ManyManifolds;

impl WorkspaceData for ManyManifolds {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(Self)
    }
}
