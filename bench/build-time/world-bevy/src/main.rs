//! Turns a thousand cubes for a second, in a bare world.

use bevy_ecs::prelude::*;
use glam::Quat;

const DT: f32 = 1.0 / 60.0;

#[derive(Component)]
struct Rotation(Quat);

#[derive(Component)]
struct Spin {
    radians_per_second: f32,
}

fn spin(mut cubes: Query<(&mut Rotation, &Spin)>) {
    cubes.par_iter_mut().for_each(|(mut rotation, spin)| {
        rotation.0 = Quat::from_rotation_y(spin.radians_per_second * DT) * rotation.0;
    });
}

fn main() {
    let mut world = World::new();
    let mut schedule = Schedule::default();
    schedule.add_systems(spin);
    for _ in 0..1000 {
        world.spawn((Rotation(Quat::IDENTITY), Spin { radians_per_second: 1.0 }));
    }
    for _ in 0..60 {
        schedule.run(&mut world);
    }
    let sum: f32 = world.query::<&Rotation>().iter(&world).map(|rotation| rotation.0.y).sum();
    println!("{sum:.0}");
}
