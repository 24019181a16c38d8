//! Commands as data. A recorded command is code for its types, which another process cannot find.
//! So an image says what it does, and the import records a command that works on any types.
#![expect(unsafe_code, reason = "hands loaded values over to the storage")]

use dotwork_describe::{Encoder, StateHasher};

use super::CommandWriter;
use super::command::{ActionOn, Command, Value};
use super::placeholder::{is_placeholder, placeholder};
use crate::component::{EntityMapper, Info};
use crate::image::{CommandImage, CommandKind, Encoded, KnownTypes, ValueImage, invalid};
use crate::storage::{ArchetypeId, OwnedValues};
use crate::{Entity, Error, HashMap, World};

/// What a command's value says of itself.
#[derive(Default)]
pub(super) struct Operands {
    /// Set where the name of the action does not say it all.
    pub kind: Option<CommandKind>,
    pub types: Vec<&'static Info>,
    pub values: Vec<(&'static Info, Encoder)>,
    /// What it has of data that an image cannot hold: a query, or a command of the user's.
    pub foreign: Option<Encoder>,
}

impl Operands {
    pub fn of(command: &Command) -> Self {
        let mut operands = Self::default();
        command.describe(&mut operands);
        operands
    }

    pub fn hash(self, hasher: &mut StateHasher) {
        match self.kind {
            Some(CommandKind::Instantiate(source)) => hasher.value(&source),
            Some(CommandKind::SetEnabled(is_on) | CommandKind::SetActive(is_on)) => {
                hasher.value(&is_on)
            }
            _ => {}
        }
        self.types.iter().for_each(|info| hasher.write(info.name().as_bytes()));
        let values = self.values.into_iter().map(|value| value.1).chain(self.foreign);
        values.filter_map(|value| value.finish().ok()).for_each(|bytes| hasher.write(&bytes));
    }
}

pub(super) fn export(command: &Command, point: &str) -> Result<CommandImage, Error> {
    let Operands { kind, types, values, foreign } = Operands::of(command);
    let kind = kind.or(command.action.kind).filter(|_| foreign.is_none()).ok_or_else(|| {
        let (name, at) = (command.action.name, command.location);
        Error::capture(
            format_args!("the command `{name}`, recorded at {}:{}", at.file(), at.line()),
            format_args!(
                "a save holds only built-in commands on one entity; save once `{point}` has played \
                 it, or record it for a point in the same frame"
            ),
        )
    })?;
    let values = values.into_iter().map(|(info, out)| ValueImage::of_component(info, out));
    Ok(CommandImage {
        kind,
        target: command.target,
        types: types.iter().map(|info| info.name().into()).collect(),
        values: values.collect::<Result<_, _>>()?,
    })
}

impl ValueImage {
    pub(crate) fn of_component(info: &'static Info, value: Encoder) -> Result<Self, Error> {
        let value = Encoded::of(value).map_err(|error| Error::Opaque {
            component: info.public(),
            reason: error.to_string(),
        })?;
        Ok(Self { name: info.name().into(), shape: info.values.shape(), value })
    }
}

pub(super) fn import(
    commands: &[CommandImage],
    known: &KnownTypes,
    writer: &mut CommandWriter,
) -> Result<(), Error> {
    let mut placeholders = HashMap::default();
    for image in commands {
        let (mut command, mut target) = (Loaded::new(image, known)?, image.target);
        // One that no earlier command gave stays one that playback cannot resolve.
        let mut renumber = |entity| match is_placeholder(entity) {
            true => placeholders.get(&entity).copied().unwrap_or(placeholder((1 << 62) - 1)),
            false => entity,
        };
        command.map_entities(&mut renumber);
        target = renumber(target);
        if let CommandKind::Spawn | CommandKind::Instantiate(_) = image.kind {
            let action = const { &ActionOn::create("(loaded)", Loaded::apply) };
            placeholders.insert(image.target, writer.create(action, command));
        } else {
            writer.push(const { &ActionOn::change("(loaded)", Loaded::apply) }, target, command);
        }
    }
    Ok(())
}

/// A command from an image.
struct Loaded {
    kind: CommandKind,
    types: Vec<&'static Info>,
    /// One value each, of distinct types that can be cloned.
    values: Vec<OwnedValues>,
}

impl Loaded {
    fn new(image: &CommandImage, known: &KnownTypes) -> Result<Self, Error> {
        let types = image.types.iter().map(|name| known.named(name)).collect::<Result<_, _>>()?;
        let mut values = Vec::<OwnedValues>::new();
        for value in &image.values {
            let value = known.component(value)?;
            let (info, component) = (value.info, value.info.public());
            if values.iter().any(|other| other.info == info) {
                return Err(invalid(format!("a command has two values for `{component}`")));
            } else if image.kind == CommandKind::Append && !info.is_buffer {
                return Err(invalid(format!(
                    "a command appends to `{component}`, which is no buffer"
                )));
            } else if !info.can_clone {
                return Err(Error::NotClone { entity: None, component });
            }
            values.push(value);
        }
        Ok(Self { kind: image.kind, types, values })
    }

