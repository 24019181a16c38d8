//! A snapshot's copy of the storage, and taking it. [`restore`](super::restore) puts it back.
//!
//! The copy has each chunk in the slot that the world has it in, so that the entity table can be
//! copied as bytes. A part whose stamp equals the world's has the same contents, and is skipped.
//!
//! Unless taking it failed, the copy is consistent, which the unsafe code of a restore relies on:
//! a chunk has the columns of its archetype, each with all its values or (if the type has a
//! default) none, and the lists and the entity table name exactly the chunks that have entities.

use std::cell::Cell;
use std::sync::Arc;

use super::memory::{SavedHandles, SavedMemory};
use crate::component::Info;
use crate::error::Error;
use crate::storage::Storage;
use crate::storage::archetype::ArchetypeId;
use crate::storage::chunk::{Chunk, ChunkId, Column};
use crate::storage::copier::Copier;
use crate::storage::entities::saved::SavedEntities;
use crate::storage::mask::RowMask;
use crate::storage::owned::OwnedValues;
use crate::storage::row_tracking::TrackedRows;
use crate::storage::shared::SharedValue;
use crate::storage::stamps::UNSTAMPED;

#[derive(Debug, Default)]
pub(crate) struct SavedStorage {
    pub(crate) entities: SavedEntities,
    /// By chunk id.
    pub(crate) chunks: Vec<SavedChunk>,
    /// By archetype id.
    pub(crate) archetypes: Vec<SavedArchetype>,
    pub(crate) memory: SavedMemory,
    /// From which version on links may have been written in place, and not yet listed.
    pub(crate) links_written_since: Option<u64>,
    /// The types whose additions are recorded. After a restore, any others still are too.
    pub(crate) recorded_additions: Vec<&'static Info>,
}

#[derive(Debug, Default)]
pub(crate) struct SavedArchetype {
    pub chunks: Vec<ChunkId>,
    pub order_version: u64,
}

#[derive(Debug)]
pub(crate) struct SavedChunk {
    /// The chunk's row stamp when it equalled this copy. A restore gives the chunk a new stamp, and
    /// updates this too.
    pub row_stamp: Cell<u64>,
    pub archetype: ArchetypeId,
    pub open_position: u32,
    pub order_version: u64,
    /// Empty if the slot is unused.
    pub entities: SavedHandles,
    pub columns: Vec<SavedColumn>,
}

#[derive(Debug)]
pub(crate) struct SavedColumn {
    pub stamp: Cell<u64>,
    pub version: u64,
    pub values: OwnedValues,
    pub shared: Option<Arc<SharedValue>>,
    pub disabled: Option<Box<RowMask>>,
    pub tracked: Option<Box<TrackedRows>>,
}

impl SavedColumn {
    pub fn new(info: &'static Info) -> Self {
        Self {
            stamp: Cell::new(UNSTAMPED),
            version: 0,
            values: OwnedValues::new(info),
            shared: None,
            disabled: info.enableable.then(Box::default),
            tracked: None,
        }
    }

    #[expect(unsafe_code, reason = "copies raw columns")]
    fn take(
        &mut self,
        column: &Column,
        chunk: &Chunk,
        memory: &mut SavedMemory,
        copier: &mut Copier,
    ) -> Result<(), Error> {
        let info = column.info;
        self.stamp.set(UNSTAMPED);
        if info.can_clone {
            let count = column.owned(chunk.len());
            // SAFETY: the column owns this many values, and no job runs while the storage is
            // borrowed exclusively. `Storage::save` does not read the copies before it drops the
            // copier.
            unsafe { self.values.copy_column(column, count, memory, copier) };
        } else if !(info.options.left_out && info.has_default) {
            return Err(Error::NotClone {
                entity: Some(chunk.entities()[0]),
                component: info.public(),
            });
        }
        self.shared.clone_from(&column.shared);
        if let (Some(saved), Some(bits)) = (&mut self.disabled, &column.disabled) {
            **saved = bits.load();
        }
        TrackedRows::assign(&mut self.tracked, &column.tracked);
        self.version = column.version();
        self.stamp.set(column.write_stamp(&mut copier.stamps));
        Ok(())
    }
}

impl SavedChunk {
    pub fn unused() -> Self {
        Self {
            row_stamp: Cell::new(UNSTAMPED),
            archetype: ArchetypeId::EMPTY,
            open_position: 0,
            order_version: 0,
            entities: SavedHandles::of(&[]),
            columns: Vec::new(),
        }
    }

    /// Drops the values, and keeps the memory.
    fn clear(&mut self) {
        self.row_stamp.set(UNSTAMPED);
        self.entities.clear();
        for column in &mut self.columns {
            column.stamp.set(UNSTAMPED);
            column.shared = None;
            column.values.clear();
        }
    }

    #[inline]
    fn take(
        &mut self,
        chunk: &Chunk,
        memory: &mut SavedMemory,
        copier: &mut Copier,
    ) -> Result<(), Error> {
        if self.row_stamp.get() != chunk.row_stamp(&mut copier.stamps) {
            self.take_rows(chunk, memory, copier);
        }
        self.open_position = chunk.open_position;
        for (saved, column) in self.columns.iter_mut().zip(&chunk.columns) {
            if saved.stamp.get() != column.write_stamp(&mut copier.stamps) {
                saved.take(column, chunk, memory, copier)?;
            }
        }
        Ok(())
    }

    #[expect(unsafe_code, reason = "copies raw columns")]
    fn take_rows(&mut self, chunk: &Chunk, memory: &mut SavedMemory, copier: &mut Copier) {
        self.clear();
        let types = chunk.columns.iter().map(|column| column.info);
        if !types.clone().eq(self.columns.iter().map(|column| column.values.info)) {
            self.columns = types.map(SavedColumn::new).collect();
        }
        // SAFETY: `Storage::save` does not read the copies before it drops the copier.
        unsafe { self.entities.copy_from(chunk.entities(), memory, copier) };
        (self.archetype, self.order_version) = (chunk.archetype, chunk.order_version);
        self.row_stamp.set(chunk.row_stamp(&mut copier.stamps));
    }
}

impl Storage {
    /// Brings a copy up to date. After an error or a panic, the copy must not be restored, but can
    /// be saved into again.
    pub fn save(&mut self, saved: &mut SavedStorage) -> Result<(), Error> {
        saved.chunks.resize_with(saved.chunks.len().max(self.chunks.len()), SavedChunk::unused);
        let copier = &mut Copier::for_keeping();
        for (slot, copy) in saved.chunks.iter_mut().enumerate() {
            match self.chunks.get(slot).filter(|chunk| chunk.len > 0) {
                Some(chunk) => copy.take(chunk, &mut saved.memory, copier)?,
                None if copy.entities.is_empty() => {}
                None => copy.clear(),
            }
        }
        saved.archetypes.resize_with(self.archetypes.len(), SavedArchetype::default);
        for (copy, archetype) in saved.archetypes.iter_mut().zip(&self.archetypes) {
            copy.chunks.clone_from(&archetype.chunks);
            copy.order_version = archetype.order_version;
        }
        saved.links_written_since = self.links.written_since.get();
        saved.recorded_additions.clone_from(self.recorded_additions.get_mut());
        self.entities.save(&mut saved.entities, copier);
        Ok(())
    }
}
