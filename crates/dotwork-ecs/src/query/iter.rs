//! Iterating over a query on the calling thread.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::chunk_tests::{ChunkTests, Filters};
use super::prepared::QueryCore;
use super::selector::{SelectedChunks, Selector};
use super::terms::{
    Columns, Item, QueryData, StorageRef, Terms, Versions, assert_not_split, assert_per_entity,
};
use crate::storage::{Chunk, RowMask};
use crate::world::World;

/// The items of a query, entity by entity.
#[must_use = "an iterator does nothing until it is used"]
pub struct Iter<'a, D: QueryData, F = ()> {
    cursor: <D::Terms as Terms>::Cursor,
    /// How many rows are left from the cursor on, if all of the chunk's rows match.
    left: usize,
    /// Otherwise, the matching rows that are left among the 64 from the cursor on.
    bits: u64,
    rest: Remainder<'a>,
    own_tests: OwnTests,
    filter: PhantomData<fn(F) -> F>,
}

/// The query that an [`Iter`] walks.
#[derive(Clone, Copy)]
pub(crate) struct IterSource<'a> {
    pub world: &'a World,
    pub core: &'a QueryCore,
    pub filters: &'a Filters,
    pub versions: Versions,
}

/// The tests of a query that was consumed, which take the place of those in its source's filters.
struct OwnTests(ManuallyDrop<Option<Arc<ChunkTests>>>);

impl Drop for OwnTests {
    /// Moves the `Arc` out first, so that its destructor gets no reference into an [`Iter`].
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn release(_: Arc<ChunkTests>) {}
        self.0.take().into_iter().for_each(release);
    }
}

// No call that stays out of line may get a reference into the iterator. The compiler would then keep
// all of it in memory, and store and load the row again for each entity.
impl<'a, D: QueryData, F> Iter<'a, D, F> {
    /// `own_tests` takes the place of the tests in the source's filters.
    ///
    /// # Safety
    /// For `'a`, the caller must have the access that `D` lists to all that the query selects, and
    /// it must have waited for the jobs that conflict with that.
    #[inline(always)]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    pub(super) unsafe fn new(source: IterSource<'a>, own_tests: Option<Arc<ChunkTests>>) -> Self {
        assert_per_entity::<D::Terms>();
        let (rest, own_tests) = (Remainder::new(source), OwnTests(ManuallyDrop::new(own_tests)));
        Self { cursor: D::Terms::UNUSED, left: 0, bits: 0, rest, own_tests, filter: PhantomData }
    }

    /// What the iterator was made from, unless it has given out an item.
    #[inline(always)]
    pub(crate) fn unused_source(&self) -> Option<(IterSource<'a>, Option<&Arc<ChunkTests>>)> {
        self.rest.chunks.is_none().then_some((self.rest.source, self.own_tests.0.as_ref()))
    }

    /// A cursor at the next matching row.
    #[inline(always)]
    #[expect(unsafe_code, reason = "advances a cursor within its chunk")]
    pub(crate) fn next_row(&mut self) -> Option<<D::Terms as Terms>::Cursor> {
        loop {
            // SAFETY: the selector gave these rows, so the chunk has them.
            unsafe {
                if self.left != 0 {
                    self.left -= 1;
                    let next = D::Terms::after(self.cursor, 1);
                    return Some(std::mem::replace(&mut self.cursor, next));
                }
                if self.bits != 0 {
                    let row = self.bits.trailing_zeros() as usize;
                    self.bits &= self.bits - 1;
                    return Some(D::Terms::after(self.cursor, row));
                }
            }
            std::hint::cold_path();
            self.refill()?;
        }
    }

    /// Moves on to the next word of the current chunk's mask, or to the next chunk.
    #[inline(always)]
    #[expect(unsafe_code, reason = "advances a cursor within its chunk")]
    fn refill(&mut self) -> Option<()> {
        let mut rest = self.rest;
        let next = rest.next(self.own_tests.0.as_deref());
        self.rest = rest;
        let Rows { new_chunk, skip, len, bits } = next?;
        if let Some((chunk, versions)) = new_chunk {
            self.cursor = D::Terms::open(chunk, versions, StorageRef(rest.source.world.storage()));
        }
        // SAFETY: `skip` is 0, or leads to a word of the mask that has a row of the chunk.
        self.cursor = unsafe { D::Terms::after(self.cursor, skip) };
        (self.left, self.bits) = (len, bits);
        Some(())
    }
}

