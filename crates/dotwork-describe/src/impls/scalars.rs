//! Numbers, `bool`, `char`, entities and durations.

use std::borrow::Cow;
use std::num::NonZero;
use std::time::Duration;

use crate::decoder::Decoder;
use crate::derive_support::Probe;
use crate::describe::Describe;
use crate::encoder::Encoder;
use crate::entity::Entity;
use crate::error::DecodeError;
use crate::shape::{Field, Primitive, Record, Shape, Style};

macro_rules! integers {
    ($($type:ident $primitive:ident),*) => {$(
        impl Describe for $type {
            no_entities!();
            const FIXED_SIZE: Option<usize> = Some(size_of::<Self>());

            fn shape() -> Shape {
                Shape::Primitive(Primitive::$primitive)
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                out.write(&self.to_le_bytes());
            }

            #[inline]
            fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
                input.fixed("a number")
            }

            #[inline(always)]
            fn write_fixed<const HASHING: bool>(&self, out: &mut [u8]) {
                out.copy_from_slice(&self.to_le_bytes());
            }

            #[inline(always)]
            fn read_fixed(bytes: &[u8]) -> Option<Self> {
                bytes.try_into().ok().map(Self::from_le_bytes)
            }
        }
    )*};
}

integers!(u8 U8, u16 U16, u32 U32, u64 U64, u128 U128);
integers!(i8 I8, i16 I16, i32 I32, i64 I64, i128 I128);

macro_rules! floats {
    ($($type:ident $bits:ident $primitive:ident),*) => {$(
        impl Describe for $type {
            no_entities!();
            const FIXED_SIZE: Option<usize> = Some(size_of::<Self>());

            fn shape() -> Shape {
                Shape::Primitive(Primitive::$primitive)
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                let mut bytes = self.to_le_bytes();
                if out.is_hashing() {
                    self.write_fixed::<true>(&mut bytes);
                }
                out.write(&bytes);
            }

            #[inline]
            fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
                input.fixed("a number")
            }

            #[inline(always)]
            fn write_fixed<const HASHING: bool>(&self, out: &mut [u8]) {
                let bits = if HASHING {
                    // Adding zero turns -0 into +0, and every NaN becomes all ones.
                    (self + 0.0).to_bits() | $bits::from(self.is_nan()).wrapping_neg()
                } else {
                    self.to_bits()
                };
                out.copy_from_slice(&bits.to_le_bytes());
            }

            #[inline(always)]
            fn read_fixed(bytes: &[u8]) -> Option<Self> {
                bytes.try_into().ok().map(Self::from_le_bytes)
            }
        }
    )*};
}

floats!(f32 u32 F32, f64 u64 F64);

checked!(
    bool as u8,
    Shape::Primitive(Primitive::Bool),
    "a bool",
    u8::from,
    |byte| (byte <= 1).then_some(byte == 1),
    {
        no_entities!();
    }
);
checked!(char as u32, Shape::Primitive(Primitive::Char), "a char", u32::from, char::from_u32, {
    no_entities!();
});
checked!(
    usize as u64,
    u64::shape(),
    "a usize on this platform",
    |number| number as u64,
    |number| number.try_into().ok(),
    {
        no_entities!();
    }
);
checked!(
    isize as i64,
    i64::shape(),
    "an isize on this platform",
    |number| number as i64,
    |number| number.try_into().ok(),
    {
        no_entities!();
    }
);
checked!(
    Entity as u64,
    Shape::Entity,
    "an entity",
    Entity::to_bits,
    |bits| {
        let entity = Entity::from_parts(bits as u32, (bits >> 32) as u32);
        (entity.to_bits() == bits).then_some(entity)
    },
    {
        const HAS_ENTITIES: bool = true;

        #[inline]
        fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
            *self = map(*self);
        }
    }
);
checked!(
    Duration as (u64, u32),
    Shape::Struct(Record::new(
        "Duration",
        Style::Named,
        vec![Field::new("secs", u64::shape()), Field::new("nanos", u32::shape())],
    )),
    "a duration",
    |duration| (duration.as_secs(), duration.subsec_nanos()),
    |(secs, nanos)| (nanos < 1_000_000_000).then(|| Duration::new(secs, nanos)),
    {
        no_entities!();
    }
);

macro_rules! non_zero {
    ($($raw:ident)*) => {$(
        checked!(NonZero<$raw> as $raw, $raw::shape(), "a non-zero number", Self::get, Self::new, {
            no_entities!();

            fn stable_name() -> Cow<'static, str> {
                concat!("NonZero<", stringify!($raw), ">").into()
            }
        });
    )*};
}

non_zero!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
