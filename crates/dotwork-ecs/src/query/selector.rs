//! Picking chunks and rows: a matcher together with the filters that change from run to run.

use dotwork_describe::Entity;

use super::changes::{ChangeFilter, RowTest};
use super::chunk_cache::ChunkCache;
use super::chunk_tests::ChunkTests;
use super::description::Description;
use super::matcher::{Match, Matcher};
use crate::component::Info;
use crate::error::Error;
use crate::storage::{ArchetypeId, Chunk, ChunkId, RowMask, Storage};

/// Among fewer chunks than this, testing each is quicker than looking up where a shared value is.
const WORTH_SKIPPING: usize = 8;

/// Decides what a query visits. Its user must first wait for the types that it tests.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selector<'a> {
    pub storage: &'a Storage,
    pub matcher: &'a Matcher,
    pub tests: Option<&'a ChunkTests>,
    pub since: u64,
}

/// A chunk with at least one matching entity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selected<'a> {
    pub id: ChunkId,
    pub chunk: &'a Chunk,
    /// Its place among all chunks of the matched archetypes.
    pub index: usize,
    /// The matching rows, unless all match.
    pub mask: Option<RowMask>,
}

impl<'a> Selected<'a> {
    pub fn len(&self) -> usize {
        self.mask.map_or(self.chunk.len(), |mask| mask.len())
    }

    pub fn rows(&self) -> RowMask {
        self.mask.unwrap_or_else(|| RowMask::first(self.chunk.len()))
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> + use<'a> {
        let entities = self.chunk.entities();
        self.rows().iter().map(move |row| entities[row])
    }
}

impl<'a> Selector<'a> {
    #[inline(always)]
    pub fn passes(&self, chunk: &Chunk) -> bool {
        self.tests.is_none_or(|tests| self.passes_tests(tests, chunk))
    }

    #[inline]
    fn passes_tests(&self, tests: &ChunkTests, chunk: &Chunk) -> bool {
        let (since, matcher) = (self.since, self.matcher);
        let test = move |filter: &ChangeFilter| filter.passes(chunk, since, &matcher.group_members);
        let passes_clause = |found| tests.any_clause(found, &test);
        test(&tests.changes)
            && (tests.by_clause.is_empty()
                || matcher.get(chunk.archetype).is_some_and(passes_clause))
            && tests.missing_value(chunk).is_none()
            && self.next_linked(tests, chunk.archetype, chunk.position) == Some(chunk.position)
    }

    /// The position of the archetype's first chunk, from `first` on, that the filter by target may pass.
    #[inline(always)]
    fn next_linked(&self, tests: &ChunkTests, of: ArchetypeId, first: u32) -> Option<u32> {
        if tests.linked.is_empty() {
            Some(first)
        } else {
            tests.linked.next_chunk(self.storage, of, first)
        }
    }

    /// How many entities the filter by target passes, if there is one and that is known.
    #[inline]
    pub fn source_count(&self) -> Option<usize> {
        self.tests.filter(|tests| !tests.linked.is_empty())?.linked.count(self.storage)
    }

    /// Whether a chunk that passes may have rows that do not, whatever their enabled bits.
    #[inline(always)]
    pub fn is_by_row(&self) -> bool {
        self.tests.is_some_and(|tests| tests.is_by_row)
    }

    /// The matching rows of a chunk that passes, unless all match.
    #[inline(always)]
    pub fn rows(&self, found: &Match, chunk: &Chunk) -> Option<RowMask> {
        self.rows_or_one(found, chunk, None)
    }

