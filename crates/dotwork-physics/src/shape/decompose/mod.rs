//! Convex decomposition, by the method of V-HACD.
//!
//! The mesh is turned into voxels, and those are [cut](cuts) into blocks that are nearly convex. The
//! part of the mesh in each block gives a hull, and hulls are merged again where that adds least.
//! Only the voxels come from Parry. Its own cuts depend on the platform's trigonometry, and it does not
//! keep to a number of hulls.

mod cuts;

use dotwork_ecs::{Failure, Result};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::transformation::voxelization::{FillMode, VoxelSet};
use rapier3d::prelude::{Aabb, Vector};

use self::cuts::Block;
use super::Hull;
use crate::check::{self, Checked};
use crate::convert::{MIN_RADIUS, from_vector, to_vector};
use crate::mesh::ColliderMesh;

/// How many blocks may be cut for each hull that is allowed. A cut may only pay after further ones.
const BLOCKS_PER_HULL: usize = 3;
/// A hull leaves out points that stick out of it by less than this fraction of its size, which keeps
/// it to a few dozen corners on a round model.
const SIMPLIFICATION: f32 = 0.004;
/// Half the thickness that a flat piece is given, in voxels.
const THICKNESS: f32 = 0.1;

/// How [`ColliderMesh::decomposed`] divides a mesh into convex pieces.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bake", derive(dotwork_bake::Authoring), authoring(default))]
pub struct Decomposition {
    /// The most pieces, from 1 to 64.
    #[cfg_attr(feature = "bake", authoring(range = 1..=64))]
    pub max_hulls: u32,
    /// How much empty space a piece may take in, as a fraction of the convex hull of the whole mesh.
    #[cfg_attr(feature = "bake", authoring(range = 0.0..=1.0))]
    pub tolerance: f32,
    /// Into how many voxels the longest side of the mesh is divided, from 8 to 128. A hollow that is
    /// only a few voxels wide is filled.
    #[cfg_attr(feature = "bake", authoring(range = 8..=128))]
    pub resolution: u32,
}

/// At most 16 hulls, within 1%, at a resolution of 48.
impl Default for Decomposition {
    fn default() -> Self {
        Self { max_hulls: 16, tolerance: 0.01, resolution: 48 }
    }
}

impl Decomposition {
    fn check(self) -> Checked {
        check::number("`Decomposition.max_hulls`", self.max_hulls as f32, 1.0, 64.0)?;
        check::number("`Decomposition.tolerance`", self.tolerance, 0.0, 1.0)?;
        check::number("`Decomposition.resolution`", self.resolution as f32, 8.0, 128.0)
    }
}

impl ColliderMesh {
    /// Convex pieces that together have nearly the shape of this mesh, for the shape
    /// [`Hulls`](crate::ColliderShape::Hulls). A closed mesh counts as solid, and an open one as a thin
    /// shell. This is slow, so do it once and clone the result.
    ///
    /// ```
    /// # use dotwork_math::vec3;
    /// # use dotwork_physics::*;
    /// let gutter = [(-1.0, 1.0), (0.0, 0.0), (1.0, 1.0)].map(|(x, y)| [vec3(x, y, -1.0), vec3(x, y, 1.0)]);
    /// let gutter = ColliderMesh::new(gutter.concat(), vec![[0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5]])?;
    /// let pieces = gutter.decomposed(Decomposition { resolution: 16, ..Decomposition::default() })?;
    /// let components = (Body::DYNAMIC, Collider::new(ColliderShape::Hulls), pieces);
    /// # Ok::<(), dotwork_ecs::Failure>(())
    /// ```
    ///
    /// # Errors
    /// If a setting is out of range, or the mesh has no triangles or no size.
    pub fn decomposed(&self, settings: Decomposition) -> Result<Self> {
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        for hull in hulls_of(self, settings).map_err(Failure::new)? {
            let first = points.len() as u32;
            points.extend(hull.points.into_iter().map(from_vector));
            triangles.extend(hull.triangles.iter().map(|corners| corners.map(|at| first + at)));
        }
        Self::new(points, triangles)
    }
}

