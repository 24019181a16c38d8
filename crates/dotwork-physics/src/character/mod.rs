//! Characters that walk among colliders.
//!
//! Before the bodies are stepped, [`prepare`] checks each character's values, and [`push`] passes on
//! what it ran into and stood on. Afterwards [`update`] moves all characters in parallel, among the
//! colliders as the step left them. Rapier sees a character as a kinematic capsule that follows one
//! step later, along a path that was already found to be free.

#[cfg(feature = "bake")]
mod bake;
mod ground;
mod mover;
mod planes;
mod prepare;
mod push;
mod settings;
mod state;
mod surroundings;
mod update;
mod view;
mod walk;

use dotwork_app::App;
use dotwork_ecs::{Result, SystemOptions, With, World};
use dotwork_local::AppDebugViews;
pub(crate) use push::push_bodies;
pub use settings::{Character, CharacterInput};
pub use state::{CharacterState, Ground, Touch, Touches};

use crate::PhysicsStep;

pub(crate) fn add_to_world(world: &mut World) -> Result {
    let prepare = prepare::prepare_characters.in_group(PhysicsStep).first();
    world.add_system(prepare.require::<With<Character>>())?;
    let update = update::move_characters.in_group(PhysicsStep).last();
    world.add_system(update.require::<With<Character>>())?;
    Ok(())
}

pub(crate) fn add_to_app(app: App) -> App {
    app.debug_view("characters", view::draw_characters)
}

#[cfg(feature = "bake")]
pub(crate) fn add_bakers(baking: dotwork_bake::Baking) -> dotwork_bake::Baking {
    baking.overridable::<bake::CharacterAuthoring>()
}
