//! Reading and writing the values of a column, whether it is an array of them or is split.
//!
//! This is the only part of storage that knows the difference. A split type is `Copy`, so code that
//! drops values, or handles buffers or shared values, may use [`Column::at`] directly.
//!
//! The caller of each unsafe method must have the access to the rows that the method needs. Rows
//! that are read must hold values, and the column must have memory for rows that are written.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::{hint, ptr};

use super::block::{Block, copy_in_words, copy_value, repeat_first};
use super::chunk::Column;
use super::copier::Copier;
use crate::component::kind::{Kind, is_per_row, is_split};
use crate::component::{Component, EntityMapper, Info, Required, Transposer};

/// The stride of a split column, whose values have no address.
pub(super) const SPLIT: usize = usize::MAX;

#[expect(unsafe_code, reason = "reads and writes raw columns")]
impl Column {
    #[inline(always)]
    fn transposer(&self) -> Option<&'static Transposer> {
        if self.stride == SPLIT { self.info.transposer } else { None }
    }

    /// Where the value of `row` is.
    ///
    /// # Panics
    /// If the column is split.
    #[inline(always)]
    pub(crate) fn at(&self, row: usize) -> *mut u8 {
        assert!(self.stride != SPLIT, "a value of a split component has no address");
        self.data().wrapping_add(row * self.stride)
    }

    /// The value of `row`, in a column of `T`.
    #[inline(always)]
    pub(crate) fn value<T: Component>(&self, row: usize) -> ValuePtr<T> {
        ValuePtr::new(self.data(), row)
    }

    /// Copies the bytes of one row to a row of `to`. A column with one value per chunk is skipped.
    ///
    /// # Safety
    /// `to` must be of the same type, and the two rows must be distinct. See also the module.
    #[inline(always)]
    pub(super) unsafe fn copy_row(&self, row: usize, to: &Column, to_row: usize) {
        let (from, to, size) = (self.data(), to.data(), self.stride);
        // SAFETY: the caller passes a row that it may read, and another that it may write.
        unsafe {
            match size {
                SPLIT => {
                    self.info.transposer.iter().for_each(|by| (by.copy)(from, row, to, to_row));
                }
                _ => copy_value(from.add(row * size), to.add(to_row * size), size),
            }
        }
    }

    /// Moves the first `len` rows into `block`, which becomes the column's memory.
    ///
    /// # Safety
    /// The column must have a value per entity, and `block` must be new memory for `len` of them.
    pub(super) unsafe fn move_into(&mut self, block: Block, len: usize) {
        let (from, to) = (self.data(), block.data().as_ptr());
        // SAFETY: both blocks hold at least `len` rows, and are distinct.
        unsafe {
            match self.transposer() {
                Some(by) => (0..len).for_each(|row| (by.copy)(from, row, to, row)),
                None => ptr::copy_nonoverlapping(from, to, len * self.stride),
            }
        }
        self.block = block;
    }

    /// Moves a value into `row`, or into the one place of a chunk component. It drops nothing.
    ///
    /// # Safety
    /// `value` must be of the column's type, and lie outside it. See also the module.
    #[inline(always)]
    pub(super) unsafe fn write(&self, row: usize, value: *const u8) {
        // SAFETY: the caller passes a value of the type, and a row that it may write.
        unsafe {
            match self.transposer() {
                Some(by) => (by.store)(value, self.data(), row..row + 1),
                None => {
                    copy_value(value, self.data().add(row * self.stride), self.info.layout.size());
                }
            }
        }
    }

    /// Copies the bytes of an array of `count` values into the first rows.
    ///
    /// # Safety
    /// As for [`write`](Self::write). Nothing may use the rows until `copier` is dropped.
    pub(super) unsafe fn write_array(&self, values: *const u8, count: usize, copier: &mut Copier) {
        // SAFETY: the caller passes `count` values of the type, and may write as many rows.
        unsafe {
            match self.transposer() {
                Some(by) => (by.store)(values, self.data(), 0..count),
                None => copier.copy(values, self.data(), count * self.info.layout.size()),
            }
        }
    }

    /// Copies the bytes of the first `count` rows into an array.
    ///
    /// # Safety
    /// `to` must have room for the values, and nothing may use it until `copier` is dropped. See
    /// also the module.
    pub(super) unsafe fn read_array(&self, to: *mut u8, count: usize, copier: &mut Copier) {
        // SAFETY: the caller may read `count` rows, and passes room for as many values.
        unsafe {
            match self.transposer() {
                Some(by) => (by.load)(self.data(), 0..count, to),
                None => copier.copy(self.data(), to, count * self.info.layout.size()),
            }
        }
    }

    /// Copies the bytes of a value into each of `rows`, of which there is at least one.
    ///
    /// # Safety
    /// `value` must be of the column's type, and lie outside `rows`. See also the module.
    pub(super) unsafe fn fill(&self, rows: Range<usize>, value: *const u8) {
        // SAFETY: the caller passes a value of the type, and rows that it may write.
        unsafe {
            if let Some(by) = self.transposer() {
                return (by.fill)(value, self.data(), rows);
            }
            self.write(rows.start, value);
            repeat_first(self.at(rows.start), self.stride, rows.len());
        }
    }

    /// Lends the values of `rows` as an array, which is a copy if the column is split.
    ///
    /// # Safety
    /// See the module.
    #[inline]
    pub(crate) unsafe fn lend<R>(
        &self,
        rows: Range<usize>,
        read: impl FnOnce(*const u8) -> R,
    ) -> R {
        let mut scratch = Scratch::new();
        // SAFETY: the caller may read the rows.
        read(unsafe { self.array(rows, &mut scratch) })
    }

    /// Has `write` make the values of the first `count` rows in an array. They are stored unless
    /// it fails.
    ///
    /// # Safety
    /// If `write` succeeds, it must have written all the values. See also the module.
    pub(super) unsafe fn init<E>(
        &self,
        count: usize,
        write: impl FnOnce(*mut u8) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(by) = self.transposer() else { return write(self.data()) };
        let mut scratch = Scratch::new();
        let values = scratch.room(self.info, count);
        // SAFETY: `write` has made `count` values, and the caller may write as many rows.
        write(values).map(|()| unsafe { (by.store)(values, self.data(), 0..count) })
    }

    /// Writes a default into each of `rows`, which hold no values.
    ///
    /// # Safety
    /// `of` must be the column's type. See also the module.
    #[inline]
    pub(super) unsafe fn write_defaults(&self, rows: Range<usize>, of: &Required) {
        // SAFETY: the caller passes rows of this type that it may write, and `room` gives memory
        // for as many values.
        unsafe {
            let Some(by) = self.transposer() else {
                return of.write_defaults(self.at(rows.start), rows.len());
            };
            let mut scratch = Scratch::new();
            let values = scratch.room(self.info, rows.len());
            of.write_defaults(values, rows.len());
            (by.store)(values, self.data(), rows);
        }
    }

    /// Replaces each entity reference in the values of `rows`.
    ///
    /// # Safety
    /// The caller must be allowed to write the rows. See also the module.
    pub(crate) unsafe fn map_entities(&self, rows: Range<usize>, map: &mut EntityMapper<'_>) {
        let mut scratch = Scratch::new();
        // SAFETY: `array` gives the values of the rows, which the caller may read and write.
        unsafe {
            let values = self.array(rows.clone(), &mut scratch);
            self.info.values.map_entities(values, rows.len(), map);
            self.transposer().iter().for_each(|by| (by.store)(values, self.data(), rows.clone()));
        }
    }

    /// Writes a clone of the value of `row`. Panics if the type cannot be cloned.
    ///
    /// # Safety
    /// `to` must have room for a value. See also the module.
    pub(crate) unsafe fn clone_row(&self, row: usize, to: *mut u8) {
        // SAFETY: the caller may read the row, and passes room for its clone.
        unsafe { self.lend(row..row + 1, |value| self.info.values.clone(value, to)) }
    }

    /// The values of `rows`, in place or gathered into `scratch`.
    ///
    /// # Safety
    /// See the module.
    unsafe fn array(&self, rows: Range<usize>, scratch: &mut Scratch) -> *mut u8 {
        let Some(by) = self.transposer() else { return self.at(rows.start) };
        let values = scratch.room(self.info, rows.len());
        // SAFETY: the caller may read the rows, and `room` gave memory for their values.
        unsafe { (by.load)(self.data(), rows, values) };
        values
    }
}

