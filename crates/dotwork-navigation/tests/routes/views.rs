//! The debug views.

use dotwork_app::{App, Options};
use dotwork_graphics::{Color, DebugLine, DebugLines};
use dotwork_local::{DebugViews, local_plugin};

use crate::level::Level;
use crate::support::*;

fn lines_of(view: &str) -> Vec<DebugLine> {
    let mut app = App::empty().with(local_plugin).navigation().start(&Options::default()).unwrap();
    let (mut level, world) = (Level::new(9, 16, 5).with_mud(), app.world_mut());
    world.spawn_batch(level.meshes());
    world.spawn_batch(level.obstacles());
    world.spawn((at(20.0, 0.0, 20.0), NavObstacle::cylinder(2.0, 1.0)));
    world.spawn(NavLink::new(ground(3.0, 25.0), ground(13.0, 27.0)).with_cost(1.0).one_way());
    world.spawn(NavLink::new(ground(1.0, 1.0), ground(-9.0, 1.0)));
    world.spawn((FlowField::default(), at(25.0, 0.0, 27.0)));
    world.spawn(PathRequest::new(ground(1.0, 1.0), ground(25.0, 27.0)));
    app.local_mut().resource_mut::<DebugViews>().unwrap().set_shown(view, true).unwrap();
    app.step(2).unwrap();
    app.local().resource::<DebugLines>().unwrap().lines().to_vec()
}

#[test]
fn pth_22_the_views_draw_the_surface_paths_and_fields() {
    let count = |lines: &[DebugLine], color| lines.iter().filter(|it| it.color == color).count();
    let surface = lines_of("navigation");
    // Five boxes and a cylinder, a one-way link, a link with a loose end, and the walls.
    assert_eq!(count(&surface, Color::hex(0xff8c1a)), 5 * 12 + 36);
    assert_eq!((count(&surface, Color::hex(0xff4dff)), count(&surface, Color::RED)), (10, 12));
    assert!(count(&surface, Color::WHITE) > 100);

    let path = lines_of("paths");
    assert!(path.iter().all(|line| line.color == Color::GREEN));
    assert_eq!(
        (path[0].from.xz(), path[path.len() - 1].to.xz()),
        (vec2(1.0, 1.0), vec2(25.0, 27.0))
    );
    assert!((3 * 700..3 * 1024).contains(&lines_of("fields").len()));
}
