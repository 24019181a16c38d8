//! The debug view `joints`.

use dotwork_ecs::{Res, ResMut, Sim};
use dotwork_graphics::{Color, DebugLines};
use dotwork_math::{Quat, Vec3, cos, sin};

use super::{Joint, JointKind};
use crate::convert::Pose;
use crate::state::Physics;

/// The size of the marks, in metres.
const SIZE: f32 = 0.3;
const ARC_SEGMENTS: u8 = 16;
const SPRING_CORNERS: u8 = 16;

/// Draws each joint that acts: its anchors and axis in yellow, its limits in green, and a gap
/// between anchors that should coincide in red.
pub(super) fn draw_joints(physics: Sim<Res<Physics>>, mut lines: ResMut<DebugLines>) {
    for (joint, frames) in physics.simulation.joint_frames() {
        draw(&mut lines, joint, frames);
    }
}

fn draw(lines: &mut DebugLines, joint: &Joint, [to, from]: [Pose; 2]) {
    // A frame's X is the joint's axis.
    let (axis, own_axis) = (to.rotation * Vec3::X, from.rotation * Vec3::X);
    for frame in [to, from] {
        for arm in Vec3::AXES.map(|arm| frame.rotation * arm * 0.15 * SIZE) {
            lines.line(frame.position - arm, frame.position + arm, Color::YELLOW);
        }
    }
    match joint.kind {
        JointKind::Rope { .. } => return lines.line(to.position, from.position, Color::YELLOW),
        JointKind::Spring { .. } => return zigzag(lines, to.position, from.position),
        JointKind::Slider => {
            let [least, greatest] = joint.limits.unwrap_or([-SIZE, SIZE]);
            let ends = [least, greatest].map(|offset| to.position + axis * offset);
            lines.path([ends[0], from.position, ends[1]], Color::YELLOW);
            if joint.limits.is_some() {
                ends.into_iter().for_each(|end| lines.circle(end, axis, 0.3 * SIZE, Color::GREEN));
            }
            return;
        }
        JointKind::Fixed => {}
        JointKind::Hinge => {
            lines.line(to.position - axis * SIZE, to.position + axis * SIZE, Color::YELLOW);
        }
        JointKind::Ball { swing } => {
            lines.line(from.position, from.position + own_axis * SIZE, Color::YELLOW);
            if let Some(swing) = swing {
                let (center, radius) = (to.position + axis * SIZE * cos(swing), SIZE * sin(swing));
                lines.circle(center, axis, radius, Color::GREEN);
                for side in [Vec3::Y, Vec3::Z].map(|side| to.rotation * side * radius) {
                    lines.path([center - side, to.position, center + side], Color::GREEN);
                }
            }
        }
    }
    lines.line(to.position, from.position, Color::RED);
    if let Some([least, greatest]) = joint.limits {
        let rim = (0..=ARC_SEGMENTS).map(|corner| {
            let angle = least + (greatest - least) * f32::from(corner) / f32::from(ARC_SEGMENTS);
            to.position + to.rotation * Quat::from_rotation_x(angle) * Vec3::Y * SIZE
        });
        lines.path([to.position].into_iter().chain(rim).chain([to.position]), Color::GREEN);
        lines.line(from.position, from.position + from.rotation * Vec3::Y * SIZE, Color::YELLOW);
    }
}

fn zigzag(lines: &mut DebugLines, start: Vec3, end: Vec3) {
    let side = (end - start).normalize_or(Vec3::Y).any_orthonormal_vector() * 0.2 * SIZE;
    let corners = (1..SPRING_CORNERS).map(|corner| {
        let middle = start.lerp(end, f32::from(corner) / f32::from(SPRING_CORNERS));
        if corner % 2 == 0 { middle + side } else { middle - side }
    });
    lines.path([start].into_iter().chain(corners).chain([end]), Color::YELLOW);
}
