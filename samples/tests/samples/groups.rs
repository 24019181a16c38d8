use dotwork::prelude::*;
use dotwork_samples::groups::{self, Speeds, Team};
use dotwork_samples::scenes;

use crate::support::*;

/// Each stream of the sample's scene: its team, its Z and its speed.
const STREAMS: [(Team, f32, f64); 3] =
    [(Team::Red, -3.0, 4.0), (Team::Green, 0.0, 6.0), (Team::Blue, 3.0, 8.0)];

fn cubes_at(world: &mut World, z: f32) -> Vec<Vec3> {
    let mut cubes = positions::<With<Team>>(world);
    cubes.retain(|cube| cube.z == z);
    cubes.sort_by(|a, b| a.x.total_cmp(&b.x));
    cubes
}

#[test]
fn no_chunk_mixes_groups() {
    let mut app = start(groups::app(), 0.125);
    for _ in 0..60 {
        app.step(1).unwrap();
        let cubes = app.world_mut().query::<(&LocalTransform, &Team, &Speeds)>();
        assert_eq!(cubes.chunks().count(), 3);
        for chunk in cubes.chunks() {
            let (cubes, team, speeds) = chunk.columns;
            let (_, z, speed) = STREAMS.into_iter().find(|stream| stream.0 == *team).unwrap();
            assert!(cubes.iter().all(|cube| cube.position.z == z));
            assert_eq!(f64::from(speeds.forward), speed);
        }
    }
}

#[test]
fn cubes_wobble_and_vanish_at_the_target_at_any_frame_time() {
    for dt in [0.125, 0.5, 8.0] {
        let stream = "Stream = { team = 'blue', speeds = { forward = 3, wobble = 5 }, length = 20";
        let scene = object(&format!("{stream}, interval = {dt} }}"));
        let mut app = start(with_scene(groups::app(), &scene), dt);
        app.step(80).unwrap();

        // One cube spawns in each frame, and moves from the next.
        let cubes = cubes_at(app.world_mut(), 0.0);
        assert_eq!(cubes.len(), (20.0 / (3.0 * dt)).ceil() as usize);
        for (age, cube) in (0..).zip(cubes) {
            let swings: f64 = (81 - age..=80).map(|at| (20.0 * dt * f64::from(at)).sin()).sum();
            assert_near(cube.x, 3.0 * dt * f64::from(age), 1e-4);
            assert_near(cube.y, 5.0 * dt * swings, 1e-3);
        }
    }
}

#[test]
fn the_filter_moves_one_group_only() {
    let scene = std::fs::read_to_string(scenes::path("groups.toml")).unwrap();
    let scene = scene + &object("MoveOnly = { team = 'green' }");
    let mut app = start(with_scene(groups::app(), &scene), 0.125);
    app.step(9).unwrap();
    for (team, z, speed) in STREAMS {
        let lead = cubes_at(app.world_mut(), z).pop().unwrap();
        assert_near(lead.x, if team == Team::Green { speed - 10.0 } else { -10.0 }, 1e-5);
    }
}