/// Memory for a copy of some values. A few fit on the stack.
#[repr(C, align(16))]
struct Scratch {
    inline: MaybeUninit<[u8; 256]>,
    heap: Option<Block>,
}

impl Scratch {
    #[inline(always)]
    fn new() -> Self {
        Self { inline: MaybeUninit::uninit(), heap: None }
    }

    fn room(&mut self, info: &Info, count: usize) -> *mut u8 {
        let fits = info.layout.size() * count <= size_of_val(&self.inline);
        if fits && info.layout.align() <= align_of::<Self>() {
            return self.inline.as_mut_ptr().cast();
        }
        self.heap.insert(Block::new(info.layout, count)).data().as_ptr()
    }
}

/// Where one entity has its `T`.
///
/// For each unsafe method, the column must still be there, and the caller must have the access to
/// the row that the method needs.
pub(crate) struct ValuePtr<T> {
    column: *mut T,
    index: usize,
}

#[expect(unsafe_code, reason = "reads and writes raw columns")]
impl<T: Component> ValuePtr<T> {
    /// `column` is where a chunk's column of `T` starts.
    #[inline(always)]
    pub(super) fn new(column: *mut u8, row: usize) -> Self {
        Self { column: column.cast(), index: if const { is_per_row::<T>() } { row } else { 0 } }
    }

