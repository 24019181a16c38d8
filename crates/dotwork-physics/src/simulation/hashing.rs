//! What the state hash reads of a simulation.

use dotwork_describe::{Describe, Encoder, StateHasher};

use super::{EntryWithHandles, KnownCollider, Presence, Simulation};

impl EntryWithHandles {
    /// Sets the collider of its entry. Most colliders never change, so it is hashed here, once.
    pub(super) fn set_collider(&mut self, collider: Presence<KnownCollider>) {
        self.entry.collider = collider;
        self.collider_hash = match collider {
            Presence::Out => 0,
            _ => {
                let mut hasher = StateHasher::new();
                hasher.value(&collider);
                hasher.finish()
            }
        };
    }
}

impl Simulation {
    /// Encodes what a checkpoint would hold, with each collider as its hash. The history would be
    /// slow to hash, and any difference in it shows in the current state.
    pub fn encode_for_hash(&self, out: &mut Encoder) {
        (self.gravity(), self.needs_full_sync, self.work() as u64, self.entries.len()).encode(out);
        for (&entity, tracked) in &self.entries {
            let has_body = !matches!(tracked.entry.body, Presence::Out);
            out.value(&(entity, tracked.collider_hash, has_body));
            if has_body {
                tracked.entry.body.encode(out);
                self.motion(tracked).encode(out);
            }
        }
        (self.settings, self.last_step, self.forces.saved()).encode(out);
        self.joints.encode_for_hash(out);
        (self.contacts.reported(), self.impulses()).encode(out);
    }
}
