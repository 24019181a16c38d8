//! Moving and copying entities between worlds.

use dotwork_describe::Entity;
use dotwork_jobs::parts::Mode;

use crate::component::ComponentType;
use crate::error::Error;
use crate::query::{IncludeDisabled, IncludePrefabs, PreparedQuery, QueryData};
use crate::storage::{EntityMap, ValueList, distinct};
use crate::world::World;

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
    ///
    /// A world cannot be moved into itself:
    ///
    /// ```compile_fail,E0499
    /// let mut world = dotwork_ecs::World::new();
    /// world.move_from(&mut world);
    /// ```
    ///
    /// # Panics
    /// If this world has no room for them, or a component has handles that cannot be rewritten
    /// ([`Error::HiddenEntity`]). Both worlds then keep their entities.
    pub fn move_from(&mut self, source: &mut World) -> EntityMap {
        let all = source.select::<(IncludePrefabs, IncludeDisabled)>();
        self.move_matching_from(source, &all).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Like [`move_from`](Self::move_from), for the entities that a query of the source matches.
    ///
    /// # Errors
    /// If the query is not of the source, or a component has handles that cannot be rewritten.
    pub fn move_matching_from<D: QueryData>(
        &mut self,
        source: &mut World,
        query: &PreparedQuery<D>,
    ) -> Result<EntityMap, Error> {
        let selected: Vec<_> =
            source.selector_after_jobs(query)?.chunks().map(|at| (at.id, at.mask)).collect();
        for &(id, _) in &selected {
            let columns = &source.storage().chunk(id).columns;
            columns.iter().try_for_each(|column| column.info.check_remappable())?;
        }
        Ok(self.restructure_many(|storage| {
            source.restructure_many(|source| {
                let chunks = selected.into_iter().map(|(id, mask)| match mask {
                    Some(rows) => source.split_off(id, &rows.iter().collect::<Vec<_>>()),
                    None => id,
                });
                let chunks: Vec<_> = chunks.collect();
                storage.move_chunks_from(source, &chunks)
            })
        }))
    }

    /// Copies entities of another world, without their cleanup components.
    ///
    /// References among the listed entities are rewritten, and all others become null.
    ///
    /// # Errors
    /// If one was destroyed, or has a component that is not `Clone` or has handles that cannot be
    /// rewritten.
    pub fn copy_from(&mut self, source: &World, entities: &[Entity]) -> Result<EntityMap, Error> {
        source.complete_jobs();
        let entities = distinct(entities.iter().copied());
        self.restructure(|storage| storage.copy_from(source.storage(), &entities))
    }

    /// Gives `to` a clone of one component of another world's entity `from`, with its enabled bit,
    /// as [`add`](Self::add) would, so with a default of each type that it requires and `to`
    /// lacks. `map` rewrites the references in it.
    ///
    /// # Errors
    /// If either entity is gone, `from` lacks the component, or it is not `Clone`.
    #[expect(unsafe_code, reason = "clones a value whose type is erased")]
    pub fn copy_component_from(
        &mut self,
        to: Entity,
        source: &World,
        from: Entity,
        component: ComponentType,
        map: &mut dyn FnMut(Entity) -> Entity,
    ) -> Result<(), Error> {
        let info = component.0;
        let (column, row) = source.wait_for_value(from, info, Mode::Read)?;
        if !info.can_clone {
            return Err(Error::NotClone { entity: Some(from), component });
        }
        info.check_remappable()?;
        self.restructure(|storage| {
            let at = storage.entities.locate(to).ok_or_else(|| Error::gone(to, Some(component)))?;
            let old = storage.chunk(at.chunk()).archetype;
            let (archetype, required) = storage.widened_with_required(old, [info].into_iter())?;
            let mut value = ValueList::default();
            // SAFETY: the row holds a value of the type, which no job writes. Its clone and the
            // defaults are of distinct types, are all that the entity may lack, and are given up.
            unsafe {
                value.push(info, |place| {
                    column.clone_row(row, place);
                    info.values.map_entities(place, 1, map);
                });
                storage.check_loops(to, value.iter())?;
                storage.with_defaults(&required, |storage, defaults| {
                    value.hand_over(|value| {
                        storage.change(at, archetype, value.iter().chain(defaults).copied())
                    });
                });
            }
            if let Some((copy, copy_row)) = storage.find_value(to, info) {
                copy.disabled.iter().for_each(|bits| bits.set(copy_row, !column.is_enabled(row)));
            }
            Ok(())
        })
    }
}
