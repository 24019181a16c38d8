//! One agent and its goal.

use crate::support::*;

#[test]
fn agt_01_an_agent_walks_round_corners_to_a_point_an_entity_or_a_field() {
    let (mut world, end) = (rooms(0.1, &[10.0]), vec3(0.0, 0.0, 10.0));
    for goal in goals(&mut world, end) {
        let agent = world.spawn((at(0.0, -10.0), ghost(goal).with_speed(5.0)));
        let mut velocity = Vec3::ZERO;
        let seconds = arrive(&mut world, &[agent], 10.0, |world| {
            let (now, place) = (state(world, agent).velocity(), position(world, agent));
            assert!(now.length() < 5.001, "{now}");
            assert!(
                place.z.abs() > 1.999 || (place.x - 10.0).abs() < 0.051,
                "{place} is off the mesh"
            );
            assert!(now.length() - velocity.length() < 20.01 / 30.0 || place.z.abs() < 3.0);
            velocity = now;
        });
        // The shortest way is 29.6 long.
        assert!((5.9..7.2).contains(&seconds), "{goal:?} took {seconds}");
        run(&mut world, 30);
        assert_near(position(&world, agent), end, 0.15);
        assert_eq!(state(&world, agent).velocity(), Vec3::ZERO);
        assert_near(state(&world, agent).destination().unwrap(), end, 1e-3);
    }
}

#[test]
fn agt_02_an_agent_turns_to_face_its_way_at_its_turn_speed() {
    let mut world = square();
    let ways = [Vec3::X, -Vec3::Z, vec3(-0.6, 0.0, -0.8), vec3(-0.6, 0.0, 0.8)];
    let agents = ways.map(|way| world.spawn(ghost(way * 20.0)));
    let mut rigid = ghost(Vec3::X * 20.0);
    rigid.turn_speed = 0.0;
    let rigid = world.spawn(rigid);
    let forward = |world: &World, agent| world.get::<LocalTransform>(agent).unwrap().forward();
    for _ in 0..40 {
        let before = agents.map(|agent| forward(&world, agent));
        run(&mut world, 1);
        for (agent, before) in agents.into_iter().zip(before) {
            assert_near(forward(&world, agent), before, std::f32::consts::TAU / 60.0);
        }
    }
    agents
        .into_iter()
        .zip(ways)
        .for_each(|(agent, way)| assert_near(forward(&world, agent), way, 1e-3));
    assert_eq!(forward(&world, rigid), Vec3::Z);
}

#[test]
fn agt_03_each_arrival_is_reported_once_and_a_new_goal_is_taken_up_at_once() {
    let mut world = square();
    let mut arrivals = world.subscribe::<AgentArrived>();
    let agent = world.spawn(Agent::default());
    run(&mut world, 2);
    assert_eq!(state(&world, agent).status(), AgentStatus::Idle);
    let goals = [goals(&mut world, Vec3::X * 5.0), goals(&mut world, Vec3::Z * 5.0)];
    for (goal, end) in
        (0..3).flat_map(|kind| [(goals[0][kind], Vec3::X), (goals[1][kind], Vec3::Z)])
    {
        let settings = &mut *world.get_mut::<Agent>(agent).unwrap();
        (settings.goal, settings.stop_distance) = (goal, 1.0);
        run(&mut world, 1);
        assert!(!state(&world, agent).has_arrived());
        run(&mut world, 200);
        assert!((0.85..1.05).contains(&position(&world, agent).distance(end * 5.0)));
        assert_eq!(Vec::from_iter(arrivals.read(&world).iter().map(|event| event.agent)), [agent]);
    }
}

#[test]
fn agt_04_an_agent_follows_a_goal_that_moves_and_stops_when_it_is_gone() {
    for kind in 0..3 {
        let mut world = rooms(2.0, &[0.0]);
        let mut place = vec3(-10.0, 0.0, -8.0);
        let goal = goals(&mut world, place)[kind];
        let agent = world.spawn((at(-12.0, -8.0), Agent::new(goal)));
        arrive(&mut world, &[agent], 3.0, |_| {});
        for corner in [vec3(0.0, 0.0, -4.0), vec3(0.0, 0.0, 4.0), vec3(-12.0, 0.0, 4.0)] {
            while place != corner {
                place = place.move_towards(corner, 2.0 / 60.0);
                match goal {
                    Goal::Entity(goal) => {
                        world.set(goal, LocalTransform::from_position(place)).unwrap()
                    }
                    _ => world.get_mut::<Agent>(agent).unwrap().goal = place.into(),
                }
                run(&mut world, 1);
                assert_near(position(&world, agent), place, 2.5);
            }
        }
        run(&mut world, 120);
        assert!(state(&world, agent).has_arrived());
        assert_near(position(&world, agent), place, 1.0);
        if let Goal::Entity(goal) = goal {
            world.despawn(goal);
            run(&mut world, 16);
            assert_eq!(state(&world, agent).status(), AgentStatus::Idle);
        }
    }
}

