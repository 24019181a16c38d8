//! Reducing in a parallel job: an accumulator per part, combined in part order.

use std::mem::{self, ManuallyDrop};
use std::ops::Range;
use std::sync::Arc;

use super::JobCell;
use super::store::{Owned, Slots, Store};
use crate::arg::{ArgState, JobArg, ParallelArg};
use crate::fence::{Fence, Mode};

/// A job argument that reduces to one value in a [`JobCell`]. Its item is `&mut T`, an accumulator.
#[must_use = "a view does nothing until a job takes it"]
pub struct ReduceView<'a, T: Send + Sync + 'static> {
    pub(super) cell: &'a mut Owned<JobCell<T>>,
    pub(super) identity: T,
    pub(super) combine: fn(T, T) -> T,
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the store's fence for writing, reaches only the store, and borrows the
// store's owner exclusively.
unsafe impl<T: Clone + Send + Sync + 'static> JobArg for ReduceView<'_, T> {
    type State = Reducing<T>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        visit(&self.cell.store().fence, Mode::Write);
    }

    fn state(&mut self) -> Reducing<T> {
        Reducing {
            store: Arc::clone(self.cell.store()),
            identity: self.identity.clone(),
            combine: self.combine,
            partials: Slots::default(),
        }
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: each part has an accumulator of its own.
unsafe impl<T: Clone + Send + Sync + 'static> ParallelArg for ReduceView<'_, T> {}

pub struct Reducing<T: Send + Sync + 'static> {
    store: Arc<Store<JobCell<T>>>,
    identity: T,
    combine: fn(T, T) -> T,
    partials: Slots<Option<T>>,
}

/// The accumulator of an open part. It is held by value, so that it can stay in a register.
pub struct Accumulator<T> {
    value: ManuallyDrop<T>,
    slot: *mut Option<T>,
}

#[expect(unsafe_code, reason = "lends each part of a job its own accumulator")]
impl<T> Drop for Accumulator<T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the value is not used again. The slot is this part's alone and still empty, and
        // the state outlives its parts.
        unsafe { self.slot.write(Some(ManuallyDrop::take(&mut self.value))) }
    }
}

#[expect(unsafe_code, reason = "lends each part of a job its own accumulator")]
impl<T: Clone + Send + Sync + 'static> ArgState for Reducing<T> {
    type Part = Accumulator<T>;
    type Item<'a> = &'a mut T;

    unsafe fn begin(&mut self, parts: usize, _: usize) {
        self.partials.grow_to(parts);
    }

    #[inline]
    unsafe fn open(&self, part: usize, _: Range<usize>) -> Accumulator<T> {
        let slot = self.partials.slot(part);
        Accumulator { value: ManuallyDrop::new(self.identity.clone()), slot }
    }

    #[inline(always)]
    unsafe fn item(part: &mut Accumulator<T>, _: usize) -> &mut T {
        &mut part.value
    }

    unsafe fn finish(&mut self) {
        let mut partials = mem::take(&mut self.partials);
        let total = partials.iter_mut().filter_map(Option::take).reduce(self.combine);
        let total = total.unwrap_or_else(|| self.identity.clone());
        // SAFETY: the job holds the fence to write, and no part is open.
        unsafe { *self.store.data() = total };
    }
}
