//! Meshes that are made of given polygons, or of another mesh.

use std::collections::BTreeMap;

use dotwork_ecs::{Failure, Result};
use dotwork_math::{Aabb, Vec2, Vec3, Vec3Swizzles};

use super::stored::{MAX_COORDINATE, MAX_CORNERS, NavMeshData, NavPolygonData, OPEN};
use super::stored::{is_in_range, twice_area};
use super::{AgentSize, NavArea, NavMesh};

impl NavMesh {
    /// A piece made of convex polygons, each a list of indices into `points` in either direction.
    ///
    /// They are taken as they are, so they should already keep the agents' radius from any wall.
    /// Two polygons that have both ends of an edge at the same places are neighbours, and all other
    /// edges are [open](super::NavEdge::Open). Every polygon is [`NavArea::GROUND`].
    ///
    /// # Errors
    /// If an index is out of range, a point is not a number within ±1,000,000, or a polygon has
    /// fewer than 3 corners or more than 64, is not convex, or has no area when seen from above.
    pub fn from_polygons(
        size: AgentSize,
        points: &[Vec3],
        polygons: &[impl AsRef<[u32]>],
    ) -> Result<Self> {
        let mut data = NavMeshData::new(size);
        for (index, polygon) in polygons.iter().enumerate() {
            let corners = corners_of(polygon.as_ref(), points).map_err(|fault| {
                Failure::new(format!("cannot make a `NavMesh`: polygon {index}: {fault}"))
            })?;
            data.push_polygon(&corners, NavArea::GROUND);
        }
        data.connect_neighbours();
        Self::from_data(&data)
    }

    /// A copy in which each polygon has the area that `area_of` gives for its index.
    ///
    /// # Errors
    /// If an area's number or cost is out of range.
    pub fn with_areas(&self, mut area_of: impl FnMut(u32) -> NavArea) -> Result<Self> {
        let mut data = self.0.blob().to_value()?;
        for (index, polygon) in (0..).zip(&mut data.polygons) {
            NavArea { id: polygon.area, cost: polygon.cost } = area_of(index);
        }
        Self::from_data(&data)
    }

    /// A copy that is moved by `offset`, as for a second instance of a scene.
    ///
    /// # Errors
    /// If that takes it further than 1,000,000 from the origin, or so far that its corners merge.
    pub fn translated(&self, offset: Vec3) -> Result<Self> {
        let mut data = self.0.blob().to_value()?;
        data.corners.iter_mut().for_each(|corner| *corner += offset);
        data.polygons.iter_mut().for_each(|polygon| polygon.level += offset.y);
        if !data.bounds.is_empty() {
            data.bounds = Aabb::new(data.bounds.min + offset, data.bounds.max + offset);
        }
        Self::from_data(&data)
    }
}

/// The corners of a polygon, anticlockwise from above.
fn corners_of(indices: &[u32], points: &[Vec3]) -> Result<Vec<Vec3>, String> {
    if !(3..=MAX_CORNERS).contains(&indices.len()) {
        return Err(format!("it has {} corners, and must have 3 to {MAX_CORNERS}", indices.len()));
    }
    let look_up = |&index: &u32| match points.get(index as usize) {
        Some(&point) if is_in_range(point) => Ok(point),
        Some(point) => {
            Err(format!("point {index} is {point}, and must be within ±{MAX_COORDINATE}"))
        }
        None => Err(format!("it uses point {index}, but there are {}", points.len())),
    };
    let mut corners = indices.iter().map(look_up).collect::<Result<Vec<_>, _>>()?;
    if twice_area(&corners) < 0.0 {
        corners[1..].reverse();
    }
    Ok(corners)
}

impl NavMeshData {
    /// Adds a polygon with open edges, whose ground passes through its corners.
    pub(super) fn push_polygon(&mut self, corners: &[Vec3], area: NavArea) {
        let (first, gradient) = (corners[0], gradient_of(corners));
        let is_off = |it: &Vec3| (first.y + gradient.dot((*it - first).xz()) - it.y).abs() > 1e-4;
        self.polygons.push(NavPolygonData {
            first_corner: self.corners.len() as u32,
            corner_count: corners.len() as u8,
            area: area.id,
            is_folded: corners.iter().any(is_off),
            cost: area.cost,
            level: first.y,
            gradient,
            grid: None,
        });
        self.bounds = corners.iter().copied().fold(self.bounds, Aabb::including);
        self.corners.extend(corners);
        self.neighbours.extend(corners.iter().map(|_| OPEN));
    }

    /// Makes neighbours of the polygons that have an edge in common.
    pub(super) fn connect_neighbours(&mut self) {
        // Adding zero turns -0 into 0.
        let key = |point: Vec3| (point + Vec3::ZERO).to_array().map(f32::to_bits);
        let mut unmatched = BTreeMap::new();
        for (index, polygon) in (0..).zip(&self.polygons) {
            let (first, count) = (polygon.first_corner as usize, usize::from(polygon.corner_count));
            for at in 0..count {
                let [from, to] = [at, (at + 1) % count].map(|at| key(self.corners[first + at]));
                if let Some((other, its_edge)) = unmatched.remove(&(to, from)) {
                    self.neighbours[first + at] = other;
                    self.neighbours[its_edge] = index;
                } else {
                    unmatched.insert((from, to), (index, first + at));
                }
            }
        }
    }
}

/// How much the plane that best fits the corners rises for each metre along X and Z.
fn gradient_of(corners: &[Vec3]) -> Vec2 {
    let cross = |pair: &[Vec3]| (pair[0] - corners[0]).cross(pair[1] - corners[0]);
    let normal: Vec3 = corners.windows(2).map(cross).sum();
    if normal.y > 0.0 { Vec2::ZERO - normal.xz() / normal.y } else { Vec2::ZERO }
}
