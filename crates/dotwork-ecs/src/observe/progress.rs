//! Quick checks of whether a world has changed, without hashing it.

use dotwork_describe::Entity;

use super::systems::switches;
use crate::storage::Archetype;
use crate::world::World;

/// How far a world has come: its version, its handles and its systems' switches, but no values.
/// Worlds whose progress differs are in different states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    frame: u64,
    version: u64,
    entities: usize,
    upcoming: Entity,
    switches: Vec<bool>,
}

impl World {
    /// How far the world has come.
    pub fn progress(&self) -> Progress {
        let entities = &self.storage().entities;
        Progress {
            frame: self.time().tick(),
            version: self.version,
            entities: entities.len(),
            upcoming: entities.upcoming(),
            switches: switches(self),
        }
    }

    /// Whether code outside any system may have changed entities since the last system ran.
    /// Left-out components and resources do not count.
    pub fn was_edited(&self) -> bool {
        let storage = self.storage();
        let is_written = |archetype: &Archetype, info| match archetype.newest(info) {
            newest if newest <= self.version => newest == self.version,
            // After a restore the bound may be above the world's version, so the chunks must be
            // checked.
            _ => (archetype.chunks.iter().filter_map(|&id| storage.chunk(id).column(info)))
                .any(|column| column.version() == self.version),
        };
        storage.archetypes.iter().any(|archetype| {
            let mut types = archetype.types.iter().filter(|info| !info.options.left_out);
            archetype.order_version == self.version || types.any(|info| is_written(archetype, info))
        })
    }
}
