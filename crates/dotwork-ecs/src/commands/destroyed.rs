//! Commands for an entity that has been destroyed.
//!
//! A system cannot know what others will destroy before its commands play. So such a command is
//! skipped without a report, and a command for a list goes on with the rest of the list.

use dotwork_describe::Entity;

use crate::bulk::{TargetKind, Targets};
use crate::component::Info;
use crate::error::Error;
use crate::util::HashSet;
use crate::world::World;

impl World {
    /// Runs a playback, during which the storage lists the destroyed entities that stay as
    /// remnants.
    pub(crate) fn during_playback<R>(&mut self, play: impl FnOnce(&mut Self) -> R) -> R {
        if self.is_playing_commands() {
            return play(self);
        }
        self.storage().new_remnants.replace(Some(HashSet::default()));
        self.finally(play, |world| drop(world.storage().new_remnants.take()))
    }

    pub(crate) fn is_playing_commands(&self) -> bool {
        self.storage().new_remnants.borrow().is_some()
    }

    /// Refuses to give components to an entity that this playback has destroyed. An entity that was
    /// already a remnant accepts them, because the system that cleans it up may add some on
    /// purpose.
    #[inline]
    pub(crate) fn check_not_just_destroyed(&self, entity: Entity) -> Result<(), Error> {
        match &*self.storage().new_remnants.borrow() {
            Some(new) if !new.is_empty() && new.contains(&entity) => Err(Error::Remnant { entity }),
            _ => Ok(()),
        }
    }

    /// Whether a command failed only because an entity that it needed has been destroyed. A null
    /// handle, or one that this world never gave out, is a mistake instead.
    pub(super) fn is_due_to_destruction(&self, error: &Error) -> bool {
        match *error {
            Error::NoSuchEntity { entity, .. }
            | Error::Remnant { entity }
            | Error::Missing { entity, .. }
            | Error::CleanupLost { entity, .. } => self.was_destroyed(entity),
            _ => false,
        }
    }

    pub(super) fn was_destroyed(&self, entity: Entity) -> bool {
        let storage = self.storage();
        match storage.find(entity) {
            Some((chunk, _)) => storage.archetype(chunk.archetype).is_remnant,
            None => storage.entities.has_destroyed(entity),
        }
    }

    /// The targets that can still take components.
    pub(crate) fn addable<'a>(&self, targets: Targets<'a>) -> Targets<'a> {
        retain(targets, |entity| {
            !self.storage().entities.has_destroyed(entity)
                && self.check_not_just_destroyed(entity).is_ok()
        })
    }

    /// The targets, without those that lost the type by being destroyed.
    pub(crate) fn switchable<'a>(&self, targets: Targets<'a>, info: &Info) -> Targets<'a> {
        retain(targets, |entity| {
            !self.was_destroyed(entity) || self.storage().find_value(entity, info).is_some()
        })
    }
}

fn retain(mut targets: Targets<'_>, keep: impl Fn(Entity) -> bool) -> Targets<'_> {
    if let TargetKind::List(list) = &mut targets.0 {
        list.to_mut().retain(|&entity| keep(entity));
    }
    targets
}
