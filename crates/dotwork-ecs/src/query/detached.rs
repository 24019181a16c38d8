//! A query that can be stored apart from its world, such as in a saved command.

use super::chunk_tests::Filters;
use super::description::Description;
use super::prepared::{PreparedQuery, QueryCore};
use crate::world::{World, WorldId};

/// All that decides what a query matches, without any pointer into a world.
#[derive(Clone)]
pub(crate) struct DetachedQuery {
    pub description: Description,
    pub filters: Filters,
    /// The only world that it works in. One from an image works in any.
    pub world: Option<WorldId>,
}

impl DetachedQuery {
    pub fn of(query: &PreparedQuery) -> Self {
        let (description, filters) = (query.core.description.clone(), query.filters.clone());
        Self { description, filters, world: Some(query.core.world) }
    }

    pub fn prepare(self, world: &World) -> PreparedQuery {
        PreparedQuery::new(QueryCore::new(world, self.description), self.filters)
    }
}
