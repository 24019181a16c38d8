//! The debug views `navigation`, `paths` and `fields`.

use dotwork_app::App;
use dotwork_ecs::{Query, Res, ResMut, Sim};
use dotwork_graphics::{Color, DebugLines};
use dotwork_local::AppDebugViews;
use dotwork_math::{Vec2, Vec3, Vec3Swizzles, ceil, clamp, max, sin_cos};

use super::geometry::lifted;
use super::graph::{Graph, PolygonId};
use super::obstacle::Solid;
use super::{Flow, NavGraph, NavPoint, Navigation, Path, PathStatus};

/// Lines are drawn this far above the ground, which would otherwise hide them.
const LIFT: Vec3 = Vec3::new(0.0, 0.06, 0.0);
/// About the most arrows that one field gets.
const MAX_ARROWS: f32 = 10_000.0;

pub(super) const OBSTACLE: Color = Color::hex(0xff8c1a);
pub(super) const LINK: Color = Color::hex(0xff4dff);
const WALL: Color = Color::WHITE;
/// The colours of areas, which repeat.
const AREAS: [u32; 6] = [0x1aa3ff, 0xc98a3d, 0x3dd94f, 0x9b6bff, 0xf2e03d, 0x3de0c9];

pub(crate) fn add_views(app: App) -> App {
    app.debug_view("navigation", draw_navigation)
        .debug_view("paths", draw_paths)
        .debug_view("fields", draw_fields)
}

fn draw_navigation(navigation: Sim<Res<Navigation>>, mut lines: ResMut<DebugLines>) {
    let lines = &mut *lines;
    for graph in navigation.graphs() {
        graph.polygons().for_each(|polygon| draw_polygon(lines, graph, polygon));
    }
    for obstacle in navigation.sources.obstacles.iter() {
        draw_solid(lines, &obstacle.cut, OBSTACLE);
    }
    let mut attached: Vec<_> = navigation.graphs().flat_map(|graph| &graph.links.all).collect();
    attached.sort_by_key(|link| link.entity);
    for link in &attached {
        draw_link(lines, link.ends.map(|end| end.position), link.is_one_way, LINK);
    }
    for placed in navigation.sources.links.iter() {
        if attached.binary_search_by_key(&placed.entity, |link| link.entity).is_err() {
            draw_link(
                lines,
                [placed.link.start, placed.link.end],
                placed.link.is_one_way,
                Color::RED,
            );
        }
    }
}

fn draw_polygon(lines: &mut DebugLines, graph: &Graph, polygon: PolygonId) {
    let (area, is_level) = (graph.polygon(polygon).area.id, !graph.polygon(polygon).level.is_nan());
    let (color, edges) = (Color::hex(AREAS[usize::from(area) % AREAS.len()]), graph.edges(polygon));
    let mut on_ground = |start: Vec2, end: Vec2, color| {
        let steps = if is_level { 1.0 } else { clamp(ceil(start.distance(end)), 1.0, 64.0) };
        let point =
            |step: u32| graph.place(polygon, start.lerp(end, step as f32 / steps)).position + LIFT;
        lines.path((0..=steps as u32).map(point), color);
    };
    for edge in edges {
        let beyond = graph.beyond(polygon, edge);
        let is_same_area = beyond.is_some_and(|next| graph.polygon(next).area.id == area);
        if beyond.is_none() {
            on_ground(edge.start, edge.end, WALL);
        } else if is_same_area && beyond < Some(polygon) {
            on_ground(edge.start, edge.end, color);
        }
        // An area's outline is drawn a little inside it, so that both sides of a border show.
        if !is_same_area && (beyond.is_some() || area != 0) {
            on_ground(edge.start + edge.normal * 0.08, edge.end + edge.normal * 0.08, color);
        }
    }
}

pub(super) fn draw_solid(lines: &mut DebugLines, solid: &Solid, color: Color) {
    let [across, up, along] = solid.axes;
    let (count, scale, phase) =
        if solid.is_round { (16, 1.0, 0.0) } else { (4, std::f32::consts::SQRT_2, 0.5) };
    let rim = |index: u32| {
        let (sin, cos) = sin_cos(std::f32::consts::TAU * (index as f32 + phase) / count as f32);
        solid.center + (across * cos + along * sin) * scale
    };
    for end in [up, -up] {
        lines.path((0..=count).map(|index| rim(index) + end), color);
    }
    (0..4)
        .map(|quarter| rim(quarter * count / 4))
        .for_each(|side| lines.line(side - up, side + up, color));
}

