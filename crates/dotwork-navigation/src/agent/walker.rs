//! What the avoidance takes from an agent, and what it gives back.

use dotwork_math::{Vec2, Vec3Swizzles, floor_to_i32, min};
use dotwork_spatial::SpatialItem;

use super::{Agent, AgentState, AgentStatus};

/// How far an agent sees: a multiple of its radius, and the way that it goes in some seconds.
const NEAR_SIGHT: f32 = 1.5;
const SIGHT_SECONDS: f32 = 0.26;
/// The side of the squares whose agents take their turns together, so that their batches are full.
const TURN_SQUARE: f32 = 16.0;

/// What the avoidance knows of an agent, besides the position and radius that the index holds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Walker {
    /// The heights of its feet and of its head.
    pub bottom: f32,
    pub top: f32,
    pub layers: u32,
    /// How hard it is to push.
    pub weight: f32,
    /// The velocity at which it tries to walk, and the one that it really has.
    pub walk: Vec2,
    pub velocity: Vec2,
    pub heading: Vec2,
    pub pace: f32,
    pub speed: f32,
    pub acceleration: f32,
    pub impatience: f32,
    pub keep_right: f32,
    pub remaining: f32,
    pub end: Vec2,
    pub is_settled: bool,
    pub is_queued: bool,
    /// The steps that its new velocity has to last, or 0 if it gets none in this step.
    pub steps: u8,
}

impl Walker {
    /// The gap beyond which it ignores others. One that is slow, as in a dense crowd, needs to see little.
    #[inline(always)]
    pub fn sight(&self, radius: f32) -> f32 {
        let speed = self.walk.x.abs() + self.walk.y.abs();
        min(NEAR_SIGHT * radius + SIGHT_SECONDS * speed, 10.0 * radius)
    }
}

/// An agent's new velocities, and what else it has learnt from its neighbours.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reaction {
    pub walk: Vec2,
    pub push: Vec2,
    pub keep_right: f32,
    pub crowding: f32,
    pub is_queued: bool,
}

/// Whether the agent looks at its neighbours in this step.
#[inline(always)]
pub(super) fn is_turn(state: &AgentState, step: u32) -> bool {
    let square = |coordinate: f32| floor_to_i32(coordinate / TURN_SQUARE) as u32;
    let position = state.point.position();
    state.skipped == 0
        || step.wrapping_add(square(position.x)).wrapping_add(square(position.z).wrapping_mul(3))
            & u32::from(state.skipped)
            == 0
}

/// What the others know of an agent. They ignore one that is on a link.
#[inline(always)]
pub(super) fn item(
    agent: &Agent,
    state: &AgentState,
    step: u32,
) -> Option<SpatialItem<Vec2, Walker>> {
    if state.status == AgentStatus::Invalid || !state.link.is_null() {
        return None;
    }
    let (position, is_fixed) =
        (state.point.position(), agent.speed == 0.0 || state.status == AgentStatus::OffMesh);
    let firmness = if state.pace > 0.0 { 1.0 } else { 0.5 };
    let walker = Walker {
        bottom: position.y,
        top: position.y + agent.height,
        layers: agent.layers,
        weight: if is_fixed { 1e9 } else { agent.radius * agent.radius * firmness },
        walk: state.walk,
        velocity: state.velocity.xz(),
        heading: state.heading,
        pace: min(state.pace, agent.speed),
        speed: agent.speed,
        acceleration: agent.acceleration,
        impatience: state.impatience,
        keep_right: state.keep_right,
        remaining: state.remaining,
        end: state.end.xz(),
        is_settled: state.is_settled,
        is_queued: state.is_queued,
        steps: if is_turn(state, step) && !is_fixed { state.skipped.saturating_add(1) } else { 0 },
    };
    Some(SpatialItem::new(position.xz(), walker).with_radius(agent.radius))
}
