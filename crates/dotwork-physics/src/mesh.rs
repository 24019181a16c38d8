//! Colliders that are made of a mesh.

use dotwork_assets::Blob;
use dotwork_ecs::{Component, Failure, Result};
use dotwork_math::Vec3;
use rapier3d::prelude::{self as rapier, TriMeshFlags};

use self::stored::Triangles;
use crate::check::{self, Checked, MAX_SIZE};
use crate::convert::{MIN_RADIUS, to_vector};

mod stored {
    use dotwork_math::Vec3;

    #[dotwork_assets::blob]
    pub struct Triangles {
        pub points: Vec<Vec3>,
        pub corners: Vec<[u32; 3]>,
    }
}

/// The geometry of a [`Collider`](crate::Collider) whose shape is
/// [`Mesh`](crate::ColliderShape::Mesh) or [`Hull`](crate::ColliderShape::Hull). Clones share it.
///
/// ```
/// # use dotwork_math::Vec3;
/// # use dotwork_physics::*;
/// let ramp = ColliderMesh::new(vec![Vec3::X, Vec3::Y, Vec3::Z], vec![[0, 1, 2]])?;
/// let components = (Collider::new(ColliderShape::Mesh), ramp);
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
pub struct ColliderMesh(pub(crate) Blob<Triangles>);

impl ColliderMesh {
    /// Triangles, each as three indices into `points`. A hull needs only the points.
    ///
    /// # Errors
    /// If an index is out of range, or a point is not a number within ±10⁹.
    pub fn new(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        check_indices(points.len(), &triangles).map_err(Failure::new)?;
        let check_point = |&point| check::vector("a point of `ColliderMesh`", point);
        points.iter().try_for_each(check_point).map_err(Failure::new)?;
        Ok(Self(Blob::new(&Triangles { points, corners: triangles })?))
    }

    pub(crate) fn points(&self) -> &[Vec3] {
        &self.0.points
    }

    pub(crate) fn triangles(&self) -> &[[u32; 3]] {
        &self.0.corners
    }

    pub(crate) fn to_surface(&self, scale: Vec3) -> Checked<rapier::SharedShape> {
        let Some(points) = self.scaled(scale)? else { return Ok(tiny_ball()) };
        check_indices(points.len(), &self.0.corners)?;
        let has_area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|index| points[index as usize]);
            (b - a).cross(c - a) != rapier::Vector::ZERO
        };
        let triangles = self.0.corners.iter().copied().filter(has_area).collect();
        // Without this flag, a body that slides over the mesh catches on the edges between
        // triangles.
        rapier::SharedShape::trimesh_with_flags(
            points,
            triangles,
            TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED,
        )
        .map_err(|_| "`ColliderMesh` has no triangle with an area".into())
    }

    pub(crate) fn to_hull(&self, scale: Vec3) -> Checked<rapier::SharedShape> {
        let Some(points) = self.scaled(scale)? else { return Ok(tiny_ball()) };
        let hull = spans_a_volume(&points).then(|| rapier::SharedShape::convex_hull(&points));
        hull.flatten().ok_or_else(|| "the points of `ColliderMesh` enclose no volume".into())
    }

    /// The scaled points, or `None` if the scale is almost zero on every axis.
    fn scaled(&self, scale: Vec3) -> Checked<Option<Vec<rapier::Vector>>> {
        let points: Vec<_> = self.0.points.iter().map(|&point| to_vector(point * scale)).collect();
        if !points.iter().all(|point| point.abs().cmple(rapier::Vector::splat(MAX_SIZE)).all()) {
            return Err(format!(
                "`ColliderMesh` reaches further than {MAX_SIZE} at a scale of {scale}"
            ));
        }
        Ok(scale.abs().cmpge(Vec3::splat(MIN_RADIUS)).any().then_some(points))
    }
}

/// Stands in for a mesh that is scaled down to nothing.
fn tiny_ball() -> rapier::SharedShape {
    rapier::SharedShape::ball(MIN_RADIUS)
}

fn check_indices(count: usize, triangles: &[[u32; 3]]) -> Checked {
    match triangles.as_flattened().iter().find(|&&index| index as usize >= count) {
        Some(index) => {
            Err(format!("a triangle of `ColliderMesh` uses point {index}, but there are {count}"))
        }
        None => Ok(()),
    }
}

/// Whether the points are clearly not all in one plane. Rapier's convex hulls are unreliable for
/// flat input.
fn spans_a_volume(points: &[rapier::Vector]) -> bool {
    let Some(&first) = points.first() else { return false };
    let farthest = |measure: &dyn Fn(rapier::Vector) -> f32| {
        let offsets = points.iter().map(|&point| point - first);
        offsets.max_by(|&a, &b| measure(a).total_cmp(&measure(b))).unwrap_or_default()
    };
    let long = farthest(&|offset| offset.length_squared());
    let normal =
        long.cross(farthest(&|offset| long.cross(offset).length_squared())).normalize_or_zero();
    normal.dot(farthest(&|offset| normal.dot(offset).abs())).abs() > 1e-5 * long.length()
}
