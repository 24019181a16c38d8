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

/// How many agents are worked on at once.
pub(super) const LANES: usize = 8;

/// The room that an agent leaves in passing, as a multiple of the sum of the two radii.
const PASSING_ROOM: f32 = 1.15;
/// How far to its left an agent takes an oncoming one to be, in the same unit. It breaks ties.
const PASSING_BIAS: f32 = 0.15;
/// The seconds that are added to the time left for a sidestep, which keeps it gentle.
const SIDESTEP_SECONDS: f32 = 0.2;
/// The seconds in which a follower closes the gap to its leader.
const HEADWAY_SECONDS: f32 = 0.1;
/// The fraction of its pace at which an agent presses on against those that do not go before it.
const PRESSING: f32 = 0.6;
/// The fraction of its pace that an agent keeps even in a queue, so that no ring of agents waits for ever.
const CREEP: f32 = 0.06;
/// The sideways speed of an agent that keeps right, as a fraction of its pace.
const KEEP_RIGHT: f32 = 0.35;
/// How much of its urge to keep right an agent passes on to one that follows it.
const KEEP_RIGHT_PASSED_ON: f32 = 0.87;
/// The seconds in which that urge comes and goes.
const KEEP_RIGHT_SECONDS: f32 = 0.5;
/// The overlap that two wholly impatient agents accept, as a fraction of the sum of their radii.
const SQUEEZE: f32 = 0.8;
/// The overlap that is always accepted, in the same unit, so that a crowd comes to rest.
const SLOP: f32 = 0.02;
/// The fraction of an overlap that one update undoes. More would overshoot in a packed crowd.
const SEPARATION: f32 = 0.63;
/// The seconds in which an agent takes on a new velocity, if its acceleration allows.
const RESPONSE_SECONDS: f32 = 0.1;
/// Keeps a division finite.
const TINY: f32 = 1e-6;

/// What the avoidance knows of an agent, besides the position and radius that the index holds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Walker {
    /// The heights of its feet and of its head.
    pub bottom: f32,
    pub top: f32,
    pub layers: u32,
    /// How hard it is to push.
    pub weight: f32,
    pub walk: Vec2,
    pub heading: Vec2,
    pub pace: f32,
    pub speed: f32,
    pub acceleration: f32,
    pub impatience: f32,
    pub keep_right: f32,
    pub remaining: f32,
    pub end: Vec2,
    pub is_settled: bool,
    /// The steps that its new velocity has to last, or 0 if it gets none in this step.
    pub steps: u8,
}

impl Walker {
    /// The gap beyond which it ignores others. One that is slow, as in a dense crowd, needs to see little.
    #[inline(always)]
    pub fn sight(&self, radius: f32) -> f32 {
        let speed = self.walk.x.abs() + self.walk.y.abs();
        min(1.5 * radius + 0.3 * speed, 10.0 * radius)
    }
}

/// An agent's new velocities, and what else it has learnt from its neighbours.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reaction {
    pub walk: Vec2,
    pub push: Vec2,
    pub keep_right: f32,
    pub is_queued: bool,
}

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
    sight: Lanes,

    sidestep: Lanes2,
    speed_limit: Lanes,
    oncoming: Lanes,
    keep_right: Lanes,
    push: Lanes2,
    /// The sum of its overlaps, including the one with itself.
    overlap: Lanes,
    queued: Lanes<u32>,
}

#[simd]
impl Batch {
    /// Puts an agent into a lane of a new batch.
    pub fn set(&mut self, lane: usize, position: Vec2, radius: f32, agent: &Walker) {
        self.position.set(lane, position);
        self.heading.set(lane, agent.heading);
        self.end.set(lane, agent.end);
        (self.radius[lane], self.sight[lane]) = (radius, agent.sight(radius));
        (self.bottom[lane], self.top[lane]) = (agent.bottom, agent.top);
        (self.layers[lane], self.weight[lane]) = (agent.layers, agent.weight);
        (self.pace[lane], self.speed_limit[lane]) = (agent.pace, agent.pace);
        (self.impatience[lane], self.remaining[lane]) = (agent.impatience, agent.remaining);
        // It takes a wider gap to wake an agent than to settle it.
        self.queue_gap[lane] = radius * if agent.is_settled { 1.4 } else { 0.4 };
    }

