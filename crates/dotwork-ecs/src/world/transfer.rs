//! Moving and copying entities between worlds.

use super::prefabs::distinct;
use crate::{
    Entity, EntityMap, Error, IncludeDisabled, IncludePrefabs, PreparedQuery, QueryData, World,
};

impl World {
    /// Takes all entities of another world, but those of its systems. Chunks move whole, in order.
    ///
    /// References among the moved entities are rewritten, and all others become null.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] struct Follows(Entity);
    /// let (mut main, mut staging) = (World::new(), World::new());
    /// let leader = staging.spawn(());
    /// let dog = staging.spawn(Follows(leader));
    ///
    /// let moved = main.move_from(&mut staging);
    /// assert_eq!(staging.entity_count(), 0);
    /// assert_eq!(Some(main.get::<Follows>(moved.get(dog).unwrap())?.0), moved.get(leader));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn move_from(&mut self, source: &mut World) -> EntityMap {
        let all = source.select::<(IncludePrefabs, IncludeDisabled)>();
        self.move_matching_from(source, &all).expect("the query is the source's own")
    }

    /// Like [`move_from`](Self::move_from), for the entities that a query of the source matches.
    pub fn move_matching_from<D: QueryData>(
        &mut self,
        source: &mut World,
        query: &PreparedQuery<D>,
    ) -> Result<EntityMap, Error> {
        let selected: Vec<_> =
            source.settled_selector(query)?.chunks().map(|at| (at.id, at.mask)).collect();
        let storage = self.storage_mut();
        let map = source.restructure(|source| {
            let chunks = selected.into_iter().map(|(id, mask)| match mask {
                Some(rows) => source.split_off(id, &rows.iter().collect::<Vec<_>>()),
                None => id,
            });
            let chunks: Vec<_> = chunks.collect();
            storage.move_chunks_from(source, &chunks)
        });
        storage.settle();
        Ok(map)
    }

    /// Copies entities of another world, without their cleanup components.
    ///
    /// References among the listed entities are rewritten, and all others become null.
    pub fn copy_from(&mut self, source: &World, entities: &[Entity]) -> Result<EntityMap, Error> {
        source.complete_jobs();
        let entities = distinct(entities.iter().copied());
        self.restructure(|storage| storage.copy_from(source.storage(), &entities))
    }
}
