//! The debug view `agents`.

use dotwork_ecs::{Query, ResMut, Sim};
use dotwork_graphics::{Color, DebugLines};
use dotwork_math::{Vec3, sin_cos};

use super::{Agent, AgentState, AgentStatus};
use crate::route::Path;

/// How far above the ground the lines are drawn, so that it does not hide them.
const LIFT: Vec3 = Vec3::new(0.0, 0.05, 0.0);
/// The sides of an agent's outline. There are few, since a crowd has many agents.
const SIDES: u8 = 8;

/// Draws each agent's outline in the colour of its status, its velocity, and the rest of its path.
pub(super) fn draw_agents(
    agents: Sim<Query<(&Agent, &AgentState, &Path)>>,
    mut lines: ResMut<DebugLines>,
) {
    let outline = Vec::from_iter((0..=SIDES).map(|side| {
        let (sin, cos) = sin_cos(std::f32::consts::TAU * f32::from(side) / f32::from(SIDES));
        Vec3::new(cos, 0.0, sin)
    }));
    for (agent, state, path) in agents.iter() {
        let color = match state.status {
            AgentStatus::Idle => Color::WHITE,
            AgentStatus::Waiting => Color::YELLOW,
            AgentStatus::Moving => Color::rgb(0.0, 0.8, 1.0),
            AgentStatus::Arrived => Color::GREEN,
            AgentStatus::Unreachable => Color::RED,
            AgentStatus::OffMesh => Color::rgb(1.0, 0.0, 1.0),
            AgentStatus::Invalid => continue,
        };
        let feet = state.point.position() + LIFT;
        lines.path(outline.iter().map(|&corner| feet + corner * agent.radius), color);
        if state.velocity != Vec3::ZERO {
            lines.line(feet, feet + state.velocity * 0.5, color);
        }
        if state.waypoint > 0 && !state.is_settled {
            let rest = path.waypoints().iter().skip(state.waypoint as usize - 1);
            lines.path(
                [feet].into_iter().chain(rest.map(|waypoint| waypoint.position + LIFT)),
                color,
            );
        }
    }
}
