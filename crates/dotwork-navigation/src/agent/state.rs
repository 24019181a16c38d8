//! What an agent remembers from step to step, and what it reports.

use dotwork_describe::Describe;
use dotwork_ecs::{Component, Entity, Event};
use dotwork_math::{Vec2, Vec3};

use crate::route::NavPoint;

/// How an [`Agent`](crate::Agent) is getting on. Each agent has one, which only the library writes.
///
/// It describes the last fixed step, so after a new goal is set it is out of date until the next.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct AgentState {
    /// Where its feet are.
    pub(super) point: NavPoint,
    /// How it really moved in the last step, in metres a second.
    pub(super) velocity: Vec3,
    /// The velocity at which it walks, before walls and pushes.
    pub(super) walk: Vec2,
    /// The velocity at which the agents that overlap it move it.
    pub(super) push: Vec2,
    /// The direction of its route, of length one, or zero if it is to stand.
    pub(super) heading: Vec2,
    /// The speed at which it would go if it were alone.
    pub(super) pace: f32,
    /// What is left of its route.
    pub(super) remaining: f32,
    /// The point that it heads for: the next corner, or the far end of the link that it is on.
    pub(super) corner: Vec3,
    /// Where its route ends.
    pub(super) end: Vec3,
    /// Its recent speed along its route, as a fraction of its pace.
    pub(super) progress: f32,
    /// Rises from 0 to 1 while it gets nowhere. The higher it is, the closer it squeezes past others.
    pub(super) impatience: f32,
    /// From 0 to 1: how much oncoming traffic it, or those ahead of it, have met.
    pub(super) keep_right: f32,
    /// From 0 to 1: how dense the crowd around it has lately been.
    pub(super) crowding: f32,
    /// The radius of the crowd that it is queued behind.
    pub(super) gathering: f32,
    /// A hash of the goal and the settings that its route is for, by which a change is noticed.
    pub(super) orders: u32,
    /// The waypoint of its path that it heads for, counted from 1, or 0 if it has no path.
    pub(super) waypoint: u32,
    /// The link that it is on, or null.
    pub(super) link: Entity,
    pub(super) status: AgentStatus,
    /// How many steps to skip between two looks at its neighbours: 0, 1, 3 or 7.
    pub(super) skipped: u8,
    /// Whether it looks at its route in the next step, even if that is not its turn.
    pub(super) is_urgent: bool,
    /// Whether it has asked for a path, and not yet taken the answer.
    pub(super) is_asking: bool,
    /// Whether the event of its present goal and status has been sent.
    pub(super) is_reported: bool,
    /// Whether it has stopped at the end of its route, or in the crowd there.
    pub(super) is_settled: bool,
    /// Whether it touches an agent that has settled nearer to the same place.
    pub(super) is_queued: bool,
}

impl AgentState {
    /// What it is doing.
    pub fn status(&self) -> AgentStatus {
        self.status
    }

    /// Whether its status is [`AgentStatus::Arrived`].
    pub fn has_arrived(&self) -> bool {
        self.status == AgentStatus::Arrived
    }

    /// How it moved in the last step, in metres a second.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Where its route ends: at the goal, or at the nearest point that it can reach.
    pub fn destination(&self) -> Option<Vec3> {
        self.has_route().then_some(self.end)
    }

    /// About how far it still has to go. On a flow field, each metre counts as much as its area costs.
    pub fn remaining_distance(&self) -> Option<f32> {
        self.has_route().then_some(self.remaining)
    }

    /// The [`NavLink`](crate::NavLink) that it is crossing.
    pub fn link(&self) -> Option<Entity> {
        (!self.link.is_null()).then_some(self.link)
    }

    #[inline(always)]
    pub(super) fn has_route(&self) -> bool {
        matches!(self.status, AgentStatus::Moving | AgentStatus::Arrived | AgentStatus::Unreachable)
    }

    /// Makes it come to a stop, with no route.
    pub(super) fn stand(&mut self, status: AgentStatus) {
        (self.status, self.heading, self.pace) = (status, Vec2::ZERO, 0.0);
        (self.waypoint, self.is_settled, self.impatience) = (0, false, 0.0);
    }
}

/// What an agent is doing.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AgentStatus {
    /// It has no goal or no speed, or its goal is an entity that is gone or has no transform.
    #[default]
    Idle,
    /// It is waiting for its first path to this goal.
    Waiting,
    /// It is on its way.
    Moving,
    /// It has stopped at its goal, or against the crowd that has.
    Arrived,
    /// No route leads to its goal. It goes to the nearest point, and on from there if a way opens.
    Unreachable,
    /// There is no mesh near it. It stays where it is until there is.
    OffMesh,
    /// It has a bad value, which was reported. It stays where it is until that is fixed.
    Invalid,
}

/// The event of an agent's status becoming [`AgentStatus::Arrived`].
#[derive(Event, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentArrived {
    /// The agent.
    pub agent: Entity,
}

/// The event of an agent's status becoming [`AgentStatus::Unreachable`].
#[derive(Event, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GoalUnreachable {
    /// The agent.
    pub agent: Entity,
    /// The point that it goes to instead.
    pub nearest: Vec3,
}
