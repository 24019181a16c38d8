//! Turns a thousand cubes for a second, in a bare world.

use dotwork::prelude::*;

const DT: f32 = 1.0 / 60.0;

#[derive(Component)]
struct Rotation(Quat);

#[derive(Component)]
struct Spin {
    radians_per_second: f32,
}

#[simd]
fn spin(mut cubes: Query<(&mut Rotation, &Spin)>) {
    cubes.schedule_parallel(|(rotation, spin)| {
        rotation.0 = Quat::from_rotation_y(spin.radians_per_second * DT) * rotation.0;
    });
}

fn main() -> Result {
    let mut world = World::new();
    world.add_system(spin)?;
    for _ in 0..1000 {
        world.spawn((Rotation(Quat::IDENTITY), Spin { radians_per_second: 1.0 }));
    }
    for _ in 0..60 {
        world.update(DT.into());
    }
    let mut sum = 0.0;
    world.query::<&Rotation>().for_each(|rotation| sum += rotation.0.y);
    println!("{sum:.0}");
    Ok(())
}
