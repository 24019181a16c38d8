//! Commands that another crate or a game defines.

use dotwork_describe::{Describe, Entity};

use super::command::ActionOn;
use super::operands::Custom;
use super::writer::CommandWriter;
use crate::error::Error;
use crate::world::World;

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

    /// Whether a save may hold it while it waits. Such a save loads only if the command's fields
    /// are still the same.
    const IS_SAVED: bool = false;

    /// Whether it may read a reverse list, so that the gaps in those must be closed first.
    #[doc(hidden)]
    const READS_SOURCES: bool = true;

    /// Makes the change. It must not replace the world.
    ///
    /// # Errors
    /// An error is reported like that of any other command.
    fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error>;
}

impl CommandWriter {
    /// Applies a command of your own to an entity.
    #[track_caller]
    pub fn custom<C: EntityCommand>(&mut self, entity: Entity, command: C) {
        let action = const {
            &ActionOn::<Custom<C>>::change(C::NAME, |world, entity, command| {
                let id = world.id;
                let apply = |world: &mut World| command.0.apply(world, entity);
                let result = match C::READS_SOURCES {
                    true => world.with_list_gaps(false, apply),
                    false => apply(world),
                };
                assert!(world.id == id, "a command must not replace the world that plays it");
                result.map(|()| None)
            })
        };
        self.push(action, entity, Custom(command));
    }
}
