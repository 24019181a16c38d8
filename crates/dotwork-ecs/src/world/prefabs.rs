//! Instantiating entities, and the linked groups that are instantiated and destroyed together.

use dotwork_describe::Entity;

use super::World;
use crate::component::{LinkedGroup, OmitLinkedGroup};
use crate::error::Error;
use crate::storage::distinct;
use crate::util::HashMap;

impl World {
    /// Copies an entity, with the members of its [`LinkedGroup`], and gives the new owner.
    ///
    /// References among the copied entities, in shared values too, lead to the copies. The copies
    /// lose the [`Prefab`](crate::Prefab) tag and all cleanup components.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// #[derive(Component, Clone)]
    /// struct Wields(Entity);
    ///
    /// let mut world = World::new();
    /// let sword = world.spawn(Prefab);
    /// let knight = world.spawn((Prefab, Wields(sword)));
    /// world.add(knight, LinkedGroup::from([Linked(knight), Linked(sword)]))?;
    ///
    /// let copy = world.instantiate(knight)?;
    /// let own_sword = world.get::<Wields>(copy)?.0;
    /// assert!(own_sword != sword && !world.has::<Prefab>(own_sword));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If the entity or a member was destroyed, its group does not start with it, a component is
    /// not `Clone`, or the world has no room.
    pub fn instantiate(&mut self, source: Entity) -> Result<Entity, Error> {
        self.instantiate_batch(source, 1).map(|copies| copies[0])
    }

    /// Makes `count` independent instances, much faster than one by one, and gives their owners.
    ///
    /// # Errors
    /// As for [`instantiate`](Self::instantiate).
    pub fn instantiate_batch(
        &mut self,
        source: Entity,
        count: usize,
    ) -> Result<Vec<Entity>, Error> {
        self.storage().source_archetype(source)?;
        let group = self.checked_group(source)?;
        let sources = group.as_deref().unwrap_or(std::slice::from_ref(&source));
        let (loses_group, mut copies) = (self.has::<OmitLinkedGroup>(source), Vec::new());
        self.restructure_many(|storage| {
            storage.instantiate(sources, loses_group, count, &mut copies)
        })?;
        if sources.len() > 1 {
            copies = copies.into_iter().step_by(sources.len()).collect();
        }
        Ok(copies)
    }

    /// Copies just these entities, whatever groups they own, and gives the copy of each.
    /// References among them lead to the copies.
    ///
    /// # Errors
    /// If one was destroyed or has a component that is not `Clone`, or the world has no room.
    pub fn instantiate_list(&mut self, sources: &[Entity]) -> Result<Vec<Entity>, Error> {
        let (distinct, mut copies) = (distinct(sources.iter().copied()), Vec::new());
        self.restructure_many(|storage| storage.instantiate(&distinct, false, 1, &mut copies))?;
        let copy_of: HashMap<_, _> = distinct.into_iter().zip(copies).collect();
        Ok(sources.iter().map(|source| copy_of[source]).collect())
    }

    /// An entity and the members of its group that still exist, each once.
    pub(crate) fn living_group(&self, owner: Entity) -> Vec<Entity> {
        self.storage().living_members(owner, self.try_get(owner))
    }

    /// The distinct members of an entity's group, if it has one and that can be copied.
    fn checked_group(&self, owner: Entity) -> Result<Option<Vec<Entity>>, Error> {
        let Some(group) = self.try_get::<LinkedGroup>(owner) else { return Ok(None) };
        let members = group.iter().map(|member| member.0);
        if members.clone().next() != Some(owner) {
            return Err(Error::GroupOwner { owner });
        }
        match members.clone().find(|&member| self.storage().source_archetype(member).is_err()) {
            Some(member) => Err(Error::GroupMemberGone { owner, member }),
            None => Ok(Some(distinct(members))),
        }
    }
}