fn hulls_of(mesh: &ColliderMesh, settings: Decomposition) -> Checked<Vec<Hull>> {
    settings.check()?;
    mesh.check_indices()?;
    let corners = mesh.triangles().as_flattened().iter().map(|&at| mesh.points()[at as usize]);
    let corners = Vec::from_iter(corners.map(to_vector));
    let size = corners.first().map(|_| Aabb::from_points(corners.iter().copied()).extents());
    if !(corners.iter().all(|corner| corner.abs().max_element() <= check::MAX_SIZE)
        && corners.iter().all(|corner| corner.is_finite())
        && size.is_some_and(|size| size.max_element() >= MIN_RADIUS))
    {
        let sizes = format!("from {MIN_RADIUS} to {} across", check::MAX_SIZE);
        return Err(format!("a `ColliderMesh` needs triangles, {sizes}, to be decomposed"));
    }
    let indices =
        Vec::from_iter((0..corners.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]));
    let fill = FillMode::FloodFill { detect_cavities: false };
    let voxels = VoxelSet::voxelize(&corners, &indices, settings.resolution, fill, false);

    let most = settings.max_hulls as usize;
    let blocks = cuts::cut(&voxels, BLOCKS_PER_HULL * most, settings.tolerance);
    let hulls = blocks.iter().filter_map(|block| hull_in(block, &voxels, corners.as_chunks().0));
    let whole = Hull::new(&corners, SIMPLIFICATION).map_or(0.0, |hull| hull.volume());
    // Errors add up over several merges, so each gets only a share of the tolerance.
    let hulls = merge(hulls.collect(), most, 0.25 * settings.tolerance * whole);
    if hulls.is_empty() {
        Err("`ColliderMesh` has no triangle with an area".into())
    } else {
        Ok(hulls)
    }
}

/// The hull of all of the solid that lies in a block.
fn hull_in(block: &Block, voxels: &VoxelSet, triangles: &[[Vector; 3]]) -> Option<Hull> {
    // The origin is the centre of the first voxel.
    let place =
        |at: [i64; 3]| voxels.origin + (Vector::from(at.map(|at| at as f32)) - 0.5) * voxels.scale;
    let bounds = Aabb::new(place(block.start), place(block.end));
    let mut points = Vec::from_iter(block.buried_corners().map(place));
    let (mut polygon, mut scratch) = (Vec::new(), Vec::new());
    for triangle in triangles.iter().filter(|&&it| Aabb::from_points(it).intersects(&bounds)) {
        polygon.extend(triangle);
        bounds.clip_polygon_with_workspace(&mut polygon, &mut scratch);
        points.append(&mut polygon);
    }
    // A hull that is nearly flat would become flat under some scales.
    let thickness = THICKNESS * voxels.scale;
    let hull = Hull::new(&points, SIMPLIFICATION);
    let is_thick = |hull: &Hull| {
        let reach = Aabb::from_points(hull.points.iter().copied()).extents().length();
        hull.volume() > 0.01 * thickness * reach * reach
    };
    hull.filter(is_thick).or_else(|| {
        let offsets = Vector::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let shifted = |offset| points.iter().map(move |&point| point + offset * thickness);
        Hull::new(&Vec::from_iter(offsets.flat_map(shifted)), SIMPLIFICATION)
    })
}

/// Merges the two hulls whose union adds the least volume, until there are at most `most` and the next
/// would add more than `free`.
fn merge(mut hulls: Vec<Hull>, most: usize, free: f32) -> Vec<Hull> {
    let union = |a: &Hull, b: &Hull| Hull::new(&[&a.points[..], &b.points].concat(), Hull::EXACT);
    let cost = |a: &Hull, b: &Hull| {
        union(a, b).map_or(f32::MAX, |both| both.volume() - a.volume() - b.volume())
    };
    let costs_of = |hull, earlier: &[Hull]| earlier.iter().map(|other| cost(hull, other)).collect();
    // Row `a` has the costs of merging hull `a` with each of those before it.
    let mut costs: Vec<Vec<f32>> =
        (0..hulls.len()).map(|at| costs_of(&hulls[at], &hulls[..at])).collect();
    loop {
        let pairs = (0..hulls.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let cheapest = pairs.min_by(|&(a, b), &(c, d)| costs[a][b].total_cmp(&costs[c][d]));
        let due = cheapest.filter(|&(a, b)| hulls.len() > most || costs[a][b] <= free);
        let Some(((a, b), both)) = due.and_then(|(a, b)| due.zip(union(&hulls[a], &hulls[b])))
        else {
            let simplify = |hull: Hull| Hull::new(&hull.points, SIMPLIFICATION).unwrap_or(hull);
            return hulls.into_iter().map(simplify).collect();
        };
        for gone in [a, b] {
            drop((hulls.remove(gone), costs.remove(gone)));
            costs[gone..].iter_mut().for_each(|row| _ = row.remove(gone));
        }
        costs.push(hulls.iter().map(|other| cost(&both, other)).collect());
        hulls.push(both);
    }
}
