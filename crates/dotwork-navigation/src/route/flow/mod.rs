//! Flow fields: the way from everywhere to the nearest of some goals.

mod map;
mod sample;
mod views;

use std::sync::{Arc, OnceLock};

use dotwork_describe::Describe;
use dotwork_ecs::{Component, Entity};
use dotwork_math::Vec3;
use dotwork_transform::LocalToWorld;

use self::map::{FlowMap, Served};
pub use self::sample::{Flow, FlowLink, FlowSample};
use super::check::{self, Checked};
use super::graph::Graph;
use super::{NavFilter, NavGraph};

/// Keeps the cheapest way from every point of a mesh to this entity, or to the nearest of its
/// `goals`. Any number of agents can then [sample](Flow::sample) it, in place of a path each.
///
/// It follows goals that move, and every change to the mesh. While this component is disabled,
/// there is no field.
///
/// ```
/// # use dotwork_ecs::World;
/// # use dotwork_math::{vec2, vec3};
/// # use dotwork_navigation::*;
/// # use dotwork_transform::LocalTransform;
/// # let mut world = World::new();
/// # world.add_plugin(navigation_plugin)?;
/// let corners = [vec3(0., 0., 0.), vec3(0., 0., 9.), vec3(9., 0., 9.), vec3(9., 0., 0.)];
/// world.spawn(NavMesh::from_polygons(AgentSize::PERSON, &corners, &[[0, 1, 2, 3]])?);
/// let exit = world.spawn((FlowField::default(), LocalTransform::from_xyz(8.0, 0.0, 1.0)));
/// world.update(0.0);
///
/// let flow = world.resource::<Navigation>()?.field(exit).unwrap();
/// let way = flow.sample(NavPoint::new(vec3(4.0, 0.0, 1.0))).unwrap();
/// assert_eq!((way.direction, way.distance), (vec2(1.0, 0.0), 4.0));
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[component(enableable, require(LocalToWorld))]
#[non_exhaustive]
pub struct FlowField {
    /// The entities that it leads to. If there are none, it leads to its own. One that is destroyed,
    /// inactive or not loaded is passed over.
    pub goals: Vec<Entity>,
    /// The size of its agents, and the areas that they avoid.
    pub filter: NavFilter,
    /// How far a moving goal may get from where the field was made for, in metres, before it is made
    /// again. A step in which all goals are still brings it up to date too. The default is 1.
    pub tolerance: f32,
    /// The greatest cost for which it knows the way. With `None` it covers the whole mesh.
    pub reach: Option<f32>,
}

impl FlowField {
    /// A field that leads to the nearest of these entities.
    pub fn to(goals: impl IntoIterator<Item = Entity>) -> Self {
        let goals = goals.into_iter().collect();
        Self { goals, filter: NavFilter::default(), tolerance: 1.0, reach: None }
    }

    /// The same, for a size of agent and its areas.
    #[must_use]
    pub fn with_filter(self, filter: NavFilter) -> Self {
        Self { filter, ..self }
    }

    /// The same, with another tolerance.
    #[must_use]
    pub fn with_tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// The same, but only as far as this cost from a goal.
    #[must_use]
    pub fn with_reach(self, reach: f32) -> Self {
        Self { reach: Some(reach), ..self }
    }

    pub(super) fn check(&self) -> Checked {
        check::amount("its `tolerance`", self.tolerance)?;
        check::size("its `reach`", self.reach.unwrap_or(1.0))?;
        self.filter.check()
    }
}

impl Default for FlowField {
    /// A field that leads to its own entity.
    fn default() -> Self {
        Self::to([])
    }
}

/// A flow field as [`Navigation`](super::Navigation) remembers it.
#[derive(Describe, Clone, Debug, PartialEq)]
pub(super) struct PlacedField {
    pub entity: Entity,
    pub plan: FieldPlan,
    /// Where its goals were in the last step.
    pub seen: Vec<Vec3>,
}

/// With a graph, this decides a field's maps.
#[derive(Describe, Clone, Debug, PartialEq)]
pub(super) struct FieldPlan {
    pub goals: Vec<Vec3>,
    pub filter: NavFilter,
    pub reach: Option<f32>,
}

/// A field that can be sampled.
#[derive(Clone)]
pub(super) struct Field {
    pub entity: Entity,
    graph: Arc<Graph>,
    maps: Arc<Maps>,
    /// The point of the mesh at which each goal is now.
    ends: Vec<Option<Vec3>>,
}

struct Maps {
    plan: FieldPlan,
    to_goals: FlowMap,
    served: OnceLock<Served>,
    /// For the ground from which no goal can be reached. Few fields are ever sampled there.
    stranded: OnceLock<FlowMap>,
}

impl Field {
    /// `old` lends its maps if they would come out the same.
    pub fn new(placed: &PlacedField, graph: &Arc<Graph>, old: Option<&Self>) -> Self {
        let PlacedField { entity, plan, seen } = placed;
        let surface = NavGraph { graph, excluded: plan.filter.excluded };
        let is_same = |old: &&Self| {
            old.maps.plan == *plan
                && old.graph.version == graph.version
                && old.graph.links.all == graph.links.all
        };
        let maps = old.filter(is_same).map(|old| old.maps.clone()).unwrap_or_else(|| {
            let to_goals = FlowMap::to_goals(surface, plan);
            Arc::new(Maps {
                plan: plan.clone(),
                to_goals,
                served: OnceLock::new(),
                stranded: OnceLock::new(),
            })
        });
        let ends =
            seen.iter().map(|&goal| Some(map::place_of_goal(surface, goal)?.position)).collect();
        Self { entity: *entity, graph: graph.clone(), maps, ends }
    }
}
