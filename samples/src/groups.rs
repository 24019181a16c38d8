//! Three streams of cubes travel along +X, wobble, and vanish at their targets.
//!
//! It teaches shared components: a chunk stores one value for all its entities, so a job reads it
//! once, and a query can pick the chunks that have a value without looking at any entity.

use std::hash::{Hash, Hasher};

use dotwork::prelude::*;

/// The group that a cube belongs to.
#[derive(Authoring, Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
#[expect(missing_docs, reason = "they are colours")]
pub enum Team {
    #[default]
    Red,
    Green,
    Blue,
}

/// How fast all the cubes of a stream move.
#[derive(Authoring, Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(shared)]
pub struct Speeds {
    /// Along X.
    #[authoring(range = 0.0..)]
    pub forward: f32,
    /// Along Y, at its fastest.
    pub wobble: f32,
}

// Chunks are found by their shared values, so those must hash. A scene file cannot hold a NaN.
impl Eq for Speeds {}

impl Hash for Speeds {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding zero turns -0 into 0, which it equals.
        [self.forward, self.wobble].map(|speed| (speed + 0.0).to_bits()).hash(state);
    }
}

/// Spawns cubes where the object is.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Stream {
    /// The group of its cubes.
    pub team: Team,
    /// The speeds of its cubes.
    pub speeds: Speeds,
    /// How far along X its target is.
    #[authoring(range = 0.0..)]
    pub length: f32,
    /// Seconds between cubes.
    #[authoring(default = 0.1, range = 0.001..)]
    pub interval: f64,
    #[authoring(skip)]
    spawned: u64,
}

/// Moves one group, and leaves the others standing.
#[derive(Authoring, Component, Clone, Copy)]
pub struct MoveOnly {
    /// The group that moves.
    pub team: Team,
}

/// The X at which a cube vanishes.
#[derive(Component, Clone, Copy)]
struct TargetX(f32);

/// The sample.
pub fn app() -> App {
    App::new()
        .component::<Stream>()
        .component::<MoveOnly>()
        .system(spawn)
        .system(travel)
        .system(vanish)
        .scene_source(crate::scenes::find("groups.toml"))
}

fn spawn(time: Time, streams: Query<(&mut Stream, &LocalToWorld)>, mut commands: Commands) {
    for (stream, place) in streams {
        let start = LocalTransform::from_position(place.position()).with_scale(0.35);
        let target = TargetX(start.position.x + stream.length);
        let color = BaseColor(Color::hex(match stream.team {
            Team::Red => 0xd04030,
            Team::Green => 0x40b050,
            Team::Blue => 0x3060d0,
        }));
        let due = (time.elapsed() / stream.interval) as u64;
        for _ in stream.spawned..due {
            commands.spawn((stream.team, stream.speeds, target, Drawable::CUBE.at(start), color));
        }
        stream.spawned = due;
    }
}

#[simd]
fn travel(
    time: Time,
    only: Option<Single<&MoveOnly>>,
    mut cubes: Query<(&mut LocalTransform, &TargetX, &Speeds), With<Team>>,
) -> Result {
    match only {
        Some(only) => cubes.filter_shared(only.team)?,
        None => cubes.reset_filters(),
    }
    let (dt, swing) = (time.delta(), math::sin((20.0 * time.elapsed()) as f32));
    cubes.schedule_parallel(move |(cube, target, speeds)| {
        // The last step is cut short, so a cube lands on its target at any frame time.
        cube.position.x = math::min(cube.position.x + speeds.forward * dt, target.0);
        cube.position.y += speeds.wobble * swing * dt;
    });
    Ok(())
}

#[simd]
fn vanish(mut cubes: Query<(Entity, &LocalTransform, &TargetX)>, mut commands: Commands) {
    cubes.job().with(commands.writer()).schedule_parallel(|(entity, cube, target), commands| {
        if cube.position.x == target.0 {
            commands.despawn(entity);
        }
    });
}
