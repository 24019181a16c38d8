//! A world's systems as plain data, with the reason why each one does not run.

use std::fmt;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::archetypes::ArchetypeKey;
use crate::component::ComponentType;
use crate::query::{Filters, QueryCore, Usage};
use crate::system::groups::ROOTS;
use crate::system::{Moment, Node, NodeKind, RunCondition, SystemId};
use crate::util::sort_by;
use crate::world::World;

/// One system or group.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SystemView {
    /// For [`World::set_system_enabled`].
    pub id: SystemId,
    /// Its name in messages and traces.
    pub name: &'static str,
    /// How many groups it is inside.
    pub depth: usize,
    /// The group that it is in.
    pub group: Option<SystemId>,
    /// What it does at its turn.
    pub kind: SystemKind,
    /// Its own switch, whatever that of its group.
    pub is_enabled: bool,
    /// Whether it is no part of the simulation.
    pub is_left_out: bool,
    /// How many entities one or more of its queries match by their archetypes.
    pub entities: usize,
    /// Its queries, lookups and requirements.
    pub queries: Vec<QueryView>,
    /// What keeps it from running, if anything does.
    pub idle: Option<Idle>,
    /// The error of its last update, or of a `start` hook that keeps it from running.
    pub failure: Option<String>,
}

/// What a system does at its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SystemKind {
    /// It runs a function or a struct.
    Code,
    /// It runs its members.
    Group,
    /// It plays commands.
    Playback,
    /// It runs a function or a struct whenever that has something to read.
    Observer,
}

/// What a system uses a query for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QueryRole {
    /// To visit entities, or as a singleton.
    Query,
    /// To reach entities by their handles.
    Lookup,
    /// The system runs only while it matches.
    Requirement,
}

/// One query of a system.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueryView {
    /// What it is for.
    pub role: QueryRole,
    /// Such as `(Position, Velocity, none Frozen)`.
    pub text: String,
    /// The types whose values it only reads, by name.
    pub reads: Vec<ComponentType>,
    /// The types whose values or enabled bits it may write, by name.
    pub writes: Vec<ComponentType>,
    /// The archetypes with entities that it matches, in the order that it visits them.
    pub archetypes: Vec<ArchetypeKey>,
    /// How many entities those have.
    pub entities: usize,
    /// Whether enabled bits or a change filter may hide some of them.
    pub is_filtered: bool,
}

