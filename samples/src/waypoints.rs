//! Cubes follow a loop of points. A click inserts a point before the nearest one.
//!
//! It teaches dynamic buffers: a list on an entity, which lives in the chunk while it is short and
//! spills to the heap when it grows. It also shows input, debug lines, the window's title, and saving
//! and loading: F5 saves to `waypoints.save`, and F9 loads it.

use std::fmt::Write;

use dotwork::prelude::*;

/// The loop that all followers walk. A scene has one.
#[derive(Authoring)]
pub struct Path {
    /// Its corners, in order.
    pub points: Vec<Vec3>,
}

/// One corner of the loop.
#[derive(BufferElement, Clone, Copy)]
#[buffer(inline = 8)]
pub struct Waypoint(pub Vec3);

impl Bake for Path {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, self.points.iter().copied().map(Waypoint).collect::<Buffer<_>>())
    }
}

/// The inspector draws this while the path's object is chosen.
fn path_gizmo(path: &Path, gizmo: &mut Gizmo) {
    for &point in &path.points {
        gizmo.lines.circle(point, Vec3::Y, 0.6, Color::RED);
        gizmo.lines.line(point, point + Vec3::Y * 2.0, Color::RED);
    }
}

/// Walks the loop.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Follower {
    /// The distance walked in a second.
    #[authoring(default = 4.0, range = 0.0..)]
    pub speed: f32,
    /// The index of the point that it is heading for.
    #[authoring(default)]
    pub next: usize,
}

/// The sample.
pub fn app() -> App {
    App::new()
        .authoring::<Path>()
        .gizmo(path_gizmo)
        .component::<Follower>()
        .system(insert_clicked_points)
        .system(follow)
        .system(show_path.left_out())
        .local_system(menu_keys)
        .scene_source(crate::scenes::find("waypoints.toml"))
}

fn insert_clicked_points(
    input: Res<Input>,
    mut path: Single<&mut Buffer<Waypoint>>,
    mut followers: Query<&mut Follower>,
) {
    let rays = input.clicks(MouseButton::Left).map(|click| click.ray);
    for click in rays.filter_map(|ray| ray.hit_plane(Vec3::ZERO, Vec3::Y)) {
        let distance = |index: &usize| path[*index].0.distance_squared(click);
        let nearest = (0..path.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let index = nearest.unwrap_or(0);
        path.insert(index, Waypoint(click));
        // The later points have moved up by one.
        followers.for_each(|follower| follower.next += usize::from(follower.next > index));
    }
}

/// `for_each` runs on this thread, so its closure may borrow the path.
#[simd]
fn follow(
    time: Time,
    path: Single<&Buffer<Waypoint>>,
    mut followers: Query<(&mut LocalTransform, &mut Follower)>,
) {
    if path.is_empty() {
        return;
    }
    followers.for_each(|(cube, follower)| {
        follower.next %= path.len();
        let target = path[follower.next].0;
        cube.position = cube.position.move_towards(target, follower.speed * time.delta());
        if cube.position == target {
            follower.next = (follower.next + 1) % path.len();
        }
    });
}

fn show_path(
    input: Res<Input>,
    path: Single<&Buffer<Waypoint>>,
    mut lines: ResMut<DebugLines>,
    mut window: ResMut<Window>,
) -> Result {
    lines.path(path.iter().chain(path.first()).map(|point| point.0), Color::YELLOW);
    path.iter().for_each(|point| lines.circle(point.0, Vec3::Y, 0.25, Color::YELLOW));
    if let Some(aim) = input.cursor_ray().and_then(|ray| ray.hit_plane(Vec3::ZERO, Vec3::Y)) {
        lines.circle(aim, Vec3::Y, 0.25, Color::WHITE);
    }
    window.title.clear();
    Ok(write!(window.title, "{} waypoints: click to add one", path.len())?)
}

/// These keys belong to the player and not to the simulation, so this runs in the local world.
fn menu_keys(input: Res<Input>, mut requests: ResMut<Requests>) {
    const FILE: &str = "waypoints.save";
    if input.just_pressed(Key::F5) {
        requests.send(SaveGame::to(FILE));
    } else if input.just_pressed(Key::F9) {
        requests.send(LoadGame::from_file(FILE));
    } else if input.just_pressed(Key::Escape) {
        requests.send(Exit);
    }
}
