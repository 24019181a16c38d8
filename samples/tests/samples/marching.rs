use dotwork::prelude::*;
use dotwork_samples::marching::{self, Destination, Spin};

use crate::support::*;

const MARCH: &str = "March = { count = 600, start = [-8, 0, 0], target = [12, 0, 0], radius = 2 }";

fn layout(world: &World) -> Vec<(u64, Vec<Entity>)> {
    world.chunks().map(|chunk| (chunk.order_version(), chunk.entities().to_vec())).collect()
}

#[test]
fn cubes_pulse_in_the_middle_with_no_structural_change() {
    let mut app = start(with_scene(marching::app(), &object(MARCH)), 0.25);
    let (first_layout, cubes) = (layout(app.world()), app.world_mut().query::<&Spin>().entities());
    let mut has_pulsed = vec![false; 600];
    for frame in 1..=26 {
        let transform = |world: &World, cube| *world.get::<LocalTransform>(cube).unwrap();
        let before: Vec<_> = cubes.iter().map(|&cube| transform(app.world(), cube)).collect();
        app.step(1).unwrap();
        assert_eq!(layout(app.world()), first_layout);
        for (index, &cube) in cubes.iter().enumerate() {
            let now = transform(app.world(), cube);
            let is_in_the_middle = (-1.0..=5.0).contains(&now.position.x);
            let pulse = if is_in_the_middle { 0.3 * f64::from(frame).sin() } else { 0.0 };
            assert_eq!(app.world().is_enabled::<Spin>(cube).unwrap(), !is_in_the_middle);
            assert_eq!(now.rotation == before[index].rotation, is_in_the_middle);
            assert_near(now.scale, 1.0 + pulse, 1e-5);
            has_pulsed[index] |= is_in_the_middle;
        }
    }
    assert_eq!(has_pulsed, [true; 600]);
}

#[test]
fn every_cube_arrives_at_any_frame_time() {
    for dt in [0.13, 0.9, 50.0] {
        let mut app = start(with_scene(marching::app(), &object(MARCH)), dt);
        app.step((24.0 / 4.0 / dt).ceil() as u64).unwrap();
        let cubes = app.world_mut().query::<(&LocalTransform, &Destination)>();
        assert_eq!(cubes.count(), 600);
        for (cube, destination) in &cubes {
            assert_eq!(cube.position, destination.0);
            assert!(cube.position.distance(vec3(12.0, 0.0, 0.0)) <= 2.001);
        }
    }
}
