//! The component types and helpers that most tests use.

use std::panic::{self, AssertUnwindSafe};

pub use dotwork_ecs::*;
pub use dotwork_jobs::Pool;

pub use crate::ledger::{Token, live_tokens};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Health(pub u32);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Mana(pub u32);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Follows(pub Entity);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Red;
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Blue;
/// Has neither a default nor a clone.
#[derive(Component, Debug, PartialEq)]
pub struct Unique(pub u32);
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Managed(pub Token);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(enableable)]
pub struct Shield(pub u32);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(enableable)]
pub struct Stunned;
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct Team(pub u32);
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct Banner(pub Token);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(cleanup)]
pub struct Handle(pub u32);
/// Makes chunks of four.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(chunk_rows = 4)]
pub struct Small;
#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
#[buffer(inline = 2)]
pub struct Slot(pub u32);

pub fn managed(number: u32) -> Managed {
    Managed(Token::new(number))
}

pub fn slots(numbers: impl IntoIterator<Item = u32>) -> Buffer<Slot> {
    numbers.into_iter().map(Slot).collect()
}

pub fn of<T: Component>() -> ComponentType {
    ComponentType::of::<T>()
}

pub fn types<B: Bundle>() -> Vec<ComponentType> {
    ComponentType::list::<B>()
}

/// The entities that pass `F`, in the order of their handles.
pub fn matching<F: Filter>(world: &mut World) -> Vec<Entity> {
    let mut entities = world.query_filtered::<(), F>().entities();
    entities.sort();
    entities
}

pub fn chunk_sizes(world: &World) -> Vec<usize> {
    world.chunks().map(|chunk| chunk.entities().len()).collect()
}

/// The handle of an entity that was destroyed.
pub fn dead(world: &mut World) -> Entity {
    let entity = world.spawn(());
    world.despawn(entity);
    entity
}

/// Makes the first entity the owner of a group of them all.
pub fn link(world: &mut World, members: &[Entity]) {
    world.add(members[0], members.iter().copied().map(Linked).collect::<LinkedGroup>()).unwrap();
}

pub fn group(world: &World, owner: Entity) -> Vec<Entity> {
    world.get::<LinkedGroup>(owner).unwrap().iter().map(|member| member.0).collect()
}

/// Raises the world's version, as any system's update does, and gives the new one.
pub fn tick(world: &mut World) -> u64 {
    world.run(|| {}).unwrap();
    world.version()
}

pub fn version_of<T: Component>(world: &World, entity: Entity) -> u64 {
    world.chunk_of(entity).unwrap().change_version(of::<T>()).unwrap()
}

pub fn order_version(world: &World, entity: Entity) -> u64 {
    world.chunk_of(entity).unwrap().order_version()
}

#[track_caller]
pub fn panic_message<R>(code: impl FnOnce() -> R) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(code)).err().expect("it should panic");
    *payload.downcast().expect("a formatted message")
}
