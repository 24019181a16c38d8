//! How an agent reacts to its neighbours.
//!
//! Each neighbour adds to five things, and the agent's new velocity follows from their totals:
//!
//! - *Sidestepping.* If the two would collide on their present courses, the agent gains the sideways
//!   velocity that clears the other in time.
//! - *Braking.* It goes no faster than one that it follows. Without this, the back of a queue would
//!   crush the front.
//! - *Keeping right.* Oncoming agents make it bear right, and it passes that on to those behind it. So
//!   opposing streams form lanes.
//! - *Separation.* Two that overlap are pushed apart, and the smaller or the resting one gives more.
//!   Those that have been stuck for seconds accept some overlap, so that no jam lasts.
//! - *Queueing.* It notes whether it touches one that has settled nearer to the same place.
//!
//! Eight agents are worked on at once, one in each vector lane, and meet their neighbours one at a
//! time. No sum crosses lanes, so the bits are the same at any SIMD level.

use dotwork_math::{Vec2, clamp, max, min, simd};

use super::walker::{Reaction, Walker};

/// How many agents are worked on at once.
pub(super) const LANES: usize = 8;

/// The room that an agent leaves in passing, as a multiple of the sum of the two radii.
const PASSING_ROOM: f32 = 1.2;
/// How far to its left an agent takes an oncoming one to be, in the same unit. It breaks ties.
const PASSING_BIAS: f32 = 0.3;
/// The seconds that are added to the time left for a sidestep, which keeps it gentle.
const SIDESTEP_SECONDS: f32 = 0.15;
/// How many neighbours in front, besides the first, make a dense crowd.
const DENSE: f32 = 1.5;
/// How much each further neighbour in front weakens a sidestep.
const CROWD_DAMPING: f32 = 0.7;
/// How much an overlap of one radius weakens all sideways steering.
const CRUSH_DAMPING: f32 = 0.25;
/// The fraction of an overlap that a moving agent tries to walk out of in one update, besides being pushed.
const RECOIL: f32 = 0.65;
/// The seconds in which a follower closes the gap to its leader.
const HEADWAY_SECONDS: f32 = 0.05;
/// The fraction of its pace at which an agent presses on against those that do not go before it.
const PRESSING: f32 = 0.6;
/// The fraction of its pace that an agent keeps even in a queue, so that no ring of agents waits for ever.
const CREEP: f32 = 0.08;
/// The sideways speed of an agent that keeps right, as a fraction of its pace.
const KEEP_RIGHT: f32 = 0.5;
/// How much of its urge to keep right an agent passes on to one that follows it.
const KEEP_RIGHT_PASSED_ON: f32 = 0.72;
/// The seconds in which that urge comes and goes.
const KEEP_RIGHT_SECONDS: f32 = 0.5;
/// The overlap that two wholly impatient agents accept, as a fraction of the sum of their radii.
const SQUEEZE: f32 = 0.8;
/// The overlap that is always accepted, in the same unit, so that a crowd comes to rest.
const SLOP: f32 = 0.02;
/// The fraction of an overlap that one update undoes. More would overshoot in a packed crowd.
const SEPARATION: f32 = 0.55;
/// The seconds in which an agent takes on a new velocity, if its acceleration allows.
const RESPONSE_SECONDS: f32 = 0.1;
/// A push of less than this fraction of its radius does not move an agent, so that a crowd comes to rest.
pub(super) const FRICTION: f32 = 0.004;
/// Keeps a division finite.
const TINY: f32 = 1e-6;

type Lanes<T = f32> = [T; LANES];

/// A vector in each lane.
#[derive(Default)]
struct Lanes2 {
    x: Lanes,
    y: Lanes,
}

impl Lanes2 {
    #[inline(always)]
    fn get(&self, lane: usize) -> Vec2 {
        Vec2 { x: self.x[lane], y: self.y[lane] }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, value: Vec2) {
        (self.x[lane], self.y[lane]) = (value.x, value.y);
    }
}

/// Up to eight agents, with the totals of what their neighbours do to them. An unused lane has no layers.
#[derive(Default)]
pub(super) struct Batch {
    position: Lanes2,
    radius: Lanes,
    bottom: Lanes,
    top: Lanes,
    layers: Lanes<u32>,
    weight: Lanes,
    heading: Lanes2,
    pace: Lanes,
    impatience: Lanes,
    remaining: Lanes,
    end: Lanes2,
    /// The gap within which it counts as queued behind a settled agent.
    queue_gap: Lanes,
    /// The inverses of its sight, and of the seconds in which it closes a gap.
    per_sight: Lanes,
    per_headway: Lanes,

