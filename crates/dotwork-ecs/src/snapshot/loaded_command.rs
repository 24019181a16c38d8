//! A command from an image, which works on any types.

use dotwork_describe::{Encoder, Entity};

use super::image::CommandImage;
use super::known_types::{KnownTypes, invalid};
use crate::bulk::Targets;
use crate::commands::{CommandKind, Operands, Payload, Scope, masked_members, members};
use crate::component::{EntityMapper, Info};
use crate::error::Error;
use crate::storage::{ArchetypeId, Copier, OwnedValues};
use crate::world::World;

pub(crate) struct LoadedCommand {
    /// Never `Custom`. `new` checks that it is a kind that can have this scope.
    kind: CommandKind,
    scope: Scope,
    types: Vec<&'static Info>,
    /// One value each, of distinct types that can be cloned.
    values: Vec<OwnedValues>,
}

impl LoadedCommand {
    pub fn new(image: &CommandImage, known: &KnownTypes) -> Result<Self, Error> {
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
        let (kind, scope) = (image.kind, Scope::import(&image.reach, known)?);
        let fits = match scope {
            Scope::Target => true,
            Scope::List(_) | Scope::Query(_) => {
                use CommandKind::{Add, Despawn, Remove, SetEnabled};
                matches!(kind, Add | Remove | Despawn | SetEnabled(_))
            }
            Scope::Members(_) => matches!(kind, CommandKind::Add | CommandKind::Set),
            Scope::Holders => kind == CommandKind::Set,
        };
        match fits {
            true => Ok(Self { kind, scope, types, values }),
            false => Err(invalid(format!("a command `{kind:?}` has several targets"))),
        }
    }

    pub fn apply(
        world: &mut World,
        entity: Entity,
        mut command: Self,
    ) -> Result<Option<Entity>, Error> {
        let applied = match std::mem::take(&mut command.scope) {
            Scope::Target => return Self::apply_to_one(world, entity, command),
            Scope::List(list) => command.apply_to_all(world, list.into()),
            Scope::Query(query) => {
                let query = query.prepare(world);
                command.apply_to_all(world, query.into())
            }
            Scope::Members(mask) => {
                let members = masked_members(world, entity, &mask.prepare(world))?;
                command.apply_to_members(world, members)
            }
            Scope::Holders => {
                let mut members = members(world, entity)?;
                members.retain(|&member| command.check_held(world, member).is_ok());
                command.apply_to_members(world, members)
            }
        };
        applied.map(|()| None)
    }

    #[expect(unsafe_code, reason = "hands loaded values over to the storage")]
    fn apply_to_all(&self, world: &mut World, targets: Targets<'_>) -> Result<(), Error> {
        match self.kind {
            CommandKind::Add => {
                // SAFETY: `new` checked the values, and none was given up.
                let rest = unsafe { world.add_to_chunks(world.addable(targets), &self.values)? };
                self.place_clones(world, rest)
            }
            CommandKind::Remove => world.remove_where(targets, |info| self.types.contains(&info)),
            CommandKind::Despawn => world.despawn_all(targets),
            CommandKind::SetEnabled(is_on) => self.types.iter().try_for_each(|info| {
                world.switch_all(world.switchable(targets.clone(), info), info, is_on)
            }),
            _ => unreachable!("`new` refuses it"),
        }
    }

    fn apply_to_members(&self, world: &mut World, members: Vec<Entity>) -> Result<(), Error> {
        if self.kind == CommandKind::Add {
            return self.apply_to_all(world, members.into());
        }
        members.iter().try_for_each(|&member| self.check_held(world, member))?;
        self.place_clones(world, members)
    }

    /// Checks that the entity has the type of each value.
    fn check_held(&self, world: &World, entity: Entity) -> Result<(), Error> {
        self.values.iter().try_for_each(|of| world.column_of(entity, of.info).map(drop))
    }

    fn place_clones(&self, world: &mut World, entities: Vec<Entity>) -> Result<(), Error> {
        entities.into_iter().try_for_each(|at| self.duplicate()?.place(world, Some(at)).map(drop))
    }