/// Why a system does not run. It displays as a clause, such as "it is switched off".
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Idle {
    /// Its switch is off.
    Disabled,
    /// The named group around it does not run, for this reason.
    Group(&'static str, Box<Idle>),
    /// No entity matches this requirement.
    Requirement(String),
    /// It waits for one of its queries to match.
    NoMatch,
    /// The state with this name has none of these values.
    State(&'static str, Vec<String>),
    /// It runs only when the state with this name enters one of these values.
    OnEnter(&'static str, Vec<String>),
    /// It runs only when the state with this name leaves one of these values.
    OnExit(&'static str, Vec<String>),
    /// The run condition with this name was false at its last turn.
    Condition(&'static str),
    /// It has a rate, and the time is paused.
    Paused,
    /// It is in no group, so it runs only by hand.
    Manual,
    /// No update has created it yet.
    New,
    /// Its rate gave it no tick at its last turn.
    NotDue,
    /// A parameter could not be made at its last turn, with the error.
    Parameter(String),
}

impl fmt::Display for Idle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disabled => f.write_str("it is switched off"),
            Self::Group(name, why) => write!(f, "its group `{name}` does not run: {why}"),
            Self::Requirement(query) => write!(f, "no entity matches its requirement {query}"),
            Self::NoMatch => f.write_str("none of its queries matches an entity"),
            Self::State(state, values) => {
                write!(f, "the state `{state}` is not {}", values.join(" or "))
            }
            Self::OnEnter(state, values) => {
                write!(f, "it runs only when the state `{state}` enters {}", values.join(" or "))
            }
            Self::OnExit(state, values) => {
                write!(f, "it runs only when the state `{state}` leaves {}", values.join(" or "))
            }
            Self::Condition(name) => write!(f, "its run condition `{name}` is false"),
            Self::Paused => f.write_str("the time is paused"),
            Self::Manual => f.write_str("it is in no group, so only `update_system` runs it"),
            Self::New => f.write_str("it was added after the last update"),
            Self::NotDue => f.write_str("its rate gave it no tick in the last frame"),
            Self::Parameter(error) => write!(f, "a parameter is missing: {error}"),
        }
    }
}

/// All systems in the order that they run, each group before its members. Those in no group follow.
pub fn systems(world: &World) -> Vec<SystemView> {
    let mut views = Vec::new();
    for (index, _) in world.systems.iter().filter(|of| of.1.parent.or(of.1.owner).is_none()) {
        list(world, index, 0, None, &mut views);
    }
    views
}

/// The systems with a query that matches the entity's archetype, in the order that they run.
pub fn systems_of(world: &World, entity: Entity) -> Vec<(SystemId, &'static str)> {
    let matches = |view: &SystemView| {
        let mut queries = world.systems.node(view.id.index).queries.iter();
        queries.any(|(core, is_query)| *is_query && core.matches_archetype_of(world, entity))
    };
    systems(world).into_iter().filter(matches).map(|view| (view.id, view.name)).collect()
}

/// The system that last scheduled a job with this label, while a profile was being recorded.
pub fn owner_of_job(world: &World, label: &str) -> Option<&'static str> {
    world.jobs.claim_log.borrow().owner_of(label)
}

/// The switch of each system, in the order of adding.
pub(crate) fn switches(world: &World) -> Vec<bool> {
    let nodes = world.systems.iter().map(|of| of.1);
    nodes.filter(|node| !node.is_left_out).map(|node| node.is_enabled).collect()
}

/// Whether the system with this name declares that it writes the type.
pub(crate) fn may_write(world: &World, name: &str, component: ComponentType) -> bool {
    let named = world.systems.iter().map(|of| of.1).filter(|node| node.name == name);
    let mut queries = named.flat_map(|node| &node.queries);
    queries.any(|(core, _)| core.description.usage_of(component.0) >= Some(Usage::Toggle))
}

fn list(world: &World, index: usize, depth: usize, outer: Option<Idle>, out: &mut Vec<SystemView>) {
    let node = world.systems.node(index);
    let failure = last_failure(node);
    let own = why_idle(world, index, node, failure.as_deref());
    let inner = match &own {
        Some(why) if *why != Idle::New && (outer.is_none() || !node.is_enabled) => {
            Some(Idle::Group(node.name, Box::new(why.clone())))
        }
        _ => outer.clone(),
    };
    let queries = queries_of(world, node);
    let visited = queries.iter().filter(|query| query.role == QueryRole::Query);
    let mut matched: Vec<_> = visited.flat_map(|query| &query.archetypes).collect();
    sort_by(&mut matched, Ord::cmp);
    matched.dedup();
    out.push(SystemView {
        id: world.system_id(index),
        name: node.name,
        depth,
        group: node.parent.map(|parent| world.system_id(parent)),
        kind: match node.kind {
            NodeKind::Code if world.is_observer(index) => SystemKind::Observer,
            NodeKind::Code => SystemKind::Code,
            NodeKind::Group => SystemKind::Group,
            NodeKind::Playback(_) => SystemKind::Playback,
        },
        is_enabled: node.is_enabled,
        is_left_out: node.is_left_out,
        entities: matched.iter().map(|key| world.storage().population(key.0)).sum(),
        queries,
        idle: if node.is_enabled { outer.or(own) } else { own },
        failure,
    });
    let order = node.order.clone().unwrap_or_else(|| {
        let sorted =
            world.systems.sort(world.id, node.members.iter().collect(), |node| &node.placement);
        sorted.expect("a cycle is refused when it is added").order.into()
    });
    order.iter().for_each(|&member| list(world, member, depth + 1, inner.clone(), out));
}

fn why_idle(world: &World, index: usize, node: &Node, failure: Option<&str>) -> Option<Idle> {
    let unmet = match &node.condition {
        RunCondition::All(queries) => (queries.iter().find(|query| !query.has_entities(world)))
            .map(|query| Idle::Requirement(query.description.to_string())),
        RunCondition::Any(queries) => {
            (!queries.iter().any(|query| query.has_entities(world))).then_some(Idle::NoMatch)
        }
    };
    let body = node.body.try_borrow().ok();
    let lacked = body.is_some_and(|body| body.as_ref().is_some_and(|body| body.lacked_params()));
    let is_run_by_world = ROOTS.contains(&index) || world.is_observer(index);
    (!node.is_enabled)
        .then_some(Idle::Disabled)
        .or_else(|| (node.parent.is_none() && !is_run_by_world).then_some(Idle::Manual))
        .or(unmet)
        .or_else(|| wrong_state(world, node))
        .or_else(|| (!node.is_created).then_some(Idle::New))
        .or_else(|| false_condition(world, node))
        .or_else(|| (node.was_not_due && world.time().is_paused()).then_some(Idle::Paused))
        .or_else(|| node.was_not_due.then_some(Idle::NotDue))
        .or_else(|| failure.filter(|_| lacked).map(|error| Idle::Parameter(error.into())))
}

fn wrong_state(world: &World, node: &Node) -> Option<Idle> {
    let guards = node.guards.as_ref()?;
    let of_change = guards.states.iter().find(|test| test.moment != Moment::While);
    let test = of_change.or_else(|| guards.failing_state(world))?;
    let reason = match test.moment {
        Moment::While => Idle::State,
        Moment::Enter => Idle::OnEnter,
        Moment::Exit => Idle::OnExit,
    };
    Some(reason(test.state_name, guards.alternatives(test).map(|it| it.value.clone()).collect()))
}

fn false_condition(world: &World, node: &Node) -> Option<Idle> {
    let conditions = node.guards.iter().flat_map(|guards| &guards.conditions);
    let condition = conditions.filter_map(|&at| world.systems.get(at)).find(|it| it.was_not_due)?;
    Some(match last_failure(condition) {
        Some(error) => Idle::Parameter(error),
        None => Idle::Condition(condition.name),
    })
}

/// The error of a system's last update.
fn last_failure(node: &Node) -> Option<String> {
    let failure = node.failure.as_ref().filter(|failure| failure.0 == node.last_run);
    failure.map(|failure| failure.1.clone())
}

fn queries_of(world: &World, node: &Node) -> Vec<QueryView> {
    let role = |is_query| if is_query { QueryRole::Query } else { QueryRole::Lookup };
    let declared = node.queries.iter().map(|(core, is_query)| (core, role(*is_query)));
    let required = match &node.condition {
        RunCondition::All(queries) => &queries[..],
        RunCondition::Any(_) => &[],
    };
    let all = declared.chain(required.iter().map(|core| (core, QueryRole::Requirement)));
    all.map(|(core, role)| query_view(world, core, role)).collect()
}

fn query_view(world: &World, core: &Arc<QueryCore>, role: QueryRole) -> QueryView {
    let types = |is_wanted: fn(Usage) -> bool| {
        let used = core.description.usage.iter().filter(|used| is_wanted(used.1));
        let mut types: Vec<_> = used.map(|used| used.0.public()).collect();
        sort_by(&mut types, Ord::cmp);
        types
    };
    let len = |id| world.storage().population(id);
    let matches = core.matcher(world).matches.iter().filter(|found| len(found.archetype) > 0);
    let is_filtered = Filters::declared(&core.description).tests.is_some()
        || matches.clone().any(|found| found.tests_bits());
    QueryView {
        role,
        text: core.description.to_string(),
        reads: types(|usage| usage == Usage::Read),
        writes: types(|usage| usage >= Usage::Toggle),
        archetypes: matches.clone().map(|found| ArchetypeKey(found.archetype)).collect(),
        entities: matches.map(|found| len(found.archetype)).sum(),
        is_filtered: is_filtered && role == QueryRole::Query,
    }
}
