//! A hash map with a repeatable order.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::{FoldHasher, RandomState};
use indexmap::IndexMap;

/// The contents of a [`JobMap`](crate::JobMap): a hash map that iterates in the order of insertion,
/// and so alike on every run and every CPU.
pub type OrderedMap<K, V> = IndexMap<K, V, MapHashing>;

/// How an [`OrderedMap`] hashes its keys: quickly, and differently on each run.
#[derive(Clone, Debug, Default)]
pub struct MapHashing(RandomState);

impl BuildHasher for MapHashing {
    type Hasher = KeyHasher;

    #[inline(always)]
    fn build_hasher(&self) -> KeyHasher {
        KeyHasher(self.0.build_hasher())
    }
}

/// Keeps the choice of hash function out of the public API.
pub struct KeyHasher(FoldHasher<'static>);

macro_rules! forward {
    ($($method:ident: $type:ty),*) => {$(
        #[inline(always)]
        fn $method(&mut self, value: $type) {
            self.0.$method(value);
        }
    )*};
}

impl Hasher for KeyHasher {
    forward!(write: &[u8], write_u8: u8, write_u16: u16, write_u32: u32);
    forward!(write_u64: u64, write_u128: u128, write_usize: usize);

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0.finish()
    }
}
