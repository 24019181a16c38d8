//! Values that are stored as a column per field.
//!
//! A split component has one block in each chunk, with room for [`CHUNK_ROWS`] values whatever the
//! chunk's capacity. A field that lies `offset` bytes into the value has its column
//! `offset * CHUNK_ROWS` bytes into the block. So the columns are aligned, do not overlap, and are a
//! constant distance apart, which lets the compiler vectorise a loop over them without checks.
//!
//! [`CHUNK_ROWS`]: super::CHUNK_ROWS

/// A type that can be a field of a split component.
///
/// # Safety
/// Only this crate and its derives implement it. `load` and `store` must move a whole value, and
/// touch only that row's part of each column. The slices must cover the first `len` rows.
#[expect(unsafe_code, reason = "declares what its callers and implementations must guarantee")]
pub unsafe trait Split: Copy + Send + Sync + 'static {
    /// A slice for each field.
    type Slices<'a>;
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

    /// # Safety
    /// The first `len` rows must meet the requirements of `load` for all of `'a`.
    #[doc(hidden)]
    unsafe fn slices<'a>(columns: *const u8, len: usize) -> Self::Slices<'a>;

    /// # Safety
    /// The first `len` rows must hold values, which nothing else uses for all of `'a`.
    #[doc(hidden)]
    unsafe fn slices_mut<'a>(columns: *mut u8, len: usize) -> Self::SlicesMut<'a>;
}
