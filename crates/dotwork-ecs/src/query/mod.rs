//! Queries: which entities, and what of them.

mod builder;
mod cache;
mod changes;
mod chunk_cache;
mod chunk_tests;
mod compound;
mod description;
mod detached;
mod enabled;
mod filter;
mod gather;
mod history;
mod iter;
mod lending;
mod lookup;
mod lookup_links;
mod matcher;
mod prepared;
mod read_only;
mod references;
mod related;
mod selector;
mod separation;
mod single;
mod target_filter;
mod terms;
mod tracked;
mod values;
mod view;
mod written;

pub use builder::QueryBuilder;
pub(crate) use changes::ChangeFilter;
pub(crate) use chunk_cache::{ChunkCache, Span};
pub(crate) use chunk_tests::{ChunkTests, Filters};
pub use compound::{Named, NamedTerms};
pub use description::Need;
pub(crate) use description::{
    Clause, Description, Pattern, QueryOptions, READ_A_COPY, Usage, take_changes,
};
pub(crate) use detached::DetachedQuery;
pub use enabled::{Enabled, EnabledColumn, EnabledMut};
pub use filter::{
    Absent, Added, AnyOf, Changed, Filter, IgnoreEnabled, IncludeDisabled, IncludePrefabs,
    IncludeSystems, Or, OrderChanged, With, WithDisabled, WithPresent, Without, WriteGroups,
};
pub use history::FilterUse;
pub(crate) use history::{FilterHistory, Setting, Settings};
pub(crate) use iter::IterSource;
pub use iter::{ChunkIter, Iter, QueryChunk};
pub(crate) use lending::{Copies, InPlace, Loan, Scratch, ScratchRow, Shape, Tiles, with_item};
pub(crate) use lookup::AnyEntity;
pub use lookup::{Lookup, LookupTerm, LookupView};
pub(crate) use matcher::{Match, Matcher};
pub use prepared::PreparedQuery;
pub(crate) use prepared::QueryCore;
pub use read_only::AsReadOnly;
pub use related::{OfAncestor, OfTarget, RelatedColumn};
pub(crate) use selector::Selector;
pub(crate) use separation::{FilterEdit, Strategy};
pub use single::Single;
pub(crate) use terms::{ColumnSource, Lent, StorageRef, Terms, Versions, Yes, assert_per_entity};
pub use terms::{Columns, Item, QueryData};
pub use tracked::{DidChange, Mut};
pub use view::Query;
pub use written::DidWrite;
