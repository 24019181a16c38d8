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
use crate::plain::Plain;
use crate::shape::{Field, Primitive, Record, Shape, Style};

macro_rules! integers {
    ($($type:ident $primitive:ident),*) => {$(
        impl Describe for $type {
            no_entities!();
            const FIXED_SIZE: Option<usize> = Some(size_of::<Self>());
            #[expect(unsafe_code, reason = "promises how the type is laid out")]
            // SAFETY: an integer has no padding, and is encoded as its little-endian bytes.
            const PLAIN: Option<Plain<Self>> = unsafe { Plain::number(false) };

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

/// Adding zero turns -0 into +0, and every NaN becomes all ones.
#[inline(always)]
pub(crate) fn canonical_f32(value: f32) -> u32 {
    (value + 0.0).to_bits() | u32::from(value.is_nan()).wrapping_neg()
}

#[inline(always)]
fn canonical_f64(value: f64) -> u64 {
    (value + 0.0).to_bits() | u64::from(value.is_nan()).wrapping_neg()
}

macro_rules! floats {
    ($($type:ident $primitive:ident, $canonical:ident, $plain:expr;)*) => {$(
        impl Describe for $type {
            no_entities!();
            const FIXED_SIZE: Option<usize> = Some(size_of::<Self>());
            const PLAIN: Option<Plain<Self>> = $plain;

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
                let bits = if HASHING { $canonical(*self) } else { self.to_bits() };
                out.copy_from_slice(&bits.to_le_bytes());
            }

            #[inline(always)]
            fn read_fixed(bytes: &[u8]) -> Option<Self> {
                bytes.try_into().ok().map(Self::from_le_bytes)
            }
        }
    )*};
}

floats! {
    f32 F32, canonical_f32, PLAIN_F32;
    f64 F64, canonical_f64, None;
}

#[expect(unsafe_code, reason = "promises how the type is laid out")]
// SAFETY: a float has no padding, and is encoded as its little-endian bytes.
const PLAIN_F32: Option<Plain<f32>> = unsafe { Plain::number(true) };

checked!(
    bool as u8,
    Shape::Primitive(Primitive::Bool),
    "a bool",
    u8::from,
    |byte| (byte <= 1).then_some(byte == 1),
    {
        no_entities!();
        #[expect(unsafe_code, reason = "promises how the type is laid out")]
        // SAFETY: a `bool` is the byte 0 or 1, in memory as in its encoding.
        const PLAIN: Option<Plain<Self>> = unsafe { Plain::number(false) };
    }
);
checked!(char as u32, Shape::Primitive(Primitive::Char), "a char", u32::from, char::from_u32, {
    integers_only!();
});
checked!(
    usize as u64,
    u64::shape(),
    "a usize on this platform",
    |number| number as u64,
    |number| number.try_into().ok(),
    {
        integers_only!();
    }
);
checked!(
    isize as i64,
    i64::shape(),
    "an isize on this platform",
    |number| number as i64,
    |number| number.try_into().ok(),
    {
        integers_only!();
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
        const HAS_INTERIOR_MUTABILITY: bool = false;
        #[expect(unsafe_code, reason = "promises how the type is laid out")]
        // SAFETY: it is `repr(C)`, with the two `u32`s that its encoding has, in the same order.
        const PLAIN: Option<Plain<Self>> = unsafe { Plain::number(false) };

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
        integers_only!();
    }
);

macro_rules! non_zero {
    ($($raw:ident)*) => {$(
        checked!(NonZero<$raw> as $raw, $raw::shape(), "a non-zero number", Self::get, Self::new, {
            integers_only!();

            fn stable_name() -> Cow<'static, str> {
                concat!("NonZero<", stringify!($raw), ">").into()
            }
        });
    )*};
}

non_zero!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
