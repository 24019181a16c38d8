//! Finds the colliders, and then the parts of them, that lie in a box, along a path or near a point.

use std::cell::{Cell, RefCell};

use dotwork_math::{max, min};
use rapier3d::parry::partitioning::Bvh;
use rapier3d::parry::shape::TypedShape;
use rapier3d::prelude::{self as rapier, Aabb, Pose, Shape, Vector};

use super::part::Part;
use crate::shape::HeightField;
use crate::state::Physics;

/// A box is widened by this many metres, and by this share of its distance from the origin, so that
/// rounding loses nothing that it just touches.
const PADDING: (f32, f32) = (1e-4, 1e-6);
/// How many cells of a terrain a path crosses between two searches of the grid.
const CELLS_PER_STRIDE: f32 = 2.0;

/// A search that starts from a box and goes outwards, either in one direction or in all.
pub(crate) struct Search {
    /// The point of the world from which the box and the parts are measured.
    origin: Vector,
    bounds: Aabb,
    direction: Option<Vector>,
    /// How far from the box the search goes. Lower it on the way to skip all that is further.
    pub reach: Cell<f32>,
}

impl Search {
    /// A search for all that is within `reach` of a box.
    pub fn around(origin: Vector, bounds: Aabb, reach: f32) -> Self {
        Self { origin, bounds, direction: None, reach: Cell::new(reach) }
    }

    /// A search for all that a box meets as it moves along a unit vector.
    pub fn along(origin: Vector, bounds: Aabb, direction: Vector, reach: f32) -> Self {
        Self { direction: Some(direction), ..Self::around(origin, bounds, reach) }
    }

    /// Visits the colliders whose bounds are in reach: those of the last step, and those added since.
    pub fn colliders<'a>(&self, physics: &'a Physics, mut visit: impl FnMut(&'a rapier::Collider)) {
        let stepped = physics.simulation.rapier().query_pipeline();
        let pending = physics.pending.as_deref().map(|new| (&new.tree, &new.colliders));
        let region = Region::new(
            self.origin + self.bounds.center(),
            self.bounds.half_extents(),
            self.direction,
        );
        for (tree, colliders) in [(stepped.bvh, stepped.colliders)].into_iter().chain(pending) {
            self.leaves(tree, &region, |leaf| {
                if let Some((collider, _)) = colliders.get_unknown_gen(leaf) {
                    visit(collider);
                }
            });
        }
    }

    /// Visits the parts of a collider that may be in reach. One of a terrain may come twice.
    pub fn parts<'a>(&self, collider: &'a rapier::Collider, mut visit: impl FnMut(Part<'a>)) {
        let Pose { translation, rotation, .. } = *collider.position();
        let pose = Pose::from_parts(translation - self.origin, rotation);
        self.parts_of(&pose, collider.shape(), &mut visit);
    }

    fn parts_of<'a>(&self, pose: &Pose, shape: &'a dyn Shape, visit: &mut impl FnMut(Part<'a>)) {
        match shape.as_typed_shape() {
            TypedShape::TriMesh(mesh) => self.leaves(mesh.bvh(), &self.region_in(pose), |leaf| {
                let triangle = mesh.triangle(leaf).transformed(pose);
                visit(Part::Triangle { triangle, is_terrain: false });
            }),
            TypedShape::Compound(compound) => {
                self.leaves(compound.bvh(), &self.region_in(pose), |leaf| {
                    let (offset, piece) = &compound.shapes()[leaf as usize];
                    self.parts_of(&(*pose * *offset), &**piece, visit);
                });
            }
            _ => match shape.as_shape::<HeightField>() {
                Some(field) => self.cells(field, &self.region_in(pose), |bounds| {
                    field.for_each_triangle(&bounds, |_, triangle| {
                        let triangle = triangle.transformed(pose);
                        visit(Part::Triangle { triangle, is_terrain: true });
                    });
                }),
                None => visit(Part::Solid(*pose, shape)),
            },
        }
    }

    fn region_in(&self, pose: &Pose) -> Region {
        let bounds = self.bounds.transform_by(&pose.inverse());
        let direction = self.direction.map(|direction| pose.rotation.inverse() * direction);
        Region::new(bounds.center(), bounds.half_extents(), direction)
    }

    fn leaves(&self, tree: &Bvh, region: &Region, visit: impl FnMut(u32)) {
        if self.reach.get() == 0.0 {
            return tree.intersect_aabb(&region.at(0.0, 0.0)).for_each(visit);
        }
        let visit = RefCell::new(visit);
        // Parry goes to the nearer child first, and skips a node whose cost is `f32::MAX`.
        tree.find_best::<f32>(
            f32::MAX,
            |node, _| match region.span(node.mins(), node.maxs()) {
                (near, far) if near <= min(far, self.reach.get()) => near,
                _ => f32::MAX,
            },
            |leaf, _| {
                (visit.borrow_mut())(leaf);
                None
            },
        );
    }

    /// Covers the search with boxes on a terrain's grid, from the nearest to the furthest.
    fn cells(&self, field: &HeightField, region: &Region, mut visit: impl FnMut(Aabb)) {
        let (whole, cell) = (field.compute_local_aabb(), field.spacing());
        let (near, far) = region.span(whole.mins, whole.maxs);
        let Some(direction) = region.direction else {
            let mut beyond = cell;
            visit(region.at(0.0, min(near + beyond, self.reach.get())));
            while near + beyond < self.reach.get() && beyond < whole.extents().length() {
                beyond *= 2.0;
                visit(region.at(0.0, min(near + beyond, self.reach.get())));
            }
            return;
        };
        let across = max(CELLS_PER_STRIDE * cell, 2.0 * region.half.max_element());
        let stride = across / max(direction.with_y(0.0).length(), 1e-6);
        let mut from = near;
        while from <= min(far, self.reach.get()) {
            // From very far away, a stride could be lost in rounding.
            let next = from + max(stride, 1e-6 * from);
            let half = 0.5 * (min(next, min(far, self.reach.get())) - from);
            let middle = region.at(from + half, PADDING.1 * from);
            visit(middle.add_half_extents(half * direction.abs()));
            from = next;
        }
    }
}

/// The box and the direction of a search, in the space of one tree or grid.
struct Region {
    center: Vector,
    half: Vector,
    direction: Option<Vector>,
    /// The reciprocals of the direction's parts. They are finite, so that no product is a NaN.
    inverse: Vector,
}

impl Region {
    fn new(center: Vector, half: Vector, direction: Option<Vector>) -> Self {
        let half = half + (PADDING.0 + PADDING.1 * center.abs().max_element());
        let invert = |part: f32| if part.abs() < 1e-20 { 1e20 } else { 1.0 / part };
        Self { center, half, direction, inverse: direction.unwrap_or_default().map(invert) }
    }

    /// The box after it has gone some way, and been widened.
    fn at(&self, distance: f32, widening: f32) -> Aabb {
        let center = self.center + distance * self.direction.unwrap_or_default();
        Aabb::from_half_extents(center, self.half + widening)
    }

    /// How far the search has gone when it enters and when it leaves other bounds. If it misses
    /// them, the first is the greater.
    #[inline]
    fn span(&self, mins: Vector, maxs: Vector) -> (f32, f32) {
        let (low, high) = (mins - self.center - self.half, maxs - self.center + self.half);
        if self.direction.is_none() {
            return (low.max(-high).max(Vector::ZERO).length(), f32::MAX);
        }
        let (low, high) = (low * self.inverse, high * self.inverse);
        let far = low.max(high).min_element();
        (max(low.min(high).max_element(), 0.0), far + PADDING.1 * far.abs())
    }
}
