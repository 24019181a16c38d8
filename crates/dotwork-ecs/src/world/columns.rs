//! Entities in and out of a world, a column at a time.
#![expect(unsafe_code, reason = "reads raw columns")]

use dotwork_describe::Encoder;

use crate::columns::{Arrivals, LooseChunk};
use crate::component::info_of;
use crate::{ChunkRef, ComponentType, Entity, Error, OfSystem, World};

impl ChunkRef<'_> {
    /// Writes what the chunk has of a type: a value for each entity, or its one value.
    #[doc(hidden)]
    pub fn encode(self, component: ComponentType, out: &mut Encoder) -> Result<(), Error> {
        let missing = || Error::Missing { entity: self.entities()[0], component };
        let column = self.column(component.0).ok_or_else(missing)?;
        // SAFETY: the column has this many values, which no job writes while the world is borrowed.
        unsafe { column.info.values.encode(column.data(), self.count(column), out) };
        Ok(())
    }
}

impl ComponentType {
    /// Whether its values may refer to entities.
    #[doc(hidden)]
    pub fn has_entities(self) -> bool {
        self.0.has_entities
    }
}

impl World {
    /// Creates the entities of these chunks, which stay whole and in order. No value is copied.
    ///
    /// `resolve` rewrites each entity reference in them, given the handles that they are getting.
    #[doc(hidden)]
    pub fn attach_chunks(
        &mut self,
        chunks: Vec<LooseChunk>,
        resolve: impl FnMut(Entity, &Arrivals) -> Entity,
    ) -> Arrivals {
        self.restructure(|storage| storage.attach(chunks, resolve))
    }

    /// Takes out the chunks that [`chunks`](Self::chunks) lists, in that order.
    ///
    /// Their entities cease to exist, and references to them are left as they are.
    #[doc(hidden)]
    pub fn detach_chunks(&mut self) -> Vec<LooseChunk> {
        self.restructure(|storage| {
            let archetypes = storage.occupied_archetypes().into_iter();
            let shown = archetypes.filter(|archetype| !archetype.has(info_of::<OfSystem>()));
            let chunks: Vec<_> = shown.flat_map(|archetype| &archetype.chunks).copied().collect();
            chunks.into_iter().map(|id| storage.detach(id)).collect()
        })
    }
}
