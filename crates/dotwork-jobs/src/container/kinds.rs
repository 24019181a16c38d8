//! The six containers.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::fmt;
use std::hash::Hash;

use super::store::{Collection, Container, Contents, Owned, Refill, Slots};
use super::{AppendView, EachMutView, EachView, ReadView, ReduceView, WriteView};
use super::{MultiMap, OrderedMap};
use crate::fence::Mode;
use crate::handle::JobHandle;
use crate::pool::Pool;

/// Defines a container with what all of them have.
macro_rules! container {
    (
        $(#[$doc:meta])*
        $Name:ident<$($T:ident $(: $A:ident + $B:ident)?),+>
        holds $Data:ty, of $Entry:ty, read as $Read:ty, written as $Write:ty
    ) => {
        $(#[$doc])*
        ///
        /// Jobs that use it are ordered automatically. Dropping it never waits: its jobs keep the
        /// contents alive. It is `Clone` and `Describe` if its elements are, so snapshots, saves and
        /// the state hash can hold it.
        pub struct $Name<$($T: $($A + $B +)? Send + Sync + 'static),+>(pub(super) Owned<Self>);

        impl<$($T: $($A + $B +)? Send + Sync + 'static),+> $Name<$($T),+> {
            /// Completes the job that last wrote the contents, and returns them.
            ///
            /// # Panics
            /// As [`JobHandle::complete`] does.
            #[inline]
            pub fn get(&self) -> &$Read {
                self.0.get()
            }

            /// Completes every job that uses the contents, and returns them to change.
            ///
            /// # Panics
            /// As [`JobHandle::complete`] does.
            #[inline]
            pub fn get_mut(&mut self) -> &mut $Write {
                self.0.get_mut()
            }

            /// Whether [`get`](Self::get) would return at once.
            pub fn is_ready(&self) -> bool {
                self.0.store().fence.is_ready(Mode::Read)
            }

            /// A view that lets a job read all of the contents.
            pub fn read(&self) -> ReadView<'_, Self> {
                ReadView(&self.0)
            }

            /// A view that lets a serial job read and change all of the contents.
            pub fn write(&mut self) -> WriteView<'_, Self> {
                WriteView(&mut self.0)
            }
        }

        impl<$($T: $($A + $B +)? Send + Sync + 'static),+> Container for $Name<$($T),+> {
            type Read = $Read;
            type Write = $Write;
        }

        impl<$($T: $($A + $B +)? Send + Sync + 'static),+> Contents for $Name<$($T),+> {
            type Data = $Data;
            type Entry = $Entry;

            #[inline(always)]
            fn for_reader(data: &Self::Data) -> &<Self as Container>::Read {
                data
            }

            #[inline(always)]
            fn for_writer(data: &mut Self::Data) -> &mut <Self as Container>::Write {
                data
            }

            fn from_owned(owned: Owned<Self>) -> Self {
                Self(owned)
            }
        }

        impl<$($T: $($A + $B +)? Send + Sync + 'static),+> From<$Data> for $Name<$($T),+> {
            fn from(contents: $Data) -> Self {
                Self(Owned::new(contents))
            }
        }

        /// Completes the job that last wrote the contents, and copies them. The copy shares nothing
        /// with the original.
        impl<$($T: $($A + $B +)? Clone + Send + Sync + 'static),+> Clone for $Name<$($T),+> {
            fn clone(&self) -> Self {
                Self::from(self.0.get().clone())
            }

            fn clone_from(&mut self, source: &Self) {
                self.0.get_mut().clone_from(source.0.get());
            }
        }

        /// Shows the contents if that needs no wait.
        impl<$($T: $($A + $B +)? Send + Sync + 'static),+> fmt::Debug for $Name<$($T),+>
        where
            $($T: fmt::Debug),+
        {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut tuple = f.debug_tuple(stringify!($Name));
                if self.is_ready() {
                    tuple.field(&self.get()).finish()
                } else {
                    tuple.finish_non_exhaustive()
                }
            }
        }
    };
}

fn append_each<T>(data: &mut impl Extend<T>, buffers: &mut Slots<Vec<T>>) {
    buffers.iter_mut().for_each(|buffer| data.extend(buffer.drain(..)));
}

macro_rules! collection {
    ($Name:ident<$($T:ident $(: $A:ident + $B:ident)?),+> of $Entry:ty, $append:path) => {
        impl<$($T: $($A + $B +)? Send + Sync + 'static),+> Collection for $Name<$($T),+> {}

        impl<$($T: $($A + $B +)? Send + Sync + 'static),+> Refill for $Name<$($T),+> {
            fn clear(data: &mut Self::Data) {
                data.clear();
            }

            fn append(data: &mut Self::Data, buffers: &mut Slots<Vec<$Entry>>) {
                $append(data, buffers);
            }
        }

        impl<$($T: $($A + $B +)? Send + Sync + 'static),+> Default for $Name<$($T),+> {
            fn default() -> Self {
                Self(Owned::new(Default::default()))
            }
        }

        impl<$($T: $($A + $B +)? Send + Sync + 'static),+> FromIterator<$Entry> for $Name<$($T),+> {
            fn from_iter<I: IntoIterator<Item = $Entry>>(entries: I) -> Self {
                let mut container = Self::default();
                container.0.get_mut().extend(entries);
                container
            }
        }
    };
}

macro_rules! growable {
    ($Name:ident<$($T:ident $(: $A:ident + $B:ident)?),+> of $Entry:ty, $append:path) => {
        collection!($Name<$($T $(: $A + $B)?),+> of $Entry, $append);

        impl<$($T: $($A + $B +)? Send + Sync + 'static),+> $Name<$($T),+> {
            /// Makes an empty one.
            pub fn new() -> Self {
                Self::default()
            }

            /// A view that lets any job add to the contents, in an order that never depends on
            /// the number of threads.
            pub fn appender(&mut self) -> AppendView<'_, Self> {
                AppendView(&mut self.0)
            }
        }
    };
}

macro_rules! sequence {
    ($Name:ident) => {
        impl<T: Send + Sync + 'static> $Name<T> {
            /// A view that gives each index of a job its element to read.
            pub fn each(&self) -> EachView<'_, Self> {
                EachView(&self.0)
            }

            /// A view that gives each index of a job its element to change.
            pub fn each_mut(&mut self) -> EachMutView<'_, Self> {
                EachMutView(&mut self.0)
            }

            /// Schedules a job that sorts the elements with [`Pool::sort_by`].
            pub fn schedule_sort_by(
                &mut self,
                pool: &Pool,
                compare: impl Fn(&T, &T) -> Ordering + Send + Sync + 'static,
            ) -> JobHandle {
                let (job, pool) = (pool.job().label("sort").with(self.write()), pool.clone());
                job.schedule(move |elements| pool.sort_by(elements, compare))
            }
        }
    };
}

