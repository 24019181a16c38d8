//! Turning an agent's flow field or path into a heading, and deciding when it has arrived.

use dotwork_ecs::{EnabledMut, Entity, Mut};
use dotwork_math::{Random, Vec2, Vec3, Vec3Swizzles, max, min};

use super::{Agent, AgentState, AgentStatus, check};
use crate::route::{Flow, NavGraph, Navigation, Path, PathRequest, PathStatus};

/// An agent whose progress is below this is held up.
const HELD_UP: f32 = 0.25;
/// The steps between two checks that an agent which is held up can still see its next corner.
const LOST_PERIOD: u32 = 64;
/// The crowding from which an agent goes wide round corners.
const CROWDED: f32 = 0.15;
/// How much farther out than its disc an agent with no patience left may join a crowd.
const WALLED_IN: f32 = 2.0;
/// The widest that an agent in a crowd goes round a corner, in units of its radius.
const WIDEST_TURN: f32 = 18.0;

/// An agent's goal, as found in the world.
#[derive(Default)]
pub(super) struct Target<'a> {
    /// The field that leads there, if there is one that keeps out of the agent's excluded areas.
    pub flow: Option<Flow<'a>>,
    /// The distance at which the agent touches it.
    pub gap: f32,
}

/// The next part of a route, whether that is a field or a path.
struct Leg {
    corner: Vec3,
    /// The direction to `corner`.
    heading: Vec2,
    /// 1 if the route turns left round `corner`, -1 if it turns right, and otherwise 0.
    turn: f32,
    /// The link that starts at `corner`, with its far end.
    link: Option<(Entity, Vec3)>,
    is_last: bool,
    remaining: f32,
    end: Vec3,
    is_reachable: bool,
}

/// An agent whose turn it is to look at its route.
pub(super) struct Follower<'a, 'q> {
    pub entity: Entity,
    pub agent: &'a Agent,
    pub state: &'a mut AgentState,
    pub request: Mut<'q, PathRequest>,
    pub is_waiting: EnabledMut<'q, PathRequest>,
    pub path: &'a Path,
    pub dt: f32,
    /// The seconds until its next turn.
    pub lookahead: f32,
    /// A number that rises by one in each step.
    pub turn: u32,
}

impl Follower<'_, '_> {
    /// Sets the agent's heading, pace and status. `find_goal` is called only if it needs a path.
    pub fn follow(
        mut self,
        navigation: &Navigation,
        target: Option<Target<'_>>,
        find_goal: impl FnOnce() -> Option<Vec3>,
    ) {
        let (agent, at) = (self.agent, self.state.point);
        self.state.is_urgent = false;
        let graph = navigation.graph(agent.radius, agent.height);
        let Some((graph, point)) =
            graph.map(|graph| graph.excluding(agent.excluded)).and_then(|graph| {
                let nearest = || graph.nearest(at.position(), agent.height + 4.0 * agent.radius);
                Some((graph, graph.locate(at).or_else(nearest)?))
            })
        else {
            return self.give_up(AgentStatus::OffMesh);
        };
        self.state.point = point;
        let Some(target) = target else { return self.give_up(AgentStatus::Idle) };

        // A field for another size of agent could lead this one to a gap that it does not fit.
        let flow = target.flow.filter(|flow| flow.graph().size() == graph.size());
        let leg = if let Some(sample) = flow.and_then(|flow| flow.sample(point)) {
            self.drop_path();
            Leg {
                corner: sample.corner,
                heading: sample.direction,
                turn: sample.turn,
                link: sample.link.map(|link| (link.entity, link.end)),
                is_last: sample.is_last,
                remaining: sample.distance,
                end: sample.end,
                is_reachable: sample.is_reachable,
            }
        } else {
            let goal = find_goal();
            let Some(goal) = goal.filter(|&goal| check::point("", goal).is_ok()) else {
                return self.give_up(AgentStatus::Idle);
            };
            let Some(leg) = self.leg_of_path(graph, goal) else {
                return self.state.stand(AgentStatus::Waiting);
            };
            leg
        };
        self.take(graph, &leg, agent.stop_distance + target.gap);
    }

    fn give_up(&mut self, status: AgentStatus) {
        self.drop_path();
        self.state.stand(status);
    }

