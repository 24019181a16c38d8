//! The commands that can be recorded.

use std::marker::PhantomData;

use dotwork_describe::Entity;

use super::command::{ActionOn, Components};
use super::contents::CommandKind;
use super::operands::{
    Element, Holders, IsActive, IsEnabled, Mask, Nothing, Original, TypeList, TypesOf,
};
use super::writer::CommandWriter;
use crate::bulk::Targets;
use crate::bundle::{Bundle, duplicate};
use crate::component::{Buffer, BufferElement, Component, ComponentType, LinkedGroup, info_of};
use crate::error::Error;
use crate::query::{PreparedQuery, QueryData};
use crate::world::World;

type Done = Result<Option<Entity>, Error>;

fn done<T>(result: Result<T, Error>) -> Done {
    result.map(|_| None)
}

/// The action of a command, as a constant.
macro_rules! action {
    ($role:ident $name:literal $(as $kind:ident)?, $value:ty, |$world:ident, $entity:pat_param, $parts:pat_param| $apply:expr) => {
        const { &ActionOn::<$value>::$role($name, |$world, $entity, $parts| $apply)$(.saved_as(CommandKind::$kind))? }
    };
}

impl CommandWriter {
    /// Creates an entity. Until playback it has only this placeholder, which later commands of the
    /// same buffer can use as a target or inside a value.
    #[inline]
    #[track_caller]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        self.push_spawn(bundle)
    }

    /// Copies an entity with its linked group, and gives a placeholder for the copy.
    #[track_caller]
    pub fn instantiate(&mut self, source: Entity) -> Entity {
        let action = action!(create "instantiate", Original, |world, _, source| {
            world.instantiate(source.0).map(Some)
        });
        self.create(action, Original(source))
    }

    /// Destroys an entity with its linked group, if it still exists by then.
    #[inline]
    #[track_caller]
    pub fn despawn(&mut self, entity: Entity) {
        let action = action!(despawn "despawn" as Despawn, Nothing, |world, entity, _| done(Ok(world.despawn(entity))));
        self.push(action, entity, Nothing(()));
    }

    /// Gives an entity a component, or a tuple of them, in place of any values that it has.
    #[inline]
    #[track_caller]
    pub fn add<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        self.push(ActionOn::ADD, entity, Components(bundle));
    }

    /// Gives an entity the default of each type that it lacks.
    #[track_caller]
    pub fn add_default(&mut self, entity: Entity, types: impl IntoIterator<Item = ComponentType>) {
        let action = action!(change "add_default" as AddDefault, TypeList, |world, entity, types| {
            world.check_not_just_destroyed(entity)?;
            done(world.add_default(entity, types.0))
        });
        self.push(action, entity, TypeList(Vec::from_iter(types)));
    }

    /// Gives an entity exactly these types.
    #[track_caller]
    pub fn set_archetype(
        &mut self,
        entity: Entity,
        types: impl IntoIterator<Item = ComponentType>,
    ) {
        let action = action!(change "set_archetype" as SetArchetype, TypeList, |world, entity, types| {
            world.check_not_just_destroyed(entity)?;
            done(world.set_archetype(entity, types.0))
        });
        self.push(action, entity, TypeList(Vec::from_iter(types)));
    }

    /// Takes a type, or a tuple of types, from an entity.
    #[inline]
    #[track_caller]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) {
        let action = action!(change "remove" as Remove, TypesOf<B>, |world, entity, _| done(Ok(world.remove::<B>(entity))));
        self.push(action, entity, TypesOf(PhantomData));
    }

    /// Replaces a component that the entity must have by then.
    #[inline]
    #[track_caller]
    pub fn set<T: Component>(&mut self, entity: Entity, value: T) {
        let action = action!(change "set" as Set, Components<T>, |world, entity, value| done(world.set(entity, value.0)));
        self.push(action, entity, Components(value));
    }

    /// Switches an entity's `T` on or off.
    #[inline]
    #[track_caller]
    pub fn set_enabled<T: Component>(&mut self, entity: Entity, enabled: bool) {
        let action = action!(change "set_enabled", (TypesOf<T>, IsEnabled), |world, entity, (_, enabled)| {
            done(world.set_enabled::<T>(entity, enabled.0))
        });
        self.push(action, entity, (TypesOf(PhantomData), IsEnabled(enabled)));
    }

    /// Hides an entity and its linked group from queries, or shows them again.
    #[track_caller]
    pub fn set_active(&mut self, entity: Entity, is_active: bool) {
        let action = action!(change "set_active", IsActive, |world, entity, is_active| {
            done(world.set_active(entity, is_active.0))
        });
        self.push(action, entity, IsActive(is_active));
    }

    /// Gives an entity a buffer, with the contents that are put into the result.
    #[track_caller]
    pub fn add_buffer<T: BufferElement>(&mut self, entity: Entity) -> &mut Buffer<T> {
        &mut self.stage(ActionOn::ADD, entity, Components(Buffer::new())).0
    }

    /// Like [`add_buffer`](Self::add_buffer), for a buffer that the entity must have by then.
    #[track_caller]
    pub fn set_buffer<T: BufferElement>(&mut self, entity: Entity) -> &mut Buffer<T> {
        let action = action!(change "set_buffer" as Set, Components<Buffer<T>>, |world, entity, buffer| {
            done(world.set(entity, buffer.0))
        });
        &mut self.stage(action, entity, Components(Buffer::new())).0
    }

    /// Appends to a buffer that the entity must have by then.
    #[inline]
    #[track_caller]
    pub fn append<T: BufferElement + Clone>(&mut self, entity: Entity, element: T) {
        let action = action!(change "append" as Append, Element<T>, |world, entity, element| {
            done(world.get_mut::<Buffer<T>>(entity).map(|buffer| buffer.push(element.0)))
        });
        self.push(action, entity, Element(element));
    }

    /// Gives each target a clone of the bundle. A query is evaluated at playback.
    #[track_caller]
    pub fn add_all<'a, B: Bundle>(&mut self, targets: impl Into<Targets<'a>>, bundle: B) {
        let action = action!(bulk "add_all" as Add, (Targets<'static>, Components<B>), |world, _, (targets, bundle)| {
            done(world.add_all(world.addable(targets), bundle.0))
        });
        self.push(action, Entity::NULL, (targets.into().into_owned(), Components(bundle)));
    }

    /// Takes a type, or a tuple of types, from each target.
    #[track_caller]
    pub fn remove_all<'a, B: Bundle>(&mut self, targets: impl Into<Targets<'a>>) {
        let action = action!(bulk "remove_all" as Remove, (Targets<'static>, TypesOf<B>), |world, _, (targets, _)| {
            done(world.remove_all::<B>(targets))
        });
        self.push(action, Entity::NULL, (targets.into().into_owned(), TypesOf(PhantomData)));
    }

    /// Destroys each target.
    #[track_caller]
    pub fn despawn_all<'a>(&mut self, targets: impl Into<Targets<'a>>) {
        let action = action!(bulk "despawn_all" as Despawn, Targets<'static>, |world, _, targets| {
            done(world.despawn_all(targets))
        });
        self.push(action, Entity::NULL, targets.into().into_owned());
    }

    /// Switches `T` on or off for each target.
    #[track_caller]
    pub fn set_enabled_all<'a, T: Component>(
        &mut self,
        targets: impl Into<Targets<'a>>,
        enabled: bool,
    ) {
        let action = action!(bulk "set_enabled_all", (Targets<'static>, (TypesOf<T>, IsEnabled)), |world, _, (targets, (_, enabled))| {
            done(world.set_enabled_all::<T>(world.switchable(targets, info_of::<T>()), enabled.0))
        });
        let switch = (TypesOf(PhantomData), IsEnabled(enabled));
        self.push(action, Entity::NULL, (targets.into().into_owned(), switch));
    }

    /// Adds a clone of the bundle to those members of a linked group whose archetype `mask` matches.
    #[track_caller]
    pub fn add_in_group<D: QueryData, B: Bundle>(
        &mut self,
        owner: Entity,
        mask: &PreparedQuery<D>,
        bundle: B,
    ) {
        let action = action!(change "add_in_group" as Add, (Mask, Components<B>), |world, owner, (mask, bundle)| {
            done(world.add_all(masked_members(world, owner, &mask.0)?, bundle.0))
        });
        self.push(action, owner, (Mask(mask.untyped()), Components(bundle)));
    }

    /// Sets a component on those members of a linked group whose archetype `mask` matches. They
    /// must all have it.
    #[track_caller]
    pub fn set_in_group<D: QueryData, T: Component>(
        &mut self,
        owner: Entity,
        mask: &PreparedQuery<D>,
        value: T,
    ) {
        let action = action!(change "set_in_group" as Set, (Mask, Components<T>), |world, owner, (mask, value)| {
            let members = masked_members(world, owner, &mask.0)?;
            set_each(world, &members, &value.0)
        });
        self.push(action, owner, (Mask(mask.untyped()), Components(value)));
    }

    /// Sets a component on those members of a linked group that have it.
    #[track_caller]
    pub fn replace_in_group<T: Component>(&mut self, owner: Entity, value: T) {
        let action = action!(change "replace_in_group" as Set, (Holders, Components<T>), |world, owner, (_, value)| {
            let mut members = members(world, owner)?;
            members.retain(|&member| world.has::<T>(member));
            set_each(world, &members, &value.0)
        });
        self.push(action, owner, (Holders(()), Components(value)));
    }
}

pub(crate) fn members(world: &World, owner: Entity) -> Result<Vec<Entity>, Error> {
    let mut members = world.get::<LinkedGroup>(owner).map(|_| world.living_group(owner))?;
    members.retain(|&member| !world.was_destroyed(member));
    Ok(members)
}

pub(crate) fn masked_members(
    world: &World,
    owner: Entity,
    mask: &PreparedQuery,
) -> Result<Vec<Entity>, Error> {
    mask.core.check_world(world)?;
    let mut members = members(world, owner)?;
    members.retain(|&member| mask.core.matches_archetype_of(world, member));
    Ok(members)
}

fn set_each<T: Component>(world: &mut World, entities: &[Entity], value: &T) -> Done {
    entities.iter().try_for_each(|&entity| world.column_of(entity, info_of::<T>()).map(drop))?;
    done(entities.iter().try_for_each(|&entity| world.set(entity, duplicate(value)?)))
}
