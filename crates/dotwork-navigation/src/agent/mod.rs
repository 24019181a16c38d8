//! Agents that follow paths and fields, and avoid one another.

use dotwork_app::App;
use dotwork_ecs::{Result, World};

pub(crate) fn add_to_world(_world: &mut World) -> Result {
    Ok(())
}

pub(crate) fn add_to_app(app: App) -> App {
    app
}

#[cfg(feature = "bake")]
pub(crate) fn add_bakers(baking: dotwork_bake::Baking) -> dotwork_bake::Baking {
    baking
}