    fn drop_path(&mut self) {
        if self.state.is_asking {
            self.is_waiting.set(false);
        }
        (self.state.is_asking, self.state.waypoint) = (false, 0);
    }

    fn ask(&mut self, from: Vec3, goal: Vec3) {
        let filter = self.agent.filter();
        if self.state.is_asking && self.request.filter() == filter {
            self.request.set_ends(from, goal);
        } else {
            *self.request = PathRequest::new(from, goal).with_filter(filter);
        }
        self.is_waiting.set(true);
        self.state.is_asking = true;
    }

    /// Asks for a path if it needs one, and meanwhile goes on along the old one if it was moving.
    fn leg_of_path(&mut self, graph: NavGraph<'_>, goal: Vec3) -> Option<Leg> {
        let (agent, position) = (self.agent, self.state.point.position());
        if self.state.is_asking && !self.is_waiting.get() {
            (self.state.is_asking, self.state.waypoint) = (false, 1);
        }
        let leg = (self.state.waypoint > 0).then(|| self.advance(graph, goal));
        let is_good = leg.as_ref().is_some_and(|leg| {
            let has_goal_moved =
                goal.distance(self.request.to()) > 0.25 * agent.radius + 0.1 * leg.remaining;
            let is_outdated = self.path.is_stale() || self.request.filter() != agent.filter();
            !(has_goal_moved || is_outdated || self.is_lost(graph, leg))
        });
        if !is_good || self.state.is_asking {
            self.ask(position, goal);
        }
        leg.filter(|_| !(self.state.is_asking && self.state.is_settled))
    }

    /// Goes past the waypoints that the agent has rounded.
    fn advance(&mut self, graph: NavGraph<'_>, goal: Vec3) -> Leg {
        let (point, radius, waypoints) =
            (self.state.point, self.agent.radius, self.path.waypoints());
        let (position, is_reachable) =
            (point.position(), self.path.status() == PathStatus::Complete);
        let here = position.xz();
        // A link may start at the very first waypoint.
        let mut next = self.state.waypoint as usize - 1;
        while let Some([corner, after, ..]) = waypoints
            .get(next..)
            .filter(|_| waypoints.get(next).is_some_and(|it| it.link.is_none()))
        {
            if next > 0 {
                let (offset, before) =
                    (corner.position.xz() - here, waypoints[next - 1].position.xz());
                let distance = offset.length();
                let is_past = offset.dot(corner.position.xz() - before) < 0.0;
                let onward = (after.position.xz() - here).clamp_length_max(distance + 2.0 * radius);
                let can_go_on = || {
                    (is_past || distance < 2.0 * radius)
                        && graph.ray(point, here + onward).is_none()
                };
                if distance > 0.05 * radius && !can_go_on() {
                    break;
                }
            }
            next += 1;
        }
        self.state.waypoint = next as u32 + 1;

        let rest = waypoints.get(next..).unwrap_or_default();
        let mut end = self.path.end().unwrap_or(position);
        if is_reachable && !self.state.is_asking {
            // The path is not worth finding again for a small move of the goal.
            end += (goal - self.request.to()).with_y(0.0);
        }
        let corner = if rest.len() > 1 { rest[0].position } else { end };
        let legs = rest.windows(2).map(|leg| leg[0].position.distance(leg[1].position));
        let heading = (corner.xz() - here).normalize_or_zero();
        let after = rest.get(1).map(|after| after.position);
        let link = rest.first().and_then(|corner| corner.link).zip(after);
        let bend = after
            .filter(|_| link.is_none())
            .map_or(0.0, |after| heading.perp_dot((after - corner).xz()));
        Leg {
            corner,
            heading,
            turn: f32::from(i8::from(bend < 0.0) - i8::from(bend > 0.0)),
            link: link.filter(|_| !self.path.is_stale()),
            is_last: rest.len() <= 1,
            remaining: here.distance(corner.xz()) + legs.sum::<f32>(),
            end,
            is_reachable,
        }
    }

