//! Two crowds cross a town in opposite directions, over bridges and through gates. After a while
//! half of the gates close.
//!
//! It teaches navigation. Nearly all of it is setting up: once an entity has an `Agent` with a goal,
//! the library finds its way, keeps it clear of the others and reports when it arrives.

mod town;

use std::f32::consts::{PI, TAU};

use dotwork::navigation::{AgentArrived, NavObstacle};
use dotwork::prelude::*;
use dotwork::scene::graphics::{Mesh, Submesh};
pub use town::Town;

/// Lays out a town that has room for the agents, and spawns them. A scene has one.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Crowd {
    /// How many agents there are.
    #[authoring(default = 10_000, range = 0..=1_000_000)]
    pub agents: u32,
    /// The seconds after which the gates close.
    #[authoring(default = 25.0, range = 0.0..)]
    pub gates_close_after: f32,
    /// Picks each agent's size and speed.
    #[authoring(default)]
    pub seed: u64,
}

/// The goal of one of the two streams. Its flow field leads to the nearest square on one bank.
#[derive(Component, Clone, Copy)]
pub struct Destination {
    /// The sign of that bank's Z.
    pub side: f32,
}

/// A portcullis. Its obstacle is switched off until it closes.
#[derive(Component, Clone, Copy)]
pub struct Gate;

/// How many agents have arrived.
#[derive(Describe, Clone, Default)]
pub struct Arrivals(pub usize);

/// One in this many agents has a stall of its own to go to, by a path of its own.
const STALLHOLDERS: u32 = 25;

/// The sample.
pub fn app() -> App {
    App::new()
        .navigation()
        .authoring::<Crowd>()
        .resource(Arrivals::default())
        .setup(spawn_agents)
        .system(close_gates.in_group(groups::FixedStep))
        .system(count_arrivals)
        .scene_source(crate::scenes::find("crowd.toml"))
}

fn spawn_agents(world: &mut World) -> Result {
    let crowd = *world.singleton::<Crowd>()?;
    let town = Town::for_agents(crowd.agents);
    let figure = world.resource_mut::<Graphics>()?.add_mesh(&figure_mesh())?;
    for destination in world.query::<&Destination>().entities() {
        let side = world.get::<Destination>(destination)?.side;
        let (count, colors) = match side > 0.0 {
            true => (crowd.agents.div_ceil(2), [0xe03828, 0xff9048]),
            false => (crowd.agents / 2, [0x2050e0, 0x48b0ff]),
        };
        world.spawn_batch((0..count).map(|index| {
            let mut random = Random::new(crowd.seed, u64::from(index), u64::from(side > 0.0));
            let radius = random.range(0.25..0.35);
            let position = town.start(index, count, -side) + random.in_sphere().with_y(0.0) * 0.25;
            let goal = match index % STALLHOLDERS {
                0 => Goal::Point(town.stall(position, side, &mut random)),
                _ => Goal::Entity(destination),
            };
            let agent =
                Agent::new(goal).with_size(radius, 5.5 * radius).with_speed(random.range(2.6..3.6));
            let rotation = Quat::from_rotation_y(if side > 0.0 { 0.0 } else { PI });
            let color = Color::hex(colors[0]).lerp(Color::hex(colors[1]), random.f32());
            let place = LocalTransform { position, rotation, scale: radius };
            (agent, figure.at(place), BaseColor(color), Smoothed::default())
        }));
    }
    Ok(())
}

fn close_gates(
    time: Time,
    crowd: Single<&Crowd>,
    gates: Query<
        (&mut LocalTransform, EnabledMut<NavObstacle>),
        (With<Gate>, WithDisabled<NavObstacle>),
    >,
) {
    if time.elapsed() < f64::from(crowd.gates_close_after) {
        return;
    }
    for (gate, mut is_closed) in gates {
        gate.position.y = math::max(gate.position.y - 4.0 * time.delta(), town::CLOSED_GATE_HEIGHT);
        is_closed.set(gate.position.y == town::CLOSED_GATE_HEIGHT);
    }
}

fn count_arrivals(events: EventReader<AgentArrived>, mut arrivals: ResMut<Arrivals>) {
    arrivals.0 += events.len();
}

/// A figure like a pawn, of radius 1, that stands on its origin and leans towards +Z.
fn figure_mesh() -> Mesh {
    const SIDES: u32 = 6;
    let outline = [(0.7, 0.0), (1.0, 3.3), (0.3, 4.0), (0.65, 4.8), (0.0, 5.5)];
    let ring = |(radius, height): (f32, f32)| {
        (0..SIDES).map(move |side| {
            let (sin, cos) = math::sin_cos(TAU * side as f32 / SIDES as f32);
            vec3(radius * cos, height, 0.06 * height - 0.8 * radius * sin)
        })
    };
    let quad = |at: u32| {
        let next = at - at % SIDES + (at + 1) % SIDES;
        [[at, next, at + SIDES], [next, next + SIDES, at + SIDES]]
    };
    let positions = outline.into_iter().flat_map(ring).collect();
    let triangles = (0..4 * SIDES).flat_map(quad).collect();
    Mesh {
        name: "Figure".into(),
        submeshes: vec![Submesh { positions, triangles, ..Submesh::default() }],
    }
}
