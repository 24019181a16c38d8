//! Where the values of a component type live.

use super::Component;
use super::info::StorageKind;

mod sealed {
    use crate::component::info::StorageKind;

    pub trait Sealed {
        const STORAGE_KIND: StorageKind;
    }
}

/// One of [`Plain`], [`Shared`] and [`Chunk`].
pub trait Kind: sealed::Sealed + 'static {
    /// How a chunk shows a type of this kind: as a slice, or as its one value.
    type Column<'a, T: 'a>;
    /// The same, for writing.
    type ColumnMut<'a, T: 'a>;

    #[doc(hidden)]
    fn as_column<T>(values: &[T]) -> Self::Column<'_, T>;
    #[doc(hidden)]
    fn as_column_mut<T>(values: &mut [T]) -> Self::ColumnMut<'_, T>;
}

/// The kinds whose values can be changed in place.
#[diagnostic::on_unimplemented(
    message = "a shared component cannot be changed in place",
    note = "give the entity another value with `World::set` or a command"
)]
pub trait Writable: Kind {}

/// A value per entity: plain, tag, managed and buffer components.
#[derive(Debug)]
pub enum Plain {}

/// A value per chunk, by which entities are grouped.
#[derive(Debug)]
pub enum Shared {}

/// A value per chunk that belongs to the chunk. See [`PerChunk`](crate::PerChunk).
#[derive(Debug)]
pub enum Chunk {}

impl sealed::Sealed for Plain {
    const STORAGE_KIND: StorageKind = StorageKind::Row;
}

impl Kind for Plain {
    type Column<'a, T: 'a> = &'a [T];
    type ColumnMut<'a, T: 'a> = &'a mut [T];

    #[inline(always)]
    fn as_column<T>(values: &[T]) -> &[T] {
        values
    }

    #[inline(always)]
    fn as_column_mut<T>(values: &mut [T]) -> &mut [T] {
        values
    }
}

macro_rules! one_value {
    ($kind:ident) => {
        impl sealed::Sealed for $kind {
            const STORAGE_KIND: StorageKind = StorageKind::$kind;
        }

        impl Kind for $kind {
            type Column<'a, T: 'a> = &'a T;
            type ColumnMut<'a, T: 'a> = &'a mut T;

            #[inline(always)]
            fn as_column<T>(values: &[T]) -> &T {
                &values[0]
            }

            #[inline(always)]
            fn as_column_mut<T>(values: &mut [T]) -> &mut T {
                &mut values[0]
            }
        }
    };
}

one_value!(Shared);
one_value!(Chunk);

impl Writable for Plain {}
impl Writable for Chunk {}

/// Where the values of `T` live.
pub(crate) const fn storage_kind_of<T: Component>() -> StorageKind {
    <T::Kind as sealed::Sealed>::STORAGE_KIND
}

/// Whether `T` has a value per entity.
pub(crate) const fn is_per_row<T: Component>() -> bool {
    matches!(storage_kind_of::<T>(), StorageKind::Row)
}