#[test]
fn agt_04_an_agent_that_chases_another_stops_where_they_touch() {
    let mut world = square();
    let prey = world.spawn((at(5.0, 0.0), Agent::default()));
    let hunter = world.spawn(Agent::new(prey));
    run(&mut world, 240);
    assert!(state(&world, hunter).has_arrived());
    assert_near(position(&world, prey), Vec3::X * 5.0, 0.05);
    assert!((0.95..1.15).contains(&position(&world, hunter).distance(position(&world, prey))));
}

#[test]
fn agt_05_an_unreachable_goal_is_reported_with_the_nearest_point() {
    let mut world = rooms(0.0, &[]);
    let mut failures = world.subscribe::<GoalUnreachable>();
    let agents = goals(&mut world, vec3(4.0, 0.0, 9.0))
        .map(|goal| world.spawn((at(0.0, -9.0), ghost(goal))));
    run(&mut world, 240);
    let (nearest, events) =
        (vec3(4.0, 0.0, -2.0), Vec::from_iter(failures.read(&world).iter().copied()));
    assert_eq!(events.len(), 3);
    for agent in agents {
        assert_near(
            events.iter().find(|event| event.agent == agent).unwrap().nearest,
            nearest,
            0.01,
        );
        assert_near(position(&world, agent), nearest, 0.15);
        assert_eq!(state(&world, agent).status(), AgentStatus::Unreachable);
    }
    floor(&mut world, [-5.0, -3.0], [-2.0, 2.0]);
    arrive(&mut world, &agents, 9.0, |_| {});
}

#[test]
fn agt_05_each_new_goal_that_is_unreachable_is_reported() {
    for kind in 0..3 {
        let mut world = rooms(0.0, &[]);
        let mut failures = world.subscribe::<GoalUnreachable>();
        let agent = world.spawn((at(0.0, -20.0), Agent::default()));
        for x in [-9.0, 9.0] {
            let goal = goals(&mut world, vec3(x, 0.0, 9.0))[kind];
            world.get_mut::<Agent>(agent).unwrap().goal = goal;
            run(&mut world, 30);
            let events = Vec::from_iter(failures.read(&world).iter().copied());
            assert_eq!(events.len(), 1);
            assert_near(events[0].nearest, vec3(x, 0.0, -2.0), 0.01);
        }
    }
}

#[test]
fn agt_01_an_agent_that_cannot_use_a_field_goes_to_the_nearest_of_its_goals() {
    let mut world = square();
    let mut field = FlowField::default();
    field.goals = vec![world.spawn(at(-20.0, 0.0)), world.spawn(at(14.0, 0.0))];
    let mut agent = Agent::new(world.spawn(field.clone()));
    agent.excluded = NavAreas::of(3);
    let agent = world.spawn((at(9.0, 0.0), agent));
    world.update(0.0);
    assert!(state(&world, agent).velocity().is_finite());
    arrive(&mut world, &[agent], 3.0, |_| {});
    assert_near(position(&world, agent), Vec3::X * 14.0, 0.15);
    world.despawn_all(field.goals).unwrap();
    run(&mut world, 16);
    assert_eq!(state(&world, agent).status(), AgentStatus::Idle);
}

#[test]
fn agt_06_the_game_can_teleport_an_agent_or_take_it_over() {
    let (mut world, end) = (rooms(1.0, &[10.0]), vec3(0.0, 0.0, 10.0));
    for goal in goals(&mut world, end) {
        let agent = world.spawn((at(0.0, 5.0), ghost(goal)));
        arrive(&mut world, &[agent], 3.0, |_| {});
        world.set(agent, LocalTransform::from_xyz(5.0, 1.0, -5.0)).unwrap();
        run(&mut world, 1);
        assert_near(position(&world, agent), vec3(5.0, 0.0, -5.0), 0.03);
        assert!(!state(&world, agent).has_arrived());

        run(&mut world, 30);
        world.set_enabled::<Agent>(agent, false).unwrap();
        world.set(agent, LocalTransform::from_xyz(15.0, 0.5, -3.0)).unwrap();
        run(&mut world, 30);
        assert_eq!(position(&world, agent), vec3(15.0, 0.5, -3.0));
        world.set_enabled::<Agent>(agent, true).unwrap();
        arrive(&mut world, &[agent], 8.0, |_| {});
    }
}

#[test]
fn agt_06_instances_of_a_prefab_find_their_own_ways() {
    let mut world = square();
    let prefab = world.spawn((Prefab, Agent::new(Vec3::ZERO)));
    let agents = [-9.0, 9.0].map(|x| world.instantiate_at(prefab, vec3(x, 0.0, 3.0)).unwrap());
    arrive(&mut world, &agents, 6.0, |_| {});
    agents.into_iter().for_each(|agent| assert_near(position(&world, agent), Vec3::ZERO, 1.5));
}
