//! Queries and singletons outside systems.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::chunk_tests::Filters;
use super::description::Description;
use super::filter::{Filter, IncludeDisabled, IncludePrefabs, IncludeSystems, With, WithPresent};
use super::lookup::{AnyEntity, Lookup, LookupTerm};
use super::prepared::{PreparedQuery, QueryCore};
use super::terms::QueryData;
use super::view::Query;
use crate::component::kind::{Writable, assert_not_split};
use crate::component::{Component, ComponentType, info_of};
use crate::error::Error;
use crate::util::{HashMap, LateField};
use crate::world::{QueriesField, World};

/// The typed queries that were used so far. Entries are never removed.
#[derive(Default)]
#[expect(
    clippy::redundant_allocation,
    reason = "queries borrow the inner `Arc`, so it must not move"
)]
pub(crate) struct QueryCache {
    cores: RefCell<HashMap<TypeId, Arc<Arc<QueryCore>>>>,
    /// The component types that any query of the world has named, including queries built at run
    /// time.
    named: RefCell<BTreeSet<ComponentType>>,
}

impl LateField for QueriesField {
    type Type = QueryCache;
}

impl World {
    /// The entities that have the data `D`.
    ///
    /// # Panics
    /// If the query contradicts itself, such as by naming `&mut T` twice.
    #[inline]
    #[track_caller]
    pub fn query<D: QueryData>(&mut self) -> Query<'_, D> {
        self.query_filtered()
    }

    /// The entities that have the data `D` and pass the filter `F`. Panics as
    /// [`query`](Self::query) does.
    #[inline]
    #[track_caller]
    #[expect(unsafe_code, reason = "lends an exclusively borrowed world to one query")]
    pub fn query_filtered<D: QueryData, F: Filter>(&mut self) -> Query<'_, D, F> {
        self.resources.borrow_period.end_period();
        // SAFETY: the core describes `D`, and the query borrows the world exclusively.
        unsafe { Query::new(self, self.core_of::<D, F>(), None) }
    }

    /// A lookup, as a system would get it. It is for passing to a job; otherwise use
    /// [`get`](Self::get).
    #[expect(unsafe_code, reason = "lends an exclusively borrowed world to one lookup")]
    pub fn lookup<D: LookupTerm>(&mut self) -> Lookup<'_, D> {
        self.resources.borrow_period.end_period();
        // SAFETY: the core describes `D`, and the lookup borrows the world exclusively.
        unsafe { Lookup::new(self, self.core_of::<D, AnyEntity>()) }
    }

    /// Uses a query that was built earlier. Filters set on the result stay with `query`.
    ///
    /// # Errors
    /// If it was built for another world.
    #[expect(unsafe_code, reason = "lends an exclusively borrowed world to one query")]
    pub fn query_prepared<'w, D: QueryData>(
        &'w mut self,
        query: &'w mut PreparedQuery<D>,
    ) -> Result<Query<'w, D>, Error> {
        query.core.check_world(self)?;
        self.resources.borrow_period.end_period();
        // SAFETY: the core describes `D` for this world, which the query borrows exclusively.
        Ok(unsafe { Query::new(self, &query.core, Some(&mut query.filters)) })
    }

    /// The entities that pass the filter `F`, as the target of a bulk change or a command.
    /// Panics as [`query`](Self::query) does.
    #[track_caller]
    pub fn select<F: Filter>(&self) -> PreparedQuery {
        PreparedQuery::unfiltered(self.core_of::<(), F>().clone())
    }

    #[inline]
    #[track_caller]
    fn core_of<D: QueryData, F: Filter>(&self) -> &Arc<QueryCore> {
        self.cached_core(TypeId::of::<(D::Terms, F)>(), Description::of::<D, F>)
    }

    #[inline]
    #[track_caller]
    #[expect(unsafe_code, reason = "lends an exclusively borrowed world to one query")]
    fn cached_core(
        &self,
        key: TypeId,
        describe: fn() -> Result<Description, Error>,
    ) -> &Arc<QueryCore> {
        let known = self.queries.cores.borrow().get(&key).map(Arc::as_ptr);
        let core = match known {
            Some(core) => core,
            None => self.add_core(key, describe()),
        };
        // SAFETY: the cache keeps this allocation for as long as the world lives.
        unsafe { &*core }
    }

    #[cold]
    #[track_caller]
    fn add_core(
        &self,
        key: TypeId,
        description: Result<Description, Error>,
    ) -> *const Arc<QueryCore> {
        let core = match description {
            Ok(description) => Arc::new(QueryCore::new(self, description)),
            Err(error) => panic!("{error}"),
        };
        Arc::as_ptr(self.queries.cores.borrow_mut().entry(key).or_insert(core))
    }

    /// Every type in the data or filters of the queries, lookups and requirements that were built
    /// for this world so far, by name. This includes the tags that queries exclude by default, such
    /// as `Prefab`.
    pub fn named_types(&self) -> Vec<ComponentType> {
        self.queries.named.borrow().iter().copied().collect()
    }

    pub(crate) fn named_type_count(&self) -> usize {
        self.queries.named.borrow().len()
    }

    pub(crate) fn note_named_types(&self, description: &Description) {
        self.queries.named.borrow_mut().extend(description.types().map(ComponentType));
    }

    /// A number that rises with each structural change to a chunk that has a `T`, and with each
    /// restore. It never rewinds, so it is for caches: no result may depend on it.
    pub fn type_order_version<T: Component>(&self) -> u64 {
        // A query lists just the archetypes with the type, so the others cost nothing.
        type Any<T> = (WithPresent<T>, IncludeDisabled, IncludePrefabs, IncludeSystems);
        let with_type = self.core_of::<(), Any<T>>().matcher(self).matches.iter();
        with_type.map(|found| self.storage().archetype(found.archetype).order).max().unwrap_or(0)
    }

    /// Creates an entity with just `value`, unless some entity has a `T` already.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// #[derive(Component)]
    /// struct Score(u32);
    ///
    /// let mut world = World::new();
    /// world.spawn_singleton(Score(0))?;
    /// world.singleton_mut::<Score>()?.0 += 5;
    /// assert_eq!(world.singleton::<Score>()?.0, 5);
    /// assert!(world.spawn_singleton(Score(1)).is_err());
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If one has, or if `T` is enableable.
    pub fn spawn_singleton<T: Component>(&mut self, value: T) -> Result<Entity, Error> {
        let component = singleton_type::<T>()?;
        let storage = self.storage();
        let holders = storage.occupied_archetypes().into_iter().find(|of| of.has(component.0));
        match holders.map(|archetype| storage.chunk(archetype.chunks[0]).entities()[0]) {
            Some(entity) => Err(Error::SingletonExists { entity, component }),
            None => Ok(self.spawn(value)),
        }
    }

    /// The only entity with a `T`, if there is one.
    ///
    /// # Errors
    /// If there are several, or `T` is enableable.
    pub fn find_singleton<T: Component>(&self) -> Result<Option<Entity>, Error> {
        singleton_type::<T>()?;
        let core = self.core_of::<(), (With<T>, IncludeSystems)>();
        let only = core.selector(self, const { &Filters::NONE }).only(&core.description)?;
        Ok(only.map(|(chunk, row)| chunk.entities()[row]))
    }

    /// The only `T` in the world.
    ///
    /// # Errors
    /// If there is none or several, or `T` is enableable.
    pub fn singleton<T: Component>(&self) -> Result<&T, Error> {
        const { assert_not_split::<T>() };
        let entity = self.singleton_entity::<T>()?;
        Ok(self.value_ref(entity).expect("the singleton has its type"))
    }

    /// The only `T` in the world, for writing.
    ///
    /// # Errors
    /// As for [`singleton`](Self::singleton).
    pub fn singleton_mut<T: Component<Kind: Writable>>(&mut self) -> Result<&mut T, Error> {
        const { assert_not_split::<T>() };
        self.value_mut(self.singleton_entity::<T>()?)
    }

    fn singleton_entity<T: Component>(&self) -> Result<Entity, Error> {
        let missing = || Error::NoSingleton { query: format!("({})", info_of::<T>().name()) };
        self.find_singleton::<T>()?.ok_or_else(missing)
    }
}

fn singleton_type<T: Component>() -> Result<ComponentType, Error> {
    let component = info_of::<T>().public();
    if T::ENABLEABLE { Err(Error::EnableableSingleton { component }) } else { Ok(component) }
}
