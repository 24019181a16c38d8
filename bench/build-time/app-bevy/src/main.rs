//! The README's example on Bevy. It leaves out the command line and the dump, and runs 60 frames.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Scene {
    object: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    name: String,
    #[serde(rename = "RotationSpeed")]
    rotation_speed: RotationSpeed,
}

#[derive(Deserialize)]
struct RotationSpeed {
    degrees_per_second: f32,
}

#[derive(Component)]
struct Spin {
    radians_per_second: f32,
}

fn spin(time: Res<Time>, mut cubes: Query<(&mut Transform, &Spin)>) {
    let dt = time.delta_secs();
    cubes.par_iter_mut().for_each(|(mut cube, spin)| cube.rotate_y(spin.radians_per_second * dt));
}

const SCENE: &str = r#"
[[object]]
name = "Turntable"
RotationSpeed = { degrees_per_second = 90 }
"#;

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
        .add_systems(Update, spin);
    for object in toml::from_str::<Scene>(SCENE)?.object {
        let radians_per_second = object.rotation_speed.degrees_per_second.to_radians();
        let spin = Spin { radians_per_second };
        app.world_mut().spawn((Name::new(object.name), Transform::IDENTITY, spin));
    }
    for _ in 0..60 {
        app.update();
    }
    Ok(())
}
