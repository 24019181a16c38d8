//! Cubes walk from one area to another. They spin, but in the middle zone they pulse instead.
//!
//! It teaches enableable components: switching one flips a bit, so no entity changes chunk and a
//! parallel job can do it. Queries skip what is off, unless they ask for it or ignore the bits.

use dotwork::prelude::*;

/// Spawns the marchers.
#[derive(Authoring, Component, Clone, Copy)]
pub struct March {
    /// How many cubes there are.
    #[authoring(default = 1000, range = 0..=10_000_000)]
    pub count: u32,
    /// The centre of the start area.
    pub start: Vec3,
    /// The centre of the target area.
    pub target: Vec3,
    /// The radius of both areas.
    #[authoring(default = 4.0, range = 0.0..)]
    pub radius: f32,
    /// The middle zone reaches this far along X, to each side of halfway.
    #[authoring(default = 3.0, range = 0.0..)]
    pub middle: f32,
    /// The distance walked in a second.
    #[authoring(default = 4.0, range = 0.0..)]
    pub speed: f32,
    /// Picks the places in the areas.
    #[authoring(default)]
    pub seed: u64,
}

/// Where a cube is going.
#[derive(Component, Clone, Copy)]
pub struct Destination(pub Vec3);

/// Radians a second about Y. It is off in the middle zone, and keeps its value meanwhile.
#[derive(Component, Clone, Copy)]
#[component(enableable)]
pub struct Spin(pub f32);

const SPINNING: Color = Color::rgb(0.05, 0.25, 0.8);
const PULSING: Color = Color::rgb(0.95, 0.3, 0.03);

/// The sample.
pub fn app() -> App {
    App::new()
        .component::<March>()
        .setup(spawn_marchers)
        .system(walk)
        .system(spin)
        .system(pulse)
        .scene_source(crate::scenes::find("marching.toml"))
}

fn spawn_marchers(world: &mut World) -> Result {
    let march = *world.singleton::<March>()?;
    // The pulse has the transform's scale to itself.
    let size = PostTransform::from_scale(Vec3::splat(0.2));
    world.spawn_batch((0..march.count).map(|index| {
        let mut random = Random::new(march.seed, u64::from(index), 0);
        let mut near = |centre: Vec3| {
            let offset = random.in_circle() * march.radius;
            centre + vec3(offset.x, 0.0, offset.y)
        };
        let start = LocalTransform::from_position(near(march.start));
        let destination = Destination(near(march.target));
        (
            Drawable::CUBE.at(start),
            size,
            BaseColor(SPINNING),
            destination,
            Spin(random.range(2.0..6.0)),
        )
    }));
    Ok(())
}

/// It ignores the bits, because it must reach the cubes whose spin is off to switch it back on.
#[simd]
fn walk(
    time: Time,
    march: Single<&March>,
    mut cubes: Query<(&mut LocalTransform, &Destination, EnabledMut<Spin>), IgnoreEnabled>,
) {
    let (step, middle) = (march.speed * time.delta(), march.middle);
    let halfway = (march.start.x + march.target.x) / 2.0;
    cubes.schedule_parallel(move |(cube, destination, mut spin)| {
        // This never overshoots, so a cube lands on its destination at any frame time.
        cube.position = cube.position.move_towards(destination.0, step);
        spin.set((cube.position.x - halfway).abs() > middle);
    });
}

#[simd]
fn spin(time: Time, mut cubes: Query<(&mut LocalTransform, &mut BaseColor, &Spin)>) {
    let dt = time.delta();
    cubes.schedule_parallel(move |(cube, color, spin)| {
        cube.rotate_y(spin.0 * dt);
        (cube.scale, color.0) = (1.0, SPINNING);
    });
}

#[simd]
fn pulse(time: Time, mut cubes: Query<(&mut LocalTransform, &mut BaseColor), WithDisabled<Spin>>) {
    let scale = 1.0 + 0.3 * math::sin((4.0 * time.elapsed()) as f32);
    cubes.schedule_parallel(move |(cube, color)| (cube.scale, color.0) = (scale, PULSING));
}
