//! Views that give each index of a job its own element of an array or a list.

use std::any::type_name;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use dotwork_math::kernel::Outputs;

use super::store::{Container, Owned, Store};
use crate::arg::{ArgState, JobArg, ParallelArg};
use crate::fence::{Fence, Mode};

/// A job argument that reads the element at the job's index. Its item is `&T`.
#[must_use = "a view does nothing until a job takes it"]
pub struct EachView<'a, C: Container>(pub(super) &'a Owned<C>);

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the store's fence for reading, its items only read the store, and it borrows
// the store's owner.
unsafe impl<T: Send + 'static, C: Container<Data = Vec<T>>> JobArg for EachView<'_, C> {
    type State = ReadingEach<C>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        visit(&self.0.store().fence, Mode::Read);
    }

    fn state(&mut self) -> Self::State {
        ReadingEach(Arc::clone(self.0.store()))
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items only read.
unsafe impl<T: Send + 'static, C: Container<Data = Vec<T>>> ParallelArg for EachView<'_, C> {}

pub struct ReadingEach<C: Container>(Arc<Store<C>>);

#[expect(unsafe_code, reason = "lends disjoint elements to the parts of a job")]
impl<T: Send + 'static, C: Container<Data = Vec<T>>> ArgState for ReadingEach<C> {
    type Part = *const T;
    type Item<'a> = &'a T;

    const INDEXED: bool = true;
    const WIDEST: usize = size_of::<T>();
    const KEYED: bool = false;

    unsafe fn longest(&self) -> usize {
        // SAFETY: the caller of `longest` ensures that nothing is writing the store.
        unsafe { (*self.0.data()).len() }
    }

    unsafe fn begin(&mut self, _: usize, len: usize) {
        // SAFETY: the job holds the store's fence, so nothing is writing the store.
        check_length::<C>("each", unsafe { self.longest() }, len);
    }

    #[inline(always)]
    unsafe fn open(&self, _: usize, indices: Range<usize>) -> *const T {
        // SAFETY: the job holds the fence to read, and `begin` saw that the indices are in bounds.
        unsafe { (*self.0.data()).as_ptr().add(indices.start) }
    }

    #[inline(always)]
    unsafe fn item(first: &mut *const T, offset: usize) -> &T {
        // SAFETY: the job keeps `offset` within the part, which `begin` found to be in bounds, and
        // holds the fence for reading.
        unsafe { &*first.add(offset) }
    }
}

/// A job argument that may change the element at the job's index. Its item is `&mut T`.
#[must_use = "a view does nothing until a job takes it"]
pub struct EachMutView<'a, C: Container>(pub(super) &'a mut Owned<C>);

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the store's fence for writing, reaches only the store, and borrows the
// store's owner exclusively.
unsafe impl<T: Send + 'static, C: Container<Data = Vec<T>>> JobArg for EachMutView<'_, C> {
    type State = WritingEach<T, C>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        visit(&self.0.store().fence, Mode::Write);
    }

    fn state(&mut self) -> Self::State {
        WritingEach { store: Arc::clone(self.0.store()), elements: ptr::null_mut() }
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: parts have disjoint indices, and an item reaches only the element at its index.
unsafe impl<T: Send + 'static, C: Container<Data = Vec<T>>> ParallelArg for EachMutView<'_, C> {}

pub struct WritingEach<T, C: Container> {
    store: Arc<Store<C>>,
    /// Set by `begin`, since parts cannot each borrow the vector mutably to ask for it.
    elements: *mut T,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: the pointer is into the store, whose data `Container` requires to be `Send` and `Sync`.
unsafe impl<T, C: Container<Data = Vec<T>>> Send for WritingEach<T, C> {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: the data is `Send` and `Sync`, and parts use the pointer for disjoint elements.
unsafe impl<T, C: Container<Data = Vec<T>>> Sync for WritingEach<T, C> {}

#[expect(unsafe_code, reason = "lends disjoint elements to the parts of a job")]
impl<T: Send + 'static, C: Container<Data = Vec<T>>> ArgState for WritingEach<T, C> {
    /// The part's first element, and how many it has.
    type Part = (*mut T, usize);
    type Item<'a> = &'a mut T;

    const INDEXED: bool = true;
    const WIDEST: usize = size_of::<T>();
    const KEYED: bool = false;

    unsafe fn longest(&self) -> usize {
        // SAFETY: the caller of `longest` ensures that nothing is writing the store.
        unsafe { (*self.store.data()).len() }
    }

    unsafe fn begin(&mut self, _: usize, len: usize) {
        // SAFETY: the job holds the fence to write, and no part is open.
        let elements = unsafe { &mut *self.store.data() };
        check_length::<C>("each_mut", elements.len(), len);
        self.elements = elements.as_mut_ptr();
    }

    #[inline(always)]
    unsafe fn open(&self, _: usize, indices: Range<usize>) -> Self::Part {
        // SAFETY: `begin` saw that the indices are in bounds.
        (unsafe { self.elements.add(indices.start) }, indices.len())
    }

    #[inline(always)]
    fn written((first, len): &mut Self::Part, outputs: &mut Outputs) {
        outputs.register(first, *len);
    }

    #[inline(always)]
    unsafe fn item((first, _): &mut Self::Part, offset: usize) -> &mut T {
        // SAFETY: the caller keeps `offset` within the part, whose elements no other part has. The
        // item borrows the part, so there is one at a time.
        unsafe { &mut *first.add(offset) }
    }
}

fn check_length<C>(view: &str, elements: usize, indices: usize) {
    assert!(
        indices <= elements,
        "a job over {indices} indices took `{view}()` of a `{}` with only {elements} elements\n\
         help: give the container an element for every index, or run fewer indices",
        type_name::<C>().replace("dotwork_jobs::container::kinds::", "")
    );
}
