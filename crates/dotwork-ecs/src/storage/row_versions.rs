//! A version for each row of a chunk, and finding the rows whose version is newer than a given one.
//!
//! The rows that were marked last share one version and are listed in a mask: the *batch*. A loop
//! marks all of its rows with a few stores, and a reader that has seen all earlier versions needs
//! only that mask. When a batch of another version begins, the rows of the old one each keep its
//! version as their own. A row's version is the newer of its own and, if it is in it, the batch's.
//!
//! Threads that write rows of one chunk at the same time leave the batch alone, and store to the rows'
//! own versions. So no method needs a lock or an atomic read-modify-write.
//!
//! Rows past the chunk's length have the version 0, and are not in the batch.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::mask::{DisabledRows as AtomicRowMask, RowMask};

/// How many versions fill a cache line.
const GROUP: usize = 8;

#[derive(Debug, Default)]
#[repr(align(64))]
struct Group([AtomicU64; GROUP]);

impl Group {
    /// A bit for each version that is newer than `since`, lowest first.
    #[inline(always)]
    fn newer_than(&self, since: u64) -> u64 {
        let versions = self.0.iter().rev();
        versions.fold(0, |bits, version| 2 * bits + u64::from(version.load(Relaxed) > since))
    }
}

/// A list of versions, in groups.
#[derive(Debug, Default)]
struct Versions(Box<[Group]>);

impl Versions {
    #[inline(always)]
    fn at(&self, index: usize) -> &AtomicU64 {
        &self.0[index / GROUP].0[index % GROUP]
    }

    fn iter(&self) -> impl Iterator<Item = &AtomicU64> {
        self.0.iter().flat_map(|group| &group.0)
    }

    fn resize(&mut self, len: usize) {
        let mut groups = Vec::from(std::mem::take(&mut self.0));
        groups.reserve_exact(len.div_ceil(GROUP).saturating_sub(groups.len()));
        groups.resize_with(len.div_ceil(GROUP), Group::default);
        self.0 = groups.into();
    }

    /// Copies as many as both have room for, and sets the rest to 0.
    fn copy_from(&self, other: &Self) {
        for (own, other) in self.0.iter().zip(&other.0) {
            for (own, other) in own.0.iter().zip(&other.0) {
                own.store(other.load(Relaxed), Relaxed);
            }
        }
        self.iter().skip(GROUP * other.0.len()).for_each(|own| own.store(0, Relaxed));
    }
}

#[derive(Debug, Default)]
pub(crate) struct RowVersions {
    batch: AtomicRowMask,
    batch_version: AtomicU64,
    /// Each row's own version.
    rows: Versions,
    /// An upper bound for each group of `rows`.
    groups: Versions,
    /// An upper bound for all of `rows`.
    newest: AtomicU64,
}

impl RowVersions {
    /// The first `len` rows have `version`. There is room for `capacity`.
    pub fn uniform(version: u64, len: usize, capacity: usize) -> Self {
        let mut versions = Self::default();
        versions.resize(capacity);
        versions.mark_rows(RowMask::first(len), version);
        versions
    }

    /// From the version of each row.
    pub fn of(each: &[u64]) -> Self {
        let versions = Self::uniform(0, 0, each.len());
        each.iter().enumerate().for_each(|(row, &version)| versions.raise(row, version));
        versions
    }

    /// Leaves room for `capacity` rows, which must be no fewer than the chunk has.
    pub fn resize(&mut self, capacity: usize) {
        if !self.fits(capacity) {
            self.rows.resize(capacity);
            self.groups.resize(capacity.div_ceil(GROUP));
        }
    }

    fn fits(&self, capacity: usize) -> bool {
        self.rows.0.len() == capacity.div_ceil(GROUP)
    }

    #[inline]
    pub fn get(&self, row: usize) -> u64 {
        let own = self.rows.at(row).load(Relaxed);
        if self.batch.get(row) { own.max(self.batch_version.load(Relaxed)) } else { own }
    }

    /// Gives a row the version `now`, than which none is newer. Other threads may mark rows with the
    /// same version meanwhile.
    #[inline(always)]
    pub fn mark_row_shared(&self, row: usize, now: u64) {
        self.rows.at(row).store(now, Relaxed);
        self.groups.at(row / GROUP).store(now, Relaxed);
        self.newest.store(now, Relaxed);
    }

