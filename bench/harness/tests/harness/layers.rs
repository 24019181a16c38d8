//! The checks of the layers must catch a contender that skips part of the work.

use bench_harness::data::{AGENT_SPEED, CROWD_DT, Crowding, DT, GRAVITY, Pile, SIGHT, Swarm, Town};
use bench_harness::{Contender, Library, Options, Roster, Setup, Style, Workload, measure};
use glam::Vec3;

/// Checks a contender with 1,000 entities, and gives the fault if there is one.
fn fault(workload: Workload, build: impl Fn(Setup) -> Contender + 'static) -> Option<String> {
    let mut roster = Roster::default();
    roster.add(workload, Library::Limit, Style::Plain, build);
    let options =
        Options::parse(["--check", &format!("--scale={}", 1000.0 / workload.size() as f64)]);
    measure(&roster, workload, &options.unwrap()).err().map(|error| error.to_string())
}

#[test]
fn neighbours_agree_with_a_test_of_all_pairs_and_not_with_a_shorter_sight() {
    let all_pairs = |sight: f32| {
        move |setup: Setup| {
            let swarm = Swarm::new(setup.entities);
            Contender::new(
                swarm.points().collect::<Vec<_>>(),
                move |points, _| {
                    points.iter_mut().for_each(|point| point.0 = swarm.moved(point.0, point.1))
                },
                move |points, check| {
                    for (point, _) in &*points {
                        let ways = points.iter().map(|other| point - other.0);
                        let ways = ways.filter(|way| way.length_squared() <= sight * sight);
                        check.next_row(&ways.fold(Crowding::default(), Crowding::plus).floats());
                    }
                },
            )
        }
    };
    assert_eq!(fault(Workload::Neighbours, all_pairs(SIGHT)), None);
    assert!(fault(Workload::Neighbours, all_pairs(0.99 * SIGHT)).is_some());
}

#[test]
fn a_crowd_must_walk_and_keep_to_the_mesh_and_apart() {
    // Each agent heads straight for its goal. With walls, it gives up each part of a move that hits one.
    let walking = |speed: f32, has_walls: bool| {
        move |setup: Setup| {
            let town = Town::new(setup.entities);
            let walk = move |(position, goal): &mut (Vec3, Vec3)| {
                let step = (*goal - *position).normalize() * speed * CROWD_DT;
                for part in [step * Vec3::X, step * Vec3::Z] {
                    if !has_walls || town.is_street(*position + part, 0.0) {
                        *position += part;
                    }
                }
            };
            Contender::new(
                town.journeys(),
                move |agents, _| agents.iter_mut().for_each(walk),
                |agents, check| agents.iter().for_each(|agent| check.next_row(&agent.0.to_array())),
            )
        }
    };
    for (speed, has_walls, words) in [
        (0.0, true, "come nearer"),
        (2.0 * AGENT_SPEED, true, "keep to their speed"),
        (AGENT_SPEED, false, "stay on the mesh"),
        (AGENT_SPEED, true, "keep apart"),
    ] {
        let fault = fault(Workload::Crowd10k, walking(speed, has_walls)).expect(words);
        assert!(fault.contains(words), "{fault}");
    }
}

#[test]
fn boxes_that_fall_through_one_another_are_caught() {
    let fault = fault(Workload::Bodies10k, |setup| {
        let fall = |(position, velocity): &mut (Vec3, Vec3)| {
            position.y = (position.y + (velocity.y - 0.5 * GRAVITY * DT) * DT).max(0.5);
            velocity.y -= GRAVITY * DT;
        };
        Contender::new(
            Pile::new(setup.entities).boxes().map(|at| (at, Vec3::ZERO)).collect::<Vec<_>>(),
            move |boxes, _| boxes.iter_mut().for_each(fall),
            |boxes, check| {
                for (position, velocity) in boxes {
                    check.next_row([position.to_array(), velocity.to_array()].as_flattened());
                }
            },
        )
    });
    let fault = fault.expect("the check should fail");
    assert!(fault.contains("after step 64") && fault.contains("keep apart"), "{fault}");
}
