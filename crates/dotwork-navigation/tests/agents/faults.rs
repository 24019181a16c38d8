//! Bad values.

use dotwork_assets::Name;

use crate::support::*;

fn edit(world: &mut World, entity: Entity) -> &mut Agent {
    world.get_mut(entity).unwrap()
}

#[test]
fn agt_16_a_bad_value_is_reported_once_and_the_other_agents_go_on() {
    let cases: [(&str, fn(&mut World, Entity)); 7] = [
        ("`Agent.speed` is -1", |world, agent| edit(world, agent).speed = -1.0),
        ("`Agent.radius` is NaN", |world, agent| edit(world, agent).radius = f32::NAN),
        ("`Agent.height` is 0", |world, agent| edit(world, agent).height = 0.0),
        ("`Agent.acceleration` is inf", |world, agent| {
            edit(world, agent).acceleration = f32::INFINITY
        }),
        ("`Agent.goal` is NaN", |world, agent| edit(world, agent).goal = Vec3::NAN.into()),
        ("position is inf", |world, agent| world.set(agent, at(f32::INFINITY, 0.0)).unwrap()),
        ("`AgentFocus.radius` is -2", |world, agent| _ = world.add(agent, AgentFocus::new(-2.0))),
    ];
    for (expected, spoil) in cases {
        let mut world = square();
        world.set_error_policy(ErrorPolicy::Collect);
        let bad = world.spawn((Agent::new(Vec3::X * -4.0), Name::new("Odd one")));
        let good = world.spawn((at(1.0, 0.0), Agent::new(Vec3::X * 4.0)));
        run(&mut world, 5);
        spoil(&mut world, bad);
        arrive(&mut world, &[good], 3.0, |_| {});
        let said = Vec::from_iter(world.take_reports().iter().map(ToString::to_string));
        let [report] = &said[..] else { panic!("{expected}: {said:?}") };
        assert!(
            report.contains(expected) && report.contains(&format!("entity {bad} (\"Odd one\")")),
            "{report}"
        );

        world.add(bad, (at(0.0, 0.0), Agent::new(Vec3::X * -4.0))).unwrap();
        arrive(&mut world, &[bad], 3.0, |_| {});
        assert!(world.take_reports().is_empty());
    }
}

#[test]
fn agt_16_extreme_values_that_are_allowed_keep_all_agents_on_the_mesh() {
    let (mut world, mut random) = (rooms(1.0, &[0.0]), Random::new(5, 0, 0));
    let goals = goals(&mut world, Vec3::Z * 9.0);
    let agents = crowd(&mut world, 60, -3.0, Goal::None);
    for (index, &agent) in agents.iter().enumerate() {
        let mut pick = |values: [f32; 3]| values[random.range(0..3_u32) as usize];
        let agent = edit(&mut world, agent);
        agent.goal = [goals[0], goals[2], Vec3::splat(1e6).into()][index % 3];
        (agent.speed, agent.acceleration) = (pick([1e-30, 3.0, 1e6]), pick([1e-3, 20.0, 1e6]));
        (agent.radius, agent.height) = (pick([1e-3, 0.5, 1e3]), pick([1e-3, 2.0, 1e3]));
        (agent.turn_speed, agent.stop_distance) = (pick([1e-30, 6.0, 1e6]), pick([0.0, 1.0, 1e6]));
    }
    run(&mut world, 60);
    for agent in agents {
        let place = world.get::<LocalTransform>(agent).unwrap();
        assert!(
            place.position.abs().max_element() < 30.01
                && (place.rotation.length() - 1.0).abs() < 1e-4,
            "{place:?}"
        );
    }
}
