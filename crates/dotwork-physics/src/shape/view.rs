//! The debug view `colliders`.

use dotwork_ecs::{Res, ResMut, Sim};
use dotwork_graphics::{Color, DebugLines, Frustum, View};
use dotwork_input::Input;
use dotwork_math::{self as math, IVec2};
use rapier3d::parry::shape::TypedShape;
use rapier3d::prelude::{self as rapier, Aabb, Pose, Shape, Vector};

use super::outline::{SEGMENTS, around, profile};
use super::{HeightField, convex_parts};
use crate::convert::{Owner, from_vector};
use crate::state::Physics;

const FIXED: Color = Color::rgb(0.1, 0.8, 0.7);
const KINEMATIC: Color = Color::rgb(0.1, 0.5, 1.0);
const AWAKE: Color = Color::rgb(1.0, 0.3, 0.02);
const ASLEEP: Color = Color::rgb(0.5, 0.1, 0.9);
const TRIGGER: Color = Color::rgb(1.0, 0.9, 0.0);

/// Nothing is drawn that looks smaller than a metre does from this many metres away.
const FURTHEST: f32 = 300.0;
/// A terrain is drawn with cells that look no larger than a metre does from this far away, or else with
/// its own. On a picture that is 1,080 pixels high that is 30 pixels.
const FURTHEST_CELL: f32 = 32.0;
/// Cells that are seen from a low angle count as smaller, down to this fraction.
const MOST_SLANT: f32 = 0.25;
/// Lines are moved towards the camera by this fraction of their distance. Otherwise a surface that is
/// drawn in the same place would hide them in parts.
const LIFT: f32 = 0.004;

pub(super) fn draw_colliders(
    physics: Sim<Res<Physics>>,
    input: Res<Input>,
    mut lines: ResMut<DebugLines>,
) {
    let (view, simulation) = (input.view(), &physics.simulation);
    let frustum = view.frustum();
    let pending = physics.pending.iter().flat_map(|pending| pending.colliders.iter());
    for (_, collider) in simulation.rapier().colliders.iter().chain(pending) {
        let color = color_of(collider, simulation.body(Owner::of(collider).body));
        let mut pen =
            Pen { lines: &mut lines, view, frustum: &frustum, pose: *collider.position(), color };
        if pen.sees(&collider.shape().compute_local_aabb(), FURTHEST) {
            convex_parts(collider.shape()).for_each(|part| pen.shape(part));
        }
    }
}

fn color_of(collider: &rapier::Collider, body: Option<&rapier::RigidBody>) -> Color {
    match body {
        _ if collider.is_sensor() => TRIGGER,
        Some(body) if body.is_kinematic() => KINEMATIC,
        Some(body) if body.is_dynamic() && body.is_sleeping() => ASLEEP,
        Some(body) if body.is_dynamic() => AWAKE,
        _ => FIXED,
    }
}

/// Draws lines in the space of one collider.
struct Pen<'a> {
    lines: &'a mut DebugLines,
    view: &'a View,
    frustum: &'a Frustum,
    pose: Pose,
    color: Color,
}

impl Pen<'_> {
    fn shape(&mut self, shape: &dyn Shape) {
        match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => {
                let corners = cuboid.local_aabb().vertices();
                Aabb::EDGES_VERTEX_IDS
                    .iter()
                    .for_each(|&(a, b)| self.path([corners[a], corners[b]]));
            }
            TypedShape::ConvexPolyhedron(hull) => {
                for edge in hull.edges().iter().filter(|edge| edge.faces[0] != edge.faces[1]) {
                    self.path(edge.vertices.map(|at| hull.points()[at as usize]));
                }
            }
            TypedShape::TriMesh(mesh) => {
                let seen =
                    Vec::from_iter(mesh.bvh().leaves(|node| self.sees(&node.aabb(), FURTHEST)));
                for triangle in seen.into_iter().map(|at| mesh.triangle(at)) {
                    self.path([triangle.a, triangle.b, triangle.c, triangle.a]);
                }
            }
            _ => match shape.as_shape::<HeightField>() {
                Some(field) => {
                    let side = (field.cells().max_element() as u32).next_power_of_two();
                    self.terrain(field, IVec2::ZERO, side as i32);
                }
                None => self.round(&profile(shape)),
            },
        }
    }

    /// Draws four lines from the bottom to the top, and a ring at each end of the widest part.
    fn round(&mut self, profile: &[math::Vec2]) {
        for quarter in 0..4 {
            self.path(profile.iter().map(|&point| around(point, quarter * SEGMENTS / 4)));
        }
        let widest = profile.iter().map(|point| point.x).fold(0.0, math::max);
        for &point in profile.iter().filter(|point| point.x == widest) {
            self.path((0..=SEGMENTS).map(|step| around(point, step)));
        }
    }

    /// Draws a square of cells as if it were one, or as four squares if it looks large.
    fn terrain(&mut self, field: &HeightField, first: IVec2, side: i32) {
        let last = (first + side).min(field.cells());
        let indices = [first, first.with_x(last.x), first.with_y(last.y), last];
        let [Some(a), Some(b), Some(c), Some(d)] = indices.map(|index| field.point(index)) else {
            return;
        };
        // Its corners do not tell how high the points between them are.
        let (flat, whole) = (Aabb::from_points([a, d]), field.compute_local_aabb());
        let column = Aabb::new(flat.mins.with_y(whole.mins.y), flat.maxs.with_y(whole.maxs.y));
        if first.cmpeq(last).any() || !self.sees(&column, f32::INFINITY) {
            return;
        }
        let center = from_vector(self.pose * flat.center());
        // Ground that is seen from a low angle looks smaller, and its lines would cover it.
        let up = from_vector(self.pose.rotation * Vector::Y);
        let sine = up.dot((self.view.position() - center).normalize_or_zero()).abs();
        let distance = self.view.detail_distance(center) / math::max(sine.sqrt(), MOST_SLANT);
        if side > 1 && distance < FURTHEST_CELL * field.spacing() * side as f32 {
            for corner in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
                self.terrain(field, first + corner * (side / 2), side / 2);
            }
            return;
        }
        // The squares beyond draw its other two sides.
        self.path([a, b, c, a]);
        for (_, corner) in [(last.x == field.cells().x, b), (last.y == field.cells().y, c)]
            .into_iter()
            .filter(|it| it.0)
        {
            self.path([corner, d]);
        }
    }

    /// Whether a box is in view, and looks larger than a metre does from `furthest` metres away.
    fn sees(&self, bounds: &Aabb, furthest: f32) -> bool {
        let placed = bounds.transform_by(&self.pose);
        let placed = math::Aabb::new(from_vector(placed.mins), from_vector(placed.maxs));
        self.frustum.intersects(placed)
            && self.view.detail_distance(placed.center()) < furthest * bounds.extents().length()
    }

    fn path(&mut self, points: impl IntoIterator<Item = Vector>) {
        let place = |point| from_vector(self.pose * point).lerp(self.view.position(), LIFT);
        self.lines.path(points.into_iter().map(place), self.color);
    }
}
