//! Query terms that are made of others: options, tuples and derived structs.

use std::marker::PhantomData;

use dotwork_math::kernel::Outputs;

use super::description::Term;
use super::lending::{Footprint, ScratchRow, Shape};
use super::terms::{
    ColumnSource, Columns, Flag, Item, Lent, No, QueryData, StorageRef, Terms, Versions,
};
use crate::storage::Chunk;
use crate::util::{Direction, for_tuples};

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
    type Copies = T::Copies;
    type IfSplit<A, B> = T::IfSplit<A, B>;
    const UNUSED: Self::Cursor = (false, T::UNUSED, 0);
    const COUNT: usize = T::COUNT;
    const FOOTPRINT: Footprint = Footprint { may_skip_rows: false, ..T::FOOTPRINT };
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
    fn open<'a>(
        from: impl ColumnSource<'a>,
        versions: Versions,
        storage: StorageRef<'_>,
    ) -> Self::Cursor {
        if T::is_in(from) { (true, T::open(from, versions, storage), 0) } else { Self::UNUSED }
    }

    #[inline(always)]
    unsafe fn mark_lent((is_in, cursor, first): Self::Cursor, rows: Lent<'_>) {
        if is_in {
            // SAFETY: the inner cursor is open, and the caller meets the requirements for `T`.
            unsafe { T::mark_lent(T::after(cursor, first), rows) }
        }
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
    unsafe fn stage<H: Shape>(
        (is_in, cursor, first): Self::Cursor,
        len: usize,
        scratch: ScratchRow,
        direction: Direction,
    ) {
        if is_in {
            // SAFETY: the inner cursor is open, and the caller meets the requirements for `T`.
            unsafe { T::stage::<H>(T::after(cursor, first), len, scratch, direction) }
        }
    }

    #[inline(always)]
    unsafe fn lend<'a, H: Shape>(
        (is_in, cursor, first): Self::Cursor,
        copies: *mut Self::Copies,
    ) -> Self::Item<'a> {
        if !is_in {
            return None;
        }
        // SAFETY: the inner cursor is open, and the caller meets the requirements for `T`.
        Some(unsafe { T::lend::<H>(T::after(cursor, first), copies) })
    }

    #[inline(always)]
    unsafe fn copy<H: Shape>(
        (is_in, cursor, first): Self::Cursor,
        scratch: ScratchRow,
        copies: *mut Self::Copies,
        direction: Direction,
    ) {
        if is_in {
            // SAFETY: the inner cursor is open, and the caller meets the requirements for `T`.
            unsafe { T::copy::<H>(T::after(cursor, first), scratch, copies, direction) }
        }
    }

    #[inline(always)]
    unsafe fn columns<'a>((is_in, cursor, _): Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the inner cursor is open, and the caller of `columns` has the access of `T` to
        // the chunk.
        if is_in { Some(unsafe { T::columns(cursor, len) }) } else { None }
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

