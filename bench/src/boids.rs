//! The systems of the sample `boids`, with its scene's settings as constants.

use bench_harness::data::{self, CELL_SIZE, CHASE, DT, FEAR_DISTANCE, SWIM_SPEED};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use dotwork::jobs::OrderedMap;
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

#[derive(Clone, Copy, Default)]
struct Sum {
    positions: Vec3,
    headings: Vec3,
    count: f32,
}

impl Sum {
    #[inline]
    fn add(&mut self, more: &Self) {
        self.positions += more.positions;
        self.headings += more.headings;
        self.count += more.count;
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    centre: Vec3,
    heading: Vec3,
    target: Vec3,
    predator: Vec3,
}

const PARTS: usize = 16;

#[derive(Default)]
struct Grid {
    parts: JobList<OrderedMap<IVec3, Sum>>,
    sums: JobMap<IVec3, Sum>,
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
    let Grid { parts, sums, cells } = &mut *grid;
    parts.get_mut().resize_with(PARTS, OrderedMap::default);
    let mut notes = jobs.scratch().array(fish.count(), (IVec3::ZERO, Sum::default()));
    let mut seen = jobs.scratch().array(fish.count(), Cell::default());

    fish.job().with(notes.each_mut()).schedule_parallel(|(fish, heading), note| {
        *note = (
            cell_of(fish.position),
            Sum { positions: fish.position, headings: heading.0, count: 1.0 },
        );
    });
    let sum = jobs.with((notes.read(), parts.each_mut())).all_indices().batch(1);
    sum.schedule_parallel(|part, (notes, sums)| {
        sums.clear();
        for (key, fish) in &notes[part * notes.len() / PARTS..(part + 1) * notes.len() / PARTS] {
            sums.entry(*key).or_default().add(fish);
        }
    });
    jobs.with((parts.read(), sums.write(), cells.write())).schedule(move |(parts, sums, cells)| {
        sums.clear();
        parts.iter().flatten().for_each(|(&key, sum)| sums.entry(key).or_default().add(sum));
        cells.clear();
        cells.extend(sums.iter().map(|(&key, sum)| (key, survey(sum, &targets, &predators))));
    });
    let look = jobs.with((notes.each(), cells.read(), seen.each_mut())).all_indices();
    look.schedule_parallel(|_, ((key, _), cells, seen)| *seen = cells[key]);
    fish.job().with(seen.each()).schedule_parallel(|(fish, heading), cell| {
        heading.0 =
            heading.0.lerp(wish(fish.position, heading.0, cell), DT).normalize_or(heading.0);
        fish.position += heading.0 * SWIM_SPEED * DT;
        fish.rotation = Quat::look_rotation(heading.0, Vec3::Y);
    });
}

#[simd]
fn cell_of(position: Vec3) -> IVec3 {
    IVec3::from_array((position / CELL_SIZE).to_array().map(math::floor_to_i32))
}

fn survey(sum: &Sum, targets: &[Vec3], predators: &[Vec3]) -> Cell {
    let (centre, heading) = (sum.positions / sum.count, sum.headings / sum.count);
    let nearest = |points: &[Vec3]| {
        let distance = |point: &Vec3| point.distance_squared(centre);
        points
            .iter()
            .copied()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(Vec3::INFINITY)
    };
    Cell { centre, heading, target: nearest(targets), predator: nearest(predators) }
}

#[simd]
fn wish(position: Vec3, heading: Vec3, cell: &Cell) -> Vec3 {
    let align = (cell.heading - heading).normalize_or_zero();
    let separate = (position - cell.centre).normalize_or_zero();
    let chase = (cell.target - position).normalize_or_zero() * CHASE;
    let flee = position - cell.predator;
    (if flee.length() < FEAR_DISTANCE { flee } else { align + separate + chase })
        .normalize_or_zero()
}
