//! The debug view `colliders`.

use std::collections::BTreeSet;

use dotwork_app::{App, Options, RunningApp};
use dotwork_graphics::{Camera, DebugLine, DebugLines, View};
use dotwork_input::Input;
use dotwork_local::DebugViews;

use crate::support::*;

fn app() -> Result<RunningApp> {
    let view =
        View::looking_at(Camera::default(), vec3(0.0, 8.0, 16.0), Vec3::ZERO, UVec2::new(160, 90));
    let app = App::empty().plugin(transform_plugin).with(dotwork_local::local_plugin).physics();
    let mut app = app.local_resource(Input::new(view)).start(&Options::default())?;
    app.state_mut::<DebugViews>()?.set_shown("colliders", true)?;
    Ok(app)
}

fn lines(app: &RunningApp) -> Vec<DebugLine> {
    app.local().resource::<DebugLines>().unwrap().lines().to_vec()
}

#[test]
fn shp_11_each_shape_is_drawn_in_the_colour_of_its_kind() -> Result {
    let mut app = app()?;
    let (world, cube) = (app.world_mut(), mesh_of(&slab(Vec3::ZERO, Vec3::ONE)));
    world.spawn(Gravity(Vec3::ZERO));
    world.spawn((at(-6.0, 0.0, 0.0), Collider::new(ColliderShape::Mesh), cube.clone()));
    world.spawn((at(-3.0, 0.0, 0.0), Body::KINEMATIC, Collider::cone(0.5, 1.0)));
    world.spawn((at(0.0, 0.0, 0.0), Body::DYNAMIC, HULL, cube));
    world.spawn((
        at(3.0, 0.0, 0.0),
        Body::DYNAMIC,
        Collider::sphere(0.5),
        Velocity::linear(0.1 * Vec3::Y),
    ));
    world.spawn((at(6.0, 0.0, 0.0), Collider { is_trigger: true, ..Collider::default() }));
    world.spawn((at(0.0, 0.0, 99.0), Collider::default()));
    app.step(60)?;

    let kind = |line: &DebugLine| {
        ((line.from.x / 3.0).round() as i32, line.color.to_array().map(f32::to_bits))
    };
    let kinds = BTreeSet::from_iter(lines(&app).iter().map(kind));
    assert_eq!((kinds.len(), BTreeSet::from_iter(kinds.iter().map(|it| it.1)).len()), (5, 5));
    assert_eq!(lines(&app).iter().filter(|line| kind(line).0 == 0).count(), 12);
    Ok(())
}

#[test]
fn shp_11_a_large_terrain_takes_few_lines_and_is_exact_nearby() -> Result {
    let mut app = app()?;
    app.world_mut().spawn((at(0.0, 0.0, 0.0), GROUND, land(1_000, |_| 0.0)));
    app.step(1)?;
    let lines = lines(&app);
    assert!(lines.len() < 60_000, "{}", lines.len());
    assert!(lines.iter().any(|line| line.from.z < -480.0));
    let near = Vec::from_iter(lines.iter().filter(|line| line.from.length() < 10.0));
    assert!(near.len() > 600 && near.iter().all(|line| line.from.distance(line.to) < 1.5));
    Ok(())
}
