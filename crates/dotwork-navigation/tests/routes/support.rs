//! Small worlds, and reading them.

pub use dotwork_ecs::*;
pub use dotwork_math::{Quat, Random, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
pub use dotwork_navigation::*;
pub use dotwork_transform::*;

/// Agents with no width, for which an obstacle's hole is exactly its own outline.
pub const POINT: AgentSize = AgentSize::new(0.0, 2.0);

/// A world in which any report is a panic.
pub fn world() -> World {
    let mut world = World::new();
    world.set_error_policy(ErrorPolicy::Panic);
    world.add_plugin(transform_plugin).unwrap();
    world.add_plugin(navigation_plugin).unwrap();
    world
}

/// Runs exactly one fixed step.
pub fn step(world: &mut World) {
    // The fixed group ticks at time 0 too, so a whole first frame would have two steps.
    let is_first = world.time().elapsed() == 0.0;
    world.update(if is_first { 0.5 } else { 1.0 } / 60.0);
}

pub fn at(x: f32, y: f32, z: f32) -> LocalTransform {
    LocalTransform::from_xyz(x, y, z)
}

pub fn ground(x: f32, z: f32) -> Vec3 {
    vec3(x, 0.0, z)
}

/// A piece of level rectangles, each given as its lowest X and Z and then its highest.
pub fn floor(size: AgentSize, height: f32, rectangles: &[[f32; 4]]) -> NavMesh {
    let corners = |&[x0, z0, x1, z1]: &[f32; 4]| [(x0, z0), (x0, z1), (x1, z1), (x1, z0)];
    let points: Vec<_> =
        rectangles.iter().flat_map(corners).map(|(x, z)| vec3(x, height, z)).collect();
    let polygons: Vec<_> =
        (0..rectangles.len() as u32).map(|it| [0, 1, 2, 3].map(|at| 4 * it + at)).collect();
    NavMesh::from_polygons(size, &points, &polygons).unwrap()
}

/// A world with one piece for people, at height 0, after one step.
pub fn world_of(rectangles: &[[f32; 4]]) -> World {
    let mut world = world();
    world.spawn(floor(AgentSize::PERSON, 0.0, rectangles));
    step(&mut world);
    world
}

pub fn navigation(world: &World) -> &Navigation {
    world.resource().unwrap()
}

/// The graph of the smallest size.
pub fn graph(world: &World) -> NavGraph<'_> {
    navigation(world).graph(0.0, 0.0).unwrap()
}

pub fn path(world: &World, from: Vec3, to: Vec3) -> Path {
    navigation(world).find_path(&PathRequest::new(from, to))
}

pub fn positions(path: &Path) -> Vec<Vec3> {
    path.waypoints().iter().map(|waypoint| waypoint.position).collect()
}

pub fn sample(world: &World, field: Entity, position: Vec3) -> Option<FlowSample> {
    navigation(world).field(field).unwrap().sample(NavPoint::new(position))
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3) {
    assert!(actual.distance(expected) <= 2e-3, "{actual} is not {expected}");
}

#[track_caller]
pub fn assert_about(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}
