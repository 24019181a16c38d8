//! Moving bundles into rows, with code that knows their types.

use std::mem::ManuallyDrop;

use super::ValuePtr;
use super::chunk::Column;
use crate::bundle::{Bundle, Part, PartVisitor};
use crate::component::Component;

/// Where each part of a bundle goes.
#[expect(unsafe_code, reason = "declares what its callers must guarantee")]
pub(super) trait Columns {
    /// Where the column of the part with this index starts.
    ///
    /// # Safety
    /// The bundle must have such a part.
    unsafe fn start(&self, part: usize) -> *mut u8;
}

/// A chunk of the archetype that an entity gets when it is spawned from the bundle with these `parts`.
pub(super) struct InChunk<'a> {
    pub columns: &'a [Column],
    pub parts: &'a [Part],
}

#[expect(unsafe_code, reason = "indexes without checks")]
impl Columns for InChunk<'_> {
    #[inline(always)]
    unsafe fn start(&self, part: usize) -> *mut u8 {
        // SAFETY: the caller passes a part of the bundle, whose `column` is an index into the types
        // of the chunk's archetype.
        unsafe { self.columns.get_unchecked(self.parts.get_unchecked(part).column).data() }
    }
}

/// The same for many rows. The compiler can keep the first few columns in registers.
pub(super) struct Cached<'a> {
    first_few: [*mut u8; 12],
    all: InChunk<'a>,
}

impl<'a> Cached<'a> {
    pub fn new(all: InChunk<'a>) -> Self {
        let start = |part: &Part| all.columns[part.column].data();
        let first_few = std::array::from_fn(|at| all.parts.get(at).map(start).unwrap_or_default());
        Self { first_few, all }
    }
}

#[expect(unsafe_code, reason = "indexes without checks")]
impl Columns for Cached<'_> {
    #[inline(always)]
    unsafe fn start(&self, part: usize) -> *mut u8 {
        match self.first_few.get(part) {
            Some(&start) => start,
            // SAFETY: the caller passes a part of the bundle.
            None => unsafe { self.all.start(part) },
        }
    }
}

/// Writes bundles into the rows from `next` up to `end`. It is a function of its own, and owns the
/// iterator, so that the compiler knows that the stores change neither that nor the columns.
///
/// # Safety
/// `columns` must meet the requirements of `write_row` for each of those rows.
#[inline(never)]
#[expect(unsafe_code, reason = "writes values into raw columns")]
pub(super) unsafe fn fill<B: Bundle, I: Iterator<Item = B>>(
    columns: &Cached,
    mut bundles: I,
    end: usize,
    next: &mut usize,
) -> I {
    /// A local copy of `next`, which can stay in a register.
    struct Next<'a>(usize, &'a mut usize);
    impl Drop for Next<'_> {
        #[inline(always)]
        fn drop(&mut self) {
            *self.1 = self.0;
        }
    }
    let mut next = Next(*next, next);
    while next.0 < end {
        let Some(bundle) = bundles.next() else { break };
        // SAFETY: the caller of `fill` gave columns with memory for the rows before `end`.
        unsafe { write_row(columns, next.0, bundle) };
        next.0 += 1;
    }
    bundles
}

/// Moves a bundle into a row.
///
/// # Safety
/// Each type of `B` must have a value per entity, and its column must have memory at `row`.
#[inline(always)]
#[expect(unsafe_code, reason = "writes values into raw columns")]
pub(super) unsafe fn write_row<B: Bundle>(columns: &impl Columns, row: usize, bundle: B) {
    struct Writer<'a, C> {
        columns: &'a C,
        row: usize,
        bundle: *const u8,
        part: usize,
    }
    impl<C: Columns> PartVisitor for Writer<'_, C> {
        #[inline(always)]
        fn part<T: Component>(&mut self, offset: usize) {
            // SAFETY: `write_row` gives up the bundle, which has a `T` at this offset. Its caller
            // guarantees that the part has a column, with memory for the row.
            unsafe {
                let place = ValuePtr::<T>::new(self.columns.start(self.part), self.row);
                place.init(self.bundle.add(offset).cast());
            }
            self.part += 1;
        }
    }
    let bundle = ManuallyDrop::new(bundle);
    B::visit_parts(0, &mut Writer { columns, row, bundle: (&raw const *bundle).cast(), part: 0 });
}
