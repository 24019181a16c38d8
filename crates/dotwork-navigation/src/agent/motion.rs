//! The system that lets agents react to one another, and then moves and turns them.

use dotwork_ecs::{
    Cache, DenseIndex, Entity, Jobs, Local, Mut, ParamSet, Query, Res, Result, Time, With,
};
use dotwork_jobs::{JobCell, JobList};
use dotwork_math::{Quat, Vec2, Vec3, Vec3Swizzles, clamp, min, simd};
use dotwork_spatial::SpatialIndex;
use dotwork_transform::LocalTransform;

use super::avoid::FRICTION;
use super::gatherings::Gatherings;
use super::neighbours::{self, BLOCK};
use super::walker::{Reaction, Walker, is_turn, item};
use super::{Agent, AgentState, AgentStatus};
use crate::route::{NavPoint, Navigation};

/// The seconds over which an agent's progress is averaged.
const PROGRESS_SECONDS: f32 = 0.3;
/// The seconds in which an agent forgets a dense crowd.
const CROWDING_SECONDS: f32 = 5.0;
/// An agent whose progress is below this is stuck.
const STUCK: f32 = 0.08;
/// The seconds in which an agent that is stuck runs out of patience.
const PATIENCE_SECONDS: f32 = 5.0;

#[derive(Default)]
pub(super) struct Scratch {
    index: SpatialIndex<Vec2, Walker>,
    /// The reaction of the agent in each slot of the index, if it was that agent's turn.
    reactions: JobList<[Reaction; BLOCK]>,
    gatherings: JobCell<Gatherings>,
}

#[simd]
pub(super) fn move_agents(
    time: Time,
    mut step: Local<u32>,
    mut agents: ParamSet<(
        Query<(&Agent, &AgentState), With<LocalTransform>>,
        Query<(&Agent, Mut<AgentState>, Mut<LocalTransform>)>,
    )>,
    navigation: Res<Navigation>,
    mut scratch: Cache<Scratch>,
    jobs: Jobs,
) -> Result {
    if time.delta() <= 0.0 {
        return Ok(());
    }
    *step = step.wrapping_add(1);
    let (step, dt, Scratch { index, reactions, gatherings }) = (*step, time.delta(), &mut *scratch);
    index.rebuild(jobs, &mut agents.p0()?, move |(agent, state)| item(agent, state, step));

    let blocks = index.len().div_ceil(BLOCK);
    reactions.get_mut().resize(blocks, [Reaction::default(); BLOCK]);
    let simd = jobs.pool().simd();
    *gatherings.get_mut() = Gatherings::default();
    let tally = gatherings.reduce(Gatherings::default(), Gatherings::join);
    let avoid = jobs.with((index.read(), reactions.each_mut(), tally)).label("avoid agents");
    avoid.all_indices().batch(4).schedule_parallel(move |block, (grid, reactions, gatherings)| {
        simd.run(|| neighbours::react(grid, block, dt, step, reactions, gatherings));
    });

    let arguments = (&navigation, index.read(), reactions.read(), gatherings.read(), DenseIndex);
    agents.p1()?.job().label("move agents").with(arguments).schedule_parallel(
        move |(agent, mut state, mut place), (navigation, grid, reactions, gatherings, source)| {
            if matches!(state.status, AgentStatus::Invalid | AgentStatus::OffMesh)
                || agent.speed == 0.0
            {
                return;
            }
            if !state.link.is_null() {
                cross_link(agent, &mut state, dt);
                return write(agent, &state, &mut place, dt);
            }
            let slot = if is_turn(&state, step) { grid.slot_of(source) } else { None };
            let reaction = slot.map(|slot| &reactions[slot / BLOCK][slot % BLOCK]);
            // An agent at rest writes nothing, so that snapshots, the hash and drawing can skip it.
            let is_awake = state.pace > 0.0
                || state.velocity != Vec3::ZERO
                || state.walk != Vec2::ZERO
                || reaction
                    .is_some_and(|it| it.push != Vec2::ZERO || it.is_queued != state.is_queued);
            if is_awake {
                let state = &mut *state;
                if let Some(reaction) = reaction {
                    take(reaction, gatherings, state, dt);
                }
                advance(agent, state, navigation, dt);
            }
            write(agent, &state, &mut place, dt);
        },
    );
    Ok(())
}