    /// Like `mark_rows`, for one row.
    #[inline(always)]
    pub fn mark_row(&self, row: usize, now: u64) {
        if self.batch_version.load(Relaxed) != now {
            self.begin_batch(&RowMask::default(), now);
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
        if self.newest.load(Relaxed) <= version {
            // No row's own version is newer, so none need be loaded.
            left.for_each(true, |first, bit| self.mark_row_shared(first + bit, version));
        } else {
            left.for_each(true, |first, bit| self.raise(first + bit, version));
        }
        self.batch.store(*rows);
        self.batch_version.store(now, Relaxed);
    }

    /// Gives a row `version`, unless it has a newer one. The caller must be the only writer.
    #[inline]
    pub fn raise(&self, row: usize, version: u64) {
        for place in [self.rows.at(row), self.groups.at(row / GROUP), &self.newest] {
            place.store(place.load(Relaxed).max(version), Relaxed);
        }
    }

    /// Takes out the version of `row`, and moves that of the chunk's `last` row into its place.
    pub fn swap_remove(&self, row: usize, last: usize) -> u64 {
        let removed = self.get(row);
        let (own, is_in_batch) = (self.rows.at(last).load(Relaxed), self.batch.get(last));
        self.rows.at(row).store(0, Relaxed);
        self.raise(row, own);
        self.batch.set(row, is_in_batch);
        self.rows.at(last).store(0, Relaxed);
        self.batch.set(last, false);
        removed
    }

    /// The rows whose version is newer than `since`. With `only`, it need be right for no other row.
    #[inline(always)]
    pub fn newer_than(&self, since: u64, only: Option<usize>) -> RowMask {
        let is_batch_new = self.batch_version.load(Relaxed) > since;
        let batch = if is_batch_new { self.batch.load() } else { RowMask::default() };
        match self.newest.load(Relaxed) > since {
            true => batch.or(self.own_newer_than(since, only)),
            false => batch,
        }
    }

    /// Like `newer_than`, by the rows' own versions alone.
    #[inline(never)]
    fn own_newer_than(&self, since: u64, only: Option<usize>) -> RowMask {
        if only.is_some() {
            return RowMask::of_each(
                only.into_iter().filter(|&row| self.rows.at(row).load(Relaxed) > since),
            );
        }
        let mut rows = RowMask::default();
        let bounds = self.groups.0.iter().rev();
        let mut groups = bounds.fold(0, |bits, of| bits << GROUP | of.newer_than(since));
        // A chunk that has shrunk may keep the bounds of groups that it no longer has.
        while let Some(group) = self.rows.0.get(groups.trailing_zeros() as usize) {
            let (first, bits) = (groups.trailing_zeros() as usize * GROUP, group.newer_than(since));
            rows.as_words_mut()[first / 64] |= bits << (first % 64);
            groups &= groups - 1;
        }
        rows
    }

    /// Leaves no rows.
    pub fn clear(&self) {
        self.copy_from(&Self::default());
    }

    /// Takes the versions of `other`, whose rows must fit.
    pub fn copy_from(&self, other: &Self) {
        let newest = other.newest.load(Relaxed);
        if newest != 0 || self.newest.load(Relaxed) != 0 {
            self.rows.copy_from(&other.rows);
            self.groups.copy_from(&other.groups);
            self.newest.store(newest, Relaxed);
        }
        self.batch.store(other.batch.load());
        self.batch_version.store(other.batch_version.load(Relaxed), Relaxed);
    }

    /// Makes `place` a copy of `source`, reusing its memory.
    pub fn assign(place: &mut Option<Self>, source: &Option<Self>) {
        let Some(source) = source else { return *place = None };
        let copy = place.get_or_insert_default();
        copy.resize(GROUP * source.rows.0.len());
        copy.copy_from(source);
    }

    /// Panics unless these are the versions of `len` rows, none of them newer than `newest`.
    pub fn check(&self, len: usize, capacity: usize, newest: u64) {
        assert!(self.fits(capacity), "there is a version for each row that has memory");
        assert!(self.batch.load().minus(RowMask::first(len)).is_empty(), "a batch has real rows");
        for (row, own) in self.rows.iter().map(|own| own.load(Relaxed)).enumerate() {
            assert!(self.get(row) <= if row < len { newest } else { 0 }, "a row is not too new");
            let bounds = [self.groups.at(row / GROUP), &self.newest];
            assert!(
                bounds.iter().all(|bound| own <= bound.load(Relaxed)),
                "a row is within bounds"
            );
        }
    }
}
