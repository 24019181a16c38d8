//! The last few versions at which a query or lookup could write a column.
//!
//! Jobs fill it in as they reach each chunk, with no lock and no work for each entity. The journal
//! knows which system had which version.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crate::util::sort_by;

const KEPT: usize = 32;

#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Accesses {
    count: AtomicUsize,
    last: AtomicU64,
    /// No version is 0.
    versions: [AtomicU64; KEPT],
}

impl Accesses {
    /// Threads that race here have the same version, so at worst it is noted twice.
    #[cold]
    #[inline(never)]
    pub fn note(&self, version: u64) {
        if self.last.load(Relaxed) != version {
            let count = self.count.load(Relaxed);
            self.last.store(version, Relaxed);
            self.versions[count % KEPT].store(version, Relaxed);
            self.count.store(count.wrapping_add(1), Relaxed);
        }
    }

    /// In rising order, each once.
    pub fn versions(&self) -> Vec<u64> {
        let all = self.versions.iter().map(|version| version.load(Relaxed));
        let mut versions: Vec<_> = all.filter(|&version| version != 0).collect();
        sort_by(&mut versions, Ord::cmp);
        versions.dedup();
        versions
    }
}
