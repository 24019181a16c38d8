//! Agents that follow paths and fields, and avoid one another.
//!
//! A step has four stages, and each is parallel:
//!
//! 1. `steer` gives each agent a heading, from its flow field or its path (`follow`). An agent needs
//!    that only now and then, so they take turns.
//! 2. `neighbours` sorts the agents into a spatial index.
//! 3. It then goes through them in that order, and finds how each reacts to those around it (`avoid`).
//! 4. `motion` moves each along the mesh, and writes its transform.

mod avoid;
#[cfg(feature = "bake")]
mod bake;
mod check;
mod follow;
mod gatherings;
mod motion;
mod neighbours;
mod settings;
mod state;
mod steer;
mod view;
mod walker;

#[cfg(feature = "bake")]
pub(crate) use bake::add_bakers;
use dotwork_app::App;
use dotwork_ecs::{Group, Result, SystemOptions, With, World, groups};
use dotwork_local::AppDebugViews;
use dotwork_transform::{Hierarchy, Parent};
pub use settings::{Agent, AgentFocus, Goal};
pub use state::{AgentArrived, AgentState, AgentStatus, GoalUnreachable};

use crate::route::NavigationUpdate;

/// The group that moves agents. It runs in [`FixedStep`](groups::FixedStep), after
/// [`NavigationUpdate`] and after your systems, unless a constraint says otherwise.
#[derive(Clone, Copy, Debug)]
pub struct AgentStep;

impl Group for AgentStep {}

pub(crate) fn add_to_world(world: &mut World) -> Result {
    let group = AgentStep.in_group(groups::FixedStep).after(NavigationUpdate).trailing();
    world.add_system(group.require::<With<Agent>>())?;
    world.add_system(
        leave_parents.in_group(AgentStep).first().require::<(With<Agent>, With<Parent>)>(),
    )?;
    world.add_systems_in(AgentStep, (steer::steer_agents, motion::move_agents))?;
    Ok(())
}

/// Agents move in world space. Each keeps its parent until its first step, so that one in a prefab
/// starts where the instance was put.
fn leave_parents(world: &mut World) -> Result {
    let children = world.query_filtered::<&Agent, With<Parent>>().entities();
    children.into_iter().try_for_each(|agent| Ok(world.reparent_in_place(agent, None)?))
}

pub(crate) fn add_to_app(app: App) -> App {
    app.debug_view("agents", view::draw_agents)
}
