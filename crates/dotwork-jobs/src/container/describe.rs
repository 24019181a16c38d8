//! Descriptions of the containers, with which snapshots, saves and the state hash hold them.
//!
//! Each has the shape of the standard collection that it resembles, so a saved field can change
//! from one to the other. Maps are written in their order of insertion, which a game can observe.
//! Reading a container waits for the job that last wrote it.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::hash::Hash;
use std::mem;

use dotwork_describe::{DecodeError, DecodeErrorKind, Decoder, Describe, Encoder, Entity, Shape};

use super::kinds::{JobArray, JobCell, JobList, JobMap, JobMultiMap, JobQueue};
use super::multi_map::MultiMap;
use super::ordered_map::OrderedMap;

/// The name of a container, and the constants that say whether it may hold entities. It takes
/// those from `$Like`, a standard collection of the same elements.
macro_rules! common_items {
    ($name:literal <$($T:ident),+> like $Like:ty) => {
        const HAS_ENTITIES: bool = <$Like>::HAS_ENTITIES;
        const HAS_ENTITIES_1: bool = <$Like>::HAS_ENTITIES_1;
        const HAS_ENTITIES_2: bool = <$Like>::HAS_ENTITIES_2;
        const HAS_ENTITIES_3: bool = <$Like>::HAS_ENTITIES_3;
        // A job can write a container only through a view that borrowed it mutably.
        const HAS_INTERIOR_MUTABILITY: bool = false;

        fn stable_name() -> Cow<'static, str> {
            format!("{}<{}>", $name, [$($T::stable_name()),+].join(", ")).into()
        }
    };
}

macro_rules! sequences {
    ($($Name:ident $name:literal holds $Data:ty;)*) => {$(
        impl<T: Describe + Send + Sync> Describe for $Name<T> {
            common_items!($name <T> like $Data);

            fn shape() -> Shape {
                <$Data>::shape()
            }

            fn encode(&self, out: &mut Encoder) {
                self.0.get().encode(out);
            }

            fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
                <$Data>::decode(input).map(Self::from)
            }

            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                self.0.get_mut().map_entities(map);
            }
        }
    )*};
}

sequences! {
    JobArray "JobArray" holds Vec<T>;
    JobList "JobList" holds Vec<T>;
    JobQueue "JobQueue" holds VecDeque<T>;
}

impl<T: Describe + Send + Sync> Describe for JobCell<T> {
    common_items!("JobCell" <T> like Box<T>);

    fn shape() -> Shape {
        T::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        out.nested(|out| out.value(self.get()));
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        Box::<T>::decode(input).map(|value| Self::new(*value))
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.get_mut().map_entities(map);
    }
}

impl<K, V> Describe for JobMap<K, V>
where
    K: Describe + Hash + Eq + Send + Sync,
    V: Describe + Send + Sync,
{
    common_items!("JobMap" <K, V> like Vec<(K, V)>);

    fn shape() -> Shape {
        Shape::Map(Box::new(K::shape()), Box::new(V::shape()))
    }

    fn encode(&self, out: &mut Encoder) {
        out.collection(self.get().iter(), |(key, value), out| {
            out.value(key);
            out.value(value);
        });
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        decode_map(input).map(Self::from)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        if Self::HAS_ENTITIES {
            let entries = self.get_mut();
            for mut entry in mem::take(entries) {
                entry.map_entities(map);
                entries.entry(entry.0).or_insert(entry.1);
            }
        }
    }
}

impl<K, V> Describe for JobMultiMap<K, V>
where
    K: Describe + Hash + Eq + Send + Sync,
    V: Describe + Send + Sync,
{
    common_items!("JobMultiMap" <K, V> like Vec<(K, V)>);

    fn shape() -> Shape {
        Shape::Map(Box::new(K::shape()), Box::new(Vec::<V>::shape()))
    }

    fn encode(&self, out: &mut Encoder) {
        out.collection(self.get().iter(), |(key, values), out| {
            out.value(key);
            out.list(&[values]);
        });
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        Ok(Self::from(MultiMap::from_groups(decode_map::<K, Vec<V>>(input)?)))
    }

    /// Keys that become equal are merged, and keep all their values.
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        if Self::HAS_ENTITIES {
            let entries = self.get_mut();
            *entries = MultiMap::from_groups(mem::take(entries).into_groups().map(|mut group| {
                group.map_entities(map);
                group
            }));
        }
    }
}

fn decode_map<K: Describe + Hash + Eq, V: Describe>(
    input: &mut Decoder,
) -> Result<OrderedMap<K, V>, DecodeError> {
    let start = input.position();
    let entries = Vec::<(K, V)>::decode(input)?;
    let (count, map) = (entries.len(), OrderedMap::from_iter(entries));
    if map.len() < count {
        let kind = DecodeErrorKind::Invalid("a key appears twice in the map".into());
        return Err(DecodeError::new(kind, start));
    }
    Ok(map)
}
