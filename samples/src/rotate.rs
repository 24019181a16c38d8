//! Objects spin about Y, and a tag picks which of three systems spins each.
//!
//! It teaches a baker, tags, filters for all, any and none, the three ways to iterate, and
//! switching systems off.

use dotwork::prelude::*;

/// Spins an object about Y.
#[derive(Authoring)]
pub struct RotationSpeed {
    /// Anticlockwise, seen from above.
    #[authoring(default = 360.0)]
    pub degrees_per_second: f32,
}

/// What the game needs at run time, which is not what a designer likes to type.
#[derive(Component, Clone, Copy)]
struct Spin {
    radians_per_second: f32,
}

impl Bake for RotationSpeed {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, Spin { radians_per_second: self.degrees_per_second.to_radians() })
    }
}

/// Spun by a loop on the main thread. It wins over the other tags.
#[derive(Authoring, Component, Clone, Copy)]
pub struct RedTag;

/// Spun by an entity job, as untagged objects are. It wins over blue.
#[derive(Authoring, Component, Clone, Copy)]
pub struct GreenTag;

/// Spun by a chunk job.
#[derive(Authoring, Component, Clone, Copy)]
pub struct BlueTag;

/// Stops everything after a while.
#[derive(Authoring, Component, Clone, Copy)]
pub struct StopSpinning {
    /// How long the objects spin.
    pub after_seconds: f64,
}

/// The three spinning systems, which can be switched off together.
#[derive(Group)]
pub struct Spinning;

/// The sample.
pub fn app() -> App {
    App::new()
        .authoring::<RotationSpeed>()
        .component::<RedTag>()
        .component::<GreenTag>()
        .component::<BlueTag>()
        .component::<StopSpinning>()
        .system(stop_when_due.require::<With<StopSpinning>>())
        .system(Spinning)
        .systems_in(Spinning, (spin_in_a_loop, spin_by_entity, spin_by_chunk))
        .scene_source(crate::scenes::find("rotate.toml"))
}

fn stop_when_due(world: &mut World) -> Result {
    if world.time().elapsed() > world.singleton::<StopSpinning>()?.after_seconds {
        world.set_system_enabled(Spinning, false)?;
    }
    Ok(())
}

fn spin_in_a_loop(time: Time, red: Query<(&mut LocalTransform, &Spin), With<RedTag>>) {
    for (transform, spin) in red {
        transform.rotate_y(spin.radians_per_second * time.delta());
    }
}

/// A tuple of filters asks for all of them, and `Or` for any.
type GreenOrUntagged = (Without<RedTag>, Or<(With<GreenTag>, Without<BlueTag>)>);

#[simd]
fn spin_by_entity(time: Time, mut green: Query<(&mut LocalTransform, &Spin), GreenOrUntagged>) {
    let dt = time.delta();
    green.schedule_parallel(move |(transform, spin)| {
        transform.rotate_y(spin.radians_per_second * dt);
    });
}

type OnlyBlue = (With<BlueTag>, Without<RedTag>, Without<GreenTag>);

#[simd]
fn spin_by_chunk(time: Time, mut blue: Query<(&mut LocalTransform, &Spin), OnlyBlue>) {
    let dt = time.delta();
    blue.job().chunks().schedule_parallel(move |chunk| {
        let (transforms, spins) = chunk.columns;
        for (transform, spin) in transforms.iter_mut().zip(spins) {
            transform.rotate_y(spin.radians_per_second * dt);
        }
    });
}
