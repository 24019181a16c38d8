use dotwork::RunningApp;
use dotwork::prelude::*;
use dotwork_samples::boids::{self, Heading};

use crate::support::*;

const SCENE: &str = "
[[object]]
name = 'School'
School = { count = 1200, radius = 20, fear_distance = 12 }
[[object]]
name = 'Food'
position = [90, 0, 0]
Target = {}
[[object]]
name = 'Shark'
position = [0, 0, 15]
Predator = {}
";

/// Each fish's position and heading.
fn school(app: &mut RunningApp) -> Vec<(Vec3, Vec3)> {
    let fish = app.world_mut().query::<(&LocalTransform, &Heading)>();
    fish.iter().map(|(fish, heading)| (fish.position, heading.0)).collect()
}

#[test]
fn a_step_matches_a_search_of_all_pairs() {
    let (food, shark) = (vec3(90.0, 0.0, 0.0), vec3(0.0, 0.0, 15.0));
    let mut app = start(with_scene(boids::app(), SCENE), 0.1);
    app.step(2).unwrap();
    let before = school(&mut app);
    app.step(1).unwrap();

    let cells: Vec<_> = before.iter().map(|fish| (fish.0 / 8.0).floor()).collect();
    let mut fleeing = 0;
    for (index, after) in school(&mut app).into_iter().enumerate() {
        let (position, heading) = before[index];
        let (mut centre, mut course, mut count) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        for (other, _) in before.iter().zip(&cells).filter(|(_, cell)| **cell == cells[index]) {
            (centre, course, count) = (centre + other.0, course + other.1, count + 1.0);
        }
        let unit = Vec3::normalize_or_zero;
        let mut wish = unit(course / count - heading) + unit(position - centre / count);
        wish += 2.0 * unit(food - position);
        if position.distance(shark) < 12.0 {
            (wish, fleeing) = (position - shark, fleeing + 1);
        }
        let heading = unit(0.9 * heading + 0.1 * unit(wish));
        assert!(after.1.abs_diff_eq(heading, 1e-4), "{} is not {heading}", after.1);
        assert!(after.0.abs_diff_eq(position + 2.5 * heading, 1e-3));
    }
    assert!((20..600).contains(&fleeing), "{fleeing}");
}

#[test]
fn the_school_reaches_its_target() {
    let mut app = start(with_scene(boids::app(), SCENE), 0.25);
    app.step(24).unwrap();
    let centre = school(&mut app).iter().map(|fish| fish.0).sum::<Vec3>() / 1200.0;
    assert!(centre.distance(vec3(90.0, 0.0, 0.0)) < 30.0, "{centre}");
}
