//! Queries whose types are chosen at run time.

use std::marker::PhantomData;

use super::description::{Clause, Draft, Need};
use super::filter::Filter;
use super::prepared::{PreparedQuery, QueryCore};
use super::terms::QueryData;
use crate::component::ComponentType;
use crate::error::Error;
use crate::world::World;

/// Builds a query from types that are only known at run time. `D` is the data that it gives.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Red;
/// # #[derive(Component)] struct Blue;
/// # #[derive(Component)] struct Hidden;
/// let mut world = World::new();
/// let red = world.spawn(Red);
/// world.spawn((Blue, Hidden));
///
/// let colours = [ComponentType::of::<Red>(), ComponentType::of::<Blue>()];
/// let mut shown =
///     QueryBuilder::<Entity>::new().any(colours).filter::<Without<Hidden>>().build(&world)?;
/// assert_eq!(world.query_prepared(&mut shown)?.entities(), [red]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct QueryBuilder<D = ()> {
    draft: Draft,
    /// The alternatives that came before the last `or`.
    earlier: Vec<Clause>,
    data: PhantomData<fn() -> D>,
}

macro_rules! clauses {
    ($($(#[$doc:meta])* $name:ident => $need:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, types: impl IntoIterator<Item = ComponentType>) -> Self {
            self.draft.require($need, types.into_iter().map(|component| component.0));
            self
        }
    )*};
}

impl<D: QueryData> QueryBuilder<D> {
    /// A query for all entities that have the data `D`.
    pub fn new() -> Self {
        Self { draft: Draft::default(), earlier: Vec::new(), data: PhantomData }
    }

    clauses! {
        /// Each type is present and enabled.
        all => Need::All;
        /// At least one type is present and enabled. An empty list sets no condition.
        any => Need::Any(0);
        /// Each type is absent or disabled.
        none => Need::None;
        /// Each type is not in the archetype at all.
        absent => Need::Absent;
        /// Each type is present and switched off.
        disabled => Need::Disabled;
        /// Each type is present, whatever its bit.
        present => Need::Present;
    }

    /// Adds the types to this alternative's [`Changed`](crate::Changed) filter.
    pub fn changed(mut self, types: impl IntoIterator<Item = ComponentType>) -> Self {
        self.draft.watch(types.into_iter().map(|component| component.0));
        self
    }

    /// Each type was gained lately, as for [`Added`](crate::Added).
    pub fn added(mut self, types: impl IntoIterator<Item = ComponentType>) -> Self {
        self.draft.require_added(types.into_iter().map(|component| component.0));
        self
    }

    /// Adds a typed filter, such as an option.
    pub fn filter<F: Filter>(mut self) -> Self {
        F::apply(&mut self.draft);
        self
    }

    /// Starts another alternative. The data and the options belong to all of them.
    pub fn or(mut self) -> Self {
        self.earlier.append(&mut self.draft.clauses);
        self.draft.clauses.push(Clause::default());
        self
    }

    /// Checks the query and ties it to `world`.
    ///
    /// # Errors
    /// If it contradicts itself, borrows a type twice, or asks for the bit of a type that has none.
    pub fn build(mut self, world: &World) -> Result<PreparedQuery<D>, Error> {
        self.draft.clauses.splice(0..0, self.earlier);
        Ok(PreparedQuery::unfiltered(QueryCore::new(world, self.draft.finish::<D>()?)))
    }
}

impl<D: QueryData> Default for QueryBuilder<D> {
    fn default() -> Self {
        Self::new()
    }
}
