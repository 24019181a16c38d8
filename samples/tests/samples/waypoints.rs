use dotwork::RunningApp;
use dotwork::prelude::*;
use dotwork_samples::waypoints::{self, Clicks, Waypoint};

use crate::support::*;

fn ground(points: &[(i8, i8)]) -> Vec<Vec3> {
    points.iter().map(|&(x, z)| vec3(x.into(), 0.0, z.into())).collect()
}

fn path(app: &RunningApp) -> &Buffer<Waypoint> {
    app.world().singleton().unwrap()
}

fn click(app: &mut RunningApp, points: &[(i8, i8)]) {
    app.world().resource_mut::<Clicks>().unwrap().0 = ground(points);
    app.step(1).unwrap();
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
        let expected = [ground(&first_half), ground(&second_half)].concat();
        assert!(!path(&app).is_inline());
        assert!(path(&app).iter().map(|point| &point.0).eq(&expected));

        let cubes = ["Slow", "Steady", "Quick"].map(|name| named(app.world_mut(), name));
        let mut visits = [const { Vec::new() }; 3];
        for _ in 0..120 {
            app.step(1).unwrap();
            for (cube, visits) in cubes.into_iter().zip(&mut visits) {
                let position = app.world().get::<LocalTransform>(cube).unwrap().position;
                visits.extend(expected.iter().position(|&point| point == position));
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
    assert_eq!(positions::<()>(app.world_mut()), ground(&[(1, 2)]));
}
