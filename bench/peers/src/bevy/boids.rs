//! A frame of the sample `boids`.

use bench_harness::data::{self, CELL_SIZE, CHASE, DT, FEAR_DISTANCE, SWIM_SPEED};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{ScheduleSystem, SystemParam};
use bevy_math::{IVec3, Quat, Vec3};
use bevy_platform::collections::HashMap;
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::systems::StaticTransformOptimizations::{self, Disabled, Enabled};
use bevy_utils::Parallel;

use super::frames::{serial_schedule, start_pool, transforms};
use super::world_of;

pub(super) const CONTENDERS: Contenders = &[
    (Boids, Plain, |setup| boids(setup, sum_up_lists.into_configs(), Enabled)),
    (Boids, Tuned, |setup| boids(setup, sum_up_in_parallel.into_configs(), Disabled)),
];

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

#[derive(Resource, Default)]
struct Cells(HashMap<IVec3, Cell>);

/// The positions and headings of some fish, added up.
#[derive(Default, Clone, Copy)]
struct Sum(Vec3, Vec3, f32);

impl Sum {
    fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

#[derive(SystemParam)]
struct Landmarks<'w, 's> {
    targets: Query<'w, 's, &'static GlobalTransform, With<Target>>,
    predators: Query<'w, 's, &'static GlobalTransform, With<Predator>>,
}

impl Landmarks<'_, '_> {
    fn fill(&self, cells: &mut Cells, sums: impl Iterator<Item = (IVec3, Sum)>) {
        let targets: Vec<_> = self.targets.iter().map(GlobalTransform::translation).collect();
        let predators: Vec<_> = self.predators.iter().map(GlobalTransform::translation).collect();
        cells.0.clear();
        cells.0.extend(sums.map(|(key, Sum(positions, headings, count))| {
            let (centre, heading) = (positions / count, headings / count);
            let distance = |point: &Vec3| point.distance_squared(centre);
            let nearest = |points: &[Vec3]| {
                points.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))
            };
            (
                key,
                Cell { centre, heading, target: nearest(&targets), predator: nearest(&predators) },
            )
        }));
    }
}

fn boids(
    setup: Setup,
    sum_up: ScheduleConfigs<ScheduleSystem>,
    optimizations: StaticTransformOptimizations,
) -> Contender {
    start_pool(setup);
    let at = |position: glam::Vec3| {
        let place = Transform::from_translation(position.to_array().into());
        (place, GlobalTransform::from(place))
    };
    let orbiting = |(position, degrees_per_second)| (at(position), Orbit { degrees_per_second });
    let school = data::school(setup.entities);
    let (mut world, fish) = world_of(school.map(|(p, h)| (at(p), Heading(h.to_array().into()))));
    world.spawn_batch(data::TARGETS.map(|target| (orbiting(target), Target)));
    world.spawn((orbiting(data::PREDATOR), Predator));
    world.insert_resource(optimizations);
    world.init_resource::<Cells>();
    let mut schedule = serial_schedule();
    schedule.add_systems((orbit, sum_up, steer, transforms()).chain());
    Contender::new(
        world,
        move |world, _| schedule.run(world),
        move |world, check| {
            let mut query = world.query::<(&Heading, &GlobalTransform)>();
            for (heading, global) in fish.iter().filter_map(|&fish| query.get(world, fish).ok()) {
                let (heading, matrix) = (heading.0.to_array(), global.affine().to_cols_array());
                check.next_row(&[&heading[..], &matrix].concat());
            }
        },
    )
}

fn orbit(mut objects: Query<(&mut Transform, &Orbit)>) {
    for (mut object, orbit) in &mut objects {
        let turn = Quat::from_rotation_y(orbit.degrees_per_second.to_radians() * DT);
        object.rotate_around(Vec3::ZERO, turn);
    }
}

/// With dotwork's floor: the standard one is a function call at the x86-64 baseline.
fn cell_of(position: Vec3) -> IVec3 {
    IVec3::from_array((position / CELL_SIZE).to_array().map(dotwork_math::floor_to_i32))
}

/// As the sample does it: a list of fish for each cell. A list keeps its memory while it has fish.
fn sum_up_lists(
    fish: Query<(&Transform, &Heading)>,
    landmarks: Landmarks,
    mut lists: Local<HashMap<IVec3, Vec<(Vec3, Vec3)>>>,
    mut cells: ResMut<Cells>,
) {
    lists.values_mut().for_each(Vec::clear);
    fish.iter().for_each(|(fish, heading)| {
        lists.entry(cell_of(fish.translation)).or_default().push((fish.translation, heading.0));
    });
    lists.retain(|_, list| !list.is_empty());
    let sum = |list: &[(Vec3, Vec3)]| {
        list.iter()
            .map(|&(position, heading)| Sum(position, heading, 1.0))
            .fold(Sum::default(), Sum::plus)
    };
    landmarks.fill(&mut cells, lists.iter().map(|(&key, list)| (key, sum(list))));
}

/// Each thread keeps running sums. That needs no lists, but its rounding depends on the threads.
fn sum_up_in_parallel(
    fish: Query<(&Transform, &Heading)>,
    landmarks: Landmarks,
    mut parts: Local<Parallel<HashMap<IVec3, Sum>>>,
    mut sums: Local<HashMap<IVec3, Sum>>,
    mut cells: ResMut<Cells>,
) {
    let add = |sums: &mut HashMap<IVec3, Sum>, key, more| {
        let sum = sums.entry(key).or_default();
        *sum = sum.plus(more);
    };
    fish.par_iter().for_each_init(
        || parts.borrow_local_mut(),
        |part, (fish, heading)| {
            add(part, cell_of(fish.translation), Sum(fish.translation, heading.0, 1.0));
        },
    );
    parts.iter_mut().flat_map(HashMap::drain).for_each(|(key, sum)| add(&mut sums, key, sum));
    landmarks.fill(&mut cells, sums.drain());
}

fn steer(mut fish: Query<(&mut Transform, &mut Heading)>, cells: Res<Cells>) {
    fish.par_iter_mut().for_each(|(mut fish, mut heading)| {
        let wish = wish(fish.translation, heading.0, &cells.0[&cell_of(fish.translation)]);
        heading.0 = heading.0.lerp(wish, DT).normalize_or(heading.0);
        fish.translation += heading.0 * SWIM_SPEED * DT;
        // Bevy aims -Z, and the fish's nose is at +Z.
        fish.look_to(-heading.0, bevy_math::Dir3::Y);
    });
}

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
