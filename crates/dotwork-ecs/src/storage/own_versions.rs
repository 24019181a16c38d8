//! The part of [`RowVersions`](super::RowVersions) that has a number for each row.
//!
//! Each group of eight rows also has an upper bound, so a search for new versions reads only the
//! groups that have one.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::mask::RowMask;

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

    fn resize(&mut self, len: usize) {
        let mut groups = Vec::from(std::mem::take(&mut self.0));
        groups.reserve_exact(len.div_ceil(GROUP).saturating_sub(groups.len()));
        groups.resize_with(len.div_ceil(GROUP), Group::default);
        self.0 = groups.into();
    }

    /// Copies as many as both have room for, and sets the rest to 0.
    fn copy_from(&self, other: &[Group]) {
        let zeros = Group::default();
        for (at, own) in self.0.iter().enumerate() {
            for (own, other) in own.0.iter().zip(&other.get(at).unwrap_or(&zeros).0) {
                own.store(other.load(Relaxed), Relaxed);
            }
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct OwnVersions {
    rows: Versions,
    /// An upper bound for each group of `rows`.
    bounds: Versions,
}

impl OwnVersions {
    /// Each row has the version 0.
    pub fn new(capacity: usize) -> Self {
        let mut versions = Self::default();
        versions.resize(capacity);
        versions
    }

    pub fn resize(&mut self, capacity: usize) {
        self.rows.resize(capacity);
        self.bounds.resize(capacity.div_ceil(GROUP));
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> u64 {
        self.rows.at(row).load(Relaxed)
    }

    /// Gives a row a version than which no row's is newer.
    #[inline(always)]
    pub fn set_newest(&self, row: usize, version: u64) {
        self.rows.at(row).store(version, Relaxed);
        self.bounds.at(row / GROUP).store(version, Relaxed);
    }

    /// Gives a row `version`, unless it has a newer one. The caller must be the only writer.
    #[inline]
    pub fn raise(&self, row: usize, version: u64) {
        for place in [self.rows.at(row), self.bounds.at(row / GROUP)] {
            place.store(place.load(Relaxed).max(version), Relaxed);
        }
    }

    /// Moves the version of the row `last` into `row`, and leaves 0 behind.
    #[inline]
    pub fn swap_remove(&self, row: usize, last: usize) {
        let moved = self.get(last);
        self.rows.at(row).store(0, Relaxed);
        self.raise(row, moved);
        self.rows.at(last).store(0, Relaxed);
    }

    /// The rows whose version is newer than `since`. With `only`, no other row is looked at.
    #[inline(never)]
    pub fn newer_than(&self, since: u64, only: Option<usize>) -> RowMask {
        if only.is_some() {
            return RowMask::of_each(only.into_iter().filter(|&row| self.get(row) > since));
        }
        let (mut rows, bounds) = (RowMask::NONE, self.bounds.0.iter().rev());
        let mut groups = bounds.fold(0, |bits, of| bits << GROUP | of.newer_than(since));
        // A chunk that has shrunk may keep the bounds of groups that it no longer has.
        while let Some(group) = self.rows.0.get(groups.trailing_zeros() as usize) {
            let first = groups.trailing_zeros() as usize * GROUP;
            rows.as_words_mut()[first / 64] |= group.newer_than(since) << (first % 64);
            groups &= groups - 1;
        }
        rows
    }

    /// Takes the versions of `other`, whose rows must fit, or else 0 for each row.
    pub fn copy_from(&self, other: Option<&Self>) {
        self.rows.copy_from(other.map_or(&[], |other| &other.rows.0));
        self.bounds.copy_from(other.map_or(&[], |other| &other.bounds.0));
    }

    /// Panics if a row is newer than its group's bound, or than `newest`.
    pub fn check(&self, newest: u64) {
        for row in 0..GROUP * self.rows.0.len() {
            let bound = self.bounds.at(row / GROUP).load(Relaxed).min(newest);
            assert!(self.get(row) <= bound, "a row's version is within its bounds");
        }
    }
}
