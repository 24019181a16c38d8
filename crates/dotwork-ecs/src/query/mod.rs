//! Queries: which entities, and what of them.

mod builder;
mod changes;
mod description;
mod filter;
mod gather;
mod handles;
pub(crate) mod history;
mod iter;
mod lookup;
mod matcher;
mod portable;
mod prepared;
mod route;
mod selector;
mod terms;
mod view;

pub use builder::QueryBuilder;
pub use description::Need;
pub(crate) use description::{Description, Usage};
pub use filter::{
    Absent, AnyOf, Changed, Filter, IgnoreEnabled, IncludeDisabled, IncludePrefabs, IncludeSystems,
    Or, OrderChanged, With, WithDisabled, WithPresent, Without, WriteGroups,
};
pub use handles::{DidChange, Enabled, EnabledColumn, EnabledMut, Mut};
pub use iter::{ChunkIter, Iter, QueryChunk};
pub use lookup::{Lookup, LookupTerm, LookupView};
pub(crate) use matcher::{Match, Matcher, Matchers};
pub(crate) use portable::LooseQuery;
pub use prepared::PreparedQuery;
pub(crate) use prepared::QueryCore;
pub(crate) use route::{Leg, Route};
pub(crate) use selector::{ChunkTests, Filters, Selector};
pub use terms::{Columns, Item, Named, NamedTerms, QueryData, ReadOnly};
pub(crate) use terms::{Terms, Versions, assert_per_entity};
pub use view::Query;
