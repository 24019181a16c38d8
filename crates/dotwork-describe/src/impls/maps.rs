//! Maps and sets. Nothing here depends on a hash table's order.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::mem;

use super::heap::map_each;
use crate::decoder::Decoder;
use crate::describe::Describe;
use crate::encoder::Encoder;
use crate::entity::Entity;
use crate::error::DecodeError;
use crate::shape::Shape;

/// Sorts entries by encoded key. Distinct keys can encode alike, through skipped fields, and then
/// the values decide.
fn sorted<E, K: Describe, V: Describe>(
    entries: impl IntoIterator<Item = E>,
    parts: fn(&E) -> (&K, &V),
) -> Vec<E> {
    let mut keys = Encoder::for_hashing();
    let mut keyed: Vec<_> = entries
        .into_iter()
        .map(|entry| {
            let start = keys.position();
            parts(&entry).0.encode(&mut keys);
            (start..keys.position(), entry)
        })
        .collect();
    let value_bytes = |entry: &E| {
        let mut out = Encoder::for_hashing();
        parts(entry).1.encode(&mut out);
        out.bytes
    };
    keyed.sort_unstable_by(|(a_key, a), (b_key, b)| {
        let by_key = keys.bytes[a_key.clone()].cmp(&keys.bytes[b_key.clone()]);
        by_key.then_with(|| value_bytes(a).cmp(&value_bytes(b)))
    });
    keyed.into_iter().map(|(_, entry)| entry).collect()
}

fn encode_entry<K: Describe, V: Describe>((key, value): (&K, &V), out: &mut Encoder) {
    out.value(key);
    out.value(value);
}

/// Reads entries into `insert`, which says whether the key was new.
fn decode_entries<K: Describe, V: Describe>(
    input: &mut Decoder,
    mut insert: impl FnMut(K, V) -> bool,
) -> Result<(), DecodeError> {
    input.collection(|input| {
        let start = input.position();
        let is_new = insert(K::decode(input)?, V::decode(input)?);
        is_new.then_some(()).ok_or_else(|| DecodeError::invalid("the key appears twice", start))
    })
}

impl<K: Describe + Ord, V: Describe> Describe for BTreeMap<K, V> {
    entities_on_heap!(K, V);
    generic_name!("BTreeMap", K, V);

    fn shape() -> Shape {
        Shape::Map(Box::new(K::shape()), Box::new(V::shape()))
    }

    fn encode(&self, out: &mut Encoder) {
        out.collection(self.iter(), encode_entry);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let mut entries = Self::new();
        decode_entries(input, |key, value| entries.insert(key, value).is_none())?;
        Ok(entries)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        if !K::HAS_ENTITIES {
            return map_each(self.values_mut(), map);
        }
        for mut entry in mem::take(self) {
            entry.map_entities(map);
            self.entry(entry.0).or_insert(entry.1);
        }
    }
}

impl<T: Describe + Ord> Describe for BTreeSet<T> {
    entities_on_heap!(T);
    generic_name!("BTreeSet", T);

    fn shape() -> Shape {
        Shape::Set(Box::new(T::shape()))
    }

    fn encode(&self, out: &mut Encoder) {
        out.collection(self.iter(), |key, out| out.value(key));
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let mut keys = Self::new();
        decode_entries(input, |key, ()| keys.insert(key))?;
        Ok(keys)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        if T::HAS_ENTITIES {
            for mut key in mem::take(self) {
                key.map_entities(map);
                self.insert(key);
            }
        }
    }
}

impl<K, V, S> Describe for HashMap<K, V, S>
where
    K: Describe + Eq + Hash,
    V: Describe,
    S: BuildHasher + Default + 'static,
{
    entities_on_heap!(K, V);
    generic_name!("HashMap", K, V);

    fn shape() -> Shape {
        Shape::Map(Box::new(K::shape()), Box::new(V::shape()))
    }

    fn encode(&self, out: &mut Encoder) {
        out.collection(sorted(self, |&(key, value)| (key, value)).into_iter(), encode_entry);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let mut entries = Self::default();
        decode_entries(input, |key, value| entries.insert(key, value).is_none())?;
        Ok(entries)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        if K::HAS_ENTITIES || V::HAS_ENTITIES {
            for mut entry in sorted(self.drain(), |(key, value)| (key, value)) {
                entry.map_entities(map);
                self.entry(entry.0).or_insert(entry.1);
            }
        }
    }
}

impl<T: Describe + Eq + Hash, S: BuildHasher + Default + 'static> Describe for HashSet<T, S> {
    entities_on_heap!(T);
    generic_name!("HashSet", T);

    fn shape() -> Shape {
        Shape::Set(Box::new(T::shape()))
    }

    fn encode(&self, out: &mut Encoder) {
        out.collection(sorted(self, |&key| (key, &())).into_iter(), |key, out| out.value(key));
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let mut keys = Self::default();
        decode_entries(input, |key, ()| keys.insert(key))?;
        Ok(keys)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        if T::HAS_ENTITIES {
            for mut key in sorted(self.drain(), |key| (key, &())) {
                key.map_entities(map);
                self.insert(key);
            }
        }
    }
}