    sidestep: Lanes2,
    speed_limit: Lanes,
    /// About how many are near and in front of it, and how many of those are oncoming.
    in_front: Lanes,
    oncoming: Lanes,
    keep_right: Lanes,
    push: Lanes2,
    /// The sum of its overlaps, including the one with itself.
    overlap: Lanes,
    queued: Lanes<u32>,
    /// Whether any of them wants to move. If none does, they only need separating.
    is_walking: bool,
}

/// How one neighbour lies from each agent of a batch.
#[derive(Default)]
struct Meeting {
    offset: Lanes2,
    /// It is huge where the two ignore each other.
    distance: Lanes,
    /// The distance below which they push each other apart.
    reach: Lanes,
    /// The dot product of their headings.
    alignment: Lanes,
}

#[simd]
impl Batch {
    /// Puts an agent into a lane of a new batch.
    pub fn set(&mut self, lane: usize, position: Vec2, radius: f32, agent: &Walker, dt: f32) {
        self.position.set(lane, position);
        self.heading.set(lane, agent.heading);
        self.end.set(lane, agent.end);
        (self.radius[lane], self.per_sight[lane]) = (radius, 1.0 / agent.sight(radius));
        self.per_headway[lane] = 1.0 / (HEADWAY_SECONDS + dt * f32::from(agent.steps));
        (self.bottom[lane], self.top[lane]) = (agent.bottom, agent.top);
        (self.layers[lane], self.weight[lane]) = (agent.layers, agent.weight);
        (self.pace[lane], self.speed_limit[lane]) = (agent.pace, agent.pace);
        (self.impatience[lane], self.remaining[lane]) = (agent.impatience, agent.remaining);
        self.is_walking |= agent.pace > 0.0;
        // It takes a wider gap to wake an agent than to settle it.
        self.queue_gap[lane] = radius * if agent.is_settled { 1.4 } else { 0.4 };
    }

    /// Adds what one neighbour does to each agent. An agent that meets itself only gains `overlap`.
    pub fn meet(&mut self, position: Vec2, radius: f32, other: &Walker) {
        let meeting = self.separate(position, radius, other);
        if self.is_walking {
            self.steer(&meeting, radius, other);
        }
        if other.is_settled {
            self.queue(&meeting, radius, other);
        }
    }

    fn separate(&mut self, position: Vec2, radius: f32, other: &Walker) -> Meeting {
        let mut meeting = Meeting::default();
        for lane in 0..LANES {
            let offset = position - self.position.get(lane);
            let matters = (self.layers[lane] & other.layers != 0)
                & (self.bottom[lane] < other.top)
                & (self.top[lane] > other.bottom);
            let distance = offset.length() + if matters { TINY } else { 1e9 };

            // Two that go the same way squeeze little, or a queue would collapse.
            let alignment = self.heading.get(lane).dot(other.heading);
            let squeeze = clamp(SQUEEZE - alignment, 0.1, SQUEEZE);
            let impatience = max(self.impatience[lane], other.impatience);
            let reach = (self.radius[lane] + radius) * (1.0 - SLOP - impatience * squeeze);

            let overlap = max(reach - distance, 0.0);
            let share = other.weight / ((self.weight[lane] + other.weight) * distance);
            self.push.set(lane, self.push.get(lane) - offset * (overlap * share));
            self.overlap[lane] += overlap;

            meeting.offset.set(lane, offset);
            (meeting.distance[lane], meeting.reach[lane]) = (distance, reach);
            meeting.alignment[lane] = alignment;
        }
        meeting
    }

    fn steer(&mut self, meeting: &Meeting, radius: f32, other: &Walker) {
        for lane in 0..LANES {
            let (offset, heading) = (meeting.offset.get(lane), self.heading.get(lane));
            let (distance, reach) = (meeting.distance[lane], meeting.reach[lane]);
            let (alignment, radii) = (meeting.alignment[lane], self.radius[lane] + radius);
            let (ahead, aside) = (heading.dot(offset), heading.perp_dot(offset));
            let against = max(-alignment, 0.0);
            // A neighbour fades in over the outer half of the agent's sight, and only if it is in front.
            let nearness = fraction(2.0 - 2.0 * (distance - radii) * self.per_sight[lane]);
            let nearness = if ahead > 0.0 { nearness } else { 0.0 };

            // The course is the one that the agent wants and not the one that it has, so a sidestep
            // does not undo its own cause.
            let course = heading * self.pace[lane] - other.velocity;
            let closing = course.length() + TINY;
            let course = course * (1.0 / closing);
            let along = course.dot(offset);
            let miss = course.perp_dot(offset) - radii * (0.01 + PASSING_BIAS * against);
            let shortfall = max(reach * PASSING_ROOM - miss.abs(), 0.0);
            let urgency = closing / (max(along - reach, 0.0) + SIDESTEP_SECONDS * closing);
            let sidestep = if along > 0.0 { shortfall * urgency * nearness } else { 0.0 };
            let sidestep = course.perp() * if miss > 0.0 { -sidestep } else { sidestep };
            self.sidestep.set(lane, self.sidestep.get(lane) + sidestep);

            self.in_front[lane] += nearness;
            self.oncoming[lane] += if aside < radii { against * nearness } else { 0.0 };
            let passed_on = other.keep_right * alignment * nearness;
            self.keep_right[lane] = max(self.keep_right[lane], passed_on);

            // Of two that go the same way, the one that is in front along their mean heading leads.
            let leads = (alignment > 0.0) & (ahead + other.heading.dot(offset) > 0.0);
            let limit = max(other.velocity.dot(heading), 0.0)
                + max(distance - reach, 0.0) * self.per_headway[lane]
                + if leads { 0.0 } else { PRESSING * self.pace[lane] };
            let is_in_the_way = (nearness > 0.0) & (aside.abs() < 0.9 * reach);
            let limit = if is_in_the_way { limit } else { f32::MAX };
            self.speed_limit[lane] = min(self.speed_limit[lane], limit);
        }
    }

