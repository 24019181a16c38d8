use dotwork::prelude::*;

/// What a designer types in a scene file.
#[derive(Authoring)]
struct RotationSpeed { degrees_per_second: f32 }

/// What the game needs.
#[derive(Component, Clone, Copy)]
struct Spin { radians_per_second: f32 }

impl Bake for RotationSpeed {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, Spin { radians_per_second: self.degrees_per_second.to_radians() })
    }
}

#[simd]
fn spin(time: Time, mut cubes: Query<(&mut LocalTransform, &Spin)>) {
    let dt = time.delta();
    cubes.schedule_parallel(move |(cube, spin)| cube.rotate_y(spin.radians_per_second * dt));
}

const SCENE: &str = r#"
[[object]]
name = "Turntable"
RotationSpeed = { degrees_per_second = 90 }
"#;

fn main() -> Result {
    App::new().authoring::<RotationSpeed>().system(spin).scene_text("cubes.toml", SCENE).run()
}
