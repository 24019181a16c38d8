//! A school of fish flocks, chases targets and flees a predator.
//!
//! It teaches a chain of jobs joined by containers. The first notes each fish's cell of a grid, the
//! next two sum up the cells, one looks up each fish's cell, and the last steers. No handle is passed
//! along: the containers that the jobs declare put them in order.
//!
//! A fish heeds the average of its cell, however many fish that holds. To visit single neighbours,
//! use a spatial index instead.

use dotwork::jobs::OrderedMap;
use dotwork::prelude::*;
use dotwork::scene::graphics::{DrawSettings, Mesh, Submesh};

/// Spawns the fish, and says how they behave. A scene has one.
#[derive(Authoring, Component, Clone, Copy)]
pub struct School {
    /// How many fish there are.
    #[authoring(default = 100_000, range = 0..=10_000_000)]
    pub count: u32,
    /// The radius of the ball that they start in.
    #[authoring(default = 50.0, range = 0.0..)]
    pub radius: f32,
    /// The side of a cell. Fish in one cell are neighbours.
    #[authoring(default = 8.0, range = 0.001..)]
    pub cell_size: f32,
    /// The distance swum in a second.
    #[authoring(default = 25.0, range = 0.0..)]
    pub speed: f32,
    /// How much a fish wants to swim the way its neighbours do.
    #[authoring(default = 1.0)]
    pub alignment: f32,
    /// How much it wants to get away from their centre.
    #[authoring(default = 1.0)]
    pub separation: f32,
    /// How much it wants to reach the nearest target.
    #[authoring(default = 2.0)]
    pub chase: f32,
    /// A predator nearer than this makes it forget all that and flee.
    #[authoring(default = 30.0, range = 0.0..)]
    pub fear_distance: f32,
    /// Picks the starting places and headings.
    #[authoring(default)]
    pub seed: u64,
}

/// The direction that a fish swims in, of length one.
#[derive(Component, Clone, Copy)]
pub struct Heading(pub Vec3);

/// Fish swim towards this.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Target;

/// Fish swim away from this.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Predator;

/// Carries an object around the Y axis.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Orbit {
    /// Anticlockwise, seen from above.
    pub degrees_per_second: f32,
}

/// The fish are summed up in this many parts. It is not the number of threads, since the rounding of
/// the sums depends on it.
const PARTS: usize = 16;

/// Some fish, added up.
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

/// What a fish needs to know of its surroundings. It is worked out once for each cell.
#[derive(Clone, Copy, Default)]
struct Cell {
    centre: Vec3,
    heading: Vec3,
    /// These two are infinitely far away if the scene has none.
    target: Vec3,
    predator: Vec3,
}

/// Kept from frame to frame, so that the memory is used again. It is no part of a snapshot.
#[derive(Default)]
struct Grid {
    parts: JobList<OrderedMap<IVec3, Sum>>,
    sums: JobMap<IVec3, Sum>,
    cells: JobMap<IVec3, Cell>,
}

/// The sample.
pub fn app() -> App {
    App::new()
        .component::<School>()
        .component::<Target>()
        .component::<Predator>()
        .component::<Orbit>()
        .setup(spawn_fish)
        .system(orbit)
        .system(flock)
        .scene_source(crate::scenes::find("boids.toml"))
}

fn spawn_fish(world: &mut World) -> Result {
    let school = *world.singleton::<School>()?;
    let fish = world.resource_mut::<Graphics>()?.add_mesh(&fish_mesh())?;
    let no_shadows = DrawSettings { casts_shadows: false, ..DrawSettings::default() };
    world.add_all(world.select::<With<Predator>>(), fish.components())?;
    let (orange, yellow) = (Color::hex(0xff6818), Color::hex(0xffe070));
    world.spawn_batch((0..school.count).map(|index| {
        let mut random = Random::new(school.seed, u64::from(index), 0);
        let (position, heading) = (random.in_sphere() * school.radius, random.unit_vector());
        let rotation = Quat::look_rotation(heading, Vec3::Y);
        let place = LocalTransform { position, rotation, scale: 1.0 };
        (fish.at(place), BaseColor(orange.lerp(yellow, random.f32())), no_shadows, Heading(heading))
    }));
    Ok(())
}

