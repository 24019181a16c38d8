//! Following links through a [`Lookup`], in a system or a job.

use dotwork_describe::Entity;

use super::filter::Filter;
use super::lookup::Lookup;
use crate::component::{Buffer, Links, SourceElement};
use crate::world::{ancestors, descendants, sources_in};

impl<L: Links, F: Filter> Lookup<'_, &L, F> {
    /// What [`World::ancestors`](crate::World::ancestors) gives.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] #[component(relationship)] struct Obeys(Entity);
    /// let mut world = World::new();
    /// let general = world.spawn(());
    /// let private = world.spawn(Obeys(general));
    /// world.run(move |up: Lookup<&Obeys>, down: Lookup<&Sources<Obeys>>| {
    ///     assert_eq!(up.ancestors(private).last(), Some(general));
    ///     assert_eq!(down.descendants(general).count(), 1);
    /// })?;
    /// # Ok::<(), Failure>(())
    /// ```
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        ancestors(entity, |source| self.try_get(source), |target| self.locate(target).is_some())
    }
}

impl<S: SourceElement, F: Filter> Lookup<'_, &Buffer<S>, F> {
    /// What [`World::sources`](crate::World::sources) gives.
    pub fn sources(
        &self,
        target: Entity,
    ) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator + Clone {
        sources_in(self.try_get(target))
    }

    /// What [`World::descendants`](crate::World::descendants) gives.
    pub fn descendants(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        descendants(entity, |target| self.try_get(target))
    }
}
