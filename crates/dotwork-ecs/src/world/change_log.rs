//! Reading the change log, for a cache that follows some components.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::{World, WorldId};
use crate::bundle::{Bundle, types_of};
use crate::storage::{Changes, Queue, QueueId};

/// Tells a cache, such as an index, which entities gained, lost or were given any of the types `B`.
///
/// It lists what [`World::spawn`], `add`, `set`, `remove` and `despawn` did, in any of their forms,
/// and changes of a link's target. It does not list writes through references, which
/// [`Changed`](crate::Changed) finds.
///
/// It is no part of the world's state, so keep it in a [`Cache`](crate::Cache) or a left-out
/// resource, and let no result depend on whether it gave a list.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Lamp;
/// let (mut world, mut log) = (World::new(), ChangeLog::<Lamp>::default());
/// let old = world.spawn(Lamp);
/// assert_eq!(log.read(&world), None);
///
/// let new = world.spawn(Lamp);
/// world.despawn(old);
/// assert_eq!(log.read(&world), Some(&[new, old][..]));
/// ```
pub struct ChangeLog<B> {
    queue: Option<(WorldId, QueueId, Arc<()>)>,
    entities: Vec<Entity>,
    wanted: Changes,
    types: PhantomData<fn() -> B>,
}

impl<B: Bundle> ChangeLog<B> {
    /// A log that also lists an entity with one of the types when it gains or loses any other
    /// component, or gets another shared value.
    pub fn with_moves() -> Self {
        Self { wanted: Changes::ALL | Changes::MOVED, ..Self::default() }
    }

    /// The entities that changed since the last call, in the order of the changes. One may be listed
    /// several times, and may have been destroyed. This never waits for a job.
    ///
    /// `None` means that anything may have changed: it is the first call for this world, the world
    /// was restored or loaded, or there were many more changes than there are entities.
    pub fn read(&mut self, world: &World) -> Option<&[Entity]> {
        let storage = world.storage();
        let Some((_, queue, _)) = self.queue.as_ref().filter(|known| known.0 == world.id) else {
            let reader = Arc::new(());
            let queue = Queue::new(types_of::<B>(), self.wanted).for_cache(Arc::downgrade(&reader));
            self.queue = Some((world.id, storage.watch(queue), reader));
            return None;
        };
        let is_whole = storage.log.borrow_mut().queue(*queue).take(&mut self.entities);
        is_whole.then_some(&self.entities)
    }
}

impl<B> Default for ChangeLog<B> {
    fn default() -> Self {
        Self { queue: None, entities: Vec::new(), wanted: Changes::ALL, types: PhantomData }
    }
}

impl<B> fmt::Debug for ChangeLog<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChangeLog").finish_non_exhaustive()
    }
}
