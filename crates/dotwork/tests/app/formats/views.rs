//! Cameras and lights in each place that a file can hold one. The `views-1` files were written
//! from these worlds.

use dotwork::ecs::ComponentType;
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

/// Where a world came from, which says what its cameras and lights mean.
#[derive(Clone, Copy)]
pub enum Source {
    /// It was loaded, so they face +Z unless they have the tag `FacesBackward`.
    File,
    /// The code that wrote the file built it, and meant them to face -Z.
    Code,
}

fn has_direction(world: &World, entity: Entity) -> bool {
    let light = world.try_get::<Light>(entity);
    world.has::<Camera>(entity) || light.is_some_and(|light| light.kind != LightKind::Point)
}

pub fn is_turned_by_a_load(world: &World, entity: Entity, component: ComponentType) -> bool {
    let parent = world.try_get::<Parent>(entity);
    let is_near =
        has_direction(world, entity) || parent.is_some_and(|of| has_direction(world, of.0));
    let turned =
        ComponentType::list::<(LocalTransform, PostTransform, LocalToWorld, FacesBackward)>();
    is_near && turned.contains(&component)
}

/// The matrix that an entity's mesh is drawn with, and that whose -Z its camera or light faces.
pub fn picture(world: &World, entity: Entity, source: Source) -> Option<String> {
    let &LocalToWorld(matrix) = world.try_get(entity)?;
    let faces_back = match source {
        Source::File => world.has::<FacesBackward>(entity),
        Source::Code => !world.has::<OrbitCamera>(entity),
    };
    let view = if faces_back { matrix } else { FacesBackward::turned(matrix) };
    let rounded = |matrix: Affine3| matrix.to_cols_array().map(|it| (it * 1000.0).round() as i32);
    let mesh = world.has::<Drawn>(entity).then(|| rounded(matrix));
    let view = has_direction(world, entity).then(|| rounded(view));
    Some(format!("{entity} draws {mesh:?} and faces {view:?}"))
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
    // An orbit camera places itself, and today that is with +Z to the front.
    let undone = LocalTransform::from_rotation(FacesBackward::HALF_TURN) * pose(15.0);
    for (name, parent, pose) in [("Orbit child", orbit, undone), ("Fly child", fly, pose(15.0))] {
        world.spawn((Name::new(name), Drawable::CONE.at(pose), Parent(parent)));
    }
    app.step(2)?;

    let (world, mut commands) = (app.world_mut(), CommandBuffer::new());
    commands.spawn((Name::new("Spot to come"), SPOT, pose(16.0), LocalToWorld::default()));
    commands.instantiate(named(world, "Sun prefab"));
    world.defer::<groups::BeginSimulation>(commands);
    Ok(app)
}
