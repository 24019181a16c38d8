//! dotwork's contenders, for the spatial index, physics and navigation.

use bench_harness::data::{AGENT_RADIUS, AGENT_SPEED, BOX_SIZE, CROWD_DT, DT, SIGHT};
use bench_harness::data::{Crowding, Pile, Swarm, Town};
use bench_harness::{Contender, Contenders, Frame, Setup, Style::*, Workload::*};
use dotwork::navigation::{Agent, AgentSize, NavMesh, PathBudget, navigation_plugin};
use dotwork::physics::{self, Body, Collider, physics_plugin};
use dotwork::prelude::*;
use dotwork::spatial::{SpatialIndex, SpatialItem};

const VALID: &str = "the system is valid";
const ALIVE: &str = "the entity is alive and has what it was given";

pub const CONTENDERS: Contenders = &[
    (Neighbours, Plain, neighbours),
    (Neighbours1t, Plain, neighbours),
    (Crowd10k, Plain, crowd),
    (Bodies10k, Plain, pile),
    (Bodies10k1t, Plain, pile),
];

#[derive(Component, Clone, Copy)]
struct Position(Vec3);

#[derive(Component, Clone, Copy)]
struct Velocity(Vec3);

#[derive(Component, Clone, Copy, Default)]
struct Pressed(Crowding);

fn empty(setup: Setup) -> World {
    let mut world = World::with_pool(Pool::new(setup.threads).with_simd(setup.simd));
    world.set_error_policy(dotwork::ecs::ErrorPolicy::Panic);
    world
}

fn neighbours(setup: Setup) -> Contender {
    let swarm = Swarm::new(setup.entities);
    let points = swarm.points().map(|(p, v)| (Position(p), Velocity(v), Pressed::default()));
    let mut world = empty(setup);
    world.spawn_batch(points);
    let drift = move |mut points: Query<(&mut Position, &Velocity)>| {
        points.schedule_parallel(move |(position, velocity)| {
            position.0 = swarm.moved(position.0, velocity.0)
        });
    };
    world.add_system(drift).expect(VALID);
    world.add_system(look_around).expect(VALID);
    Contender::new(world, step(DT), |world, check| {
        world.query::<&Pressed>().iter().for_each(|pressed| check.next_row(&pressed.0.floats()));
    })
}

#[simd]
fn look_around(
    mut positions: Query<&Position>,
    mut results: Query<&mut Pressed, With<Position>>,
    mut index: Cache<SpatialIndex<Vec3, ()>>,
    jobs: Jobs,
) {
    index.rebuild(jobs, &mut positions, |position| SpatialItem::new(position.0, ()));
    let sums = index.search_each(jobs, |own, index| {
        let neighbours = index.within(own.position, SIGHT);
        neighbours.fold(Crowding::default(), |sum, other| sum.plus(own.position - other.position))
    });
    results.job().with(sums.each()).schedule_parallel(|pressed, sum| pressed.0 = *sum);
}

fn crowd(setup: Setup) -> Contender {
    let (town, mut world) = (Town::new(setup.entities), empty(setup));
    world.add_plugin(navigation_plugin).expect(VALID);
    world.set_rate(groups::FixedStep, FixedRate::new(CROWD_DT.into())).expect(VALID);
    let (size, (points, polygons)) = (AgentSize::new(AGENT_RADIUS, 2.0), town.mesh());
    world.spawn(NavMesh::from_polygons(size, &points, &polygons).expect("the mesh is valid"));
    world.spawn(PathBudget(u32::MAX));
    let agents = world.spawn_batch(town.journeys().into_iter().map(|(start, goal)| {
        let agent = Agent::new(goal).with_size(size.radius, size.height).with_speed(AGENT_SPEED);
        (LocalTransform::from_position(start), agent)
    }));
    Contender::new(world, step(CROWD_DT), move |world, check| {
        for &agent in &agents {
            check.next_row(&world.get::<LocalTransform>(agent).expect(ALIVE).position.to_array());
        }
    })
}

/// A frame with exactly one fixed step. The first frame has one at its start, so it takes no time.
fn step(seconds: f32) -> impl FnMut(&mut World, Frame) {
    let mut next = 0.0;
    move |world, _| world.update(std::mem::replace(&mut next, seconds.into()))
}

fn pile(setup: Setup) -> Contender {
    let (pile, mut world) = (Pile::new(setup.entities), empty(setup));
    world.add_plugin(physics_plugin).expect(VALID);
    world.set_rate(groups::FixedStep, FixedRate::new(DT.into())).expect(VALID);
    let cuboid = |center, size| (LocalTransform::from_position(center), Collider::cuboid(size));
    let (center, size, angular) = pile.floor();
    world.spawn((
        cuboid(center, size),
        Body::KINEMATIC,
        physics::Velocity { linear: Vec3::ZERO, angular },
    ));
    world.spawn_batch(pile.walls().map(|(center, size)| cuboid(center, size)));
    let at_rest = (Body::DYNAMIC, physics::Velocity::default());
    let boxes =
        world.spawn_batch(pile.boxes().map(|at| (cuboid(at, Vec3::splat(BOX_SIZE)), at_rest)));
    Contender::new(world, step(DT), move |world, check| {
        for &entity in &boxes {
            let position = world.get::<LocalTransform>(entity).expect(ALIVE).position;
            let velocity = world.get::<physics::Velocity>(entity).expect(ALIVE).linear;
            check.next_row([position.to_array(), velocity.to_array()].as_flattened());
        }
    })
}