    /// The value's address. Panics if the type is split, which callers rule out when they are
    /// compiled.
    #[inline(always)]
    pub fn as_ptr(&self) -> *mut T {
        assert!(const { !is_split::<T>() }, "a value of a split component has no address");
        self.column.wrapping_add(self.index)
    }

    /// # Safety
    /// The row must hold a value, which nothing writes for `'a`. See also the type.
    #[inline(always)]
    pub unsafe fn as_ref<'a>(&self) -> &'a T {
        // SAFETY: the caller may read the value for `'a`. The hint spares an `Option` of the
        // reference a test.
        unsafe {
            hint::assert_unchecked(!self.as_ptr().is_null());
            &*self.as_ptr()
        }
    }

    /// # Safety
    /// The row must hold a value. See also the type.
    #[inline(always)]
    pub unsafe fn read(&self) -> T
    where
        T: Copy,
    {
        // SAFETY: the caller may read the row, which holds a value.
        unsafe { T::Kind::read(self.column, self.index) }
    }

    /// Stores a value, and then drops the old one.
    ///
    /// # Safety
    /// The row must hold a value. See also the type.
    #[inline(always)]
    pub unsafe fn set(&self, value: T) {
        // SAFETY: the caller may read and write the row, whose old value is moved out first.
        unsafe {
            let old = T::Kind::read(self.column, self.index);
            T::Kind::write(self.column, self.index, value);
            drop(old);
        }
    }

    /// Moves a value into a row that holds none.
    ///
    /// # Safety
    /// `value` must be valid, and the caller must not use or drop it afterwards. The column must
    /// have memory for the row. See also the type.
    #[inline(always)]
    pub(super) unsafe fn init(&self, value: *const T) {
        // SAFETY: the caller gives up the value, and may write the row. The second arm keeps a
        // large value off the stack.
        unsafe {
            if const { is_split::<T>() } {
                T::Kind::write(self.column, self.index, value.read());
            } else {
                copy_in_words(value, self.column.add(self.index));
            }
        }
    }
}
