//! Chunk components.

use std::ops::{Deref, DerefMut};

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};

use super::definition::{Definition, TypeOptions};
use super::{Component, TrackedByChunk, kind};

/// The component `T` as one value for a whole chunk, such as the bounds of its entities.
///
/// It is a type of its own in archetypes and queries, so an entity can have both `T` and
/// `PerChunk<T>`. A new chunk starts with the default. Only chunk jobs and lookups can write it.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Component, Clone, Default)]
/// struct Gold(u32);
///
/// let mut world = World::new();
/// let chests = world.spawn_batch((1..=3).map(|gold| (Gold(gold), PerChunk(Gold(0)))));
/// for chunk in world.query::<(&Gold, &mut PerChunk<Gold>)>().chunks_mut() {
///     let (gold, total) = chunk.columns;
///     **total = Gold(gold.iter().map(|gold| gold.0).sum());
/// }
/// assert_eq!(world.get::<PerChunk<Gold>>(chests[0])?.0.0, 6);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerChunk<T>(pub T);

impl<T: Component + Clone + Default> Component for PerChunk<T> {
    type Kind = kind::Chunk;
    type Tracking = TrackedByChunk;

    fn definition() -> Definition<Self> {
        let plain = T::definition().options;
        let mut definition = Definition::plain("");
        definition.options = TypeOptions {
            name: format!("PerChunk<{}>", plain.name).into(),
            aliases: Vec::new(),
            write_groups: Vec::new(),
            required: Vec::new(),
            ..plain
        };
        definition.with_default(Some(Self::default)).with_clone(Some(Self::clone))
    }
}

impl<T: Describe> Describe for PerChunk<T> {
    const HAS_ENTITIES: bool = T::HAS_ENTITIES;
    const HAS_INTERIOR_MUTABILITY: bool = T::HAS_INTERIOR_MUTABILITY;

    fn shape() -> Shape {
        T::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        self.0.encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        T::decode(input).map(Self)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.0.map_entities(map);
    }
}

impl<T> Deref for PerChunk<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for PerChunk<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
