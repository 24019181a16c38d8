//! The planes that block a move, and the most of that move which they allow.

use rapier3d::prelude::Vector;

/// How many times one move may be blocked and turned.
pub(super) const MAX_SLIDES: usize = 6;

/// The unit normals of planes through the origin.
#[derive(Clone, Copy, Default)]
pub(super) struct Planes {
    normals: [Vector; MAX_SLIDES],
    count: usize,
}

impl Planes {
    pub fn push(&mut self, normal: Vector) {
        self.normals[self.count] = normal;
        self.count += 1;
    }

    pub fn normals(&self) -> &[Vector] {
        &self.normals[..self.count]
    }

    /// The nearest vector to `wanted` that goes into no plane. It lies in one plane, or along the
    /// crease of two, or is zero.
    pub fn clip(&self, wanted: Vector) -> Vector {
        let (normals, rounding) = (self.normals(), -1e-5 * wanted.length());
        let is_free = |vector: Vector| normals.iter().all(|normal| normal.dot(vector) >= rounding);
        if is_free(wanted) {
            return wanted;
        }
        let mut best = Vector::ZERO;
        let mut consider = |vector: Vector| {
            if vector.length_squared() > best.length_squared() && is_free(vector) {
                best = vector;
            }
        };
        for (index, &normal) in normals.iter().enumerate() {
            consider(wanted - normal * normal.dot(wanted));
            for crease in normals[..index].iter().filter_map(|&other| crease(normal, other)) {
                consider(crease * crease.dot(wanted));
            }
        }
        best
    }
}

/// The direction of the line where two planes meet, unless they are nearly parallel.
pub(super) fn crease(a: Vector, b: Vector) -> Option<Vector> {
    Some(a.cross(b)).filter(|line| line.length_squared() > 1e-8).map(Vector::normalize)
}