macro_rules! if_any_split {
    ($yes:ty, $no:ty;) => { $no };
    ($yes:ty, $no:ty; $first:ident $($rest:ident)*) => {
        $first::IfSplit<$yes, if_any_split!($yes, $no; $($rest)*)>
    };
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
            type Copies = ($($name::Copies,)*);
            type IfSplit<Y, N> = if_any_split!(Y, N; $($name)*);
            const UNUSED: Self::Cursor = ($($name::UNUSED,)*);
            const COUNT: usize = 0 $(+ $name::COUNT)*;
            const FOOTPRINT: Footprint = Footprint::NONE $(.and($name::FOOTPRINT))*;
            const PER_ENTITY: bool = true $(&& $name::PER_ENTITY)*;

            fn list(_terms: &mut Vec<Term>) {
                $($name::list(_terms);)*
            }

            #[inline(always)]
            fn is_in<'a>(mut _from: impl ColumnSource<'a>) -> bool {
                true $(&& $name::is_in(take(&mut _from, $name::COUNT)))*
            }

            #[inline(always)]
            fn open<'a>(mut _from: impl ColumnSource<'a>, _versions: Versions, _storage: StorageRef<'_>) -> Self::Cursor {
                ($($name::open(take(&mut _from, $name::COUNT), _versions, _storage),)*)
            }

            #[inline(always)]
            unsafe fn mark_lent(_cursor: Self::Cursor, _rows: Lent<'_>) {
                // SAFETY: the caller of `mark_lent` has the access of every member to the rows.
                unsafe { $($name::mark_lent(_cursor.$index, _rows);)* }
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
            unsafe fn stage<Z: Shape>(
                _cursor: Self::Cursor,
                _len: usize,
                mut _scratch: ScratchRow,
                _direction: Direction,
            ) {
                // SAFETY: the caller meets the requirements for every member, and each takes its own
                // part of the scratch memory.
                unsafe {
                    $($name::stage::<Z>(_cursor.$index, _len, _scratch.take::<$name, Z>(), _direction);)*
                }
            }

            #[inline(always)]
            unsafe fn lend<'a, Z: Shape>(
                _cursor: Self::Cursor,
                _copies: *mut Self::Copies,
            ) -> Self::Item<'a> {
                // SAFETY: the caller meets the requirements for every member, and each takes its own
                // copies. `Description::new` refuses members that would alias.
                unsafe {
                    ($($name::lend::<Z>(
                        _cursor.$index,
                        &raw mut (*_copies).$index,
                    ),)*)
                }
            }

            #[inline(always)]
            unsafe fn copy<Z: Shape>(
                _cursor: Self::Cursor,
                mut _scratch: ScratchRow,
                _copies: *mut Self::Copies,
                _direction: Direction,
            ) {
                // SAFETY: the caller meets the requirements for every member, and each takes its own
                // scratch columns and copies.
                unsafe {
                    $($name::copy::<Z>(
                        _cursor.$index,
                        _scratch.take::<$name, Z>(),
                        &raw mut (*_copies).$index,
                        _direction,
                    );)*
                }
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
    type Copies = <FieldTerms<S> as Terms>::Copies;
    type IfSplit<A, B> = <FieldTerms<S> as Terms>::IfSplit<A, B>;
    const UNUSED: Self::Cursor = FieldTerms::<S>::UNUSED;
    const COUNT: usize = FieldTerms::<S>::COUNT;
    const FOOTPRINT: Footprint = FieldTerms::<S>::FOOTPRINT;
    const PER_ENTITY: bool = FieldTerms::<S>::PER_ENTITY;

    fn list(terms: &mut Vec<Term>) {
        FieldTerms::<S>::list(terms);
    }

    #[inline(always)]
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool {
        FieldTerms::<S>::is_in(from)
    }

    #[inline(always)]
    fn open<'a>(
        from: impl ColumnSource<'a>,
        versions: Versions,
        storage: StorageRef<'_>,
    ) -> Self::Cursor {
        FieldTerms::<S>::open(from, versions, storage)
    }

    #[inline(always)]
    unsafe fn mark_lent(cursor: Self::Cursor, rows: Lent<'_>) {
        // SAFETY: the caller meets the requirements, which are those of the fields.
        unsafe { FieldTerms::<S>::mark_lent(cursor, rows) }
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
    unsafe fn stage<H: Shape>(
        cursor: Self::Cursor,
        len: usize,
        scratch: ScratchRow,
        direction: Direction,
    ) {
        // SAFETY: the caller meets the requirements, which are those of the fields.
        unsafe { FieldTerms::<S>::stage::<H>(cursor, len, scratch, direction) }
    }

    #[inline(always)]
    unsafe fn lend<'a, H: Shape>(
        cursor: Self::Cursor,
        copies: *mut Self::Copies,
    ) -> Self::Item<'a> {
        // SAFETY: the caller meets the requirements, which are those of the fields.
        S::from_fields(unsafe { FieldTerms::<S>::lend::<H>(cursor, copies) })
    }

    #[inline(always)]
    unsafe fn copy<H: Shape>(
        cursor: Self::Cursor,
        scratch: ScratchRow,
        copies: *mut Self::Copies,
        direction: Direction,
    ) {
        // SAFETY: the caller meets the requirements, which are those of the fields.
        unsafe { FieldTerms::<S>::copy::<H>(cursor, scratch, copies, direction) }
    }

    #[inline(always)]
    unsafe fn columns<'a>(cursor: Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` has the listed access to the chunk, which is that of the
        // fields.
        unsafe { FieldTerms::<S>::columns(cursor, len) }
    }
}