    fn queue(&mut self, meeting: &Meeting, radius: f32, other: &Walker) {
        for lane in 0..LANES {
            let (radii, remaining) = (self.radius[lane] + radius, self.remaining[lane]);
            // The farther from its goal an agent is, the less exactly the two goals have to agree.
            let tolerance = radii + 0.5 * remaining;
            let is_same_place =
                self.end.get(lane).distance_squared(other.end) < tolerance * tolerance;
            // One that is much nearer by its route is on the other side of a thin wall.
            let is_just_ahead =
                (other.remaining < remaining) & (remaining < 1.5 * other.remaining + 4.0 * radii);
            self.queued[lane] |= u32::from(
                (meeting.distance[lane] - radii < self.queue_gap[lane])
                    & is_same_place
                    & is_just_ahead,
            );
        }
    }

    /// What the agent in a lane does for its next `agent.steps` steps. `random` gives a direction.
    pub fn react(
        &self,
        lane: usize,
        agent: &Walker,
        dt: f32,
        random: impl Fn() -> Vec2,
    ) -> Reaction {
        let (seconds, radius) = (dt * f32::from(agent.steps), self.radius[lane]);
        let urge =
            max(min(0.5 * self.oncoming[lane], 1.0), KEEP_RIGHT_PASSED_ON * self.keep_right[lane]);
        let keep_right =
            agent.keep_right + (urge - agent.keep_right) * min(seconds / KEEP_RIGHT_SECONDS, 1.0);

        // In a crowd there is no room to dodge each neighbour, and trying would crush those at the side.
        let freedom = 1.0 / (1.0 + CROWD_DAMPING * max(self.in_front[lane] - 1.0, 0.0));
        let ease = fraction(1.0 - (self.overlap[lane] / radius - 2.0) * CRUSH_DAMPING);
        let sideways = agent.heading.perp() * (KEEP_RIGHT * keep_right * agent.pace)
            + capped(self.sidestep.get(lane) * freedom, agent.pace);
        let wanted = agent.heading * max(self.speed_limit[lane], CREEP * agent.pace)
            + sideways * ease
            + self.push.get(lane) * (if agent.pace > 0.0 { RECOIL / seconds } else { 0.0 });
        let change =
            (capped(wanted, agent.pace) - agent.walk) * min(seconds / RESPONSE_SECONDS, 1.0);
        let walk = agent.walk + capped(change, agent.acceleration * seconds);
        let has_stopped = agent.pace == 0.0 && walk.length_squared() < 0.01 * radius * radius;

        let mut push = self.push.get(lane) * SEPARATION;
        // In a heap the pushes cancel, or are all zero. It takes chance to break that up.
        if self.overlap[lane] > 3.5 * radius {
            push += random() * (0.1 * radius);
        }
        let is_pushed = push.length() > FRICTION * radius;
        Reaction {
            walk: if has_stopped { Vec2::ZERO } else { walk },
            push: if is_pushed { capped(push / seconds, 1.5 * agent.speed) } else { Vec2::ZERO },
            keep_right: if keep_right > 1e-3 { keep_right } else { 0.0 },
            crowding: fraction((self.in_front[lane] - 1.0) / DENSE),
            is_queued: self.queued[lane] != 0,
        }
    }
}

#[inline(always)]
fn fraction(value: f32) -> f32 {
    min(max(value, 0.0), 1.0)
}

/// The vector, shortened to `length` if it is longer.
#[inline(always)]
fn capped(vector: Vec2, length: f32) -> Vec2 {
    vector * min(length / (vector.length() + TINY), 1.0)
}
