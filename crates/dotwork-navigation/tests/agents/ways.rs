//! Slopes, links, areas, and meshes that change.

use crate::support::*;

#[test]
fn agt_07_an_agent_stays_at_the_height_of_the_mesh_and_ignores_other_floors() {
    let mut world = world();
    floor(&mut world, [-1.0, 1.0], [-10.0, 0.0]);
    world.spawn(rectangle(vec3(-1.0, 0.0, 0.0), vec3(1.0, 3.0, 6.0)));
    world.spawn(rectangle(vec3(-1.0, 3.0, 6.0), vec3(1.0, 3.0, 20.0)));
    floor(&mut world, [-9.0, 9.0], [8.0, 18.0]);
    let below = world.spawn((at(0.0, 12.0), Agent::default()));
    let mut settings = Agent::new(vec3(0.0, 3.0, 19.0));
    settings.base_offset = 1.0;
    let above = world.spawn((at(0.0, -5.0), settings));
    arrive(&mut world, &[above], 9.0, |world| {
        let place = position(world, above);
        assert_near(place, vec3(0.0, 1.0 + (place.z / 2.0).clamp(0.0, 3.0), place.z), 0.02);
        assert_eq!(position(world, below), vec3(0.0, 0.0, 12.0));
    });
}

#[test]
fn agt_08_agents_take_links() {
    for kind in 0..3 {
        let mut world = world();
        floor(&mut world, [-20.0, 20.0], [-20.0, -2.0]);
        world.spawn(rectangle(vec3(-20.0, 2.0, 2.0), vec3(20.0, 2.0, 20.0)));
        let link = world.spawn(NavLink::new(vec3(5.0, 0.0, -2.5), vec3(5.0, 2.0, 2.5)));
        let goal = goals(&mut world, vec3(0.0, 2.0, 12.0))[kind];
        let mut agents = crowd(&mut world, 12, -6.0, goal);
        agents.push(world.spawn((at(5.0, -2.5), Agent::new(goal))));
        let (mut before, mut crossed) = (positions(&world, &agents), vec![false; agents.len()]);
        arrive(&mut world, &agents, 20.0, |world| {
            for (index, &agent) in agents.iter().enumerate() {
                let (place, on) = (position(world, agent), state(world, agent).link());
                assert_near(place, std::mem::replace(&mut before[index], place), 0.15);
                assert!(place.z.abs() > 1.999 || on == Some(link), "{place}");
                crossed[index] |= on.is_some();
            }
        });
        assert!(crossed.iter().all(|&has_crossed| has_crossed));
        assert!(before.iter().all(|place| place.y == 2.0));
    }
}

#[test]
fn agt_08_an_agent_does_not_arrive_before_a_link_that_costs_nothing() {
    let mut world = rooms(0.0, &[]);
    world.spawn(NavLink::new(Vec3::Z * -5.0, Vec3::Z * 5.0).with_cost(0.0));
    let goal = goals(&mut world, Vec3::Z * 6.0)[2];
    let agent = world.spawn((at(0.0, -8.0), Agent::new(goal).with_stop_distance(2.0)));
    arrive(&mut world, &[agent], 6.0, |_| {});
    assert_near(position(&world, agent), Vec3::Z * 6.0, 2.0);
}

#[test]
fn agt_09_agents_go_another_way_when_a_gate_closes() {
    let mut world = rooms(2.0, &[0.0, 12.0]);
    let agents =
        goals(&mut world, Vec3::Z * 8.0).map(|goal| world.spawn((at(0.0, -8.0), ghost(goal))));
    run(&mut world, 90);
    world.spawn((at(0.0, 0.0), NavObstacle::cuboid(vec3(4.0, 4.0, 0.5))));
    arrive(&mut world, &agents, 12.0, |world| {
        assert!(
            positions(world, &agents).iter().all(|place| place.z.abs() > 0.7 || place.x > 10.9)
        );
    });
}

#[test]
fn agt_09_an_agent_waits_while_the_mesh_under_it_is_gone() {
    let mut world = world();
    let agents =
        goals(&mut world, Vec3::Z * 25.0).map(|goal| world.spawn((at(0.0, -20.0), ghost(goal))));
    floor(&mut world, [-9.0, 9.0], [0.0, 30.0]);
    for _ in 0..2 {
        let before = positions(&world, &agents);
        run(&mut world, 40);
        assert_eq!(positions(&world, &agents), before);
        assert!(agents.iter().all(|&agent| state(&world, agent).status() == AgentStatus::OffMesh));
        let section = floor(&mut world, [-9.0, 9.0], [-30.0, 0.0]);
        run(&mut world, 60);
        assert!(agents.iter().all(|&agent| position(&world, agent).z > before[0].z + 1.0));
        world.despawn(section);
    }
    floor(&mut world, [-9.0, 9.0], [-30.0, 0.0]);
    arrive(&mut world, &agents, 14.0, |_| {});
}

#[test]
fn agt_10_an_agent_keeps_out_of_its_excluded_areas_even_if_the_field_does_not() {
    let mut world = rooms(2.0, &[12.0]);
    let ford = rectangle(vec3(-1.0, 0.0, -2.0), vec3(1.0, 0.0, 2.0));
    world.spawn(ford.with_areas(|_| NavArea::new(3, 1.0)).unwrap());
    let agents = goals(&mut world, Vec3::Z * 5.0).map(|goal| {
        let mut agent = ghost(goal);
        agent.excluded = NavAreas::of(3);
        world.spawn((at(0.0, -5.0), agent))
    });
    arrive(&mut world, &agents, 12.0, |world| {
        assert!(
            positions(world, &agents).iter().all(|place| place.z.abs() > 1.99 || place.x > 10.9)
        );
    });
}
