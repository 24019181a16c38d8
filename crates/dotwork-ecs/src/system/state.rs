//! What a system keeps between updates, which snapshots copy.

use std::fmt;
use std::sync::Arc;

use dotwork_describe::{AnyValue, Entity};

use crate::query::{Description, FilterHistory, Filters, QueryCore};
use crate::world::{Captured, World};

/// The part of a struct system that snapshots hold. See [`System::state`](crate::System::state).
pub struct State<'a>(pub(crate) Declared<'a>);

pub(crate) enum Declared<'a> {
    Unknown,
    Nothing,
    Value(&'a mut dyn AnyValue),
}

impl<'a> State<'a> {
    /// For a system whose fields are all settings that never change, or caches.
    pub const NONE: Self = Self(Declared::Nothing);

    /// This value: a field, or the whole system. It must have the same type each time.
    pub fn of(value: &'a mut impl Captured) -> Self {
        Self(Declared::Value(value))
    }
}

impl fmt::Debug for State<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State").finish_non_exhaustive()
    }
}

/// One thing that a system keeps between updates.
pub enum StatePart<'a> {
    /// The fields of a system that is a struct. They come before the other parts.
    Fields(State<'a>),
    /// The value of a [`Local`](crate::Local).
    Local(&'a mut dyn AnyValue),
    /// A query, on which the system may set filters.
    Query(&'a mut QueryState),
    /// The query behind a lookup or a singleton. Its filters never change, so snapshots skip it.
    FixedQuery(&'a mut QueryState),
    /// What a [`SystemEntity`](crate::SystemEntity) gives.
    Entity(&'a mut Entity),
}

/// What a query, a singleton or a lookup keeps between updates.
#[derive(Clone)]
pub struct QueryState {
    pub(crate) core: Arc<QueryCore>,
    pub(crate) filters: Filters,
    pub(crate) history: FilterHistory,
}

impl QueryState {
    pub(super) fn new(world: &World, description: Description) -> Self {
        let filters = Filters::declared(&description);
        Self {
            core: QueryCore::new(world, description),
            filters,
            history: FilterHistory::default(),
        }
    }

    /// Adapts the query to a world that has been restored, or that is another world than before.
    pub(super) fn rebind(&mut self, world: &World) {
        if self.core.check_world(world).is_err() {
            self.core = QueryCore::new(world, self.core.description.clone());
        }
        self.filters.since = self.filters.since.and(Some(0));
    }
}