/// A body of eight triangles and a tail with two sides. The nose is at +Z.
fn fish_mesh() -> Mesh {
    let (nose, root) = (vec3(0.0, 0.0, 0.7), vec3(0.0, 0.0, -0.45));
    let girth = [vec3(0.12, 0.0, 0.25), vec3(0.0, 0.22, 0.25)];
    let tail = [vec3(0.0, 0.22, -0.7), vec3(0.0, -0.22, -0.7)];
    let back = girth.map(|point| point * vec3(-1.0, -1.0, 1.0));
    let positions = [girth, back, [nose, root], tail].concat();
    let body = (0..4).flat_map(|at| [[4, at, (at + 1) % 4], [5, (at + 1) % 4, at]]);
    let triangles = body.chain([[5, 6, 7], [5, 7, 6]]).collect();
    Mesh {
        name: "Fish".into(),
        submeshes: vec![Submesh { positions, triangles, ..Submesh::default() }],
    }
}

fn orbit(time: Time, objects: Query<(&mut LocalTransform, &Orbit)>) {
    for (object, orbit) in objects {
        let turn = Quat::from_rotation_y(orbit.degrees_per_second.to_radians() * time.delta());
        (object.position, object.rotation) = (turn * object.position, turn * object.rotation);
    }
}

#[simd]
fn flock(
    time: Time,
    school: Single<&School>,
    targets: Query<&LocalToWorld, With<Target>>,
    predators: Query<&LocalToWorld, With<Predator>>,
    mut fish: Query<(&mut LocalTransform, &mut Heading)>,
    mut grid: Cache<Grid>,
    jobs: Jobs,
) {
    let (school, dt) = (**school, time.delta());
    let targets: Vec<_> = targets.iter().map(LocalToWorld::position).collect();
    let predators: Vec<_> = predators.iter().map(LocalToWorld::position).collect();
    let Grid { parts, sums, cells } = &mut *grid;
    parts.get_mut().resize_with(PARTS, OrderedMap::default);
    let mut notes = jobs.scratch().array(fish.count(), (IVec3::ZERO, Sum::default()));
    let mut seen = jobs.scratch().array(fish.count(), Cell::default());

    let note = fish.job().label("find cells").with(notes.each_mut());
    note.schedule_parallel(move |(fish, heading), note| {
        let alone = Sum { positions: fish.position, headings: heading.0, count: 1.0 };
        *note = (cell_of(fish.position, &school), alone);
    });

    let sum = jobs.with((notes.read(), parts.each_mut())).label("sum up parts");
    sum.all_indices().batch(1).schedule_parallel(|part, (notes, sums)| {
        sums.clear();
        for (key, fish) in &notes[part * notes.len() / PARTS..(part + 1) * notes.len() / PARTS] {
            sums.entry(*key).or_default().add(fish);
        }
    });

    let merge = jobs.with((parts.read(), sums.write(), cells.write())).label("sum up cells");
    merge.schedule(move |(parts, sums, cells)| {
        sums.clear();
        parts.iter().flatten().for_each(|(&key, sum)| sums.entry(key).or_default().add(sum));
        cells.clear();
        cells.extend(sums.iter().map(|(&key, sum)| (key, survey(sum, &targets, &predators))));
    });

    // A lookup in a map would keep the steering from being vectorised, so it has a job of its own.
    let look = jobs.with((notes.each(), cells.read(), seen.each_mut())).label("look up cells");
    look.all_indices().schedule_parallel(|_, ((key, _), cells, seen)| *seen = cells[key]);

    fish.job().label("steer").with(seen.each()).schedule_parallel(move |(fish, heading), cell| {
        let wish = wish(fish.position, heading.0, cell, &school);
        heading.0 = heading.0.lerp(wish, math::min(dt, 1.0)).normalize_or(heading.0);
        fish.position += heading.0 * school.speed * dt;
        fish.rotation = Quat::look_rotation(heading.0, Vec3::Y);
    });
}

#[simd]
fn cell_of(position: Vec3, school: &School) -> IVec3 {
    IVec3::from_array((position / school.cell_size).to_array().map(math::floor_to_i32))
}

fn survey(sum: &Sum, targets: &[Vec3], predators: &[Vec3]) -> Cell {
    let (centre, heading) = (sum.positions / sum.count, sum.headings / sum.count);
    let nearest = |points: &[Vec3]| {
        let distance = |point: &Vec3| point.distance_squared(centre);
        let nearest = points.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.unwrap_or(Vec3::INFINITY)
    };
    Cell { centre, heading, target: nearest(targets), predator: nearest(predators) }
}

/// The direction that a fish would like to swim in.
#[simd]
fn wish(position: Vec3, heading: Vec3, cell: &Cell, school: &School) -> Vec3 {
    let align = (cell.heading - heading).normalize_or_zero() * school.alignment;
    let separate = (position - cell.centre).normalize_or_zero() * school.separation;
    let chase = (cell.target - position).normalize_or_zero() * school.chase;
    let flee = position - cell.predator;
    let is_afraid = flee.length() < school.fear_distance;
    (if is_afraid { flee } else { align + separate + chase }).normalize_or_zero()
}
