//! The first type argument of a query: what it gives for each entity.

use std::marker::PhantomData;
use std::{ptr, slice};

use dotwork_describe::Entity;
use dotwork_math::kernel::Outputs;

use super::description::{Need, Term, Usage};
use crate::component::kind::{self, Kind, Writable};
use crate::component::{Component, info_of};
use crate::storage::{Chunk, Column};
use crate::util::for_tuples;

/// What a query gives for each entity: one of the terms below, a tuple of terms, or a struct of
/// terms with `#[derive(QueryData)]`.
///
/// | Term | Gives | In a chunk job |
/// |---|---|---|
/// | `Entity` | The handle | `&[Entity]` |
/// | `&T` | The value | `&[T]`, or `&T` for a shared or chunk component |
/// | `&mut T` | The value, and stamps the chunk as changed | `&mut [T]`, or `&mut T` |
/// | [`Mut<T>`](crate::Mut) | The value, and stamps only if it is written | `Mut<[T]>` |
/// | `Option<Term>` | The term, if the entity has its types | `Option<…>` |
/// | [`Enabled<T>`](crate::Enabled) | The enabled bit | A [`RowMask`](crate::RowMask) |
/// | [`EnabledMut<T>`](crate::EnabledMut) | A switch for the bit | An [`EnabledColumn`](crate::EnabledColumn) |
/// | [`DidChange<T>`](crate::DidChange) | Whether the chunk's `T` changed | The same |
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
/// `list` must name every type that the items reach, with its usage. It adds `COUNT` terms, in the
/// order in which they take their columns from a [`ColumnSource`]. Loops also rely on `PER_ENTITY`,
/// `leads_into` and `written` being as described.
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

    /// A cursor from which no item is ever taken.
    const UNUSED: Self::Cursor;
    const COUNT: usize = 1;
    /// The size of the widest value per entity.
    const WIDEST: usize = 0;
    /// Whether the items of two rows are distinct memory, or only read.
    const PER_ENTITY: bool = true;

    fn list(terms: &mut Vec<Term>);

    /// Whether the chunk has the types that are not optional.
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool;

    /// Makes a cursor at the chunk's first row, and marks the written columns as changed. Panics
    /// unless `is_in(from)`.
    fn open<'a>(from: impl ColumnSource<'a>, versions: Versions) -> Self::Cursor;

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

    /// # Safety
    /// The row must exist, and for `'a` the caller must have the access to it that `list` declares.
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a>;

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
    const UNUSED: Self::Cursor = ptr::dangling();
    const COUNT: usize = 0;

    fn list(_: &mut Vec<Term>) {}

    fn is_in<'a>(_: impl ColumnSource<'a>) -> bool {
        true
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, _: Versions) -> Self::Cursor {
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
    Term { info: info_of::<T>(), usage, need: Some(Need::All), needs_bit: false }
}

/// `row` if `T` has a value for each entity, and `of_chunk` if it has one for the whole chunk.
#[inline(always)]
const fn index<T: Component>(row: usize, of_chunk: usize) -> usize {
    if kind::is_per_row::<T>() { row } else { of_chunk }
}

impl<T: Component> QueryData for &T {
    type Terms = &'static T;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items reach only `T`, which `list` declares as read.
unsafe impl<T: Component> Terms for &'static T {
    type Item<'a> = &'a T;
    type Columns<'a> = <T::Kind as Kind<T>>::Column<'a>;
    type Cursor = *const T;
    type Writes = No;
    type Reading = Self;
    const UNUSED: Self::Cursor = ptr::dangling();
    const WIDEST: usize = index::<T>(size_of::<T>(), 0);

    fn list(terms: &mut Vec<Term>) {
        terms.push(term::<T>(Usage::Read));
    }

    #[inline(always)]
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool {
        from.column::<T>().is_some()
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, _: Versions) -> Self::Cursor {
        column_of::<T>(from).1.cast()
    }

    #[inline(always)]
    unsafe fn after(cursor: Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: the caller of `after` guarantees that the column has this many more rows.
        unsafe { cursor.add(index::<T>(rows, 0)) }
    }