    /// The type of the only test, if that is a change filter on a type that is tracked by entity.
    /// A job's loop over chunks has a short cut for this usual case.
    #[inline]
    pub fn only_tracked(&self, found: &Match) -> Option<&'static Info> {
        let ChunkTests { changes, by_clause, shared, linked, .. } = self.tests?;
        let is_alone = by_clause.is_empty()
            && shared.is_empty()
            && linked.is_empty()
            && !found.tests_bits()
            && self.matcher.group_members.is_empty();
        changes.only_type().filter(|info| is_alone && info.is_tracked)
    }

    /// Like `rows`. With `only`, it need be right for no other row.
    #[inline(always)]
    fn rows_or_one(&self, found: &Match, chunk: &Chunk, only: Option<usize>) -> Option<RowMask> {
        let Self { tests, since, matcher, .. } = *self;
        if let Some(tests) = tests.filter(|tests| tests.is_by_row) {
            let test = RowTest { chunk, since, members: &matcher.group_members, only };
            return tests.rows(self.storage, found, test, true);
        }
        found.rows(chunk, move |clause| {
            let filter = tests.and_then(|tests| tests.by_clause.get(clause));
            filter.is_none_or(|filter| filter.passes(chunk, since, &matcher.group_members))
        })
    }

    /// Like `rows`, but no enabled bit is tested.
    pub fn rows_whatever_their_bits(&self, found: &Match, chunk: &Chunk) -> Option<RowMask> {
        let (since, members) = (self.since, &self.matcher.group_members);
        let tests = self.tests.filter(|tests| tests.is_by_row)?;
        tests.rows(self.storage, found, RowTest { chunk, since, members, only: None }, false)
    }

    /// Of the `following` chunks after one that failed, how many are sure to fail as well.
    #[inline]
    pub fn skippable(&self, failed: &Chunk, following: usize) -> usize {
        let Some(tests) = self.tests.filter(|_| following >= WORTH_SKIPPING) else { return 0 };
        let next = match tests.missing_value(failed) {
            Some(value) => self
                .storage
                .archetype(failed.archetype)
                .value_index
                .next_with(value, failed.position),
            None if tests.linked.is_empty() => return 0,
            None => tests.linked.next_chunk(self.storage, failed.archetype, failed.position + 1),
        };
        next.map_or(following, |next| following.min((next - failed.position - 1) as usize))
    }

    /// Whether a shared filter is set.
    #[inline]
    pub fn filters_by_value(&self) -> bool {
        self.tests.is_some_and(|tests| !tests.shared.is_empty())
    }

    /// Those of an archetype's chunks that pass the filters.
    #[inline]
    pub fn passing(self, mut chunks: &'a [ChunkId]) -> impl Iterator<Item = (ChunkId, &'a Chunk)> {
        std::iter::from_fn(move || {
            loop {
                let id = *chunks.split_off_first()?;
                let chunk = self.storage.chunk(id);
                if self.passes(chunk) {
                    return Some((id, chunk));
                }
                chunks = &chunks[self.skippable(chunk, chunks.len())..];
            }
        })
    }

    #[inline(always)]
    pub fn may_pass(&self, found: &Match) -> bool {
        self.tests.is_none_or(|tests| {
            let (archetype, since) = (self.storage.archetype(found.archetype), self.since);
            let members = &self.matcher.group_members;
            let test = move |filter: &ChangeFilter| filter.may_pass(archetype, since, members);
            test(&tests.changes)
                && (tests.by_clause.is_empty() || tests.any_clause(found, &test))
                && self.next_linked(tests, found.archetype, 0).is_some()
        })
    }

    #[inline]
    pub fn chunks(self) -> SelectedChunks<'a> {
        let matches = &self.matcher.matches[..];
        SelectedChunks { selector: self, matches, current: None, chunks: &[], index: 0 }
    }

    /// Each matched archetype with its chunks, whatever the filters.
    #[inline]
    pub fn archetypes(self) -> impl Iterator<Item = (&'a Match, &'a [ChunkId])> {
        let with_chunks =
            move |found: &'a Match| (found, &self.storage.archetype(found.archetype).chunks[..]);
        self.matcher.matches.iter().map(with_chunks)
    }

    /// The match with this index, and its chunks.
    #[inline(always)]
    pub fn archetype(self, index: usize) -> (&'a Match, &'a [ChunkId]) {
        let found = &self.matcher.matches[index];
        (found, &self.storage.archetype(found.archetype).chunks)
    }

    /// # Safety
    /// This must be the world's own thread.
    #[inline(always)]
    #[expect(unsafe_code, reason = "passes on a matcher's chunk cache")]
    pub unsafe fn chunk_cache(self) -> &'a ChunkCache {
        // SAFETY: the caller is on the world's thread, and a selector's storage owns its matcher.
        unsafe { self.matcher.chunk_cache(self.storage) }
    }

    /// How many entities it visits.
    #[inline]
    pub fn count(self) -> usize {
        let passing = self.matcher.matches.iter().filter(|found| self.may_pass(found));
        passing.map(|found| self.count_in(found)).sum()
    }

    #[inline(never)]
    fn count_in(&self, found: &Match) -> usize {
        if self.tests.is_none() && !found.tests_bits() {
            return self.storage.population(found.archetype);
        }
        let passing = self.passing(&self.storage.archetype(found.archetype).chunks);
        passing
            .map(|(_, chunk)| self.rows(found, chunk).map_or(chunk.len(), |rows| rows.len()))
            .sum()
    }

    /// How many chunks the matched archetypes have. It cannot panic, so the compiler can drop the
    /// call if the result is unused.
    #[inline(always)]
    pub fn chunk_count(self) -> usize {
        let archetype = |found: &Match| self.storage.archetypes.get(found.archetype.0 as usize);
        self.matcher.matches.iter().filter_map(archetype).map(|of| of.chunks.len()).sum()
    }

    /// The chunk and row of an entity that the query visits.
    #[inline]
    pub fn find(self, entity: Entity) -> Result<(&'a Chunk, usize), Error> {
        let (chunk, row) = self.storage.find(entity).ok_or_else(|| Error::gone(entity, None))?;
        let has_row = |found: &Match| {
            self.rows_or_one(found, chunk, Some(row)).is_none_or(|rows| rows.contains(row))
        };
        match self.matcher.get(chunk.archetype).is_some_and(has_row) && self.passes(chunk) {
            true => Ok((chunk, row)),
            false => Err(Error::NotMatched { entity }),
        }
    }

    /// The chunk and row of the only entity that the query visits.
    pub fn only(self, description: &Description) -> Result<Option<(&'a Chunk, usize)>, Error> {
        let mut rows =
            self.chunks().flat_map(|at| at.rows().iter().map(move |row| (at.chunk, row)));
        match (rows.next(), rows.next()) {
            (Some(first), Some(second)) => Err(Error::SeveralSingletons {
                query: description.to_string(),
                first: first.0.entities()[first.1],
                second: second.0.entities()[second.1],
            }),
            (only, _) => Ok(only),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SelectedChunks<'a> {
    selector: Selector<'a>,
    matches: &'a [Match],
    current: Option<&'a Match>,
    chunks: &'a [ChunkId],
    index: usize,
}

impl<'a> Iterator for SelectedChunks<'a> {
    type Item = Selected<'a>;

    #[inline]
    fn next(&mut self) -> Option<Selected<'a>> {
        self.next_passing(None)
    }
}

