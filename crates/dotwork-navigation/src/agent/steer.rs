//! The system that checks agents, and decides which of them look at their routes in this step.

use dotwork_assets::Name;
use dotwork_ecs::{
    Cache, EnabledMut, Entity, EventWriter, Local, Lookup, Mut, Query, Res, Result, SystemParam,
    Time, WithPresent,
};
use dotwork_jobs::JobList;
use dotwork_math::{Vec3, Vec3Swizzles, min};
use dotwork_transform::{Ancestry, LocalTransform, world_matrix};

use super::check::{self, Fault};
use super::follow::{Follower, Target};
use super::{Agent, AgentArrived, AgentFocus, AgentState, AgentStatus, Goal, GoalUnreachable};
use crate::route::{Faults, FlowField, NavPoint, Navigation, Path, PathRequest};

/// How often an agent near a focus reacts to its neighbours, if the steps are short enough. It looks
/// at its route at most half as often.
const REACTION_SECONDS: f32 = 0.04;
/// The steps between two looks at its route, for an agent that stands or is far from every focus.
const LONGEST_PERIOD: u32 = 16;

type Steered<'w> = (
    Entity,
    (&'w Agent, &'w LocalTransform),
    Mut<'w, AgentState>,
    (Mut<'w, PathRequest>, EnabledMut<'w, PathRequest>, &'w Path),
);

/// What it takes to find an agent's goal.
#[derive(SystemParam)]
pub(super) struct Goals<'w> {
    navigation: Res<'w, Navigation>,
    ancestry: Ancestry<'w>,
    fields: Lookup<'w, &'static FlowField>,
    agents: Lookup<'w, &'static Agent>,
}

#[derive(SystemParam)]
pub(super) struct Reports<'w> {
    arrivals: EventWriter<'w, AgentArrived>,
    failures: EventWriter<'w, GoalUnreachable>,
    faults: Cache<'w, JobList<(Entity, Fault)>>,
    /// The foci whose bad values have been reported.
    bad_foci: Local<'w, Vec<Entity>>,
    names: Lookup<'w, &'static Name>,
}

pub(super) fn steer_agents(
    time: Time,
    mut step: Local<u32>,
    mut agents: Query<Steered<'static>, WithPresent<PathRequest>>,
    foci: Query<(Entity, &AgentFocus)>,
    goals: Goals,
    mut reports: Reports,
) -> Result {
    if time.delta() <= 0.0 {
        return Ok(());
    }
    *step = step.wrapping_add(1);
    let (step, dt) = (*step, time.delta());
    let full_steps = if dt <= 0.5 * REACTION_SECONDS { 2 } else { 1 };
    let mut report = Faults::default();
    let foci = find_foci(&foci, &goals.ancestry, &mut report);
    report.keep_new(&mut reports.bad_foci);

    let (parents, locals, posts, worlds) = &goals.ancestry;
    let ancestry = (parents.read(), locals.read(), posts.read(), worlds.read());
    let lookups = (&goals.navigation, ancestry, goals.fields.read(), goals.agents.read());
    reports.faults.get_mut().clear();
    let writers = (reports.arrivals.writer(), reports.failures.writer(), reports.faults.appender());
    agents.job().label("steer agents").with((lookups, writers)).schedule_parallel(
        #[inline(always)]
        move |(entity, (agent, place), mut state, (request, is_waiting, path)),
              ((navigation, ancestry, fields, others), (arrivals, failures, faults))| {
            if let Err(fault) = validate(agent, place) {
                if state.status != AgentStatus::Invalid {
                    *state = AgentState { status: AgentStatus::Invalid, ..AgentState::default() };
                    faults.push((entity, fault));
                }
                return;
            }
            if agent.speed == 0.0 {
                let still = unmoved(agent, place, &state, dt);
                if *state != still {
                    *state = still;
                }
                return;
            }

            // Neighbours in memory take their turns together, which keeps the branch predictable.
            let turn = step.wrapping_add(entity.index() / 16);
            let orders = orders(agent);
            let is_displaced = place.position
                != state.point.position() + Vec3::Y * agent.base_offset
                && state.status != AgentStatus::OffMesh;
            let is_answered = state.is_asking && !is_waiting.get();
            let is_due = turn & (period(agent, &state) - 1) == 0
                || state.is_urgent
                || is_answered
                || orders != state.orders;
            if !(is_displaced || is_due && state.link.is_null()) {
                return;
            }

            let state = &mut *state;
            if is_displaced || state.status == AgentStatus::OffMesh || !is_sound(state) {
                displace(agent, place, state);
            }
            if turn % LONGEST_PERIOD == 0 || state.orders == 0 {
                state.skipped = full_steps * slowdown(&foci, state.point.position()) - 1;
            }
            let (before, is_new) =
                (state.status, std::mem::replace(&mut state.orders, orders) != orders);
            // The entities that it may end up at: those that the goal's field leads to, or the goal itself.
            let mut ends = &[][..];
            let target = match &agent.goal {
                Goal::None => None,
                Goal::Point(_) => Some(Target::default()),
                Goal::Entity(goal) => {
                    let field = fields.try_get(*goal);
                    let listed =
                        field.map(|field| &field.goals[..]).filter(|goals| !goals.is_empty());
                    ends = listed.unwrap_or(std::slice::from_ref(goal));
                    let excluded = field.map(|field| field.filter.excluded);
                    let is_safe = excluded.is_some_and(|areas| areas | agent.excluded == areas);
                    let flow = if is_safe { navigation.field(*goal) } else { None };
                    let gap =
                        others.try_get(ends[0]).map_or(0.0, |other| agent.radius + other.radius);
                    Some(Target { flow, gap })
                }
            };
            let position_of_goal = || match agent.goal {
                Goal::Point(point) => Some(point),
                Goal::Entity(_) | Goal::None => nearest(ends, place.position, &ancestry),
            };
            let lookahead = dt * 2.0 * (f32::from(state.skipped) + 1.0);
            Follower { entity, agent, state, request, is_waiting, path, dt, lookahead, turn }
                .follow(navigation, target, position_of_goal);

            // A new goal that has the same outcome as the last is reported too, once that is known.
            state.is_reported &= state.status == before && !is_new;
            if !state.is_reported && !state.is_asking {
                state.is_reported = true;
                match state.status {
                    AgentStatus::Arrived => arrivals.send(AgentArrived { agent: entity }),
                    AgentStatus::Unreachable => {
                        failures.send(GoalUnreachable { agent: entity, nearest: state.end });
                    }
                    _ => {}
                }
            }
        },
    );
    for (entity, fault) in reports.faults.get() {
        report.add("agent", *entity, fault.to_string());
    }
    report.into_result(&reports.names)
}

