//! The data behind a container, and its owner's access to it.
//!
//! Invariant: the data is reached only by a job that holds the fence, or through the one [`Owned`]
//! after a wait on the fence. A view borrows that `Owned`, exclusively if it writes, so no job that
//! conflicts with a live reference can be scheduled.

use std::cell::UnsafeCell;
use std::sync::{Arc, Mutex};

use crate::fence::{Fence, Mode};

/// Any container of this crate: something that jobs can read and write.
pub trait Container: Sized + Send + Sync + 'static + Contents {
    /// What a reader sees.
    type Read: ?Sized;
    /// What a writer sees.
    type Write: ?Sized;
}

/// A container that can grow and be emptied: all but [`JobCell`](crate::JobCell).
pub trait Collection: Container<Data: Default> + Refill {}

/// What a [`Container`] stores. Other crates cannot name this, so they cannot add containers.
pub trait Contents {
    type Data: Send + Sync + 'static;
    /// What an appender takes.
    type Entry: Send + 'static;

    fn for_reader(data: &Self::Data) -> &Self::Read
    where
        Self: Container;

    fn for_writer(data: &mut Self::Data) -> &mut Self::Write
    where
        Self: Container;

    fn from_owned(owned: Owned<Self>) -> Self
    where
        Self: Container;
}

/// How the data of a [`Collection`] is emptied and filled.
pub trait Refill: Contents {
    fn clear(data: &mut Self::Data);
    /// Moves the entries of an appender's buffers to the end.
    fn append(data: &mut Self::Data, buffers: &mut Slots<Vec<Self::Entry>>);
}

pub struct Store<C: Container> {
    pub(super) fence: Fence,
    data: UnsafeCell<C::Data>,
    /// The buffers of the last appender, kept for the next.
    pub(super) buffers: Mutex<Slots<Vec<C::Entry>>>,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: the data is `Send` and `Sync`, and the fence keeps a writer apart from everyone else.
unsafe impl<C: Container> Sync for Store<C> {}

impl<C: Container> Store<C> {
    /// The caller may read or write through this only while it holds the fence in that mode.
    pub(super) fn data(&self) -> *mut C::Data {
        self.data.get()
    }
}

/// The one handle to a store through which jobs are scheduled.
pub struct Owned<C: Container>(Arc<Store<C>>);

impl<C: Container> Owned<C> {
    pub(super) fn new(data: C::Data) -> Self {
        let data = UnsafeCell::new(data);
        Self(Arc::new(Store { fence: Fence::default(), data, buffers: Mutex::default() }))
    }

    /// Becomes the owner of a store that nothing else refers to.
    pub(super) fn adopt(mut store: Arc<Store<C>>) -> Self {
        Arc::get_mut(&mut store).expect("a store has one owner").fence.forget();
        Self(store)
    }

    pub(super) fn store(&self) -> &Arc<Store<C>> {
        &self.0
    }

    #[inline]
    #[expect(unsafe_code, reason = "shares data whose users are ordered by a fence")]
    pub(super) fn get(&self) -> &C::Data {
        self.0.fence.wait(Mode::Read);
        // SAFETY: the last writer has ended, and another would need `&mut self`.
        unsafe { &*self.0.data() }
    }

    #[inline]
    #[expect(unsafe_code, reason = "shares data whose users are ordered by a fence")]
    pub(super) fn get_mut(&mut self) -> &mut C::Data {
        self.0.fence.wait(Mode::Write);
        // SAFETY: every job has ended, and another would need to borrow `self`.
        unsafe { &mut *self.0.data() }
    }
}

/// A value for each part of a job, which that part alone may change.
pub struct Slots<T>(Vec<UnsafeCell<T>>);

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: a shared `Slots` gives out only raw pointers, and each is used by one part at a time.
unsafe impl<T: Send> Sync for Slots<T> {}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Default> Slots<T> {
    pub(super) fn grow_to(&mut self, parts: usize) {
        self.0.resize_with(parts.max(self.0.len()), UnsafeCell::default);
    }

    pub(super) fn slot(&self, part: usize) -> *mut T {
        self.0[part].get()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(UnsafeCell::get_mut)
    }
}
