//! A list of triangles, and which of them enclose something.
//!
//! Voxels know only surfaces, so the floor inside a house that is a closed box would be walkable.
//! To prevent that, each connected part of a mesh is tested here for whether it is solid.

use std::hash::Hasher;

use dotwork_assets::Blob;
use dotwork_graphics::Mesh;
use dotwork_math::{Aabb, Vec3, max, min};
use twox_hash::XxHash3_64;

use crate::mesh::stored::{MAX_COORDINATE, is_in_range};

/// Triangles in a space of their own, which any number of objects can share.
#[derive(Debug)]
pub(super) struct Shape {
    points: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// For each triangle, the height from which its part is solid: minus infinity if the part is
    /// closed, its base if it is open only there, and otherwise infinity.
    solid_from: Vec<f32>,
    pub bounds: Aabb,
    pub hash: u64,
}

impl Shape {
    pub fn new(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, String> {
        let (mut bounds, mut hasher) = (Aabb::EMPTY, XxHash3_64::new());
        for &index in triangles.as_flattened() {
            let Some(&point) = points.get(index as usize) else {
                return Err(format!(
                    "a triangle uses point {index}, but there are {}",
                    points.len()
                ));
            };
            if !is_in_range(point) {
                return Err(format!(
                    "point {index} is {point}, and must be within ±{MAX_COORDINATE}"
                ));
            }
            bounds = bounds.including(point);
            hasher.write(point.to_array().map(f32::to_le_bytes).as_flattened());
        }
        let solid_from = find_solids(&points, &triangles);
        Ok(Self { points, triangles, solid_from, bounds, hash: hasher.finish() })
    }

    pub fn of_mesh(mesh: &Blob<Mesh>) -> Result<Self, String> {
        if let Some(fault) = mesh.fault() {
            return Err(fault);
        }
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        for part in mesh.submeshes.iter() {
            let first = points.len() as u32;
            points.extend(part.positions.iter().copied());
            triangles.extend(part.triangles.iter().map(|it| it.map(|index| first + index)));
        }
        Self::new(points, triangles)
    }

    pub fn len(&self) -> u32 {
        self.triangles.len() as u32
    }

    /// The corners of a triangle, and the height from which its part is solid.
    pub fn triangle(&self, index: u32) -> ([Vec3; 3], f32) {
        let corners = self.triangles[index as usize].map(|at| self.points[at as usize]);
        (corners, self.solid_from[index as usize])
    }
}

/// What is known of one connected part of a mesh.
#[derive(Clone, Copy)]
struct Part {
    base: f32,
    /// The highest point of an edge that has a triangle on one side only.
    highest_opening: f32,
    /// Six times the volume above the base. It is negative for a room, whose faces look inwards.
    volume: f64,
}

fn find_solids(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<f32> {
    let welded = weld(points);
    let triangles = Vec::from_iter(triangles.iter().map(|it| it.map(|at| welded[at as usize])));
    let mut parents = Vec::from_iter(0..points.len() as u32);
    let mut edges = Vec::with_capacity(3 * triangles.len());
    for &[a, b, c] in &triangles {
        for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
            let root = find_root(&mut parents, from);
            let other = find_root(&mut parents, to);
            parents[root.max(other) as usize] = root.min(other);
            edges.push((from.min(to), from.max(to), from < to));
        }
    }
    let roots = Vec::from_iter((0..points.len() as u32).map(|at| find_root(&mut parents, at)));
    let part_of = |point: u32| roots[point as usize] as usize;

    let empty = Part { base: f32::INFINITY, highest_opening: f32::NEG_INFINITY, volume: 0.0 };
    let mut parts = vec![empty; points.len()];
    for &point in triangles.as_flattened() {
        let base = &mut parts[part_of(point)].base;
        *base = min(*base, points[point as usize].y);
    }
    for corners in &triangles {
        let part = &mut parts[part_of(corners[0])];
        let [a, b, c] = corners.map(|at| points[at as usize]);
        let rise = (a.y - part.base) + (b.y - part.base) + (c.y - part.base);
        part.volume += f64::from((b - a).cross(c - a).y) * f64::from(rise);
    }
    edges.sort_unstable();
    for uses in edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        if 2 * uses.iter().filter(|edge| edge.2).count() != uses.len() {
            for end in [uses[0].0, uses[0].1] {
                let highest = &mut parts[part_of(end)].highest_opening;
                *highest = max(*highest, points[end as usize].y);
            }
        }
    }
    let solid_from = |part: Part| match part.highest_opening {
        opening if part.volume <= 0.0 || opening > part.base + 1e-4 => f32::INFINITY,
        opening => opening,
    };
    triangles.iter().map(|corners| solid_from(parts[part_of(corners[0])])).collect()
}

/// For each point, the first that is at the same place, to within a hundredth of a millimetre.
fn weld(points: &[Vec3]) -> Vec<u32> {
    let place =
        |point: &Vec3| point.to_array().map(|it| (f64::from(it) * 65536.0 + 0.5).floor() as i64);
    let mut sorted = Vec::from_iter(points.iter().map(place).zip(0_u32..));
    sorted.sort_unstable();
    let mut welded = vec![0; points.len()];
    for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|&(_, index)| welded[index as usize] = equal[0].1);
    }
    welded
}

/// The root of a point's tree in a union-find forest.
fn find_root(parents: &mut [u32], mut point: u32) -> u32 {
    while parents[point as usize] != point {
        parents[point as usize] = parents[parents[point as usize] as usize];
        point = parents[point as usize];
    }
    point
}
