//! Converting commands to and from images. A recorded command holds function pointers, which mean
//! nothing in another process. So an image says what the command does, and the import records a
//! [`LoadedCommand`] in its place.

use dotwork_describe::{Encoder, Entity};

use super::accepted::{CommandLoader, registered_commands};
use super::image::{CommandImage, Identity, Reach, ValueImage};
use super::known_types::{KnownTypes, invalid, quoted};
use super::loaded_command::LoadedCommand;
use super::storage_images::encoded;
use crate::commands::{
    ActionOn, Command, CommandBuffer, CommandKind, CommandWriter, CustomOperand, Operands, Payload,
    Plays, Scope, placeholder_of,
};
use crate::component::{ComponentType, Encoded, EntityMapper, Info, is_placeholder};
use crate::error::Error;
use crate::query::DetachedQuery;
use crate::util::HashMap;
use crate::world::{World, WorldId};

impl Scope {
    pub fn import(reach: &Reach, known: &KnownTypes) -> Result<Self, Error> {
        Ok(match reach {
            Reach::Target => Self::Target,
            Reach::List(list) => Self::List(list.clone()),
            Reach::Query(query) => Self::Query(DetachedQuery::import(query, known)?),
            Reach::Members(mask) => Self::Members(DetachedQuery::import(mask, known)?),
            Reach::Holders => Self::Holders,
        })
    }

    fn export(self) -> Result<Reach, Error> {
        Ok(match self {
            Self::Target => Reach::Target,
            Self::List(list) => Reach::List(list),
            Self::Query(query) => Reach::Query(query.export()?),
            Self::Members(mask) => Reach::Members(mask.export()?),
            Self::Holders => Reach::Holders,
        })
    }
}

/// New numbers for the placeholders that the commands so far have given.
#[derive(Default)]
struct Renumbering(HashMap<Entity, Entity>);

impl Renumbering {
    /// The new number of a placeholder. One that no earlier command created becomes a placeholder
    /// that playback cannot resolve.
    fn get(&self, entity: Entity) -> Entity {
        match is_placeholder(entity) {
            true => self.0.get(&entity).copied().unwrap_or(placeholder_of((1 << 62) - 1)),
            false => entity,
        }
    }
}

/// The commands of a buffer that is to be played in `world`, if that exists yet.
///
/// Placeholders are counted from 0. Their original numbers depend on the buffer and the process, so
/// they would make the images of equal states differ.
pub(super) fn export(
    buffer: &CommandBuffer,
    world: Option<WorldId>,
) -> Result<Vec<CommandImage>, Error> {
    let (mut numbers, mut scratch) = (Renumbering::default(), CommandWriter::new());
    let mut renumbered = |command: &Command| {
        scratch.clear();
        command.copy_to(&mut scratch)?;
        let copy = &mut scratch.commands[0];
        copy.map_entities(&mut |entity| numbers.get(entity));
        let mut image = export_one(copy, world)?;
        if let CommandKind::Spawn | CommandKind::Instantiate(_) = image.kind {
            numbers.0.insert(image.target, placeholder_of(numbers.0.len() as u64));
        }
        image.target = numbers.get(image.target);
        Ok(image)
    };
    let mut images = Vec::new();
    buffer.each_command(|command| images.push(renumbered(command)));
    images.into_iter().collect()
}

fn export_one(command: &Command, world: Option<WorldId>) -> Result<CommandImage, Error> {
    let Operands { kind, scope, types, values, custom } = Operands::of(command);
    let (name, at) = (command.action.name, command.location);
    let refusal = |why: &str| {
        let what = format!("the command `{name}`, recorded at {}:{}", at.file(), at.line());
        Error::capture(what, why)
    };
    let kind = kind.or(command.action.kind).ok_or_else(|| {
        refusal(
            "it is code, which a save cannot hold; save once it has played, or set its \
             `EntityCommand::IS_SAVED`",
        )
    })?;
    if let Scope::Query(query) | Scope::Members(query) = &scope
        && query.world.is_some_and(|own| Some(own) != world)
    {
        return Err(refusal("its query is of another world than the one that will play it"));
    }
    let values = values.into_iter().map(|(info, out)| ValueImage::of_component(info, out));
    let custom = custom.map(|CustomOperand { path, shape, value }| {
        let value = Encoded::of(value).map_err(|error| refusal(&error.to_string()))?;
        Ok(ValueImage { name: name.into(), path: path.into(), shape: shape(), value })
    });
    Ok(CommandImage {
        kind,
        target: command.target,
        reach: scope.export()?,
        types: types.iter().map(|info| Identity::of(info)).collect(),
        values: values.chain(custom).collect::<Result<_, _>>()?,
    })
}

