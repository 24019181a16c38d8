//! The cameras in an app.

use dotwork_app::{App, Stage};
use dotwork_ecs::{Group, Result, SystemOptions, With, World};
use dotwork_graphics::{DebugLines, Graphics, graphics_plugin};
use dotwork_local::{Follow, Followers};
use dotwork_transform::Transforms;

use crate::fly::{FlyCamera, fly_cameras};
use crate::orbit::{OrbitCamera, after_following, before_following, orbit_cameras};
use crate::steering::SteeringOff;
use crate::viewer::{RunningAppView, Viewer, publish_view, steer_overview};

/// The group that moves orbit and fly cameras, in each world. It runs after the other systems of
/// [`Simulation`](dotwork_ecs::groups::Simulation), just before transforms, so a camera can follow
/// something with no lag.
#[derive(Clone, Copy, Debug)]
pub struct Cameras;

impl Group for Cameras {}

/// Gives both worlds of an app the systems that steer cameras, and keeps the view of their input up
/// to date. It also gives the simulation its debug lines. It needs the plugins of transforms, of the
/// local world and of input.
pub fn cameras_plugin(app: App) -> App {
    #[cfg(feature = "bake")]
    let app = {
        use dotwork_bake::AppBaking;
        app.authoring::<OrbitCamera>().authoring::<FlyCamera>()
    };
    app.plugin(graphics_plugin)
        .reset_with_scene::<Graphics>()
        .plugin(add_systems)
        .local_plugin(add_systems)
        .local_plugin(add_following)
        .configure(|viewer: Viewer| viewer)
        .once(Stage::BeforeScene, |app| {
            app.set_view_size(app.options().picture_size());
            Ok(())
        })
        .on(Stage::BeforeSetup, |app| {
            if app.driver().is_some() {
                app.world_mut().insert_left_out_resource(SteeringOff);
            }
            publish_view(app)
        })
        .on(Stage::BeforeFrame, |app| {
            app.world_mut().resource_mut::<DebugLines>()?.clear();
            publish_view(app)
        })
        .on(Stage::BeforeLocalUpdate, publish_view)
        .on(Stage::AfterLocalUpdate, steer_overview)
}

fn add_systems(world: &mut World) -> Result {
    world.add_system(Cameras.trailing().before(Transforms))?;
    world.add_system(orbit_cameras.in_group(Cameras).require::<With<OrbitCamera>>())?;
    world.add_system(fly_cameras.in_group(Cameras).require::<With<FlyCamera>>())?;
    Ok(())
}

/// Makes [`Follow`] move the target of an orbit camera, instead of the camera itself.
fn add_following(local: &mut World) -> Result {
    type Both = (With<OrbitCamera>, With<Follow>);
    local.add_system(before_following.in_group(Followers).first().require::<Both>())?;
    local.add_system(after_following.in_group(Followers).last().require::<Both>())?;
    Ok(())
}
