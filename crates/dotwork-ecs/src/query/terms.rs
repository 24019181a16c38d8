//! The first type argument of a query: what it gives for each entity.

use std::{ptr, slice};

use dotwork_describe::Entity;
use dotwork_math::kernel::Outputs;

use super::description::{Need, Term, Usage};
use super::lending::{Footprint, ScratchRow, Shape};
use crate::component::{Component, info_of};
use crate::storage::{Chunk, Column, RowMask, Storage};
use crate::util::Direction;

/// What a query gives for each entity: one of the terms below, a tuple of terms, or a struct of
/// terms with `#[derive(QueryData)]`.
///
/// | Term | Gives | In a chunk job |
/// |---|---|---|
/// | `Entity` | The handle | `&[Entity]` |
/// | `&T` | The value | `&[T]`, or `&T` for a shared or chunk component |
/// | `&mut T` | The value, and stamps it as changed | `&mut [T]`, or `&mut T` |
/// | [`Mut<T>`](crate::Mut) | The value, and stamps only if it is written | `Mut<[T]>` |
/// | `Option<Term>` | The term, if the entity has its types | `Option<…>` |
/// | [`Enabled<T>`](crate::Enabled) | The enabled bit | A [`RowMask`](crate::RowMask) |
/// | [`EnabledMut<T>`](crate::EnabledMut) | A switch for the bit | An [`EnabledColumn`](crate::EnabledColumn) |
/// | [`DidChange<T>`](crate::DidChange) | Whether its `T` changed | Whether any `T` did |
/// | [`OfTarget<R, T>`](crate::OfTarget), [`OfAncestor<R, T>`](crate::OfAncestor) | An `Option<&T>` of a related entity | A [`RelatedColumn`](crate::parts::RelatedColumn) |
/// | [`DidWrite<T>`](crate::DidWrite) | Whether the chunk's `T` was written, new entities aside | The same |
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Health(f32);
/// # #[derive(Component)] struct Armour(f32);
/// #[derive(QueryData)]
/// struct Fighter<'a> {
///     health: &'a mut Health,
///     armour: Option<&'a Armour>,
/// }
///
/// let mut world = World::new();
/// let knight = world.spawn((Health(10.0), Armour(0.5)));
/// for fighter in world.query::<Fighter>() {
///     fighter.health.0 -= 4.0 * fighter.armour.map_or(1.0, |armour| armour.0);
/// }
/// assert_eq!(world.get::<Health>(knight)?.0, 8.0);
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something a query can give",
    note = "ask for `&T` or `&mut T` of a component; filters such as `With<T>` go in the query's \
            second type argument"
)]
pub trait QueryData {
    /// The same terms without their lifetimes.
    #[doc(hidden)]
    type Terms: Terms;
}

/// What the query data `D` gives for one entity.
pub type Item<'a, D> = <<D as QueryData>::Terms as Terms>::Item<'a>;

/// What the query data `D` gives for one chunk.
pub type Columns<'a, D> = <<D as QueryData>::Terms as Terms>::Columns<'a>;

/// Whether some terms write. It is a type and not a constant so that it can select a type.
pub trait Flag {
    type Or<Other: Flag>: Flag;
    type Select<IfYes: Terms, IfNo: Terms>: Terms;
}

pub struct Yes;
pub struct No;

impl Flag for Yes {
    type Or<Other: Flag> = Yes;
    type Select<IfYes: Terms, IfNo: Terms> = IfYes;
}

impl Flag for No {
    type Or<Other: Flag> = Other;
    type Select<IfYes: Terms, IfNo: Terms> = IfNo;
}

#[derive(Clone, Copy, Debug)]
pub struct Versions {
    /// What writes stamp with.
    pub(crate) now: u64,
    /// What counts as changed: anything newer.
    pub(crate) since: u64,
}

/// The rows that are about to be lent through a cursor.
#[derive(Clone, Copy, Debug)]
pub enum Lent<'a> {
    /// The cursor's first row.
    Row,
    /// Those in the mask, or all of a chunk of this length. The cursor is at its first row.
    Chunk(usize, Option<&'a RowMask>),
}

/// The storage that a chunk is in, for the terms that reach other chunks.
#[derive(Clone, Copy, Debug)]
pub struct StorageRef<'a>(pub(crate) &'a Storage);

