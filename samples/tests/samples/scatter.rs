use std::collections::BTreeMap;

use dotwork::RunningApp;
use dotwork::prelude::*;
use dotwork_samples::scatter::{self, Flight};

use crate::support::*;

fn cubes(app: &mut RunningApp) -> Vec<(Entity, Vec3, Vec3)> {
    let cubes = app.world_mut().query::<(Entity, &LocalTransform, &Flight)>();
    cubes.iter().map(|(entity, cube, flight)| (entity, cube.position, flight.target)).collect()
}

#[test]
fn both_modes_agree() {
    let [mut serial, mut parallel] = ["serial", "parallel"].map(|mode| {
        let settings = format!("mode = '{mode}', batch = 700, total = 2500");
        let scene = object(&format!("Spawner = {{ prefab = 'prefabs/cube.toml', {settings} }}"));
        start(with_scene(scatter::app(), &scene), 0.3)
    });
    let mut most = 0;
    for _ in 0..20 {
        serial.step(1).unwrap();
        parallel.step(1).unwrap();
        assert_eq!(cubes(&mut serial), cubes(&mut parallel));
        most = most.max(cubes(&mut serial).len());
    }
    assert!(most > 2000);
    assert_eq!(cubes(&mut parallel), []);
}

#[test]
fn five_hundred_fly_to_their_targets_and_none_is_left() {
    for dt in [0.125, 3.0] {
        let mut app = start(scatter::app(), dt);
        let at_rest = app.world().entity_count();
        // For each cube, its target and the number of frames that it was seen in.
        let mut seen = BTreeMap::new();
        for frame in 1..=(28.0 / dt) as u32 {
            app.step(1).unwrap();
            for (entity, position, target) in cubes(&mut app) {
                let (_, frames) = seen.entry(entity.to_string()).or_insert((target, 0));
                assert_near(position.length(), 5.0 * dt * f64::from(*frames), 1e-3);
                *frames += 1;
            }
            assert_eq!(seen.len(), (5 * (f64::from(frame) * dt * 5.0) as usize).min(500));
        }
        assert_eq!((seen.len(), app.world().entity_count()), (500, at_rest));

        let mut quadrants = [0; 4];
        for (target, frames) in seen.into_values() {
            assert!(target.y == 0.0 && target.abs().max_element() <= 15.0);
            assert_eq!(frames, (f64::from(target.length()) / (5.0 * dt)).ceil() as i32);
            quadrants[2 * usize::from(target.x > 0.0) + usize::from(target.z > 0.0)] += 1;
        }
        assert!(quadrants.iter().all(|&count| count > 90), "{quadrants:?}");
    }
}
