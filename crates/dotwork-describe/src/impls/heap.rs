//! Text, lists and pointers.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use crate::decoder::Decoder;
use crate::describe::Describe;
use crate::encoder::Encoder;
use crate::entity::Entity;
use crate::error::DecodeError;
use crate::shape::Shape;

pub(super) fn map_each<'a, T: Describe>(
    values: impl IntoIterator<Item = &'a mut T>,
    map: &mut dyn FnMut(Entity) -> Entity,
) {
    if T::HAS_ENTITIES {
        values.into_iter().for_each(|value| value.map_entities(map));
    }
}

macro_rules! texts {
    ($($type:ty: $name:literal),*) => {$(
        impl Describe for $type {
            no_entities!();

            fn stable_name() -> Cow<'static, str> {
                $name.into()
            }

            fn shape() -> Shape {
                Shape::String
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                out.text(self);
            }

            fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
                Ok(input.text()?.to_owned().into())
            }
        }
    )*};
}

texts!(String: "String", Box<str>: "Box<str>", Arc<str>: "Arc<str>", Cow<'static, str>: "Cow<str>");

macro_rules! lists {
    ($($type:ty $(where T: $bound:ident)?, $name:literal, |$list:ident| $parts:expr, $items:expr;)*) => {$(
        impl<T: Describe $(+ $bound)?> Describe for $type {
            entities_on_heap!(T);

            fn stable_name() -> Cow<'static, str> {
                format!($name, T::stable_name()).into()
            }

            fn shape() -> Shape {
                Shape::List(Box::new(T::shape()))
            }

            fn encode(&self, out: &mut Encoder) {
                let $list = self;
                out.list::<T>(&$parts);
            }

            fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
                input.list::<T>().map(Self::from)
            }

            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                if T::HAS_ENTITIES {
                    let $list = self;
                    map_each($items, map);
                }
            }
        }
    )*};
}

lists! {
    Vec<T>, "Vec<{}>", |list| [list], list;
    VecDeque<T>, "VecDeque<{}>", |list| <[_; 2]>::from(list.as_slices()), list;
    Box<[T]>, "Box<[{}]>", |list| [list], list;
    Arc<[T]> where T: Clone, "Arc<[{}]>", |list| [list], Arc::make_mut(list);
}

macro_rules! pointers {
    ($($(#[$doc:meta])* $pointer:ident $(where T: $bound:ident)?, $as_mut:expr;)*) => {$(
        $(#[$doc])*
        impl<T: Describe $(+ $bound)?> Describe for $pointer<T> {
            entities_on_heap!(T);
            generic_name!(stringify!($pointer), T);

            fn shape() -> Shape {
                T::shape()
            }

            fn encode(&self, out: &mut Encoder) {
                out.nested(|out| out.value::<T>(self));
            }

            fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
                input.nested(T::decode).map(Self::new)
            }

            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                if T::HAS_ENTITIES {
                    T::map_entities($as_mut(self), map);
                }
            }
        }
    )*};
}

pointers! {
    Box, Box::as_mut;
    /// Encoded by value, so decoded copies share nothing. Remapping clones shared contents first.
    Arc where T: Clone, Arc::make_mut;
}