impl ValueImage {
    pub(crate) fn of_component(info: &'static Info, value: Encoder) -> Result<Self, Error> {
        let value = encoded(info, |out| *out = value)?;
        let Identity { name, path } = Identity::of(info);
        Ok(Self { name, path, shape: info.values.shape(), value })
    }
}

pub(super) fn import(
    commands: &[CommandImage],
    known: &KnownTypes,
    accepted: &[CommandLoader],
) -> Result<CommandBuffer, Error> {
    let (mut buffer, mut numbers) = (CommandBuffer::new(), Renumbering::default());
    for image in commands {
        let (target, renumber) = (numbers.get(image.target), &mut |entity| numbers.get(entity));
        if image.kind == CommandKind::Custom {
            import_custom(image, accepted, &mut buffer, renumber)?;
            continue;
        }
        let mut command = LoadedCommand::new(image, known)?;
        command.map_entities(renumber);
        if let CommandKind::Spawn | CommandKind::Instantiate(_) = image.kind {
            let action = const { &ActionOn::create("(loaded)", LoadedCommand::apply) };
            numbers.0.insert(image.target, buffer.create(action, command));
        } else if let Reach::List(_) | Reach::Query(_) = image.reach {
            buffer.push(
                const { &ActionOn::bulk("(loaded)", LoadedCommand::apply) },
                target,
                command,
            );
        } else {
            buffer.push(
                const { &ActionOn::change("(loaded)", LoadedCommand::apply) },
                target,
                command,
            );
        }
    }
    Ok(buffer)
}

fn import_custom(
    image: &CommandImage,
    accepted: &[CommandLoader],
    writer: &mut CommandWriter,
    renumber: &mut EntityMapper<'_>,
) -> Result<(), Error> {
    let ([value], Reach::Target) = (&image.values[..], &image.reach) else {
        return Err(invalid("a custom command does not have one value and one target"));
    };
    let name = quoted(&value.name);
    let is_itself = |of: &&CommandLoader| of.name == value.name && of.path == value.path;
    let registered = match accepted.iter().find(is_itself) {
        Some(_) => Vec::new(),
        None => registered_commands(),
    };
    let mut namesakes = Vec::from_iter(accepted.iter().chain(&registered).find(is_itself));
    for among in [accepted, &registered] {
        if namesakes.is_empty() {
            namesakes.extend(among.iter().filter(|of| of.name == value.name));
        }
    }
    let is_known = !namesakes.is_empty();
    namesakes.retain(|of| of.shape == value.shape);
    let [found] = namesakes[..] else {
        let problem = match namesakes.len() {
            0 if is_known => "has other fields in this program",
            0 => "is not registered, nor one that `World::accept_command` was given",
            _ => "could be any of several; give the right one to `World::accept_command`",
        };
        return Err(invalid(format!("the command {name} {problem}")));
    };
    (found.record)(writer, renumber(image.target), &value.value, renumber)
        .map_err(|error| invalid(format!("in the command {name}, {error}")))
}

impl CommandBuffer {
    /// Waits for its jobs, and gives the commands that it would play, as an [image](crate::image)
    /// holds them.
    ///
    /// # Errors
    /// If a command has a query, which belongs to one world, or a value that cannot be cloned or
    /// saved.
    pub fn export(&self) -> Result<Vec<CommandImage>, Error> {
        export(self, None)
    }
}

impl World {
    /// Whether a custom command is registered, or was [accepted](Self::accept_command) here.
    pub fn accepts_command(&self, command: &Identity) -> bool {
        let is_itself = |of: &CommandLoader| Identity::new(of.name, of.path) == *command;
        self.accepted_commands.iter().any(is_itself) || registered_commands().iter().any(is_itself)
    }

    /// A buffer of [exported](CommandBuffer::export) commands, which any world can play.
    ///
    /// # Errors
    /// If a command is malformed, has a component that is not among `types`, or is a custom one
    /// that was not [accepted](Self::accept_command) here.
    pub fn import_commands(
        &self,
        commands: &[CommandImage],
        plays: Plays,
        types: &[ComponentType],
    ) -> Result<CommandBuffer, Error> {
        let known = KnownTypes::new(types.iter().map(|of| of.0));
        let mut buffer = import(commands, &known, &self.accepted_commands)?;
        buffer.set_plays(plays);
        Ok(buffer)
    }
}
