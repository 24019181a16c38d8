//! The hash of the handles that new entities will reuse.
//!
//! The free list is a stack. Between restores a handle is pushed at most once, since its generation
//! only rises, and all below it stays as it is until it is popped. So a walk from the top can stop
//! at the first handle that it has seen before.

use dotwork_describe::Entity;

use crate::storage::Storage;

/// The free list as it last was, from the bottom up. Each handle has the hash of the list up to it.
#[derive(Default)]
pub(super) struct FreeListHash(Vec<(Entity, u64)>);

impl FreeListHash {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The hash of the storage's free list.
    pub fn update(&mut self, storage: &Storage) -> u64 {
        let (entities, mut pushed, mut kept) = (&storage.entities, Vec::new(), 0);
        // Retired slots make these heights too great. Then nothing matches, which only costs time.
        let heights = (0..entities.slot_count() - entities.len()).rev();
        for (height, handle) in heights.zip(entities.free_list()) {
            if self.0.get(height).is_some_and(|known| known.0 == handle) {
                kept = height + 1;
                break;
            }
            pushed.push(handle);
        }
        self.0.truncate(kept);
        let mut hash = self.0.last().map_or(0, |top| top.1);
        self.0.extend(pushed.into_iter().rev().map(|handle| {
            let mixed = (hash ^ handle.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            hash = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(32);
            (handle, hash)
        }));
        hash
    }
}
