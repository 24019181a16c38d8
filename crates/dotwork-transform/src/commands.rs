//! The changes of [`Hierarchy`], as commands.

use dotwork_describe::Describe;
use dotwork_ecs::{CommandWriter, Entity, EntityCommand, Error, World};

use crate::hierarchy::place_instance;
use crate::{Hierarchy, HierarchyError, LocalTransform};

/// Commands with the effect, at playback, of the [`Hierarchy`] methods of their names.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_transform::*;
/// let mut world = World::new();
/// let trunk = world.spawn(LocalTransform::IDENTITY);
/// world.spawn((LocalTransform::IDENTITY, Parent(trunk)));
/// world.run(|mut commands: Commands| commands.despawn_recursive(trunk))?;
/// assert_eq!(world.entity_count(), 0);
/// # Ok::<(), Failure>(())
/// ```
pub trait HierarchyCommands: sealed::Sealed {
    /// Gives `child` another parent, or none, and keeps it where it is by then.
    #[track_caller]
    fn reparent_in_place(&mut self, child: Entity, parent: Option<Entity>);

    /// Destroys an entity and all that is below it by then.
    #[track_caller]
    fn despawn_recursive(&mut self, entity: Entity);

    /// Instantiates a prefab at a position or a transform, and gives a placeholder. The prefab's own
    /// rotation and scale still apply, which they would not after a `set` of its [`LocalTransform`].
    #[track_caller]
    fn instantiate_at(&mut self, prefab: Entity, place: impl Into<LocalTransform>) -> Entity;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for dotwork_ecs::CommandWriter {}
}

impl HierarchyCommands for CommandWriter {
    fn reparent_in_place(&mut self, child: Entity, parent: Option<Entity>) {
        self.custom(child, Reparent(parent));
    }

    fn despawn_recursive(&mut self, entity: Entity) {
        self.custom(entity, DespawnRecursive);
    }

    fn instantiate_at(&mut self, prefab: Entity, place: impl Into<LocalTransform>) -> Entity {
        let instance = self.instantiate(prefab);
        self.custom(instance, Place(place.into()));
        instance
    }
}

/// Makes a save's waiting [`HierarchyCommands`] resolve to this layer's commands, even if the game
/// has its own with the same names. A loader calls it before it imports a save.
pub fn accept_hierarchy_commands(world: &mut World) {
    world.accept_command::<Place>();
    world.accept_command::<Reparent>();
    world.accept_command::<DespawnRecursive>();
}

#[derive(Describe, Clone)]
struct Place(LocalTransform);

impl EntityCommand for Place {
    const NAME: &'static str = "instantiate_at";
    const IS_SAVED: bool = true;

    fn apply(self, world: &mut World, instance: Entity) -> Result<(), Error> {
        place_instance(world, instance, self.0)
    }
}

#[derive(Describe, Clone)]
struct Reparent(Option<Entity>);

impl EntityCommand for Reparent {
    const NAME: &'static str = "reparent_in_place";
    const IS_SAVED: bool = true;

    fn apply(self, world: &mut World, child: Entity) -> Result<(), Error> {
        world.reparent_in_place(child, self.0).map_err(|error| match error {
            HierarchyError::Entity(error) => error,
            other => Error::Refused { reason: other.to_string() },
        })
    }
}

#[derive(Describe, Clone)]
struct DespawnRecursive;

impl EntityCommand for DespawnRecursive {
    const NAME: &'static str = "despawn_recursive";
    const IS_SAVED: bool = true;

    fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error> {
        world.despawn_recursive(entity);
        Ok(())
    }
}
