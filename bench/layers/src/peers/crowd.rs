//! `crowd_10k` with landmass, which has no way to use several threads.

use std::sync::Arc;

use bench_harness::data::{AGENT_RADIUS, AGENT_SPEED, CROWD_DT, Town};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use landmass::{
    Agent, Archipelago, ArchipelagoOptions, FromAgentRadius, Island, NavigationMesh, Transform,
    Vec3, XYZ,
};

pub(super) const CONTENDERS: Contenders = &[(Crowd10k, Plain, crowd)];

/// An agent heeds others whose edge is within this of its centre. It is about as far as dotwork's
/// agents look at this speed. The default is 5, which is slower.
const NEIGHBOURHOOD: f32 = 2.3;

/// landmass has Z up.
fn upright(point: glam::Vec3) -> Vec3 {
    Vec3::new(point.x, point.z, point.y)
}

fn crowd(setup: Setup) -> Contender {
    let town = Town::new(setup.entities);
    let (points, polygons) = town.mesh();
    let mesh = NavigationMesh {
        vertices: points.into_iter().map(upright).collect(),
        polygon_type_indices: vec![0; polygons.len()],
        polygons: polygons.iter().map(|corners| corners.map(|at| at as usize).into()).collect(),
        height_mesh: None,
    };
    let defaults = ArchipelagoOptions::from_agent_radius(AGENT_RADIUS);
    let mut level =
        Archipelago::<XYZ>::new(ArchipelagoOptions { neighbourhood: NEIGHBOURHOOD, ..defaults });
    let mesh = Arc::new(mesh.validate().expect("the mesh is valid"));
    level.add_island(Island::new(Transform { translation: Vec3::ZERO, rotation: 0.0 }, mesh));

    let add_agent = |(start, goal)| {
        let mut agent =
            Agent::create(upright(start), Vec3::ZERO, AGENT_RADIUS, AGENT_SPEED, AGENT_SPEED);
        agent.current_target = Some(upright(goal));
        level.add_agent(agent)
    };
    let agents: Vec<_> = town.journeys().into_iter().map(add_agent).collect();
    Contender::new(
        (level, agents),
        |(level, agents), _| {
            level.update(CROWD_DT);
            for &id in &*agents {
                let agent = level.get_agent_mut(id).expect("no agent is removed");
                agent.velocity = *agent.get_desired_velocity();
                agent.position += agent.velocity * CROWD_DT;
            }
        },
        |(level, agents), check| {
            for agent in agents.iter().filter_map(|&id| level.get_agent(id)) {
                check.next_row(&[agent.position.x, agent.position.z, agent.position.y]);
            }
        },
    )
}