#[inline(always)]
fn take(reaction: &Reaction, gatherings: &Gatherings, state: &mut AgentState, dt: f32) {
    (state.walk, state.push) = (reaction.walk, reaction.push);
    (state.keep_right, state.is_queued) = (reaction.keep_right, reaction.is_queued);
    let seconds = dt * (f32::from(state.skipped) + 1.0);
    state.crowding +=
        clamp(reaction.crowding - state.crowding, -seconds / CROWDING_SECONDS, seconds);
    if reaction.is_queued {
        state.gathering = gatherings.radius(state.end.xz());
    }
}

/// Moves the agent along the mesh, and notes how well that went.
#[inline(always)]
fn advance(agent: &Agent, state: &mut AgentState, navigation: &Navigation, dt: f32) {
    let (from, by) = (state.point.position(), (state.walk + state.push) * dt);
    let graph = navigation.graph(agent.radius, agent.height);
    match graph.and_then(|graph| graph.excluding(agent.excluded).move_along(state.point, by)) {
        // Most of a push may go into a wall, and friction holds against the rest.
        Some(point)
            if state.pace == 0.0
                && point.position().distance(from) < 0.25 * FRICTION * agent.radius => {}
        Some(point) => state.point = point,
        None => state.is_urgent = true,
    }
    state.velocity = (state.point.position() - from) * (1.0 / dt);
    if state.pace > 0.0 {
        let progress = min(state.velocity.xz().dot(state.heading) / state.pace, 1.0);
        state.progress +=
            (clamp(progress, -1.0, 1.0) - state.progress) * min(dt / PROGRESS_SECONDS, 1.0);
        let change = if state.progress < STUCK { 1.0 } else { -2.0 * state.progress };
        state.impatience = clamp(state.impatience + change * (dt / PATIENCE_SECONDS), 0.0, 1.0);
    }
}

/// Moves the agent in a straight line to the far end of its link.
#[cold]
fn cross_link(agent: &Agent, state: &mut AgentState, dt: f32) {
    let (from, stride) = (state.point.position(), agent.speed * dt);
    let left = from.distance(state.corner);
    let to = if left > stride { from.lerp(state.corner, stride / left) } else { state.corner };
    let to = if to.is_finite() { to } else { from };
    (state.point, state.velocity) = (NavPoint::new(to), (to - from) / dt);
    (state.walk, state.push, state.progress) = (state.velocity.xz(), Vec2::ZERO, 1.0);
    if to == state.corner || to == from {
        (state.link, state.is_urgent) = (Entity::NULL, true);
    }
}

/// Puts the entity where the agent is, and turns it towards its way.
#[inline(always)]
fn write(agent: &Agent, state: &AgentState, place: &mut Mut<LocalTransform>, dt: f32) {
    let position = state.point.position() + Vec3::Y * agent.base_offset;
    if place.position != position {
        place.position = position;
    }
    // Mixing in the heading keeps one that shuffles in a queue from spinning.
    let way = state.walk + state.heading * (0.3 * state.pace);
    if state.pace > 0.0 && agent.turn_speed > 0.0 && way.length_squared() > 1e-12 {
        place.rotation = turned(place.rotation, way, agent.turn_speed * dt);
    }
}

/// An upright rotation that is at most `angle` from this one, and faces as nearly along `way` as it can.
#[inline(always)]
fn turned(rotation: Quat, way: Vec2, angle: f32) -> Quat {
    // A turn about Y is the cosine and the sine of half its angle, so this needs no trigonometry.
    let (now, length) = (Vec2::new(rotation.w, rotation.y), way.length());
    let wanted = if way.y > 0.0 {
        Vec2::new(length + way.y, way.x)
    } else {
        Vec2::new(way.x, length - way.y)
    };
    let tangent = clamp(now.perp_dot(wanted) / now.dot(wanted), -0.5 * angle, 0.5 * angle);
    let half = (now + now.perp() * tangent).normalize_or(Vec2::X);
    Quat { x: 0.0, y: half.y, z: 0.0, w: half.x }
}
