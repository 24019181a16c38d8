//! Change detection for the columns of a chunk.

use dotwork_ecs::{ChunkRef, ComponentType};

/// Flags for the parts of a `RenderChunk` that must be recomputed.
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

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersects(self, part: Self) -> bool {
        self.0 & part.0 != 0
    }
}

/// The columns of one chunk that affect drawing. Each has the flags that a write to it sets, and
/// the write stamp that was last seen.
#[derive(Default)]
pub struct WatchedColumns(Vec<(ComponentType, Stale, u64)>);

impl WatchedColumns {
    /// Watches those of the types that the chunk has.
    pub fn reset(&mut self, chunk: ChunkRef, types: impl Iterator<Item = (ComponentType, Stale)>) {
        self.0.clear();
        self.0.extend(types.filter_map(|(of, stale)| Some((of, stale, chunk.write_stamp(of)?))));
    }

    /// What the writes since the last call have made stale.
    pub fn poll(&mut self, chunk: ChunkRef) -> Stale {
        let mut all = Stale::default();
        for (component, stale, seen) in &mut self.0 {
            let stamp = chunk.write_stamp(*component).unwrap_or_default();
            if std::mem::replace(seen, stamp) != stamp {
                all = all.union(*stale);
            }
        }
        all
    }
}
