//! Cameras and lights in each place that a file can hold one. The `views-1` files were written
//! from these worlds.

use dotwork::prelude::*;
use dotwork::scene::graphics::*;
use dotwork::transform::transform_plugin;

use super::library::named;

const SUN: Light = Light { kind: LightKind::Sun, color: Color::WHITE, intensity: 2.0, range: None };
const SPOT: Light = Light { kind: LightKind::Spot { inner_angle: 0.25, outer_angle: 0.5 }, ..SUN };
const POINT: Light = Light { kind: LightKind::Point, range: Some(6.0), ..SUN };

/// A pose whose matrix is exact, and that differs from itself after any half turn.
fn pose(x: f32) -> LocalTransform {
    LocalTransform::from_xyz(x, 2.0, 3.0).with_rotation(Quat::from_xyzw(0.5, -0.5, 0.5, 0.5))
}

/// Spawns `view` in each arrangement, with names that start with `name`.
fn arrange(world: &mut World, name: &str, view: impl Bundle + Copy) -> Result {
    let called = |how: &str| Name::new(format!("{name} {how}"));
    let moving = |x| (pose(x), LocalToWorld(pose(x).to_matrix()));
    let still = |x| (Static, LocalToWorld(pose(x).to_matrix()));
    let cone = Drawable::CONE.components();

    world.spawn((called("alone"), view, moving(1.0)));
    world.spawn((called("with a mesh"), view, moving(2.0), cone));
    let parent = world.spawn((called("with a child"), view, moving(3.0)));
    let child = world.spawn((called("child"), moving(4.0), cone, Parent(parent)));
    world.spawn((called("grandchild"), view, moving(5.0), Parent(child)));
    world.spawn((called("under its like"), view, moving(6.0), Parent(parent)));
    let stretched = PostTransform::from_scale(vec3(1.0, 4.0, 0.5));
    world.spawn((called("stretched"), view, moving(7.0), stretched, cone));

    world.spawn((called("static"), view, still(8.0)));
    world.spawn((called("static with a mesh"), view, still(9.0), cone));
    let parent = world.spawn((called("static with a child"), view, moving(10.0), Static));
    world.spawn((called("static child"), moving(11.0), Static, cone, Parent(parent)));

    let owner = world.spawn((called("prefab"), view, moving(12.0), cone, Prefab));
    let part = world.spawn((called("prefab child"), moving(13.0), cone, Parent(owner), Prefab));
    Ok(world.add(owner, LinkedGroup::from_iter([owner, part].map(Linked))).map(drop)?)
}

fn add_views(world: &mut World) -> Result {
    arrange(world, "Camera", Camera::default())?;
    arrange(world, "Sun", SUN)?;
    arrange(world, "Spot", SPOT)?;
    arrange(world, "Point", POINT)
}

pub fn level() -> Result<World> {
    let mut world = World::new();
    world.add_plugin(transform_plugin)?;
    add_views(&mut world)?;
    world.update(0.0);
    Ok(world)
}

pub fn program() -> Result<RunningApp> {
    App::new().start(&Options::default())
}

/// The same in play, with steered cameras, and commands that wait to place more.
pub fn game() -> Result<RunningApp> {
    let mut app = program()?;
    let world = app.world_mut();
    add_views(world)?;
    let orbit = OrbitCamera { target: Vec3::Y, yaw: 20.0, ..OrbitCamera::default() };
    let orbit = world.spawn((Name::new("Orbit"), orbit.bundle()));
    let fly = world.spawn((Name::new("Fly"), FlyCamera::default().bundle(pose(14.0))));
    for (name, parent) in [("Orbit child", orbit), ("Fly child", fly)] {
        world.spawn((Name::new(name), Drawable::CONE.at(pose(15.0)), Parent(parent)));
    }
    app.step(2)?;

    let (world, mut commands) = (app.world_mut(), CommandBuffer::new());
    commands.spawn((Name::new("Spot to come"), SPOT, pose(16.0), LocalToWorld::default()));
    commands.instantiate(named(world, "Sun prefab"));
    world.defer::<groups::BeginSimulation>(commands);
    Ok(app)
}
