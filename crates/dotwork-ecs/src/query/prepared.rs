//! Queries that are kept between uses.

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use dotwork_describe::Entity;
use dotwork_jobs::parts::{Fence, Mode};

use super::chunk_tests::Filters;
use super::description::{Description, Usage};
use super::matcher::{Matcher, Matchers};
use super::selector::Selector;
use super::terms::QueryData;
use crate::component::{Component, Info, Relationship, info_of, kind};
use crate::error::Error;
use crate::scheduler::JobTiming;
use crate::world::{World, WorldId};

/// A description, tied to one world.
#[derive(Debug)]
pub(crate) struct QueryCore {
    pub description: Description,
    pub(super) world: WorldId,
    pub timing: JobTiming,
    writes_links: bool,
    /// Whether it can lend a reverse list for writing.
    writes_lists: bool,
    matcher: NonNull<Matcher>,
    /// One for each type in the description's `usage`.
    fences: Box<[(Arc<Fence>, Mode)]>,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: the pointer to the matcher is only followed in `matcher`, which needs a borrow of the
// matcher's own world. The other fields are `Send`.
unsafe impl Send for QueryCore {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: `matcher` needs a `&World`, which is not `Sync`, so only one thread at a time can follow
// the pointer. The other fields are `Sync`.
unsafe impl Sync for QueryCore {}

impl QueryCore {
    pub fn new(world: &World, description: Description) -> Arc<Self> {
        world.note_named_types(&description);
        for info in description.changes.iter().flat_map(|filter| &filter.added) {
            world.storage().record_additions(info);
        }
        let matcher = Matchers::find(world.storage(), &description.pattern);
        let fences = description.usage.iter().map(|&(info, usage)| {
            let mode = if usage <= Usage::Read { Mode::Read } else { Mode::Write };
            (world.jobs.fence_of(info), mode)
        });
        let (fences, timing) = (fences.collect(), JobTiming::default());
        let mut written = description.usage.iter().filter(|of| of.1 == Usage::Write).map(|of| of.0);
        let (writes_links, writes_lists) =
            (written.clone().any(Info::is_links), written.any(Info::is_sources));
        Arc::new(Self {
            fences,
            description,
            world: world.id,
            timing,
            writes_links,
            writes_lists,
            matcher,
        })
    }

    /// Is called whenever a query or lookup is made from it.
    #[inline(always)]
    pub fn note_use(&self, world: &World) {
        if self.writes_links {
            world.storage().note_link_access(world.version());
        }
        if self.writes_lists {
            world.storage().links.lists_lent_at.set(world.version());
        }
    }

    pub fn check_world(&self, world: &World) -> Result<(), Error> {
        match self.world == world.id {
            true => Ok(()),
            false => Err(Error::WrongWorld { query: self.description.to_string() }),
        }
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "points at a matcher that the world owns")]
    pub fn matcher<'w>(&self, world: &'w World) -> &'w Matcher {
        assert!(self.world == world.id, "a query is only used with its own world");
        let mut matcher = self.matcher;
        // SAFETY: the world owns the matcher. It gains new matches only when it is created or in a
        // structural change, which waits for all jobs and ends all borrows of the world. Every
        // later reference to it comes from here, so while it has new matches there is no other.
        unsafe {
            if matcher.as_ref().has_new_matches() {
                matcher.as_mut().merge_new_matches(&world.storage().archetypes);
            }
            matcher.as_ref()
        }
    }

    #[inline(always)]
    pub fn selector<'a>(&self, world: &'a World, filters: &'a Filters) -> Selector<'a> {
        Selector {
            storage: world.storage(),
            matcher: self.matcher(world),
            tests: filters.tests.as_deref(),
            since: filters.since.unwrap_or(world.running.since),
        }
    }

    /// Visits the fence of each type that the query uses, with the mode of its use.
    #[inline]
    pub fn fences(&self, world: &World, mut visit: impl FnMut(&Fence, Mode)) {
        self.fences.iter().for_each(|(fence, mode)| visit(fence, *mode));
        for info in &self.matcher(world).group_members {
            visit(&world.jobs.fence_of(info), Mode::Read);
        }
    }

    /// The fences of the types that it reads in other chunks than the one that it visits.
    pub fn remote_fences(&self) -> impl Iterator<Item = &Fence> {
        let all = self.description.usage.iter().zip(&self.fences);
        all.filter(|(used, _)| self.description.remote.contains(&used.0)).map(|(_, it)| &*it.0)
    }

    /// Waits until this thread can use the query's types, in at most the mode `most`.
    #[inline(always)]
    pub fn wait(&self, world: &World, most: Mode) {
        world.jobs.note_main_thread_access();
        if world.jobs.is_busy() {
            self.wait_for_fences(world, most);
        }
    }

    #[inline(never)]
    fn wait_for_fences(&self, world: &World, most: Mode) {
        self.fences(world, |fence, mode| world.jobs.wait(fence, mode.min(most)));
    }
}

/// A query as a value that borrows nothing.
///
/// Use it as the target of a bulk change or a command, or iterate over it with
/// [`World::query_prepared`]. It comes from [`World::select`], a
/// [`QueryBuilder`](crate::QueryBuilder) or [`Query::prepared`](crate::Query::prepared).
pub struct PreparedQuery<D = ()> {
    pub(crate) core: Arc<QueryCore>,
    pub(crate) filters: Filters,
    /// Invariant, because `D` says what the core gives access to.
    data: PhantomData<fn(D) -> D>,
}

impl<D: QueryData> PreparedQuery<D> {
    /// `core` must describe the terms of `D`, or more.
    pub(crate) fn new(core: Arc<QueryCore>, filters: Filters) -> Self {
        Self { core, filters, data: PhantomData }
    }

    pub(crate) fn unfiltered(core: Arc<QueryCore>) -> Self {
        let filters = Filters::declared(&core.description);
        Self::new(core, filters)
    }

    /// Keeps only the chunks with this shared value. The query must require its type.
    pub fn with_shared<T>(mut self, value: T) -> Result<Self, Error>
    where
        T: Component<Kind = kind::Shared>,
    {
        self.filters.set_shared(&self.core.description, value).map(|()| self)
    }

    /// Keeps only the entities that are linked to `target` by `R`, as
    /// [`Query::filter_target`](crate::Query::filter_target) does.
    #[must_use]
    pub fn with_target<R: Relationship>(mut self, target: Entity) -> Self {
        self.filters.set_target(info_of::<R::Links>(), target);
        self
    }

    /// The same entities, without the data.
    pub(crate) fn untyped(&self) -> PreparedQuery {
        PreparedQuery::new(self.core.clone(), self.filters.clone())
    }
}

impl<D: QueryData> Clone for PreparedQuery<D> {
    fn clone(&self) -> Self {
        Self::new(self.core.clone(), self.filters.clone())
    }
}

impl<D> fmt::Debug for PreparedQuery<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PreparedQuery{}", self.core.description)
    }
}
