use dotwork::prelude::*;
use dotwork_samples::spline::{self, Corner, PathPoint, Rider};

use crate::support::*;

#[test]
fn no_point_or_box_is_in_the_output() {
    let mut app = start(spline::app(), 1.0);
    let world = app.world_mut();
    let mut names: Vec<_> = world.query::<&Name>().iter().map(ToString::to_string).collect();
    names.sort();
    let expected =
        "Camera, Cart, Ground, Hall walls, Stage, Station, Sun, Track, Wagon, Wing walls";
    assert_eq!((names.join(", ").as_str(), world.entity_count()), (expected, 10));
    let mut types = world.chunks().flat_map(|chunk| chunk.types());
    assert!(types.all(|found| !found.name().contains("Box")));

    // The hall's four corners, and the two far corners of the wing. The kiosk is inside.
    let expected = [[-3, -1], [3, -1], [3, 1], [1, 3], [-1, 3], [-3, 1]];
    let corners = world.singleton::<Buffer<Corner>>().unwrap().iter();
    let corners: Vec<_> = corners.map(|corner| corner.0.to_array()).collect();
    assert_eq!(corners, expected.map(|corner| corner.map(|value: i8| f32::from(value))));
}

#[test]
fn the_cart_rides_a_curve_through_the_control_points() {
    let mut app = start(spline::app(), 1.0);
    assert_eq!(app.world().singleton::<Buffer<PathPoint>>().unwrap().len(), 32);
    // Halfway along a span, the curve is at (9(b + c) - a - d) / 16.
    let lap = [(5.0, 3.125), (0.0, 5.0), (-5.0, 3.125), (-8.0, 0.0)];
    for (x, z) in lap.into_iter().chain(lap.map(|(x, z)| (-x, -z))) {
        app.step(1).unwrap();
        let cart = positions::<With<Rider>>(app.world_mut())[0];
        assert!(cart.abs_diff_eq(vec3(x, 0.0, z), 1e-5), "{cart} is not at {x}, {z}");
    }
}

#[test]
fn a_spline_with_no_points_is_refused_with_its_place() {
    let app = with_scene(spline::app(), &object("Spline = {}"));
    let error = app.start(&dotwork::Options::default()).unwrap_err().to_string();
    assert!(error.contains("test.toml:3") && error.contains("three children"), "{error}");
}
