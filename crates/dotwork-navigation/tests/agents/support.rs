//! Small levels, and watching the agents in them.

pub use dotwork_ecs::*;
pub use dotwork_math::{Random, Vec3, vec3};
pub use dotwork_navigation::*;
pub use dotwork_transform::*;

pub const STEP: f64 = 1.0 / 60.0;

/// A world in which any report is a panic.
pub fn world() -> World {
    with_navigation(World::new())
}

pub fn with_navigation(mut world: World) -> World {
    world.set_error_policy(ErrorPolicy::Panic);
    world.add_plugin(transform_plugin).unwrap();
    world.add_plugin(navigation_plugin).unwrap();
    world
}

/// A rectangle between two opposite corners, which slopes along Z.
pub fn rectangle(from: Vec3, to: Vec3) -> NavMesh {
    let corners = [from, from.with_x(to.x), to, to.with_x(from.x)];
    NavMesh::from_polygons(AgentSize::PERSON, &corners, &[[0, 1, 2, 3]]).unwrap()
}

/// A level rectangle at height 0. Those that touch are joined.
pub fn floor(world: &mut World, [x, to_x]: [f32; 2], [z, to_z]: [f32; 2]) -> Entity {
    world.spawn(rectangle(vec3(x, 0.0, z), vec3(to_x, 0.0, to_z)))
}

/// A world with a square, 60 across.
pub fn square() -> World {
    let mut world = world();
    floor(&mut world, [-30.0, 30.0], [-30.0, 30.0]);
    world
}

/// Two rooms, below Z = -2 and above Z = 2, with a passage of this width at each of these X.
pub fn rooms(width: f32, passages: &[f32]) -> World {
    let mut world = world();
    floor(&mut world, [-30.0, 30.0], [-30.0, -2.0]);
    floor(&mut world, [-30.0, 30.0], [2.0, 30.0]);
    for x in passages {
        floor(&mut world, [x - width / 2.0, x + width / 2.0], [-2.0, 2.0]);
    }
    world
}

pub fn at(x: f32, z: f32) -> LocalTransform {
    LocalTransform::from_xyz(x, 0.0, z)
}

/// The same place as a goal of each kind: a point, an entity, and an entity with a field.
pub fn goals(world: &mut World, point: Vec3) -> [Goal; 3] {
    let place = LocalTransform::from_position(point);
    [point.into(), world.spawn(place).into(), world.spawn((place, FlowField::default())).into()]
}

/// An agent that others do not get in the way of.
pub fn ghost(goal: impl Into<Goal>) -> Agent {
    let mut agent = Agent::new(goal);
    agent.layers = 0;
    agent
}

/// Agents of various sizes and speeds, in rows of ten that begin at `z` and lead away from 0.
pub fn crowd(world: &mut World, count: u32, z: f32, goal: Goal) -> Vec<Entity> {
    let agents = (0..count).map(|index| {
        let mut random = Random::new(1, u64::from(index), z.to_bits().into());
        let agent = Agent::new(goal)
            .with_size(random.range(0.25..0.4), 1.8)
            .with_speed(random.range(2.5..3.5));
        (agent, at((index % 10) as f32 * 1.2 - 5.4, z + z.signum() * (index / 10) as f32 * 1.2))
    });
    world.spawn_batch(agents).to_vec()
}

/// Runs exactly this many steps.
pub fn run(world: &mut World, steps: usize) {
    for _ in 0..steps {
        // The fixed group ticks at time 0 too, so a whole first frame would have two steps.
        let is_first = world.time().elapsed() == 0.0;
        world.update(if is_first { STEP / 2.0 } else { STEP });
    }
}

/// Runs until all of these have arrived, and gives the seconds that it took. It calls `watch` after each step.
#[track_caller]
pub fn arrive(
    world: &mut World,
    agents: &[Entity],
    limit: f32,
    mut watch: impl FnMut(&mut World),
) -> f32 {
    for step in 1..=(limit * 60.0) as u32 {
        run(world, 1);
        watch(world);
        if agents.iter().all(|&agent| state(world, agent).has_arrived()) {
            return step as f32 / 60.0;
        }
    }
    let late = Vec::from_iter(
        agents.iter().map(|&agent| state(world, agent)).filter(|it| !it.has_arrived()),
    );
    panic!("{} have not arrived, such as {:?}", late.len(), late[0]);
}

pub fn state(world: &World, agent: Entity) -> AgentState {
    *world.get::<AgentState>(agent).unwrap()
}

pub fn position(world: &World, entity: Entity) -> Vec3 {
    world.get::<LocalTransform>(entity).unwrap().position
}

pub fn positions(world: &World, entities: &[Entity]) -> Vec<Vec3> {
    entities.iter().map(|&entity| position(world, entity)).collect()
}

/// Each agent's deepest overlap with another, as a fraction of the sum of their radii.
pub fn overlaps(world: &mut World) -> Vec<f32> {
    let all = Vec::from_iter(
        world
            .query::<(&Agent, &LocalTransform)>()
            .iter()
            .map(|(agent, place)| (agent.radius, place.position)),
    );
    let deepest = |(index, &(radius, place)): (usize, &(f32, Vec3))| {
        let others = all[..index].iter().chain(&all[index + 1..]);
        others.map(|other| 1.0 - place.distance(other.1) / (radius + other.0)).fold(0.0, f32::max)
    };
    all.iter().enumerate().map(deepest).collect()
}

pub fn deepest_overlap(world: &mut World) -> f32 {
    overlaps(world).into_iter().fold(0.0, f32::max)
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(actual.distance(expected) <= tolerance, "{actual} is not {expected}");
}
