//! A character walks a course: over hills, at a slope that is too steep, up stairs, onto a ferry, across a
//! rope bridge, through a door, under a roof, behind a crate, past a ragdoll and a car, and over a
//! turntable. A script plays until you press something. Then W, A, S and D walk, Space jumps, C crouches,
//! and dragging turns the camera.
//!
//! It teaches characters, joints, terrain and vehicles. The obstacles are all in the scene file, and only
//! the ferry and the car need any code.

mod machines;
mod walker;

use dotwork::prelude::*;
pub use walker::Walker;

/// The sample.
pub fn app() -> App {
    App::new()
        .physics()
        .authoring::<walker::WalkerAuthoring>()
        .authoring::<walker::Stop>()
        .authoring::<machines::FerryAuthoring>()
        .component::<machines::Driver>()
        .component::<walker::Torso>()
        .systems_in(groups::FixedStep, (machines::sail, machines::drive))
        .systems_in(groups::FixedStep, (walker::take_keys, walker::follow_course, walker::rescue))
        .systems_in(groups::FixedStep, (walker::face_ahead, walker::duck))
        .follow_each::<With<Walker>>(add_camera)
        .title("Playground")
        .scene_source(crate::scenes::find("playground.toml"))
}

/// The camera is in the local world, so turning it changes no state.
fn add_camera(walker: Entity, simulation: &World, local: &mut World) -> Result<Entity> {
    let distance = simulation.get::<Walker>(walker)?.camera_distance;
    let orbit = OrbitCamera { distance, yaw: 50.0, pitch: 26.0, ..OrbitCamera::default() };
    Ok(local.spawn((orbit.bundle(), Follow::new(walker).with_offset(Vec3::Y))))
}
