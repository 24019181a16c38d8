//! Views of a whole container.

use std::ops::Range;
use std::sync::Arc;

use super::store::{Container, Owned, Store};
use crate::arg::{ArgState, JobArg, ParallelArg};
use crate::fence::{Fence, Mode};

/// A job argument that reads all of the container `C`. Its item is `&C::Read`.
#[must_use = "a view does nothing until a job takes it"]
pub struct ReadView<'a, C: Container>(pub(super) &'a Owned<C>);

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the store's fence for reading, its items only read the store, and it borrows
// the store's owner.
unsafe impl<C: Container> JobArg for ReadView<'_, C> {
    type State = Reading<C>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        visit(&self.0.store().fence, Mode::Read);
    }

    fn state(&mut self) -> Reading<C> {
        Reading(Arc::clone(self.0.store()))
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items only read.
unsafe impl<C: Container> ParallelArg for ReadView<'_, C> {}

pub struct Reading<C: Container>(Arc<Store<C>>);

#[expect(unsafe_code, reason = "lends a container's data to the job that holds its fence")]
impl<C: Container> ArgState for Reading<C> {
    type Part = *const C::Read;
    type Item<'a> = &'a C::Read;

    const KEYED: bool = false;

    #[inline(always)]
    unsafe fn open(&self, _: usize, _: Range<usize>) -> Self::Part {
        // SAFETY: the job holds the fence to read.
        C::for_reader(unsafe { &*self.0.data() })
    }

    #[inline(always)]
    unsafe fn item(part: &mut Self::Part, _: usize) -> &C::Read {
        // SAFETY: the state keeps the store alive, and the job holds the fence to read.
        unsafe { &**part }
    }
}

/// An argument of a serial job that may change all of the container `C`. Its item is
/// `&mut C::Write`.
#[must_use = "a view does nothing until a job takes it"]
pub struct WriteView<'a, C: Container>(pub(super) &'a mut Owned<C>);

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the store's fence for writing, reaches only the store, and borrows the
// store's owner exclusively.
unsafe impl<C: Container> JobArg for WriteView<'_, C> {
    type State = Writing<C>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        visit(&self.0.store().fence, Mode::Write);
    }

    fn state(&mut self) -> Writing<C> {
        Writing(Arc::clone(self.0.store()))
    }
}

pub struct Writing<C: Container>(Arc<Store<C>>);

#[expect(unsafe_code, reason = "lends a container's data to the job that holds its fence")]
impl<C: Container> ArgState for Writing<C> {
    type Part = *mut C::Write;
    type Item<'a> = &'a mut C::Write;

    const KEYED: bool = false;

    #[inline(always)]
    unsafe fn open(&self, _: usize, _: Range<usize>) -> Self::Part {
        // SAFETY: the job holds the fence to write. The view is not parallel, so no other part is
        // open.
        C::for_writer(unsafe { &mut *self.0.data() })
    }

    #[inline(always)]
    unsafe fn item(part: &mut Self::Part, _: usize) -> &mut C::Write {
        // SAFETY: the job holds the fence for writing, and has one part open at a time. The item
        // borrows that part, so there is one item at a time.
        unsafe { &mut **part }
    }
}