/// Where terms find the columns of one chunk: the chunk itself, or its entry in a chunk cache.
pub trait ColumnSource<'a>: Copy {
    fn entities(self) -> *const Entity;
    /// The column of the current term, which is of the type `T`, and where its values start.
    fn column<T: Component>(self) -> Option<(&'a Column, *mut u8)>;
    /// Moves on by this many terms.
    fn skip(self, terms: usize) -> Self;
}

impl<'a> ColumnSource<'a> for &'a Chunk {
    #[inline(always)]
    fn entities(self) -> *const Entity {
        self.handles()
    }

    #[inline(always)]
    fn column<T: Component>(self) -> Option<(&'a Column, *mut u8)> {
        self.column(info_of::<T>()).map(|column| (column, column.data()))
    }

    #[inline(always)]
    fn skip(self, _: usize) -> Self {
        self
    }
}

/// The implementation of [`QueryData`], without lifetimes.
///
/// # Safety
/// `list` must name every type that the items reach, with its usage. Apart from those that are
/// reached on other entities, it adds `COUNT` terms, in the order in which they take their columns from
/// a [`ColumnSource`]. Loops also rely on `PER_ENTITY`, `FOOTPRINT`, `leads_into` and `written` being
/// as described.
#[expect(unsafe_code, reason = "declares what its callers and implementations must guarantee")]
pub unsafe trait Terms: 'static {
    type Item<'a>;
    type Columns<'a>;
    /// Raw pointers into one chunk.
    type Cursor: Copy;
    /// Whether an item can change a value or an enabled bit.
    type Writes: Flag;
    /// Terms that match the same chunks, reach no more than these, and change nothing.
    type Reading: Terms;
    /// Room for the copies that [`lend`](Self::lend) makes.
    type Copies;
    /// `A` if any term is a reference to a split component, and otherwise `B`.
    type IfSplit<A, B>;

    /// A cursor from which no item is ever taken.
    const UNUSED: Self::Cursor;
    const COUNT: usize = 1;
    const FOOTPRINT: Footprint = Footprint::NONE;
    /// Whether the items of two rows are distinct memory, or only read.
    const PER_ENTITY: bool = true;

    fn list(terms: &mut Vec<Term>);

    /// Whether the chunk has the types that are not optional.
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool;

    /// Makes a cursor at the chunk's first row, and marks the written columns as changed. Panics
    /// unless `is_in(from)`. `storage` must be the chunk's own.
    fn open<'a>(
        from: impl ColumnSource<'a>,
        versions: Versions,
        storage: StorageRef<'_>,
    ) -> Self::Cursor;

    /// Marks rows as changed, in the types that are tracked by entity and lent as `&mut T`. Call it
    /// before [`lend`](Self::lend), which must store no version if its loop is to be vectorised.
    /// `item` and `columns` mark their rows themselves.
    ///
    /// # Safety
    /// The rows must exist, and the caller must have the access to them that `list` declares.
    #[inline(always)]
    unsafe fn mark_lent(_: Self::Cursor, _: Lent<'_>) {}

    /// A cursor whose first item is the one that many rows on.
    ///
    /// # Safety
    /// The cursor must have at least that many rows left.
    unsafe fn after(cursor: Self::Cursor, rows: usize) -> Self::Cursor;

    /// Whether the rows of `next`, a chunk of the same archetype, can be reached through `cursor`
    /// as if they followed its first `len`. A block never ends where its allocation does, so
    /// columns that meet in memory are of one allocation.
    #[inline(always)]
    fn leads_into(_cursor: Self::Cursor, _len: usize, _next: &Chunk) -> bool {
        false
    }

    /// Registers the columns that a loop over `len` rows writes. See [`Outputs::register`].
    #[inline(always)]
    fn written(_cursor: &mut Self::Cursor, _len: usize, _outputs: &mut Outputs) {}

    /// An item that points into the chunk. Panics for a split component, which
    /// [`assert_not_split`] rules out.
    ///
    /// # Safety
    /// The row must exist, and for `'a` the caller must have the access to it that `list` declares.
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a>;

    /// Fills the terms' scratch columns from the cursor's first `len` rows, or writes them back.
    ///
    /// # Safety
    /// The caller must have the terms' access to the rows, which must fit in one stretch.
    /// `scratch` must have the memory that `FOOTPRINT` asks for, and a row must be filled, and its
    /// copies made and written back, before it is written back. If it has flag bytes, the cursor
    /// must be at a multiple of 64 rows, and nothing else may use the chunk's enabled bits of these
    /// types in between.
    #[inline(always)]
    unsafe fn stage<H: Shape>(_: Self::Cursor, _len: usize, _: ScratchRow, _: Direction) {}

    /// Makes the copies of the cursor's first row, or writes back those that an item may have changed.
    ///
    /// # Safety
    /// The caller must have the terms' access to the row, and `scratch` must be this row's, as `stage`
    /// filled it. The copies must be made before they are written back, with the same arguments, and
    /// no item may be using them.
    #[inline(always)]
    unsafe fn copy<H: Shape>(_: Self::Cursor, _: ScratchRow, _: *mut Self::Copies, _: Direction) {}

    /// The item of the cursor's first row, which may point at the copies. For a derived struct, making
    /// or dropping it can run the user's code.
    ///
    /// # Safety
    /// The caller must meet the requirements of `item`, and must have made the copies. Only the item
    /// may use them during `'a`.
    #[inline(always)]
    unsafe fn lend<'a, H: Shape>(cursor: Self::Cursor, _: *mut Self::Copies) -> Self::Item<'a> {
        // SAFETY: the caller meets the requirements of `item`.
        unsafe { Self::item(cursor, 0) }
    }

    /// # Safety
    /// The cursor must be as `open` gave it, and `len` must be the chunk's length. For `'a` the
    /// caller must have the access that `list` declares to the whole chunk.
    unsafe fn columns<'a>(cursor: Self::Cursor, len: usize) -> Self::Columns<'a>;
}