    #[inline(always)]
    fn leads_into(cursor: Self::Cursor, len: usize, next: &Chunk) -> bool {
        !kind::is_split::<T>()
            && cursor.wrapping_add(index::<T>(len, 0)) == column_of::<T>(next).1.cast_const().cast()
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
        const { kind::assert_not_split::<T>() };
        // SAFETY: the caller of `item` guarantees that the row exists, and that it may read it for
        // `'a`.
        unsafe { &*cursor.add(index::<T>(row, 0)) }
    }

    #[inline(always)]
    unsafe fn columns<'a>(cursor: Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` guarantees that the rows exist, and that it may read them
        // for `'a`.
        unsafe { T::Kind::column(cursor, len) }
    }
}

impl<T: Component<Kind: Writable>> QueryData for &mut T {
    type Terms = &'static mut T;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items reach only `T`, which `list` declares as written.
unsafe impl<T: Component<Kind: Writable>> Terms for &'static mut T {
    type Item<'a> = &'a mut T;
    type Columns<'a> = <T::Kind as Kind<T>>::ColumnMut<'a>;
    type Cursor = *mut T;
    type Writes = Yes;
    type Reading = &'static T;
    const UNUSED: Self::Cursor = ptr::dangling_mut();
    const WIDEST: usize = index::<T>(size_of::<T>(), 0);
    const PER_ENTITY: bool = kind::is_per_row::<T>();

    fn list(terms: &mut Vec<Term>) {
        terms.push(term::<T>(Usage::Write));
    }

    #[inline(always)]
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool {
        <&T>::is_in(from)
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, versions: Versions) -> Self::Cursor {
        let (column, values) = column_of::<T>(from);
        column.stamp(versions.now);
        // This is not `stamp_access`, which would skip the note if a spawn by the same system has
        // already stamped this version.
        column.note_access(versions.now);
        values.cast()
    }

    #[inline(always)]
    unsafe fn after(cursor: Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: the caller of `after` guarantees that the column has this many more rows.
        unsafe { cursor.add(index::<T>(rows, 0)) }
    }

    #[inline(always)]
    fn leads_into(cursor: Self::Cursor, len: usize, next: &Chunk) -> bool {
        <&T>::leads_into(cursor, len, next)
    }

    #[inline(always)]
    fn written(cursor: &mut Self::Cursor, len: usize, outputs: &mut Outputs) {
        if size_of::<T>() != 0 {
            outputs.register(cursor, index::<T>(len, len.min(1)));
        }
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
        const { kind::assert_not_split::<T>() };
        // SAFETY: the caller of `item` guarantees that the row exists, and that it may write it for
        // `'a`.
        unsafe { &mut *cursor.add(index::<T>(row, 0)) }
    }

    #[inline(always)]
    unsafe fn columns<'a>(cursor: Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` guarantees that the rows exist, and that it may write
        // them for `'a`.
        unsafe { T::Kind::column_mut(cursor, len) }
    }
}

impl<D: QueryData> QueryData for Option<D> {
    type Terms = Option<D::Terms>;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it reaches only what `T` does, and lists the same types with the same usage.
unsafe impl<T: Terms> Terms for Option<T> {
    type Item<'a> = Option<T::Item<'a>>;
    type Columns<'a> = Option<T::Columns<'a>>;
    /// Whether the chunk has the types, the inner cursor, and the row of the first item. It is not
    /// an `Option`, so that `written` registers the same columns in the same order for every chunk.
    /// The row is kept apart because an unused cursor cannot be advanced.
    type Cursor = (bool, T::Cursor, usize);
    type Writes = T::Writes;
    type Reading = Option<T::Reading>;
    const UNUSED: Self::Cursor = (false, T::UNUSED, 0);
    const COUNT: usize = T::COUNT;
    const WIDEST: usize = T::WIDEST;
    const PER_ENTITY: bool = T::PER_ENTITY;

    fn list(terms: &mut Vec<Term>) {
        let start = terms.len();
        T::list(terms);
        terms[start..].iter_mut().for_each(|term| term.need = None);
    }

