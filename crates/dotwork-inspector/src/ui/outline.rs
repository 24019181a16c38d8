//! Lines over the scene: the box around the selected entity, and gizmos.

use dotwork_ecs::{Entity, World};
use dotwork_graphics::{Color, DebugLine, LocalBounds, View};
use dotwork_math::{Aabb, Affine3, Vec3, vec3};
use dotwork_transform::{Children, LocalToWorld};
use egui::{Color32, Pos2, Rect, Rgba, Shape, Stroke};

use super::theme;

/// The outline holds this many of an entity's descendants, so that a huge tree costs no more.
const MOST_PARTS: usize = 256;

/// Turns places in the world into shapes over the picture of a view.
pub(super) struct Projector<'a> {
    pub view: &'a View,
    /// Where the picture is.
    pub scene: Rect,
}

impl Projector<'_> {
    pub fn gizmo(&self, line: &DebugLine) -> Option<Shape> {
        let Color { r, g, b, a } = line.color;
        let color = Color32::from(Rgba::from_rgba_unmultiplied(r, g, b, a));
        Some(Shape::line_segment(self.segment(line.from, line.to)?, (1.5, color)))
    }

    /// A box around what the entity and its descendants draw, and a dot at its origin.
    pub fn outline(&self, world: &World, entity: Entity) -> Vec<Shape> {
        let Some(&LocalToWorld(placement)) = world.try_get(entity) else { return Vec::new() };
        let edges: Vec<_> = box_edges(local_bounds(world, entity, placement))
            .filter_map(|ends| {
                let [from, to] = ends.map(|end| placement.transform_point3(end));
                self.segment(from, to)
            })
            .collect();
        // The dark lines behind keep it visible against any colour.
        let strokes = [(3.5, Color32::from_black_alpha(140)), (1.5, theme::OUTLINE)];
        let lines = |stroke| edges.iter().map(move |&ends| Shape::line_segment(ends, stroke));
        let dot = self.point(placement.translation).map(|center| {
            let stroke = Stroke::new(1.0, Color32::BLACK);
            egui::epaint::CircleShape { center, radius: 3.5, fill: theme::OUTLINE, stroke }.into()
        });
        strokes.into_iter().flat_map(lines).chain(dot).collect()
    }

    fn point(&self, point: Vec3) -> Option<Pos2> {
        let share = self.view.pixel(point)? / self.view.size.as_vec2();
        share.is_finite().then(|| self.scene.lerp_inside([share.x, share.y]))
    }

    /// The part of a line that the view sees.
    fn segment(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let (mut start, mut end) = (0.0_f32, 1.0_f32);
        for (normal, offset) in self.view.frustum().planes {
            let [a, b] = [from, to].map(|point| normal.dot(point) + offset);
            match (a < 0.0, b < 0.0) {
                (true, true) => return None,
                (true, false) => start = start.max(a / (a - b)),
                (false, true) => end = end.min(a / (a - b)),
                (false, false) => {}
            }
        }
        let ends = [self.point(from.lerp(to, start))?, self.point(from.lerp(to, end))?];
        (start <= end).then_some(ends)
    }
}

/// The bounds of the entity's tree, in the entity's own space.
fn local_bounds(world: &World, root: Entity, placement: Affine3) -> Aabb {
    let (to_local, mut bounds) = (placement.inverse(), Aabb::EMPTY);
    let (mut parts, mut next) = (vec![root], 0);
    while let Some(&part) = parts.get(next) {
        next += 1;
        if let Some(children) = world.try_get::<Children>(part) {
            parts.extend(children.iter().map(|child| child.0).take(MOST_PARTS - parts.len()));
        }
        if let (Some(LocalBounds(own)), Some(LocalToWorld(matrix))) =
            (world.try_get(part), world.try_get(part))
        {
            let own = if part == root { *own } else { own.transformed(&(to_local * *matrix)) };
            bounds = bounds.union(own);
        }
    }
    bounds
}

fn box_edges(bounds: Aabb) -> impl Iterator<Item = [Vec3; 2]> {
    let corner = move |bits: u8| {
        let side = |bit: u8| if bits & bit == 0 { bounds.min } else { bounds.max };
        vec3(side(1).x, side(2).y, side(4).z)
    };
    let corners = if bounds.min.cmple(bounds.max).all() { 0..8 } else { 0..0 };
    corners.flat_map(move |from| {
        let axes = [1, 2, 4].into_iter().filter(move |axis| from & axis == 0);
        axes.map(move |axis| [corner(from), corner(from | axis)])
    })
}