/// Refuses, when the code compiles, terms that would give each entity the same `&mut`.
#[inline(always)]
pub(crate) const fn assert_per_entity<T: Terms>() {
    const {
        assert!(
            T::PER_ENTITY,
            "`&mut PerChunk<T>` is one value for a whole chunk, so it cannot be taken per entity\n\
             help: iterate with `chunks_mut()`, or schedule with `job().chunks()`"
        );
    }
}

/// Stops the build if the items cannot point into a chunk. Each public function that returns an item
/// calls it in a `const` block, so that the error points at the user's call.
pub(crate) const fn assert_not_split<T: Terms>() {
    assert!(
        !T::FOOTPRINT.has_split,
        "a split component is stored as a column per field, so only a loop can lend a reference to it\n\
         help: use `for_each`, a job, or a `for` loop in a `#[simd]` function; for one entity, read it \
         with `get_copy` of a `Lookup` or the `World`, and write it with `set`"
    );
}

impl QueryData for Entity {
    type Terms = Self;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items are copies of handles, which change only in structural changes, so it has no
// type to list.
unsafe impl Terms for Entity {
    type Item<'a> = Entity;
    type Columns<'a> = &'a [Entity];
    type Cursor = *const Entity;
    type Writes = No;
    type Reading = Self;
    type Copies = ();
    type IfSplit<A, B> = B;
    const UNUSED: Self::Cursor = ptr::dangling();
    const COUNT: usize = 0;

    fn list(_: &mut Vec<Term>) {}

    fn is_in<'a>(_: impl ColumnSource<'a>) -> bool {
        true
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, _: Versions, _: StorageRef<'_>) -> Self::Cursor {
        from.entities()
    }

    #[inline(always)]
    unsafe fn after(cursor: Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: the caller of `after` guarantees that the chunk has this many more rows.
        unsafe { cursor.add(rows) }
    }

    #[inline(always)]
    fn leads_into(cursor: Self::Cursor, len: usize, next: &Chunk) -> bool {
        cursor.wrapping_add(len) == next.handles()
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller of `item` guarantees that the row exists.
        unsafe { *cursor.add(row) }
    }

    #[inline(always)]
    unsafe fn columns<'a>(cursor: Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` guarantees that the chunk has `len` rows.
        unsafe { slice::from_raw_parts(cursor, len) }
    }
}

#[inline(always)]
pub(super) fn column_of<'a, T: Component>(from: impl ColumnSource<'a>) -> (&'a Column, *mut u8) {
    from.column::<T>().expect("a matched chunk has the query's types")
}

pub(super) fn term<T: Component>(usage: Usage) -> Term {
    Term { info: info_of::<T>(), usage, need: Some(Need::All), needs_bit: false, is_remote: false }
}
