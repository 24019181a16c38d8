//! The custom commands that an image may hold.

use std::any::type_name;

use dotwork_describe::{DecodeError, Entity, Shape};

use super::registered::Registered;
use crate::commands::{CommandWriter, EntityCommand};
use crate::component::{Encoded, EntityMapper};
use crate::util::LateField;
use crate::world::{AcceptedCommandsField, World};

/// How to record a type of command from an image.
pub struct CommandLoader {
    pub(super) name: &'static str,
    /// Its Rust path, which tells it from commands of the same name.
    pub(super) path: &'static str,
    pub(super) shape: Shape,
    pub(super) record: RecordFn,
}

type RecordFn =
    fn(&mut CommandWriter, Entity, &Encoded, &mut EntityMapper<'_>) -> Result<(), DecodeError>;

impl CommandLoader {
    pub(crate) fn of<C: EntityCommand>() -> Self {
        let record: RecordFn = |writer, target, value, map| {
            let mut input = value.decoder();
            let mut command = C::decode(&mut input)?;
            command.map_entities(map);
            input.finish().map(|()| writer.custom(target, command))
        };
        Self { name: C::NAME, path: type_name::<C>(), shape: C::shape(), record }
    }
}

/// Each registered command that a save may hold, sorted by path.
pub(crate) fn registered_commands() -> Vec<CommandLoader> {
    let mut commands: Vec<_> =
        Registered::all().flat_map(|entry| entry.commands).flatten().map(|make| make()).collect();
    crate::util::sort_by_key(&mut commands, |command| command.path);
    commands.dedup_by(|a, b| a.path == b.path && a.name == b.name && a.shape == b.shape);
    commands
}

impl World {
    /// Lets saves that hold a waiting `C` load into this world. Only a command that is generic, or
    /// is described by hand, needs this or [`register_type!`](crate::register_type).
    pub fn accept_command<C: EntityCommand>(&mut self) {
        const { assert!(C::IS_SAVED, "no save holds this command; set its `IS_SAVED`") };
        let (accepted, new) = (&mut self.accepted_commands, CommandLoader::of::<C>());
        accepted.retain(|other| other.name != new.name || other.shape != new.shape);
        accepted.push(new);
    }
}

impl LateField for AcceptedCommandsField {
    type Type = Vec<CommandLoader>;
}
