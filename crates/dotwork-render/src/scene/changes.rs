//! Telling chunks apart, and noticing what was written to them.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use dotwork_ecs::{ChunkRef, ComponentType, Entity, World};

/// Reads the stamps of one world's chunks.
#[derive(Default)]
pub struct Stamps {
    slots: RefCell<HashMap<Entity, usize>>,
    now: Cell<u64>,
    unique: Cell<u64>,
}

impl Stamps {
    pub fn begin(&self, world: &World) {
        self.now.set(world.version());
    }

    pub fn slot(&self, chunk: ChunkRef) -> usize {
        let mut slots = self.slots.borrow_mut();
        let next = slots.len();
        *slots.entry(chunk.entities()[0]).or_insert(next)
    }

    pub fn rows(&self, chunk: ChunkRef) -> u64 {
        self.settled(chunk.order_version())
    }

    pub fn column(&self, chunk: ChunkRef, component: ComponentType) -> Option<u64> {
        chunk.change_version(component).map(|version| self.settled(version))
    }

    /// More can be written at the world's present version, so that one never counts as seen.
    fn settled(&self, version: u64) -> u64 {
        if version < self.now.get() {
            return version;
        }
        self.unique.set(self.unique.get() + 1);
        !self.unique.get()
    }
}

/// What has to be worked out again for a chunk.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stale(u8);

impl Stale {
    /// Which rows have which mesh and material.
    pub const GROUPS: Self = Self(1);
    /// The world bounds, and which rows are shown.
    pub const BOUNDS: Self = Self(2);
    /// The instance data.
    pub const DATA: Self = Self(4);
    /// The detail levels.
    pub const DETAIL: Self = Self(8);
    pub const ALL: Self = Self(15);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, part: Self) -> bool {
        self.0 & part.0 != 0
    }
}

/// The columns of one chunk that the picture depends on.
#[derive(Default)]
pub struct Watch(Vec<(ComponentType, Stale, u64)>);

impl Watch {
    /// Watches those of the types that the chunk has.
    pub fn reset(
        &mut self,
        stamps: &Stamps,
        chunk: ChunkRef,
        types: impl Iterator<Item = (ComponentType, Stale)>,
    ) {
        self.0.clear();
        self.0.extend(types.filter_map(|(of, stale)| Some((of, stale, stamps.column(chunk, of)?))));
    }

    /// What the writes since the last call have made stale.
    pub fn poll(&mut self, stamps: &Stamps, chunk: ChunkRef) -> Stale {
        let mut all = Stale::default();
        for (component, stale, seen) in &mut self.0 {
            let stamp = stamps.column(chunk, *component).unwrap_or_default();
            if std::mem::replace(seen, stamp) != stamp {
                all = all.and(*stale);
            }
        }
        all
    }
}
