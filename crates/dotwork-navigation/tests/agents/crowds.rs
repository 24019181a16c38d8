//! Agents among others.

use crate::support::*;

#[test]
fn agt_11_two_agents_pass_without_overlapping() {
    let cases = [(Vec3::Z, 0.5), (Vec3::X, 0.5), (vec3(0.6, 0.0, -0.8), 0.5), (Vec3::Z, 1.5)];
    for (start, radius) in cases {
        let mut world = square();
        let other = Agent::new(start * -9.0).with_size(radius, 2.0);
        let agents = [
            world.spawn((at(0.0, -9.0), Agent::new(Vec3::Z * 9.0))),
            world.spawn((LocalTransform::from_position(start * 9.0), other)),
        ];
        let mut deepest = 0.0_f32;
        arrive(&mut world, &agents, 7.5, |world| deepest = deepest.max(deepest_overlap(world)));
        assert!(deepest < 0.1, "{deepest} from {start} with radius {radius}");
    }
}

#[test]
fn agt_11_an_agent_with_no_speed_is_walked_round_and_other_layers_are_walked_through() {
    let mut world = square();
    let post =
        world.spawn((LocalTransform::from_xyz(0.0, 0.25, 0.0), Agent::default().with_speed(0.0)));
    let mut apart = Agent::new(Vec3::Z * 6.0);
    apart.layers = 2;
    let agents =
        [Agent::new(Vec3::Z * 6.0), apart].map(|agent| world.spawn((at(0.0, -6.0), agent)));
    arrive(&mut world, &agents, 6.0, |world| {
        assert!(position(world, agents[0]).length() > 0.9);
        assert!(position(world, agents[1]).x.abs() < 1e-3);
    });
    assert_eq!(position(&world, post), Vec3::Y * 0.25);
}

#[test]
fn agt_12_opposing_streams_pass_each_other_in_a_passage() {
    for (width, count, kind, limit) in [(5.0, 60, 2, 35.0), (1.0, 30, 0, 45.0), (0.1, 10, 2, 45.0)]
    {
        let mut world = rooms(width, &[0.0]);
        let agents = [-1.0, 1.0].map(|side| {
            let goal = goals(&mut world, Vec3::Z * side * 20.0)[kind];
            crowd(&mut world, count, side * -5.0, goal)
        });
        let (mut steps, mut seen) = (0, Vec::new());
        arrive(&mut world, &agents.concat(), limit, |world| {
            steps += 1;
            if steps % 30 == 0 {
                seen.extend(overlaps(world));
            }
        });
        for (stream, side) in agents.iter().zip([-1.0, 1.0]) {
            assert!(positions(&world, stream).iter().all(|place| place.z * side > 10.0));
        }
        let mean = seen.iter().sum::<f32>() / seen.len() as f32;
        assert!(
            mean < if width < 1.0 { 0.25 } else { 0.12 },
            "a mean overlap of {mean} at width {width}"
        );
    }
}

#[test]
fn agt_13_a_crowd_settles_round_its_goal_and_then_is_still() {
    for kind in [0, 2] {
        let mut world = square();
        let goal = goals(&mut world, Vec3::Z * 8.0)[kind];
        let agents = crowd(&mut world, 100, -1.0, goal);
        arrive(&mut world, &agents, 15.0, |_| {});
        run(&mut world, 240);
        let settled = positions(&world, &agents);
        run(&mut world, 60);
        assert_eq!(positions(&world, &agents), settled);
        settled.iter().for_each(|&place| assert_near(place, Vec3::Z * 8.0, 7.5));
        assert!(deepest_overlap(&mut world) < 0.1);

        // Those at the back move up when the front is gone.
        let (front, back): (Vec<Entity>, Vec<_>) = agents
            .iter()
            .partition(|&&agent| position(&world, agent).distance(Vec3::Z * 8.0) < 3.0);
        world.despawn_all(front).unwrap();
        run(&mut world, 180);
        assert!(positions(&world, &back).iter().any(|place| place.distance(Vec3::Z * 8.0) < 1.0));
    }
}

#[test]
fn agt_13_agents_whose_goals_are_too_close_together_do_not_fight_over_them() {
    let (mut world, mut random) = (square(), Random::new(3, 0, 0));
    let agents = crowd(&mut world, 40, -5.0, Goal::None);
    for &agent in &agents {
        world.get_mut::<Agent>(agent).unwrap().goal = random.in_sphere().with_y(0.0).into();
    }
    run(&mut world, 720);
    let settled = positions(&world, &agents);
    run(&mut world, 60);
    assert_eq!(positions(&world, &agents), settled);
    assert!(agents.iter().all(|&agent| state(&world, agent).has_arrived()));
}

#[test]
fn agt_14_a_heap_of_agents_on_one_spot_spreads_out() {
    let mut world = square();
    world.spawn_batch([Agent::default().with_size(0.3, 2.0); 300]);
    run(&mut world, 420);
    assert!(deepest_overlap(&mut world) < 0.25, "{}", deepest_overlap(&mut world));
}

#[test]
fn agt_15_agents_far_from_every_focus_react_less_often_but_move_in_every_step() {
    let changes = |focus: Option<f32>| {
        let mut world = square();
        world.spawn_batch(focus.map(|x| (at(x, 0.0), AgentFocus::new(20.0))));
        let agents = [-1.0, 1.0].map(|side| {
            world.spawn((at(5.0, side * 8.0), Agent::new(vec3(5.0, 0.0, side * -8.0))))
        });
        let (mut velocity, mut changes) = (Vec3::ZERO, 0);
        run(&mut world, 30);
        for _ in 0..200 {
            run(&mut world, 1);
            let before = std::mem::replace(&mut velocity, state(&world, agents[0]).velocity());
            assert!(velocity.length() > 0.5 && deepest_overlap(&mut world) < 0.5);
            changes += u32::from(velocity.distance(before) > 1e-3);
        }
        arrive(&mut world, &agents, 4.0, |_| {});
        changes
    };
    assert_eq!(changes(Some(0.0)), changes(None));
    assert!(changes(Some(500.0)) <= 27 && changes(None) > 35);
}