    /// Whether the crowd has carried the agent behind a wall, or to another floor.
    fn is_lost(&self, graph: NavGraph<'_>, leg: &Leg) -> bool {
        let (point, radius) = (self.state.point, self.agent.radius);
        let offset = leg.corner - point.position();
        let distance = offset.xz().length();
        let is_checked = self.state.progress < HELD_UP
            && !self.state.is_settled
            && self.turn.is_multiple_of(LOST_PERIOD);
        let is_hidden = || {
            graph
                .ray(point, leg.corner.xz())
                .is_some_and(|hit| hit.distance < distance - 0.2 * radius)
        };
        offset.y.abs() > self.agent.height + 2.0 * distance || is_checked && is_hidden()
    }

    /// Settles, starts on a link, or heads along the leg.
    fn take(&mut self, graph: NavGraph<'_>, leg: &Leg, stop_distance: f32) {
        let (agent, radius, position) =
            (self.agent, self.agent.radius, self.state.point.position());
        let distance = position.xz().distance(leg.corner.xz());
        // A field's distance is a cost, which a cheap link can make less than the straight line.
        let straight = position.xz().distance(leg.end.xz());
        let remaining = if leg.is_last { distance } else { max(leg.remaining, straight) };
        let beyond = remaining - if leg.is_reachable { stop_distance } else { 0.0 };
        let state = &mut *self.state;
        let is_there = beyond <= 0.02 * radius;
        // One that is stuck outside the disc of the crowd takes that to be walled in.
        let disc = (state.gathering + 6.0 * radius) * (1.0 + WALLED_IN * state.impatience);
        let is_in_crowd = state.is_settled
            || state.impatience == 1.0
            || position.distance(leg.end) - stop_distance < disc;
        let is_near_enough = beyond < 3.0 * radius || state.is_queued && is_in_crowd;
        let has_end_moved = state.end.distance(leg.end) > 0.5 * radius + 0.05 * beyond;
        let is_settled = !state.is_asking
            && (is_there
                || is_near_enough
                    && if state.is_settled { !has_end_moved } else { state.progress < HELD_UP });
        if !state.is_settled || !is_settled || is_there {
            state.end = leg.end;
        }
        if !is_settled && (state.is_settled || !state.has_route()) {
            state.progress = 1.0;
        }
        (state.is_settled, state.remaining, state.corner) =
            (is_settled, max(leg.remaining, straight), leg.corner);
        state.status = match (leg.is_reachable, is_settled) {
            (true, true) => AgentStatus::Arrived,
            (true, false) => AgentStatus::Moving,
            (false, _) => AgentStatus::Unreachable,
        };
        if is_settled || is_there {
            (state.heading, state.pace, state.impatience) = (Vec2::ZERO, 0.0, 0.0);
            return;
        }

        if let Some((link, end)) =
            leg.link.filter(|_| distance <= max(radius, 2.0 * agent.speed * self.dt))
        {
            (state.link, state.corner, state.pace) = (link, end, agent.speed);
            state.heading = (end - position).xz().normalize_or_zero();
            state.waypoint += u32::from(state.waypoint > 0);
            if state.is_asking {
                self.ask(end, self.request.to());
            }
            return;
        }
        // It slows down in time to stop, with half of its acceleration to spare.
        let stoppable = min(
            (agent.acceleration * beyond).sqrt(),
            (beyond + radius * 0.2) / max(0.25, 2.0 * self.dt),
        );
        state.pace = min(agent.speed, stoppable);
        let stride = 2.0 * agent.speed * self.lookahead;
        state.is_urgent = beyond < stride || leg.link.is_some() && distance < stride + radius;
        self.state.heading = self.round_corner(graph, leg, distance);
    }

    /// A heading that passes the corner at a distance, if the agent is in a crowd. Otherwise the whole
    /// stream would squeeze through the one point.
    fn round_corner(&self, graph: NavGraph<'_>, leg: &Leg, distance: f32) -> Vec2 {
        let (state, radius) = (&*self.state, self.agent.radius);
        let crowding = state.crowding;
        if crowding < CROWDED || leg.turn == 0.0 {
            return leg.heading;
        }
        let room = WIDEST_TURN * radius * crowding * Random::new(0, self.entity, 0).f32();
        let aside = leg.heading.perp() * leg.turn * min(room / (distance + radius), 1.0);
        let heading = (leg.heading + aside).normalize_or_zero();
        let probe = state.point.position().xz() + heading * 4.0 * radius;
        if graph.ray(state.point, probe).is_none() { heading } else { leg.heading }
    }
}