    fn apply(
        world: &mut World,
        entity: Entity,
        mut command: Self,
    ) -> Result<Option<Entity>, Error> {
        let types = command.types.iter().map(|info| info.public());
        match command.kind {
            CommandKind::Spawn => return command.place(world, None).map(Some),
            CommandKind::Instantiate(source) => return world.instantiate(source).map(Some),
            CommandKind::Despawn => _ = world.despawn(entity),
            CommandKind::Add => _ = command.place(world, Some(entity))?,
            CommandKind::AddDefault => _ = world.add_default(entity, types)?,
            CommandKind::SetArchetype => world.set_archetype(entity, types)?,
            CommandKind::Remove => {
                world.remove_types([entity], |of| command.types.contains(&of.0))?
            }
            CommandKind::Set => {
                command
                    .values
                    .iter()
                    .try_for_each(|of| world.column_of(entity, of.info).map(drop))?;
                command.place(world, Some(entity))?;
            }
            CommandKind::SetEnabled(is_on) => {
                command.types.iter().try_for_each(|info| world.switch(entity, info, is_on))?
            }
            CommandKind::SetActive(is_on) => world.set_active(entity, is_on)?,
            CommandKind::Append => {
                for buffer in &command.values {
                    let (column, row) = world.column_of(entity, buffer.info)?;
                    column.stamp(world.version());
                    world.storage().note(entity, crate::observe::Event::Written(buffer.info));
                    // SAFETY: both are buffers of the type, which no job uses.
                    unsafe { buffer.info.values.append(column.at(row), buffer.data()) };
                }
            }
        }
        Ok(None)
    }

    /// Gives the values to an entity, or to a new one.
    fn place(&mut self, world: &mut World, entity: Option<Entity>) -> Result<Entity, Error> {
        world.restructure(|storage| {
            let locate = |entity| storage.entities.locate(entity).ok_or(Error::gone(entity, None));
            let at = entity.map(locate).transpose()?;
            let from = at.map_or(ArchetypeId::EMPTY, |at| storage.chunk(at.chunk()).archetype);
            let to = storage.widened(from, self.values.iter().map(|value| value.info))?;
            self.values.iter_mut().for_each(OwnedValues::disown);
            let values = self.values.iter().map(|value| (value.info, value.data()));
            // SAFETY: the values are of distinct types, are all that `to` adds, and were given up.
            Ok(unsafe {
                match entity.zip(at) {
                    Some((entity, at)) => {
                        storage.change(at, to, values);
                        entity
                    }
                    None => storage.spawn(to, values),
                }
            })
        })
    }
}

impl Value for Loaded {
    fn duplicate(&self) -> Result<Self, Error> {
        let values = self.values.iter().map(|value| {
            let mut copy = OwnedValues::new(value.info);
            // SAFETY: it holds that many values of the type.
            unsafe { copy.copy_from(value.data(), value.count()) };
            copy
        });
        Ok(Self { kind: self.kind, types: self.types.clone(), values: values.collect() })
    }

    fn map_entities(&mut self, map: &mut EntityMapper<'_>) {
        if let CommandKind::Instantiate(source) = &mut self.kind {
            *source = map(*source);
        }
        for value in &mut self.values {
            // SAFETY: it holds that many values, and is borrowed exclusively.
            unsafe { value.info.values.map_entities(value.data(), value.count(), map) };
        }
    }

    fn describe(&self, out: &mut Operands) {
        (out.kind, out.types) = (Some(self.kind), self.types.clone());
        for value in &self.values {
            let mut encoder = Encoder::new();
            value.encode(&mut encoder);
            out.values.push((value.info, encoder));
        }
    }
}
