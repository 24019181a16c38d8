//! A small game with each kind of component, to look at.

use dotwork::prelude::*;

#[derive(Component, Clone, Copy)]
pub struct Spin {
    pub speed: f32,
}

#[derive(Component, Clone, Copy)]
pub struct Fuse {
    pub frames: u32,
}

#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub enum Mood {
    Idle,
    Chase { patience: u8 },
}

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Brain {
    pub target: Entity,
    pub mood: Mood,
    pub seed: u64,
    pub motto: String,
    pub limit: Option<f32>,
}

#[derive(Component, Clone, Copy)]
#[component(enableable)]
pub struct Alert;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct Team(pub u8);

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Heat(pub f32);

#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
pub struct Stop(pub i32);

#[derive(Component, Clone, Copy)]
pub struct Dragon;

fn spin_cubes(time: Time, mut cubes: Query<(&mut LocalTransform, &Spin)>) {
    let dt = time.delta();
    cubes.schedule_parallel(move |(cube, spin)| cube.rotate_y(spin.speed * dt));
}

fn burn_fuses(bombs: Query<(Entity, &mut Fuse)>, mut commands: Commands) {
    for (bomb, fuse) in bombs {
        fuse.frames -= 1;
        if fuse.frames == 0 {
            commands.despawn(bomb);
        }
    }
}

fn feed_dragons() {}

/// Forty cubes, a bomb that goes off in frame 5, and a guard whose sword is its child.
pub fn app() -> App {
    let mut app = App::new()
        .system(spin_cubes)
        .system(burn_fuses)
        .system(feed_dragons.require::<With<Dragon>>());
    let world = app.world_mut();
    for index in 0..40 {
        let cube = Drawable::CUBE.at(LocalTransform::from_position(Vec3::X * 2.0 * index as f32));
        world.spawn((Name::new(format!("Cube {index}")), cube, Spin { speed: 1.0 }));
    }
    let bomb = world.spawn((Name::new("Bomb"), Fuse { frames: 5 }));
    let brain =
        Brain { target: bomb, mood: Mood::Idle, seed: 1, motto: "Halt".into(), limit: None };
    let stops: Buffer<Stop> = (0..3).map(Stop).collect();
    let place = (LocalTransform::IDENTITY, LocalToWorld::default());
    let guard =
        world.spawn((Name::new("Guard"), place, brain, Alert, Team(1), PerChunk(Heat(0.0)), stops));
    world.spawn((Name::new("Sword"), place, Parent(guard)));
    app
}

pub fn named(world: &mut World, name: &str) -> Entity {
    let names = world.query::<(Entity, &Name)>();
    names.iter().find(|(_, found)| found.as_str() == name).unwrap().0
}

pub fn rotations(world: &mut World) -> Vec<Quat> {
    world.query::<(&LocalTransform, &Spin)>().iter().map(|(cube, _)| cube.rotation).collect()
}