#[inline(always)]
fn validate(agent: &Agent, place: &LocalTransform) -> Result<(), Fault> {
    check::agent(agent)?;
    check::point("a coordinate of its position", place.position)
}

/// The steps between two looks at its route. It is a power of two.
#[inline(always)]
fn period(agent: &Agent, state: &AgentState) -> u32 {
    // Its heading changes little while its corner is over a second away.
    let is_far = state.corner.distance_squared(state.point.position()) > agent.speed * agent.speed;
    let period = (u32::from(state.skipped) + 1) * if is_far { 4 } else { 2 };
    if state.pace > 0.0 { period.min(LONGEST_PERIOD) } else { LONGEST_PERIOD }
}

/// The position of the nearest of these entities that has one.
fn nearest(entities: &[Entity], from: Vec3, ancestry: &Ancestry) -> Option<Vec3> {
    let positions = entities
        .iter()
        .filter_map(|&entity| Some(world_matrix(entity, ancestry).ok()?.translation));
    let positions = positions.filter(|position| position.is_finite());
    positions.min_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)))
}

/// Whether a state can be gone on from. One from a damaged save may not.
fn is_sound(state: &AgentState) -> bool {
    let sum = state.walk + state.push + state.heading + state.end.xz();
    (sum.element_sum() + state.progress + state.impatience + state.keep_right + state.crowding)
        .is_finite()
}

/// The state of an agent that only the game moves. The others see where it is going.
fn unmoved(agent: &Agent, place: &LocalTransform, state: &AgentState, dt: f32) -> AgentState {
    let (feet, mut still) = (agent.feet(place), AgentState::default());
    let moved = feet - state.point.position();
    if moved.length() < 2.0 * agent.radius {
        (still.velocity, still.walk) = (moved / dt, moved.xz() / dt);
    }
    AgentState { point: NavPoint::new(feet), ..still }
}

/// Takes in a position that the game has written. After more than a nudge the agent starts afresh.
fn displace(agent: &Agent, place: &LocalTransform, state: &mut AgentState) {
    let feet = agent.feet(place);
    let is_nudge = feet.distance(state.point.position()) < 2.0 * agent.radius;
    if !(is_nudge && state.link.is_null() && is_sound(state)) {
        *state =
            AgentState { status: state.status, skipped: state.skipped, ..AgentState::default() };
    }
    state.point = NavPoint::new(feet);
}

/// A hash of the settings to whose change an agent reacts at once, which is never 0.
#[inline(always)]
fn orders(agent: &Agent) -> u32 {
    let [x, y, z] = match agent.goal {
        Goal::None => [u32::MAX; 3],
        Goal::Point(point) => point.to_array().map(f32::to_bits),
        Goal::Entity(entity) => [u32::MAX, entity.index(), entity.generation()],
    };
    let words = [x, y, z, agent.radius.to_bits(), agent.stop_distance.to_bits()];
    let mix = |hash: u32, word: u32| (hash ^ word).wrapping_mul(0x9e37_79b9).rotate_left(15);
    words.into_iter().fold(1, mix).max(1)
}

/// The position and radius of each focus.
fn find_foci(
    foci: &Query<(Entity, &AgentFocus)>,
    ancestry: &Ancestry,
    report: &mut Faults,
) -> Vec<(Vec3, f32)> {
    let mut found = Vec::new();
    for (entity, focus) in foci {
        match (check::focus(focus), world_matrix(entity, ancestry)) {
            (Err(fault), _) => report.add("focus", entity, fault.to_string()),
            (Ok(()), Ok(matrix)) => found.push((matrix.translation, focus.radius)),
            (Ok(()), Err(_)) => {}
        }
    }
    found
}

/// How many times less often an agent here looks around.
fn slowdown(foci: &[(Vec3, f32)], position: Vec3) -> u8 {
    let squared_radii =
        |&(centre, radius): &(Vec3, f32)| centre.distance_squared(position) / (radius * radius);
    match foci.iter().map(squared_radii).fold(f32::MAX, |least, next| min(next, least)) {
        _ if foci.is_empty() => 1,
        ..=1.0 => 1,
        ..=4.0 => 2,
        _ => 4,
    }
}