container! {
    /// A fixed number of elements that jobs share.
    JobArray<T> holds Vec<T>, of T, read as [T], written as [T]
}
collection!(JobArray<T> of T, append_each);
sequence!(JobArray);

impl<T: Clone + Send + Sync + 'static> JobArray<T> {
    /// Makes an array of `len` copies of `value`.
    pub fn filled(len: usize, value: T) -> Self {
        Self::from(vec![value; len])
    }

    pub(super) fn resize(&mut self, len: usize, value: T) {
        self.0.get_mut().resize(len, value);
    }
}

container! {
    /// A growable list that jobs share.
    JobList<T> holds Vec<T>, of T, read as [T], written as Vec<T>
}
growable!(JobList<T> of T, append_each);
sequence!(JobList);

container! {
    /// A first-in, first-out queue that jobs share. Any job can add to it; a serial job can take.
    JobQueue<T> holds VecDeque<T>, of T, read as VecDeque<T>, written as VecDeque<T>
}
growable!(JobQueue<T> of T, append_each);

container! {
    /// A hash map that jobs share. It iterates in the order of insertion.
    JobMap<K: Hash + Eq, V>
    holds OrderedMap<K, V>, of (K, V), read as OrderedMap<K, V>, written as OrderedMap<K, V>
}
growable!(JobMap<K: Hash + Eq, V> of (K, V), append_each);

container! {
    /// A hash map with many values for a key that jobs share. It iterates in the order of insertion.
    JobMultiMap<K: Hash + Eq, V>
    holds MultiMap<K, V>, of (K, V), read as MultiMap<K, V>, written as MultiMap<K, V>
}
growable!(JobMultiMap<K: Hash + Eq, V> of (K, V), MultiMap::append);

container! {
    /// One value of any type that jobs share.
    JobCell<T> holds T, of (), read as T, written as T
}

impl<T: Send + Sync + 'static> JobCell<T> {
    /// Makes a cell that holds `value`.
    pub fn new(value: T) -> Self {
        Self(Owned::new(value))
    }

    /// A view that lets any job reduce its indices to one value, which replaces the cell's.
    ///
    /// Each batch of indices accumulates into its own copy of `identity`, and `combine` then joins
    /// them from first to last. So even a sum of floats has the same bits on any number of threads,
    /// though it does depend on the size of a batch.
    pub fn reduce(&mut self, identity: T, combine: fn(T, T) -> T) -> ReduceView<'_, T>
    where
        T: Clone,
    {
        ReduceView { cell: &mut self.0, identity, combine }
    }
}

impl<T: Default + Send + Sync + 'static> Default for JobCell<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}
