use dotwork::RunningApp;
use dotwork::prelude::*;
use dotwork_samples::waypoints::{self, Waypoint};

use crate::support::*;

fn ground(points: &[(i8, i8)]) -> Vec<Vec3> {
    points.iter().map(|&(x, z)| vec3(x.into(), 0.0, z.into())).collect()
}

fn path(app: &RunningApp) -> &Buffer<Waypoint> {
    app.world().singleton().unwrap()
}

fn click(app: &mut RunningApp, points: &[(i8, i8)]) {
    let view = app.view();
    for point in ground(points) {
        app.input_mut().unwrap().click(MouseButton::Left, view.pixel(point).unwrap());
    }
    app.step(1).unwrap();
}

#[track_caller]
fn assert_points(actual: &[Vec3], expected: &[Vec3]) {
    let is_near = |(a, b): (&Vec3, &Vec3)| a.distance(*b) < 1e-3;
    let agree = actual.len() == expected.len() && actual.iter().zip(expected).all(is_near);
    assert!(agree, "{actual:?} is not {expected:?}");
}

#[test]
fn order_survives_the_spill_to_the_heap() {
    for dt in [0.3, 5.0] {
        let mut app = start(waypoints::app(), dt);
        assert!(path(&app).is_inline() && path(&app).len() == 8);
        click(&mut app, &[(1, 7), (7, -1)]);
        click(&mut app, &[(-5, -5)]);

        let first_half = [(7, -1), (6, 0), (4, 4), (1, 7), (0, 6), (-4, 4)];
        let second_half = [(-6, 0), (-5, -5), (-4, -4), (0, -6), (4, -4)];
        let points: Vec<Vec3> = path(&app).iter().map(|point| point.0).collect();
        assert!(!path(&app).is_inline());
        assert_points(&points, &[ground(&first_half), ground(&second_half)].concat());

        let cubes = ["Slow", "Steady", "Quick"].map(|name| named(app.world_mut(), name));
        let mut visits = [const { Vec::new() }; 3];
        for _ in 0..120 {
            app.step(1).unwrap();
            for (cube, visits) in cubes.into_iter().zip(&mut visits) {
                let position = app.world().get::<LocalTransform>(cube).unwrap().position;
                visits.extend(points.iter().position(|&point| point == position));
            }
        }
        for visits in visits {
            assert!(visits.len() > 11, "{visits:?}");
            assert!(visits.windows(2).all(|pair| pair[1] == (pair[0] + 1) % 11), "{visits:?}");
        }
    }
}

#[test]
fn a_click_starts_an_empty_path() {
    let scene = object("Path = { points = [] }\nFollower = { next = 9 }");
    let mut app = start(with_scene(waypoints::app(), &scene), 1.0);
    app.step(1).unwrap();
    click(&mut app, &[(1, 2)]);
    assert_points(&positions::<()>(app.world_mut()), &ground(&[(1, 2)]));
}

#[test]
fn a_click_on_the_sky_adds_nothing() {
    let scene = object("Path = { points = [] }\nOrbitCamera = { target = [0, 1, 0], pitch = 0 }");
    let mut app = start(with_scene(waypoints::app(), &scene), 1.0);
    app.input_mut().unwrap().click(MouseButton::Left, vec2(640.0, 10.0));
    app.step(1).unwrap();
    assert!(path(&app).is_empty());
}

#[test]
fn the_path_is_drawn_as_a_closed_loop_once_a_frame() {
    let mut app = start(waypoints::app(), 0.1);
    app.step(3).unwrap();
    let (lines, points) = (app.world().resource::<DebugLines>().unwrap(), path(&app));
    for (from, to) in points.iter().zip(points.iter().cycle().skip(1)) {
        let joins = lines.lines().iter().filter(|line| (line.from, line.to) == (from.0, to.0));
        assert_eq!(joins.count(), 1);
    }
}
