//! A hash map with a repeatable order.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::{FoldHasher, RandomState};
use indexmap::IndexMap;
use indexmap::map::RawEntryApiV1;
use indexmap::map::raw_entry_v1::RawEntryMut;

/// The contents of a [`JobMap`](crate::JobMap): a hash map that iterates in the order of insertion,
/// and so alike on every run and every CPU.
pub type OrderedMap<K, V> = IndexMap<K, V, MapHashing>;

/// Like `map.get(key)`, but the key is always hashed in the caller's registers. Where `get` is not
/// inlined, it reads a small key back from memory in one piece just after it was written in several.
/// That waits for all earlier loads, so that no two lookups overlap.
#[inline(always)]
pub(super) fn find<'a, K: Borrow<Q>, V, Q: Hash + Eq + ?Sized>(
    map: &'a OrderedMap<K, V>,
    key: &Q,
) -> Option<&'a V> {
    let found = map.raw_entry_v1().from_key_hashed_nocheck(map.hasher().hash_one(key), key);
    found.map(|(_, value)| value)
}

/// Like `map.entry(key).or_insert_with(make)`, with the index too. It hashes as [`find`] does.
#[inline(always)]
pub(super) fn find_or_insert<K: Hash + Eq, V>(
    map: &mut OrderedMap<K, V>,
    key: K,
    make: impl FnOnce() -> V,
) -> (usize, &mut V) {
    let hash = map.hasher().hash_one(&key);
    match map.raw_entry_mut_v1().from_key_hashed_nocheck(hash, &key) {
        RawEntryMut::Occupied(entry) => (entry.index(), entry.into_mut()),
        RawEntryMut::Vacant(entry) => {
            (entry.index(), entry.insert_hashed_nocheck(hash, key, make()).1)
        }
    }
}

/// How an [`OrderedMap`] hashes its keys: quickly, and differently on each run.
#[derive(Clone, Debug, Default)]
pub struct MapHashing(RandomState);

impl BuildHasher for MapHashing {
    type Hasher = KeyHasher;

    #[inline(always)]
    fn build_hasher(&self) -> KeyHasher {
        KeyHasher(self.0.build_hasher())
    }

    #[inline(always)]
    #[expect(clippy::manual_hash_one, reason = "this is that method, always inlined")]
    fn hash_one<T: Hash>(&self, key: T) -> u64 {
        let mut hasher = self.build_hasher();
        key.hash(&mut hasher);
        hasher.finish()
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
