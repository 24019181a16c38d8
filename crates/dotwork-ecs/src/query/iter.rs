//! Iterating over a query on the calling thread.

use std::marker::PhantomData;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::selector::{ChunkTests, SelectedChunks, Selector};
use super::terms::{Columns, Item, QueryData, Terms, Versions, assert_per_entity};
use crate::storage::{Chunk, RowMask};

/// The items of a query, entity by entity.
#[must_use = "an iterator does nothing until it is used"]
pub struct Iter<'a, D: QueryData> {
    chunks: SelectedChunks<'a>,
    versions: Versions,
    cursor: <D::Terms as Terms>::Cursor,
    /// The rest of the current run of matching rows.
    row: usize,
    end: usize,
    /// The matching rows of the current chunk, unless all of them match.
    mask: Option<RowMask>,
    /// The filters of a query that was consumed, which the selector cannot borrow.
    tests: Option<Arc<ChunkTests>>,
}

impl<'a, D: QueryData> Iter<'a, D> {
    /// # Safety
    /// For `'a`, the caller must have the access that `D` lists to all that `selector` picks.
    #[inline]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    pub(super) unsafe fn new(selector: Selector<'a>, versions: Versions) -> Self {
        assert_per_entity::<D::Terms>();
        let cursor = D::Terms::UNUSED;
        let chunks = selector.chunks();
        Self { chunks, versions, cursor, row: 0, end: 0, mask: None, tests: None }
    }

    #[inline]
    pub(super) fn with(self, tests: Option<Arc<ChunkTests>>) -> Self {
        Self { tests, ..self }
    }

    #[inline]
    fn next_run(&mut self) -> Option<()> {
        let run = self.mask.as_ref().and_then(|mask| mask.run_from(self.end));
        let run = match run {
            Some(run) => run,
            None => {
                self.mask = None;
                let next = self.chunks.next_passing(self.tests.as_deref())?;
                self.cursor = D::Terms::open(next.chunk, self.versions);
                self.mask = next.mask;
                next.mask.map_or(Some(0..next.chunk.len()), |mask| mask.run_from(0))?
            }
        };
        (self.row, self.end) = (run.start, run.end);
        Some(())
    }
}

#[expect(unsafe_code, reason = "hands out each row's references once")]
impl<'a, D: QueryData> Iterator for Iter<'a, D> {
    type Item = Item<'a, D>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while self.row == self.end {
            self.next_run()?;
        }
        self.row += 1;
        // SAFETY: the row exists and comes up once, and the caller of `new` has access to it for
        // `'a`.
        Some(unsafe { D::Terms::item(self.cursor, self.row - 1) })
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut result: B, mut step: G) -> B {
        loop {
            let cursor = self.cursor;
            for row in self.row..self.end {
                // SAFETY: the row exists and comes up once, and the caller of `new` has access to
                // it for `'a`.
                result = step(result, unsafe { D::Terms::item(cursor, row) });
            }
            if self.next_run().is_none() {
                return result;
            }
        }
    }
}

/// One chunk of a query, with whole columns.
#[non_exhaustive]
pub struct QueryChunk<'a, D: QueryData> {
    /// A slice for each per-entity term, and one value for each shared or chunk component.
    pub columns: Columns<'a, D>,
    /// The handles of all entities in the chunk.
    pub entities: &'a [Entity],
    /// The rows whose enabled bits match the query. The columns hold the others too.
    pub rows: RowMask,
    /// The chunk's place among all chunks of the query's archetypes, whatever the filters.
    pub index: usize,
    /// Whether entities entered or left since the system last ran.
    pub order_changed: bool,
}

impl<'a, D: QueryData> QueryChunk<'a, D> {
    /// # Safety
    /// `cursor` must be open on `chunk`, and for `'a` the caller must have the access that `D`
    /// lists to the whole chunk.
    #[inline(always)]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    pub(crate) unsafe fn new(
        chunk: &'a Chunk,
        cursor: <D::Terms as Terms>::Cursor,
        mask: Option<&RowMask>,
        index: usize,
        since: u64,
    ) -> Self {
        Self {
            // SAFETY: the caller of `new` opened the cursor on this chunk, and has access to all of
            // it.
            columns: unsafe { D::Terms::columns(cursor, chunk.len()) },
            entities: chunk.entities(),
            rows: mask.copied().unwrap_or_else(|| RowMask::first(chunk.len())),
            index,
            order_changed: chunk.order_version > since,
        }
    }
}

/// The chunks of a query that have a matching entity.
///
/// It cannot be turned into an iterator over other data:
///
/// ```compile_fail,E0308
/// # use dotwork_ecs::{parts::ChunkIter, *};
/// struct Data<T>(T);
/// impl<T> QueryData for Data<T> {
///     type Terms = ();
/// }
/// fn widen(chunks: ChunkIter<Data<fn(&u8)>>) -> ChunkIter<Data<fn(&'static u8)>> {
///     chunks
/// }
/// ```
#[must_use = "an iterator does nothing until it is used"]
pub struct ChunkIter<'a, D: QueryData> {
    chunks: SelectedChunks<'a>,
    versions: Versions,
    /// Invariant, because a subtype of `D` could have other terms.
    data: PhantomData<fn(D) -> D>,
}

impl<'a, D: QueryData> ChunkIter<'a, D> {
    /// # Safety
    /// For `'a`, the caller must have the access that `D` lists to all that `selector` picks.
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    pub(super) unsafe fn new(selector: Selector<'a>, versions: Versions) -> Self {
        Self { chunks: selector.chunks(), versions, data: PhantomData }
    }
}

impl<'a, D: QueryData> Iterator for ChunkIter<'a, D> {
    type Item = QueryChunk<'a, D>;

    #[inline]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    fn next(&mut self) -> Option<Self::Item> {
        let next = self.chunks.next()?;
        let (cursor, since) = (D::Terms::open(next.chunk, self.versions), self.versions.since);
        // SAFETY: each chunk comes up once, and the caller of `ChunkIter::new` has access to it for
        // `'a`.
        Some(unsafe { QueryChunk::new(next.chunk, cursor, next.mask.as_ref(), next.index, since) })
    }
}

impl<D: QueryData> std::iter::FusedIterator for Iter<'_, D> {}
impl<D: QueryData> std::iter::FusedIterator for ChunkIter<'_, D> {}

impl<D: QueryData> std::fmt::Debug for Iter<'_, D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Iter").finish_non_exhaustive()
    }
}

impl<D: QueryData> std::fmt::Debug for ChunkIter<'_, D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ChunkIter").finish_non_exhaustive()
    }
}

impl<D: QueryData> std::fmt::Debug for QueryChunk<'_, D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("QueryChunk")
            .field("index", &self.index)
            .field("rows", &self.rows)
            .finish_non_exhaustive()
    }
}