    fn is_in<'a>(_: impl ColumnSource<'a>) -> bool {
        true
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, versions: Versions) -> Self::Cursor {
        if T::is_in(from) { (true, T::open(from, versions), 0) } else { Self::UNUSED }
    }

    #[inline(always)]
    unsafe fn after((is_in, cursor, first): Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: the caller of `after` guarantees that the sum is at most the number of rows.
        (is_in, cursor, unsafe { first.unchecked_add(rows) })
    }

    #[inline(always)]
    fn leads_into((is_in, cursor, first): Self::Cursor, len: usize, next: &Chunk) -> bool {
        !is_in || T::leads_into(cursor, first + len, next)
    }

    #[inline(always)]
    fn written((is_in, cursor, first): &mut Self::Cursor, len: usize, outputs: &mut Outputs) {
        T::written(cursor, if *is_in { *first + len } else { 0 }, outputs);
    }

    #[inline(always)]
    unsafe fn item<'a>((is_in, cursor, first): Self::Cursor, row: usize) -> Self::Item<'a> {
        // SAFETY: the inner cursor is open, and the caller of `item` guarantees that the row exists
        // and that it has the access of `T`.
        if is_in { Some(unsafe { T::item(cursor, first.unchecked_add(row)) }) } else { None }
    }

    #[inline(always)]
    unsafe fn columns<'a>((is_in, cursor, _): Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the inner cursor is open, and the caller of `columns` has the access of `T` to
        // the chunk.
        if is_in { Some(unsafe { T::columns(cursor, len) }) } else { None }
    }
}

const fn widest(sizes: &[usize]) -> usize {
    match sizes {
        [] => 0,
        [first, rest @ ..] => [*first, widest(rest)][(widest(rest) > *first) as usize],
    }
}

/// Returns the source of the next term, and advances `from` by `terms`.
#[inline(always)]
fn take<'a, S: ColumnSource<'a>>(from: &mut S, terms: usize) -> S {
    std::mem::replace(from, from.skip(terms))
}

macro_rules! any_writes {
    () => { No };
    ($first:ident $($rest:ident)*) => { <$first::Writes as Flag>::Or<any_writes!($($rest)*)> };
}

macro_rules! tuple_terms {
    ($($name:ident $index:tt)*) => {
        impl<$($name: QueryData),*> QueryData for ($($name,)*) {
            type Terms = ($($name::Terms,)*);
        }

        #[allow(clippy::unused_unit, unused_unsafe, reason = "the empty tuple")]
        #[expect(unsafe_code, reason = "implements an unsafe trait")]
        // SAFETY: it reaches only what its members do, and lists them in the order in which they
        // open.
        unsafe impl<$($name: Terms),*> Terms for ($($name,)*) {
            type Item<'a> = ($($name::Item<'a>,)*);
            type Columns<'a> = ($($name::Columns<'a>,)*);
            type Cursor = ($($name::Cursor,)*);
            type Writes = any_writes!($($name)*);
            type Reading = ($($name::Reading,)*);
            const UNUSED: Self::Cursor = ($($name::UNUSED,)*);
            const COUNT: usize = 0 $(+ $name::COUNT)*;
            const WIDEST: usize = widest(&[$($name::WIDEST),*]);
            const PER_ENTITY: bool = true $(&& $name::PER_ENTITY)*;

            fn list(_terms: &mut Vec<Term>) {
                $($name::list(_terms);)*
            }

            #[inline(always)]
            fn is_in<'a>(mut _from: impl ColumnSource<'a>) -> bool {
                true $(&& $name::is_in(take(&mut _from, $name::COUNT)))*
            }

            #[inline(always)]
            fn open<'a>(mut _from: impl ColumnSource<'a>, _versions: Versions) -> Self::Cursor {
                ($($name::open(take(&mut _from, $name::COUNT), _versions),)*)
            }

            #[inline(always)]
            unsafe fn after(_cursor: Self::Cursor, _rows: usize) -> Self::Cursor {
                // SAFETY: the caller of `after` guarantees that the rows exist, in every member's
                // column.
                unsafe { ($($name::after(_cursor.$index, _rows),)*) }
            }

            #[inline(always)]
            fn leads_into(_cursor: Self::Cursor, _len: usize, _next: &Chunk) -> bool {
                true $(&& $name::leads_into(_cursor.$index, _len, _next))*
            }

            #[inline(always)]
            fn written(_cursor: &mut Self::Cursor, _len: usize, _outputs: &mut Outputs) {
                $($name::written(&mut _cursor.$index, _len, _outputs);)*
            }

            #[inline(always)]
            unsafe fn item<'a>(_cursor: Self::Cursor, _row: usize) -> Self::Item<'a> {
                // SAFETY: the caller of `item` has the access of every member to the row.
                // `Description::new` refuses a query whose members would alias.
                unsafe { ($($name::item(_cursor.$index, _row),)*) }
            }

            #[inline(always)]
            unsafe fn columns<'a>(_cursor: Self::Cursor, _len: usize) -> Self::Columns<'a> {
                // SAFETY: the caller of `columns` has the access of every member to the chunk.
                // `Description::new` refuses a query whose members would alias.
                unsafe { ($($name::columns(_cursor.$index, _len),)*) }
            }
        }
    };
}
for_tuples!(tuple_terms);

