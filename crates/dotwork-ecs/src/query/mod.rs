//! Queries: which entities, and what of them.

mod builder;
mod cache;
mod changes;
mod chunk_cache;
mod description;
mod detached;
mod filter;
mod gather;
mod handles;
mod history;
mod iter;
mod lookup;
mod matcher;
mod prepared;
mod read_only;
mod selector;
mod separation;
mod single;
mod terms;
mod view;

pub use builder::QueryBuilder;
pub(crate) use changes::ChangeFilter;
pub(crate) use chunk_cache::{ChunkCache, Span};
pub use description::Need;
pub(crate) use description::{Clause, Description, Pattern, QueryOptions, Usage, take_changes};
pub(crate) use detached::DetachedQuery;
pub use filter::{
    Absent, AnyOf, Changed, Filter, IgnoreEnabled, IncludeDisabled, IncludePrefabs, IncludeSystems,
    Or, OrderChanged, With, WithDisabled, WithPresent, Without, WriteGroups,
};
pub use handles::{DidChange, Enabled, EnabledColumn, EnabledMut, Mut};
pub use history::FilterUse;
pub(crate) use history::{FilterHistory, Setting, Settings};
pub use iter::{ChunkIter, Iter, QueryChunk};
pub use lookup::{Lookup, LookupTerm, LookupView};
pub(crate) use matcher::{Match, Matcher};
pub use prepared::PreparedQuery;
pub(crate) use prepared::QueryCore;
pub use read_only::AsReadOnly;
pub(crate) use selector::{ChunkTests, Filters, Selector};
pub(crate) use separation::{FilterEdit, Strategy};
pub use single::Single;
pub use terms::{Columns, Item, Named, NamedTerms, QueryData};
pub(crate) use terms::{Terms, Versions, assert_per_entity};
pub use view::Query;
