//! Appending from a parallel job: a buffer per part, merged in part order.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::store::{Collection, Owned, Slots, Store};
use crate::arg::{ArgState, JobArg, ParallelArg};
use crate::fence::{Fence, Mode};
use crate::sync::unpoisoned;

/// Takes what a job adds to a container.
///
/// When the job ends, the container has received it all in the order of the job's indices, as if
/// one thread had run them.
#[derive(Debug)]
pub struct Appender<T>(Vec<T>);

impl<T> Appender<T> {
    /// Adds `value` at the end.
    #[inline]
    pub fn push(&mut self, value: T) {
        self.0.push(value);
    }
}

impl<K, V> Appender<(K, V)> {
    /// Adds an entry to a map. In a [`JobMap`](crate::JobMap), the last value for a key wins.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) {
        self.0.push((key, value));
    }
}

impl<T> Extend<T> for Appender<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        self.0.extend(values);
    }
}

/// A job argument that adds to the container `C` and cannot read it. Its item is
/// `&mut` [`Appender`].
#[must_use = "a view does nothing until a job takes it"]
pub struct AppendView<'a, C: Collection>(pub(super) &'a mut Owned<C>);

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the store's fence for writing, reaches only the store, and borrows the
// store's owner exclusively.
unsafe impl<C: Collection> JobArg for AppendView<'_, C> {
    type State = Appending<C>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        visit(&self.0.store().fence, Mode::Write);
    }

    fn state(&mut self) -> Appending<C> {
        Appending { store: Arc::clone(self.0.store()), buffers: Slots::default() }
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: each part has a buffer of its own.
unsafe impl<C: Collection> ParallelArg for AppendView<'_, C> {}

pub struct Appending<C: Collection> {
    store: Arc<Store<C>>,
    buffers: Slots<Vec<C::Entry>>,
}

/// The buffer of an open part. It is moved out of its slot while it fills, because neighbouring
/// slots share a cache line.
pub struct OpenBuffer<T> {
    appender: Appender<T>,
    slot: *mut Vec<T>,
}

#[expect(unsafe_code, reason = "lends each part of a job its own buffer")]
impl<T> Drop for OpenBuffer<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: no other part has this slot, and the job drops its parts before their state.
        mem::swap(unsafe { &mut *self.slot }, &mut self.appender.0);
    }
}

#[expect(unsafe_code, reason = "lends each part of a job its own buffer")]
impl<C: Collection> ArgState for Appending<C> {
    type Part = OpenBuffer<C::Entry>;
    type Item<'a> = &'a mut Appender<C::Entry>;

    unsafe fn begin(&mut self, parts: usize, _: usize) {
        self.buffers = mem::take(&mut *unpoisoned(self.store.buffers.lock()));
        self.buffers.grow_to(parts);
    }

    #[inline]
    unsafe fn open(&self, part: usize, _: Range<usize>) -> Self::Part {
        let slot = self.buffers.slot(part);
        // SAFETY: the job opens each part once, so nothing else reaches its slot.
        OpenBuffer { appender: Appender(mem::take(unsafe { &mut *slot })), slot }
    }

    #[inline(always)]
    unsafe fn item(part: &mut Self::Part, _: usize) -> &mut Appender<C::Entry> {
        &mut part.appender
    }

    unsafe fn finish(&mut self) {
        // If a key's `Hash` panics below, the buffers are dropped, so none is kept half full.
        let mut buffers = mem::take(&mut self.buffers);
        // SAFETY: the job holds the fence to write, and no part is open.
        let data = unsafe { &mut *self.store.data() };
        C::append(data, &mut buffers);
        *unpoisoned(self.store.buffers.lock()) = buffers;
    }
}