    #[expect(unsafe_code, reason = "hands loaded values over to the storage")]
    fn apply_to_one(
        world: &mut World,
        entity: Entity,
        mut command: Self,
    ) -> Result<Option<Entity>, Error> {
        use CommandKind::{Add, AddDefault, SetArchetype};
        if matches!(command.kind, Add | AddDefault | SetArchetype) {
            world.check_not_just_destroyed(entity)?;
        }
        let types = command.types.iter().map(|info| info.public());
        match command.kind {
            CommandKind::Spawn => return command.place(world, None).map(Some),
            CommandKind::Instantiate(source) => return world.instantiate(source).map(Some),
            CommandKind::Despawn => _ = world.despawn(entity),
            CommandKind::Add => _ = command.place(world, Some(entity))?,
            CommandKind::AddDefault => _ = world.add_default(entity, types)?,
            CommandKind::SetArchetype => world.set_archetype(entity, types)?,
            CommandKind::Remove => {
                world.remove_where([entity].into(), |info| command.types.contains(&info))?
            }
            CommandKind::Set => {
                command.check_held(world, entity)?;
                command.place(world, Some(entity))?;
            }
            CommandKind::SetEnabled(is_on) => {
                command.types.iter().try_for_each(|info| world.switch(entity, info, is_on))?
            }
            CommandKind::SetActive(is_on) => world.set_active(entity, is_on)?,
            CommandKind::Custom => unreachable!("it is recorded as its own type"),
            CommandKind::Append => {
                for buffer in &command.values {
                    let (column, row) = world.column_of(entity, buffer.info)?;
                    column.stamp_row(row, world.version());
                    world.note_write(entity, buffer.info);
                    // SAFETY: `new` checked that the type is a buffer. `column_of` has waited for
                    // every job that uses it, and the command owns the other value.
                    unsafe { buffer.info.values.append(column.at(row), buffer.data()) };
                }
            }
        }
        Ok(None)
    }

    /// Gives the values to an entity, or to a new one.
    #[expect(unsafe_code, reason = "hands loaded values over to the storage")]
    fn place(&mut self, world: &mut World, entity: Option<Entity>) -> Result<Entity, Error> {
        if let Some(entity) = entity.filter(|_| world.storage().links.written_since.get().is_some())
        {
            let values = self.values.iter().map(|it| (it.info, it.data()));
            // SAFETY: each of the command's values is valid for its type.
            unsafe { world.prepare_loop_check(entity, values) };
        }
        world.restructure(|storage| {
            let locate = |entity| storage.entities.locate(entity).ok_or(Error::gone(entity, None));
            let at = entity.map(locate).transpose()?;
            let from = at.map_or(ArchetypeId::EMPTY, |at| storage.chunk(at.chunk()).archetype);
            let types = self.values.iter().map(|value| value.info);
            let (to, required) = storage.widened_with_required(from, types)?;
            if let Some(entity) = entity {
                // SAFETY: each of the command's values is valid for its type.
                unsafe {
                    storage
                        .check_loops(entity, self.values.iter().map(|it| (it.info, it.data())))?
                };
            }
            Ok(storage.with_defaults(&required, |storage, defaults| {
                self.values.iter_mut().for_each(OwnedValues::disown);
                let values = self.values.iter().map(|value| (value.info, value.data()));
                let values = values.chain(defaults.iter().copied());
                // SAFETY: the values are of distinct types, are all that `to` adds, and were given up.
                unsafe {
                    match entity.zip(at) {
                        Some((entity, at)) => {
                            storage.change(at, to, values);
                            entity
                        }
                        None => storage.spawn(to, values),
                    }
                }
            }))
        })
    }
}

#[expect(unsafe_code, reason = "hands loaded values over to the storage")]
impl Payload for LoadedCommand {
    fn duplicate(&self) -> Result<Self, Error> {
        let values = self.values.iter().map(|value| {
            let mut copy = OwnedValues::new(value.info);
            // SAFETY: `value` owns that many values and is borrowed. The copier is dropped at the
            // end of this statement, before the copy is used.
            unsafe { copy.copy_from(value.data(), value.count(), &mut Copier::for_use()) };
            copy
        });
        let (scope, types) = (self.scope.clone(), self.types.clone());
        Ok(Self { kind: self.kind, scope, types, values: values.collect() })
    }

    fn map_entities(&mut self, map: &mut EntityMapper<'_>) {
        if let CommandKind::Instantiate(source) = &mut self.kind {
            *source = map(*source);
        }
        match &mut self.scope {
            Scope::List(list) => list.iter_mut().for_each(|entity| *entity = map(*entity)),
            Scope::Query(query) => query.filters.map_entities(map),
            _ => {}
        }
        for value in &mut self.values {
            // SAFETY: it holds that many values, and is borrowed exclusively.
            unsafe { value.info.values.map_entities(value.data(), value.count(), map) };
        }
    }

    fn describe(&self, out: &mut Operands) {
        (out.kind, out.scope, out.types) =
            (Some(self.kind), self.scope.clone(), self.types.clone());
        for value in &self.values {
            let mut encoder = Encoder::new();
            value.encode(&mut encoder);
            out.values.push((value.info, encoder));
        }
    }
}
