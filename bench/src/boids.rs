//! The systems of the sample `boids`, with its scene's settings as constants.

use bench_harness::data::{self, CELL_SIZE, CHASE, DT, FEAR_DISTANCE, SWIM_SPEED};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use dotwork::prelude::*;
use dotwork::transform::transform_plugin;

use crate::components::*;

pub const CONTENDERS: Contenders = &[(Boids, Plain, boids)];

#[derive(Component)]
struct Heading(Vec3);

#[derive(Component)]
struct Target;

#[derive(Component)]
struct Predator;

#[derive(Component)]
struct Orbit {
    degrees_per_second: f32,
}

struct Cell {
    centre: Vec3,
    heading: Vec3,
    target: Option<Vec3>,
    predator: Option<Vec3>,
}

#[derive(Default)]
struct Grid {
    fish: JobMultiMap<IVec3, (Vec3, Vec3)>,
    cells: JobMap<IVec3, Cell>,
}

fn boids(setup: Setup) -> Contender {
    let at = |position| {
        let place = LocalTransform::from_position(position);
        (place, LocalToWorld(place.to_matrix()))
    };
    let orbiting = |(position, degrees_per_second)| (at(position), Orbit { degrees_per_second });
    let school = data::school(setup.entities).map(|(place, heading)| (at(place), Heading(heading)));
    let (mut world, fish) = world_of(setup, school);
    world.spawn_batch(data::TARGETS.map(|target| (orbiting(target), Target)));
    world.spawn((orbiting(data::PREDATOR), Predator));
    world.add_plugin(transform_plugin).expect(VALID);
    world.add_system(orbit).expect(VALID);
    world.add_system(flock).expect(VALID);
    Contender::new(
        world,
        |world, _| world.update(DT.into()),
        move |world, check| {
            for &fish in &fish {
                let heading = world.get::<Heading>(fish).expect(ALIVE).0.to_array();
                let matrix = world.get::<LocalToWorld>(fish).expect(ALIVE).0.to_cols_array();
                check.next_row(&[&heading[..], &matrix].concat());
            }
        },
    )
}

fn orbit(objects: Query<(&mut LocalTransform, &Orbit)>) {
    for (object, orbit) in objects {
        let turn = Quat::from_rotation_y(orbit.degrees_per_second.to_radians() * DT);
        (object.position, object.rotation) = (turn * object.position, turn * object.rotation);
    }
}

#[simd]
fn flock(
    targets: Query<&LocalToWorld, With<Target>>,
    predators: Query<&LocalToWorld, With<Predator>>,
    mut fish: Query<(&mut LocalTransform, &mut Heading)>,
    mut grid: Cache<Grid>,
    jobs: Jobs,
) {
    let targets: Vec<_> = targets.iter().map(LocalToWorld::position).collect();
    let predators: Vec<_> = predators.iter().map(LocalToWorld::position).collect();
    let Grid { fish: by_cell, cells } = &mut *grid;
    by_cell.get_mut().clear();

    fish.job().with(by_cell.appender()).schedule_parallel(|(fish, heading), by_cell| {
        by_cell.insert(cell_of(fish.position), (fish.position, heading.0));
    });
    jobs.with((by_cell.read(), cells.write())).schedule(move |(by_cell, cells)| {
        cells.clear();
        cells.extend(by_cell.iter().map(|(&key, fish)| (key, sum_up(fish, &targets, &predators))));
    });
    fish.job().with(cells.read()).schedule_parallel(|(fish, heading), cells| {
        let wish = wish(fish.position, heading.0, &cells[&cell_of(fish.position)]);
        heading.0 = heading.0.lerp(wish, DT).normalize_or(heading.0);
        fish.position += heading.0 * SWIM_SPEED * DT;
        fish.rotation = Quat::look_rotation(heading.0, Vec3::Y);
    });
}

#[simd]
fn cell_of(position: Vec3) -> IVec3 {
    IVec3::from_array((position / CELL_SIZE).to_array().map(math::floor_to_i32))
}

fn sum_up(fish: &[(Vec3, Vec3)], targets: &[Vec3], predators: &[Vec3]) -> Cell {
    let centre = fish.iter().map(|fish| fish.0).sum::<Vec3>() / fish.len() as f32;
    let heading = fish.iter().map(|fish| fish.1).sum::<Vec3>() / fish.len() as f32;
    let nearest = |points: &[Vec3]| {
        let distance = |point: &Vec3| point.distance_squared(centre);
        points.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    Cell { centre, heading, target: nearest(targets), predator: nearest(predators) }
}

#[simd]
fn wish(position: Vec3, heading: Vec3, cell: &Cell) -> Vec3 {
    match cell.predator {
        Some(predator) if position.distance(predator) < FEAR_DISTANCE => {
            (position - predator).normalize_or_zero()
        }
        _ => {
            let align = (cell.heading - heading).normalize_or_zero();
            let separate = (position - cell.centre).normalize_or_zero();
            let to_target = cell.target.unwrap_or(position) - position;
            (align + separate + to_target.normalize_or_zero() * CHASE).normalize_or_zero()
        }
    }
}
