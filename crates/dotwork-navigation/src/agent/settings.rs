//! The components that a game writes: what an agent is like, where it goes, and where detail matters.

use dotwork_describe::Describe;
use dotwork_ecs::{Component, Entity};
use dotwork_math::Vec3;
use dotwork_transform::LocalTransform;

use super::AgentState;
use crate::route::{NavAreas, NavFilter, PathRequest};

/// Walks its entity to a goal over the navigation mesh, and around other agents.
///
/// It writes the [`LocalTransform`] in each fixed step, and [`AgentState`] says how it is getting on.
/// Write the position yourself to teleport it. Switch the component off to take the entity over.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_math::vec3;
/// # use dotwork_navigation::*;
/// let mut world = World::new();
/// world.add_plugin(navigation_plugin)?;
/// let corners = [vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 9.0), vec3(9.0, 0.0, 9.0), vec3(9.0, 0.0, 0.0)];
/// world.spawn(NavMesh::from_polygons(AgentSize::PERSON, &corners, &[[0, 1, 2, 3]])?);
///
/// let walker = world.spawn(Agent::new(vec3(5.0, 0.0, 5.0)).with_speed(4.0));
/// (0..180).for_each(|_| world.update(1.0 / 60.0));
/// assert!(world.get::<AgentState>(walker)?.has_arrived());
/// # Ok::<(), Failure>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(enableable, require(LocalTransform, AgentState, PathRequest))]
#[non_exhaustive]
pub struct Agent {
    /// Where it goes. Write this at any time.
    pub goal: Goal,
    /// Its top speed, in metres a second. At 0 its transform is never written, and others walk round it.
    pub speed: f32,
    /// How fast its velocity can change, in metres a second squared.
    pub acceleration: f32,
    /// How fast it turns to face its way, in radians a second. At 0 its rotation is never written.
    pub turn_speed: f32,
    /// The radius of the circle that it keeps clear of other agents.
    pub radius: f32,
    /// Its height. Two agents ignore each other while one is wholly above the other.
    pub height: f32,
    /// How far the entity's origin is above its feet.
    pub base_offset: f32,
    /// How near to its goal it has to come.
    pub stop_distance: f32,
    /// Two agents avoid each other if these have a bit in common. At 0 it walks through all others.
    pub layers: u32,
    /// The areas of the mesh that it does not enter.
    pub excluded: NavAreas,
}

impl Agent {
    /// An agent with this goal, which is a point or an entity, and the default settings.
    pub fn new(goal: impl Into<Goal>) -> Self {
        Self { goal: goal.into(), ..Self::default() }
    }

    /// The same with another top speed.
    #[must_use]
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// The same with another radius and height.
    #[must_use]
    pub fn with_size(self, radius: f32, height: f32) -> Self {
        Self { radius, height, ..self }
    }

    /// The same with another distance at which it stops.
    #[must_use]
    pub fn with_stop_distance(self, stop_distance: f32) -> Self {
        Self { stop_distance, ..self }
    }

    pub(super) fn filter(&self) -> NavFilter {
        NavFilter::new(self.radius, self.height).excluding(self.excluded)
    }

    /// Where its feet are if its entity is here.
    #[inline(always)]
    pub(super) fn feet(&self, place: &LocalTransform) -> Vec3 {
        place.position.with_y(place.position.y - self.base_offset)
    }
}

impl Default for Agent {
    /// A person with no goal.
    fn default() -> Self {
        Self {
            goal: Goal::None,
            speed: 3.5,
            acceleration: 20.0,
            turn_speed: std::f32::consts::TAU,
            radius: 0.5,
            height: 2.0,
            base_offset: 0.0,
            stop_distance: 0.1,
            layers: 1,
            excluded: NavAreas::NONE,
        }
    }
}

/// Where an [`Agent`] goes.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Goal {
    /// Nowhere. It stands, and gives way when it is pushed.
    #[default]
    None,
    /// A point, by a path of its own.
    Point(Vec3),
    /// An entity, which may move. If that has a [`FlowField`](crate::FlowField) the agent follows the
    /// field, and otherwise a path of its own.
    Entity(Entity),
}

impl From<Vec3> for Goal {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl From<Entity> for Goal {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

/// Marks an entity, such as a player, near which agents matter most. Once a world has one, agents
/// that are far from all of them look around less often. They still move in every step.
///
/// ```
/// # use dotwork_ecs::World;
/// # use dotwork_navigation::AgentFocus;
/// # use dotwork_transform::LocalTransform;
/// World::new().spawn((LocalTransform::IDENTITY, AgentFocus::new(40.0)));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentFocus {
    /// Agents beyond this distance look around half as often, and beyond twice as far a quarter as often.
    pub radius: f32,
}

impl AgentFocus {
    /// A focus with this radius.
    pub const fn new(radius: f32) -> Self {
        Self { radius }
    }
}