/// An arc, with an arrowhead at each end that it leads to.
pub(super) fn draw_link(
    lines: &mut DebugLines,
    [start, end]: [Vec3; 2],
    is_one_way: bool,
    color: Color,
) {
    let point = |step: u8| {
        let along = f32::from(step) / 8.0;
        start.lerp(end, along) + Vec3::Y * start.distance(end) * along * (1.0 - along) + LIFT
    };
    lines.path((0..=8).map(point), color);
    draw_arrowhead(lines, point(8), (point(8) - point(7)).clamp_length_max(0.5), color);
    if !is_one_way {
        draw_arrowhead(lines, point(0), (point(0) - point(1)).clamp_length_max(0.5), color);
    }
}

fn draw_arrowhead(lines: &mut DebugLines, tip: Vec3, shaft: Vec3, color: Color) {
    let side = shaft.cross(Vec3::Y).normalize_or(Vec3::X) * shaft.length() * 0.5;
    lines.path([tip - shaft + side, tip, tip - shaft - side], color);
}

fn draw_paths(paths: Sim<Query<&Path>>, mut lines: ResMut<DebugLines>) {
    for path in paths.iter() {
        let color = match (path.is_stale(), path.status()) {
            (true, _) => Color::RED,
            (false, PathStatus::Complete) => Color::GREEN,
            (false, _) => Color::YELLOW,
        };
        for leg in path.waypoints().windows(2) {
            let [from, to] = [0, 1].map(|end| leg[end].position);
            match leg[0].link {
                Some(_) => draw_link(&mut lines, [from, to], true, color),
                None => lines.line(from + LIFT * 2.0, to + LIFT * 2.0, color),
            }
        }
    }
}

fn draw_fields(navigation: Sim<Res<Navigation>>, mut lines: ResMut<DebugLines>) {
    for placed in navigation.sources.fields.iter() {
        placed.seen.iter().for_each(|&goal| lines.circle(goal + LIFT, Vec3::Y, 0.5, Color::YELLOW));
        if let Some(flow) = navigation.field(placed.entity) {
            draw_arrows(&mut lines, flow);
        }
    }
}

/// An arrow at each point of a grid, on every floor. Colours alternate with the distance.
fn draw_arrows(lines: &mut DebugLines, flow: Flow) {
    let surface @ NavGraph { graph, .. } = flow.graph();
    let area = |polygon| {
        let edges = graph.edges(polygon);
        edges
            .iter()
            .map(|edge| edge.depth(edges[0].start) * edge.start.distance(edge.end) * 0.5)
            .sum::<f32>()
    };
    let spacing = max(ceil((graph.polygons().map(area).sum::<f32>() / MAX_ARROWS).sqrt()), 1.0);
    for polygon in graph.polygons() {
        let edges = graph.edges(polygon);
        let cells = || edges.iter().map(|edge| (edge.start / spacing).round().as_ivec2());
        let (Some(low), Some(high)) =
            (cells().reduce(|a, b| a.min(b)), cells().reduce(|a, b| a.max(b)))
        else {
            continue;
        };
        let high = high.min(low + 256);
        for (x, z) in (low.x..high.x).flat_map(|x| (low.y..high.y).map(move |z| (x, z))) {
            let point = (Vec2::new(x as f32, z as f32) + 0.5) * spacing;
            let is_inside = edges.iter().all(|edge| edge.depth(point) >= 0.0);
            let at: Option<NavPoint> =
                is_inside.then(|| surface.point(graph.place(polygon, point)));
            let Some((at, way)) = at.and_then(|at| Some((at.position() + LIFT, flow.sample(at)?)))
            else {
                continue;
            };
            let band = [Color::hex(0x3de0c9), Color::hex(0x1a6bff)]
                [(way.distance / (8.0 * spacing)) as usize % 2];
            let color = if way.is_reachable { band } else { Color::RED };
            let tip = lifted(at.xz() + way.direction * spacing * 0.6, at.y);
            lines.line(at, tip, color);
            draw_arrowhead(lines, tip, (tip - at) * 0.35, color);
        }
    }
}
