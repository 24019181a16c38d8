use dotwork::prelude::*;
use dotwork_samples::wave::{self, Cube};
use dotwork_samples::wave_objects::{self, Objects};

use crate::support::*;

/// The cubes in spawning order, in 64-bit arithmetic with the standard library's sine.
fn reference(half_x: i32, half_z: i32, spacing: f64, dt: f64, frames: u32) -> Vec<[f64; 3]> {
    let mut cubes = Vec::new();
    for (x, z) in (-half_x..half_x).flat_map(|x| (-half_z..half_z).map(move |z| (x, z))) {
        let (x, mut y, z) = (f64::from(x) * spacing, 0.0, f64::from(z) * spacing);
        for frame in 1..=frames {
            y += (3.0 * dt * f64::from(frame) + 0.2 * f64::sqrt(x * x + y * y + z * z)).sin();
        }
        cubes.push([x, y, z]);
    }
    cubes
}

#[track_caller]
fn assert_match(actual: &[Vec3], expected: &[[f64; 3]]) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        (0..3).for_each(|axis| assert_near(actual[axis], expected[axis], 2e-3));
    }
}

#[test]
fn heights_match_a_64_bit_reference() {
    let mut app = start(wave::app(), 1.0 / 60.0);
    app.step(20).unwrap();
    let cubes = positions::<With<Cube>>(app.world_mut());
    assert_match(&cubes, &reference(40, 40, 1.1, 1.0 / 60.0, 20));
    let placed = app.world_mut().query_filtered::<&LocalToWorld, With<Cube>>();
    assert!(placed.iter().map(LocalToWorld::position).eq(cubes));
}

#[test]
fn the_grid_has_defaults_and_a_limit() {
    let mut app = start(with_scene(wave::app(), &object("WaveGrid = { half_z = 1 }")), 0.1);
    assert_match(&positions::<With<Cube>>(app.world_mut()), &reference(40, 1, 1.1, 0.1, 0));

    let huge = object("WaveGrid = { half_x = 2000000000, half_z = 2000000000 }");
    let error = with_scene(wave::app(), &huge).start(&dotwork::Options::default()).unwrap_err();
    assert!(error.to_string().contains("16000000000000000000 cubes"), "{error}");
}

#[test]
fn objects_in_a_loop_objects_in_a_job_and_entities_agree() {
    let scene = object("WaveGrid = { half_x = 30, half_z = 20, spacing = 0.7 }");
    let mut app = start(with_scene(wave_objects::app(), &scene), 0.05);
    app.step(12).unwrap();
    let entities = positions::<With<Cube>>(app.world_mut());
    assert_match(&entities, &reference(30, 20, 0.7, 0.05, 12));
    let objects = app.world().resource::<Objects>().unwrap();
    for objects in [&objects.in_a_loop, &objects.in_a_job] {
        assert!(objects.iter().map(|object| &object.transform.position).eq(&entities));
    }
}
