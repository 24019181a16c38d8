//! Values that are stored as a column per field.
//!
//! A split component has one block in each chunk, with room for [`CHUNK_ROWS`] values whatever the
//! chunk's capacity. A field that lies `offset` bytes into the value has its column
//! `offset * CHUNK_ROWS` bytes into the block. So the columns are aligned, do not overlap, and are a
//! constant distance apart, which lets the compiler vectorise a loop over them without checks.
//!
//! [`CHUNK_ROWS`]: super::CHUNK_ROWS

use std::any::TypeId;
use std::marker::PhantomData;
use std::slice;

use crate::util::overwrite_number;

/// A type that can be a field of a split component, which is stored as a column per field.
///
/// Numbers, `bool`, `char`, `Entity`, `Option`s and arrays are one column each, and a vector has one
/// per coordinate. Derive it for a struct or enum of your own, or mark a field of any other `Copy`
/// type `#[split(whole)]`. `#[component(split)]` includes the derive.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_math::Vec3;
/// #[derive(Component, Clone, Copy)]
/// #[component(split)]
/// struct Body {
///     position: Vec3,
///     health: Meter,
/// }
///
/// #[derive(Split, Clone, Copy)]
/// struct Meter {
///     now: f32,
///     most: f32,
/// }
///
/// let mut world = World::new();
/// let orc = world.spawn(Body { position: Vec3::X, health: Meter { now: 3.0, most: 9.0 } });
/// assert_eq!(world.get_copy::<Body>(orc)?.health.most, 9.0);
///
/// let bodies = world.chunk_of(orc)?.get::<Body>().unwrap();
/// assert_eq!((bodies.position.x, bodies.health.now), (&[1.0][..], &[3.0][..]));
/// # Ok::<(), Error>(())
/// ```
///
/// # Safety
/// Only this crate and its derives implement it. `load` and `store` must move a whole value, and
/// touch only that row's part of each column. The slices must cover the first `len` rows.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a split component",
    note = "add `#[derive(Split, Clone, Copy)]` to it, or mark the field `#[split(whole)]` to keep \
            it in one column"
)]
#[expect(unsafe_code, reason = "declares what its callers and implementations must guarantee")]
pub unsafe trait Split: Copy + Send + Sync + 'static {
    /// A slice for each field.
    type Slices<'a>: Copy;
    /// The same, for writing.
    type SlicesMut<'a>;

    /// # Safety
    /// `columns` must be where the type's columns start, and the caller must be allowed to read the
    /// row, which must hold a value.
    #[doc(hidden)]
    unsafe fn load(columns: *const u8, row: usize) -> Self;

    /// # Safety
    /// `columns` must be where the type's columns start, and the caller must be allowed to write
    /// the row.
    #[doc(hidden)]
    unsafe fn store(self, columns: *mut u8, row: usize);

    /// Does what `store` does, in a form that suits a vectorised loop.
    ///
    /// # Safety
    /// As for `store`. The row must hold a value, and `all_bits` must be `u64::MAX`.
    #[doc(hidden)]
    unsafe fn overwrite(self, columns: *mut u8, row: usize, all_bits: u64);

    /// # Safety
    /// The first `len` rows must meet the requirements of `load` for all of `'a`.
    #[doc(hidden)]
    unsafe fn slices<'a>(columns: *const u8, len: usize) -> Self::Slices<'a>;

    /// # Safety
    /// The first `len` rows must hold values, which nothing else uses for all of `'a`.
    #[doc(hidden)]
    unsafe fn slices_mut<'a>(columns: *mut u8, len: usize) -> Self::SlicesMut<'a>;
}

/// The methods of [`Split`] for a `T` that is kept whole, in one column.
#[derive(Debug)]
pub struct Whole<T>(PhantomData<T>);

#[expect(unsafe_code, reason = "reads and writes raw columns")]
impl<T> Whole<T> {
    /// # Safety
    /// As for [`Split::load`].
    #[inline(always)]
    pub unsafe fn load(column: *const u8, row: usize) -> T {
        // SAFETY: the caller passes an array of `T`, and may read this row of it.
        unsafe { column.cast::<T>().add(row).read() }
    }

    /// # Safety
    /// As for [`Split::store`].
    #[inline(always)]
    pub unsafe fn store(value: T, column: *mut u8, row: usize) {
        // SAFETY: the caller passes an array of `T`, and may write this row of it.
        unsafe { column.cast::<T>().add(row).write(value) }
    }

    /// # Safety
    /// As for [`Split::overwrite`].
    #[inline(always)]
    pub unsafe fn overwrite(value: T, column: *mut u8, row: usize, all_bits: u64)
    where
        T: 'static,
    {
        macro_rules! is_among {
            ($($number:ty),*) => { $(TypeId::of::<T>() == TypeId::of::<$number>())||* };
        }
        // SAFETY: the caller passes an array of `T`, and may write this row, which holds a value.
        // The numbers have no padding.
        unsafe {
            match is_among!(f32, i32, u32, f64, i64, u64, usize) {
                true => overwrite_number(column.cast::<T>().add(row), value, all_bits),
                false => Self::store(value, column, row),
            }
        }
    }

    /// # Safety
    /// As for [`Split::slices`].
    #[inline(always)]
    pub unsafe fn slices<'a>(column: *const u8, len: usize) -> &'a [T] {
        // SAFETY: the caller passes an array of `T`, and may read `len` rows of it for `'a`.
        unsafe { slice::from_raw_parts(column.cast(), len) }
    }

    /// # Safety
    /// As for [`Split::slices_mut`].
    #[inline(always)]
    pub unsafe fn slices_mut<'a>(column: *mut u8, len: usize) -> &'a mut [T] {
        // SAFETY: the caller passes an array of `T`, and may write `len` rows of it for `'a`.
        unsafe { slice::from_raw_parts_mut(column.cast(), len) }
    }
}
