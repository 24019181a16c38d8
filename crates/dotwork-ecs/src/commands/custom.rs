//! Commands that another crate or a game defines.

use dotwork_describe::Describe;

use super::CommandWriter;
use super::command::ActionOn;
use super::operands::Custom;
use crate::{Entity, Error, World};

/// A command of your own, for [`CommandWriter::custom`]. Placeholders in its described fields
/// become real entities before it is applied.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_describe::Describe;
/// # #[derive(Component)] struct Gold(u32);
/// #[derive(Describe, Clone)]
/// struct Earn(u32);
///
/// impl EntityCommand for Earn {
///     const NAME: &'static str = "earn";
///
///     fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error> {
///         world.get_mut::<Gold>(entity).map(|gold| gold.0 += self.0)
///     }
/// }
///
/// let (mut world, mut commands) = (World::new(), CommandBuffer::new());
/// let miner = commands.spawn(Gold(1));
/// commands.custom(miner, Earn(2));
/// commands.play(&mut world)?;
/// assert_eq!(world.singleton::<Gold>()?.0, 3);
/// # Ok::<(), Error>(())
/// ```
pub trait EntityCommand: Describe + Clone + Send + Sync + 'static {
    /// What a report calls it.
    const NAME: &'static str;

    /// Makes the change. An error is reported like that of any other command.
    fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error>;
}

impl CommandWriter {
    /// Applies a command of your own to an entity.
    #[track_caller]
    pub fn custom<C: EntityCommand>(&mut self, entity: Entity, command: C) {
        let action = const {
            &ActionOn::<Custom<C>>::change(C::NAME, |world, entity, command| {
                command.0.apply(world, entity).map(|()| None)
            })
        };
        self.push(action, entity, Custom(command));
    }
}
