//! A query that is tied to no world.

use super::description::Description;
use super::prepared::{PreparedQuery, QueryCore};
use super::selector::Filters;
use crate::world::{World, WorldId};

/// All that decides what a query matches, with no hold on a world.
#[derive(Clone)]
pub(crate) struct LooseQuery {
    pub description: Description,
    pub filters: Filters,
    /// The only world that it works in. One from an image works in any.
    pub world: Option<WorldId>,
}

impl LooseQuery {
    pub fn of(query: &PreparedQuery) -> Self {
        let (description, filters) = (query.core.description.clone(), query.filters.clone());
        Self { description, filters, world: Some(query.core.world) }
    }

    pub fn prepare(self, world: &World) -> PreparedQuery {
        PreparedQuery::new(QueryCore::new(world, self.description), self.filters)
    }
}
