//! The debug view `spatial`: each item in the colour of its lowest layer, and the box of each grid.

use dotwork_ecs::{Res, ResMut, Sim};
use dotwork_graphics::{Color, DebugLines};
use dotwork_math::{Aabb, Vec3, max};

use super::Spatial;
use crate::cells::Node;

/// Beyond this many items, each is drawn as a cross. A sphere takes about a hundred lines.
const MAX_SPHERES: usize = 2000;
/// Half the width of the cross that marks a point, in metres.
const POINT_SIZE: f32 = 0.15;
const LAYER_COLORS: [u32; 6] = [0x40e0ff, 0xff6040, 0x70ff50, 0xffe040, 0xff60e0, 0x8090ff];

pub(super) fn draw_index(spatial: Sim<Res<Spatial>>, mut lines: ResMut<DebugLines>) {
    for item in spatial.items() {
        let color = LAYER_COLORS[item.layers.0.trailing_zeros() as usize % LAYER_COLORS.len()];
        let (center, color) = (item.position, Color::hex(color));
        if item.radius > 0.0 && spatial.len() <= MAX_SPHERES {
            lines.sphere(center, item.radius, color);
        } else {
            for arm in Vec3::AXES.map(|axis| axis * max(item.radius, POINT_SIZE)) {
                lines.line(center - arm, center + arm, color);
            }
        }
    }
    draw_grids(&spatial.cells.root, &mut lines);
}

fn draw_grids(node: &Node, lines: &mut DebugLines) {
    for node in node.by_size().filter(|node| !node.slots.is_empty()) {
        lines.aabb(Aabb::new(node.lattice.min(), node.lattice.max()), Color::hex(0x909090));
        node.children.iter().for_each(|child| draw_grids(child, lines));
    }
}
