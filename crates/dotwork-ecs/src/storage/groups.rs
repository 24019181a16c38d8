//! Destroying an entity together with its linked group.

use dotwork_describe::Entity;

use super::Storage;
use crate::component::{LinkedGroup, info_of};
use crate::util::HashSet;

impl Storage {
    /// Destroys an entity and the members of its group. Returns whether the entity had not been
    /// destroyed before.
    #[inline]
    #[expect(unsafe_code, reason = "reads a raw column")]
    pub fn destroy_with_group(&mut self, owner: Entity) -> bool {
        let group = self.source_archetype(owner).is_ok_and(|of| self.archetype(of).has_group);
        let Some(group) =
            group.then(|| self.finder(info_of::<LinkedGroup>()).find(owner)).flatten()
        else {
            return self.destroy(owner);
        };
        // SAFETY: the row holds a group, and the storage is borrowed exclusively.
        let members = self.living_members(owner, Some(unsafe { group.as_ref() }));
        members.into_iter().for_each(|member| _ = self.destroy(member));
        true
    }

    /// An entity and the members of its group that still exist, each once.
    pub fn living_members(&self, owner: Entity, group: Option<&LinkedGroup>) -> Vec<Entity> {
        let members = [owner].into_iter().chain(group.into_iter().flatten().map(|member| member.0));
        distinct(members.filter(|&member| self.entities.locate(member).is_some()))
    }
}

/// The entities in order, without repeats.
pub(crate) fn distinct(entities: impl Iterator<Item = Entity>) -> Vec<Entity> {
    let mut seen = HashSet::default();
    entities.filter(|&entity| seen.insert(entity)).collect()
}
