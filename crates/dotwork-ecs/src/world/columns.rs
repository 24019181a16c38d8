//! Entities in and out of a world, a column at a time.

use dotwork_describe::{Encoder, Entity};

use super::World;
use super::chunks::ChunkRef;
use crate::component::{ComponentType, OfSystem, info_of};
use crate::error::Error;
use crate::storage::{Arrivals, LooseChunk, ValueList};

impl ChunkRef<'_> {
    /// Writes what the chunk has of a type: a value for each entity, or its one value.
    #[expect(unsafe_code, reason = "reads raw columns")]
    pub fn encode(self, component: ComponentType, out: &mut Encoder) -> Result<(), Error> {
        let missing = || Error::Missing { entity: self.entities()[0], component };
        let column = self.column(component.0).ok_or_else(missing)?;
        let count = self.count(column);
        // SAFETY: the column has this many values, which no job writes while the world is borrowed.
        unsafe { column.lend(0..count, |values| column.info.values.encode(values, count, out)) };
        Ok(())
    }
}

impl World {
    /// Creates the entities of these chunks, which stay whole and in order. No value is copied.
    ///
    /// `resolve` rewrites each entity reference in them, given the handles that they are getting.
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
    pub fn detach_chunks(&mut self) -> Vec<LooseChunk> {
        self.restructure(|storage| {
            let archetypes = storage.occupied_archetypes().into_iter();
            let shown = archetypes.filter(|archetype| !archetype.has(info_of::<OfSystem>()));
            let chunks: Vec<_> = shown.flat_map(|archetype| &archetype.chunks).copied().collect();
            chunks.into_iter().map(|id| storage.detach(id)).collect()
        })
    }

    /// Replaces each entity reference in the entity's components. Only a type in which one changes
    /// counts as written. A chunk component changes for the whole chunk. `map` is told which type
    /// holds the reference. Reverse lists are left out, since they follow the links.
    #[expect(unsafe_code, reason = "reads raw columns")]
    pub fn map_references(
        &mut self,
        entity: Entity,
        map: &mut dyn FnMut(Entity, ComponentType) -> Entity,
    ) {
        let Ok(chunk) = self.chunk_of(entity) else { return };
        let types: Vec<_> =
            chunk.types().filter(|of| of.has_entities() && !of.is_reverse_list()).collect();
        let version = self.version();
        self.restructure(|storage| {
            for ComponentType(info) in types {
                let mut has_changed = false;
                let mut map = |old| {
                    let new = map(old, info.public());
                    has_changed |= new != old;
                    new
                };
                let (column, row) = storage.find_value(entity, info).expect("it has the type");
                if !info.public().is_shared() {
                    // SAFETY: the row holds a value of the type, and `restructure` has waited for
                    // every job and borrows the world exclusively.
                    unsafe { column.map_entities(row..row + 1, &mut map) };
                    if has_changed {
                        column.stamp_row(row, version);
                        let (chunk, _) = storage.find(entity).expect("it was just found");
                        storage.record_set(entity, chunk.archetype, info);
                    }
                    continue;
                }
                if !column.shared.as_ref().is_some_and(|value| value.has_handles()) {
                    continue;
                }
                let mut value = ValueList::default();
                // SAFETY: the column holds a value of the type, and every shared type is `Clone`.
                // `push` gives room for one value, which the clone fills before it is mapped.
                unsafe {
                    value.push(info, |place| {
                        column.clone_row(row, place);
                        info.values.map_entities(place, 1, &mut map);
                    });
                }
                if has_changed {
                    let at = storage.entities.locate(entity).expect("it was just found");
                    let same = storage.chunk(at.chunk()).archetype;
                    // SAFETY: the entity has the value's type already, and `hand_over` gives it up.
                    value.hand_over(|new| unsafe { storage.change(at, same, new.iter().copied()) });
                }
            }
        });
    }
}
