//! What the local world of every game has.

use dotwork_app::{App, Stage};
use dotwork_ecs::groups::{EndPresentation, Presentation};
use dotwork_ecs::{OrderChanged, SystemKey, SystemOptions, With, Without};
use dotwork_graphics::{Camera, DebugLines, Graphics};
use dotwork_transform::{Transforms, transform_plugin};

use crate::debug_views::debug_views_plugin;
use crate::follow::{self, Follow, Followers};
use crate::smooth::smoothing_plugin;

/// Gives the local world transforms, [`Graphics`] and [`DebugLines`] of its own, and the systems
/// behind [`Follow`] and [`Smoothed`](crate::Smoothed). The simulation needs its transforms already.
pub fn local_plugin(app: App) -> App {
    // Followers that commands have spawned are moved again before the last transforms of the update,
    // so that none is drawn away from its target. A camera is left to the systems that steer it.
    let move_new = follow::move_followers::<(OrderChanged, Without<Camera>)>;
    let move_new = move_new.in_group(Presentation).last().trailing().require::<With<Follow>>();
    app.local_system(move_new.after(SystemKey::of::<EndPresentation>()))
        .local_plugin(transform_plugin)
        .local_resource(Graphics::for_local_world())
        .local_resource(DebugLines::default())
        .local_system(Followers.trailing().before(Transforms))
        .local_system(follow::move_followers::<()>.in_group(Followers).require::<With<Follow>>())
        .on(Stage::BeforeLocalUpdate, |app| {
            app.local_mut().resource_mut::<DebugLines>()?.clear();
            Ok(())
        })
        .with(follow::remove_orphans)
        .with(smoothing_plugin)
        .with(debug_views_plugin)
}
