//! Commands that another crate or a game defines.

use std::any::type_name;

use dotwork_describe::{DecodeError, Describe, Shape};

use super::CommandWriter;
use super::command::ActionOn;
use super::operands::Custom;
use crate::component::{EntityMapper, Registered};
use crate::image::Encoded;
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

    /// Whether a save may hold it while it waits. Such a save loads only if the command's fields
    /// are still the same.
    const IS_SAVED: bool = false;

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
                let result = command.0.apply(world, entity);
                assert!(world.id == id, "a command must not replace the world that plays it");
                result.map(|()| None)
            })
        };
        self.push(action, entity, Custom(command));
    }
}

/// How to record a type of command from an image.
pub struct Accepted {
    pub(super) name: &'static str,
    /// Its Rust path, which tells it from commands of the same name.
    pub(super) path: &'static str,
    pub(super) shape: Shape,
    pub(super) record: Record,
}

type Record =
    fn(&mut CommandWriter, Entity, &Encoded, &mut EntityMapper<'_>) -> Result<(), DecodeError>;

impl Accepted {
    pub(crate) fn of<C: EntityCommand>() -> Self {
        let record: Record = |writer, target, value, map| {
            let mut input = value.decoder();
            let mut command = C::decode(&mut input)?;
            command.map_entities(map);
            input.finish().map(|()| writer.custom(target, command))
        };
        Self { name: C::NAME, path: type_name::<C>(), shape: C::shape(), record }
    }
}

/// Each registered command that a save may hold, sorted by path.
pub(super) fn registered_commands() -> Vec<Accepted> {
    let mut commands: Vec<_> =
        Registered::all().filter_map(|entry| entry.command).map(|make| make()).collect();
    commands.dedup_by(|a, b| a.path == b.path && a.name == b.name && a.shape == b.shape);
    commands
}

impl World {
    /// Lets saves that hold a waiting `C` load into this world. Only a command that is generic, or
    /// is described by hand, needs this or [`register_type!`](crate::register_type).
    pub fn accept_command<C: EntityCommand>(&mut self) {
        const { assert!(C::IS_SAVED, "no save holds this command; set its `IS_SAVED`") };
        let (accepted, new) = (&mut self.queues.accepted, Accepted::of::<C>());
        accepted.retain(|other| other.name != new.name || other.shape != new.shape);
        accepted.push(new);
    }
}
