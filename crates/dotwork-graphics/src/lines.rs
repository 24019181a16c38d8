//! Lines that are drawn over a frame, for debugging.

use std::f32::consts::TAU;

use dotwork_math::{Aabb, Vec3, sin_cos};

use crate::color::Color;

/// One of the [`DebugLines`], in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DebugLine {
    /// One end.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// Its colour, which is not lit.
    pub color: Color,
}

/// The resource that collects lines to draw over one frame.
///
/// Whoever runs the frames clears it before each, as an app does. Otherwise it grows for ever.
///
/// ```
/// # use dotwork_math::Vec3;
/// # use dotwork_graphics::*;
/// let mut lines = DebugLines::default();
/// lines.path([Vec3::ZERO, Vec3::X, Vec3::Y], Color::YELLOW);
/// assert_eq!(lines.lines().len(), 2);
/// ```
#[derive(Clone, Debug, Default)]
pub struct DebugLines(Vec<DebugLine>);

impl DebugLines {
    /// Adds a line.
    pub fn line(&mut self, from: Vec3, to: Vec3, color: Color) {
        self.0.push(DebugLine { from, to, color });
    }

    /// Adds a line from each point to the next.
    pub fn path(&mut self, points: impl IntoIterator<Item = Vec3>, color: Color) {
        let mut last = None;
        for point in points {
            if let Some(last) = last.replace(point) {
                self.line(last, point, color);
            }
        }
    }

    /// Adds a circle that faces along `axis`.
    pub fn circle(&mut self, center: Vec3, axis: Vec3, radius: f32, color: Color) {
        const SEGMENTS: u32 = 32;
        let (u, v) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
        let point = |step: u32| {
            let (sin, cos) = sin_cos(TAU * (step % SEGMENTS) as f32 / SEGMENTS as f32);
            center + (u * cos + v * sin) * radius
        };
        self.path((0..=SEGMENTS).map(point), color);
    }

    /// Adds a sphere, as a circle about each axis.
    pub fn sphere(&mut self, center: Vec3, radius: f32, color: Color) {
        Vec3::AXES.into_iter().for_each(|axis| self.circle(center, axis, radius, color));
    }

    /// Adds the edges of a box, unless it is empty.
    pub fn aabb(&mut self, bounds: Aabb, color: Color) {
        let corner = |bits: usize| {
            let side = |axis: usize| [bounds.min, bounds.max][bits >> axis & 1][axis];
            Vec3::new(side(0), side(1), side(2))
        };
        for bits in (0..8).filter(|_| !bounds.is_empty()) {
            for step in [1, 2, 4].into_iter().filter(|step| bits & step == 0) {
                self.line(corner(bits), corner(bits | step), color);
            }
        }
    }

    /// The lines that were added since the last [`clear`](Self::clear).
    pub fn lines(&self) -> &[DebugLine] {
        &self.0
    }

    /// Forgets the lines, and keeps their memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