impl<'a> SelectedChunks<'a> {
    #[inline(always)]
    pub fn storage(&self) -> &'a Storage {
        self.selector.storage
    }

    /// Starts to load the records of the chunks that come next.
    #[inline]
    pub fn prefetch(&self) {
        self.selector.storage.prefetch(self.chunks);
    }

    /// Like `next`, with `tests` in place of the selector's own if there are any.
    #[inline]
    pub fn next_passing(&mut self, tests: Option<&ChunkTests>) -> Option<Selected<'a>> {
        let selector = Selector { tests: tests.or(self.selector.tests), ..self.selector };
        loop {
            let Some(&id) = self.chunks.split_off_first() else {
                let next = self.matches.split_off_first()?;
                let chunks = &self.selector.storage.archetype(next.archetype).chunks;
                match selector.may_pass(next) {
                    true => (self.chunks, self.current) = (chunks, Some(next)),
                    false => self.index += chunks.len(),
                }
                continue;
            };
            self.index += 1;
            let chunk = self.selector.storage.chunk(id);
            if selector.passes(chunk) {
                let mask = selector.rows(self.current?, chunk);
                if mask.is_none_or(|mask| !mask.is_empty()) {
                    return Some(Selected { id, chunk, index: self.index - 1, mask });
                }
            } else {
                let skipped = selector.skippable(chunk, self.chunks.len());
                self.chunks = &self.chunks[skipped..];
                self.index += skipped;
            }
        }
    }
}
