//! The filters of a query that archetypes do not decide: those on changes, shared values and targets.

use std::sync::Arc;

use dotwork_describe::Entity;

use super::changes::{ChangeFilter, RowTest};
use super::description::Description;
use super::matcher::Match;
use super::target_filter::TargetFilter;
use crate::component::{Component, EntityMapper, Info, StorageKind};
use crate::error::Error;
use crate::storage::{Chunk, RowMask, SharedValue, Storage};
use crate::world::World;

/// What a chunk must pass, beyond its archetype.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChunkTests {
    /// The change filter of the whole query. It is empty if `by_clause` is not.
    pub(super) changes: ChangeFilter,
    /// The change filter of each clause, if they differ.
    pub(super) by_clause: Vec<ChangeFilter>,
    /// The types that the change filters were told to watch at run time.
    pub also_watched: Vec<&'static Info>,
    /// Whether a chunk that passes may have rows that do not.
    pub(super) is_by_row: bool,
    pub shared: Vec<Arc<SharedValue>>,
    pub linked: TargetFilter,
}

impl ChunkTests {
    /// A value of the shared filter that the chunk does not have.
    #[inline]
    pub(super) fn missing_value(&self, chunk: &Chunk) -> Option<&SharedValue> {
        self.shared.iter().map(|value| &**value).find(|value| {
            let own = chunk.column(value.info).and_then(|column| column.shared.as_ref());
            !own.is_some_and(|own| own.equals(value))
        })
    }

    #[inline(never)]
    pub(super) fn any_clause(&self, found: &Match, test: &dyn Fn(&ChangeFilter) -> bool) -> bool {
        found.clauses().any(|clause| test(&self.by_clause[clause]))
    }

    /// The rows of a chunk that pass tests which are by row, unless all do.
    #[inline(never)]
    pub(super) fn rows(
        &self,
        storage: &Storage,
        found: &Match,
        test: RowTest<'_>,
        tests_bits: bool,
    ) -> Option<RowMask> {
        let all = RowMask::first(test.chunk.len());
        let enabled = |only_clause: Option<usize>| {
            let counts = |clause| only_clause.is_none_or(|only| only == clause);
            tests_bits.then(|| found.rows(test.chunk, counts)).flatten().unwrap_or(all)
        };
        let mut rows = if self.by_clause.is_empty() {
            self.changes.rows(test).and(enabled(None))
        } else {
            let of_clause = |at: usize| self.by_clause[at].rows(test).and(enabled(Some(at)));
            found.clauses().map(of_clause).fold(RowMask::default(), RowMask::or)
        };
        if !self.linked.is_empty() {
            rows = rows.and(self.linked.rows(storage, test.chunk, test.only));
        }
        (!all.minus(rows).is_empty()).then_some(rows)
    }
}

/// The filters of one query, which stay until they are reset.
#[derive(Clone, Debug, Default)]
pub(crate) struct Filters {
    pub tests: Option<Arc<ChunkTests>>,
    /// Takes the place of the version at which the running system last ran.
    pub since: Option<u64>,
}

impl Filters {
    pub const NONE: Self = Self { tests: None, since: None };

    /// The filters that are part of the query's type.
    #[inline]
    pub fn declared(description: &Description) -> Self {
        let tests = match &description.changes[..] {
            [only] if only.is_empty() => return Self::NONE,
            [only] => ChunkTests { changes: only.clone(), ..ChunkTests::default() },
            each => ChunkTests { by_clause: each.to_vec(), ..ChunkTests::default() },
        };
        let is_by_row = description.changes.iter().any(ChangeFilter::is_by_row);
        Self { tests: Some(Arc::new(ChunkTests { is_by_row, ..tests })), since: None }
    }

    fn tests_mut(&mut self) -> &mut ChunkTests {
        Arc::make_mut(self.tests.get_or_insert_default())
    }

    pub fn set_shared<T: Component>(&mut self, of: &Description, value: T) -> Result<(), Error> {
        self.set_shared_value(of, SharedValue::new(value))
    }

    pub(crate) fn set_shared_value(
        &mut self,
        of: &Description,
        value: SharedValue,
    ) -> Result<(), Error> {
        let info = value.info;
        if info.kind != StorageKind::Shared || !of.requires(info) {
            let reason = "cannot be filtered on, as the query does not require it".into();
            return Err(Error::InvalidQuery { component: info.public(), reason });
        }
        let value = Arc::new(value);
        let shared = &mut self.tests_mut().shared;
        shared.retain(|old| old.info != info);
        shared.push(value);
        Ok(())
    }

    /// `links` must be the type of a relationship's links.
    pub fn set_target(&mut self, links: &'static Info, target: Entity) {
        let tests = self.tests_mut();
        tests.linked.set(links, target);
        tests.is_by_row = true;
    }

    /// Each target of the filter by target, with the type of its links.
    pub fn targets(&self) -> &[(&'static Info, Entity)] {
        self.tests.as_ref().map_or(&[], |tests| tests.linked.targets())
    }

    pub fn map_entities(&mut self, map: &mut EntityMapper<'_>) {
        for at in 0..self.targets().len() {
            let (links, target) = self.targets()[at];
            self.set_target(links, map(target));
        }
    }

    /// Does what makes the filters quick to apply to the world as it is now. It may wait for jobs.
    #[inline(always)]
    pub fn prepare(&self, world: &World) -> &Self {
        if let Some(tests) = self.tests.as_ref().filter(|tests| !tests.linked.is_empty()) {
            tests.linked.find_sources(world);
        }
        self
    }

    pub fn add_changed(&mut self, of: &Description, info: &'static Info) -> Result<(), Error> {
        if of.usage_of(info).is_none() {
            let reason = "cannot be watched for changes, as the query does not read it".into();
            return Err(Error::InvalidQuery { component: info.public(), reason });
        }
        let tests = self.tests_mut();
        if !tests.also_watched.contains(&info) {
            tests.also_watched.push(info);
        }
        tests.is_by_row |= info.is_tracked;
        match &mut tests.by_clause[..] {
            [] => tests.changes.watch(info),
            each => each.iter_mut().for_each(|filter| filter.watch(info)),
        }
        Ok(())
    }
}
