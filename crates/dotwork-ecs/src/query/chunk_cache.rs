//! A query's cache of the chunks that a job visits, which speeds up jobs over many small
//! archetypes.
//!
//! Finding a column through its archetype and chunk takes a chain of dependent loads, which costs
//! more than the work on a few entities. So the cache leaves out empty archetypes, and keeps the
//! column pointers of those with a single chunk in one array. It becomes stale only when such an
//! archetype gains, loses or moves a chunk.

use std::ops::Range;
use std::ptr;

use dotwork_describe::Entity;

use super::matcher::Match;
use super::terms::ColumnSource;
use crate::component::{Component, Info};
use crate::storage::{ArchetypeId, ChunkId, Column, Storage};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct ChunkCache {
    /// In iteration order.
    pub spans: Vec<Span>,
    pub cached_chunks: Vec<CachedChunk>,
    /// For each cached chunk, a column for each of the query's terms.
    columns: Vec<CachedColumn>,
    terms: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Span {
    /// This range of the cached chunks.
    Cached(Range<usize>),
    /// All chunks of the archetype with this index among the matches. They are not cached.
    Archetype(usize),
}

/// The only chunk of an archetype whose rows all match.
#[derive(Debug, PartialEq)]
pub(crate) struct CachedChunk {
    pub archetype: ArchetypeId,
    pub chunk: ChunkId,
    /// The index of its match.
    pub found: usize,
    entities: *const Entity,
}

#[derive(Debug, PartialEq)]
struct CachedColumn {
    /// Null if the archetype lacks the type.
    column: *const Column,
    data: *mut u8,
}

impl ChunkCache {
    pub fn rebuild(&mut self, matches: &[Match], terms: &[&'static Info], storage: &Storage) {
        self.spans.clear();
        self.cached_chunks.clear();
        self.columns.clear();
        self.terms = terms.len();
        for (index, found) in matches.iter().enumerate() {
            let archetype = storage.archetype(found.archetype);
            match archetype.chunks[..] {
                [] => {}
                [only] if !found.tests_bits() => self.add_chunk(index, only, terms, storage),
                _ => {
                    self.spans.push(Span::Archetype(index));
                    continue;
                }
            }
            archetype.is_cached.set(true);
        }
    }

    fn add_chunk(&mut self, found: usize, id: ChunkId, terms: &[&'static Info], storage: &Storage) {
        match self.spans.last_mut() {
            Some(Span::Cached(range)) => range.end += 1,
            _ => self
                .spans
                .push(Span::Cached(self.cached_chunks.len()..self.cached_chunks.len() + 1)),
        }
        let chunk = storage.chunk(id);
        let entities = chunk.handles().cast_const();
        self.cached_chunks.push(CachedChunk {
            archetype: chunk.archetype,
            chunk: id,
            found,
            entities,
        });
        self.columns.extend(terms.iter().map(|info| match chunk.column(info) {
            Some(column) => CachedColumn { column, data: column.data() },
            None => CachedColumn { column: ptr::null(), data: ptr::null_mut() },
        }));
    }

    /// Each cached chunk in the range, with its columns.
    ///
    /// # Safety
    /// The cache must not be stale, and only the terms of its own query may open the columns.
    #[inline(always)]
    #[expect(unsafe_code, reason = "keeps pointers to columns")]
    pub unsafe fn cached_chunks(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = (&CachedChunk, CachedColumns<'_>)> {
        let (terms, mut next) = (self.terms, self.columns[range.start * self.terms..].as_ptr());
        self.cached_chunks[range].iter().map(move |cached| {
            let columns = next;
            next = next.wrapping_add(terms);
            (cached, CachedColumns { cached, columns })
        })
    }

    /// Panics unless the cache agrees with the storage.
    pub fn check(&self, matches: &[Match], terms: &[&'static Info], storage: &Storage) {
        let mut expected = Self { terms: terms.len(), ..Self::default() };
        for (index, found) in matches.iter().enumerate() {
            let archetype = storage.archetype(found.archetype);
            if self.spans.contains(&Span::Archetype(index)) {
                expected.spans.push(Span::Archetype(index));
                continue;
            }
            assert!(
                archetype.is_cached.get(),
                "an archetype knows that a chunk cache relies on it"
            );
            for &id in &archetype.chunks {
                expected.add_chunk(index, id, terms, storage);
            }
        }
        assert_eq!(*self, expected, "a chunk cache that is not stale is right");
    }
}

/// The columns of a cached chunk, starting at one of the query's terms.
#[derive(Clone, Copy)]
pub(crate) struct CachedColumns<'a> {
    cached: &'a CachedChunk,
    columns: *const CachedColumn,
}

impl<'a> ColumnSource<'a> for CachedColumns<'a> {
    #[inline(always)]
    fn entities(self) -> *const Entity {
        self.cached.entities
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "keeps pointers to columns")]
    fn column<T: Component>(self) -> Option<(&'a Column, *mut u8)> {
        // SAFETY: the caller of `ChunkCache::cached_chunks` guarantees that the cache is up to date
        // and that only its query's terms use it, so this term has an entry here.
        unsafe { Some(((*self.columns).column.as_ref()?, (*self.columns).data)) }
    }

    #[inline(always)]
    fn skip(self, terms: usize) -> Self {
        Self { columns: self.columns.wrapping_add(terms), ..self }
    }
}
