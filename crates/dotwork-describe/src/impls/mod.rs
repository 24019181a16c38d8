//! Descriptions of the standard library's types and the math types.

/// The constants of a type that holds these types in place.
macro_rules! entities_inline {
    ($($part:ty),*) => {
        const HAS_ENTITIES: bool = false $(|| <$part>::HAS_ENTITIES)*;
        const HAS_ENTITIES_1: bool = false $(|| <$part>::HAS_ENTITIES_1)*;
        const HAS_ENTITIES_2: bool = false $(|| <$part>::HAS_ENTITIES_2)*;
        const HAS_ENTITIES_3: bool = false $(|| <$part>::HAS_ENTITIES_3)*;
        const HAS_INTERIOR_MUTABILITY: bool = false $(|| <$part>::HAS_INTERIOR_MUTABILITY)*;
    };
}

/// The constants of a type that holds these types on the heap, and so may be inside them. Its
/// `encode` must write them with `Encoder::value` or `list`, which note interior mutability.
macro_rules! entities_on_heap {
    ($($part:ty),*) => {
        const HAS_ENTITIES: bool = $(<$part>::HAS_ENTITIES_1)||*;
        const HAS_ENTITIES_1: bool = $(<$part>::HAS_ENTITIES_2)||*;
        const HAS_ENTITIES_2: bool = $(<$part>::HAS_ENTITIES_3)||*;
        const HAS_ENTITIES_3: bool = true;
        const HAS_INTERIOR_MUTABILITY: bool = false;
    };
}

/// The items of a type that holds no entities and has no interior mutability.
macro_rules! no_entities {
    () => {
        const HAS_ENTITIES: bool = false;
        const HAS_INTERIOR_MUTABILITY: bool = false;

        #[inline]
        fn map_entities(&mut self, _: &mut dyn FnMut(crate::Entity) -> crate::Entity) {}
    };
}

/// The items of a `checked!` type that is made of integers, and holds no entities.
macro_rules! integers_only {
    () => {
        no_entities!();
        const PLAIN: Option<Plain<Self>> = Plain::without_floats(Self::FIXED_SIZE.unwrap());
    };
}

/// `stable_name` for a generic type.
macro_rules! generic_name {
    ($base:expr, $($argument:ty),*) => {
        fn stable_name() -> std::borrow::Cow<'static, str> {
            crate::derive_support::generic_name($base, &[$(<$argument>::stable_name()),*])
        }
    };
}

/// A type stored as a `$raw`. `$from` may refuse some values as not `$expected`.
macro_rules! checked {
    ($type:ty as $raw:ty, $shape:expr, $expected:expr, $to:expr, $from:expr, {$($items:tt)*}) => {
        impl Describe for $type {
            $($items)*
            const FIXED_SIZE: Option<usize> = <$raw>::FIXED_SIZE;

            fn shape() -> Shape {
                $shape
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                let to: fn(Self) -> $raw = $to;
                to(*self).encode(out);
            }

            #[inline]
            fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
                input.fixed($expected)
            }

            #[inline(always)]
            fn write_fixed<const HASHING: bool>(&self, out: &mut [u8]) {
                let to: fn(Self) -> $raw = $to;
                to(*self).write_fixed::<HASHING>(out);
            }

            #[inline(always)]
            fn read_fixed(mut bytes: &[u8]) -> Option<Self> {
                Probe::<$raw>::read_next(&mut bytes).and_then($from)
            }
        }
    };
}

mod compound;
mod heap;
mod maps;
mod math;
mod scalars;

pub(crate) use scalars::canonical_f32;
