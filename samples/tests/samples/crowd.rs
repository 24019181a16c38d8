//! The sample `crowd`.

use dotwork::navigation::{AgentStatus, NavObstacle};
use dotwork::prelude::*;
use dotwork_samples::crowd::{self, Arrivals, Town};

use crate::support::{object, start, with_scene};

#[test]
fn all_arrive_and_none_leaves_the_mesh() {
    const AGENTS: usize = 200;
    let scene = object(&format!("Crowd = {{ agents = {AGENTS}, gates_close_after = 5 }}"));
    let mut app = start(with_scene(crowd::app(), &scene), 0.25);
    let agents = app.world_mut().query::<&Agent>().entities();
    let starts = Vec::from_iter(
        agents.iter().map(|&agent| app.world().get::<LocalTransform>(agent).unwrap().position),
    );
    assert_eq!(agents.len(), AGENTS);

    let mut highest = vec![0.0_f32; AGENTS];
    let has_arrived = |world: &World, agent| world.get::<AgentState>(agent).unwrap().has_arrived();
    while !agents.iter().all(|&agent| has_arrived(app.world(), agent)) {
        app.step(1).unwrap();
        let world = app.world();
        assert!(world.time().elapsed() < 100.0, "some never arrive");
        let navigation = world.resource::<Navigation>().unwrap();
        let graph = navigation.graph(0.3, 1.8).unwrap();
        for (&agent, highest) in agents.iter().zip(&mut highest) {
            let place = world.get::<LocalTransform>(agent).unwrap().position;
            assert!(graph.nearest(place, 0.01).is_some(), "{place} is off the mesh");
            // The plan of the town tells the same without the mesh.
            assert!(
                Town::is_on_a_bridge(place) || place.y.abs() < 0.3 && place.z.abs() > 4.0,
                "{place}"
            );
            let is_in_the_gate = place.x.abs() < 12.0 && (place.z + 36.0).abs() < 0.5;
            assert!(
                !is_in_the_gate || world.time().elapsed() < 6.5,
                "{place} is in the closed gate"
            );
            assert_ne!(world.get::<AgentState>(agent).unwrap().status(), AgentStatus::Unreachable);
            *highest = highest.max(place.y);
        }
    }

    for ((agent, start), highest) in agents.into_iter().zip(starts).zip(highest) {
        let end = app.world().get::<LocalTransform>(agent).unwrap().position;
        assert!(
            end.z * -start.z.signum() > 50.0 && (highest - 3.0).abs() < 0.3,
            "{start} to {end}"
        );
    }
    assert!(app.world().resource::<Arrivals>().unwrap().0 >= AGENTS);
    assert_eq!(app.world_mut().query::<&NavObstacle>().count(), 1);
}

#[test]
fn the_town_grows_to_have_room_for_any_number() {
    for count in [0, 1, 2501] {
        let mut app = start(
            with_scene(crowd::app(), &object(&format!("Crowd.agents = {count}"))),
            1.0 / 60.0,
        );
        app.step(1).unwrap();
        let states = app.world_mut().query::<&AgentState>();
        let is_under_way = |state: &&AgentState| {
            matches!(state.status(), AgentStatus::Moving | AgentStatus::Waiting)
        };
        assert_eq!(states.iter().filter(is_under_way).count(), count);
    }
}
