//! A version for each row of a chunk, and finding the rows whose version is newer than a given one.
//!
//! The rows that were marked last share one version and are listed in a mask: the *batch*. A loop
//! marks all of its rows with a few stores, and a reader that has seen all earlier versions needs
//! only that mask. When a batch of another version begins, the rows that it lacks each keep the old
//! version as their own. A row's version is the newer of its own and, if it is in it, the batch's.
//!
//! Threads that write rows of one chunk at the same time leave the batch alone, and store to the rows'
//! own versions. So marking a row takes no atomic read-modify-write.
//!
//! Rows past the chunk's length have the version 0, and are not in the batch.

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::mask::{DisabledRows as AtomicRowMask, RowMask};
use super::own_versions::OwnVersions;

#[derive(Debug)]
pub(crate) struct RowVersions {
    batch: AtomicRowMask,
    batch_version: AtomicU64,
    /// An upper bound on the rows' own versions.
    newest: AtomicU64,
    /// How many rows there is to be room for.
    capacity: NonZero<usize>,
    /// It is made when a row first needs a version of its own, which may be never. Making it with the
    /// chunk would also spread the records that every lookup reads over many more pages of memory.
    own: OnceLock<OwnVersions>,
}

impl RowVersions {
    /// The first `len` rows have `version`. There is room for `capacity`, which must not be 0.
    pub fn uniform(version: u64, len: usize, capacity: usize) -> Self {
        let versions = Self {
            batch: AtomicRowMask::default(),
            batch_version: AtomicU64::new(version),
            newest: AtomicU64::new(0),
            capacity: NonZero::new(capacity).expect("a chunk has room for a row"),
            own: OnceLock::new(),
        };
        versions.batch.store(RowMask::first(len));
        versions
    }

    /// From the version of each row, of which there must be at least one.
    pub fn of(each: &[u64]) -> Self {
        let versions = Self::uniform(0, 0, each.len());
        each.iter().enumerate().for_each(|(row, &version)| versions.raise(row, version));
        versions
    }

    /// Leaves room for `capacity` rows, which must be no fewer than the chunk has, and not 0.
    pub fn resize(&mut self, capacity: usize) {
        self.capacity = NonZero::new(capacity).expect("a chunk has room for a row");
        self.own.get_mut().into_iter().for_each(|own| own.resize(capacity));
    }

    #[inline(always)]
    fn own(&self) -> &OwnVersions {
        self.own.get_or_init(|| OwnVersions::new(self.capacity.get()))
    }

    #[inline]
    pub fn get(&self, row: usize) -> u64 {
        let own = self.own.get().map_or(0, |own| own.get(row));
        if self.batch.get(row) { own.max(self.batch_version.load(Relaxed)) } else { own }
    }

    /// Gives a row the version `now`, than which none is newer. Other threads may mark rows with the
    /// same version meanwhile, in this same way.
    #[inline]
    pub fn mark_row_shared(&self, row: usize, now: u64) {
        self.own().set_newest(row, now);
        self.newest.store(now, Relaxed);
    }

    /// Like `mark_rows`, for one row.
    #[inline(always)]
    pub fn mark_row(&self, row: usize, now: u64) {
        if self.batch_version.load(Relaxed) != now {
            self.begin_batch(const { &RowMask::NONE }, now);
        }
        self.batch.set(row, true);
    }

    /// Gives rows the version `now`, than which none is newer. The caller must be the only writer of
    /// this chunk's versions.
    pub fn mark_rows(&self, rows: RowMask, now: u64) {
        match self.batch_version.load(Relaxed) == now {
            true => self.batch.store(self.batch.load().or(rows)),
            false => self.begin_batch(&rows, now),
        }
    }

    #[inline(never)]
    fn begin_batch(&self, rows: &RowMask, now: u64) {
        let (left, version) = (self.batch.load().minus(*rows), self.batch_version.load(Relaxed));
        self.batch.store(*rows);
        self.batch_version.store(now, Relaxed);
        if left.is_empty() {
            return;
        }
        let own = self.own();
        if self.newest.load(Relaxed) <= version {
            // No row's own version is newer, so none need be loaded.
            self.newest.store(version, Relaxed);
            left.for_each(true, |first, bit| own.set_newest(first + bit, version));
        } else {
            left.iter().for_each(|row| own.raise(row, version));
        }
    }

    /// Gives a row `version`, unless it has a newer one. The caller must be the only writer.
    #[inline]
    pub fn raise(&self, row: usize, version: u64) {
        if version == self.batch_version.load(Relaxed) {
            self.batch.set(row, true);
        } else {
            self.own().raise(row, version);
            self.newest.store(self.newest.load(Relaxed).max(version), Relaxed);
        }
    }

    /// Takes out the version of `row`, and moves that of the chunk's `last` row into its place.
    pub fn swap_remove(&self, row: usize, last: usize) -> u64 {
        let removed = self.get(row);
        self.own.get().inspect(|own| own.swap_remove(row, last));
        self.batch.set(row, self.batch.get(last));
        self.batch.set(last, false);
        removed
    }

    /// The rows whose version is newer than `since`. With `only`, it need be right for no other row.
    #[inline(always)]
    pub fn newer_than(&self, since: u64, only: Option<usize>) -> RowMask {
        let is_batch_new = self.batch_version.load(Relaxed) > since;
        let batch = if is_batch_new { self.batch.load() } else { RowMask::NONE };
        match self.own.get().filter(|_| self.newest.load(Relaxed) > since) {
            Some(own) => batch.or(own.newer_than(since, only)),
            None => batch,
        }
    }

    /// Leaves no rows.
    pub fn clear(&self) {
        self.copy_from(&Self::uniform(0, 0, 1));
    }

    /// Takes the versions of `other`, whose rows must fit.
    pub fn copy_from(&self, other: &Self) {
        let newest = other.newest.load(Relaxed);
        if newest != 0 || self.newest.load(Relaxed) != 0 {
            self.own().copy_from(other.own.get());
            self.newest.store(newest, Relaxed);
        }
        self.batch.store(other.batch.load());
        self.batch_version.store(other.batch_version.load(Relaxed), Relaxed);
    }

    /// Makes `place` a copy of `source`, reusing its memory.
    pub fn assign(place: &mut Option<Self>, source: &Option<Self>) {
        let Some(source) = source else { return *place = None };
        let copy = place.get_or_insert_with(|| Self::uniform(0, 0, 1));
        copy.resize(source.capacity.get());
        copy.copy_from(source);
    }

    /// Panics unless these are the versions of `len` rows, none of them newer than `newest`.
    pub fn check(&self, len: usize, capacity: usize, newest: u64) {
        assert_eq!(self.capacity.get(), capacity, "each row that has memory can have a version");
        assert!(self.batch.load().minus(RowMask::first(len)).is_empty(), "a batch has real rows");
        for row in 0..capacity {
            assert!(self.get(row) <= if row < len { newest } else { 0 }, "a row is not too new");
        }
        self.own.get().inspect(|own| own.check(self.newest.load(Relaxed)));
    }
}
