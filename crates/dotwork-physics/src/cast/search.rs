//! Finds the colliders, and then the parts of them, that lie in a box, along a path or near a point.

use std::cell::{Cell, RefCell};

use dotwork_math::{max, min};
use rapier3d::parry::partitioning::Bvh;
use rapier3d::parry::shape::{Triangle, TypedShape};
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

    /// Visits the parts of a collider that may be in reach. One of a terrain may come twice. A ray
    /// gets a terrain whole, since that has a quicker way to follow it.
    pub fn parts<'a>(&self, collider: &'a rapier::Collider, mut visit: impl FnMut(Part<'a>)) {
        let (Pose { translation, rotation, .. }, shape) = (*collider.position(), collider.shape());
        let pose = Pose::from_parts(translation - self.origin, rotation);
        let is_ray = self.direction.is_some() && self.bounds.mins == self.bounds.maxs;
        match is_ray && shape.as_shape::<HeightField>().is_some() {
            true => visit(Part::Solid(pose, shape)),
            false => self.parts_of(&pose, shape, &mut visit),
        }
    }

    fn parts_of<'a>(&self, pose: &Pose, shape: &'a dyn Shape, visit: &mut impl FnMut(Part<'a>)) {
        match shape.as_typed_shape() {
            TypedShape::TriMesh(mesh) => self.leaves(mesh.bvh(), &self.region_in(pose), |leaf| {
                visit(Part::triangle(mesh.triangle(leaf).transformed(pose), false));
            }),
            TypedShape::Compound(compound) => {
                self.leaves(compound.bvh(), &self.region_in(pose), |leaf| {
                    let (offset, piece) = &compound.shapes()[leaf as usize];
                    self.parts_of(&(*pose * *offset), &**piece, visit);
                });
            }
            _ => match shape.as_shape::<HeightField>() {
                Some(field) => {
                    let region = self.region_in(pose);
                    self.cells(field, &region, |bounds| {
                        field.for_each_triangle(&bounds, |_, triangle @ &Triangle { a, b, c }| {
                            if self.way_to(&region, a.min(b).min(c), a.max(b).max(c)).is_some() {
                                visit(Part::triangle(triangle.transformed(pose), true));
                            }
                        });
                    });
                }
                None => visit(Part::Solid(*pose, shape)),
            },
        }
    }

    fn region_in(&self, pose: &Pose) -> Region {
        let bounds = self.bounds.transform_by(&pose.inverse());
        let direction = self.direction.map(|direction| pose.rotation.inverse() * direction);
        Region::new(bounds.center(), bounds.half_extents(), direction)
    }

    /// How far the search goes before it enters some bounds, if they are in reach.
    #[inline]
    fn way_to(&self, region: &Region, mins: Vector, maxs: Vector) -> Option<f32> {
        let (near, far) = region.span(mins, maxs);
        (near <= min(far, self.reach.get())).then_some(near)
    }

    fn leaves(&self, tree: &Bvh, region: &Region, visit: impl FnMut(u32)) {
        if self.reach.get() == 0.0 {
            return tree.intersect_aabb(&region.at(0.0, 0.0)).for_each(visit);
        }
        let visit = RefCell::new(visit);
        // Parry goes to the nearer child first, and skips a node whose cost is `f32::MAX`.
        tree.find_best::<f32>(
            f32::MAX,
            |node, _| self.way_to(region, node.mins(), node.maxs()).unwrap_or(f32::MAX),
            |leaf, _| {
                (visit.borrow_mut())(leaf);
                None
            },
        );
    }

    /// Covers the search with boxes on a terrain's grid, from the nearest to the furthest.
    fn cells(&self, field: &HeightField, region: &Region, mut visit: impl FnMut(Aabb)) {
        let (whole, cell) = (field.compute_local_aabb(), field.spacing());
        let Some(direction) = region.direction else {
            return self.cells_around(&whole, cell, region, visit);
        };
        let (near, far) = region.span(whole.mins, whole.maxs);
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

    /// The boxes grow from the point of the terrain's bounds that is nearest to the search. The way
    /// to that point and the way on from it make at least a right angle, so Pythagoras limits the second.
    fn cells_around(&self, whole: &Aabb, cell: f32, region: &Region, mut visit: impl FnMut(Aabb)) {
        if self.reach.get() == 0.0 {
            return visit(region.at(0.0, 0.0));
        }
        let entry = region.center.min(whole.maxs).max(whole.mins);
        let (near, mut radius) = (region.span(whole.mins, whole.maxs).0, cell);
        let limit = || {
            let reach = self.reach.get();
            min(max((reach - near) * (reach + near), 0.0).sqrt(), whole.extents().length())
        };
        loop {
            let around = Aabb::from_half_extents(entry, region.half + min(radius, limit()));
            visit(around.intersection(&region.at(0.0, self.reach.get())).unwrap_or(around));
            if radius >= limit() {
                return;
            }
            radius *= 2.0;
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
