//! Agents in scene files.

use dotwork_bake::builtin::{MeshRenderer, MeshSource, Shape};
use dotwork_bake::{Authoring, Bake, Baker, Baking, ObjectRef, TransformUsage};
use dotwork_ecs::{Failure, Result};
use dotwork_math::Vec3;

use super::{Agent, AgentFocus, Goal, check};

pub(crate) fn add_bakers(baking: Baking) -> Baking {
    baking.authoring::<AgentAuthoring>().authoring::<FocusAuthoring>()
}

/// Walks the object to a goal over the navigation mesh, and around other agents.
#[derive(Authoring)]
#[authoring(name = "Agent")]
struct AgentAuthoring {
    /// The object to go to. If that has a `FlowField`, the agent follows the field.
    goal: Option<ObjectRef>,
    /// A point to go to, in place of `goal`.
    point: Option<Vec3>,
    /// Its top speed, in metres a second. At 0 it is never moved, and others walk round it.
    #[authoring(default = Agent::default().speed, range = 0.0..)]
    speed: f32,
    /// How fast its velocity can change, in metres a second squared.
    #[authoring(default = Agent::default().acceleration, range = 0.001..)]
    acceleration: f32,
    /// How fast it turns to face its way, in degrees a second. At 0 it is never turned.
    #[authoring(default = 360.0, range = 0.0..)]
    turn_speed: f32,
    /// The radius of the circle that it keeps clear of other agents.
    #[authoring(default = Agent::default().radius, range = 0.001..)]
    radius: f32,
    /// Its height. Two agents ignore each other while one is wholly above the other.
    #[authoring(default = Agent::default().height, range = 0.001..)]
    height: f32,
    /// How far the object's origin is above its feet. The default stands a built-in mesh on the ground.
    base_offset: Option<f32>,
    /// How near to its goal it has to come.
    #[authoring(default = Agent::default().stop_distance, range = 0.0..)]
    stop_distance: f32,
    /// Two agents avoid each other if they have a layer in common.
    #[authoring(default = vec![0], range = 0..=31)]
    layers: Vec<u8>,
    /// The ids of the areas that it does not enter.
    #[authoring(default, range = 0..=31)]
    excluded: Vec<u8>,
}

impl Bake for AgentAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        if baker.is_static(baker.object()) {
            return Err(Failure::new("a static object cannot move, so it cannot have an `Agent`"));
        }
        let goal = match (self.goal, self.point) {
            (Some(_), Some(_)) => {
                return Err(Failure::new(
                    "an `Agent` can have a `goal` or a `point`, but not both",
                ));
            }
            (Some(object), None) => baker.entity_of(object, TransformUsage::Renderable).into(),
            (None, Some(point)) => point.into(),
            (None, None) => Goal::None,
        };
        let agent = Agent {
            goal,
            speed: self.speed,
            acceleration: self.acceleration,
            turn_speed: self.turn_speed.to_radians(),
            radius: self.radius,
            height: self.height,
            base_offset: self.base_offset.unwrap_or_else(|| depth_of_mesh(baker)),
            stop_distance: self.stop_distance,
            layers: self.layers.iter().fold(0, |all, layer| all | 1 << layer),
            excluded: self.excluded.iter().copied().collect(),
        };
        check::agent(&agent).map_err(|fault| Failure::new(fault.to_string()))?;
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, agent)
    }
}

/// How far the object's built-in mesh reaches below its origin. A model is taken to stand on its origin.
fn depth_of_mesh(baker: &mut Baker) -> f32 {
    let object = baker.object();
    let depth = match baker.get::<MeshRenderer>(object).map(|renderer| &renderer.mesh) {
        Some(MeshSource::Shape(Shape::Capsule)) => 1.0,
        Some(MeshSource::Shape(shape)) if *shape != Shape::Plane => 0.5,
        _ => return 0.0,
    };
    depth * baker.world_matrix(object).matrix3.y_axis.length()
}

/// Agents that are far from all objects with this look around less often.
#[derive(Authoring)]
#[authoring(name = "AgentFocus")]
struct FocusAuthoring {
    /// Agents within this distance look around at the full rate.
    #[authoring(default = 40.0, range = 0.0..=1e6)]
    radius: f32,
}

impl Bake for FocusAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::Renderable);
        baker.add(entity, AgentFocus::new(self.radius))
    }
}