/// What `derive(QueryData)` implements: how to make the struct from a tuple of its fields.
pub trait NamedTerms: 'static {
    /// A tuple of the fields' types.
    type Fields: QueryData;
    /// The struct, borrowing for `'a`.
    type Item<'a>;

    /// Makes the struct.
    fn from_fields<'a>(fields: Item<'a, Self::Fields>) -> Self::Item<'a>;
}

/// The terms of a derived struct.
#[derive(Debug)]
pub struct Named<S>(PhantomData<S>);

type FieldTerms<S> = <<S as NamedTerms>::Fields as QueryData>::Terms;

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it forwards everything to the tuple of its fields, and safe code builds the struct.
unsafe impl<S: NamedTerms> Terms for Named<S> {
    type Item<'a> = S::Item<'a>;
    type Columns<'a> = Columns<'a, S::Fields>;
    type Cursor = <FieldTerms<S> as Terms>::Cursor;
    type Writes = <FieldTerms<S> as Terms>::Writes;
    /// The struct cannot hold the read-only form of a field that writes, so then this is a tuple.
    type Reading = <Self::Writes as Flag>::Select<<FieldTerms<S> as Terms>::Reading, Self>;
    const UNUSED: Self::Cursor = FieldTerms::<S>::UNUSED;
    const COUNT: usize = FieldTerms::<S>::COUNT;
    const WIDEST: usize = FieldTerms::<S>::WIDEST;
    const PER_ENTITY: bool = FieldTerms::<S>::PER_ENTITY;

    fn list(terms: &mut Vec<Term>) {
        FieldTerms::<S>::list(terms);
    }

    #[inline(always)]
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool {
        FieldTerms::<S>::is_in(from)
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, versions: Versions) -> Self::Cursor {
        FieldTerms::<S>::open(from, versions)
    }

    #[inline(always)]
    unsafe fn after(cursor: Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: this is the cursor of the fields, and the caller of `after` guarantees that the
        // rows exist.
        unsafe { FieldTerms::<S>::after(cursor, rows) }
    }

    #[inline(always)]
    fn leads_into(cursor: Self::Cursor, len: usize, next: &Chunk) -> bool {
        FieldTerms::<S>::leads_into(cursor, len, next)
    }

    #[inline(always)]
    fn written(cursor: &mut Self::Cursor, len: usize, outputs: &mut Outputs) {
        FieldTerms::<S>::written(cursor, len, outputs);
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller of `item` has the listed access to the row, which is that of the
        // fields.
        S::from_fields(unsafe { FieldTerms::<S>::item(cursor, row) })
    }

    #[inline(always)]
    unsafe fn columns<'a>(cursor: Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` has the listed access to the chunk, which is that of the
        // fields.
        unsafe { FieldTerms::<S>::columns(cursor, len) }
    }
}
