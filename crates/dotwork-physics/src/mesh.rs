//! Colliders that are made of a mesh.

use std::collections::{BTreeMap, BTreeSet};

use dotwork_assets::Blob;
use dotwork_ecs::{Component, Failure, Result};
use dotwork_math::Vec3;
use rapier3d::prelude::{self as rapier, TriMeshFlags};

use self::stored::Triangles;
use crate::check::{self, Checked, MAX_SIZE};
use crate::convert::{MIN_RADIUS, to_vector};
use crate::shape::Hull;

mod stored {
    use dotwork_math::Vec3;

    #[dotwork_assets::blob]
    pub struct Triangles {
        pub points: Vec<Vec3>,
        pub corners: Vec<[u32; 3]>,
    }
}

/// The geometry of a [`Collider`](crate::Collider) whose shape is
/// [`Mesh`](crate::ColliderShape::Mesh), [`Hull`](crate::ColliderShape::Hull) or
/// [`Hulls`](crate::ColliderShape::Hulls). Clones share it, and so do the simulation and a save.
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

    /// A mesh from a file may have indices that are out of range.
    pub(crate) fn check_indices(&self) -> Checked {
        check_indices(self.points().len(), self.triangles())
    }

    pub(crate) fn to_surface(&self, scale: Vec3) -> Checked<rapier::SharedShape> {
        let Some(points) = self.scaled(scale)? else { return Ok(tiny_ball()) };
        self.check_indices()?;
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
        hull_of(&points).ok_or_else(|| "the points of `ColliderMesh` enclose no volume".into())
    }

    pub(crate) fn to_hulls(&self, scale: Vec3) -> Checked<rapier::SharedShape> {
        let Some(points) = self.scaled(scale)? else { return Ok(tiny_ball()) };
        self.check_indices()?;
        let hull = |piece: Vec<u32>| {
            let points = Vec::from_iter(piece.iter().map(|&at| points[at as usize]));
            Some((rapier::Pose::IDENTITY, hull_of(&points)?))
        };
        let hulls: Option<Vec<_>> = self.pieces().into_values().map(hull).collect();
        hulls.filter(|hulls| !hulls.is_empty()).map(rapier::SharedShape::compound).ok_or_else(
            || {
                "the connected pieces of `ColliderMesh` do not each enclose a volume; make it with \
             `ColliderMesh::decomposed`"
                    .into()
            },
        )
    }

    /// The indices of the points of each set of connected triangles, by the lowest among them.
    fn pieces(&self) -> BTreeMap<u32, Vec<u32>> {
        // Each point links to a lower one of its piece, or to itself.
        let mut links = Vec::from_iter(0..self.points().len() as u32);
        let lowest = |links: &mut [u32], mut at: u32| {
            while links[at as usize] != at {
                links[at as usize] = links[links[at as usize] as usize];
                at = links[at as usize];
            }
            at
        };
        for corners in self.triangles() {
            let [a, b, c] = corners.map(|at| lowest(&mut links, at));
            [a, b, c].into_iter().for_each(|at| links[at as usize] = a.min(b).min(c));
        }
        let mut pieces = BTreeMap::<u32, Vec<u32>>::new();
        for at in BTreeSet::from_iter(self.triangles().as_flattened().iter().copied()) {
            pieces.entry(lowest(&mut links, at)).or_default().push(at);
        }
        pieces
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

fn hull_of(points: &[rapier::Vector]) -> Option<rapier::SharedShape> {
    Hull::shape(points).map(rapier::SharedShape::new)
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
