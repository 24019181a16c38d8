//! What the local world of every game has.

use dotwork_app::{App, Stage};
use dotwork_ecs::{SystemOptions, With};
use dotwork_graphics::{DebugLines, Graphics};
use dotwork_transform::{Transforms, transform_plugin};

use crate::follow::{self, Follow, Followers};

/// Gives the local world transforms, [`Graphics`] and [`DebugLines`] of its own, and the systems
/// behind [`Follow`].
pub fn local_plugin(app: App) -> App {
    app.local_plugin(transform_plugin)
        .local_resource(Graphics::for_local_world())
        .local_resource(DebugLines::default())
        .local_system(Followers.trailing().before(Transforms))
        .local_system(follow::move_followers.in_group(Followers).require::<With<Follow>>())
        .on(Stage::BeforeLocalUpdate, |app| {
            app.local_mut().resource_mut::<DebugLines>()?.clear();
            Ok(())
        })
        .with(follow::remove_orphans)
}
