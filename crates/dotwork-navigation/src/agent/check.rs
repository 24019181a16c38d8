//! Checks of an agent's values. They run in every step, so a fault is put into words only later.

use dotwork_math::Vec3;

use super::{Agent, AgentFocus, Goal};

/// The bound on positions, which is that of meshes, and on speeds and the like.
const MAX_VALUE: f32 = 1e6;
/// The bounds on an agent's radius and height.
const MIN_SIZE: f32 = 1e-3;
const MAX_SIZE: f32 = 1e3;

/// A value that is out of its range.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fault {
    what: &'static str,
    value: f32,
    min: f32,
    max: f32,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { what, value, min, max } = self;
        write!(f, "{what} is {value}, but must be from {min} to {max}")
    }
}

#[inline(always)]
fn number(what: &'static str, value: f32, min: f32, max: f32) -> Result<(), Fault> {
    if value >= min && value <= max { Ok(()) } else { Err(Fault { what, value, min, max }) }
}

#[inline(always)]
pub(super) fn point(what: &'static str, point: Vec3) -> Result<(), Fault> {
    number(what, point.x, -MAX_VALUE, MAX_VALUE)?;
    number(what, point.y, -MAX_VALUE, MAX_VALUE)?;
    number(what, point.z, -MAX_VALUE, MAX_VALUE)
}

#[inline(always)]
pub(super) fn agent(agent: &Agent) -> Result<(), Fault> {
    number("`Agent.speed`", agent.speed, 0.0, MAX_VALUE)?;
    number("`Agent.acceleration`", agent.acceleration, MIN_SIZE, MAX_VALUE)?;
    number("`Agent.turn_speed`", agent.turn_speed, 0.0, MAX_VALUE)?;
    number("`Agent.radius`", agent.radius, MIN_SIZE, MAX_SIZE)?;
    number("`Agent.height`", agent.height, MIN_SIZE, MAX_SIZE)?;
    number("`Agent.base_offset`", agent.base_offset, -MAX_SIZE, MAX_SIZE)?;
    number("`Agent.stop_distance`", agent.stop_distance, 0.0, MAX_VALUE)?;
    match agent.goal {
        Goal::Point(goal) => point("a coordinate of `Agent.goal`", goal),
        Goal::None | Goal::Entity(_) => Ok(()),
    }
}

pub(super) fn focus(focus: &AgentFocus) -> Result<(), Fault> {
    number("`AgentFocus.radius`", focus.radius, 0.0, MAX_VALUE)
}