    /// Adds what one neighbour does to each agent. An agent that meets itself only gains `overlap`.
    pub fn meet(&mut self, position: Vec2, radius: f32, other: &Walker) {
        let mut gaps = [0.0; LANES];
        for (lane, gap) in gaps.iter_mut().enumerate() {
            let offset = position - self.position.get(lane);
            let matters = (self.layers[lane] & other.layers != 0)
                & (self.bottom[lane] < other.top)
                & (self.top[lane] > other.bottom);
            let distance = offset.length() + if matters { TINY } else { 1e9 };
            let radii = self.radius[lane] + radius;
            *gap = distance - radii;
            let nearness = fraction(2.0 - 2.0 * *gap / self.sight[lane]);

            let heading = self.heading.get(lane);
            let (ahead, aside) = (heading.dot(offset), heading.perp_dot(offset));
            let alignment = heading.dot(other.heading);
            let against = max(-alignment, 0.0);
            let impatience = max(self.impatience[lane], other.impatience);
            let reach =
                radii * (1.0 - SLOP - impatience * clamp(SQUEEZE - alignment, 0.2, SQUEEZE));

            let overlap = max(reach - distance, 0.0);
            let share = other.weight / ((self.weight[lane] + other.weight) * distance);
            self.push.set(lane, self.push.get(lane) - offset * (overlap * share));
            self.overlap[lane] += overlap;

            // Only those in front count from here on. The course is the one that the agent wants and
            // not the one that it has, so a sidestep does not undo its own cause.
            let nearness = if ahead > 0.0 { nearness } else { 0.0 };
            let course = heading * self.pace[lane] - other.walk;
            let closing = course.length() + TINY;
            let course = course * (1.0 / closing);
            let along = course.dot(offset);
            let miss = course.perp_dot(offset) - radii * (0.01 + PASSING_BIAS * against);
            let shortfall = max(reach * PASSING_ROOM - miss.abs(), 0.0);
            let urgency = closing / (max(along - reach, 0.0) + SIDESTEP_SECONDS * closing);
            let sidestep = if along > 0.0 { shortfall * urgency * nearness } else { 0.0 };
            let sidestep = course.perp() * if miss > 0.0 { -sidestep } else { sidestep };
            self.sidestep.set(lane, self.sidestep.get(lane) + sidestep);

            self.oncoming[lane] += if aside < radii { against * nearness } else { 0.0 };
            let passed_on = other.keep_right * alignment * nearness;
            self.keep_right[lane] = max(self.keep_right[lane], passed_on);

            // Of two that go the same way, the one that is in front along their mean heading leads.
            let leads = (alignment > 0.0) & (ahead + other.heading.dot(offset) > 0.0);
            let limit = max(other.walk.dot(heading), 0.0)
                + max(distance - reach, 0.0) * (1.0 / HEADWAY_SECONDS)
                + if leads { 0.0 } else { PRESSING * self.pace[lane] };
            let is_in_the_way = (nearness > 0.0) & (aside.abs() < 0.9 * reach);
            let limit = if is_in_the_way { limit } else { f32::MAX };
            self.speed_limit[lane] = min(self.speed_limit[lane], limit);
        }
        if other.is_settled {
            self.meet_settled(&gaps, radius, other);
        }
    }

    fn meet_settled(&mut self, gaps: &Lanes, radius: f32, other: &Walker) {
        for (lane, &gap) in gaps.iter().enumerate() {
            let (radii, remaining) = (self.radius[lane] + radius, self.remaining[lane]);
            // The farther from its goal an agent is, the less exactly the two goals have to agree.
            let tolerance = radii + 0.5 * remaining;
            let is_same_place =
                self.end.get(lane).distance_squared(other.end) < tolerance * tolerance;
            // One that is much nearer by its route is on the other side of a thin wall.
            let is_just_ahead =
                (other.remaining < remaining) & (remaining < 1.5 * other.remaining + 4.0 * radii);
            self.queued[lane] |=
                u32::from((gap < self.queue_gap[lane]) & is_same_place & is_just_ahead);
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

        let wanted = agent.heading * max(self.speed_limit[lane], CREEP * agent.pace)
            + agent.heading.perp() * (KEEP_RIGHT * keep_right * agent.pace)
            + self.sidestep.get(lane);
        let change =
            (capped(wanted, agent.pace) - agent.walk) * min(seconds / RESPONSE_SECONDS, 1.0);
        let walk = agent.walk + capped(change, agent.acceleration * seconds);
        let has_stopped = agent.pace == 0.0 && walk.length_squared() < 0.01 * radius * radius;

        let mut push = self.push.get(lane) * SEPARATION;
        // In a heap the pushes cancel, or are all zero. It takes chance to break that up.
        if self.overlap[lane] > 3.5 * radius {
            push += random() * (0.1 * radius);
        }
        let is_pushed = push.length_squared() > 1e-6 * radius * radius;
        Reaction {
            walk: if has_stopped { Vec2::ZERO } else { walk },
            push: if is_pushed { capped(push / seconds, 1.5 * agent.speed) } else { Vec2::ZERO },
            keep_right: if keep_right > 1e-3 { keep_right } else { 0.0 },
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
