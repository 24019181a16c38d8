//! Types that hold others in place: options, results, arrays, tuples and ranges.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ops::Range;

use crate::decoder::Decoder;
use crate::derive_support::{Probe, named_shape, total_size};
use crate::describe::Describe;
use crate::encoder::Encoder;
use crate::entity::Entity;
use crate::error::DecodeError;
use crate::plain::Plain;
use crate::shape::{Enum, Field, Record, Shape, Style};
use crate::type_name::short_type_name;

impl<T: Describe> Describe for Option<T> {
    entities_inline!(T);
    generic_name!("Option", T);

    fn shape() -> Shape {
        Shape::Option(Box::new(T::shape()))
    }

    #[inline]
    fn encode(&self, out: &mut Encoder) {
        self.is_some().encode(out);
        if let Some(value) = self {
            value.encode(out);
        }
    }

    #[inline]
    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        (input.variant(2)? == 1).then(|| T::decode(input)).transpose()
    }

    #[inline]
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        if let Some(value) = self {
            value.map_entities(map);
        }
    }
}

impl<T: Describe, E: Describe> Describe for Result<T, E> {
    entities_inline!(T, E);
    generic_name!("Result", T, E);

    fn shape() -> Shape {
        named_shape::<Self>(|| {
            let variant =
                |name, shape| Record::new(name, Style::Tuple, vec![Field::new("0", shape)]);
            let variants = vec![variant("Ok", T::shape()), variant("Err", E::shape())];
            Shape::Enum(Enum::new(&Self::stable_name(), variants))
        })
    }

    fn encode(&self, out: &mut Encoder) {
        self.is_err().encode(out);
        match self {
            Ok(value) => value.encode(out),
            Err(error) => error.encode(out),
        }
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        match input.variant(2)? {
            0 => input.field("Ok.0", T::decode).map(Ok),
            _ => input.field("Err.0", E::decode).map(Err),
        }
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        match self {
            Ok(value) => value.map_entities(map),
            Err(error) => error.map_entities(map),
        }
    }
}

impl<T: Describe, const N: usize> Describe for [T; N] {
    entities_inline!(T);
    const FIXED_SIZE: Option<usize> = match T::FIXED_SIZE {
        Some(size) => Some(size * N),
        None => None,
    };
    #[expect(unsafe_code, reason = "promises how the type is laid out")]
    // SAFETY: the elements of an array lie one after another from its start.
    const PLAIN: Option<Plain<Self>> =
        unsafe { Plain::of_fields(&[Plain::field(T::PLAIN, Some(0))], N) };

    fn stable_name() -> Cow<'static, str> {
        format!("[{}; {N}]", T::stable_name()).into()
    }

    fn shape() -> Shape {
        Shape::Array(Box::new(T::shape()), N as u64)
    }

    #[inline]
    fn encode(&self, out: &mut Encoder) {
        out.values(self);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let mut ahead = input.clone();
        if let Some(array) = Self::FIXED_SIZE.and_then(|n| Self::read_fixed(ahead.read(n).ok()?)) {
            *input = ahead;
            return Ok(array);
        }
        let mut values = input.values(N)?.into_iter();
        Ok(std::array::from_fn(|_| values.next().expect("N values were read")))
    }

    #[inline]
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        super::heap::map_each(self, map);
    }

    #[inline(always)]
    fn write_fixed<const HASHING: bool>(&self, mut out: &mut [u8]) {
        for value in self {
            Probe::<T>::write_next::<HASHING>(value, &mut out);
        }
    }

    #[inline(always)]
    fn read_fixed(bytes: &[u8]) -> Option<Self> {
        let size = T::FIXED_SIZE?;
        let read = |index: usize| T::read_fixed(&bytes[index * size..][..size]);
        (0..N)
            .all(|index| read(index).is_some())
            .then(|| std::array::from_fn(|index| read(index).expect("it was just checked")))
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),+))*) => {$(
        impl<$($part: Describe),+> Describe for ($($part,)+) {
            entities_inline!($($part),+);
            const FIXED_SIZE: Option<usize> = total_size(&[$($part::FIXED_SIZE),+]);
            #[expect(unsafe_code, reason = "promises how the type is laid out")]
            // SAFETY: each part has its own type and offset.
            const PLAIN: Option<Plain<Self>> = unsafe {
                Plain::of_fields(&[$(Plain::field($part::PLAIN, Some(offset_of!(Self, $index)))),+], 1)
            };

            fn stable_name() -> Cow<'static, str> {
                let parts = [$($part::stable_name()),+];
                format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" }).into()
            }

            fn shape() -> Shape {
                Shape::Tuple(vec![$($part::shape()),+])
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                $(self.$index.encode(out);)+
            }

            #[inline]
            fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
                Ok(($(input.field(stringify!($index), $part::decode)?,)+))
            }

            #[inline]
            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                $(self.$index.map_entities(map);)+
            }

            #[inline(always)]
            fn write_fixed<const HASHING: bool>(&self, mut out: &mut [u8]) {
                $(Probe::<$part>::write_next::<HASHING>(&self.$index, &mut out);)+
            }

            #[inline(always)]
            fn read_fixed(mut bytes: &[u8]) -> Option<Self> {
                Some(($(Probe::<$part>::read_next(&mut bytes)?,)+))
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11)
}

/// The items of a type that has one value and takes no bytes.
macro_rules! empty {
    ($value:expr) => {
        no_entities!();
        const FIXED_SIZE: Option<usize> = Some(0);
        const PLAIN: Option<Plain<Self>> = Plain::without_floats(0);

        fn shape() -> Shape {
            Shape::Tuple(Vec::new())
        }

        #[inline]
        fn encode(&self, _: &mut Encoder) {}

        #[inline]
        fn decode(_: &mut Decoder) -> Result<Self, DecodeError> {
            Ok($value)
        }

        #[inline(always)]
        fn read_fixed(_: &[u8]) -> Option<Self> {
            Some($value)
        }
    };
}

impl Describe for () {
    empty!(());
}

impl<T: ?Sized + 'static> Describe for PhantomData<T> {
    empty!(PhantomData);

    fn stable_name() -> Cow<'static, str> {
        format!("PhantomData<{}>", short_type_name::<T>()).into()
    }
}

impl<T: Describe> Describe for Range<T> {
    entities_inline!(T);
    generic_name!("Range", T);
    const FIXED_SIZE: Option<usize> = <(T, T)>::FIXED_SIZE;

    fn shape() -> Shape {
        named_shape::<Self>(|| {
            let fields = vec![Field::new("start", T::shape()), Field::new("end", T::shape())];
            Shape::Struct(Record::new(&Self::stable_name(), Style::Named, fields))
        })
    }

    #[inline]
    fn encode(&self, out: &mut Encoder) {
        self.start.encode(out);
        self.end.encode(out);
    }

    #[inline]
    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        Ok(input.field("start", T::decode)?..input.field("end", T::decode)?)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.start.map_entities(map);
        self.end.map_entities(map);
    }

    #[inline(always)]
    fn write_fixed<const HASHING: bool>(&self, mut out: &mut [u8]) {
        Probe::<T>::write_next::<HASHING>(&self.start, &mut out);
        Probe::<T>::write_next::<HASHING>(&self.end, &mut out);
    }

    #[inline(always)]
    fn read_fixed(bytes: &[u8]) -> Option<Self> {
        <(T, T)>::read_fixed(bytes).map(|(start, end)| start..end)
    }
}
