//! Finds where a ray meets a height field.
//!
//! The ray's height above the ground changes linearly between the points at which it passes over an
//! edge. So it is computed once at each of those, and a change of its sign is a hit. Unlike a test of
//! each triangle, that cannot let a ray slip through an edge.

use dotwork_math::IVec2;
use rapier3d::parry::query::RayCast;
use rapier3d::prelude::{FeatureId, Ray, RayIntersection};

use super::HeightField;

/// How far above and below the bounds a ray is followed, in metres.
const MARGIN: f64 = 0.01;

impl RayCast for HeightField {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        limit: f32,
        _: bool,
    ) -> Option<RayIntersection> {
        // The parts of these are the column, the height and the row.
        let (steps, cells) =
            (self.steps().to_array().map(f64::from), self.cells().to_array().map(f64::from));
        let [origin, speed] = [(ray.origin, 0.5), (ray.dir, 0.0)].map(|(vector, shift)| {
            let [x, y, z] = vector.to_array().map(f64::from);
            [x / steps[0] + shift * cells[0], y, z / steps[1] + shift * cells[1]]
        });
        let heights =
            (f64::from(self.bounds.mins.y) - MARGIN, f64::from(self.bounds.maxs.y) + MARGIN);
        let (mut time, mut end) = (0.0, f64::from(limit));
        for (axis, (low, high)) in
            [(0.0, cells[0]), heights, (0.0, cells[1])].into_iter().enumerate()
        {
            if speed[axis] != 0.0 {
                let [enters, leaves] = if speed[axis] > 0.0 { [low, high] } else { [high, low] };
                time =
                    std::cmp::max_by(time, (enters - origin[axis]) / speed[axis], f64::total_cmp);
                end = earlier(end, (leaves - origin[axis]) / speed[axis]);
            } else if !(low..=high).contains(&origin[axis]) {
                return None;
            }
        }
        if !(ray.origin.is_finite() && ray.dir.is_finite() && time <= end && end.is_finite()) {
            return None;
        }

        // Edges lie where the column, the row or their sum is a whole number. Each of these has the
        // value at the origin, its speed, and the next whole number that it will reach.
        let mut edges = [
            (origin[0], speed[0]),
            (origin[2], speed[2]),
            (origin[0] + origin[2], speed[0] + speed[2]),
        ]
        .map(|(start, speed)| {
            let now = start + time * speed;
            (start, speed, if speed > 0.0 { now.floor() + 1.0 } else { now.ceil() - 1.0 })
        });
        let due = |(start, speed, next): (f64, f64, f64)| {
            if speed == 0.0 { f64::MAX } else { (next - start) / speed }
        };
        let at = |time: f64| [0, 1, 2].map(|axis| origin[axis] + time * speed[axis]);
        let mut clearance = self.clearance(at(time)).0;
        // The count only matters for a ray from so far away that its times are lost in rounding.
        for _ in 0..2 * (self.cells().element_sum() + 2) {
            let next = edges.into_iter().map(due).fold(end, earlier);
            let after = self.clearance(at(next)).0;
            if clearance * after <= 0.0 {
                let part = if clearance == 0.0 { 0.0 } else { clearance / (clearance - after) };
                let (_, cell, half) = self.clearance(at(0.5 * (time + next)));
                let facet = self.facet(cell, half);
                let normal = facet.triangle.normal()?;
                let normal = if normal.dot(ray.dir) > 0.0 { -normal } else { normal };
                let time = (time + part * (next - time)) as f32;
                return Some(RayIntersection::new(time, normal, FeatureId::Face(facet.id)));
            }
            if next >= end {
                break;
            }
            for edge in edges.iter_mut().filter(|edge| due(**edge) <= next) {
                edge.2 += edge.1.signum();
            }
            (time, clearance) = (next, after);
        }
        None
    }
}

impl HeightField {
    /// How far a point is above the ground, and the cell and the half of it that the point is over.
    fn clearance(&self, [column, height, row]: [f64; 3]) -> (f64, IVec2, usize) {
        let cell = IVec2::new(column as i32, row as i32).clamp(IVec2::ZERO, self.cells() - 1);
        let (x, z) = (column - f64::from(cell.x), row - f64::from(cell.y));
        let columns = self.terrain.points().x as usize;
        let heights = &self.terrain.heights()[cell.y as usize * columns + cell.x as usize..];
        let corner = |at: usize| f64::from(heights[at] * self.scale.y);
        let (right, down) = (corner(1), corner(columns));
        let half = usize::from(x + z > 1.0);
        let ground = match (half, corner(half * (columns + 1))) {
            (0, near) => near + x * (right - near) + z * (down - near),
            (_, far) => far + (1.0 - x) * (down - far) + (1.0 - z) * (right - far),
        };
        (height - ground, cell, half)
    }
}

fn earlier(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}