/// All that an [`Iter`] needs only between chunks. Its methods stay out of line, so that the compiler
/// treats it as one block of memory, and leaves the registers to the user's loop.
#[derive(Clone, Copy)]
struct Remainder<'a> {
    source: IterSource<'a>,
    /// `None` until the first item is asked for.
    chunks: Option<SelectedChunks<'a>>,
    /// The matching rows of the current chunk that have not been given out, unless all match.
    mask: RowMask,
    /// The word of the mask at whose first row the iterator's cursor is.
    word: usize,
}

/// The next rows of an [`Iter`]: the first `len`, or those in `bits`, once its cursor has moved on
/// by `skip`.
struct Rows<'a> {
    new_chunk: Option<(&'a Chunk, Versions)>,
    skip: usize,
    len: usize,
    bits: u64,
}

impl<'a> Remainder<'a> {
    #[inline(never)]
    fn new(source: IterSource<'a>) -> Self {
        Self { source, chunks: None, mask: RowMask::default(), word: 0 }
    }

    #[inline(never)]
    fn next(&mut self, own_tests: Option<&ChunkTests>) -> Option<Rows<'a>> {
        let mut new_chunk = None;
        if self.mask.is_empty() {
            let IterSource { world, core, filters, versions } = self.source;
            let selector = || Selector { since: versions.since, ..core.selector(world, filters) };
            let next =
                self.chunks.get_or_insert_with(|| selector().chunks()).next_passing(own_tests)?;
            self.chunks.iter().for_each(SelectedChunks::prefetch);
            new_chunk = Some((next.chunk, versions));
            match next.mask {
                Some(mask) => (self.mask, self.word) = (mask, 0),
                None => return Some(Rows { new_chunk, skip: 0, len: next.chunk.len(), bits: 0 }),
            }
        }
        let (word, bits) =
            self.mask.as_words_mut().iter_mut().enumerate().find(|(_, bits)| **bits != 0)?;
        let skip = 64 * (word - std::mem::replace(&mut self.word, word));
        Some(Rows { new_chunk, skip, len: 0, bits: std::mem::take(bits) })
    }
}

#[expect(unsafe_code, reason = "hands out each row's references once")]
impl<'a, D: QueryData, F> Iterator for Iter<'a, D, F> {
    type Item = Item<'a, D>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        const { assert_not_split::<D::Terms>() };
        // SAFETY: the row exists and comes up once, and the caller of `new` has access to it for
        // `'a`.
        Some(unsafe { D::Terms::item(self.next_row()?, 0) })
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut result: B, mut step: G) -> B {
        const { assert_not_split::<D::Terms>() };
        while let Some(cursor) = self.next_row() {
            // The rest of a chunk whose rows all match makes a loop that can be vectorised.
            for row in 0..std::mem::take(&mut self.left) + 1 {
                // SAFETY: the row exists and comes up once, and the caller of `new` has access to
                // it for `'a`.
                result = step(result, unsafe { D::Terms::item(cursor, row) });
            }
        }
        result
    }
}

/// One chunk of a query, with whole columns.
#[non_exhaustive]
pub struct QueryChunk<'a, D: QueryData> {
    /// A slice for each per-entity term, and one value for each shared or chunk component.
    pub columns: Columns<'a, D>,
    /// The handles of all entities in the chunk.
    pub entities: &'a [Entity],
    /// The rows that match the query. The columns hold the others too.
    pub rows: RowMask,
    /// The chunk's place among all chunks of the query's archetypes, whatever the filters.
    pub index: usize,
    /// Its [slot](crate::ChunkRef::slot), by which a cache can find what it keeps for the chunk.
    pub slot: usize,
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
            slot: chunk.id.0 as usize,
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
        let cursor = D::Terms::open(next.chunk, self.versions, StorageRef(self.chunks.storage()));
        let since = self.versions.since;
        // SAFETY: each chunk comes up once, and the caller of `ChunkIter::new` has access to it for
        // `'a`.
        Some(unsafe { QueryChunk::new(next.chunk, cursor, next.mask.as_ref(), next.index, since) })
    }
}

impl<D: QueryData, F> std::iter::FusedIterator for Iter<'_, D, F> {}
impl<D: QueryData> std::iter::FusedIterator for ChunkIter<'_, D> {}

impl<D: QueryData, F> std::fmt::Debug for Iter<'_, D, F> {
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
